/* Bad input, and bodies in trouble. */
#include <plaza/destruction.h>
#include <plaza/ragdoll.h>
#include <plaza/vehicle.h>

#include "tests/support/bodies.h"
#include "tests/support/humanoid.h"

static plaza_error error;

#define assert_refused(call, status, words)                                                                            \
    do {                                                                                                               \
        uint64_t before = plaza_dynamics_hash(dynamics);                                                               \
        assert_status(call, status);                                                                                   \
        assert_contains(error.message, words);                                                                         \
        assert_int_equal(plaza_dynamics_hash(dynamics), before);                                                       \
    } while (0)

static plaza_status try_body(plaza_shape *shape, plaza_body_def def) {
    plaza_status status = plaza_body_add(dynamics, shape, &def, NULL, &error);
    plaza_shape_release(shape);
    return status;
}

/* Puts NaN into each float of a struct in turn, from one offset up to another. */
#define assert_nan_refused(def, from, to, call)                                                                        \
    for (size_t at = (from); at < (to); at += sizeof(float)) {                                                         \
        float kept, nan = NAN;                                                                                         \
        memcpy(&kept, (char *)&(def) + at, sizeof kept);                                                               \
        memcpy((char *)&(def) + at, &nan, sizeof nan);                                                                 \
        assert_refused(call, PLAZA_ERR_ARGUMENT, "nan");                                                               \
        memcpy((char *)&(def) + at, &kept, sizeof kept);                                                               \
    }

TEST(nan_is_refused_by_name_in_every_field_and_call) {
    bodies_open();
    plaza_body_id box = add_crate(ORIGIN, 1, 1);
    plaza_body_def body = body_at(ORIGIN);
    body.inertia = vec3_splat(1);
    assert_nan_refused(body, offsetof(plaza_body_def, position), offsetof(plaza_body_def, layer),
                       try_body(sphere_shape(1), body));
    plaza_joint_def joint = joint_between(PLAZA_JOINT_BALL, 0, box, ORIGIN, vec3(0, 1, 0));
    assert_nan_refused(joint, offsetof(plaza_joint_def, anchors), offsetof(plaza_joint_def, collides),
                       plaza_joint_add(dynamics, &joint, NULL, &error));
    plaza_vehicle_def kart;
    plaza_vehicle_def_defaults(&kart, sizeof kart);
    assert_nan_refused(kart, offsetof(plaza_vehicle_def, wheels), offsetof(plaza_vehicle_def, wheels[4]),
                       plaza_vehicle_add(dynamics, box, &kart, &error));
    assert_contains(error.message, "wheels[3]: handbrake");
    assert_nan_refused(kart, offsetof(plaza_vehicle_def, reverse_gear), sizeof kart,
                       plaza_vehicle_add(dynamics, box, &kart, &error));
    const plaza_vec3 bad = {0, NAN, 0};
    assert_refused(plaza_body_teleport(dynamics, box, bad, UPRIGHT, &error), PLAZA_ERR_ARGUMENT, "position.y");
    assert_refused(plaza_body_set_velocity(dynamics, box, ORIGIN, bad, &error), PLAZA_ERR_ARGUMENT, "spin");
    assert_refused(plaza_body_apply_force(dynamics, box, bad, NULL, &error), PLAZA_ERR_ARGUMENT, "force");
    assert_refused(plaza_body_apply_torque(dynamics, box, bad, &error), PLAZA_ERR_ARGUMENT, "torque");
    assert_refused(plaza_body_apply_impulse(dynamics, box, vec3(1, 0, 0), &bad, &error), PLAZA_ERR_ARGUMENT, "point");
    assert_refused(plaza_vehicle_drive(dynamics, box, &(plaza_vehicle_input){.steer = NAN}, &error), PLAZA_ERR_ARGUMENT,
                   "steer");
}

static float level(float x, float z) {
    return 0 * x * z;
}

TEST(a_dynamic_body_needs_a_mass_and_a_volume_but_a_static_one_does_not) {
    const plaza_vec3 square[] = {{0, 0, 0}, {1, 1, 0}, {1, 1, 1}, {0, 0, 1}};
    bodies_open();
    plaza_body_def def = body_at(ORIGIN);
    assert_refused(try_body(hull_shape(square, 4), def), PLAZA_ERR_ARGUMENT, "flat hull");
    assert_refused(try_body(hull_shape(square, 1), def), PLAZA_ERR_ARGUMENT, "flat hull");
    assert_refused(try_body(terrain_shape(2, level), def), PLAZA_ERR_ARGUMENT, "mesh");
    assert_refused(try_body(NULL, def), PLAZA_ERR_ARGUMENT, "shape");
    def.density = 0;
    assert_refused(try_body(sphere_shape(1), def), PLAZA_ERR_ARGUMENT, "needs a mass");
    def.type = PLAZA_BODY_STATIC;
    assert_ok(try_body(terrain_shape(2, level), def));
    assert_ok(try_body(hull_shape(square, 2), def));
    plaza_body_id box = add_crate(vec3(1, 1, 1.5F), 0.5F, 1);
    run_for(1);
    assert_near(body_state(box).position.y, 0.25, 0.002);
}

TEST(a_stale_id_cannot_reach_the_body_or_the_joint_that_takes_its_place) {
    plaza_collider_id floor = bodies_open_with_floor();
    plaza_body_id old = add_crate(ORIGIN, 1, 1);
    plaza_joint_id old_joint = add_joint(joint_between(PLAZA_JOINT_FIXED, 0, old, ORIGIN, ORIGIN));
    assert_ok(plaza_body_remove(dynamics, old, NULL));
    plaza_body_id next = add_crate(ORIGIN, 1, 1);
    add_joint(joint_between(PLAZA_JOINT_FIXED, 0, next, ORIGIN, ORIGIN));
    plaza_joint_def def = joint_between(PLAZA_JOINT_FIXED, old, next, ORIGIN, ORIGIN);
    assert_refused(plaza_body_apply_impulse(dynamics, old, vec3(1, 0, 0), NULL, &error), PLAZA_ERR_STALE_ID, "no body");
    assert_refused(plaza_body_remove(dynamics, floor, &error), PLAZA_ERR_STALE_ID, "no body");
    assert_refused(plaza_joint_add(dynamics, &def, NULL, &error), PLAZA_ERR_STALE_ID, "no body");
    assert_refused(plaza_joint_remove(dynamics, old_joint, &error), PLAZA_ERR_STALE_ID, "no joint");
    assert_refused(plaza_dynamics_step_islands(dynamics, (const plaza_body_id[]){next, old}, 2, 0, &error),
                   PLAZA_ERR_STALE_ID, "no body");
}

TEST(a_full_dynamics_says_which_limit_it_has_reached) {
    plaza_dynamics_config config = default_config();
    config.max_bodies = 2;
    config.max_joints = 1;
    bodies_open_with(&config);
    plaza_body_id a = add_crate(ORIGIN, 1, 1), b = add_crate(ORIGIN, 1, 1);
    plaza_joint_def def = joint_between(PLAZA_JOINT_FIXED, a, b, ORIGIN, ORIGIN);
    add_joint(def);
    assert_refused(try_body(sphere_shape(1), body_at(ORIGIN)), PLAZA_ERR_LIMIT, "max_bodies is 2");
    assert_refused(plaza_joint_add(dynamics, &def, NULL, &error), PLAZA_ERR_LIMIT, "max_joints is 1");
    assert_ok(plaza_body_remove(dynamics, a, NULL));
    for (int i = 1; i < 2048; i++) add_box(ORIGIN, vec3_splat(1));
    assert_refused(try_body(sphere_shape(1), body_at(ORIGIN)), PLAZA_ERR_LIMIT, "the world is full");
}

static plaza_status build_everything(const plaza_allocator *allocator, const plaza_rig *rig, plaza_shape *box) {
    plaza_fracture *fracture = NULL;
    plaza_ragdoll *ragdoll = NULL;
    plaza_fracture_def def;
    plaza_fracture_def_defaults(&def, sizeof def);
    def.chunks[0] = def.chunks[1] = 2;
    plaza_status status = plaza_dynamics_create(world, NULL, allocator, &dynamics, NULL);
    if (status == PLAZA_OK) status = plaza_fracture_create(box, &def, allocator, &fracture, NULL);
    if (status == PLAZA_OK) status = plaza_destructible_add(dynamics, fracture, NULL, NULL, NULL, NULL);
    if (status == PLAZA_OK) status = plaza_vehicle_add_kart(dynamics, ORIGIN, 0, 0, NULL, NULL);
    if (status == PLAZA_OK) status = plaza_ragdoll_create(dynamics, rig, NULL, allocator, &ragdoll, NULL);
    plaza_ragdoll_destroy(ragdoll);
    plaza_fracture_release(fracture);
    plaza_dynamics_destroy(dynamics);
    dynamics = NULL;
    return status;
}

TEST(each_allocation_can_fail_without_a_leak) {
    plaza_bone_pose rest[HUMANOID_BONES];
    plaza_rig *rig = humanoid_rig(rest);
    plaza_shape *box = box_shape(vec3_splat(1));
    scene_open(64);
    plaza_status status = PLAZA_ERR_MEMORY;
    for (int64_t failing = 1; status == PLAZA_ERR_MEMORY; failing++) {
        counting_allocator counter;
        counting_allocator_init(&counter, failing);
        status = build_everything(&counter.allocator, rig, box);
        assert_status(status, counter.calls >= failing ? PLAZA_ERR_MEMORY : PLAZA_OK);
        assert_int_equal(counter.live, 0);
    }
    plaza_shape_release(box);
    plaza_rig_release(rig);
}

static plaza_shape *any_shape(plaza_random *random, int kind) {
    if (kind == 0) return sphere_shape(0.5F);
    if (kind == 1) return capsule_shape(0.3F, 1.2F);
    return kind == 2 ? box_shape(vec3_splat(1)) : rock_shape(random, 0.6F);
}

TEST(a_body_that_is_spawned_inside_another_comes_out_gently) {
    plaza_random random = {12};
    for (int round = 0; round < 64; round++) {
        plaza_dynamics_config config = default_config();
        config.gravity = ORIGIN;
        bodies_open_with(&config);
        plaza_body_def def = body_at(ORIGIN);
        def.type = round & 16 ? PLAZA_BODY_STATIC : PLAZA_BODY_DYNAMIC;
        plaza_body_id first = add_body(any_shape(&random, round % 4), def);
        def = body_at(round & 32 ? random_point(&random, 0.2F) : ORIGIN);
        plaza_body_id second = add_body(any_shape(&random, round / 4 % 4), def);
        for (int step = 0; step < 180; step++) {
            plaza_vec3 before = body_state(second).center;
            take_step();
            assert_at(body_state(second).center, before, 2.0 / 60);
            assert_between(vec3_length(body_state(second).velocity), 0, 0.5);
        }
        assert_between(vec3_distance(body_state(first).center, body_state(second).center), 0.3, 2.5);
        assert_int_equal(count_events(PLAZA_BODY_CRUSHED, 0) + count_events(PLAZA_CONTACT_HIT, 0), 0);
    }
}

TEST(a_crowd_in_one_spot_overflows_the_contacts_but_stays_on_the_floor) {
    plaza_dynamics_config config = default_config();
    config.max_bodies = 100;
    bodies_open_with(&config);
    add_box(vec3(0, -1, 0), vec3(200, 2, 200));
    plaza_body_id ids[100];
    for (int i = 0; i < 100; i++) ids[i] = add_crate(vec3(0.001F * (float)i, 0.26F, 0), 0.5F, 10);
    take_step();
    assert_int_equal(count_events(PLAZA_CONTACTS_OVERFLOWED, 0), 1);
    for (int step = 0; step < 300; step++) {
        take_step();
        for (int i = 0; i < 100; i++) assert_between(body_state(ids[i]).position.y, 0.1, 12);
    }
}

TEST(a_body_under_a_press_is_reported_as_crushed_and_its_neighbour_is_unharmed) {
    plaza_random random = {13};
    for (int round = 0; round < 12; round++) {
        const float speeds[] = {0.3F, 2, 10};
        bodies_open();
        add_solid(terrain_shape(16, level), plaza_transform_at(vec3(-8.3F, 0, -8.4F), 0));
        plaza_body_def def = body_at(vec3(0, 2.5F, 0));
        def.type = PLAZA_BODY_KINEMATIC;
        plaza_body_id press = add_body(box_shape(vec3(8, 2, 8)), def),
                      victim = add_body(any_shape(&random, round % 4), body_at(vec3(0, 0.65F, 0)));
        plaza_body_id neighbour = add_crate(vec3(5, 0.5F, 0), 1, 10);
        run_for(1);
        assert_ok(plaza_body_set_velocity(dynamics, press, vec3(0, -speeds[round / 4], 0), ORIGIN, NULL));
        run_for(1.5F / speeds[round / 4]);
        assert_ok(plaza_body_set_velocity(dynamics, press, ORIGIN, ORIGIN, NULL));
        run_for(1);
        assert_int_equal(count_events(PLAZA_BODY_CRUSHED, victim), 1);
        assert_int_equal(body_state(victim).flags, PLAZA_BODY_DISABLED);
        assert_between(body_state(victim).center.y, 0, 0.6);
        assert_at(body_state(neighbour).position, vec3(5, 0.5F, 0), 0.002);
    }
}

TEST(a_body_that_leaves_the_world_is_reported_once_and_can_be_brought_back) {
    plaza_dynamics_config config = default_config();
    config.min.y = -20;
    bodies_open_with(&config);
    add_box(vec3(0, -1, 0), vec3(4, 2, 4));
    plaza_body_id box = add_crate(vec3(5, 0, 0), 1, 1);
    run_for(4);
    assert_int_equal(count_events(PLAZA_BODY_LOST, box), 1);
    assert_int_equal(body_state(box).flags, PLAZA_BODY_DISABLED);
    assert_ok(plaza_body_teleport(dynamics, box, vec3(0, 1, 0), UPRIGHT, NULL));
    assert_ok(plaza_body_set_enabled(dynamics, box, 1, NULL));
    run_for(1);
    assert_at(body_state(box).position, vec3(0, 0.5F, 0), 0.002);
}

/* A float whose magnitude is spread evenly over the powers of ten between two. */
static float any_magnitude(plaza_random *random, float low, float high) {
    return powf(10, plaza_random_range(random, low, high));
}

static void abuse(plaza_random *random, plaza_body_id *ids, uint32_t count) {
    plaza_body_id *id = &ids[plaza_random_below(random, count)], other = ids[plaza_random_below(random, count)];
    plaza_vec3 point = vec3_add(random_point(random, 2), vec3(0, 2, 0)),
               push = random_point(random, any_magnitude(random, -3, 11));
    plaza_body_def def = body_at(point);
    plaza_joint_def joint = joint_between(plaza_random_below(random, 5), other, *id, point, push);
    joint.drive = (plaza_drive){.stiffness = any_magnitude(random, -3, 14), .target = 1};
    def.mass = any_magnitude(random, -6, 9);
    def.type = plaza_random_below(random, 8) ? PLAZA_BODY_DYNAMIC : PLAZA_BODY_KINEMATIC;
    switch (plaza_random_below(random, 8)) {
    case 0: plaza_body_apply_impulse(dynamics, *id, push, &point, NULL); break;
    case 1: plaza_body_apply_force(dynamics, *id, push, &point, NULL); break;
    case 2: plaza_joint_add(dynamics, &joint, NULL, NULL); break;
    case 3: plaza_body_set_enabled(dynamics, *id, other % 2 == 1, NULL); break;
    case 4: plaza_body_teleport(dynamics, *id, point, random_rotation(random), NULL); break;
    case 5: plaza_vehicle_add(dynamics, *id, NULL, NULL); break;
    default: plaza_body_remove(dynamics, *id, NULL); *id = add_body(any_shape(random, (int)(other % 4)), def);
    }
}

TEST(no_abuse_of_some_bodies_makes_nan_or_disturbs_one_that_they_cannot_meet) {
    for (uint64_t seed = 1; seed <= 20; seed++) {
        plaza_random random = {seed};
        plaza_body_id ids[12] = {0};
        bodies_open_with_floor();
        plaza_body_def def = body_at(vec3(0, 0.5F, 0));
        def.collides_with = 2;
        def.flags = PLAZA_BODY_NEVER_SLEEPS;
        add_collider(box_shape(vec3(4, 2, 4)), (plaza_collider){plaza_transform_at(vec3(0, -1, 0), 0), .layer = 1});
        plaza_body_id bystander = add_body(box_shape(vec3_splat(1)), def);
        for (int step = 0; step < 600; step++) {
            abuse(&random, ids, PLAZA_COUNT(ids));
            take_step();
            for (size_t i = 0; i < PLAZA_COUNT(ids); i++) {
                if (!ids[i]) continue;
                plaza_body_state body = body_state(ids[i]);
                assert_true(vec3_is_finite(body.position) && vec3_is_finite(body.velocity) &&
                            vec3_is_finite(body.spin));
            }
        }
        assert_at(body_state(bystander).position, def.position, 0.001);
        assert_int_equal(body_state(bystander).flags, PLAZA_BODY_NEVER_SLEEPS);
    }
}

TEST(a_body_that_is_spawned_in_a_wall_comes_out_by_another_way_than_through_the_floor) {
    for (int round = 0; round < 3; round++) {
        const plaza_vec3 sizes[] = {{1, 3, 20}, {2, 2, 2}, {10, 1, 10}},
                         exits[] = {{0.7F, 0.2F, 0}, {1.2F, 0.2F, 0}, {0.1F, 1.2F, 0}};
        bodies_open_with_floor();
        add_box(vec3(0, sizes[round].y / 2, 0), sizes[round]);
        plaza_body_id crate = add_crate(vec3(0.1F, 0.2F, 0), 0.4F, 10);
        run_for(3);
        assert_at(body_state(crate).position, exits[round], 0.15);
        assert_int_equal(body_state(crate).flags, PLAZA_BODY_ASLEEP);
    }
}

TEST(a_plank_bears_a_crate_but_a_small_box_is_crushed_under_tonnes) {
    bodies_open_with_floor();
    plaza_body_id plank = add_body(box_shape(vec3(1, 0.02F, 0.2F)), body_at(vec3(0, 0.01F, 0))),
                  small = add_crate(vec3(9, 0.1F, 0), 0.2F, 1);
    add_crate(vec3(0, 0.52F, 0), 1, 500);
    add_crate(vec3(9, 1.2F, 0), 2, 10000);
    run_for(4);
    assert_int_equal(body_state(plank).flags, PLAZA_BODY_ASLEEP);
    assert_int_equal(count_events(PLAZA_BODY_CRUSHED, small), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        BODY_TEST(nan_is_refused_by_name_in_every_field_and_call),
        BODY_TEST(a_dynamic_body_needs_a_mass_and_a_volume_but_a_static_one_does_not),
        BODY_TEST(a_stale_id_cannot_reach_the_body_or_the_joint_that_takes_its_place),
        BODY_TEST(a_full_dynamics_says_which_limit_it_has_reached),
        BODY_TEST(each_allocation_can_fail_without_a_leak),
        BODY_TEST(a_body_that_is_spawned_inside_another_comes_out_gently),
        BODY_TEST(a_crowd_in_one_spot_overflows_the_contacts_but_stays_on_the_floor),
        BODY_TEST(a_body_under_a_press_is_reported_as_crushed_and_its_neighbour_is_unharmed),
        BODY_TEST(a_body_that_leaves_the_world_is_reported_once_and_can_be_brought_back),
        BODY_TEST(no_abuse_of_some_bodies_makes_nan_or_disturbs_one_that_they_cannot_meet),
        BODY_TEST(a_body_that_is_spawned_in_a_wall_comes_out_by_another_way_than_through_the_floor),
        BODY_TEST(a_plank_bears_a_crate_but_a_small_box_is_crushed_under_tonnes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
