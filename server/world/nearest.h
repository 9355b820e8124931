/* Finds the points nearest to a position, at a cost that does not grow when the points cluster. It is a k-d tree that
 * is rebuilt whole, which is cheaper than keeping it up to date. */
#ifndef PLAZA_WORLD_NEAREST_H
#define PLAZA_WORLD_NEAREST_H

#include "sim/base/vec.h"

typedef struct plaza_nearest plaza_nearest;

typedef struct plaza_neighbour {
    uint32_t id;
    float squared; /* The squared distance, roughly. */
} plaza_neighbour;

typedef struct plaza_neighbours {
    const plaza_neighbour *list; /* Nearest first, to within 3% of the distance. */
    uint32_t count;
    uint32_t clear; /* This many are clearly nearer than every point that was left out. */
} plaza_neighbours;

/* Returns NULL when out of memory. */
plaza_nearest *plaza_nearest_create(const plaza_allocator *allocator, uint32_t capacity);
void plaza_nearest_destroy(plaza_nearest *nearest);

void plaza_nearest_clear(plaza_nearest *nearest);
void plaza_nearest_add(plaza_nearest *nearest, uint32_t id, plaza_vec3 position);
void plaza_nearest_build(plaza_nearest *nearest);

/* The elements of scratch that a search needs. Its two halves are swapped with each sort. */
#define PLAZA_NEAREST_SCRATCH(max_wanted) (2 * (2 * (max_wanted) + 48))

/* Finds the `wanted` nearest points within `radius`. The result lies in `scratch`, of PLAZA_NEAREST_SCRATCH(wanted).
 * `hint` starts at 0, remembers how far the last search had to look, and affects only the speed. */
plaza_neighbours plaza_nearest_find(const plaza_nearest *nearest, plaza_neighbour *scratch, plaza_vec3 center,
                                    float radius, uint32_t wanted, float *hint);

/* Sorts by `squared`, as roughly as a search does. It may change `list`. */
void plaza_neighbours_sort(plaza_neighbour *list, uint32_t count, plaza_neighbour *sorted);

#endif
