#include "sim/bvh/bvh.h"

#include "sim/base/alloc.h"
#include "sim/base/bit_ops.h"
#include "sim/base/quad.h"
#include "sim/bvh/tree.h"

enum {
    HEIGHT_SLACK = 1,               /* Levels beyond a fresh build's bound that insertions may add. */
    MAX_HEIGHT = 32 + HEIGHT_SLACK, /* So no tree is taller than this. */
};
#define COST_DRIFT 1.2F

plaza_bvh *plaza_bvh_create(const plaza_allocator *allocator, uint32_t capacity) {
    plaza_bvh *bvh = plaza_alloc(allocator, 1, sizeof *bvh);
    if (!bvh) return NULL;
    bvh->allocator = plaza_allocator_copy(allocator);
    bvh->nodes = plaza_alloc(allocator, (size_t)capacity + 1, sizeof *bvh->nodes);
    bvh->proxy_place = plaza_alloc(allocator, capacity, sizeof *bvh->proxy_place);
    bvh->scratch = plaza_alloc(allocator, capacity, sizeof *bvh->scratch);
    bvh->nodes_used = 1;
    if (bvh->nodes && bvh->proxy_place && bvh->scratch) return bvh;
    plaza_bvh_destroy(bvh);
    return NULL;
}

void plaza_bvh_destroy(plaza_bvh *bvh) {
    if (!bvh) return;
    plaza_free(&bvh->allocator, bvh->nodes);
    plaza_free(&bvh->allocator, bvh->proxy_place);
    plaza_free(&bvh->allocator, bvh->scratch);
    plaza_free(&bvh->allocator, bvh);
}

static plaza_aabb node_bounds(const bvh_node *node) {
    plaza_aabb bounds = aabb_empty();
    for (uint32_t lane = 0; lane < node->lanes; lane++) bounds = aabb_union(bounds, bvh_lane_bounds(node, lane));
    return bounds;
}

static uint32_t parent_of(const plaza_bvh *bvh, uint32_t index) {
    return bvh->nodes[index].place / BVH_WIDTH;
}

static void refit(plaza_bvh *bvh, uint32_t index) {
    for (; index != BVH_ROOT; index = parent_of(bvh, index)) {
        const bvh_node *node = &bvh->nodes[index];
        bvh_set_lane(bvh, parent_of(bvh, index), node->place % BVH_WIDTH, index, node_bounds(node));
    }
}

void plaza_bvh_rebuild(plaza_bvh *bvh) {
    plaza_bvh_rebuild_subtree(bvh, BVH_ROOT);
    bvh->built_cost = plaza_bvh_cost(bvh);
    bvh->changes = 0;
}

/* Measuring the cost takes a pass over the tree, so it is done once in a number of changes that grows with the tree. */
static void count_change(plaza_bvh *bvh) {
    if (++bvh->changes < bvh->nodes[BVH_ROOT].proxies / 4 + BVH_WIDTH) return;
    bvh->changes = 0;
    if (plaza_bvh_cost(bvh) > bvh->built_cost * COST_DRIFT) plaza_bvh_rebuild(bvh);
}

/* Rebuilds the lowest ancestor that is too tall for what it holds, as a scapegoat tree does. */
static void limit_height(plaza_bvh *bvh, uint32_t index) {
    for (uint32_t height = 1;; height++, index = parent_of(bvh, index)) {
        if (height > plaza_bit_width(bvh->nodes[index].proxies) + HEIGHT_SLACK) {
            plaza_bvh_rebuild_subtree(bvh, index);
            return;
        }
        if (index == BVH_ROOT) return;
    }
}

/* The lane that would add the least area to the tree by taking in `bounds`. */
static uint32_t cheapest_lane(const bvh_node *node, plaza_aabb bounds) {
    uint32_t best = 0;
    float best_cost = INFINITY;
    for (uint32_t lane = 0; lane < node->lanes; lane++) {
        plaza_aabb present = bvh_lane_bounds(node, lane);
        float cost = aabb_area(aabb_union(present, bounds));
        if (!(node->child[lane] & BVH_PROXY)) cost -= aabb_area(present); /* A proxy would need a new node. */
        if (cost < best_cost) {
            best = lane;
            best_cost = cost;
        }
    }
    return best;
}

/* Gives the proxy in this lane a node of its own, in the same place, and returns that node. */
static uint32_t push_down(plaza_bvh *bvh, uint32_t index, uint32_t lane) {
    plaza_aabb bounds = bvh_lane_bounds(&bvh->nodes[index], lane);
    uint32_t below = bvh_take_node(bvh);
    bvh->nodes[below].lanes = bvh->nodes[below].proxies = 1;
    bvh_set_lane(bvh, below, 0, bvh->nodes[index].child[lane], bounds);
    bvh_set_lane(bvh, index, lane, below, bounds);
    return below;
}

void plaza_bvh_insert(plaza_bvh *bvh, uint32_t proxy, plaza_aabb bounds) {
    uint32_t index = BVH_ROOT;
    while (++bvh->nodes[index].proxies, bvh->nodes[index].lanes == BVH_WIDTH) {
        uint32_t lane = cheapest_lane(&bvh->nodes[index], bounds), child = bvh->nodes[index].child[lane];
        index = child & BVH_PROXY ? push_down(bvh, index, lane) : child;
    }
    bvh_set_lane(bvh, index, bvh->nodes[index].lanes++, proxy | BVH_PROXY, bounds);
    refit(bvh, index);
    limit_height(bvh, index);
    count_change(bvh);
}

void plaza_bvh_move(plaza_bvh *bvh, uint32_t proxy, plaza_aabb bounds) {
    uint32_t place = bvh->proxy_place[proxy];
    bvh_set_lane(bvh, place / BVH_WIDTH, place % BVH_WIDTH, proxy | BVH_PROXY, bounds);
    refit(bvh, place / BVH_WIDTH);
    count_change(bvh);
}

void plaza_bvh_remove(plaza_bvh *bvh, uint32_t proxy) {
    uint32_t index = bvh->proxy_place[proxy] / BVH_WIDTH, lane = bvh->proxy_place[proxy] % BVH_WIDTH;
    bvh_node *node = &bvh->nodes[index];
    for (uint32_t above = index;; above = parent_of(bvh, above)) {
        bvh->nodes[above].proxies--;
        if (above == BVH_ROOT) break;
    }
    uint32_t last = --node->lanes;
    bvh_set_lane(bvh, index, lane, node->child[last], bvh_lane_bounds(node, last));
    if (node->lanes == 1 && index != BVH_ROOT) {
        uint32_t parent = parent_of(bvh, index);
        bvh_set_lane(bvh, parent, node->place % BVH_WIDTH, node->child[0], bvh_lane_bounds(node, 0));
        bvh_release_node(bvh, index);
        index = parent;
    }
    refit(bvh, index);
    count_change(bvh);
}

/* A moving box, reduced to a ray against boxes that are widened by its size. */
typedef struct sweep {
    quad min[3], max[3], inverse[3];
} sweep;

/* One bit for each lane that is touched. `begins` gets the fraction of the sweep at which that happens. */
static uint32_t touched_lanes(const bvh_node *node, const sweep *ray, float begins[BVH_WIDTH]) {
    uint32_t touched = 0;
    for (uint32_t lane = 0; lane < BVH_WIDTH; lane += 4) {
        quad first = quad_splat(0), last = quad_splat(1);
        for (int axis = 0; axis < 3; axis++) {
            quad a = quad_mul(quad_sub(quad_load(&node->min[axis][lane]), ray->max[axis]), ray->inverse[axis]);
            quad b = quad_mul(quad_sub(quad_load(&node->max[axis][lane]), ray->min[axis]), ray->inverse[axis]);
            first = quad_max(first, quad_min(a, b));
            last = quad_min(last, quad_max(a, b));
        }
        quad_store(&begins[lane], first);
        touched |= quad_at_most(first, last) << lane;
    }
    return touched & ((1U << node->lanes) - 1);
}

void plaza_bvh_sweep(const plaza_bvh *bvh, plaza_aabb bounds, plaza_vec3 delta, plaza_bvh_visitor *visit,
                     void *context) {
    if (bvh->nodes[BVH_ROOT].lanes == 0) return;
    if (!vec3_is_finite(bounds.min) || !vec3_is_finite(bounds.max) || !vec3_is_finite(delta)) return;
    sweep ray;
    for (int axis = 0; axis < 3; axis++) {
        float step = vec3_axis(delta, axis);
        ray.min[axis] = quad_splat(vec3_axis(bounds.min, axis));
        ray.max[axis] = quad_splat(vec3_axis(bounds.max, axis));
        ray.inverse[axis] = quad_splat(fabsf(step) > 1e-20F ? 1 / step : 1e20F); /* Infinity times zero would be NaN. */
    }
    uint32_t stack[MAX_HEIGHT * BVH_WIDTH], depth = 0;
    stack[depth++] = BVH_ROOT;
    float reach = 1;
    while (depth > 0) {
        const bvh_node *node = &bvh->nodes[stack[--depth]];
        float begins[BVH_WIDTH];
        for (uint32_t touched = touched_lanes(node, &ray, begins); touched; touched &= touched - 1) {
            uint32_t lane = plaza_lowest_bit(touched), child = node->child[lane];
            if (begins[lane] > reach) continue;
            if (child & BVH_PROXY) {
                reach = visit(context, child & ~BVH_PROXY);
            } else {
                stack[depth++] = child;
            }
        }
    }
}

float plaza_bvh_cost(const plaza_bvh *bvh) {
    float cost = 0;
    for (uint32_t index = BVH_ROOT + 1; index < bvh->nodes_used; index++) {
        if (bvh->nodes[index].lanes) cost += aabb_area(node_bounds(&bvh->nodes[index]));
    }
    return cost;
}

static uint32_t subtree_height(const plaza_bvh *bvh, uint32_t index) {
    const bvh_node *node = &bvh->nodes[index];
    uint32_t below = 0;
    for (uint32_t lane = 0; lane < node->lanes; lane++) {
        uint32_t height = node->child[lane] & BVH_PROXY ? 0 : subtree_height(bvh, node->child[lane]);
        below = PLAZA_MAX(below, height);
    }
    return below + 1;
}

uint32_t plaza_bvh_height(const plaza_bvh *bvh) {
    return subtree_height(bvh, BVH_ROOT);
}
