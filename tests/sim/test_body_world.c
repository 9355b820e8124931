/* Bodies among the world's other things: sleep, platforms, layers, queries, triggers, events and controllers. */
#include <plaza/triggers.h>

#include "tests/support/bodies.h"

static bool is_asleep(plaza_body_id id) {
    return body_state(id).flags & PLAZA_BODY_ASLEEP;
}

TEST(an_island_sleeps_and_wakes_as_one_and_leaves_others_asleep) {
    bodies_open_with_floor();
    plaza_body_id lower = add_crate(vec3(0, 0.5F, 0), 1, 10), upper = add_crate(vec3(0, 1.5F, 0), 1, 10),
                  apart = add_crate(vec3(3, 0.5F, 0), 1, 10);
    plaza_body_def def = body_at(vec3(-3, 0.5F, 0));
    def.flags = PLAZA_BODY_NEVER_SLEEPS;
    plaza_body_id wakeful = add_body(box_shape(vec3_splat(1)), def);
    run_for(1);
    assert_true(is_asleep(lower) && is_asleep(upper) && is_asleep(apart) && !is_asleep(wakeful));
    assert_ok(plaza_body_apply_impulse(dynamics, upper, vec3(1, 0, 0), NULL, NULL));
    take_step();
    assert_true(!is_asleep(lower) && !is_asleep(upper) && is_asleep(apart));
    run_for(1);
    add_crate(vec3(3, 2, 0), 0.5F, 5);
    run_for(0.45F);
    assert_true(is_asleep(lower) && !is_asleep(apart));
}

TEST(a_sleeping_body_falls_however_its_support_goes) {
    for (int way = 0; way < 6; way++) {
        bodies_open_with_floor();
        plaza_collider_id support =
            way < 3 ? add_box(vec3(0, 0.5F, 0), vec3_splat(1)) : add_crate(vec3(0, 0.5F, 0), 1, 10);
        plaza_body_id box = add_crate(vec3(0, 1.25F, 0), 0.5F, 1);
        run_for(1);
        assert_true(is_asleep(box));
        if (way == 0) assert_ok(plaza_world_remove(world, support, NULL));
        if (way == 1) assert_ok(plaza_world_set_enabled(world, support, 0, NULL));
        if (way == 2) move_to(support, vec3(9, 0.5F, 0));
        if (way == 3) assert_ok(plaza_body_remove(dynamics, support, NULL));
        if (way == 4) assert_ok(plaza_body_set_enabled(dynamics, support, 0, NULL));
        if (way == 5) assert_ok(plaza_body_teleport(dynamics, support, vec3(9, 0.5F, 0), UPRIGHT, NULL));
        run_for(2);
        assert_near(body_state(box).position.y, 0.25, 0.002);
        assert_int_equal(count_events(PLAZA_CONTACT_BEGAN, 0) - count_events(PLAZA_CONTACT_ENDED, 0), way == 5 ? 2 : 1);
    }
}

TEST(a_platform_wakes_what_sleeps_on_it_and_carries_it_up_and_round) {
    bodies_open();
    plaza_collider_id group = add_group(ORIGIN);
    add_collider(box_shape(vec3(8, 0.2F, 8)),
                 (plaza_collider){plaza_transform_at(vec3(0, -0.1F, 0), 0), .owner = group});
    const plaza_keyframe keys[] = {{0},
                                   {.time_ms = 2000},
                                   {7000, 1, {0, 3, 0}, PLAZA_PI},
                                   {9000, 0, {0, 3, 0}, PLAZA_PI},
                                   {14000, 1, {0, 0, 0}, 0}};
    assert_ok(plaza_world_set_motion(world, group, ORIGIN, keys, PLAZA_COUNT(keys), NULL));
    plaza_body_id box = add_crate(vec3(2, 0.25F, 0), 0.5F, 5);
    run_for(1.9F);
    assert_true(is_asleep(box));
    run_for(6.5F);
    assert_at(body_state(box).position, vec3(-2, 3.25F, 0), 0.03);
    assert_near(fabsf(body_state(box).rotation.y), 1, 0.001);
    assert_true(is_asleep(box));
}

TEST(a_kinematic_body_goes_where_it_is_told_with_its_load_and_stops) {
    bodies_open();
    plaza_body_def def = body_at(vec3(0, -0.1F, 0));
    def.type = PLAZA_BODY_KINEMATIC;
    plaza_body_id tray = add_body(box_shape(vec3(2, 0.2F, 2)), def), box = add_crate(vec3(0, 0.25F, 0), 0.5F, 1000);
    run_for(1);
    for (int i = 1; i <= 120; i++) {
        float t = (float)i / 120, eased = t * t * (3 - 2 * t);
        assert_ok(plaza_body_move_to(dynamics, tray, vec3(2 * eased, eased - 0.1F, 0), quat_about(vec3(0, 1, 0), eased),
                                     NULL));
        take_step();
    }
    run_for(1);
    assert_at(body_state(tray).position, vec3(2, 0.9F, 0), 1e-5);
    assert_near(quat_angle(body_state(tray).rotation).y, 1, 1e-4);
    assert_at(body_state(box).position, vec3(2, 1.25F, 0), 0.02);
    assert_true(is_asleep(box));
}

TEST(bodies_meet_only_where_both_layers_agree) {
    bodies_open_with_floor();
    add_collider(box_shape(vec3(20, 0.2F, 20)), (plaza_collider){plaza_transform_at(vec3(0, 2, 0), 0), .layer = 3});
    plaza_body_def def = body_at(vec3(0, 0.5F, 0));
    def.collides_with = 1;
    add_body(box_shape(vec3_splat(1)), def);
    def = body_at(vec3(0, 4, 0));
    def.layer = 1;
    def.collides_with = ~(1U << 3);
    plaza_body_id ghost = add_body(sphere_shape(0.2F), def), plain = add_crate(vec3(3, 4, 0), 1, 1);
    run_for(2);
    assert_near(body_state(ghost).position.y, 0.2, 0.002);
    assert_near(body_state(plain).position.y, 2.6, 0.002);
}

TEST(queries_find_a_body_where_it_is_and_the_world_will_not_move_it) {
    bodies_open_with_floor();
    plaza_body_def def = body_at(vec3(0, 5, 0));
    def.user = 77;
    plaza_body_id ball = add_body(sphere_shape(0.5F), def);
    plaza_probe ray = plaza_probe_point(vec3(0, 10, 0));
    plaza_hit hit;
    for (int i = 0; i < 90; i++) {
        take_step();
        REQUIRE(plaza_world_cast(world, &ray, vec3(0, -20, 0), NULL, &hit));
        assert_true(hit.collider == ball && hit.user == 77);
        assert_near(hit.point.y, body_state(ball).position.y + 0.5F, 1e-3);
    }
    REQUIRE(plaza_world_cast(world, &ray, vec3(0, -20, 0), &(plaza_filter){.flags = PLAZA_SKIP_DYNAMIC}, &hit));
    assert_near(hit.point.y, 0, 1e-3);
    plaza_error error;
    assert_status(plaza_world_remove(world, ball, &error), PLAZA_ERR_STATE);
    assert_contains(error.message, "is a body");
    assert_ok(plaza_body_set_enabled(dynamics, ball, 0, NULL));
    assert_false(plaza_world_cast(world, &ray, vec3(0, -9.5F, 0), NULL, &hit));
}

TEST(bodies_set_off_triggers_and_a_compound_does_so_only_with_its_pieces) {
    bodies_open();
    plaza_collider_id hoop =
        add_collider(box_shape(vec3(0.2F, 0.01F, 0.2F)),
                     (plaza_collider){plaza_transform_at(vec3(0, -20, 0), 0), .flags = PLAZA_COLLIDER_TRIGGER});
    plaza_body_id bodies[] = {add_body(sphere_shape(0.1F), body_at(ORIGIN)),
                              add_body(dumbbell_shape(), body_at(vec3(0.5F, 1, 0))),
                              add_body(dumbbell_shape(), body_at(vec3(0, 2, 0.22F)))};
    plaza_triggers *triggers;
    assert_ok(plaza_triggers_create(world, 3, NULL, &triggers, NULL));
    for (int i = 0; i < 3; i++) assert_ok(plaza_triggers_watch(triggers, bodies[i], 0, NULL));
    int counts[3][4] = {0};
    for (int step = 0; step < 180; step++) {
        take_step();
        plaza_triggers_step(triggers, now_us);
        for (plaza_trigger_event event; plaza_triggers_poll(triggers, &event, sizeof event);) {
            assert_true(event.trigger == hoop);
            for (int i = 0; i < 3; i++) counts[i][event.kind] += event.visitor == bodies[i];
        }
    }
    for (int i = 0; i < 3; i++) {
        assert_int_equal(counts[i][PLAZA_TRIGGER_ENTER], i < 2);
        assert_int_equal(counts[i][PLAZA_TRIGGER_EXIT], i < 2);
    }
    plaza_triggers_destroy(triggers);
}

TEST(a_landing_is_one_beginning_and_one_hit_and_a_jump_one_end) {
    plaza_collider_id floor = bodies_open_with_floor();
    plaza_body_def def = body_at(vec3(3, 1.75F, 0));
    def.mass = 2;
    def.user = 5;
    plaza_body_id ball = add_body(sphere_shape(0.5F), def);
    run_for(2);
    assert_int_equal(event_count, 2);
    const plaza_body_event *hit = first_event(PLAZA_CONTACT_HIT);
    assert_true(hit->body == ball && hit->other == floor && hit->body_user == 5 &&
                first_event(PLAZA_CONTACT_BEGAN)->body == ball);
    assert_at(hit->point, vec3(3, 0, 0), 0.02);
    assert_at(hit->normal, vec3(0, 1, 0), 1e-5);
    assert_near(hit->speed, 4.9, 0.15);
    assert_near(hit->impulse, 2 * 5, 0.3);
    assert_ok(plaza_body_apply_impulse(dynamics, ball, vec3(0, 10, 0), NULL, NULL));
    run_for(0.3F);
    assert_int_equal(event_count, 3);
    assert_true(first_event(PLAZA_CONTACT_ENDED)->other == floor);
}

/* ---- Controllers */

static plaza_controller *controller;
static plaza_body_id walker;

static void add_person(plaza_vec3 feet) {
    plaza_controller_destroy(controller);
    assert_ok(plaza_controller_create(NULL, NULL, &controller, NULL));
    assert_ok(plaza_controller_place(controller, feet, NULL));
    assert_ok(plaza_body_add_walker(dynamics, controller, 70, 500, 0, 0, &walker, NULL));
}

static plaza_controller_state walk(plaza_vec3 velocity, float seconds) {
    for (long left = lroundf(seconds * 60); left > 0; left--) {
        assert_ok(plaza_body_follow(dynamics, walker, controller, velocity, NULL));
        take_step();
        assert_ok(plaza_controller_step(controller, world, velocity, 0, 1.0F / 60, now_us, NULL));
    }
    plaza_controller_state state;
    plaza_controller_get_state(controller, &state, sizeof state);
    return state;
}

static float push_crate(float mass) {
    bodies_open_with_floor();
    add_person(vec3(-1, 0, 0));
    plaza_body_def def = body_at(vec3(1, 0.6F, 0));
    def.mass = mass;
    plaza_body_id crate = add_body(box_shape(vec3(2, 1.2F, 2)), def);
    plaza_vec3 feet = walk(vec3(3, 0, 0), 3).position;
    assert_near(body_state(crate).position.x - feet.x, 1.32, 0.05);
    return body_state(crate).position.x - 1;
}

TEST(a_person_pushes_a_crate_according_to_its_mass) {
    assert_between(push_crate(5), 8, 8.4);
    assert_between(push_crate(70), 5, 7.5); /* 500 N against 412 N of friction. */
    assert_between(push_crate(500), 0, 0.05);
}

TEST(a_person_who_runs_into_a_ball_kicks_it_and_keeps_going) {
    bodies_open_with_floor();
    add_person(vec3(-2, 0, 0));
    plaza_body_def def = body_at(vec3(0, 0.11F, 0));
    def.mass = 0.43F;
    def.material.restitution = 0.6F;
    plaza_body_id ball = add_body(sphere_shape(0.11F), def);
    plaza_vec3 feet = walk(vec3(4, 0, 0), 1).position;
    assert_at(feet, vec3(2, 0, 0), 0.1);
    assert_between(body_state(ball).position.x, feet.x + 0.2, 6);
}

static float shove_by(float mass) {
    bodies_open_with_floor();
    add_person(ORIGIN);
    walk(ORIGIN, 1);
    assert_true(is_asleep(walker));
    plaza_body_def def = body_at(vec3(-2, 0.5F, 0));
    def.mass = mass;
    def.velocity = vec3(4, 0, 0);
    def.material.friction = 0;
    plaza_body_id block = add_body(box_shape(vec3_splat(1)), def);
    float x = walk(ORIGIN, 2).position.x;
    assert_between(x - body_state(block).position.x, 0.8, INFINITY);
    return x;
}

TEST(a_heavy_body_shoves_a_person_aside_and_a_light_one_does_not) {
    assert_between(shove_by(1), 0, 0.03);
    assert_between(shove_by(1000), 5, 6.8);
}

TEST(a_person_stands_on_a_body_with_their_weight_and_rides_it) {
    bodies_open();
    plaza_body_def def = body_at(vec3(0, -0.1F, 0));
    def.mass = 30;
    def.gravity_scale = 0;
    plaza_body_id board = add_body(box_shape(vec3(2, 0.2F, 2)), def);
    plaza_joint_def spring = joint_between(PLAZA_JOINT_SLIDER, 0, board, ORIGIN, vec3(0, 1, 0));
    spring.drive = (plaza_drive){.stiffness = 3000, .damping = 800};
    add_joint(spring);
    add_person(ORIGIN);
    plaza_controller_state standing = walk(ORIGIN, 4);
    assert_true(standing.ground == board);
    assert_near(standing.position.y, -70 * GRAVITY / 3000, 0.01);

    bodies_open_with_floor();
    def = body_at(vec3(0, 0.1F, 0));
    def.material.friction = 0;
    plaza_body_id sledge = add_body(box_shape(vec3(2, 0.2F, 2)), def);
    add_person(vec3(0, 0.2F, 0));
    walk(ORIGIN, 1);
    assert_ok(plaza_body_set_velocity(dynamics, sledge, vec3(2, 0, 0), ORIGIN, NULL));
    assert_at(walk(ORIGIN, 2).position, vec3(4, 0.2F, 0), 0.02);
}

TEST(a_person_can_stand_still_on_a_light_carton) {
    bodies_open_with_floor();
    plaza_body_id carton = add_crate(vec3(0, 0.2F, 0), 0.4F, 0.3F);
    add_person(vec3(0, 0.4F, 0));
    assert_at(walk(ORIGIN, 5).position, vec3(0, 0.4F, 0), 0.03);
    assert_true(is_asleep(carton));
}

static int dismiss_person(__attribute__((unused)) void **state) {
    plaza_controller_destroy(controller);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        BODY_TEST(an_island_sleeps_and_wakes_as_one_and_leaves_others_asleep),
        BODY_TEST(a_sleeping_body_falls_however_its_support_goes),
        BODY_TEST(a_platform_wakes_what_sleeps_on_it_and_carries_it_up_and_round),
        BODY_TEST(a_kinematic_body_goes_where_it_is_told_with_its_load_and_stops),
        BODY_TEST(bodies_meet_only_where_both_layers_agree),
        BODY_TEST(queries_find_a_body_where_it_is_and_the_world_will_not_move_it),
        BODY_TEST(bodies_set_off_triggers_and_a_compound_does_so_only_with_its_pieces),
        BODY_TEST(a_landing_is_one_beginning_and_one_hit_and_a_jump_one_end),
        BODY_TEST(a_person_pushes_a_crate_according_to_its_mass),
        BODY_TEST(a_person_who_runs_into_a_ball_kicks_it_and_keeps_going),
        BODY_TEST(a_heavy_body_shoves_a_person_aside_and_a_light_one_does_not),
        BODY_TEST(a_person_stands_on_a_body_with_their_weight_and_rides_it),
        BODY_TEST(a_person_can_stand_still_on_a_light_carton),
    };
    return cmocka_run_group_tests(tests, NULL, dismiss_person);
}
