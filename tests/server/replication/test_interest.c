/* Who is in view, and what that may cost. */
#include "tests/support/stage.h"

static plaza_room_config config_with_view(uint32_t max_visible, uint32_t max_bytes_per_s) {
    plaza_room_config config = stage_config();
    config.rates.max_visible = max_visible;
    config.max_bytes_per_s = max_bytes_per_s;
    return config;
}

static stage *open_with_view(uint32_t max_visible, uint32_t max_bytes_per_s) {
    return stage_open(park_with(""), config_with_view(max_visible, max_bytes_per_s));
}

/* Back and forth by 4 m along its `velocity`, every two seconds. */
static plaza_pose pacing(const actor *self, double seconds) {
    return (plaza_pose){.position = vec3_add_scaled(self->home, self->velocity, (float)(2 * sin(seconds * M_PI)))};
}

/* Actors 1 to count stand on a spiral around the viewer, who is actor 0: the higher the number, the further out. */
static actor *gather_around(stage *scene, size_t count, float spacing) {
    for (size_t i = 0; i <= count; i++) {
        char name[32];
        snprintf(name, sizeof name, "Extra %zu", i);
        stage_connect(name);
    }
    for (size_t i = 0; i <= count; i++) {
        plaza_vec3 outward = vec3(sinf(2.4F * (float)i), 0, cosf(2.4F * (float)i));
        scene->actors[i]->velocity = vec3(outward.z, 0, -outward.x);
        actor_enter(scene->actors[i], &(plaza_vec3){outward.x * spacing * (float)i, 0, outward.z * spacing * (float)i});
    }
    return scene->actors[0];
}

static uint32_t count_in_view(const actor *viewer) {
    return plaza_client_get_avatars(viewer->client, NULL, 0, 0);
}

static void assert_no_flicker(const actor *viewer) {
    for (size_t i = 0; i < viewer->event_count; i++) {
        const plaza_event *event = &viewer->events[i];
        if (event->kind != PLAZA_EVENT_AVATAR_ENTERED && event->kind != PLAZA_EVENT_AVATAR_LEFT) continue;
        for (const plaza_event *earlier = viewer->events; earlier < event; earlier++) {
            if (earlier->kind == event->kind && earlier->subject == event->subject) {
                assert_true(event->time_us - earlier->time_us >= 5000000);
            }
        }
    }
}

TEST(only_those_within_the_radius_are_seen) {
    stage *scene = open_with_view(128, 0);
    actor *viewer = gather_around(scene, 10, 7);
    stage_run(2);
    for (size_t i = 1; i <= 10; i++) assert_int_equal(actor_can_see(viewer, scene->actors[i]), i <= 7);
}

static float furthest_drawn;

/* Along X, by the viewer at the origin. */
static void note_furthest_drawn(actor *self) {
    plaza_avatar other;
    if (self->home.x != 0 || plaza_client_get_avatars(self->client, &other, 1, sizeof other) == 0) return;
    furthest_drawn = PLAZA_MAX(furthest_drawn, other.pose.position.x);
}

TEST(a_runner_is_not_followed_far_beyond_the_radius) {
    open_with_view(128, 0)->after_frame = note_furthest_drawn;
    furthest_drawn = 0;
    stage_join("Viewer", vec3(0, 0, 0));
    actor *runner = stage_join("Runner", vec3(48, 0, 0));
    stage_run(1);
    runner->velocity = vec3(9, 0, 0);
    actor_follow(runner, straight);
    stage_run(10);
    assert_between(furthest_drawn, 50, 65);
}

TEST(nobody_sees_where_a_teleport_out_of_view_ends) {
    for (int tenths = 0; tenths < 80; tenths += 3) { /* At every phase of the snapshots, early in a session and late. */
        open_with_view(128, 0)->after_frame = note_furthest_drawn;
        furthest_drawn = 0;
        actor *viewer = stage_join("Viewer", vec3(0, 0, 0)), *other = stage_join("Other", vec3(1, 0, 0));
        stage_run(2 + tenths / 10.0);
        stage_teleport(other, vec3(127, 0, 0));
        stage_run(7);
        assert_between(furthest_drawn, 0.9, 1.1);
        assert_int_equal(count_in_view(viewer), 0);
        stage_close(NULL);
    }
}

TEST(pacing_along_the_edge_of_the_view_does_not_flicker) {
    for (int lead = 0; lead < 5; lead++) {
        open_with_view(128, 0);
        actor *viewer = stage_join("Viewer", vec3(0, 0, 0)),
              *pacer = stage_join("Pacer", vec3(49 + (float)lead / 2, 0, 0));
        pacer->velocity = vec3(1, 0, 0);
        actor_follow(pacer, pacing);
        stage_run(60);
        assert_true(count_events(viewer, PLAZA_EVENT_AVATAR_ENTERED) > 0);
        assert_no_flicker(viewer);
        stage_close(NULL);
    }
}

TEST(tying_for_the_last_place_does_not_flicker) {
    const uint32_t limits[] = {1, 2, 8};
    for (size_t i = 0; i < PLAZA_COUNT(limits); i++) {
        actor *viewer = gather_around(open_with_view(limits[i], 0), limits[i] - 1, 1);
        for (int side = -1; side <= 1; side += 2) {
            actor *rival = stage_join("Rival", vec3(20 * (float)side, 0, 0));
            rival->velocity = vec3(1, 0, 0);
            actor_follow(rival, pacing);
        }
        stage_run(60);
        assert_int_equal(count_in_view(viewer), limits[i]);
        assert_no_flicker(viewer);
        stage_close(NULL);
    }
}

TEST(standing_all_on_one_spot_does_not_flicker) {
    actor *viewer = gather_around(open_with_view(8, 0), 60, 0);
    for (int i = 0; i < 20; i++) {
        stage_join("Latecomer", vec3(0, 0, 0));
        stage_run(0.5);
    }
    assert_between(count_in_view(viewer), 8, 16);
    assert_no_flicker(viewer);
}

TEST(the_nearest_get_in_at_once_although_the_view_is_full) {
    actor *viewer = gather_around(open_with_view(8, 0), 8, 4);
    stage_run(1.5);
    assert_int_equal(count_in_view(viewer), 8);
    actor *friend = stage_join("Friend", vec3(1, 0, 0));
    stage_run(1.5);
    assert_true(actor_can_see(viewer, friend));
    assert_int_equal(count_in_view(viewer), 8);
}

TEST(near_avatars_get_paths_and_far_ones_are_still_smooth) {
    stage *scene = open_with_view(128, 0);
    actor *viewer = gather_around(scene, 140, 0.3F);
    for (size_t i = 1; i <= 140; i++) actor_follow(scene->actors[i], pacing);
    stage_run(6);
    assert_between(count_in_view(viewer), 128, 130);
    assert_between(stage_watch(viewer, scene->actors[20], 4).worst_error, 0, 0.02);
    viewing far = stage_watch(viewer, scene->actors[100], 4);
    assert_int_equal(far.drawn, far.frames);
    assert_between(far.worst_error, 0.02, 0.6);
    assert_between(far.longest_step, 0, 0.2);
    assert_between(viewer->link->largest[PLAZA_DOWN], 1100, PLAZA_MTU);
}

static double bytes_per_s_down(const actor *viewer, double seconds) {
    uint64_t before = viewer->link->bytes[PLAZA_DOWN];
    stage_run(seconds);
    return (double)(viewer->link->bytes[PLAZA_DOWN] - before) / seconds;
}

static void assert_sees_the_nearest_well(const stage *scene, const actor *viewer) {
    assert_between(count_in_view(viewer), 4, 50);
    viewing near = stage_watch(viewer, scene->actors[1], 10);
    assert_int_equal(near.drawn, near.frames);
    assert_between(near.longest_step, 0, 0.25);
    assert_non_null(plaza_client_avatar_name(viewer->client, scene->actors[1]->id));
}

TEST(a_small_budget_is_kept_by_showing_fewer) {
    stage *scene = open_with_view(128, 1000);
    actor *viewer = gather_around(scene, 80, 0.5F);
    for (size_t i = 1; i <= 80; i++) actor_follow(scene->actors[i], pacing);
    stage_run(15);
    assert_between(bytes_per_s_down(viewer, 30), 500, 1030);
    assert_sees_the_nearest_well(scene, viewer);
}

TEST(a_weak_link_sees_fewer_harms_nobody_and_recovers) {
    stage *scene = open_with_view(128, 0);
    actor *viewer = gather_around(scene, 80, 0.25F);
    for (size_t i = 1; i <= 80; i++) actor_follow(scene->actors[i], pacing);
    stage_run(5);
    viewer->link->bytes_per_s = 1000;
    stage_run(20);
    assert_between(bytes_per_s_down(viewer, 30), 300, 1100);
    assert_sees_the_nearest_well(scene, viewer);
    assert_between(stage_watch(scene->actors[2], scene->actors[1], 2).worst_error, 0, 0.02);
    viewer->link->bytes_per_s = 0;
    stage_run(35); /* A last cut may come just now, and growth is slow for 15 s after one. */
    assert_int_equal(count_in_view(viewer), 80);
}

TEST(loss_alone_is_not_taken_for_a_narrow_link) {
    static const uint64_t seeds[] = {1, 2, 5}; /* In the last, runs of acknowledgements are lost, seconds apart. */
    for (size_t n = 0; n < PLAZA_COUNT(seeds); n++) {
        print_message("seed %d\n", (int)seeds[n]);
        stage *scene = stage_open_seeded(park_with(""), config_with_view(128, 0), seeds[n]);
        actor *viewer = gather_around(scene, 30, 0.5F);
        *viewer->link = (plaza_link){.loss = 0.1, .latency_us = 150000, .jitter_us = 50000};
        for (size_t i = 1; i <= 30; i++) actor_follow(scene->actors[i], pacing);
        stage_run(120);
        assert_int_equal(count_in_view(viewer), 30);
        assert_int_equal(count_events(viewer, PLAZA_EVENT_AVATAR_LEFT), 0);
        stage_close(NULL);
    }
}

TEST(lost_uploads_are_not_taken_for_a_narrow_link) {
    stage *scene = open_with_view(128, 0);
    actor *viewer = gather_around(scene, 30, 0.5F);
    for (size_t i = 1; i <= 30; i++) actor_follow(scene->actors[i], pacing);
    for (int gap = 0; gap < 6; gap++) {
        stage_run(3.1);
        viewer->link->cut[PLAZA_UP] = true;
        stage_run(1.5);
        viewer->link->cut[PLAZA_UP] = false;
    }
    assert_int_equal(count_in_view(viewer), 30);
    assert_int_equal(count_events(viewer, PLAZA_EVENT_AVATAR_LEFT), 0);
}

TEST(a_resting_crowd_costs_only_headers) {
    actor *viewer = gather_around(open_with_view(128, 0), 60, 0.5F);
    stage_run(10);
    assert_int_equal(count_events(viewer, PLAZA_EVENT_AVATAR_PROFILE), 60);
    assert_between(bytes_per_s_down(viewer, 10), 130, 170);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(only_those_within_the_radius_are_seen),
        STAGE_TEST(a_runner_is_not_followed_far_beyond_the_radius),
        STAGE_TEST(nobody_sees_where_a_teleport_out_of_view_ends),
        STAGE_TEST(pacing_along_the_edge_of_the_view_does_not_flicker),
        STAGE_TEST(tying_for_the_last_place_does_not_flicker),
        STAGE_TEST(standing_all_on_one_spot_does_not_flicker),
        STAGE_TEST(the_nearest_get_in_at_once_although_the_view_is_full),
        STAGE_TEST(near_avatars_get_paths_and_far_ones_are_still_smooth),
        STAGE_TEST(a_small_budget_is_kept_by_showing_fewer),
        STAGE_TEST(a_weak_link_sees_fewer_harms_nobody_and_recovers),
        STAGE_TEST(loss_alone_is_not_taken_for_a_narrow_link),
        STAGE_TEST(lost_uploads_are_not_taken_for_a_narrow_link),
        STAGE_TEST(a_resting_crowd_costs_only_headers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
