#include "server/shell/park_file.h"
#include "sim/controller/controller.h"
#include "sim/controller/validator.h"
#include "tests/support/testing.h"

static plaza_vec3 push(const plaza_park *park, plaza_controller *body, plaza_vec3 velocity, int steps) {
    for (int i = 0; i < steps; i++) plaza_controller_step(body, park, velocity, false, 1.0F / 60);
    return body->position;
}

TEST(it_slides_along_a_wall_at_the_speed_that_is_left) {
    plaza_park *park = park_with("'solids': [{'center': [1.5, 2, 0], 'size': [1, 4, 100]}]");
    assert_at(push(park, &(plaza_controller){0}, vec3(3, 0, 4), 120), vec3(0.68F, 0, 8), 0.002);
    plaza_park_destroy(park);
}

TEST(it_keeps_to_the_boundary_and_the_speed_limit) {
    plaza_park *park = park_with("");
    assert_at(push(park, &(plaza_controller){0}, vec3(99, 99, 0), 60), vec3(10, 0, 0), 0.001);
    assert_at(push(park, &(plaza_controller){.position = {199, 0, 0}}, vec3(3, 0, 3), 60), vec3(199.7F, 0, 3), 0.001);
    plaza_park_destroy(park);
}

TEST(it_comes_to_rest_in_a_wedge_without_trembling) {
    /* Two walls whose inner faces meet at 30 degrees at the origin, opening toward -Z. */
    plaza_park *park =
        park_with("'solids': [{'center': [0.48296, 2, 0.12941], 'size': [1, 4, 40], 'yaw_degrees': -15},"
                  "           {'center': [-0.48296, 2, 0.12941], 'size': [1, 4, 40], 'yaw_degrees': 15}]");
    plaza_controller body = {.position = {0.5F, 0, -8}};
    plaza_vec3 rest = push(park, &body, vec3(0, 0, 4), 240);
    assert_at(rest, vec3(0, 0, -1.236F), 0.003);
    for (int i = 0; i < 60; i++) assert_at(push(park, &body, vec3(0, 0, 4), 1), rest, 1e-4);
    plaza_park_destroy(park);
}

TEST(a_jump_is_as_high_as_the_park_says_at_any_frame_rate) {
    plaza_park *park = park_with("");
    for (int rate = 30; rate <= 240; rate *= 2) {
        plaza_controller body = {.grounded = true};
        float highest = 0;
        for (int i = 0; i < 2 * rate; i++) {
            plaza_controller_step(&body, park, vec3(0, 0, 0), i < rate / 2, 1 / (float)rate);
            highest = fmaxf(highest, body.position.y);
        }
        assert_near(highest, 1.5, 0.002);
        assert_true(body.grounded && body.position.y == 0);
    }
    plaza_park_destroy(park);
}

TEST(it_lands_on_a_box_and_falls_off_its_far_side) {
    plaza_park *park = park_with("'solids': [{'center': [4, 0.5, 0], 'size': [6, 1, 6]}]");
    plaza_controller body = {.grounded = true};
    plaza_controller_step(&body, park, vec3(3, 0, 0), true, 1.0F / 60);
    assert_near(push(park, &body, vec3(3, 0, 0), 80).y, 1.02, 0.001);
    assert_true(body.grounded);
    assert_near(push(park, &body, vec3(3, 0, 0), 160).y, 0, 0);
    plaza_park_destroy(park);
}

TEST(a_random_walk_through_the_festival_never_displeases_the_validator) {
    plaza_park *park = NULL;
    assert_ok(plaza_load_park(FESTIVAL, &park, NULL));
    plaza_random random = {5};
    plaza_controller body = {.position = park->spawns[0].position};
    plaza_validator validator = plaza_validator_make(park->info.max_speed, 0);
    plaza_vec3 goal = {0};
    float highest = 0;
    for (int64_t step = 0; step < 200000; step++) {
        if (step % 1000 == 0) goal = park->venues[plaza_random_below(&random, park->info.venue_count)].position;
        plaza_vec3 from = body.position, wish = vec3_add(vec3_sub(goal, from), random_point(&random, 6));
        plaza_controller_step(&body, park, vec3_scale(wish, 5), plaza_random_below(&random, 60) == 0, 0.016F);
        plaza_stretch stretch = {from, body.position, step * 16, step * 16 + 16};
        plaza_validator_hear(&validator, stretch.to_ms);
        assert_int_equal(plaza_validator_judge(&validator, park, &stretch), PLAZA_MOVE_ACCEPTED);
        highest = fmaxf(highest, body.position.y);
    }
    assert_true(highest > 2); /* So it did get onto things. */
    plaza_park_destroy(park);
}

static plaza_verdict judge(const plaza_park *park, plaza_vec3 to, int64_t to_ms) {
    plaza_validator validator = plaza_validator_make(10, 0);
    for (int64_t now_ms = 0; now_ms <= 60000; now_ms += 1000) plaza_validator_hear(&validator, now_ms);
    return plaza_validator_judge(&validator, park, &(plaza_stretch){vec3(0, 0, 0), to, 0, to_ms});
}

TEST(the_validator_refuses_speed_walls_and_the_outside) {
    plaza_park *park = park_with("'solids': [{'center': [-2, 2, 0], 'size': [0.01, 4, 10]}]");
    assert_int_equal(judge(park, vec3(10, 0, 0), 1000), PLAZA_MOVE_ACCEPTED);
    assert_int_equal(judge(park, vec3(11.1F, 0, 0), 1000), PLAZA_MOVE_TOO_FAST);
    assert_int_equal(judge(park, vec3(0, 5, 0), 100), PLAZA_MOVE_TOO_FAST);
    assert_int_equal(judge(park, vec3(51, 0, 0), 60000), PLAZA_MOVE_TOO_FAST); /* Beyond the burst allowance. */
    assert_int_equal(judge(park, vec3(1, 0, 0), 60251), PLAZA_MOVE_TOO_FAST);  /* From the future. */
    assert_int_equal(judge(park, vec3(-1.7F, 0, 0), 1000), PLAZA_MOVE_ACCEPTED);
    assert_int_equal(judge(park, vec3(-4, 0, 0), 1000), PLAZA_MOVE_BLOCKED);
    assert_int_equal(judge(park, vec3(0, -1, 0), 1000), PLAZA_MOVE_BLOCKED);
    assert_int_not_equal(judge(park, vec3(NAN, 0, 0), 1000), PLAZA_MOVE_ACCEPTED);
    plaza_park_destroy(park);
}

TEST(a_silence_earns_its_length_but_cannot_be_saved_up) {
    plaza_park *park = park_with("");
    plaza_validator validator = plaza_validator_make(10, 0), hoarder = validator;
    plaza_stretch far = {vec3(0, 0, 0), vec3(190, 0, 0), 0, 20000};
    plaza_validator_hear(&validator, 20000);
    assert_int_equal(plaza_validator_judge(&validator, park, &far), PLAZA_MOVE_ACCEPTED);
    for (int64_t now_ms = 2500; now_ms <= 20000; now_ms += 2500) plaza_validator_hear(&hoarder, now_ms);
    assert_int_equal(plaza_validator_judge(&hoarder, park, &far), PLAZA_MOVE_TOO_FAST);
    plaza_park_destroy(park);
}

TEST(many_tiny_stretches_earn_no_extra_slack) {
    plaza_park *park = park_with("");
    plaza_validator validator = plaza_validator_make(10, 0);
    plaza_stretch stretch = {0};
    do {
        stretch = (plaza_stretch){stretch.to, vec3(stretch.to.x + 0.02F, 0, 0), stretch.to_ms, stretch.to_ms + 1};
        plaza_validator_hear(&validator, stretch.to_ms);
    } while (plaza_validator_judge(&validator, park, &stretch) == PLAZA_MOVE_ACCEPTED);
    assert_between(stretch.to.x, 1, 1.1);
    plaza_park_destroy(park);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_slides_along_a_wall_at_the_speed_that_is_left),
        cmocka_unit_test(it_keeps_to_the_boundary_and_the_speed_limit),
        cmocka_unit_test(it_comes_to_rest_in_a_wedge_without_trembling),
        cmocka_unit_test(a_jump_is_as_high_as_the_park_says_at_any_frame_rate),
        cmocka_unit_test(it_lands_on_a_box_and_falls_off_its_far_side),
        cmocka_unit_test(a_random_walk_through_the_festival_never_displeases_the_validator),
        cmocka_unit_test(the_validator_refuses_speed_walls_and_the_outside),
        cmocka_unit_test(a_silence_earns_its_length_but_cannot_be_saved_up),
        cmocka_unit_test(many_tiny_stretches_earn_no_extra_slack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
