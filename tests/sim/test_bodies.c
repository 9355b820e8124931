/* Bodies against the formulas of mechanics. */
#include "tests/support/bodies.h"

static plaza_vec3 momentum_of(plaza_body_id id) {
    return vec3_scale(body_state(id).velocity, body_state(id).mass);
}

static void open_in_space(void) {
    plaza_dynamics_config config = default_config();
    config.gravity = ORIGIN;
    bodies_open_with(&config);
}

/* The moment of inertia about an axis, from the spin that a couple gives. */
static float inertia_about(plaza_body_id id, plaza_vec3 axis) {
    plaza_vec3 arm = vec3_across(axis, vec3(1, 1, 1)), point = vec3_add(body_state(id).center, arm);
    assert_ok(plaza_body_set_velocity(dynamics, id, ORIGIN, ORIGIN, NULL));
    assert_ok(plaza_body_apply_impulse(dynamics, id, vec3_scale(vec3_cross(axis, arm), 0.01F), &point, NULL));
    return 0.01F / vec3_dot(body_state(id).spin, axis);
}

TEST(mass_and_inertia_come_from_the_shape) {
    bodies_open();
    plaza_body_id box = add_body(box_shape(vec3(1, 2, 3)), body_at(ORIGIN)),
                  ball = add_body(sphere_shape(0.5F), body_at(ORIGIN));
    assert_near(body_state(box).mass, 3000, 0.01);
    assert_near(inertia_about(box, vec3(1, 0, 0)), 3000 * 13 / 12.0, 0.1);
    assert_near(body_state(ball).mass, 261.8, 0.01);
    assert_near(inertia_about(ball, vec3(0, 1, 0)), 0.4 * 261.8 * 0.25, 0.01);

    plaza_body_id capsule = add_body(capsule_shape(0.5F, 3), body_at(ORIGIN));
    assert_near(body_state(capsule).mass, 785.4 + 261.8, 0.01);
    assert_near(inertia_about(capsule, vec3(0, 1, 0)), 785.4 * 0.125 + 261.8 * 0.1, 0.01);
    assert_near(inertia_about(capsule, vec3(1, 0, 0)), 785.4 * (0.25 / 4 + 4 / 12.0) + 261.8 * (0.1 + 1 + 0.375), 0.05);

    plaza_body_id pyramid =
        add_body(hull_shape((const plaza_vec3[]){{-1, 0, -1}, {1, 0, -1}, {1, 0, 1}, {-1, 0, 1}, {0, 3, 0}}, 5),
                 body_at(ORIGIN));
    assert_near(body_state(pyramid).mass, 2000, 0.01);
    assert_at(body_state(pyramid).center, vec3(0, 0.75F, 0), 1e-5);
    assert_near(inertia_about(pyramid, vec3(0, 1, 0)), 2000 * 8 / 20.0, 0.05);

    plaza_body_id dumbbell = add_body(dumbbell_shape(), body_at(ORIGIN));
    assert_near(body_state(dumbbell).mass, 2 * 16.755 + 3, 0.01);
    assert_near(inertia_about(dumbbell, vec3(0, 1, 0)), 2 * 16.755 * (0.016 + 0.25) + 3 * 0.37 / 12, 0.01);
}

TEST(a_body_falls_and_is_damped_and_pushed_as_the_formulas_say) {
    bodies_open();
    plaza_body_def def = body_at(vec3(5, 0, 0));
    def.gravity_scale = 0;
    def.linear_damping = 2;
    def.velocity = vec3(1, 0, 0);
    plaza_body_id damped = add_body(sphere_shape(0.1F), def), falling = add_crate(ORIGIN, 1, 10);
    for (int i = 0; i < 60; i++) {
        assert_ok(plaza_body_apply_force(dynamics, falling, vec3(0, 0, 20), NULL, NULL));
        assert_ok(plaza_body_apply_torque(dynamics, falling, vec3(0, 1, 0), NULL));
        take_step();
    }
    assert_at(body_state(falling).position, vec3(0, -GRAVITY / 2, 1), 0.02);
    assert_near(body_state(falling).spin.y, 0.6, 0.02);
    assert_near(body_state(damped).velocity.x, expf(-2), 0.002);
    run_for(1);
    assert_near(body_state(falling).velocity.z, 2, 1e-4);
}

static plaza_body_id put_on_slope(plaza_shape *shape, float height, float degrees) {
    plaza_quat tilt = turn_about(vec3(0, 0, 1), -degrees);
    bodies_open();
    add_solid(box_shape(vec3(100, 1, 10)),
              plaza_transform_make(quat_rotate(tilt, vec3(0, -0.5F, 0)), tilt, vec3_splat(1)));
    plaza_body_def def = body_at(quat_rotate(tilt, vec3(0, height, 0)));
    def.rotation = tilt;
    def.angular_damping = 0;
    return add_body(shape, def);
}

TEST(a_box_holds_on_a_slope_up_to_the_angle_of_friction_and_slides_beyond) {
    plaza_body_id box = put_on_slope(box_shape(vec3(1, 0.4F, 1)), 0.2F, 30);
    plaza_vec3 start = body_state(box).position;
    run_for(3);
    assert_at(body_state(box).position, start, 0.002);
    box = put_on_slope(box_shape(vec3(1, 0.4F, 1)), 0.2F, 40);
    run_for(2);
    assert_near(vec3_length(body_state(box).velocity), 2 * GRAVITY * (0.6428 - 0.6 * 0.766), 0.03);
}

TEST(a_ball_rolls_down_a_slope_without_slipping) {
    plaza_body_id ball = put_on_slope(sphere_shape(0.25F), 0.25F, 20);
    run_for(3);
    assert_near(vec3_length(body_state(ball).velocity), 3 * GRAVITY * 0.342 * 5 / 7, 0.03);
    assert_near(vec3_length(body_state(ball).spin) * 0.25F, vec3_length(body_state(ball).velocity), 0.02);
}

TEST(a_combine_mode_acts_on_present_contacts_and_outlasts_a_new_material) {
    plaza_collider_id floor = bodies_open_with_floor();
    plaza_body_id crate = add_crate(vec3(0, 0.5F, 0), 1, 10);
    run_for(0.2F);
    assert_int_equal(plaza_dynamics_set_combine(dynamics, floor, 0, 5, NULL), PLAZA_ERR_ARGUMENT);
    assert_int_equal(plaza_dynamics_set_combine(dynamics, UINT64_MAX, 0, 0, NULL), PLAZA_ERR_STALE_ID);
    assert_ok(plaza_dynamics_set_combine(dynamics, floor, PLAZA_COMBINE_MINIMUM, PLAZA_COMBINE_DEFAULT, NULL));
    assert_ok(plaza_dynamics_set_material(dynamics, floor, &(plaza_material){.friction = 0.1F}, NULL));
    assert_ok(plaza_body_set_velocity(dynamics, crate, vec3(2, 0, 0), ORIGIN, NULL));
    run_for(1);
    assert_near(body_state(crate).velocity.x, 2 - 0.1 * GRAVITY, 0.01);
}

/* Two crates ride a slow belt, and a motor draws a bead along. Gives how far each of the three has gone. */
static void creep_at(plaza_vec3 place, plaza_vec3 moved[3]) {
    plaza_dynamics_config config = default_config();
    config.can_sleep = 0;
    bodies_open_with(&config);
    plaza_body_def def = body_at(place);
    def.type = PLAZA_BODY_KINEMATIC;
    def.velocity = vec3(0.001F, 0, 0);
    add_body(box_shape(vec3(4, 1, 4)), def);
    const plaza_vec3 starts[] = {vec3_add(place, vec3(0, 0.75F, 0)), vec3_add(place, vec3(0, 1.25F, 0)),
                                 vec3_add(place, vec3(0, 4, 0))};
    plaza_body_id ids[3];
    for (int i = 0; i < 3; i++) ids[i] = add_crate(starts[i], 0.5F, 10);
    plaza_joint_def rail = joint_between(PLAZA_JOINT_SLIDER, 0, ids[2], starts[2], vec3(0, 0, 1));
    rail.drive.max_force = 100;
    rail.drive.speed = 0.001F;
    add_joint(rail);
    run_for(10);
    for (int i = 0; i < 3; i++) moved[i] = vec3_sub(body_state(ids[i]).position, starts[i]);
}

TEST(contacts_and_joints_move_a_body_slowly_far_away_as_they_do_at_the_origin) {
    plaza_vec3 here[3], there[3];
    creep_at(ORIGIN, here);
    creep_at(vec3_splat(1100), there);
    for (int i = 0; i < 3; i++) {
        assert_near(vec3_length(vec3_flat(here[i])), 0.01, 0.0005);
        assert_at(there[i], here[i], 0.0002);
    }
}

TEST(a_body_whose_support_is_removed_falls_however_little_one_step_moves_it) {
    for (int round = 0; round < 8; round++) {
        plaza_dynamics_config config = default_config();
        config.step_hz = round % 2 ? 240 : 60;
        config.gravity.y = round % 2 ? -GRAVITY : -1.6F;
        bodies_open_with(&config);
        plaza_body_def ground = body_at(vec3(0, -0.5F, 0));
        ground.type = PLAZA_BODY_STATIC;
        add_body(box_shape(vec3(9, 1, 9)), ground);
        plaza_body_id crates[3];
        for (int i = 0; i < 3; i++) {
            int level = round / 2 % 2 ? 2 - i : i;
            plaza_body_def def = body_at(vec3(0, 0.5F + (float)level, 0));
            def.flags = round >= 4 && level == 0 ? PLAZA_BODY_NEVER_SLEEPS : 0;
            crates[level] = add_body(box_shape(vec3_splat(1)), def);
        }
        for (uint32_t i = 0; i < config.step_hz; i++) take_step();
        assert_ok(plaza_body_remove(dynamics, crates[1], NULL));
        for (uint32_t i = 0; i < 2 * config.step_hz; i++) take_step();
        assert_near(body_state(crates[2]).position.y, 1.5, 0.01);
    }
}

TEST(friction_stops_a_slide_in_a_straight_line_and_rolling_resistance_a_roll) {
    plaza_collider_id floor = bodies_open_with_floor();
    assert_ok(plaza_dynamics_set_material(dynamics, floor,
                                          &(plaza_material){.friction = 0.15F, .rolling_resistance = 0.1F}, NULL));
    plaza_body_def def = body_at(vec3(0, 0.1F, 0));
    def.velocity = vec3(3, 0, 4);
    plaza_body_id plank = add_body(box_shape(vec3(2, 0.2F, 0.5F)), def);
    def = body_at(vec3(-5, 0.2F, 0));
    def.velocity = vec3(0, 0, 2);
    def.spin = vec3(10, 0, 0);
    def.angular_damping = 0;
    plaza_body_id ball = add_body(sphere_shape(0.2F), def);
    run_for(5);
    assert_at(vec3_flat(body_state(plank).position), vec3_scale(vec3(0.6F, 0, 0.8F), 25 / (2 * 0.3F * GRAVITY)), 0.04);
    assert_near(body_state(ball).position.z, 4 / (2 * 0.1 * GRAVITY / 1.4), 0.05);
    assert_int_equal(body_state(ball).flags, PLAZA_BODY_ASLEEP);
}

static float height_of_bounce(plaza_shape *shape, float restitution) {
    bodies_open_with_floor();
    plaza_body_def def = body_at(vec3(0, 4.25F, 0));
    def.material.restitution = restitution;
    plaza_body_id body = add_body(shape, def);
    float highest = 0;
    run_for(0.95F);
    for (int i = 0; i < 70; i++) {
        take_step();
        highest = fmaxf(body_state(body).position.y - 0.25F, highest);
    }
    assert_between(vec3_length(body_state(body).spin), 0, 0.3);
    return highest;
}

TEST(a_bounce_reaches_the_square_of_the_restitution_and_never_gains) {
    assert_near(height_of_bounce(sphere_shape(0.25F), 0.7F), 4 * 0.49, 0.08);
    assert_near(height_of_bounce(box_shape(vec3_splat(0.5F)), 0.5F), 1, 0.08);
    assert_between(height_of_bounce(sphere_shape(0.25F), 1), 3.8, 4.03);
    assert_between(height_of_bounce(sphere_shape(0.25F), 0), 0, 0.001);
}

TEST(collisions_conserve_momentum) {
    plaza_random random = {4};
    for (int round = 0; round < 40; round++) {
        open_in_space();
        plaza_body_def def = body_at(vec3_add(vec3(-2, 0, 0), random_point(&random, 0.1F)));
        def.velocity = vec3(plaza_random_range(&random, 2, 30), 0, 0);
        def.rotation = random_rotation(&random);
        def.material.restitution = 0.5F;
        plaza_body_id a = add_body(round % 2 ? rock_shape(&random, 0.5F) : capsule_shape(0.2F, 1), def);
        plaza_body_id b = add_body(round % 3 ? box_shape(vec3(0.4F, 1, 0.8F)) : dumbbell_shape(), body_at(ORIGIN));
        plaza_vec3 before = momentum_of(a);
        run_for(1.5F);
        assert_at(vec3_add(momentum_of(a), momentum_of(b)), before, 1e-3 * before.x);
        assert_between(body_state(b).velocity.x, 0.02, 45);
    }
}

TEST(a_tower_and_a_heavy_box_on_a_light_one_stand_and_fall_asleep) {
    bodies_open_with_floor();
    plaza_body_id top = 0;
    for (int i = 0; i < 15; i++) top = add_crate(vec3(0.01F * (float)(i % 3), 0.5F + (float)i, 0), 1, 10);
    add_crate(vec3(5, 0.25F, 0), 0.5F, 1);
    plaza_body_id heavy = add_crate(vec3(5, 1, 0), 1, 100);
    run_for(10);
    assert_at(body_state(top).position, vec3(0.02F, 14.5F, 0), 0.03);
    assert_at(body_state(heavy).position, vec3(5, 1, 0), 0.015);
    assert_int_equal(body_state(top).flags, PLAZA_BODY_ASLEEP);
    assert_int_equal(body_state(heavy).flags, PLAZA_BODY_ASLEEP);
}

TEST(every_shape_comes_to_rest_on_the_ground_wherever_that_is) {
    plaza_random random = {5};
    for (int round = 0; round < 24; round++) {
        plaza_vec3 foot = round % 2 ? vec3(3000, 50, -2000) : ORIGIN;
        plaza_shape *shape = NULL;
        bodies_open();
        plaza_collider_id floor = add_box(vec3_add(foot, vec3(0, -1, 0)), vec3(100, 2, 100));
        assert_ok(plaza_dynamics_set_material(dynamics, floor, &(plaza_material){0.6F, 0, 0.1F}, NULL));
        if (round / 2 % 4 == 0) assert_ok(plaza_shape_cylinder(0.3F, 0.3F, 0.8F, NULL, &shape, NULL));
        if (round / 2 % 4 == 1) shape = rock_shape(&random, 0.4F);
        if (round / 2 % 4 == 2) shape = capsule_shape(0.1F, 1);
        plaza_body_def def = body_at(vec3_add(foot, vec3(0, 2, 0)));
        def.rotation = random_rotation(&random);
        plaza_body_id body = add_body(shape ? shape : dumbbell_shape(), def);
        run_for(10);
        plaza_hit hit;
        plaza_probe ground = plaza_probe_box(vec3_add(foot, vec3(0, -2, 0)), UPRIGHT, vec3(100, 2, 100));
        REQUIRE(plaza_world_cast(world, &ground, vec3(0, 2, 0), &(plaza_filter){.only = body}, &hit));
        assert_near(hit.distance, 1, 0.003);
        assert_int_equal(body_state(body).flags, PLAZA_BODY_ASLEEP);
    }
}

static float flat(float x, float z) {
    return 0 * x * z;
}

/* Both floors reach from the origin to 24 m along X and Z. */
static void slide_across(bool is_mesh, plaza_shape *shape, float speed) {
    bodies_open();
    if (is_mesh) add_solid(terrain_shape(24, flat), transform_identity());
    for (int row = 0; !is_mesh && row < 24; row++) {
        for (int i = 0; i < 24; i++) add_box(vec3((float)i + 0.5F, -0.5F, (float)row + 0.5F), vec3_splat(1));
    }
    plaza_body_def def = body_at(vec3(2.1F, 0.2F, 2.4F));
    def.material.friction = 0;
    def.velocity = vec3(0.8F * speed, 0, 0.6F * speed);
    plaza_body_id body = add_body(shape, def);
    for (int step = 0; (float)step < 60 * 20 / speed; step++) {
        take_step();
        assert_near(body_state(body).position.y, 0.2, 0.002);
    }
    assert_at(body_state(body).velocity, def.velocity, 0.002 * speed);
}

TEST(nothing_catches_on_the_inner_edges_of_a_mesh_or_between_abutting_boxes) {
    for (int round = 0; round < 6; round++) {
        const float speeds[] = {2, 9, 40};
        plaza_shape *cylinder;
        assert_ok(plaza_shape_cylinder(0.4F, 0.4F, 0.4F, NULL, &cylinder, NULL));
        slide_across(round % 2, cylinder, speeds[round / 2]);
        slide_across(round % 2, box_shape(vec3(0.7F, 0.4F, 0.5F)), speeds[round / 2]);
        slide_across(round % 2, sphere_shape(0.2F), speeds[round / 2]);
        slide_across(round % 2, dumbbell_shape(), speeds[round / 2]);
    }
}

TEST(a_kerb_that_stands_out_of_the_floor_still_stops_a_box) {
    bodies_open_with_floor();
    add_box(vec3(3, 0, 0), vec3(2, 0.02F, 4));
    plaza_body_def def = body_at(vec3(0, 0.05F, 0));
    def.velocity = vec3(2, 0, 0);
    def.material.friction = 0;
    plaza_body_id box = add_body(box_shape(vec3(1, 0.1F, 1)), def);
    run_for(2);
    assert_between(body_state(box).position.x, 0, 1.51);
}

static plaza_shape *thin_wall(int kind) {
    static const plaza_vec3 corners[] = {{0, -50, -50}, {0, 50, -50}, {0, 50, 50}, {0, -50, 50}};
    plaza_shape *wall = NULL;
    if (kind == 0) assert_ok(plaza_shape_mesh(corners, 4, (const uint32_t[]){0, 1, 2, 0, 2, 3}, 2, NULL, &wall, NULL));
    if (kind == 1) wall = hull_shape(corners, 4);
    return wall ? wall : box_shape(vec3(0.01F, 100, 100));
}

TEST(a_fast_body_never_passes_a_thin_wall) {
    plaza_random random = {6};
    for (int round = 0; round < 2100; round++) {
        int kind = round % 5;
        open_in_space();
        plaza_body_def def = body_at(ORIGIN);
        def.type = kind == 3 ? PLAZA_BODY_KINEMATIC : PLAZA_BODY_DYNAMIC;
        def.mass = 1e8F;
        plaza_collider_id wall =
            kind < 3 ? add_solid(thin_wall(kind), transform_identity()) : add_body(thin_wall(kind), def);
        def = body_at(vec3_add(vec3(-6, 0, 0), random_point(&random, 3)));
        def.velocity = vec3_scale(vec3_unit(vec3_add(vec3(1, 0, 0), random_point(&random, 0.3F))),
                                  plaza_random_range(&random, 20, 400));
        def.rotation = random_rotation(&random);
        def.spin = random_point(&random, 20);
        def.material.restitution = plaza_random_range(&random, 0, 1);
        plaza_shape *shapes[] = {sphere_shape(0.02F), box_shape(vec3(0.05F, 0.3F, 0.6F)), rock_shape(&random, 0.1F),
                                 dumbbell_shape()};
        plaza_body_id body = 0;
        assert_ok(plaza_body_add(dynamics, shapes[round / 5 % 4], &def, &body, NULL));
        for (int i = 0; i < 4; i++) plaza_shape_release(shapes[i]);
        for (int step = 0; step < 45 && vec3_length(body_state(body).center) < 40; step++) {
            take_step();
            assert_between(body_state(body).center.x, -INFINITY, 0.02F + (kind == 4 ? body_state(wall).center.x : 0));
        }
        assert_between(body_state(body).center.x, -INFINITY, kind == 4 ? body_state(wall).center.x : 0);
        assert_between(count_events(PLAZA_CONTACT_HIT, 0), 1, INFINITY);
    }
}

TEST(a_fast_thin_paddle_strikes_a_ball) {
    open_in_space();
    plaza_body_def def = body_at(vec3(-3.1F, 0, 0));
    def.type = PLAZA_BODY_KINEMATIC;
    def.velocity = vec3(40, 0, 0);
    add_body(box_shape(vec3(0.02F, 1, 1)), def);
    def = body_at(ORIGIN);
    def.flags = PLAZA_BODY_ASLEEP;
    plaza_body_id ball = add_body(sphere_shape(0.05F), def);
    run_for(0.5F);
    assert_near(body_state(ball).velocity.x, 40, 0.5);
    assert_between(body_state(ball).position.x, 16.9, 17.2);
}

TEST(a_raft_carries_more_boxes_than_there_are_colours) {
    bodies_open_with_floor();
    plaza_body_id raft = add_body(box_shape(vec3(12, 0.4F, 12)), body_at(vec3(0, 0.2F, 0))), boxes[100];
    for (int i = 0, row = 0; i < 100; row = ++i / 10) {
        boxes[i] = add_crate(vec3((float)(i % 10) - 4.5F, 0.8F, (float)row - 4.5F), 0.5F, 20);
    }
    run_for(2);
    for (int i = 0; i < 100; i++) assert_near(body_state(boxes[i]).position.y, 0.65, 0.002);
    assert_int_equal(body_state(raft).flags, PLAZA_BODY_ASLEEP);
}

TEST(nothing_catches_on_a_mesh_that_is_much_finer_than_it_is) {
    for (int kind = 0; kind < 2; kind++) {
        bodies_open();
        add_solid(terrain_shape(100, flat), transform_scaling(ORIGIN, vec3(0.05F, 1, 0.05F)));
        plaza_body_def def = body_at(vec3(1, 0.5F, 2.5F));
        def.material.friction = 0;
        def.velocity = vec3(6, 0, 0);
        plaza_body_id body = add_body(kind ? sphere_shape(0.5F) : box_shape(vec3_splat(1)), def);
        run_for(0.5F);
        assert_at(body_state(body).velocity, def.velocity, 0.01);
    }
}

TEST(fast_things_that_meet_head_on_never_pass_each_other) {
    plaza_random random = {14};
    for (int round = 0; round < 300; round++) {
        open_in_space();
        plaza_body_def def = body_at(vec3(plaza_random_range(&random, 2, 3), 0, 0));
        def.type = round % 3 == 0 ? PLAZA_BODY_KINEMATIC : PLAZA_BODY_DYNAMIC;
        def.velocity = vec3(-plaza_random_range(&random, 5, 60), 0, 0);
        plaza_body_id other = add_body(round % 3 == 2 ? sphere_shape(0.11F) : box_shape(vec3(0.03F, 1, 1)), def);
        def = body_at(ORIGIN);
        def.velocity = vec3(plaza_random_range(&random, 10, 60), 0, 0);
        plaza_body_id ball = add_body(sphere_shape(round % 2 ? 0.033F : 0.11F), def);
        run_for(0.25F);
        assert_between(body_state(ball).position.x, -INFINITY, body_state(other).position.x);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        BODY_TEST(mass_and_inertia_come_from_the_shape),
        BODY_TEST(a_body_falls_and_is_damped_and_pushed_as_the_formulas_say),
        BODY_TEST(a_box_holds_on_a_slope_up_to_the_angle_of_friction_and_slides_beyond),
        BODY_TEST(a_ball_rolls_down_a_slope_without_slipping),
        BODY_TEST(a_combine_mode_acts_on_present_contacts_and_outlasts_a_new_material),
        BODY_TEST(contacts_and_joints_move_a_body_slowly_far_away_as_they_do_at_the_origin),
        BODY_TEST(a_body_whose_support_is_removed_falls_however_little_one_step_moves_it),
        BODY_TEST(friction_stops_a_slide_in_a_straight_line_and_rolling_resistance_a_roll),
        BODY_TEST(a_bounce_reaches_the_square_of_the_restitution_and_never_gains),
        BODY_TEST(collisions_conserve_momentum),
        BODY_TEST(a_tower_and_a_heavy_box_on_a_light_one_stand_and_fall_asleep),
        BODY_TEST(every_shape_comes_to_rest_on_the_ground_wherever_that_is),
        BODY_TEST(nothing_catches_on_the_inner_edges_of_a_mesh_or_between_abutting_boxes),
        BODY_TEST(a_kerb_that_stands_out_of_the_floor_still_stops_a_box),
        BODY_TEST(a_fast_body_never_passes_a_thin_wall),
        BODY_TEST(a_fast_thin_paddle_strikes_a_ball),
        BODY_TEST(a_raft_carries_more_boxes_than_there_are_colours),
        BODY_TEST(nothing_catches_on_a_mesh_that_is_much_finer_than_it_is),
        BODY_TEST(fast_things_that_meet_head_on_never_pass_each_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
