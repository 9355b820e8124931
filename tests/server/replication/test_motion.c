/* How one avatar's motion looks to another, at 10 Hz up and 2 Hz down. */
#include "tests/support/stage.h"

static actor *mover, *viewer;

static stage *open_with(plaza_park *park, plaza_room_config config, plaza_vec3 place) {
    stage *opened = stage_open(park, config);
    mover = stage_join("Mover", place);
    viewer = stage_join("Viewer", vec3_add(place, vec3(0, 0, -5)));
    stage_run(2);
    return opened;
}

static stage *open_field(void) {
    return open_with(park_with(""), stage_config(), vec3(0, 0, 0));
}

static void assert_accurate(viewing seen) {
    assert_int_equal(seen.drawn, seen.frames);
    assert_int_equal(seen.jumps, 0);
    assert_between(seen.worst_error, 0, 0.02);
    assert_between(seen.longest_step, 0, 0.11);
    assert_int_equal(count_events(mover, PLAZA_EVENT_PLACED), 0);
}

TEST(a_path_is_shown_truly_at_any_frame_rate) {
    open_field();
    const int64_t frames_us[] = {50000, 33333, 16667, 6944, 1000};
    for (size_t i = 0; i < PLAZA_COUNT(frames_us); i++) {
        mover->frame_us = frames_us[i];
        if (i == 0) actor_follow(mover, circling);
        viewing seen = stage_watch(viewer, mover, 5);
        assert_accurate(seen);
        assert_between(seen.mean_delay_ms, 600, 750);
    }
}

TEST(a_path_is_shown_truly_at_the_extremes_of_the_rates) {
    const uint32_t rates[][2] = {{60, 1}, {60, 30}, {10, 5}, {7, 3}, {1, 1}, {2, 30}};
    for (size_t i = 0; i < PLAZA_COUNT(rates); i++) {
        plaza_room_config config = stage_config();
        config.rates.upload_hz = rates[i][0];
        config.rates.snapshot_hz = rates[i][1];
        open_with(park_with(""), config, vec3(0, 0, 0));
        actor_follow(mover, circling);
        stage_run(5);
        viewing seen = stage_watch(viewer, mover, 10);
        assert_accurate(seen);
        assert_between(seen.mean_delay_ms, 50, 1000.0 / rates[i][0] + 1000.0 / rates[i][1] + 100);
        stage_close(NULL);
    }
}

TEST(a_teleport_is_a_jump_and_nothing_is_drawn_in_between) {
    const float distances[] = {3, 300};
    for (size_t i = 0; i < 2 * PLAZA_COUNT(distances); i++) {
        plaza_room_config config = stage_config();
        config.view_radius = 400;
        open_with(park_with(""), config, vec3(-150, 0, 0));
        assert_ok(plaza_client_set_playback(viewer->client, mover->id, i % 2, NULL));
        actor_walk(mover, vec3(0, 0, 2));
        stage_run(2);
        float there = -150 + distances[i / 2];
        stage_teleport(mover, vec3(there, 0, 4));
        for (int frame = 0; frame < 120; frame++) {
            stage_frame(viewer);
            bool jumped = count_events(viewer, PLAZA_EVENT_AVATAR_JUMPED) > 0;
            assert_near(actor_sees(viewer, mover).pose.position.x, jumped ? there : -150, 0.011);
        }
        assert_int_equal(count_events(viewer, PLAZA_EVENT_AVATAR_JUMPED), 1);
        stage_close(NULL);
    }
}

TEST(a_teleport_out_of_view_is_a_departure) {
    open_with(park_with(""), stage_config(), vec3(-150, 0, 0));
    actor_walk(mover, vec3(0, 0, 2));
    stage_run(6);
    stage_teleport(mover, vec3(150, 0, 0));
    viewing seen = stage_watch(viewer, mover, 3);
    assert_int_equal(seen.jumps, 0);
    assert_between(seen.longest_step, 0, 0.05);
    assert_false(actor_can_see(viewer, mover));
}

TEST(uploads_from_before_a_teleport_are_ignored) {
    open_field();
    mover->link->latency_us = 300000;
    actor_walk(mover, vec3(5, 0, 0));
    stage_run(3);
    stage_teleport(mover, vec3(0, 0, 20));
    while (count_events(mover, PLAZA_EVENT_PLACED) == 0) stage_frame(mover);
    actor_walk(mover, vec3(0, 0, 0));
    stage_run(4);
    assert_int_equal(count_events(mover, PLAZA_EVENT_PLACED), 1);
    assert_int_equal(last_event(mover, PLAZA_EVENT_PLACED).reason, PLAZA_PLACED_TELEPORT);
    assert_at(actor_position(mover), vec3(0, 0, 20), 0.001);
    assert_at(actor_sees(viewer, mover).pose.position, vec3(0, 0, 20), 0.001);
}

TEST(a_stalled_link_is_not_taken_for_speeding) {
    open_with(park_with(""), stage_config(), vec3(-190, 0, 0));
    actor_walk(mover, vec3(10, 0, 0));
    const int64_t stalls_us[] = {500000, 500000, 3000000};
    for (size_t i = 0; i < PLAZA_COUNT(stalls_us); i++) {
        mover->link->stalled_until_us = plaza_network_now_us() + stalls_us[i];
        stage_run(5);
    }
    assert_int_equal(count_events(mover, PLAZA_EVENT_PLACED), 0);
    assert_near(actor_position(mover).x, -40, 0.2);
}

TEST(an_avatar_whose_uploads_are_seconds_late_is_still_seen_to_move) {
    open_field();
    mover->link->latency_us = 3000000;
    actor_walk(mover, vec3(2, 0, 0));
    stage_run(15);
    assert_between(actor_sees(viewer, mover).pose.position.x, 20, 26);
}

static plaza_pose stopping(const actor *self, double seconds) {
    return straight(self, fmin(seconds, 2));
}

TEST(a_lost_stop_is_shown_within_a_second_plus_the_delay) {
    for (int trial = 0; trial < 10; trial++) {
        open_field();
        stage_run(trial * 0.05);
        mover->velocity = vec3(4, 0, 0);
        actor_follow(mover, stopping);
        stage_run(1.9);
        bool *cut = trial % 2 ? &mover->link->cut[PLAZA_UP] : &viewer->link->cut[PLAZA_DOWN];
        *cut = true;
        stage_run(0.7);
        *cut = false;
        while (seconds_shown(viewer, mover) < 3) assert_between(stage_watch(viewer, mover, 0.01).longest_step, 0, 0.25);
        assert_at(actor_sees(viewer, mover).pose.position, vec3(8, 0, 0), 0.01);
        stage_close(NULL);
    }
}

TEST(a_standing_avatar_is_perfectly_still_and_costs_almost_nothing) {
    open_field();
    mover->velocity = vec3(1.234F, 0, 0.5F);
    actor_follow(mover, stopping);
    stage_run(4);
    plaza_avatar first = actor_sees(viewer, mover);
    uint64_t sent = mover->link->bytes[PLAZA_UP];
    for (int frame = 0; frame < 1200; frame++) {
        stage_frame(viewer);
        plaza_avatar now = actor_sees(viewer, mover);
        assert_true(vec3_equal(now.pose.position, first.pose.position) && now.pose.yaw == first.pose.yaw);
        assert_true(vec3_equal(now.velocity, vec3(0, 0, 0)) && now.flags == 0);
    }
    assert_between(mover->link->bytes[PLAZA_UP] - sent, 20 * 40, 20 * 140);
}

TEST(after_a_long_rest_the_first_step_is_drawn_at_its_true_speed) {
    const double rests[] = {30, 90};
    for (size_t i = 0; i < PLAZA_COUNT(rests); i++) {
        open_field();
        stage_run(rests[i]);
        mover->velocity = vec3(1.4F, 0, 0);
        actor_follow(mover, straight);
        while (seconds_shown(viewer, mover) < 2) {
            double shown = seconds_shown(viewer, mover);
            plaza_avatar drawn = actor_sees(viewer, mover);
            if (shown < -0.003) assert_true(drawn.pose.position.x == 0 && drawn.velocity.x == 0);
            if (shown > 0.003) assert_near(drawn.velocity.x, 1.4, 0.12);
            assert_near(drawn.pose.position.x, 1.4 * fmax(shown, 0), 0.01);
            stage_frame(viewer);
        }
        stage_close(NULL);
    }
}

TEST(a_suspended_viewer_resumes_in_the_present_and_replays_nothing) {
    open_field();
    actor_follow(mover, circling);
    stage_run(3);
    viewer->suspended = true;
    stage_run(20);
    viewer->suspended = false;
    viewing resuming = stage_watch(viewer, mover, 0.3), after = stage_watch(viewer, mover, 3);
    assert_between(resuming.mean_delay_ms, 600, 750);
    assert_between(resuming.longest_step, 0, 0.5);
    assert_between(resuming.jumps, 1, 2);
    assert_accurate(after);
    assert_between(after.mean_delay_ms, 600, 750);
    assert_int_equal(count_events(viewer, PLAZA_EVENT_DISCONNECTED) + count_events(viewer, PLAZA_EVENT_PLACED), 0);
}

TEST(a_device_whose_clock_stopped_while_it_slept_finds_the_time_again) {
    open_field();
    actor_follow(mover, circling);
    actor_walk(viewer, vec3(1, 0, 0));
    stage_run(3);
    viewer->suspended = viewer->link->cut[PLAZA_DOWN] = true;
    stage_run(20);
    viewer->clock_shift_us = -20000000;
    viewer->suspended = viewer->link->cut[PLAZA_DOWN] = false;
    stage_run(3);
    assert_accurate(stage_watch(viewer, mover, 3));
    assert_int_equal(count_events(viewer, PLAZA_EVENT_PLACED), 0);
    const actor *sleeper = viewer, *witness = mover;
    assert_near(actor_sees(witness, sleeper).pose.position.x, actor_position(sleeper).x - 0.66, 0.1);
}

/* The wire's times wrap after 4 s, 66 s and 72 minutes. */
TEST(error_and_delay_stay_the_same_through_hours_of_drifting_clocks) {
    stage_open(park_with(""), stage_config());
    mover = stage_connect("Mover");
    viewer = stage_connect("Viewer");
    mover->clock_rate = 1.0002;
    viewer->clock_rate = 0.9998;
    actor_enter(mover, &(plaza_vec3){0, 0, 0});
    actor_enter(viewer, &(plaza_vec3){0, 0, 5});
    stage_run(2);
    actor_follow(mover, circling);
    viewing first = stage_watch(viewer, mover, 60), later = stage_watch(viewer, mover, 2.5 * 3600);
    assert_between(first.worst_error, 0, 0.04);
    assert_between(later.worst_error, 0, first.worst_error + 0.002);
    assert_near(later.mean_delay_ms, first.mean_delay_ms, 10);
    assert_true(later.drawn == later.frames && later.jumps == 0 && count_events(mover, PLAZA_EVENT_PLACED) == 0);
}

#define DEGREES (PLAZA_PI / 180)

static plaza_pose turning(const actor *self, double seconds) {
    return (plaza_pose){.position = self->home, .yaw = (seconds < 2 ? 179.0F : -179.0F) * DEGREES};
}

TEST(yaw_turns_the_short_way_round) {
    open_field();
    actor_follow(mover, turning);
    stage_run(2);
    float turned = 0, yaw = actor_sees(viewer, mover).pose.yaw;
    for (int frame = 0; frame < 120; frame++) {
        stage_frame(viewer);
        turned += fabsf(plaza_wrap_angle(actor_sees(viewer, mover).pose.yaw - yaw));
        yaw = actor_sees(viewer, mover).pose.yaw;
    }
    assert_near(turned / DEGREES, 2, 0.2);
    assert_near(yaw / DEGREES, -179, 0.2);
}

TEST(a_park_8_km_from_the_origin_looks_the_same) {
    open_field();
    actor_follow(mover, circling);
    float at_origin = stage_watch(viewer, mover, 20).worst_error;
    stage_close(NULL);

    open_with(park_from("{'name': 'Far', 'boundary': {'min': [7900, 0, -8100], 'max': [8100, 20, -7900]},"
                        " 'enter_anywhere': true, 'spawns': [{'position': [8000, 0, -8000]}],"
                        " 'solids': [{'center': [8050, 2, -8000], 'size': [1, 4, 150], 'yaw_degrees': 10}]}"),
              stage_config(), vec3(8000, 0, -8000));
    actor_follow(mover, circling);
    viewing far = stage_watch(viewer, mover, 20);
    assert_accurate(far);
    assert_near(far.worst_error, at_origin, 0.01);
    actor_walk(mover, vec3(7, 0, 0));
    stage_run(40);
    assert_int_equal(count_events(mover, PLAZA_EVENT_PLACED), 0);
}

static plaza_pose changing(const actor *self, double seconds) {
    return (plaza_pose){
        .position = self->home, .state = seconds < 1 ? 200 : 0, .user = 0xC0FFEE00 + (uint32_t)fmin(seconds, 2)};
}

TEST(state_and_the_studios_bytes_travel_with_the_pose) {
    open_field();
    actor_follow(mover, changing);
    for (uint32_t second = 0; second < 3; second++) {
        while (seconds_shown(viewer, mover) < second + 0.5) stage_frame(viewer);
        assert_int_equal(actor_sees(viewer, mover).pose.user, 0xC0FFEE00 + second);
        assert_int_equal(actor_sees(viewer, mover).pose.state, second == 0 ? 200 : 0);
    }
}

TEST(when_data_runs_out_an_avatar_goes_on_briefly_and_eases_to_rest) {
    open_field();
    mover->velocity = vec3(2, 0, 0);
    actor_follow(mover, straight);
    stage_run(3);
    viewer->link->cut[PLAZA_DOWN] = true;
    while (!(actor_sees(viewer, mover).flags & PLAZA_AVATAR_PREDICTED)) stage_frame(viewer);
    float from = actor_sees(viewer, mover).pose.position.x;
    assert_between(stage_watch(viewer, mover, 0.2).worst_error, 0, 0.03);
    stage_run(1);
    assert_near(actor_sees(viewer, mover).pose.position.x - from, 0.8, 0.1);
    assert_true(actor_sees(viewer, mover).velocity.x == 0);

    viewer->link->cut[PLAZA_DOWN] = false;
    assert_between(stage_watch(viewer, mover, 2).longest_step, 0.05, 0.25);
    assert_accurate(stage_watch(viewer, mover, 2));
}

TEST(live_playback_shows_the_present_and_stays_out_of_walls) {
    stage *scene = open_with(park_with("'solids': [{'center': [20.1, 2, 0], 'size': [0.2, 4, 40]}]"), stage_config(),
                             vec3(0, 0, 0));
    actor_walk(mover, vec3(5, 0, 0));
    stage_run(1);
    assert_ok(plaza_client_set_playback(viewer->client, 0, PLAZA_PLAYBACK_LIVE, NULL));
    assert_between(stage_watch(viewer, mover, 2).longest_step, 0, 0.25);
    assert_at(actor_sees(viewer, mover).pose.position, actor_position(mover), 0.15);
    for (int frame = 0; frame < 200; frame++) {
        stage_frame(viewer);
        assert_true(plaza_park_is_clear(scene->park, vec3(0, 0, 0), actor_sees(viewer, mover).pose.position));
    }
    assert_at(actor_sees(viewer, mover).pose.position, vec3(19.68F, 0, 0), 0.01);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_path_is_shown_truly_at_any_frame_rate),
        STAGE_TEST(a_path_is_shown_truly_at_the_extremes_of_the_rates),
        STAGE_TEST(a_teleport_is_a_jump_and_nothing_is_drawn_in_between),
        STAGE_TEST(a_teleport_out_of_view_is_a_departure),
        STAGE_TEST(uploads_from_before_a_teleport_are_ignored),
        STAGE_TEST(a_stalled_link_is_not_taken_for_speeding),
        STAGE_TEST(an_avatar_whose_uploads_are_seconds_late_is_still_seen_to_move),
        STAGE_TEST(a_lost_stop_is_shown_within_a_second_plus_the_delay),
        STAGE_TEST(a_standing_avatar_is_perfectly_still_and_costs_almost_nothing),
        STAGE_TEST(after_a_long_rest_the_first_step_is_drawn_at_its_true_speed),
        STAGE_TEST(a_suspended_viewer_resumes_in_the_present_and_replays_nothing),
        STAGE_TEST(a_device_whose_clock_stopped_while_it_slept_finds_the_time_again),
        STAGE_TEST(error_and_delay_stay_the_same_through_hours_of_drifting_clocks),
        STAGE_TEST(yaw_turns_the_short_way_round),
        STAGE_TEST(a_park_8_km_from_the_origin_looks_the_same),
        STAGE_TEST(state_and_the_studios_bytes_travel_with_the_pose),
        STAGE_TEST(when_data_runs_out_an_avatar_goes_on_briefly_and_eases_to_rest),
        STAGE_TEST(live_playback_shows_the_present_and_stays_out_of_walls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
