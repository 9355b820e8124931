#include "sim/controller/controller.h"
#include "sim/park/validator.h"
#include "tests/support/testing.h"

#define RAMP(degrees) "'solids': [{'center': [0, 0, 0], 'size': [40, 0.001, 10], 'roll_degrees': " #degrees "}]"

static plaza_move_segment segment_of(const plaza_park *park, plaza_vec3 from, plaza_vec3 to, int64_t from_ms,
                                     int64_t to_ms) {
    return (plaza_move_segment){plaza_park_moment(park, from, 0, from_ms), plaza_park_moment(park, to, 0, to_ms),
                                .revisions = PLAZA_EVERY_REVISION};
}

static void wander(const char *path, int64_t steps, float least_height) {
    plaza_park *park = park_file(path);
    plaza_random random = {5};
    plaza_controller body = plaza_controller_make(&park->avatar, park->spawns->position);
    plaza_validator validator = plaza_validator_make(park, body.state.position, 0);
    plaza_vec3 goal = {0};
    float highest = 0;
    for (int64_t step = 0; step < steps; step++) {
        const plaza_park_fixture *target = &park->fixtures[plaza_random_below(&random, park->info.fixture_count)];
        if (step % 700 == 0) goal = aabb_center(target->reach);
        plaza_vec3 from = body.state.position,
                   wish = vec3_flat(vec3_add(vec3_sub(goal, from), random_point(&random, 3)));
        wish = vec3_limit(vec3_scale(wish, 5), park->info.max_speed);
        plaza_controller_step(&body, park->world, wish, plaza_random_below(&random, 60) == 0, 0.016F,
                              (step + 1) * 16000, NULL);
        plaza_move_segment segment = segment_of(park, from, body.state.position, step * 16, step * 16 + 16);
        plaza_validator_hear(&validator, segment.to.time_ms, false);
        assert_int_equal(plaza_validator_judge(&validator, park, &segment), PLAZA_MOVE_ACCEPTED);
        highest = fmaxf(highest, body.state.position.y);
    }
    assert_between(highest, least_height, 100); /* So it did get onto things. */
    plaza_park_destroy(park);
}

TEST(a_wild_run_with_the_controller_never_displeases_the_validator) {
    wander(FESTIVAL, 100000, 2);
    wander(PLAYGROUND, 200000, 5);
}

static plaza_verdict judge(const plaza_park *park, plaza_vec3 to, int64_t to_ms) {
    plaza_validator validator = plaza_validator_make(park, vec3(0, 0, 0), 0);
    for (int64_t now_ms = 0; now_ms <= 60000; now_ms += 1000) plaza_validator_hear(&validator, now_ms, false);
    plaza_move_segment segment = segment_of(park, vec3(0, 0, 0), to, 0, to_ms);
    return plaza_validator_judge(&validator, park, &segment);
}

TEST(the_validator_refuses_speed_walls_and_the_outside) {
    plaza_park *park = park_with(
        "'solids': [{'center': [-2, 2, 0], 'size': [0.01, 4, 10]},"
        " {'center': [0, 0.15, 2], 'size': [2, 0.3, 0.1]}, {'center': [0, 0.25, -2], 'size': [2, 0.5, 0.1]}]");
    assert_int_equal(judge(park, vec3(10, 0, 0), 1000), PLAZA_MOVE_ACCEPTED);
    assert_int_equal(judge(park, vec3(11.1F, 0, 0), 1000), PLAZA_MOVE_TOO_FAST);
    assert_int_equal(judge(park, vec3(51, 0, 0), 60000), PLAZA_MOVE_TOO_FAST); /* Beyond the burst allowance. */
    assert_int_equal(judge(park, vec3(1, 0, 0), 60251), PLAZA_MOVE_TOO_FAST);  /* From the future. */
    assert_int_equal(judge(park, vec3(-1.7F, 0, 0), 1000), PLAZA_MOVE_ACCEPTED);
    assert_int_equal(judge(park, vec3(-4, 0, 0), 1000), PLAZA_MOVE_BLOCKED);
    assert_int_equal(judge(park, vec3(0, 0, 4), 1000), PLAZA_MOVE_ACCEPTED); /* It stepped over that. */
    assert_int_equal(judge(park, vec3(0, 0, -4), 1000), PLAZA_MOVE_BLOCKED);
    assert_int_equal(judge(park, vec3(0, -1, 0), 1000), PLAZA_MOVE_BLOCKED);
    assert_int_not_equal(judge(park, vec3(NAN, 0, 0), 1000), PLAZA_MOVE_ACCEPTED);
    plaza_park_destroy(park);
}

/* Goes straight at 10 Hz until it is refused or ten seconds are up. `at` gets the last place that was accepted. */
static plaza_verdict go(plaza_park *park, plaza_vec3 *at, plaza_vec3 velocity) {
    plaza_validator validator = plaza_validator_make(park, *at, 0);
    plaza_verdict verdict = PLAZA_MOVE_ACCEPTED;
    for (int64_t ms = 0; ms < 10000 && verdict == PLAZA_MOVE_ACCEPTED; ms += 100) {
        plaza_move_segment segment = segment_of(park, *at, vec3_add_scaled(*at, velocity, 0.1F), ms, ms + 100);
        plaza_validator_hear(&validator, ms + 100, false);
        verdict = plaza_validator_judge(&validator, park, &segment);
        if (verdict == PLAZA_MOVE_ACCEPTED) *at = segment.to.position;
    }
    plaza_park_destroy(park);
    return verdict;
}

TEST(nobody_rises_above_a_jump_or_stays_in_the_air_longer_than_one) {
    plaza_vec3 at = {0};
    assert_int_equal(go(park_with(""), &at, vec3(0, 3, 0)), PLAZA_MOVE_FLYING);
    assert_between(at.y, 1.4, 1.96); /* A jump of 1.5 m, a step of 30 cm before it, and 15 cm of slack. */

    const char *roof = "'solids': [{'center': [-5, 5, 0], 'size': [10, 10, 10]}]";
    at = vec3(0, 10, 0);
    assert_int_equal(go(park_with(roof), &at, vec3(5, 0, 0)), PLAZA_MOVE_FLYING);
    assert_between(at.x, 5.5, 8); /* An honest jump from the edge comes level at 5.5. */
    at = vec3(0.3F, 10, 0);
    assert_int_equal(go(park_with(roof), &at, vec3(5, -2, 0)), PLAZA_MOVE_FLYING); /* Gliding. */
    at = vec3(0.33F, 0, 0);
    assert_int_equal(go(park_with(roof), &at, vec3(0, 2, 0)), PLAZA_MOVE_FLYING); /* Up the wall. */
    assert_between(at.y, 1, 1.96);
}

TEST(one_long_stretch_cannot_cross_a_chasm) {
    plaza_park *park =
        park_with("'solids': [{'center': [0, 5, 0], 'size': [2, 10, 2]}, {'center': [20, 5, 0], 'size': [2, 10, 2]}]");
    plaza_validator validator = plaza_validator_make(park, vec3(0, 10, 0), 4000);
    plaza_move_segment segment = segment_of(park, vec3(0, 10, 0), vec3(20, 10, 0), 0, 4000);
    assert_int_equal(plaza_validator_judge(&validator, park, &segment), PLAZA_MOVE_FLYING);
    plaza_park_destroy(park);
}

TEST(stopping_and_starting_gets_no_further_through_the_air_than_a_jump) {
    const float strides[] = {0.02F, 0.45F};
    plaza_park *park = park_with("'solids': [{'center': [-5, 5, 0], 'size': [10, 10, 10]}]");
    for (size_t i = 0; i < PLAZA_COUNT(strides); i++) {
        plaza_validator validator = plaza_validator_make(park, vec3(0, 10, 0), 0);
        plaza_move_segment segment = segment_of(park, vec3(0, 10, 0), vec3(0, 10, 0), 0, 0);
        plaza_verdict verdict = PLAZA_MOVE_ACCEPTED;
        for (int64_t n = 0; verdict == PLAZA_MOVE_ACCEPTED; n++) {
            plaza_moment at = segment.to;
            segment = segment_of(park, at.position, vec3(at.position.x + (n % 2 ? strides[i] : 0), 10, 0), at.time_ms,
                                 at.time_ms + (n % 2 ? 1 : 99));
            plaza_validator_hear(&validator, segment.to.time_ms, false);
            verdict = plaza_validator_judge(&validator, park, &segment);
        }
        assert_int_equal(verdict, PLAZA_MOVE_FLYING);
        assert_between(segment.to.position.x, 11, 18); /* An honest jump at full speed comes level at 11. */
    }
    plaza_park_destroy(park);
}

TEST(no_single_stretch_gets_onto_a_wall_that_is_too_high_to_jump) {
    plaza_park *park = park_with("'solids': [{'center': [20.4, 1.5, 0], 'size': [40, 3, 9]}]");
    for (int64_t ms = 50; ms < 4000; ms += 50) {
        for (int step = 0; step < 40; step++) {
            plaza_vec3 from = vec3(0, step % 2 ? 1.5F : 0, 0), to = vec3(0.4F + (float)step / 4, 3, 0);
            plaza_validator validator = plaza_validator_make(park, vec3(0, 0, 0), ms);
            plaza_move_segment segment = segment_of(park, from, to, 0, ms);
            validator.flight.standing = from.y == 0;
            assert_int_not_equal(plaza_validator_judge(&validator, park, &segment), PLAZA_MOVE_ACCEPTED);
        }
    }
    plaza_park_destroy(park);
}

TEST(naming_a_platform_gets_nobody_through_a_wall) {
    plaza_park *park = park_with(
        "'solids': [{'center': [10, 2, 5], 'size': [1, 4, 5]}], 'platforms': [{'name': 'Ferry', 'position': [0, 0, 0],"
        " 'solids': [{'center': [0, 0.1, 0], 'size': [4, 0.2, 4]}], 'path': [{'time_s': 0}, {'time_s': 5, 'offset': "
        "[20, 0, 0]}, {'time_s': 10}]}]");
    for (int beside = 0; beside < 2; beside++) {
        plaza_vec3 place = beside ? vec3(0, 0, 3.2F) : vec3(0, 0.2F, 0);
        plaza_move_segment there_and_back = {plaza_park_moment(park, place, 1, 0),
                                             plaza_park_moment(park, place, 1, 10000),
                                             .revisions = PLAZA_EVERY_REVISION};
        assert_int_equal(plaza_park_has_clearance(park, &there_and_back, PLAZA_USUAL_GAUGE), !beside);
    }
    plaza_park_destroy(park);
}

TEST(a_slope_may_be_climbed_up_to_the_limit) {
    plaza_vec3 at = vec3(0, 0.13F, 0);
    assert_int_equal(go(park_with(RAMP(44)), &at, vec3(1, tanf(44 * PLAZA_PI / 180), 0)), PLAZA_MOVE_ACCEPTED);
    at = vec3(0, 0.18F, 0);
    assert_int_equal(go(park_with(RAMP(50)), &at, vec3(1, tanf(50 * PLAZA_PI / 180), 0)), PLAZA_MOVE_TOO_STEEP);
    assert_between(at.y, 1, 2.2);
}

/* Walks for three seconds at this height, inside a wall that has been put on a terrace and that it has not heard of. */
static plaza_verdict walk_in_unknown_wall(float height) {
    plaza_park *park = park_with("'solids': [{'center': [0, 0.5, 0], 'size': [20, 1, 20]}]");
    plaza_fixture_spec wall = {"Wall",
                               transform_scaling(vec3(0, 5, 0), vec3(18, 10, 1)),
                               PLAZA_FIXTURE_SOLID,
                               PLAZA_UNIT_BOX,
                               PLAZA_NO_VENUE,
                               .platform = 0};
    assert_ok(plaza_park_set_fixture(park, plaza_park_free_fixture(park), &wall, 1, NULL));
    plaza_vec3 at = vec3(0, height, 0.1F);
    plaza_validator validator = plaza_validator_make(park, at, 0);
    plaza_verdict verdict = PLAZA_MOVE_ACCEPTED;
    for (int64_t ms = 0; ms < 3000 && verdict == PLAZA_MOVE_ACCEPTED; ms += 100) {
        plaza_move_segment segment = segment_of(park, at, vec3(at.x + 0.2F, at.y, at.z), ms, ms + 100);
        segment.revisions = (plaza_revisions){0, 0};
        plaza_validator_hear(&validator, ms + 100, false);
        verdict = plaza_validator_judge(&validator, park, &segment);
        at = segment.to.position;
    }
    plaza_park_destroy(park);
    return verdict;
}

TEST(a_solid_that_the_client_lacks_neither_hides_a_footing_nor_gives_one) {
    assert_int_equal(walk_in_unknown_wall(1), PLAZA_MOVE_ACCEPTED);
    assert_int_equal(walk_in_unknown_wall(3), PLAZA_MOVE_FLYING);
}

TEST(a_park_that_allows_flight_limits_only_the_speed_of_rising) {
    const char *sky =
        "{'name': 'Sky', 'boundary': {'min': [-99, 0, -99], 'max': [99, 999, 99]}, 'avatar': {'can_fly': true},"
        " 'spawns': [{'position': [0, 0, 0]}]}";
    plaza_vec3 at = {0};
    assert_int_equal(go(park_from(sky), &at, vec3(5, 5, 0)), PLAZA_MOVE_ACCEPTED);
    assert_int_equal(go(park_from(sky), &at, vec3(0, 20, 0)), PLAZA_MOVE_TOO_FAST);
}

TEST(a_door_blocks_as_it_stood_at_the_time_of_the_move) {
    plaza_park *park = park_file(PLAYGROUND);
    plaza_move_segment shut = segment_of(park, vec3(0.5F, 0, 6.5F), vec3(0.5F, 0, 5.5F), 121000, 121200);
    plaza_move_segment open = segment_of(park, vec3(0.5F, 0, 6.5F), vec3(0.5F, 0, 5.5F), 128000, 128200);
    assert_false(plaza_park_has_clearance(park, &shut, PLAZA_USUAL_GAUGE));
    assert_true(plaza_park_has_clearance(park, &open, PLAZA_USUAL_GAUGE));

    /* On the roundabout, its own wall is in the way wherever it has turned to. */
    plaza_move_segment ride = {plaza_park_moment(park, vec3(-17, 0.2F, -1.5F), 2, 3000),
                               plaza_park_moment(park, vec3(-17, 0.2F, -2.5F), 2, 3200),
                               .revisions = PLAZA_EVERY_REVISION};
    assert_false(plaza_park_has_clearance(park, &ride, PLAZA_USUAL_GAUGE));
    ride.to = plaza_park_moment(park, vec3(-17, 0.2F, -0.5F), 2, 3200);
    assert_true(plaza_park_has_clearance(park, &ride, PLAZA_USUAL_GAUGE));
    ride.from = plaza_park_moment(park, vec3(-10, 0, -2), 2, 3000); /* That is not on it. */
    ride.to = plaza_park_moment(park, vec3(-10, 0, -2), 2, 9000);
    assert_false(plaza_park_has_clearance(park, &ride, PLAZA_USUAL_GAUGE));
    plaza_park_destroy(park);
}

TEST(a_silence_earns_its_length_but_cannot_be_saved_up) {
    plaza_park *park = park_with("");
    plaza_validator validator = plaza_validator_make(park, vec3(0, 0, 0), 0), hoarder = validator;
    plaza_move_segment far = segment_of(park, vec3(0, 0, 0), vec3(190, 0, 0), 0, 20000);
    plaza_validator_hear(&validator, 20000, false);
    assert_int_equal(plaza_validator_judge(&validator, park, &far), PLAZA_MOVE_ACCEPTED);
    for (int64_t now_ms = 2500; now_ms <= 20000; now_ms += 2500) plaza_validator_hear(&hoarder, now_ms, false);
    assert_int_equal(plaza_validator_judge(&hoarder, park, &far), PLAZA_MOVE_TOO_FAST);
    plaza_park_destroy(park);
}

TEST(many_tiny_stretches_earn_no_extra_slack) {
    plaza_park *park = park_with("");
    plaza_validator validator = plaza_validator_make(park, vec3(0, 0, 0), 0);
    plaza_move_segment segment = {0};
    do {
        plaza_moment at = segment.to;
        segment = segment_of(park, at.position, vec3(at.position.x + 0.02F, 0, 0), at.time_ms, at.time_ms + 1);
        plaza_validator_hear(&validator, segment.to.time_ms, false);
    } while (plaza_validator_judge(&validator, park, &segment) == PLAZA_MOVE_ACCEPTED);
    assert_between(segment.to.position.x, 1, 1.1);
    plaza_park_destroy(park);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wild_run_with_the_controller_never_displeases_the_validator),
        cmocka_unit_test(the_validator_refuses_speed_walls_and_the_outside),
        cmocka_unit_test(nobody_rises_above_a_jump_or_stays_in_the_air_longer_than_one),
        cmocka_unit_test(one_long_stretch_cannot_cross_a_chasm),
        cmocka_unit_test(stopping_and_starting_gets_no_further_through_the_air_than_a_jump),
        cmocka_unit_test(no_single_stretch_gets_onto_a_wall_that_is_too_high_to_jump),
        cmocka_unit_test(naming_a_platform_gets_nobody_through_a_wall),
        cmocka_unit_test(a_slope_may_be_climbed_up_to_the_limit),
        cmocka_unit_test(a_solid_that_the_client_lacks_neither_hides_a_footing_nor_gives_one),
        cmocka_unit_test(a_park_that_allows_flight_limits_only_the_speed_of_rising),
        cmocka_unit_test(a_door_blocks_as_it_stood_at_the_time_of_the_move),
        cmocka_unit_test(a_silence_earns_its_length_but_cannot_be_saved_up),
        cmocka_unit_test(many_tiny_stretches_earn_no_extra_slack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
