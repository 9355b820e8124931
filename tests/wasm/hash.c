/* The playground's hash, for a platform without cmocka. It rewinds once on the way. */
#include <stdlib.h>

#include "tests/support/playground.h"

__attribute__((export_name("playground_hash"))) uint64_t playground_hash(void);
__attribute__((export_name("expected_hash"))) uint64_t expected_hash(void);

uint64_t playground_hash(void) {
    static char saved[1 << 20];
    playground scene;
    playground_open(&scene, NULL);
    for (uint32_t step = 0; step < 500; step++) playground_step(&scene, step);
    uint64_t size = plaza_dynamics_save(scene.dynamics, NULL, 0, saved, sizeof saved);
    for (uint32_t step = 500; step < 600; step++) playground_step(&scene, step);
    if (size > sizeof saved || plaza_dynamics_restore(scene.dynamics, saved, size, NULL) != PLAZA_OK) abort();
    for (uint32_t step = 500; step < PLAYGROUND_STEPS; step++) playground_step(&scene, step);
    uint64_t hash = plaza_dynamics_hash(scene.dynamics);
    playground_close(&scene);
    return hash;
}

uint64_t expected_hash(void) {
    return PLAYGROUND_HASH;
}
