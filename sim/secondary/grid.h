/* A spatial hash of points, built afresh in memory that the caller has. */
#ifndef PLAZA_GRID_H
#define PLAZA_GRID_H

#include "sim/base/bit_ops.h"
#include "sim/base/vec.h"

enum { PLAZA_GRID_RUNS = 8, PLAZA_GRID_SPARE = 3 };

typedef struct plaza_grid {
    plaza_vec3 *points;
    uint32_t count;
    float reach;
    uint32_t *starts; /* Room for plaza_grid_starts(count). */
    uint32_t *items;  /* The points' numbers, bucket by bucket. */
    float *axes[3];   /* The points' coordinates in the order of `items`, with room for PLAZA_GRID_SPARE more. */
} plaza_grid;

/* Places in `items`. */
typedef struct plaza_grid_run {
    uint32_t first, end;
} plaza_grid_run;

static inline uint32_t plaza_grid_starts(uint32_t count) {
    return (1U << plaza_bit_width(count)) + 1;
}

/* Hashes the first `count` points. */
void plaza_grid_build(plaza_grid *grid, uint32_t count, float reach);

/* Finds runs that hold each point within reach once, and some other points. Returns how many runs there are. */
uint32_t plaza_grid_near(const plaza_grid *grid, plaza_vec3 point, plaza_grid_run runs[PLAZA_GRID_RUNS]);

/* The number of the nearest point within reach, or UINT32_MAX. */
uint32_t plaza_grid_nearest(const plaza_grid *grid, plaza_vec3 point);

#endif
