/* The same bits on every path. scripts/test-arm64 and scripts/test-wasm check the same hash elsewhere. */
#include "sim/dynamics/state.h"
#include "tests/support/checks.h"
#include "tests/support/playground.h"

TEST(the_playground_comes_to_its_hash_with_every_set_of_instructions_and_allocates_nothing) {
    for (uint32_t set = 0;; set++) {
        playground scene;
        counting_allocator counter;
        counting_allocator_init(&counter, 0);
        playground_open(&scene, &counter.allocator);
        const char *name = plaza_solver_use_instructions(&scene.dynamics->solver, set);
        plaza_bvh_use_instructions(scene.dynamics->tree.bvh, set);
        int64_t calls = counter.calls;
        if (name) {
            print_message("%s\n", name);
            for (uint32_t step = 0; step < PLAYGROUND_STEPS; step++) playground_step(&scene, step);
            assert_int_equal(plaza_dynamics_hash(scene.dynamics), PLAYGROUND_HASH);
            assert_int_equal(counter.calls, calls);
            assert_between(scene.event_counts[PLAZA_PIECE_BROKE_OFF], 3, INFINITY);
            assert_int_equal(scene.event_counts[PLAZA_JOINT_BROKE], 1);
        }
        playground_close(&scene);
        assert_int_equal(counter.live, 0);
        if (!name) break;
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_playground_comes_to_its_hash_with_every_set_of_instructions_and_allocates_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
