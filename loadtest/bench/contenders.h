/* What a library must offer to take part in a benchmark. Jolt and Bullet are C++, and are there only if they were found
 * when the build was configured. */
#ifndef PLAZA_CONTENDERS_H
#define PLAZA_CONTENDERS_H

#include <plaza/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct plaza_bench_box {
    plaza_vec3 min, max;
} plaza_bench_box;

typedef struct plaza_broad_phase {
    /* The first `fixed` boxes never move. Returns NULL on failure. */
    void *(*create)(const plaza_bench_box *boxes, uint32_t fixed, uint32_t count);
    void (*destroy)(void *self);
    /* Whatever must come before an update but is not the tree's own work. It is not timed, and may be NULL. */
    void (*prepare)(void *self, const plaza_bench_box *boxes);
    /* Moves every box that can, and does the tree's upkeep. */
    void (*update)(void *self, const plaza_bench_box *boxes);
    /* These write the numbers of all the boxes that may be touched, and return how many they are. */
    uint32_t (*overlap)(void *self, const plaza_bench_box *box, uint32_t *found);
    uint32_t (*ray)(void *self, plaza_vec3 origin, plaza_vec3 delta, uint32_t *found);
} plaza_broad_phase;

/* Capsules of 0.3 by 1.8 m with gravity, steps of 0.3 m, slopes of 45 degrees and ground snap, among solid boxes. */
typedef struct plaza_characters {
    void *(*create)(const plaza_bench_box *boxes, uint32_t box_count, const plaza_vec3 *feet, uint32_t count);
    void (*destroy)(void *self);
    /* Steps them all, and writes where their feet are. */
    void (*step)(void *self, const plaza_vec3 *velocities, float seconds, plaza_vec3 *feet);
} plaza_characters;

extern const plaza_broad_phase plaza_own_broad_phase, plaza_jolt_broad_phase, plaza_bullet_broad_phase;
extern const plaza_characters plaza_own_characters, plaza_jolt_characters;

#ifdef __cplusplus
}
#endif

#endif
