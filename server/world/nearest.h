/* Finds the points nearest to a place, at a cost that does not grow when they all crowd together.
 * It is a k-d tree that is rebuilt whole, which is cheaper than keeping one up to date. */
#ifndef PLAZA_WORLD_NEAREST_H
#define PLAZA_WORLD_NEAREST_H

#include "sim/base/vec.h"

typedef struct plaza_nearest plaza_nearest;

typedef struct plaza_neighbour {
    uint32_t id;
    float squared; /* The distance, roughly. */
} plaza_neighbour;

typedef struct plaza_neighbours {
    const plaza_neighbour *list; /* Nearest first, to within 3% of the distance. Valid until the next search. */
    uint32_t count;
    uint32_t clear; /* This many are clearly nearer than every point that was left out. */
} plaza_neighbours;

/* Returns NULL when out of memory. */
plaza_nearest *plaza_nearest_create(const plaza_allocator *allocator, uint32_t capacity, uint32_t max_wanted);
void plaza_nearest_destroy(plaza_nearest *nearest);

void plaza_nearest_clear(plaza_nearest *nearest);
void plaza_nearest_add(plaza_nearest *nearest, uint32_t id, plaza_vec3 position);
void plaza_nearest_build(plaza_nearest *nearest);

/* The `wanted` nearest points within `radius`. `hint` remembers how far the last search from here had to look, and
 * starts at 0. It affects the speed only. */
plaza_neighbours plaza_nearest_find(plaza_nearest *nearest, plaza_vec3 center, float radius, uint32_t wanted,
                                    float *hint);

#endif
