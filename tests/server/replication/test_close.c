/* The close tier: who is in it, how soon and how truly they are drawn, and when it gives way. */
#include "tests/support/stage.h"

static actor *viewer, *mover;

static stage *open_pair(plaza_room_config config, uint64_t seed) {
    stage *scene = stage_open_seeded(park_with(""), config, seed);
    viewer = stage_join("Viewer", vec3(0, 0, 0));
    mover = stage_join("Mover", vec3(2, 0, 0));
    return scene;
}

static plaza_room_config defaults(void) {
    plaza_room_config config = PLAZA_ROOM_DEFAULTS;
    config.max_clients = STAGE_MAX_ACTORS;
    return config;
}

/* Enough to be in view that distance decides who is close. */
static void add_bystanders(void) {
    for (int i = 0; i <= PLAZA_MAX_CLOSE; i++) stage_join("Bystander", vec3((float)i, 0, -30));
}

static bool is_close(const actor *other) {
    return actor_sees(viewer, other).flags & PLAZA_AVATAR_CLOSE;
}

static double bytes_per_s(const actor *self, plaza_direction direction, double seconds) {
    uint64_t before = self->link->bytes[direction];
    stage_run(seconds);
    return (double)(self->link->bytes[direction] - before) / seconds;
}

TEST(two_alone_are_drawn_within_100_ms_and_a_round_trip) {
    for (uint64_t seed = 1; seed <= 3; seed++) {
        open_pair(defaults(), seed);
        actor_follow(mover, circling);
        stage_run(3);
        viewing seen = stage_watch(viewer, mover, 10);
        assert_true(is_close(mover));
        assert_between(seen.mean_delay_ms, 90, 140);
        assert_between(seen.worst_error, 0, 0.03);
        assert_between(seen.longest_step, 0, 0.11);
        stage_close(NULL);
    }
}

TEST(a_neighbour_who_sets_off_after_a_rest_is_drawn_as_soon_and_as_truly) {
    open_pair(defaults(), 1);
    stage_run(5);
    assert_between(bytes_per_s(viewer, PLAZA_DOWN, 3), 0, 600);
    actor_follow(mover, circling);
    stage_run(0.15);
    viewing seen = stage_watch(viewer, mover, 1);
    assert_between(seen.mean_delay_ms, 90, 140);
    assert_between(seen.worst_error, 0, 0.03);
}

/* Out to 12 m and back, with a wait at either end. */
static plaza_pose coming_and_going(const actor *self, double seconds) {
    return (plaza_pose){.position = vec3_add(self->home, vec3(5 - plaza_clampf(8 * (float)cos(seconds / 2), -5, 5), 0,
                                                              sinf((float)seconds)))};
}

TEST(changing_tiers_neither_pops_nor_strays) {
    open_pair(defaults(), 1);
    add_bystanders();
    actor_follow(mover, coming_and_going);
    stage_run(1);
    double least_ms = INFINITY, most_ms = 0, shown_s = seconds_shown(viewer, mover);
    for (int i = 0; i < 250; i++) {
        viewing seen = stage_watch(viewer, mover, 0.1);
        assert_between(seen.worst_error, 0, 0.05);
        assert_between(seen.longest_step, 0, 0.1);
        assert_between(seconds_shown(viewer, mover) - shown_s, 0.06, 0.14);
        shown_s = seconds_shown(viewer, mover);
        least_ms = fmin(least_ms, seen.mean_delay_ms);
        most_ms = fmax(most_ms, seen.mean_delay_ms);
    }
    assert_between(least_ms, 90, 140);
    assert_between(most_ms, 300, 400);
}

TEST(only_the_nearest_few_are_close) {
    stage *scene = open_pair(defaults(), 1);
    for (int i = 1; i <= 10; i++) stage_join("Neighbour", vec3(0, 0, 2 + 0.3F * (float)i));
    stage_run(2);
    uint32_t count = 0;
    for (size_t i = 1; i < scene->actor_count; i++) count += is_close(scene->actors[i]);
    assert_int_equal(count, PLAZA_MAX_CLOSE);
    assert_true(is_close(mover) && !is_close(scene->actors[scene->actor_count - 1]));
}

TEST(a_client_uploads_fast_only_while_someone_is_close) {
    open_pair(defaults(), 1);
    add_bystanders();
    stage_teleport(viewer, vec3(0, 0, 40));
    actor_follow(mover, coming_and_going);
    stage_run(4);
    uint32_t before = stage_session(mover->account)->upload;
    stage_run(1);
    assert_between(stage_session(mover->account)->upload - before, 9, 11);

    stage_teleport(viewer, vec3(12, 0, 1));
    stage_run(1);
    before = stage_session(mover->account)->upload;
    stage_run(1);
    assert_between(stage_session(mover->account)->upload - before, 19, 21);
}

TEST(loss_and_reordering_do_not_turn_a_close_path_back) {
    open_pair(defaults(), 2);
    for (actor *self = viewer;; self = mover) {
        self->link->loss = 0.02;
        self->link->latency_us = 50000;
        self->link->jitter_us = 20000;
        if (self == mover) break;
    }
    actor_follow(mover, circling);
    stage_run(15);
    viewing seen = stage_watch(viewer, mover, 20);
    assert_between(seen.mean_delay_ms, 150, 260);
    assert_between(seen.worst_error, 0, 0.25);
    assert_between(seen.longest_step, 0, 0.15);
}

TEST(without_spare_capacity_there_is_no_close_tier) {
    stage *scene = open_pair(defaults(), 1);
    actor_follow(mover, circling);
    stage_run(3);
    scene->server.core.shedder.limit_percent = 0; /* A virtual tick takes no time, so the share stays as it is put. */
    scene->server.core.shedder.close_share = 0;
    stage_run(1.5);
    viewing seen = stage_watch(viewer, mover, 4);
    assert_false(is_close(mover));
    assert_between(seen.worst_error, 0, 0.03);
    uint64_t motions = stage_counters().motions;
    stage_run(1);
    assert_int_equal(stage_counters().motions, motions);
}

TEST(an_operators_limit_of_bytes_holds_for_the_close_tier_too) {
    plaza_room_config config = defaults();
    config.max_bytes_per_s = 1500;
    open_pair(config, 1);
    actor_follow(mover, circling);
    stage_run(3);
    assert_between(bytes_per_s(viewer, PLAZA_DOWN, 5), 300, 1500);
    assert_false(is_close(mover));
}

TEST(near_hz_of_zero_turns_it_off) {
    plaza_room_config config = defaults();
    config.near_hz = 0;
    open_pair(config, 1);
    actor_follow(mover, circling);
    assert_between(stage_watch(viewer, mover, 3).mean_delay_ms, 300, 400);
    assert_int_equal(stage_counters().motions, 0);
}

TEST(nobody_sees_where_a_teleport_takes_a_close_neighbour) {
    open_pair(defaults(), 1);
    stage_run(1);
    for (int phase = 0; phase < 5; phase++) {
        stage_teleport(mover, vec3(2, 0, 0));
        stage_run(3 + 0.04 * phase);
        REQUIRE(is_close(mover));
        stage_teleport(mover, vec3(90, 0, -90));
        for (int frame = 0; frame < 60; frame++) {
            stage_frame(viewer);
            if (actor_can_see(viewer, mover)) assert_at(actor_sees(viewer, mover).pose.position, vec3(2, 0, 0), 0.02);
        }
    }
}

TEST(a_close_neighbour_on_a_slower_link_is_not_guessed) {
    static const uint32_t rates[] = {20, 4}; /* One below upload_hz counts as that. */
    for (size_t i = 0; i < PLAZA_COUNT(rates); i++) {
        plaza_room_config config = defaults();
        config.near_hz = rates[i];
        open_pair(config, 1);
        viewer->link->latency_us = 0;
        mover->link->latency_us = 80000;
        actor_follow(mover, circling);
        stage_run(10);
        uint32_t guesses = 0;
        for (int frame = 0; frame < 600; frame++) {
            stage_frame(viewer);
            guesses += (actor_sees(viewer, mover).flags & PLAZA_AVATAR_PREDICTED) != 0;
        }
        assert_between(guesses, 0, 30);
        assert_between(stage_watch(viewer, mover, 1).mean_delay_ms, 100, 260);
        stage_close(NULL);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(two_alone_are_drawn_within_100_ms_and_a_round_trip),
        STAGE_TEST(a_neighbour_who_sets_off_after_a_rest_is_drawn_as_soon_and_as_truly),
        STAGE_TEST(changing_tiers_neither_pops_nor_strays),
        STAGE_TEST(only_the_nearest_few_are_close),
        STAGE_TEST(a_client_uploads_fast_only_while_someone_is_close),
        STAGE_TEST(loss_and_reordering_do_not_turn_a_close_path_back),
        STAGE_TEST(without_spare_capacity_there_is_no_close_tier),
        STAGE_TEST(an_operators_limit_of_bytes_holds_for_the_close_tier_too),
        STAGE_TEST(near_hz_of_zero_turns_it_off),
        STAGE_TEST(nobody_sees_where_a_teleport_takes_a_close_neighbour),
        STAGE_TEST(a_close_neighbour_on_a_slower_link_is_not_guessed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
