/* The tree's two traversals, written once and compiled for each set of instructions. The file that includes this has
 * defined a row of BVH_WIDTH floats with these operations:
 *
 *     row_load, row_store, row_splat, row_sub, row_mul, row_min, row_max
 *     row_at_most(a, b)                one bit for each lane in which a <= b
 *     row_proxies(children)            one bit for each child that is a proxy
 *     row_gather(out, children, mask)  stores the chosen children side by side, and returns how many they are; it may
 *                                      write a whole row
 */
#ifndef PLAZA_BVH_WALK_H
#define PLAZA_BVH_WALK_H

#include "sim/base/bit_ops.h"
#include "sim/bvh/tree.h"

enum {
    /* Nodes that are taken from the stack together. Their tests do not wait for each other, as a parent's and a
     * child's must. */
    WALK_ABREAST = 4,
    WALK_STACK = (BVH_MAX_HEIGHT * WALK_ABREAST + 1) * BVH_WIDTH,
    WALK_RESULTS = 128,
};

static void walk_overlap(const bvh_node *nodes, const plaza_aabb *bounds, plaza_bvh_collector *collect, void *context) {
    const row min_x = row_splat(bounds->min.x), min_y = row_splat(bounds->min.y), min_z = row_splat(bounds->min.z);
    const row max_x = row_splat(bounds->max.x), max_y = row_splat(bounds->max.y), max_z = row_splat(bounds->max.z);
    uint32_t stack[WALK_STACK], depth = 1, results[WALK_RESULTS + WALK_ABREAST * BVH_WIDTH], found = 0;
    for (uint32_t i = 0; i < WALK_ABREAST; i++) stack[i] = BVH_ROOT;
    while (depth > 0) {
        uint32_t batch[WALK_ABREAST], count = PLAZA_MIN(depth, WALK_ABREAST);
        depth -= count;
        for (uint32_t i = 0; i < WALK_ABREAST; i++) batch[i] = stack[depth + i];
        for (uint32_t i = 0; i < count; i++) {
            const bvh_node *node = &nodes[batch[i]];
            row gap_x = row_max(row_sub(row_load(node->min[0]), max_x), row_sub(min_x, row_load(node->max[0])));
            row gap_y = row_max(row_sub(row_load(node->min[1]), max_y), row_sub(min_y, row_load(node->max[1])));
            row gap_z = row_max(row_sub(row_load(node->min[2]), max_z), row_sub(min_z, row_load(node->max[2])));
            uint32_t touched = row_at_most(row_max(row_max(gap_x, gap_y), gap_z), row_splat(0));
            uint32_t proxies = row_proxies(node->child);
            depth += row_gather(&stack[depth], node->child, touched & ~proxies);
            found += row_gather(&results[found], node->child, touched & proxies);
        }
        if (found < WALK_RESULTS) continue;
        if (!collect(context, results, found)) return;
        found = 0;
    }
    if (found) collect(context, results, found);
}

/* A moving box along one axis: which side of a node it meets first, and from where. */
typedef struct walk_axis {
    row front, back, inverse;
    size_t near_side, far_side; /* Bytes into a node. */
} walk_axis;

static inline walk_axis walk_make_axis(size_t axis, float min, float max, float step) {
    size_t low = offsetof(bvh_node, min) + axis * BVH_WIDTH * sizeof(float);
    size_t high = offsetof(bvh_node, max) + axis * BVH_WIDTH * sizeof(float);
    bool forward = !(step < -1e-20F);
    float inverse = fabsf(step) > 1e-20F ? 1 / step : 1e20F; /* Infinity times zero would be NaN. */
    return (walk_axis){row_splat(forward ? max : min), row_splat(forward ? min : max), row_splat(inverse),
                       forward ? low : high, forward ? high : low};
}

static inline row walk_reaches(const bvh_node *node, size_t side, row from, row inverse) {
    return row_mul(row_sub(row_load((const void *)((const char *)node + side)), from), inverse);
}

static void walk_sweep(const bvh_node *nodes, const plaza_aabb *bounds, plaza_vec3 delta, plaza_bvh_visitor *visit,
                       void *context) {
    const walk_axis x = walk_make_axis(0, bounds->min.x, bounds->max.x, delta.x);
    const walk_axis y = walk_make_axis(1, bounds->min.y, bounds->max.y, delta.y);
    const walk_axis z = walk_make_axis(2, bounds->min.z, bounds->max.z, delta.z);
    uint32_t stack[WALK_STACK], depth = 1;
    for (uint32_t i = 0; i < WALK_ABREAST; i++) stack[i] = BVH_ROOT;
    float reach = 1;
    while (depth > 0) {
        uint32_t batch[WALK_ABREAST], count = PLAZA_MIN(depth, WALK_ABREAST), hits = 0;
        float begins[WALK_ABREAST * BVH_WIDTH];
        depth -= count;
        for (uint32_t i = 0; i < WALK_ABREAST; i++) batch[i] = stack[depth + i];
        for (uint32_t i = 0; i < count; i++) {
            const bvh_node *node = &nodes[batch[i]];
            row first = row_max(row_max(walk_reaches(node, x.near_side, x.front, x.inverse), row_splat(0)),
                                row_max(walk_reaches(node, y.near_side, y.front, y.inverse),
                                        walk_reaches(node, z.near_side, z.front, z.inverse)));
            row last = row_min(row_min(walk_reaches(node, x.far_side, x.back, x.inverse), row_splat(reach)),
                               row_min(walk_reaches(node, y.far_side, y.back, y.inverse),
                                       walk_reaches(node, z.far_side, z.back, z.inverse)));
            uint32_t touched = row_at_most(first, last), proxies = row_proxies(node->child);
            row_store(&begins[i * BVH_WIDTH], first);
            depth += row_gather(&stack[depth], node->child, touched & ~proxies);
            hits |= (touched & proxies) << i * BVH_WIDTH;
        }
        for (; hits; hits &= hits - 1) {
            uint32_t hit = plaza_lowest_bit(hits);
            if (begins[hit] > reach) continue;
            reach = visit(context, nodes[batch[hit / BVH_WIDTH]].child[hit % BVH_WIDTH] & ~BVH_PROXY);
            if (reach < 0) return;
        }
    }
}

#endif
