/* The same bits after a restore, and for an island by itself. */
#include <plaza/vehicle.h>

#include "tests/support/bodies.h"
#include "tests/support/playground.h"

static char saved[1 << 20];

static uint64_t save(plaza_dynamics *from, const plaza_body_id *ids, uint32_t count) {
    uint64_t size = plaza_dynamics_save(from, ids, count, saved, sizeof saved);
    REQUIRE(size <= sizeof saved);
    return size;
}

static uint64_t play(playground *scene, uint32_t from, uint32_t to) {
    for (uint32_t step = from; step < to; step++) playground_step(scene, step);
    return plaza_dynamics_hash(scene->dynamics);
}

TEST(a_restored_playground_goes_on_to_the_same_hash_and_so_does_another_one) {
    playground scene, other;
    playground_open(&scene, NULL);
    playground_open(&other, NULL);
    uint64_t then = play(&scene, 0, 500), size = save(scene.dynamics, NULL, 0);
    play(&scene, 500, 700); /* The wall breaks. */
    for (playground *each = &scene; each; each = each == &scene ? &other : NULL) {
        assert_ok(plaza_dynamics_restore(each->dynamics, saved, size, NULL));
        assert_int_equal(plaza_dynamics_hash(each->dynamics), then);
        assert_int_equal(play(each, 500, PLAYGROUND_STEPS), PLAYGROUND_HASH);
        playground_close(each);
    }
}

TEST(rewinding_at_any_step_changes_nothing) {
    playground scene;
    playground_open(&scene, NULL);
    play(&scene, 0, 301);
    for (uint32_t step = 301; step < PLAYGROUND_STEPS; step++) {
        if (step % 7 == 0) {
            uint64_t size = save(scene.dynamics, NULL, 0);
            play(&scene, step, step + 3);
            assert_ok(plaza_dynamics_restore(scene.dynamics, saved, size, NULL));
        }
        playground_step(&scene, step);
    }
    assert_int_equal(plaza_dynamics_hash(scene.dynamics), PLAYGROUND_HASH);
    playground_close(&scene);
}

enum { HEAPS = 5, HEAP = 8 };

/* Each heap is on a tray of its own that hangs from springs, so it stays one island. Their bodies' numbers interleave.
 */
static void add_heaps(plaza_body_id ids[HEAPS][HEAP]) {
    plaza_random random = {9};
    bodies_open_with_floor();
    for (int i = 0; i < HEAP; i++) {
        for (int heap = 0; heap < HEAPS; heap++) {
            plaza_vec3 foot = vec3(20 * (float)heap, 1, 0);
            plaza_body_def def = body_at(vec3_add(foot, vec3(0.1F * (float)i, 0.5F * (float)i, 0)));
            def.material.rolling_resistance = heap % 2 ? 0.1F : 0;
            def.material.restitution = heap == 2 ? 0.3F : 0;
            ids[heap][i] = add_body(i ? rock_shape(&random, 0.3F) : box_shape(vec3(8, 0.3F, 8)), def);
            plaza_joint_def joint = joint_between(i ? PLAZA_JOINT_DISTANCE : (uint32_t)heap % 4, i ? ids[heap][0] : 0,
                                                  ids[heap][i], foot, vec3(0, 1, 0));
            joint.anchors[1] = def.position;
            joint.collides = 1;
            joint.drive = (plaza_drive){.stiffness = i ? 20 : 1e6F, .damping = i ? 0 : 1e5F};
            add_joint(joint);
        }
    }
}

TEST(an_island_that_is_stepped_alone_gives_the_bits_of_a_whole_step_and_moves_no_other) {
    plaza_body_id ids[HEAPS][HEAP];
    add_heaps(ids);
    run_for(0.4F);
    uint64_t size = save(dynamics, NULL, 0);
    run_for(3);
    uint64_t whole = plaza_dynamics_hash(dynamics);
    assert_ok(plaza_dynamics_restore(dynamics, saved, size, NULL));
    for (int heap = 0; heap < HEAPS; heap++) {
        plaza_vec3 last = body_state(ids[HEAPS - 1][HEAP - 1]).position;
        for (int step = 0; step < 180; step++) {
            assert_ok(plaza_dynamics_step_islands(dynamics, &ids[heap][3], 1, 0, NULL));
        }
        assert_int_equal(vec3_equal(body_state(ids[HEAPS - 1][HEAP - 1]).position, last), heap < HEAPS - 1);
    }
    assert_int_equal(plaza_dynamics_hash(dynamics), whole);
}

TEST(a_slow_body_far_from_the_origin_moves_and_is_rewound_with_what_its_position_cannot_show) {
    plaza_random random = {21};
    for (uint32_t round = 0; round < 12; round++) {
        plaza_dynamics_config config = default_config();
        config.gravity = ORIGIN;
        config.can_sleep = 0;
        bodies_open_with(&config);
        float far = round % 4 < 2 ? 1100 : -15000, ulp = round % 4 < 2 ? 0.000123F : 0.00098F;
        plaza_body_def def = body_at(vec3(far, fabsf(far), far));
        def.type = round % 2 ? PLAZA_BODY_KINEMATIC : PLAZA_BODY_DYNAMIC;
        def.velocity =
            vec3(plaza_random_range(&random, 0.0005F, 0.0015F), -0.001F, plaza_random_range(&random, -0.1F, 0.1F));
        plaza_body_id ball = add_body(sphere_shape(0.1F), def);
        run_for(1.3F);
        static char bytes[1024];
        uint64_t size = plaza_dynamics_save(dynamics, NULL, 0, bytes, sizeof bytes);
        run_for(8.7F);
        assert_at(vec3_sub(body_state(ball).position, def.position), vec3_scale(def.velocity, 10), ulp);
        uint64_t hash = plaza_dynamics_hash(dynamics);
        assert_ok(plaza_dynamics_restore(dynamics, bytes, size, NULL));
        run_for(8.7F);
        assert_int_equal(plaza_dynamics_hash(dynamics), hash);
    }
}

TEST(an_island_is_saved_by_itself_and_can_be_replayed_while_the_rest_go_on) {
    plaza_body_id ids[HEAPS][HEAP];
    add_heaps(ids);
    run_for(2);
    uint64_t expected = plaza_dynamics_hash(dynamics);
    add_heaps(ids);
    run_for(1);
    uint64_t size = save(dynamics, &ids[1][5], 1);
    assert_between(size, 1000, (double)plaza_dynamics_save(dynamics, NULL, 0, NULL, 0) * 0.34);
    assert_ok(plaza_body_apply_impulse(dynamics, ids[1][5], vec3(40, 90, 0), NULL, NULL));
    run_for(1);
    assert_int_not_equal(plaza_dynamics_hash(dynamics), expected);
    assert_ok(plaza_dynamics_restore(dynamics, saved, size, NULL));
    for (int step = 0; step < 60; step++) assert_ok(plaza_dynamics_step_islands(dynamics, ids[1], 1, 0, NULL));
    assert_int_equal(plaza_dynamics_hash(dynamics), expected);
}

TEST(an_island_that_is_stepped_alone_takes_along_what_it_runs_into) {
    plaza_body_id kart = 0;
    bodies_open_with_floor();
    plaza_body_id crate = add_crate(vec3(0, 0.3F, 5), 0.6F, 10);
    assert_ok(plaza_vehicle_add_kart(dynamics, ORIGIN, 0, 0, &kart, NULL));
    run_for(2);
    uint64_t size = save(dynamics, &kart, 1);
    assert_ok(plaza_vehicle_drive(dynamics, kart, &(plaza_vehicle_input){.throttle = 1}, NULL));
    for (int step = 0; step < 120; step++) assert_ok(plaza_dynamics_step_islands(dynamics, &kart, 1, 0, NULL));
    assert_between(body_state(crate).position.z, 8, 20);
    assert_ok(plaza_dynamics_restore(dynamics, saved, size, NULL));
    run_for(4);
    assert_at(body_state(kart).position, ORIGIN, 0.05);
    assert_int_equal(body_state(crate).flags, PLAZA_BODY_ASLEEP);
}

TEST(a_state_that_is_damaged_or_whose_bodies_are_gone_is_refused_and_changes_nothing) {
    plaza_body_id ids[HEAPS][HEAP];
    plaza_error error;
    add_heaps(ids);
    run_for(1);
    uint64_t size = save(dynamics, NULL, 0);
    run_for(0.1F);
    uint64_t hash = plaza_dynamics_hash(dynamics);
    for (uint64_t at = 0; at < size; at += 97) {
        saved[at] ^= 1;
        assert_status(plaza_dynamics_restore(dynamics, saved, size, NULL), PLAZA_ERR_ARGUMENT);
        saved[at] ^= 1;
        assert_status(plaza_dynamics_restore(dynamics, saved, at, NULL), PLAZA_ERR_ARGUMENT);
    }
    assert_int_equal(plaza_dynamics_hash(dynamics), hash);
    assert_ok(plaza_body_remove(dynamics, ids[4][7], NULL));
    hash = plaza_dynamics_hash(dynamics);
    assert_status(plaza_dynamics_restore(dynamics, saved, size, &error), PLAZA_ERR_STALE_ID);
    assert_contains(error.message, "is gone");
    assert_int_equal(plaza_dynamics_hash(dynamics), hash);
}

TEST(a_restored_body_notices_the_obstacles_that_have_changed_since) {
    for (int change = 0; change < 3; change++) {
        bodies_open_with_floor();
        plaza_body_def def = body_at(vec3(0, 1, 0));
        def.type = PLAZA_BODY_KINEMATIC;
        plaza_collider_id table =
            change == 1 ? add_body(box_shape(vec3_splat(2)), def) : add_box(def.position, vec3_splat(2));
        plaza_body_id box = add_crate(vec3(0, 2.25F, 0), 0.5F, 5);
        run_for(1);
        uint64_t size = save(dynamics, &box, 1);
        if (change == 0) assert_ok(plaza_world_remove(world, table, NULL));
        if (change == 1) assert_ok(plaza_body_teleport(dynamics, table, vec3(9, 1, 0), UPRIGHT, NULL));
        if (change == 2) add_box(vec3(0.6F, 3, 0), vec3(1, 2, 4));
        run_for(1);
        assert_ok(plaza_dynamics_restore(dynamics, saved, size, NULL));
        run_for(2);
        assert_at(body_state(box).position, change == 2 ? vec3(-0.15F, 2.25F, 0) : vec3(0, 0.25F, 0), 0.02);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        BODY_TEST(a_restored_playground_goes_on_to_the_same_hash_and_so_does_another_one),
        BODY_TEST(rewinding_at_any_step_changes_nothing),
        BODY_TEST(an_island_that_is_stepped_alone_gives_the_bits_of_a_whole_step_and_moves_no_other),
        BODY_TEST(a_slow_body_far_from_the_origin_moves_and_is_rewound_with_what_its_position_cannot_show),
        BODY_TEST(an_island_is_saved_by_itself_and_can_be_replayed_while_the_rest_go_on),
        BODY_TEST(an_island_that_is_stepped_alone_takes_along_what_it_runs_into),
        BODY_TEST(a_state_that_is_damaged_or_whose_bodies_are_gone_is_refused_and_changes_nothing),
        BODY_TEST(a_restored_body_notices_the_obstacles_that_have_changed_since),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
