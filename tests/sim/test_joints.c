#include "tests/support/bodies.h"

#define X ((plaza_vec3){1, 0, 0})
#define Y ((plaza_vec3){0, 1, 0})
#define Z ((plaza_vec3){0, 0, 1})

static float gap_of(plaza_joint_id joint) {
    return vec3_distance(joint_state(joint).anchors[0], joint_state(joint).anchors[1]);
}

static plaza_body_id add_bob(plaza_vec3 position) {
    plaza_body_def def = body_at(position);
    def.mass = 10;
    def.angular_damping = 0;
    return add_body(sphere_shape(0.1F), def);
}

TEST(a_pendulum_has_its_period_and_keeps_its_swing_on_every_joint_that_can_swing) {
    const uint32_t types[] = {PLAZA_JOINT_BALL, PLAZA_JOINT_HINGE, PLAZA_JOINT_DISTANCE};
    for (size_t i = 0; i < PLAZA_COUNT(types); i++) {
        bodies_open();
        plaza_vec3 start = vec3(2 * sinf(0.2F), -2 * cosf(0.2F), 0);
        plaza_body_id bob = add_bob(start);
        plaza_joint_def def = joint_between(types[i], 0, bob, ORIGIN, Z);
        if (types[i] == PLAZA_JOINT_DISTANCE) def.anchors[1] = start;
        plaza_joint_id joint = add_joint(def);
        run_for(3 * 2 * PLAZA_PI * sqrtf(2 / GRAVITY) * 1.003F);
        assert_at(body_state(bob).position, start, 0.015);
        assert_near(joint_state(joint).force, 10 * GRAVITY * cosf(0.2F), 1);
    }
}

TEST(a_fixed_joint_holds_a_beam_out_and_reports_its_load) {
    bodies_open();
    plaza_body_def def = body_at(vec3(1, 0, 0));
    def.mass = 20;
    plaza_body_id beam = add_body(box_shape(vec3(2, 0.2F, 0.2F)), def);
    plaza_joint_id joint = add_joint(joint_between(PLAZA_JOINT_FIXED, 0, beam, ORIGIN, X));
    run_for(2);
    assert_at(body_state(beam).position, def.position, 0.002);
    assert_near(joint_state(joint).force, 20 * GRAVITY, 1);
    assert_near(joint_state(joint).torque, 20 * GRAVITY, 1);
}

static plaza_joint_id hang_door(plaza_drive drive, float low, float high, plaza_body_id *door) {
    bodies_open();
    plaza_body_def def = body_at(vec3(0.5F, 0, 0));
    def.mass = 30;
    def.angular_damping = 0;
    *door = add_body(box_shape(vec3(1, 2, 0.05F)), def);
    plaza_joint_def hinge = joint_between(PLAZA_JOINT_HINGE, 0, *door, ORIGIN, Y);
    hinge.drive = drive;
    hinge.low = low;
    hinge.high = high;
    return add_joint(hinge);
}

TEST(a_hinge_turns_about_its_axis_alone_and_within_its_limits) {
    plaza_body_id door;
    plaza_joint_id hinge = hang_door((plaza_drive){0}, -0.5F, 3, &door);
    for (int side = 1; side >= -1; side -= 2) {
        assert_ok(plaza_body_apply_impulse(
            dynamics, door, quat_rotate(body_state(door).rotation, vec3(0, 100, (float)side * -200)), NULL, NULL));
        float furthest = 0;
        for (int i = 0; i < 60; i++) {
            take_step();
            furthest = fmaxf((float)side * joint_state(hinge).coordinate, furthest);
            assert_between(joint_state(hinge).swing, 0, 0.01);
            assert_between(gap_of(hinge), 0, 0.005);
        }
        assert_near(furthest, side > 0 ? 3 : 0.5, 0.03);
    }
}

TEST(a_motor_speeds_up_with_its_torque_and_then_keeps_its_speed) {
    plaza_body_id door;
    plaza_joint_id hinge = hang_door((plaza_drive){.max_force = 10, .speed = 2}, -INFINITY, INFINITY, &door);
    run_for(1); /* Its inertia about the hinge is 10 kg m^2. */
    assert_near(body_state(door).spin.y, 1, 0.02);
    run_for(5);
    assert_near(body_state(door).spin.y, 2, 0.01);
    assert_ok(plaza_joint_set_drive(dynamics, hinge, &(plaza_drive){.max_force = 20}, NULL));
    run_for(0.5F);
    assert_near(body_state(door).spin.y, 1, 0.03);
}

TEST(a_spring_swings_a_door_at_its_frequency_and_a_damped_one_brings_it_to_its_target) {
    plaza_body_id door;
    plaza_joint_id hinge =
        hang_door((plaza_drive){.stiffness = 10 * PLAZA_PI * PLAZA_PI, .target = 0.5F}, -INFINITY, INFINITY, &door);
    run_for(1);
    assert_near(joint_state(hinge).coordinate, 1, 0.03);
    assert_ok(
        plaza_joint_set_drive(dynamics, hinge, &(plaza_drive){.stiffness = 1000, .damping = 200, .target = -1}, NULL));
    run_for(2);
    assert_near(joint_state(hinge).coordinate, -1, 0.005);
}

TEST(a_slider_runs_down_its_rail_to_its_limit_and_a_motor_lifts_it) {
    bodies_open();
    plaza_vec3 rail = vec3_unit(vec3(1, 1, 0));
    plaza_body_id box = add_crate(vec3(0, 0, 0.5F), 0.4F, 10);
    plaza_joint_def def = joint_between(PLAZA_JOINT_SLIDER, 0, box, ORIGIN, rail);
    def.low = -2;
    def.high = 1;
    plaza_joint_id slider = add_joint(def);
    run_for(0.5F);
    assert_near(joint_state(slider).coordinate, -GRAVITY * rail.y / 8, 0.02);
    run_for(2);
    assert_at(body_state(box).position, vec3_add_scaled(vec3(0, 0, 0.5F), rail, -2), 0.003);
    assert_ok(plaza_joint_set_drive(dynamics, slider, &(plaza_drive){.max_force = 60, .speed = 1}, NULL));
    run_for(1);
    assert_near(joint_state(slider).coordinate, -2, 0.003);
    assert_ok(plaza_joint_set_drive(dynamics, slider, &(plaza_drive){.max_force = 1000, .speed = 1}, NULL));
    run_for(2);
    assert_near(joint_state(slider).coordinate, 0, 0.02);
    run_for(2);
    assert_near(joint_state(slider).coordinate, 1, 0.005);
    assert_at(quat_angle(body_state(box).rotation), ORIGIN, 0.003);
}

TEST(a_rope_is_slack_until_it_is_taut_and_a_spring_stretches_by_its_load) {
    bodies_open();
    plaza_body_id roped = add_bob(vec3(0, -1, 0)), sprung = add_bob(vec3(5, -1, 0));
    plaza_joint_def def = joint_between(PLAZA_JOINT_DISTANCE, 0, roped, ORIGIN, X);
    def.anchors[1] = vec3(0, -1, 0);
    def.high = 3;
    plaza_joint_id rope = add_joint(def);
    def = joint_between(PLAZA_JOINT_DISTANCE, 0, sprung, vec3(5, 0, 0), X);
    def.anchors[1] = vec3(5, -1, 0);
    def.drive = (plaza_drive){.stiffness = 200, .damping = 80, .target = 1};
    plaza_joint_id spring = add_joint(def);
    run_for(0.5F);
    assert_near(joint_state(rope).coordinate, 1 + GRAVITY / 8, 0.02);
    run_for(3);
    assert_near(joint_state(rope).coordinate, 3, 0.002);
    assert_near(joint_state(spring).coordinate, 1 + 10 * GRAVITY / 200, 0.005);
}

TEST(a_ball_joint_keeps_within_its_cone_and_its_twist_however_it_is_struck) {
    plaza_random random = {7};
    bodies_open();
    plaza_body_id limb = add_body(capsule_shape(0.1F, 1), body_at(vec3(0, -0.5F, 0)));
    plaza_joint_def def = joint_between(PLAZA_JOINT_BALL, 0, limb, ORIGIN, vec3(0, -1, 0));
    def.swing = 0.8F;
    def.low = -0.3F;
    def.high = 0.6F;
    plaza_joint_id ball = add_joint(def);
    float swing = 0, low = 0, high = 0;
    for (int step = 0; step < 1200; step++) {
        if (step % 30 == 0) {
            assert_ok(
                plaza_body_set_velocity(dynamics, limb, random_point(&random, 4), random_point(&random, 8), NULL));
        }
        take_step();
        swing = fmaxf(joint_state(ball).swing, swing);
        low = fminf(joint_state(ball).coordinate, low);
        high = fmaxf(joint_state(ball).coordinate, high);
        assert_between(gap_of(ball), 0, 0.005);
    }
    assert_near(swing, 0.8, 0.04);
    assert_near(low, -0.3, 0.04);
    assert_near(high, 0.6, 0.04);
}

TEST(a_ball_joint_is_driven_to_a_rotation_or_at_a_spin) {
    bodies_open();
    plaza_body_id box = add_crate(ORIGIN, 1, 6);
    plaza_joint_def def = joint_between(PLAZA_JOINT_BALL, 0, box, ORIGIN, X);
    def.drive = (plaza_drive){.stiffness = 100, .damping = 20, .rotation = turn_about(vec3_unit(vec3(1, 2, 3)), 100)};
    plaza_joint_id ball = add_joint(def);
    run_for(2);
    assert_near(fabsf(quat_dot(body_state(box).rotation, def.drive.rotation)), 1, 1e-4);
    assert_ok(plaza_joint_set_drive(dynamics, ball, &(plaza_drive){.max_force = 50, .spin = {0, 1, 2}}, NULL));
    run_for(1);
    assert_at(body_state(box).spin, vec3(0, 1, 2), 0.01);
}

TEST(a_chain_holds_a_weight_of_twenty_links) {
    bodies_open();
    plaza_joint_id joints[12];
    plaza_body_id link = 0;
    for (int i = 0; i < 12; i++) {
        plaza_body_id next = add_crate(vec3(0.3F * (float)i + 0.15F, 0, 0), 0.2F, i == 11 ? 20 : 1);
        joints[i] = add_joint(joint_between(PLAZA_JOINT_BALL, link, next, vec3(0.3F * (float)i, 0, 0), X));
        link = next;
    }
    for (int step = 0; step < 600; step++) {
        take_step();
        for (int i = 0; i < 12; i++) assert_between(gap_of(joints[i]), 0, 0.02);
        assert_between(body_state(link).position.y, -3.6, 0.05);
    }
}

TEST(a_joint_breaks_past_its_force_or_its_torque_and_says_so_once) {
    for (int round = 0; round < 4; round++) {
        bodies_open();
        plaza_body_id box = add_crate(vec3(2, 0, 0), 1, 10);
        plaza_joint_def def = joint_between(PLAZA_JOINT_FIXED, 0, box, vec3(1.5F, 0, 0), X);
        bool breaks = round % 2;
        if (round < 2) def.break_force = breaks ? 90 : 130;
        if (round >= 2) def.break_torque = breaks ? 45 : 65;
        def.user = 9;
        plaza_joint_id joint = add_joint(def);
        run_for(1);
        assert_int_equal(joint_state(joint).broken, breaks);
        assert_int_equal(count_events(PLAZA_JOINT_BROKE, box), breaks);
        assert_int_equal(body_state(box).position.y < -1, breaks);
        if (breaks) assert_true(events->other == joint && events->other_user == 9);
    }
}

TEST(joined_bodies_pass_through_each_other_unless_asked_or_parted) {
    for (uint32_t collides = 0; collides < 2; collides++) {
        bodies_open_with_floor();
        plaza_body_id lower = add_crate(vec3(0, 0.5F, 0), 1, 10), upper = add_crate(vec3(0, 1.25F, 0), 0.5F, 1);
        plaza_joint_def def = joint_between(PLAZA_JOINT_SLIDER, lower, upper, vec3(0, 1, 0), Y);
        def.collides = collides;
        def.low = -0.3F;
        run_for(1);
        plaza_joint_id joint = add_joint(def);
        run_for(2);
        assert_near(body_state(upper).position.y, collides ? 1.25 : 0.95, 0.003);
        assert_ok(plaza_joint_remove(dynamics, joint, NULL));
        run_for(2);
        assert_near(body_state(upper).position.y, 1.25, 0.003);
    }
}

TEST(a_body_follows_the_kinematic_body_that_it_is_joined_to_and_falls_when_that_goes) {
    bodies_open();
    plaza_body_def def = body_at(ORIGIN);
    def.type = PLAZA_BODY_KINEMATIC;
    plaza_body_id hook = add_body(sphere_shape(0.1F), def), load = add_crate(vec3(0, -3, 0), 1, 50);
    plaza_joint_id joint = add_joint(joint_between(PLAZA_JOINT_FIXED, hook, load, vec3(0, -3, 0), X));
    run_for(1);
    assert_ok(plaza_body_set_velocity(dynamics, hook, vec3(0.02F, 0, 0), ORIGIN, NULL));
    run_for(5);
    assert_at(body_state(load).position, vec3(0.1F, -3, 0), 0.002);
    assert_ok(plaza_body_remove(dynamics, hook, NULL));
    assert_status(plaza_joint_remove(dynamics, joint, NULL), PLAZA_ERR_STALE_ID);
    run_for(1);
    assert_between(body_state(load).position.y, -8, -7.8);
}

TEST(a_slow_spring_stays_awake_until_it_arrives_and_a_stalled_motor_sleeps) {
    bodies_open();
    plaza_joint_def def = joint_between(PLAZA_JOINT_SLIDER, 0, add_bob(ORIGIN), ORIGIN, X);
    def.drive = (plaza_drive){.stiffness = 100, .damping = 1000, .target = 1};
    plaza_joint_id spring = add_joint(def);
    def = joint_between(PLAZA_JOINT_SLIDER, 0, add_bob(Z), Z, X);
    def.drive = (plaza_drive){.max_force = 100, .speed = 1};
    def.high = 1;
    add_joint(def);
    run_for(45);
    assert_near(joint_state(spring).coordinate, 1, 0.025);
    assert_int_equal(body_state(def.bodies[1]).flags, PLAZA_BODY_ASLEEP);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        BODY_TEST(a_pendulum_has_its_period_and_keeps_its_swing_on_every_joint_that_can_swing),
        BODY_TEST(a_fixed_joint_holds_a_beam_out_and_reports_its_load),
        BODY_TEST(a_hinge_turns_about_its_axis_alone_and_within_its_limits),
        BODY_TEST(a_motor_speeds_up_with_its_torque_and_then_keeps_its_speed),
        BODY_TEST(a_spring_swings_a_door_at_its_frequency_and_a_damped_one_brings_it_to_its_target),
        BODY_TEST(a_slider_runs_down_its_rail_to_its_limit_and_a_motor_lifts_it),
        BODY_TEST(a_rope_is_slack_until_it_is_taut_and_a_spring_stretches_by_its_load),
        BODY_TEST(a_ball_joint_keeps_within_its_cone_and_its_twist_however_it_is_struck),
        BODY_TEST(a_ball_joint_is_driven_to_a_rotation_or_at_a_spin),
        BODY_TEST(a_chain_holds_a_weight_of_twenty_links),
        BODY_TEST(a_joint_breaks_past_its_force_or_its_torque_and_says_so_once),
        BODY_TEST(joined_bodies_pass_through_each_other_unless_asked_or_parted),
        BODY_TEST(a_body_follows_the_kinematic_body_that_it_is_joined_to_and_falls_when_that_goes),
        BODY_TEST(a_slow_spring_stays_awake_until_it_arrives_and_a_stalled_motor_sleeps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
