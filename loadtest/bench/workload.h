/* The scene of the broad-phase and controller benchmarks: boxes on a field of 400 x 400 m, and a crowd that walks over
 * it, seven in ten of them within twenty hot spots. */
#ifndef PLAZA_WORKLOAD_H
#define PLAZA_WORKLOAD_H

#include "loadtest/bench/contenders.h"
#include "sim/base/random.h"
#include "sim/base/vec.h"

enum { PLAZA_WORKLOAD_BOXES = 2000 };
#define PLAZA_WORKLOAD_REACH 200.0F

typedef struct plaza_stroller {
    plaza_vec3 feet, velocity;
    float seconds_left;
    plaza_aabb area;
} plaza_stroller;

typedef struct plaza_workload {
    plaza_random random;
    uint32_t avatar_count;
    plaza_stroller *avatars;
    plaza_bench_box *boxes; /* The fixed ones, and then one for each avatar. */
} plaza_workload;

/* Returns false when out of memory. Either way, plaza_workload_release must follow. */
bool plaza_workload_init(plaza_workload *workload, uint32_t avatars, uint64_t seed);
void plaza_workload_release(plaza_workload *workload);

/* The avatars walk straight through the boxes. */
void plaza_workload_step(plaza_workload *workload, float seconds);

#endif
