/* A spatial hash of points, built afresh in memory that the caller has. */
#ifndef PLAZA_GRID_H
#define PLAZA_GRID_H

#include "sim/base/bit_ops.h"
#include "sim/base/vec.h"

enum { PLAZA_GRID_RUNS = 8 };

typedef struct plaza_grid {
    const plaza_vec3 *points;
    uint32_t count;
    float reach;
    uint32_t *starts, *items; /* Room for plaza_grid_starts(count), and for count. */
} plaza_grid;

typedef struct plaza_grid_run {
    const uint32_t *items, *end;
} plaza_grid_run;

static inline uint32_t plaza_grid_starts(uint32_t count) {
    return (1U << plaza_bit_width(count)) + 1;
}

void plaza_grid_build(const plaza_grid *grid);

/* Finds runs of the points' numbers that hold each one within reach once, and some others. Returns how many. */
uint32_t plaza_grid_near(const plaza_grid *grid, plaza_vec3 point, plaza_grid_run runs[PLAZA_GRID_RUNS]);

#endif
