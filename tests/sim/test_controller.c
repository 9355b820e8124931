#include <plaza/controller.h>

#include "tests/support/scene.h"

static plaza_controller *body;
static plaza_controller_state now;
static int64_t time_us;
static const int rates[] = {10, 60, 240};

/* A world with a floor whose top is at 0, and a body at this place. */
static void start_at(plaza_vec3 feet) {
    scene_open(256);
    add_box(vec3(0, -1, 0), vec3(400, 2, 400));
    if (!body) assert_ok(plaza_controller_create(NULL, NULL, &body, NULL));
    assert_ok(plaza_controller_place(body, feet, NULL));
    time_us = 0;
}

static plaza_vec3 step(plaza_vec3 velocity, bool jump, int rate) {
    time_us += 1000000 / rate;
    assert_ok(plaza_controller_step(body, world, velocity, jump, 1 / (float)rate, time_us, NULL));
    plaza_controller_get_state(body, &now, sizeof now);
    return now.position;
}

static plaza_vec3 push_at(plaza_vec3 velocity, double seconds, int rate) {
    for (long i = 0; i < lround(seconds * rate); i++) step(velocity, false, rate);
    return now.position;
}

static plaza_vec3 push(plaza_vec3 velocity, double seconds) {
    return push_at(velocity, seconds, 60);
}

static bool grounded(void) {
    return now.flags & PLAZA_CONTROLLER_GROUNDED;
}

static float flat(float x, float z) {
    return 0 * (x + z);
}

/* It rises toward +X from the line x = 0, for 10 m along its face. */
static void add_slope(float degrees, bool of_triangles) {
    plaza_transform tilt = plaza_transform_make(vec3(0, 0, -5), turn_about(vec3(0, 0, 1), degrees), vec3(1, 1, 1));
    if (!of_triangles) tilt.position = transform_point(&tilt, vec3(5, -0.5F, 5));
    add_solid(of_triangles ? terrain_shape(10, flat) : box_shape(vec3(10, 1, 10)), tilt);
}

static plaza_collider_id add_platform(plaza_vec3 center, plaza_vec3 size, const plaza_keyframe *path, uint32_t count) {
    plaza_collider_id group = add_group(vec3(0, 0, 0));
    add_collider(box_shape(size), (plaza_collider){plaza_transform_at(center, 0), .owner = group});
    assert_ok(plaza_world_set_motion(world, group, vec3(0, 0, 0), path, count, NULL));
    return group;
}

TEST(it_slides_along_a_wall_at_the_speed_that_is_left) {
    start_at(vec3(0, 0, 0));
    add_box(vec3(1.5F, 2, 0), vec3(1, 4, 100));
    assert_at(push(vec3(3, 0, 4), 2), vec3(0.68F, 0, 8), 0.002);
    assert_int_equal(now.flags, PLAZA_CONTROLLER_GROUNDED | PLAZA_CONTROLLER_HIT_WALL);
    assert_at(now.velocity, vec3(0, 0, 4), 0.01);
}

TEST(seams_between_boxes_or_triangles_neither_snag_nor_bump) {
    for (int kind = 0; kind < 4; kind++) {
        plaza_vec3 origin = vec3(kind < 2 ? 0 : 8000, 1, 0);
        start_at(vec3_add(origin, vec3(1.5F, 0, 0.5F)));
        for (int i = 0; kind % 2 == 0 && i < 144; i++) {
            int column = i % 12, row = i / 12;
            add_box(vec3_add(origin, vec3((float)column + 0.5F, -0.5F, (float)row + 0.5F)), vec3(1, 1, 1));
        }
        if (kind % 2) add_solid(terrain_shape(12, flat), plaza_transform_at(origin, 0));
        /* A wall of triangles at z = 0, for it to lean on. */
        add_solid(terrain_shape(12, flat),
                  plaza_transform_make(origin, turn_about(vec3(1, 0, 0), -90), vec3(1, 1, 0.4F)));
        for (int i = 0; i < 256; i++) {
            assert_near(step(vec3(2, 0, i < 128 ? -1 : 3), false, 64).y, 1.0005, 0.0005);
            assert_true(grounded());
            assert_near(now.velocity.x, 2, 0.04);
        }
        assert_at(vec3_sub(now.position, origin), vec3(9.5F, 0, 6.32F), 0.01);
    }
}

TEST(stairs_are_climbed_and_descended_at_any_rate_without_leaving_the_ground) {
    for (size_t i = 0; i < 2 * PLAZA_COUNT(rates); i++) {
        int rate = rates[i / 2];
        float speed = i % 2 ? 5 : 1;
        start_at(vec3(-1, 0, 0));
        for (int n = 0; n < 10; n++) {
            add_box(vec3(10 + 0.28F * (float)n, 0.18F * (float)n + 0.09F, 0), vec3(20, 0.18F, 4));
        }
        for (int n = 0; n < 10 * rate / (int)speed; n++) {
            step(vec3(n < 5 * rate / (int)speed ? speed : -speed, 0, 0), false, rate);
            assert_true(grounded());
            if (n + 1 == 5 * rate / (int)speed) assert_at(now.position, vec3(4, 1.8F, 0), 0.02);
        }
        assert_at(now.position, vec3(-1, 0, 0), 0.02);
    }
}

TEST(a_step_just_under_the_step_height_is_climbed_and_a_higher_one_blocks) {
    for (size_t i = 0; i < PLAZA_COUNT(rates); i++) {
        const float heights[] = {0.29F, 0.31F, 0.4F};
        for (int j = 0; j < 3; j++) {
            start_at(vec3(-1, 0, 0));
            add_box(vec3(10, heights[j] / 2, 0), vec3(20, heights[j], 40));
            plaza_vec3 end = push_at(vec3(1.4F, 0, 0.5F), 2, rates[i]);
            assert_at(end, j == 0 ? vec3(1.8F, 0.29F, 1) : vec3(-0.32F, 0, 1), 0.01);
        }
    }
}

TEST(a_bevelled_kerb_and_a_thin_rail_are_stepped_over) {
    const plaza_vec3 kerb[] = {{0, 0, -2}, {0, 0, 2}, {0.1F, 0.25F, -2}, {0.1F, 0.25F, 2},
                               {1, 0, -2}, {1, 0, 2}, {1, 0.25F, -2},    {1, 0.25F, 2}};
    for (size_t i = 0; i < PLAZA_COUNT(rates); i++) {
        plaza_shape *shape = NULL;
        start_at(vec3(-1, 0, 0));
        assert_ok(plaza_shape_hull(kerb, 8, NULL, &shape, NULL));
        add_solid(shape, transform_identity());
        add_solid(terrain_shape(4, flat),
                  plaza_transform_make(vec3(3, 0, -2), turn_about(vec3(0, 0, 1), 90), vec3(0.05F, 1, 1)));
        assert_at(push_at(vec3(1, 0, 0), 5, rates[i]), vec3(4, 0, 0), 0.02);
    }
}

TEST(it_comes_to_rest_in_a_wedge_without_trembling) {
    start_at(vec3(0.5F, 0, -8));
    /* Two walls whose inner faces meet at 30 degrees at the origin, opening toward -Z. */
    add_solid(box_shape(vec3(1, 4, 40)), plaza_transform_at(vec3(0.48296F, 2, 0.12941F), -PLAZA_PI / 12));
    add_solid(box_shape(vec3(1, 4, 40)), plaza_transform_at(vec3(-0.48296F, 2, 0.12941F), PLAZA_PI / 12));
    plaza_vec3 rest = push(vec3(0, 0, 4), 4);
    assert_at(rest, vec3(0, 0, -1.236F), 0.003);
    for (int i = 0; i < 60; i++) assert_at(step(vec3(0, 0, 4), false, 60), rest, 1e-4);
}

TEST(it_comes_to_rest_in_corners_of_every_angle) {
    for (int degrees = 60; degrees < 180; degrees += 10) {
        start_at(vec3(0.3F, 0, -3));
        for (int side = -1; side <= 1; side += 2) {
            plaza_transform wall = plaza_transform_at(vec3(0, 2, 0), (float)(side * degrees) * PLAZA_PI / 360);
            wall.position = transform_point(&wall, vec3((float)-side / 2, 0, 0));
            add_solid(box_shape(vec3(1, 4, 40)), wall);
        }
        plaza_vec3 rest = push(vec3(0.1F, 0, 5), 4);
        assert_at(rest, vec3(0, 0, -0.32F / sinf((float)degrees * PLAZA_PI / 360)), 0.005);
        for (int i = 0; i < 10; i++) assert_at(step(vec3(0.1F, 0, 5), false, 60), rest, 1e-4);
    }
}

TEST(it_takes_a_step_under_a_lintel_that_just_leaves_room) {
    for (size_t i = 0; i < PLAZA_COUNT(rates); i++) {
        start_at(vec3(-1, 0, 0));
        add_box(vec3(2, 0.09F, 0), vec3(4, 0.18F, 4));
        add_box(vec3(2, 2.5F, 0), vec3(4, 1, 4));
        assert_at(push_at(vec3(1.5F, 0, 0), 2, rates[i]), vec3(2, 0.18F, 0), 0.01);
    }
}

TEST(slivers_of_ledge_are_no_stairs) {
    const float risers[] = {0.28F, 0.2F, 0.1F};
    for (size_t i = 0; i < 3 * PLAZA_COUNT(rates); i++) {
        start_at(vec3(-1, 0, 0));
        for (int n = 0; n < 20; n++) {
            add_box(vec3(5 + 0.03F * (float)n, risers[i % 3] * ((float)n + 0.5F), 0), vec3(10, risers[i % 3], 4));
        }
        assert_between(push_at(vec3(3, 0, 0), 2, rates[i / 3]).y, 0, 0.1);
    }
}

TEST(it_can_stand_between_a_steep_slope_and_the_side_of_its_box) {
    plaza_controller_config config;
    plaza_controller_config_defaults(&config, sizeof config);
    config.min.x = 1;
    plaza_controller *usual = body;
    assert_ok(plaza_controller_create(&config, NULL, &body, NULL));
    start_at(vec3(2, 5, 0));
    add_slope(60, false);
    push(vec3(0, 0, 0), 2);
    assert_true(grounded());
    plaza_controller_destroy(body);
    body = usual;
}

TEST(it_stands_still_on_thirty_degrees_and_walks_up_and_down_them) {
    for (int of_triangles = 0; of_triangles < 2; of_triangles++) {
        start_at(vec3(-1, 0, 0));
        add_slope(30, of_triangles);
        plaza_vec3 rest = push(vec3(2, 0, 0), 3);
        assert_at(rest, vec3(5, 2.936F, 0), 0.002);
        assert_at(push(vec3(0, 0, 0), 10), rest, 1e-5);
        assert_at(now.ground_normal, vec3(-0.5F, 0.866F, 0), 0.001);
        for (int i = 0; i < 60; i++) assert_true(step(vec3(-7, 0, 0), false, 60).y >= 0 && grounded());
    }
}

TEST(it_slides_down_fifty_degrees_and_cannot_walk_or_jump_up_them) {
    for (int of_triangles = 0; of_triangles < 2; of_triangles++) {
        start_at(vec3(4, 5, 0));
        add_slope(50, of_triangles);
        push(vec3(0, 0, 0), 0.5);
        assert_int_equal(now.flags, PLAZA_CONTROLLER_SLIDING);
        assert_near(push(vec3(3, 0, 0), 3).y, 0, 0.001);
        for (int i = 0; i < 600; i++) {
            assert_between(step(vec3(5, 0, i % 200 < 100 ? 2 : -2), i > 200, 60).y, 0, i > 200 ? 1.21 : 0.001);
        }
    }
}

TEST(it_can_stand_in_a_gully_and_jump_out_of_it) {
    start_at(vec3(0.3F, 4, 0));
    for (int side = -1; side <= 1; side += 2) {
        add_solid(box_shape(vec3(10, 0.2F, 10)),
                  plaza_transform_make(vec3(0, 1, 0), turn_about(vec3(0, 0, 1), 65 * (float)side), vec3(1, 1, 1)));
    }
    float bottom = push(vec3(0, 0, 0), 2).y;
    assert_true(grounded());
    assert_near(push(vec3(0, 0, 2), 1).z, 2, 0.01);
    step(vec3(0, 0, 0), true, 60);
    assert_near(push(vec3(0, 0, 0), 0.48).y - bottom, 1.2, 0.01);
}

TEST(a_jump_is_as_high_as_the_config_says_at_any_frame_rate) {
    for (int rate = 30; rate <= 240; rate *= 2) {
        start_at(vec3(0, 0, 0));
        float highest = 0;
        for (int i = 0; i < 2 * rate; i++) highest = fmaxf(highest, step(vec3(0, 0, 0), i < rate / 2, rate).y);
        assert_near(highest, 1.2, 0.002);
        assert_true(grounded());
    }
}

TEST(it_lands_on_a_box_and_falls_off_its_far_side) {
    start_at(vec3(0, 0, 0));
    plaza_collider_id box = add_box(vec3(4, 0.5F, 0), vec3(6, 1, 6));
    step(vec3(3, 0, 0), true, 60);
    assert_near(push(vec3(3, 0, 0), 1.3).y, 1, 0.001);
    assert_int_equal(now.ground, box);
    assert_near(push(vec3(3, 0, 0), 2.5).y, 0, 0.001);
}

TEST(a_long_fall_does_not_pass_through_a_surface_without_thickness) {
    start_at(vec3(1.3F, 500, 1.6F));
    add_solid(terrain_shape(4, flat), plaza_transform_at(vec3(0, 10, 0), 0));
    assert_near(push_at(vec3(0, 0, 0), 15, 10).y, 10, 0.001);
}

TEST(standing_up_under_a_low_ceiling_is_refused_until_there_is_room) {
    start_at(vec3(-3, 0, 0));
    add_box(vec3(0, 1.7F, 0), vec3(4, 1, 4));
    assert_near(push(vec3(2, 0, 0), 1).x, -2.32, 0.002);
    assert_ok(plaza_controller_resize(body, world, 0.3F, 1.1F, NULL));
    assert_near(push(vec3(2, 0, 0), 1).x, -0.32, 0.002);
    assert_status(plaza_controller_resize(body, world, 0.3F, 1.8F, NULL), PLAZA_ERR_STATE);
    assert_ok(plaza_controller_resize(body, world, 0.3F, 1.19F, NULL));
    step(vec3(0, 0, 0), true, 60);
    assert_true(now.flags & PLAZA_CONTROLLER_HIT_CEILING);
    push(vec3(2, 0, 0), 1.5);
    assert_ok(plaza_controller_resize(body, world, 0.3F, 1.8F, NULL));
}

TEST(it_leaves_a_solid_that_appears_around_it_by_the_shortest_way) {
    start_at(vec3(0.6F, 0, 0.1F));
    add_box(vec3(0, 2, 0), vec3(2, 4, 2));
    assert_at(step(vec3(0, 0, 0), false, 60), vec3(0.65F, 0, 0.1F), 0.001);
    assert_at(push(vec3(0, 0, 0), 1), vec3(1.32F, 0, 0.1F), 0.002);
    add_box(vec3(50, 1.5F, 0), vec3(9, 3, 20)); /* The shortest way out of this one is through the floor. */
    assert_ok(plaza_controller_place(body, vec3(51, 0, 0), NULL));
    assert_at(push(vec3(0, 0, 0), 2), vec3(54.82F, 0, 0), 0.003);
}

TEST(its_feet_stay_on_a_lift_up_and_down_and_a_jump_keeps_the_lifts_speed) {
    const plaza_keyframe path[] = {{0}, {4000, 1, {0, 16, 0}, 0}, {6000, 1, {0, 0, 0}, 0}};
    start_at(vec3(0, 0.2F, 0));
    plaza_collider_id lift = add_platform(vec3(0, 0.1F, 0), vec3(3, 0.2F, 3), path, 3);
    for (int i = 0; i < 600; i++) {
        plaza_transform at;
        step(vec3(i % 60 < 30 ? 1 : -1, 0, 0), i == 460, 60);
        REQUIRE(plaza_world_locate(world, lift, time_us, &at));
        if (i < 460 || i > 590) assert_near(now.position.y, at.position.y + 0.2F, 0.002);
        if (i == 490) assert_near(now.position.y - at.position.y - 0.2F, 1.2, 0.2);
    }
}

TEST(a_turning_platform_carries_it_round_and_turns_it) {
    const plaza_keyframe path[] = {{0}, {8000, 0, {0, 0, 0}, 2 * PLAZA_PI}};
    start_at(vec3(0, 0.2F, 4));
    add_platform(vec3(0, 0.1F, 0), vec3(10, 0.2F, 10), path, 2);
    step(vec3(0, 0, 0), false, 50);
    float turned = 0;
    for (int i = 0; i < 100; i++) {
        step(vec3(0, 0, 0), false, 50);
        turned += now.turn;
    }
    assert_at(now.position, vec3(4, 0.2F, 0), 0.002);
    assert_near(turned, PLAZA_PI / 2, 0.001);
    assert_at(now.velocity, vec3(0, 0, 0), 0.001);
}

TEST(a_collider_that_the_host_moves_carries_it_until_a_wall_scrapes_it_off) {
    start_at(vec3(0, 1, 0));
    plaza_collider cart = {plaza_transform_at(vec3(0, 0.5F, 0), 0), .flags = PLAZA_COLLIDER_KINEMATIC};
    plaza_collider_id id = add_collider(box_shape(vec3(2, 1, 2)), cart);
    add_box(vec3(5.5F, 2.1F, 0), vec3(1, 2, 10));
    for (int i = 0; i <= 240; i++) {
        move_to(id, vec3((float)i / 20, 0.5F, 0));
        step(vec3(0, 0, 0), false, 60);
        if (i == 60) assert_at(now.position, vec3(3, 1, 0), 0.001);
    }
    assert_near(now.position.y, 0, 0.001);
    assert_between(now.position.x, 4, 4.69);
}

TEST(a_jump_comes_down_on_its_spot_on_a_cart_that_moves_at_another_rate) {
    for (int jump_at = 240; jump_at < 245; jump_at++) {
        start_at(vec3(0, 1, 0));
        plaza_collider cart = {plaza_transform_at(vec3(0, 0.5F, 0), 0), .flags = PLAZA_COLLIDER_KINEMATIC};
        plaza_collider_id id = add_collider(box_shape(vec3(9, 1, 9)), cart);
        for (int i = 0; i <= 600; i++) {
            int ticks = i * 50 / 240;
            move_to(id, vec3(0.08F * (float)ticks, 0.5F, 0));
            step(vec3(0, 0, 0), i == jump_at, 240);
        }
        assert_at(now.position, vec3(10, 1, 0), 0.3);
    }
}

TEST(a_new_motion_throws_nobody_and_a_launch_does) {
    const plaza_keyframe path[] = {{0}, {10000, 0, {0, -20, 0}, 0}, {20000, 0, {0, 0, 0}, 0}};
    start_at(vec3(0, 0.2F, 0));
    plaza_collider_id lift = add_platform(vec3(0, 0.1F, 0), vec3(3, 0.2F, 3), NULL, 0);
    push(vec3(0, 0, 0), 6);
    assert_ok(plaza_world_set_motion(world, lift, vec3(0, 0, 0), path, 3, NULL));
    step(vec3(0, 0, 0), true, 60);
    assert_near(push(vec3(0, 0, 0), 0.48).y, 1.4, 0.01);
    push(vec3(0, 0, 0), 1);
    assert_ok(plaza_controller_launch(body, vec3(3, 9.81F, 0), NULL));
    assert_at(push(vec3(0, 0, 0), 1), vec3(3, 4.905F, 0), 0.01);
    assert_at(push(vec3(0, 0, 0), 2), vec3(6, 0, 0), 0.06);
}

TEST(a_bus_that_the_host_moves_far_in_one_step_still_pushes_it) {
    start_at(vec3(3, 0, 0));
    plaza_collider bus = {plaza_transform_at(vec3(0, 1.5F, 0), 0), .flags = PLAZA_COLLIDER_KINEMATIC};
    plaza_collider_id id = add_collider(box_shape(vec3(4, 3, 3)), bus);
    for (int i = 0; i <= 30; i++) {
        move_to(id, vec3(0.4F * (float)i, 1.5F, 0));
        step(vec3(0, 0, 0), false, 30);
    }
    assert_at(now.position, vec3(14.32F, 0, 0), 0.01);
}

TEST(a_door_pushes_it_along_but_never_through_a_wall) {
    const plaza_keyframe path[] = {{0}, {4000, 0, {8, 0, 0}, 0}, {8000, 0, {0, 0, 0}, 0}};
    start_at(vec3(1, 0, 0));
    add_platform(vec3(0, 1.5F, 0), vec3(0.2F, 3, 4), path, 3);
    add_solid(terrain_shape(8, flat),
              plaza_transform_make(vec3(5, 0, -4), turn_about(vec3(0, 0, 1), 90), vec3(1, 1, 1)));
    assert_near(push(vec3(0, 0, 0), 1.5).x, 3.42, 0.003);
    for (int i = 0; i < 150; i++) assert_between(step(vec3(0, 0, 0), false, 60).x, 3, 4.69);
}

TEST(it_keeps_within_its_box_and_its_layers) {
    plaza_controller_config config;
    plaza_controller_config_defaults(&config, sizeof config);
    config.layers = 1 << 3;
    config.min = vec3(-5, -3, -5);
    config.max = vec3(5, 5, 5);
    plaza_controller_destroy(body);
    assert_ok(plaza_controller_create(&config, NULL, &body, NULL));
    start_at(vec3(0, 0, 0));
    assert_at(push(vec3(3, 0, 1), 3), vec3(4.7F, -3, 3), 0.001);
    assert_true(grounded());

    plaza_error error;
    assert_status(plaza_controller_step(body, world, vec3(NAN, 0, 0), 0, 0.1F, 0, NULL), PLAZA_ERR_ARGUMENT);
    assert_status(plaza_controller_resize(body, world, 0.3F, 0.5F, &error), PLAZA_ERR_CONFIG);
    assert_contains(error.message, "height must be from 0.6 to 1000, not 0.5");
    plaza_controller_destroy(body);
    config.slope_limit = 45;
    assert_status(plaza_controller_create(&config, NULL, &body, &error), PLAZA_ERR_CONFIG);
    assert_contains(error.message, "slope_limit must be from 0 to 1.5, not 45");
}

static plaza_steering steer(float right, float forward, plaza_vec3 camera, float turn_rate) {
    plaza_stick stick = {
        right, forward, camera, .top_speed = 4, .clip_speed = 2, .dead_zone = 0.2F, .turn_rate = turn_rate};
    plaza_steering steering;
    plaza_steer(&stick, sizeof stick, 1, 0.1F, &steering, sizeof steering);
    return steering;
}

TEST(a_stick_steers_relative_to_the_camera) {
    plaza_vec3 north_and_down = vec3(0, -3, -1);
    assert_at(steer(0, 1, north_and_down, 0).velocity, vec3(0, 0, -4), 1e-5);
    assert_at(steer(0.6F, 0, north_and_down, 0).velocity, vec3(2, 0, 0), 1e-5);
    assert_near(steer(0.6F, 0, north_and_down, 0).animation_speed, 1, 1e-5);
    assert_near(steer(0.6F, 0, north_and_down, 0).yaw, PLAZA_PI / 2, 1e-5);
    assert_near(steer(0.6F, 0, north_and_down, 3).yaw, 1.3, 1e-5);
    assert_near(vec3_length(steer(1, 1, vec3(1, 0, 0), 0).velocity), 4, 1e-5);
    assert_at(steer(0, 1, vec3(0, -1, 0), 0).velocity, vec3(0, 0, -4), 1e-5);
    assert_near(steer(0.1F, 0.1F, north_and_down, 0).yaw, 1, 0);
    assert_at(steer(NAN, 1, north_and_down, 0).velocity, vec3(0, 0, 0), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENE_TEST(it_slides_along_a_wall_at_the_speed_that_is_left),
        SCENE_TEST(seams_between_boxes_or_triangles_neither_snag_nor_bump),
        SCENE_TEST(stairs_are_climbed_and_descended_at_any_rate_without_leaving_the_ground),
        SCENE_TEST(a_step_just_under_the_step_height_is_climbed_and_a_higher_one_blocks),
        SCENE_TEST(a_bevelled_kerb_and_a_thin_rail_are_stepped_over),
        SCENE_TEST(it_comes_to_rest_in_a_wedge_without_trembling),
        SCENE_TEST(it_comes_to_rest_in_corners_of_every_angle),
        SCENE_TEST(it_takes_a_step_under_a_lintel_that_just_leaves_room),
        SCENE_TEST(slivers_of_ledge_are_no_stairs),
        SCENE_TEST(it_can_stand_between_a_steep_slope_and_the_side_of_its_box),
        SCENE_TEST(it_stands_still_on_thirty_degrees_and_walks_up_and_down_them),
        SCENE_TEST(it_slides_down_fifty_degrees_and_cannot_walk_or_jump_up_them),
        SCENE_TEST(it_can_stand_in_a_gully_and_jump_out_of_it),
        SCENE_TEST(a_jump_is_as_high_as_the_config_says_at_any_frame_rate),
        SCENE_TEST(it_lands_on_a_box_and_falls_off_its_far_side),
        SCENE_TEST(a_long_fall_does_not_pass_through_a_surface_without_thickness),
        SCENE_TEST(standing_up_under_a_low_ceiling_is_refused_until_there_is_room),
        SCENE_TEST(it_leaves_a_solid_that_appears_around_it_by_the_shortest_way),
        SCENE_TEST(its_feet_stay_on_a_lift_up_and_down_and_a_jump_keeps_the_lifts_speed),
        SCENE_TEST(a_turning_platform_carries_it_round_and_turns_it),
        SCENE_TEST(a_collider_that_the_host_moves_carries_it_until_a_wall_scrapes_it_off),
        SCENE_TEST(a_jump_comes_down_on_its_spot_on_a_cart_that_moves_at_another_rate),
        SCENE_TEST(a_new_motion_throws_nobody_and_a_launch_does),
        SCENE_TEST(a_bus_that_the_host_moves_far_in_one_step_still_pushes_it),
        SCENE_TEST(a_door_pushes_it_along_but_never_through_a_wall),
        SCENE_TEST(it_keeps_within_its_box_and_its_layers),
        SCENE_TEST(a_stick_steers_relative_to_the_camera),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
