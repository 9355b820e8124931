/* Stairs, slopes, jumps and platforms over the network: honest clients are left alone, and the others are not. */
#include "tests/support/stage.h"

enum { LIFT = 1, ROUNDABOUT, SHUTTLE, GATE };

static stage *scene;

static void make_bad(const actor *self) {
    self->link->loss = 0.1;
    self->link->latency_us = 150000;
    self->link->jitter_us = 50000;
}

static plaza_pose pose_of(const actor *self) {
    plaza_pose pose;
    plaza_client_get_pose(self->client, &pose);
    return pose;
}

/* Where a place is on a platform, as a host finds that out. */
static plaza_vec3 at_rest(const actor *self, uint32_t number, plaza_vec3 position) {
    const plaza_park *park = plaza_client_park(self->client);
    plaza_client_info info;
    plaza_platform platform;
    plaza_transform transform;
    plaza_client_get_info(self->client, &info, sizeof info);
    REQUIRE(plaza_park_get_platform(park, number, &platform, sizeof platform));
    REQUIRE(plaza_world_locate(plaza_park_world(park), platform.group, info.server_time_us, &transform));
    return plaza_transform_undo(&transform, position);
}

static void wait_for_phase(int64_t period_ms, int64_t phase_ms) {
    while ((plaza_virtual_server_now_us() / 1000 - phase_ms) % period_ms > 20) stage_run(0.01);
}

static void walk_to(actor *self, plaza_vec3 goal) {
    for (int frame = 0; frame < 600; frame++) {
        plaza_vec3 way = vec3_flat(vec3_sub(goal, actor_position(self)));
        actor_walk(self, vec3_length(way) < 0.1F ? vec3(0, 0, 0) : vec3_scale(vec3_unit(way), 5));
        if (vec3_length(way) < 0.1F) return;
        stage_frame(self);
    }
    fail_msg("it never got there");
}

static actor *join_playground(plaza_vec3 position) {
    scene = stage_open(park_file(PLAYGROUND), stage_config());
    return stage_join("Ada", position);
}

static uint64_t corrections(void) {
    stage_run(2);
    return stage_counters().corrections;
}

TEST(a_riders_feet_stay_on_the_lift_for_the_rider_and_for_viewers_on_a_bad_link) {
    actor *rider = join_playground(vec3(20, 0, -11)), *viewer = stage_join("Ben", vec3(15, 0, -11));
    actor *live = stage_join("Cy", vec3(15, 0, -12));
    assert_ok(plaza_client_set_playback(live->client, 0, PLAZA_PLAYBACK_LIVE, NULL));
    make_bad(rider);
    make_bad(viewer);
    stage_run(5);
    wait_for_phase(14000, 0);
    walk_to(rider, vec3(20, 0, -15));
    stage_run(2);
    float highest = 0;
    for (int frame = 0; frame < 60 * 28; frame++) {
        stage_frame(rider);
        assert_at(at_rest(rider, LIFT, actor_position(rider)), vec3(20, 0.1F, actor_position(rider).z), 0.001);
        highest = fmaxf(highest, actor_position(rider).y);
        for (int i = 0; i < 2; i++) {
            plaza_avatar seen = actor_sees(i ? live : viewer, rider);
            assert_int_equal(seen.pose.platform, LIFT);
            assert_near(at_rest(i ? live : viewer, LIFT, seen.pose.position).y, 0.1, 0.02);
            assert_at(seen.velocity, vec3(0, 0, 0), 0);
        }
    }
    assert_near(highest, 5, 0.001);
    wait_for_phase(14000, 7500);
    walk_to(rider, vec3(20, 0, -20));
    assert_int_equal(corrections(), 0);
    assert_int_equal(pose_of(rider).platform, 0);
    assert_int_equal(last_event(rider, PLAZA_EVENT_ZONE_ENTERED).fixture, fixture_named(scene->park, "Lookout"));
    assert_at(actor_sees(viewer, rider).pose.position, actor_position(rider), 0.02);
}

TEST(a_roundabout_turns_its_rider_and_viewers_see_boarding_and_jumps_without_a_pop) {
    actor *rider = join_playground(vec3(-18, 0, 5)), *viewer = stage_join("Ben", vec3(-10, 0, 0));
    stage_run(2);
    actor_walk(rider, vec3(0, 0, -3));
    assert_between(stage_watch(viewer, rider, 1).longest_step, 0, 0.25);
    actor_walk(rider, vec3(0, 0, 0));
    assert_between(stage_watch(viewer, rider, 2).longest_step, 0, 0.25);
    plaza_pose before = pose_of(rider);
    plaza_vec3 seat = at_rest(rider, ROUNDABOUT, before.position);
    stage_run(3);
    assert_near(plaza_wrap_angle(pose_of(rider).yaw - before.yaw), PLAZA_PI / 2, 0.02);
    stage_frame(viewer);
    assert_at(at_rest(viewer, ROUNDABOUT, actor_sees(viewer, rider).pose.position), seat, 0.01);
    assert_near(plaza_wrap_angle(actor_sees(viewer, rider).pose.yaw - pose_of(rider).yaw), 0, 0.02);

    assert_ok(plaza_client_set_input(rider->client, &(plaza_input){.jump = 1}, sizeof(plaza_input), NULL));
    for (int frame = 0; frame < 120; frame++) {
        stage_frame(viewer);
        assert_at(vec3_flat(at_rest(viewer, ROUNDABOUT, actor_sees(viewer, rider).pose.position)), vec3_flat(seat),
                  0.7);
    }
    assert_int_equal(corrections(), 0);
    assert_int_equal(count_events(rider, PLAZA_EVENT_ZONE_ENTERED), 1);
    assert_int_equal(count_events(rider, PLAZA_EVENT_ZONE_EXITED), 0);
}

TEST(a_rider_whose_app_is_suspended_is_still_aboard_when_it_resumes) {
    actor *rider = join_playground(vec3(-18, 0, 5));
    walk_to(rider, vec3(-18, 0, 1.5F));
    stage_run(0.5);
    plaza_vec3 seat = at_rest(rider, ROUNDABOUT, actor_position(rider));
    rider->suspended = true;
    stage_run(17);
    rider->suspended = false;
    assert_int_equal(corrections(), 0);
    assert_at(at_rest(rider, ROUNDABOUT, actor_position(rider)), seat, 0.01);
    assert_int_equal(count_events(rider, PLAZA_EVENT_ZONE_EXITED), 0);
}

TEST(an_app_that_is_suspended_in_the_middle_of_a_jump_is_not_taken_to_fly) {
    actor *ada = join_playground(vec3(0, 0, 20));
    for (int jump = 0; jump < 24; jump++) {
        plaza_input input = {.velocity.x = jump % 2 ? -3.3F : 3.3F, .jump = 1};
        assert_ok(plaza_client_set_input(ada->client, &input, sizeof input, NULL));
        stage_run(0.05 + 0.037 * jump);
        ada->suspended = true;
        stage_run(1 + jump % 5);
        ada->suspended = false;
        stage_run(1);
    }
    assert_int_equal(corrections(), 0);
    assert_near(actor_position(ada).y, 0, 0);
}

static float highest_jump;

static void jump_off_the_step(actor *self) {
    plaza_pose pose = pose_of(self);
    highest_jump = fmaxf(highest_jump, pose.position.y);
    plaza_input input = {self->velocity, .jump = pose.position.y > 0.05F && pose.position.x < 0.2F};
    assert_ok(plaza_client_set_input(self->client, &input, sizeof input, NULL));
}

/* A step and a jump can both fall between two samples, and the server then measures the jump from below the step. */
TEST(one_who_jumps_just_as_it_takes_a_step_is_not_taken_to_fly) {
    enum { RUNNERS = 48 };
    scene = stage_open(park_with("'solids': [{'center': [20, 0.15, 0], 'size': [40, 0.3, 9]}]"), stage_config());
    for (int i = 0; i < RUNNERS; i++) stage_join("Runner", vec3(-1 - 0.03F * (float)i, 0, 0));
    scene->after_frame = jump_off_the_step;
    for (int i = 0; i < RUNNERS; i++) {
        actor_walk(scene->actors[i], scene->actors[i]->velocity = vec3(4 + 2 * (float)(i % 4), 0, 0));
    }
    highest_jump = 0;
    stage_run(1.5);
    assert_int_equal(corrections(), 0);
    assert_between(highest_jump, 1.75, 1.95); /* Without the step, the server would allow 1.65 m. */
}

#define DECK(offset)                                                                                                   \
    "'platforms': [{'name': 'Deck', 'position': [0, 0, 0], 'solids': [{'center': [0, 0.1, 0], 'size': [4, 0.2, 4]}],"  \
    " 'path': [{'time_s': 0}, {'time_s': 2}, {'time_s': 10, 'offset': " offset "}, {'time_s': 18}]}]"

static actor *board_deck(const char *keys) {
    scene = stage_open(park_with(keys), stage_config());
    actor *rider = stage_join("Ada", vec3(0, 0, 3));
    wait_for_phase(18000, 0);
    walk_to(rider, vec3(0, 0, 0));
    return rider;
}

TEST(a_lift_passes_through_a_rider_whom_a_ceiling_or_the_boundary_holds) {
    const char *const parks[] = {DECK("[0, 8, 0]") ", 'solids': [{'center': [0, 6, 0], 'size': [9, 0.5, 9]}]",
                                 DECK("[0, 24, 0]")};
    for (size_t i = 0; i < PLAZA_COUNT(parks); i++) {
        actor *rider = board_deck(parks[i]);
        float highest = 0;
        for (int frame = 0; frame < 60 * 18; frame++) {
            stage_frame(rider);
            highest = fmaxf(highest, actor_position(rider).y);
        }
        assert_near(highest, i ? 18.2 : 3.95, 0.01);
        assert_int_equal(corrections(), 0);
        stage_close(NULL);
    }
}

TEST(a_wall_sweeps_a_suspended_rider_off_as_it_would_any_other) {
    actor *rider = board_deck(DECK("[24, 0, 0]") ", 'solids': [{'center': [10, 2.3, 0], 'size': [1, 4, 9]}]");
    stage_run(1);
    rider->suspended = true;
    stage_run(8);
    rider->suspended = false;
    assert_int_equal(corrections(), 0);
    assert_at(actor_position(rider), vec3(9.18F, 0, 0), 0.15);
}

TEST(a_spawn_point_on_a_platform_puts_people_on_it) {
    scene = stage_open(park_from("{'name': 'P', 'boundary': {'min': [-9, 0, -9], 'max': [9, 9, 9]}, 'spawns': "
                                 "[{'position': [0, 1.5, 0], 'radius': 1}],"
                                 " 'platforms': [{'name': 'Deck', 'position': [0, 0, 0], 'solids': [{'center': [0, "
                                 "1.4, 0], 'size': [4, 0.2, 4]}],"
                                 " 'path': [{'time_s': 0}, {'time_s': 9, 'yaw_degrees': 360}]}]}"),
                       stage_config());
    actor *ada = stage_connect("Ada");
    actor_enter(ada, NULL);
    actor_walk(ada, vec3(0, 0, 0));
    assert_int_equal(corrections(), 0);
    assert_int_equal(pose_of(ada).platform, 1);
}

TEST(a_moving_zone_notices_someone_who_stands_still) {
    scene = stage_open(park_with("'platforms': [{'name': 'Beam', 'position': [0, 0, 0], 'zones': [{'center': [0, 1, "
                                 "10], 'size': [6, 2, 6]}],"
                                 " 'path': [{'time_s': 0}, {'time_s': 10, 'yaw_degrees': 360}]}]"),
                       stage_config());
    actor *ada = stage_join("Ada", vec3(10, 0, 0));
    wait_for_phase(10000, 7000);
    ada->event_count = 0;
    stage_run(30);
    assert_int_equal(count_events(ada, PLAZA_EVENT_ZONE_ENTERED), 3);
    assert_int_equal(count_events(ada, PLAZA_EVENT_ZONE_EXITED), 3);
}

/* They run at full speed for things to climb and ride, and jump a lot, at frame rates from 5 to 240. */
static void run_wild(plaza_room_config config, double outage_s) {
    enum { RUNNERS = 24 };
    const int64_t frames_us[] = {16667, 4167, 33333, 200000};
    scene = stage_open(park_file(PLAYGROUND), config);
    actor *runners[RUNNERS];
    plaza_vec3 goals[RUNNERS];
    for (int i = 0; i < RUNNERS; i++) {
        actor_enter(runners[i] = stage_connect("Runner"), NULL);
        runners[i]->frame_us = frames_us[i % 4];
        make_bad(runners[i]);
    }
    plaza_random random = {config.rates.upload_hz};
    uint32_t rode = 0;
    for (int turn = 0; turn < 900; turn++) {
        for (int i = 0; i < RUNNERS; i++) {
            const plaza_park_fixture *target =
                &scene->park->fixtures[plaza_random_below(&random, scene->park->info.fixture_count)];
            if (turn % 90 == 0) goals[i] = aabb_center(target->reach);
            plaza_vec3 wish = vec3_add(vec3_sub(goals[i], actor_position(runners[i])), random_point(&random, 2));
            plaza_input input = {vec3_scale(wish, 4), .jump = plaza_random_below(&random, 10) == 0};
            assert_ok(plaza_client_set_input(runners[i]->client, &input, sizeof input, NULL));
            runners[i]->link->cut[PLAZA_UP] = runners[i]->link->cut[PLAZA_DOWN] =
                turn % 300 > 100 && turn % 300 < 100 + 10 * outage_s;
            runners[i]->event_count = 0;
            rode |= 1U << pose_of(runners[i]).platform;
        }
        stage_run(0.1);
    }
    assert_int_equal(corrections(), 0);
    assert_int_equal(stage_clients(), RUNNERS);
    assert_int_equal(rode & 15, 1 | 1 << LIFT | 1 << ROUNDABOUT | 1 << SHUTTLE);
    stage_close(NULL);
}

TEST(honest_clients_are_never_corrected_on_the_bad_link) {
    plaza_room_config config = stage_config();
    run_wild(config, 0);
    run_wild(config, 5);
    config.rates.upload_hz = 2;
    run_wild(config, 0);
}

static plaza_vec3 refused_after(actor *self, plaza_vec3 velocity, int32_t reason) {
    self->velocity = velocity;
    actor_follow(self, straight);
    for (int frame = 0; frame < 600 && count_events(self, PLAZA_EVENT_PLACED) == 0; frame++) stage_frame(self);
    self->script = NULL;
    assert_int_equal(last_event(self, PLAZA_EVENT_PLACED).reason, reason);
    return actor_position(self);
}

TEST(one_who_flies_or_climbs_what_is_too_steep_is_put_back_on_the_ground) {
    actor *flier = join_playground(vec3(0, 0, 20)), *viewer = stage_join("Ben", vec3(1, 0, 20));
    stage_run(2);
    assert_at(refused_after(flier, vec3(0, 2, 0), PLAZA_PLACED_FLYING), vec3(0, 0, 20), 0.13);
    stage_run(2);
    assert_at(actor_sees(viewer, flier).pose.position, actor_position(flier), 0.01);

    actor *climber = stage_join("Cy", vec3(-22.2F, 0, 20));
    assert_near(refused_after(climber, vec3(1, 1.73F, 0), PLAZA_PLACED_TOO_STEEP).y, 0, 0.13);
}

TEST(the_gate_stops_one_who_walks_through_it_while_it_is_shut) {
    actor *ada = join_playground(vec3(0.5F, 0, 8));
    wait_for_phase(12000, 200);
    assert_between(refused_after(ada, vec3(0, 0, -2), PLAZA_PLACED_BLOCKED).z, 6.25, 6.6);
    wait_for_phase(12000, 6500);
    walk_to(ada, vec3(0.5F, 0, 3));
    assert_int_equal(corrections(), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_riders_feet_stay_on_the_lift_for_the_rider_and_for_viewers_on_a_bad_link),
        STAGE_TEST(a_roundabout_turns_its_rider_and_viewers_see_boarding_and_jumps_without_a_pop),
        STAGE_TEST(a_rider_whose_app_is_suspended_is_still_aboard_when_it_resumes),
        STAGE_TEST(an_app_that_is_suspended_in_the_middle_of_a_jump_is_not_taken_to_fly),
        STAGE_TEST(one_who_jumps_just_as_it_takes_a_step_is_not_taken_to_fly),
        STAGE_TEST(a_lift_passes_through_a_rider_whom_a_ceiling_or_the_boundary_holds),
        STAGE_TEST(a_wall_sweeps_a_suspended_rider_off_as_it_would_any_other),
        STAGE_TEST(a_spawn_point_on_a_platform_puts_people_on_it),
        STAGE_TEST(a_moving_zone_notices_someone_who_stands_still),
        STAGE_TEST(honest_clients_are_never_corrected_on_the_bad_link),
        STAGE_TEST(one_who_flies_or_climbs_what_is_too_steep_is_put_back_on_the_ground),
        STAGE_TEST(the_gate_stops_one_who_walks_through_it_while_it_is_shut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
