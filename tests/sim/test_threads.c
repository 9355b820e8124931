/* Queries and controllers on many threads at once. The preset `threads` runs this under ThreadSanitizer. */
#include <pthread.h>

#include <plaza/controller.h>

#include "sim/base/bit_ops.h"
#include "tests/support/scene.h"

enum { THREADS = 4, ROUNDS = 5, MOVERS = 200 };

typedef struct asker {
    plaza_controller *controller;
    uint64_t digest;
    uint32_t hits;
} asker;

static float hills(float x, float z) {
    return sinf(x / 3) * cosf(z / 4);
}

static void *ask(void *context) {
    asker *self = context;
    plaza_random random = {7};
    for (int64_t i = 0; i < 400; i++) {
        plaza_vec3 at = vec3_add(vec3(20, 2, 20), random_point(&random, 4)), delta = random_point(&random, 10);
        plaza_probe probe =
            i % 2 ? plaza_probe_sphere(at, 0.7F) : plaza_probe_box(at, random_rotation(&random), vec3(1, 2, 1));
        plaza_filter filter = {.time_us = i * 10000};
        struct {
            plaza_hit hits[10];
            plaza_controller_state state;
        } seen = {0};
        self->hits += (uint32_t)plaza_world_cast(world, &probe, delta, &filter, &seen.hits[0]);
        self->hits += (uint32_t)plaza_world_cast_any(world, &probe, delta, &filter);
        self->hits += (uint32_t)plaza_world_closest_point(world, at, 50, &filter, &seen.hits[1]);
        self->hits += plaza_world_cast_all(world, &probe, delta, &filter, &seen.hits[2], 4);
        self->hits += plaza_world_penetration(world, &probe, &filter, &seen.hits[6], 4);
        self->hits += plaza_world_overlap(world, &probe, &filter, NULL, 0);
        plaza_controller_step(self->controller, world, delta, i % 50 == 0, 0.01F, filter.time_us, NULL);
        plaza_controller_get_state(self->controller, &seen.state, sizeof seen.state);
        self->digest = self->digest * 31 + plaza_hash(&seen, sizeof seen);
    }
    return NULL;
}

TEST(threads_get_the_same_answers_between_updates_and_allocate_nothing) {
    counting_allocator counter;
    counting_allocator_init(&counter, 0);
    assert_ok(plaza_world_create(MOVERS + 2, &counter.allocator, &world, NULL));
    plaza_random random = {1};
    add_solid(terrain_shape(40, hills), transform_identity());
    plaza_collider_id group = add_group(vec3(0, 0, 0)), movers[MOVERS];
    const plaza_keyframe path[] = {{0}, {9000, 0, {0, 0, 0}, 2 * PLAZA_PI}};
    assert_ok(plaza_world_set_motion(world, group, vec3(20, 0, 20), path, 2, NULL));
    for (int i = 0; i < MOVERS; i++) {
        movers[i] =
            add_collider(capsule_shape(0.3F, 1.8F), (plaza_collider){transform_identity(), .owner = i % 4 ? 0 : group});
    }
    asker askers[THREADS] = {0};
    for (int i = 0; i < THREADS; i++) {
        assert_ok(plaza_controller_create(NULL, NULL, &askers[i].controller, NULL));
        assert_ok(plaza_controller_place(askers[i].controller, vec3(20, 2, 20), NULL));
    }
    int64_t calls = counter.calls;
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < MOVERS; i++) move_to(movers[i], vec3_add(vec3(20, 2, 20), random_point(&random, 10)));
        pthread_t threads[THREADS];
        for (int i = 0; i < THREADS; i++) assert_int_equal(pthread_create(&threads[i], NULL, ask, &askers[i]), 0);
        for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    }
    assert_int_equal(counter.calls, calls);
    assert_true(askers[0].hits > 5000);
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(askers[i].digest, askers[0].digest);
        plaza_controller_destroy(askers[i].controller);
    }
    scene_close(NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENE_TEST(threads_get_the_same_answers_between_updates_and_allocate_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
