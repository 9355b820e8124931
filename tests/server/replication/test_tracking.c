/* Tracked heads, hands and faces, from one SDK to another. */
#include "protocol/tracking.h"
#include "tests/support/game.h"

static actor *viewer, *dancer;

static plaza_tracking waving(double seconds) {
    float swing = sinf(2 * (float)seconds);
    return (plaza_tracking){PLAZA_ALL_TRACKED,
                            {{0, 1.6F, 0}, {0, sinf(swing / 2), 0, cosf(swing / 2)}},
                            {{0.4F, 1.4F + 0.3F * swing, 0.2F}, {0, 0, 0, 1}},
                            {{-0.3F, 1, 0}, {1, 0, 0, 0}},
                            {0.5F + swing / 2, [7] = 1}};
}

/* What is set after a frame counts for the next. */
static void track(actor *self) {
    if (self != dancer) return;
    const plaza_tracking tracking = waving((double)(self->next_frame_us - self->script_us) * 1e-6);
    assert_ok(plaza_client_set_tracking(self->client, &tracking, sizeof tracking, NULL));
}

static stage *open_pair(uint32_t near_hz, script *motion) {
    plaza_room_config config = stage_config();
    config.rates.snapshot_hz = 5;
    config.near_hz = near_hz;
    stage *scene = stage_open(park_with(""), config);
    viewer = stage_join("Viewer", vec3(0, 0, 0));
    dancer = stage_join("Dancer", vec3(2, 0, 0));
    actor_follow(dancer, motion);
    return scene;
}

static bool is_tracked(const actor *watcher, plaza_tracking *shown) {
    return plaza_client_get_tracking(watcher->client, dancer->id, shown, sizeof *shown);
}

TEST(tracked_poses_are_on_the_timeline_of_the_motion_close_or_near_and_walking_or_not) {
    for (uint32_t i = 0; i < 4; i++) {
        open_pair(i % 2 * 20, i / 2 ? circling : straight)->after_frame = track;
        stage_run(3);
        for (int frame = 0; frame < 200; frame++) {
            stage_frame(viewer);
            plaza_tracking shown, truth = waving(seconds_shown(viewer, dancer));
            REQUIRE(is_tracked(viewer, &shown) && shown.parts == PLAZA_ALL_TRACKED);
            assert_at(shown.left_hand.position, truth.left_hand.position, 0.01);
            assert_at(shown.head.position, truth.head.position, 0.005);
            assert_near(shown.head.rotation.y, truth.head.rotation.y, 0.012);
            assert_near(fabsf(shown.right_hand.rotation.x), 1, 0.001);
            assert_near(shown.expression[0], truth.expression[0], 0.015);
            assert_true(shown.expression[1] == 0 && shown.expression[7] == 1);
        }
        stage_close(NULL);
    }
}

TEST(tracking_ends_for_viewers_and_then_costs_nothing) {
    stage *scene = open_pair(0, straight);
    plaza_tracking shown;
    stage_run(2);
    assert_false(is_tracked(viewer, &shown));
    assert_int_equal(stage_counters().motions, 0);
    scene->after_frame = track;
    stage_run(1);
    assert_true(is_tracked(viewer, &shown));

    scene->after_frame = NULL;
    assert_ok(plaza_client_set_tracking(dancer->client, NULL, 0, NULL));
    stage_run(0.7);
    assert_false(is_tracked(viewer, &shown));
    uint64_t motions = stage_counters().motions;
    stage_run(2);
    assert_int_equal(stage_counters().motions, motions);
}

TEST(a_hand_beyond_the_bodys_reach_is_drawn_in_and_one_that_is_not_finite_is_refused) {
    open_pair(20, straight);
    plaza_tracking tracking = {PLAZA_TRACKED_HEAD | PLAZA_TRACKED_LEFT_HAND, .head.position = {0, 1e30F, 0},
                               .left_hand.position = {30, 1, 0}},
                   shown;
    tracking.right_hand.position.x = NAN; /* It is not given. */
    assert_ok(plaza_client_set_tracking(dancer->client, &tracking, sizeof tracking, NULL));
    stage_run(1);
    float height = plaza_client_park(viewer->client)->info.avatar_height;
    REQUIRE(is_tracked(viewer, &shown));
    assert_at(shown.head.position, vec3(0, 1.25F * height, 0), 0.01);
    assert_near(vec3_distance(shown.left_hand.position, shown.head.position), 0.7 * height, 0.01);
    assert_near(shown.head.rotation.w, 1, 0);

    plaza_error error;
    tracking.parts |= PLAZA_TRACKED_RIGHT_HAND;
    assert_status(plaza_client_set_tracking(dancer->client, &tracking, sizeof tracking, &error), PLAZA_ERR_ARGUMENT);
    assert_contains(error.message, "right hand is not finite");
}

TEST(whatever_bytes_a_client_sends_are_within_reach_and_can_be_passed_on) {
    plaza_random random = {1};
    for (int i = 0; i < 20000; i++) {
        uint8_t bytes[PLAZA_TRACKED_MAX_SIZE], again[PLAZA_TRACKED_MAX_SIZE];
        for (size_t at = 0; at < sizeof bytes; at++) bytes[at] = (uint8_t)plaza_random_next(&random);
        plaza_tracked_sample sample;
        plaza_bit_reader reader = bits_reader(bytes, sizeof bytes);
        REQUIRE(plaza_read_tracked(&reader, 0, &sample));
        plaza_tracking first = plaza_tracking_unpack(&sample, 1);
        assert_between(vec3_length(vec3_flat(first.head.position)), 0, 0.51);
        assert_between(vec3_length(vec3_flat(first.left_hand.position)), 0, 1.22);
        assert_between(first.right_hand.position.y, 0, 1.96);
        assert_true(isfinite(first.head.rotation.w));

        size_t size = plaza_write_tracked(&sample, bytes);
        reader = bits_reader(bytes, size);
        REQUIRE(plaza_read_tracked(&reader, 0, &sample) && bits_at_end(&reader));
        assert_int_equal(plaza_write_tracked(&sample, again), size);
        assert_at(plaza_tracking_unpack(&sample, 1).left_hand.position, first.left_hand.position, 0.015);
    }
}

TEST(the_hands_of_someone_who_stands_on_a_slower_link_keep_moving) {
    for (uint32_t near_hz = 0; near_hz <= 20; near_hz += 20) {
        open_pair(near_hz, straight)->after_frame = track;
        viewer->link->latency_us = 0;
        dancer->link->latency_us = 80000;
        stage_run(10);
        uint32_t frozen = 0;
        plaza_tracking before = {0}, shown;
        for (int frame = 0; frame < 600; frame++, before = shown) {
            stage_frame(viewer);
            REQUIRE(is_tracked(viewer, &shown));
            frozen += shown.head.rotation.y == before.head.rotation.y && shown.expression[0] == before.expression[0];
        }
        assert_between(frozen, 0, 30);
        stage_close(NULL);
    }
}

TEST(a_performers_tracking_is_steady_at_the_fastest_uploads) {
    plaza_room_config config = stage_config();
    config.rates = (plaza_rates){60, 5, 128};
    stage_open(park_with(""), config)->after_frame = track;
    viewer = stage_join("Viewer", vec3(0, 0, 0));
    dancer = stage_join("Dancer", vec3(100, 0, 0));
    assert_ok(command("feature", "{'account': '%s'}", dancer->account));
    stage_run(3);
    for (int frame = 0; frame < 120; frame++) {
        stage_frame(viewer);
        REQUIRE(is_tracked(viewer, &(plaza_tracking){0}));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(tracked_poses_are_on_the_timeline_of_the_motion_close_or_near_and_walking_or_not),
        STAGE_TEST(tracking_ends_for_viewers_and_then_costs_nothing),
        STAGE_TEST(a_hand_beyond_the_bodys_reach_is_drawn_in_and_one_that_is_not_finite_is_refused),
        STAGE_TEST(whatever_bytes_a_client_sends_are_within_reach_and_can_be_passed_on),
        STAGE_TEST(the_hands_of_someone_who_stands_on_a_slower_link_keep_moving),
        STAGE_TEST(a_performers_tracking_is_steady_at_the_fastest_uploads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
