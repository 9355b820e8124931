/* A plain car against the formulas of vehicle dynamics, and the kart under a careless driver. */
#include <plaza/vehicle.h>

#include "tests/support/bodies.h"

#define MASS 1000.0F
#define WHEELBASE 2.5F
#define TRACK 1.6F
#define RADIUS 0.3F
#define AHEAD 0.25F /* The centre of mass, from midway between the axles. */

/* It has one gear, an even torque of 100 N m, rear-wheel drive and no drag. */
static plaza_vehicle_def plain_car(void) {
    plaza_vehicle_def def;
    plaza_vehicle_def_defaults(&def, sizeof def);
    for (int i = 0; i < 4; i++) {
        bool is_front = i < 2;
        def.wheels[i] =
            (plaza_wheel_def){{i % 2 ? -TRACK / 2 : TRACK / 2, 0, is_front ? WHEELBASE / 2 : -WHEELBASE / 2},
                              .radius = RADIUS,
                              .width = 0.2F,
                              .inertia = 1,
                              .travel = 0.2F,
                              .stiffness = is_front ? 60000 : 40000,
                              .damping = 4000,
                              .grip = 1,
                              .steers = is_front ? 1 : 0,
                              .drive = is_front ? 0 : 1,
                              .brake = 3000,
                              .handbrake = 300};
    }
    def.torque_count = 2;
    def.torque[0] = (plaza_torque_point){1000, 100};
    def.torque[1] = (plaza_torque_point){6000, 100};
    def.gear_count = 1;
    def.gears[0] = def.reverse_gear = 2;
    def.final_drive = 3;
    def.max_steer = 0.5F;
    def.engine_brake = def.cornering = def.drag = def.differential_lock = 0;
    return def;
}

static plaza_body_id add_car(plaza_vehicle_def def, plaza_vec3 position, plaza_quat rotation, float speed) {
    plaza_body_def body = body_at(vec3_add(position, quat_rotate(rotation, vec3(0, 0.451F, 0))));
    body.rotation = rotation;
    body.mass = MASS;
    body.center_offset = vec3(0, 0, AHEAD);
    body.velocity = quat_rotate(rotation, vec3(0, 0, speed));
    plaza_body_id car = add_body(box_shape(vec3(1.6F, 0.4F, 3.6F)), body);
    assert_ok(plaza_vehicle_add(dynamics, car, &def, NULL));
    return car;
}

static plaza_body_id open_with_car(plaza_vehicle_def def, float speed) {
    bodies_open_with_floor();
    plaza_body_id car = add_car(def, ORIGIN, UPRIGHT, speed);
    run_for(1);
    return car;
}

static plaza_vehicle_state drive(plaza_body_id car, plaza_vehicle_input input, float seconds) {
    plaza_vehicle_state state;
    assert_ok(plaza_vehicle_drive(dynamics, car, &input, NULL));
    run_for(seconds);
    REQUIRE(plaza_vehicle_get(dynamics, car, &state, sizeof state));
    return state;
}

static plaza_wheel_state wheel_of(plaza_body_id car, uint32_t index) {
    plaza_wheel_state state;
    REQUIRE(plaza_vehicle_get_wheel(dynamics, car, index, &state, sizeof state));
    return state;
}

static float load_on(plaza_body_id car, uint32_t first, uint32_t second) {
    return wheel_of(car, first).load + wheel_of(car, second).load;
}

TEST(at_rest_the_axles_share_the_weight_by_the_centre_of_mass) {
    plaza_body_id car = open_with_car(plain_car(), 0);
    assert_near(load_on(car, 0, 1), MASS * GRAVITY * 0.6, 15);
    assert_near(load_on(car, 2, 3), MASS * GRAVITY * 0.4, 15);
    assert_near(wheel_of(car, 0).compression, MASS * GRAVITY * 0.3 / 60000, 0.001);
    assert_near(wheel_of(car, 3).position.y, RADIUS, 0.001);
    assert_int_equal(body_state(car).flags, PLAZA_BODY_ASLEEP);
}

TEST(it_accelerates_by_torque_over_mass_and_that_loads_the_rear) {
    plaza_body_id car = open_with_car(plain_car(), 0);
    float acceleration = 100 * 6 / RADIUS / (MASS + 4 / (RADIUS * RADIUS));
    assert_near(drive(car, (plaza_vehicle_input){.throttle = 1}, 5).speed, 5 * acceleration, 0.1);
    assert_near(load_on(car, 2, 3), MASS * (GRAVITY * 0.4 + acceleration * 0.451 / WHEELBASE), 25);
    assert_near(body_state(car).position.x, 0, 0.02);
    plaza_vehicle_state top = drive(car, (plaza_vehicle_input){.throttle = 1}, 15);
    assert_near(top.speed, 6000 / 6.0 * PLAZA_PI / 30 * RADIUS, 0.3);
}

TEST(with_too_much_torque_the_grip_sets_the_acceleration) {
    plaza_vehicle_def def = plain_car();
    def.torque[0].torque = def.torque[1].torque = 400;
    plaza_body_id car = open_with_car(def, 0);
    float grip = def.slide_grip, acceleration = grip * GRAVITY * 0.4F / (1 - grip * 0.451F / WHEELBASE);
    assert_near(drive(car, (plaza_vehicle_input){.throttle = 1}, 2).speed, 2 * acceleration, 0.25);
    assert_between(wheel_of(car, 2).slip, 3, INFINITY);
}

static float stopping_distance(plaza_vehicle_input input, float friction) {
    plaza_collider_id floor = bodies_open_with_floor();
    assert_ok(plaza_dynamics_set_material(dynamics, floor, &(plaza_material){.friction = friction}, NULL));
    plaza_body_id car = add_car(plain_car(), ORIGIN, UPRIGHT, 20);
    run_for(1);
    float start = body_state(car).position.z;
    assert_near(drive(car, input, 12).speed, 0, 0.001);
    return body_state(car).position.z - start;
}

TEST(it_stops_in_the_distance_that_its_grip_or_its_brakes_allow) {
    assert_near(stopping_distance((plaza_vehicle_input){.brake = 1}, 0.6F), 400 / (2 * 0.85 * GRAVITY), 0.5);
    assert_near(stopping_distance((plaza_vehicle_input){.brake = 1}, 0.15F), 400 / (2 * 0.85 * GRAVITY / 4), 1.5);
    assert_near(stopping_distance((plaza_vehicle_input){.handbrake = 1}, 0.6F),
                400 / (2 * 1200 / RADIUS / (MASS + 4 / 0.09)), 0.8);
}

TEST(at_a_walk_it_turns_about_the_ackermann_centre) {
    plaza_body_id car = open_with_car(plain_car(), 2);
    plaza_vehicle_state turning = drive(car, (plaza_vehicle_input){.steer = -1}, 2);
    float radius = WHEELBASE / tanf(0.5F);
    assert_near(turning.speed / body_state(car).spin.y, radius, 0.05);
    assert_near(wheel_of(car, 0).steer, atanf(WHEELBASE / (radius - TRACK / 2)), 1e-4);
    assert_near(wheel_of(car, 1).steer, atanf(WHEELBASE / (radius + TRACK / 2)), 1e-4);
    assert_near(wheel_of(car, 3).spin / wheel_of(car, 2).spin, (radius + TRACK / 2) / (radius - TRACK / 2), 0.02);
    assert_between(body_state(car).position.x, 1, INFINITY);
}

TEST(a_bend_loads_the_outer_wheels_and_the_grip_bounds_it) {
    plaza_body_id car = open_with_car(plain_car(), 15);
    float sideways = drive(car, (plaza_vehicle_input){.steer = -0.1F}, 3).speed * body_state(car).spin.y;
    assert_between(sideways, 3.5, 5);
    assert_near(load_on(car, 1, 3) - load_on(car, 0, 2), 2 * MASS * sideways * 0.451 / TRACK, 150);
    for (int step = 0; step < 120; step++) {
        plaza_vec3 before = body_state(car).velocity;
        drive(car, (plaza_vehicle_input){.steer = -1}, 1.0F / 60);
        assert_between(vec3_length(vec3_flat(vec3_sub(body_state(car).velocity, before))) * 60, 0, 1.08 * GRAVITY);
    }
}

static float speed_with_one_wheel_on_ice(float lock) {
    plaza_vehicle_def def = plain_car();
    def.differential_lock = lock;
    bodies_open();
    add_box(vec3(50, -1, 0), vec3(100, 2, 200));
    plaza_collider_id ice = add_box(vec3(-50, -1, 0), vec3(100, 2, 200));
    assert_ok(plaza_dynamics_set_material(dynamics, ice, &(plaza_material){.friction = 0.01F}, NULL));
    return drive(add_car(def, ORIGIN, UPRIGHT, 0), (plaza_vehicle_input){.throttle = 0.8F}, 3).speed;
}

TEST(an_open_differential_spins_the_wheel_on_ice_and_a_locked_one_pulls_away) {
    assert_between(speed_with_one_wheel_on_ice(0), 0, 1.5);
    assert_between(speed_with_one_wheel_on_ice(1), 3.5, 5);
}

TEST(the_handbrake_holds_it_on_a_slope_and_it_rolls_off_without) {
    bodies_open();
    plaza_quat tilt = turn_about(vec3(1, 0, 0), 15);
    add_solid(box_shape(vec3(100, 1, 100)),
              plaza_transform_make(quat_rotate(tilt, vec3(0, -0.5F, 0)), tilt, vec3_splat(1)));
    plaza_body_id car = add_car(plain_car(), ORIGIN, tilt, 0);
    plaza_vec3 start = body_state(car).position;
    drive(car, (plaza_vehicle_input){.handbrake = 1}, 3);
    assert_at(body_state(car).position, start, 0.02);
    assert_near(drive(car, (plaza_vehicle_input){0}, 2).speed, 2 * GRAVITY * 0.2588 * MASS / (MASS + 4 / 0.09), 0.1);
}

TEST(a_wheel_bridges_a_gap_and_feels_a_kerb_before_its_hub_is_over_it) {
    bodies_open();
    add_box(vec3(0, -1, WHEELBASE / 2 - 5.1F), vec3(10, 2, 10));
    add_box(vec3(0, -1, WHEELBASE / 2 + 5.1F), vec3(10, 2, 10));
    add_box(vec3(0, 0, -WHEELBASE / 2 + 0.65F), vec3(10, 0.2F, 1));
    plaza_body_id car = add_car(plain_car(), ORIGIN, UPRIGHT, 0);
    drive(car, (plaza_vehicle_input){.brake = 1}, 1.0F / 60);
    assert_near(wheel_of(car, 0).position.y, sqrtf(0.09F - 0.01F), 0.003);
    assert_near(wheel_of(car, 2).position.y, 0.1F + sqrtf(0.09F - 0.0225F), 0.005);
}

TEST(it_weighs_on_a_body_and_falls_when_that_is_taken_away) {
    bodies_open();
    plaza_body_def def = body_at(vec3(0, -0.1F, 0));
    def.mass = 500;
    plaza_body_id deck = add_body(box_shape(vec3(4, 0.2F, 6)), def), car = add_car(plain_car(), ORIGIN, UPRIGHT, 0);
    plaza_joint_id post = add_joint(joint_between(PLAZA_JOINT_FIXED, 0, deck, ORIGIN, vec3(1, 0, 0)));
    drive(car, (plaza_vehicle_input){.brake = 1}, 2);
    assert_near(joint_state(post).force, (MASS + 500) * GRAVITY, 100);
    assert_int_equal(body_state(car).flags, PLAZA_BODY_ASLEEP);
    assert_ok(plaza_body_remove(dynamics, deck, NULL));
    run_for(1);
    assert_between(body_state(car).position.y, -5, -4);
}

static plaza_body_id open_with_kart(void) {
    plaza_body_id kart = 0;
    bodies_open_with_floor();
    assert_ok(plaza_vehicle_add_kart(dynamics, ORIGIN, 0, 0, &kart, NULL));
    return kart;
}

TEST(the_kart_is_quick_changes_gear_stops_short_and_reverses) {
    plaza_body_id kart = open_with_kart();
    assert_between(drive(kart, (plaza_vehicle_input){.throttle = 1}, 2).speed, 10, 14);
    plaza_vehicle_state top = drive(kart, (plaza_vehicle_input){.throttle = 1}, 6);
    assert_between(top.speed, 18, 21);
    assert_int_equal(top.gear, 3);
    float start = body_state(kart).position.z;
    while (drive(kart, (plaza_vehicle_input){.throttle = -1}, 1.0F / 60).speed > 0) {
        assert_between(body_state(kart).position.z - start, 0, 20);
    }
    assert_between(drive(kart, (plaza_vehicle_input){.throttle = -1}, 3).speed, -10, -6);
    assert_near(body_state(kart).position.x, 0, 0.2);
}

static float slide_of(plaza_body_id kart) {
    plaza_vec3 velocity = quat_rotate(quat_inverse(body_state(kart).rotation), body_state(kart).velocity);
    return fabsf(velocity.x) / fmaxf(vec3_length(velocity), 5);
}

TEST(the_kart_neither_spins_nor_rolls_under_any_keys_but_the_handbrake_drifts_it) {
    plaza_random random = {8};
    plaza_body_id kart = open_with_kart();
    for (int press = 0; press < 300; press++) {
        const float throttles[] = {1, 1, 1, 1, 0, -1};
        plaza_vehicle_input keys = {.throttle = throttles[plaza_random_below(&random, 6)]};
        keys.steer = (float)plaza_random_below(&random, 3) - 1;
        for (uint32_t left = 6 + plaza_random_below(&random, 50); left > 0; left--) {
            if (drive(kart, keys, 1.0F / 60).speed > 0) assert_between(slide_of(kart), 0, 0.45);
            assert_between(quat_rotate(body_state(kart).rotation, vec3(0, 1, 0)).y, 0.98, 1.001);
        }
    }
    kart = open_with_kart();
    drive(kart, (plaza_vehicle_input){.throttle = 1}, 3);
    float sideways = drive(kart, (plaza_vehicle_input){.throttle = 1, .steer = 1}, 2).speed * -body_state(kart).spin.y;
    assert_between(sideways, 9.5, 14);
    drive(kart, (plaza_vehicle_input){.steer = 1, .handbrake = 1}, 0.3F);
    assert_between(slide_of(kart), 0.25, 0.8);
    drive(kart, (plaza_vehicle_input){.throttle = 1}, 1.5F);
    assert_between(slide_of(kart), 0, 0.05);
}

TEST(the_kart_takes_a_ramp_and_lands_on_its_wheels) {
    plaza_body_id kart = open_with_kart();
    add_solid(
        hull_shape(
            (const plaza_vec3[]){{-3, 0, 40}, {3, 0, 40}, {-3, 0, 45}, {3, 0, 45}, {-3, 1.2F, 45}, {3, 1.2F, 45}}, 6),
        transform_identity());
    float highest = 0;
    for (int step = 0; step < 420; step++) {
        drive(kart, (plaza_vehicle_input){.throttle = 1}, 1.0F / 60);
        highest = fmaxf(body_state(kart).position.y, highest);
        assert_between(quat_rotate(body_state(kart).rotation, vec3(0, 1, 0)).y, 0.7, 1.001);
    }
    assert_between(highest, 1.6, 3);
    assert_between(body_state(kart).velocity.z, 17, 21);
}

TEST(a_kerb_that_is_met_square_on_neither_throws_the_kart_nor_turns_it) {
    for (int run_up = 2; run_up < 12; run_up++) {
        plaza_body_id kart = open_with_kart();
        add_box(vec3(0, 0, 100 + (float)run_up), vec3(50, 0.18F, 200));
        for (int step = 0; step < 180; step++) {
            drive(kart, (plaza_vehicle_input){.throttle = 1}, 1.0F / 60);
            assert_between(body_state(kart).position.y, -0.03, 0.2);
        }
        assert_near(quat_angle(body_state(kart).rotation).y, 0, 0.05);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        BODY_TEST(at_rest_the_axles_share_the_weight_by_the_centre_of_mass),
        BODY_TEST(it_accelerates_by_torque_over_mass_and_that_loads_the_rear),
        BODY_TEST(with_too_much_torque_the_grip_sets_the_acceleration),
        BODY_TEST(it_stops_in_the_distance_that_its_grip_or_its_brakes_allow),
        BODY_TEST(at_a_walk_it_turns_about_the_ackermann_centre),
        BODY_TEST(a_bend_loads_the_outer_wheels_and_the_grip_bounds_it),
        BODY_TEST(an_open_differential_spins_the_wheel_on_ice_and_a_locked_one_pulls_away),
        BODY_TEST(the_handbrake_holds_it_on_a_slope_and_it_rolls_off_without),
        BODY_TEST(a_wheel_bridges_a_gap_and_feels_a_kerb_before_its_hub_is_over_it),
        BODY_TEST(it_weighs_on_a_body_and_falls_when_that_is_taken_away),
        BODY_TEST(the_kart_is_quick_changes_gear_stops_short_and_reverses),
        BODY_TEST(the_kart_neither_spins_nor_rolls_under_any_keys_but_the_handbrake_drifts_it),
        BODY_TEST(the_kart_takes_a_ramp_and_lands_on_its_wheels),
        BODY_TEST(a_kerb_that_is_met_square_on_neither_throws_the_kart_nor_turns_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
