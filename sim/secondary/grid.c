#include "sim/secondary/grid.h"

#include <string.h>

#include "sim/base/quad.h"

#define FAR 65536.0F /* Cells from the origin, beyond which all points share a cell. */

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

void plaza_grid_build(plaza_grid *grid, uint32_t count, float reach) {
    grid->count = count;
    grid->reach = reach;
    uint32_t starts = plaza_grid_starts(count);
    memset(grid->starts, 0, starts * sizeof *grid->starts);
    for (uint32_t i = 0; i < count; i++) grid->starts[bucket_at(grid, grid->points[i])]++;
    for (uint32_t i = 1; i < starts; i++) grid->starts[i] += grid->starts[i - 1];
    for (uint32_t i = 0; i < count + PLAZA_GRID_SPARE; i++) {
        uint32_t place = i < count ? --grid->starts[bucket_at(grid, grid->points[i])] : i;
        if (i < count) grid->items[place] = i;
        for (int axis = 0; axis < 3; axis++) {
            grid->axes[axis][place] = i < count ? vec3_axis(grid->points[i], axis) : INFINITY;
        }
    }
}

uint32_t plaza_grid_near(const plaza_grid *grid, plaza_vec3 point, plaza_grid_run runs[PLAZA_GRID_RUNS]) {
    plaza_vec3 low = vec3_sub(point, vec3_splat(grid->reach));
    uint32_t x = cell_of(grid, low.x), y = cell_of(grid, low.y), z = cell_of(grid, low.z), count = 0;
    for (uint32_t i = 0; i < PLAZA_GRID_RUNS; i++) {
        const uint32_t *start = &grid->starts[bucket_of(grid, x + (i & 1), y + (i >> 1 & 1), z + (i >> 2))];
        bool fresh = start[0] != start[1];
        for (uint32_t earlier = 0; fresh && earlier < count; earlier++) fresh = runs[earlier].first != start[0];
        if (fresh) runs[count++] = (plaza_grid_run){start[0], start[1]};
    }
    return count;
}

/* Tests four points at a time, so it may read a little beyond a run's end. */
uint32_t plaza_grid_nearest(const plaza_grid *grid, plaza_vec3 point) {
    const quad target[3] = {quad_splat(point.x), quad_splat(point.y), quad_splat(point.z)};
    plaza_grid_run runs[PLAZA_GRID_RUNS];
    uint32_t best = UINT32_MAX;
    float least = grid->reach * grid->reach;
    for (uint32_t run = plaza_grid_near(grid, point, runs); run--;) {
        for (uint32_t place = runs[run].first; place < runs[run].end; place += 4) {
            quad squared = quad_splat(0);
            for (int axis = 0; axis < 3; axis++) {
                quad way = quad_sub(quad_load(grid->axes[axis] + place), target[axis]);
                squared = quad_add(squared, quad_mul(way, way));
            }
            if (!quad_at_most(squared, quad_splat(least))) continue;
            float each[4];
            quad_store(each, squared);
            for (uint32_t i = 0; i < 4; i++) {
                best = each[i] < least ? place + i : best;
                least = PLAZA_MIN(each[i], least);
            }
        }
    }
    return best == UINT32_MAX ? best : grid->items[best];
}
