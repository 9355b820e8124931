#include "sim/secondary/grid.h"

#include <string.h>

#define FAR 65536.0F /* Cells from the origin, beyond which all are one. */

/* A cell is twice the reach wide, so two along each axis hold everything within reach of a point. */
static uint32_t cell_of(const plaza_grid *grid, float coordinate) {
    return (uint32_t)(plaza_clampf(coordinate * (0.5F / grid->reach), -FAR, FAR) + FAR);
}

static uint32_t bucket_of(const plaza_grid *grid, uint32_t x, uint32_t y, uint32_t z) {
    uint32_t mixed = x * 0x9E3779B1U ^ y * 0x85EBCA77U ^ z * 0xC2B2AE3DU;
    return (mixed ^ mixed >> 16) & (plaza_grid_starts(grid->count) - 2);
}

static uint32_t bucket_at(const plaza_grid *grid, plaza_vec3 point) {
    return bucket_of(grid, cell_of(grid, point.x), cell_of(grid, point.y), cell_of(grid, point.z));
}

void plaza_grid_build(const plaza_grid *grid) {
    uint32_t starts = plaza_grid_starts(grid->count);
    memset(grid->starts, 0, starts * sizeof *grid->starts);
    for (uint32_t i = 0; i < grid->count; i++) grid->starts[bucket_at(grid, grid->points[i])]++;
    for (uint32_t i = 1; i < starts; i++) grid->starts[i] += grid->starts[i - 1];
    for (uint32_t i = 0; i < grid->count; i++) grid->items[--grid->starts[bucket_at(grid, grid->points[i])]] = i;
}

uint32_t plaza_grid_near(const plaza_grid *grid, plaza_vec3 point, plaza_grid_run runs[PLAZA_GRID_RUNS]) {
    plaza_vec3 low = vec3_sub(point, vec3_splat(grid->reach));
    uint32_t x = cell_of(grid, low.x), y = cell_of(grid, low.y), z = cell_of(grid, low.z), count = 0;
    for (uint32_t i = 0; i < PLAZA_GRID_RUNS; i++) {
        const uint32_t *start = &grid->starts[bucket_of(grid, x + (i & 1), y + (i >> 1 & 1), z + (i >> 2))];
        plaza_grid_run run = {grid->items + start[0], grid->items + start[1]};
        bool fresh = run.items != run.end;
        for (uint32_t earlier = 0; earlier < count; earlier++) fresh &= runs[earlier].items != run.items;
        if (fresh) runs[count++] = run;
    }
    return count;
}
