#include "sim/bvh/bvh.h"

#include <string.h>

#include "sim/base/alloc.h"
#include "sim/base/bit_ops.h"
#include "sim/base/quad.h"
#include "sim/bvh/tree.h"

/* After this many reviews of its cost the tree is rebuilt anyway, because a fresh build may have become cheaper than
 * the last one. */
enum { MOST_REVIEWS = 16 };
#define COST_DRIFT 1.12F

/* ---- Creation */

static bool allocate_nodes(plaza_bvh *bvh, uint32_t count) {
    bvh->nodes_block = plaza_alloc(&bvh->allocator, 1, count * sizeof(bvh_node) + alignof(bvh_node));
    if (!bvh->nodes_block) return false;
    bvh->nodes = (void *)((char *)bvh->nodes_block + (0 - (uintptr_t)bvh->nodes_block) % alignof(bvh_node));
    return true;
}

plaza_bvh *plaza_bvh_create(const plaza_allocator *allocator, uint32_t capacity) {
    plaza_bvh *bvh = plaza_alloc(allocator, 1, sizeof *bvh);
    if (!bvh) return NULL;
    bvh->allocator = plaza_allocator_copy(allocator);
    bvh->node_capacity = capacity / 4 + 2; /* Full nodes would need a seventh, and a build takes about a sixth. */
    bvh->nodes_used = 1;
    bvh->nodes_left = bvh->node_capacity - 1;
    bvh->links = plaza_alloc(allocator, bvh->node_capacity, sizeof *bvh->links);
    bvh->proxy_place = plaza_alloc(allocator, capacity, sizeof *bvh->proxy_place);
    bvh->scratch = plaza_alloc(allocator, capacity, sizeof *bvh->scratch);
    if (!allocate_nodes(bvh, bvh->node_capacity) || !bvh->links || !bvh->proxy_place || !bvh->scratch) {
        plaza_bvh_destroy(bvh);
        return NULL;
    }
    bvh_clear_node(&bvh->nodes[BVH_ROOT]);
    plaza_bvh_use_instructions(bvh, 0);
    return bvh;
}

plaza_bvh *plaza_bvh_create_fixed(const plaza_allocator *allocator, const plaza_aabb *bounds, uint32_t count) {
    plaza_bvh *whole = plaza_bvh_create(allocator, count), *bvh = plaza_alloc(allocator, 1, sizeof *bvh);
    if (bvh) bvh->allocator = plaza_allocator_copy(allocator);
    if (whole) {
        for (uint32_t i = 0; i < count; i++) whole->scratch[i] = bvh_make_item(i | BVH_PROXY, bounds[i]);
        plaza_bvh_build(whole, BVH_ROOT, count);
    }
    if (whole && bvh && allocate_nodes(bvh, whole->nodes_used)) {
        memcpy(bvh->nodes, whole->nodes, whole->nodes_used * sizeof *bvh->nodes);
        bvh->queries = whole->queries;
    } else {
        plaza_bvh_destroy(bvh);
        bvh = NULL;
    }
    plaza_bvh_destroy(whole);
    return bvh;
}

void plaza_bvh_destroy(plaza_bvh *bvh) {
    if (!bvh) return;
    plaza_free(&bvh->allocator, bvh->nodes_block);
    plaza_free(&bvh->allocator, bvh->links);
    plaza_free(&bvh->allocator, bvh->proxy_place);
    plaza_free(&bvh->allocator, bvh->scratch);
    plaza_free(&bvh->allocator, bvh);
}

/* ---- Upkeep */

static float least_of(const float lanes[BVH_WIDTH]) {
    float four[4];
    quad_store(four, quad_min(quad_load(lanes), quad_load(lanes + 4)));
    float a = PLAZA_MIN(four[0], four[1]), b = PLAZA_MIN(four[2], four[3]);
    return PLAZA_MIN(a, b);
}

static float most_of(const float lanes[BVH_WIDTH]) {
    float four[4];
    quad_store(four, quad_max(quad_load(lanes), quad_load(lanes + 4)));
    float a = PLAZA_MAX(four[0], four[1]), b = PLAZA_MAX(four[2], four[3]);
    return PLAZA_MAX(a, b);
}

static plaza_aabb node_bounds(const bvh_node *node) {
    return (plaza_aabb){{least_of(node->min[0]), least_of(node->min[1]), least_of(node->min[2])},
                        {most_of(node->max[0]), most_of(node->max[1]), most_of(node->max[2])}};
}

static bool has_only_proxies(const bvh_links *links) {
    return links->lanes == links->proxies;
}

/* Shrinks the bounds of the nodes below this one to fit. Returns their cost. */
static float tighten(plaza_bvh *bvh, uint32_t index) {
    bvh_node *node = &bvh->nodes[index];
    float cost = 0;
    for (uint32_t lane = 0; lane < bvh->links[index].lanes; lane++) {
        uint32_t child = node->child[lane];
        if (child & BVH_PROXY) continue;
        if (!has_only_proxies(&bvh->links[child])) cost += tighten(bvh, child);
        plaza_aabb bounds = node_bounds(&bvh->nodes[child]);
        bvh_set_bounds(node, lane, bounds);
        cost += aabb_area(bounds);
    }
    return cost;
}

void plaza_bvh_rebuild(plaza_bvh *bvh) {
    plaza_bvh_rebuild_subtree(bvh, BVH_ROOT);
    bvh->built_cost = plaza_bvh_cost(bvh);
    bvh->changes = bvh->reviews = 0;
}

/* A review of the cost takes a pass over the tree, so it comes once in a number of changes that grows with the tree. */
static void count_change(plaza_bvh *bvh) {
    if (++bvh->changes < bvh->links[BVH_ROOT].proxies / 2 + BVH_WIDTH) return;
    bvh->changes = 0;
    if (++bvh->reviews == MOST_REVIEWS || tighten(bvh, BVH_ROOT) > bvh->built_cost * COST_DRIFT) plaza_bvh_rebuild(bvh);
}

static uint32_t parent_of(const plaza_bvh *bvh, uint32_t index) {
    return bvh->links[index].place / BVH_WIDTH;
}

/* Makes a node and its ancestors hold these bounds. */
static void widen(plaza_bvh *bvh, uint32_t index, plaza_aabb bounds) {
    for (; index != BVH_ROOT; index = parent_of(bvh, index)) {
        bvh_node *parent = &bvh->nodes[parent_of(bvh, index)];
        uint32_t lane = bvh->links[index].place % BVH_WIDTH;
        plaza_aabb before = bvh_lane_bounds(parent, lane);
        if (aabb_holds(before, bounds)) return;
        bvh_set_bounds(parent, lane, aabb_union(before, bounds));
    }
}

/* Rebuilds the lowest ancestor that is too tall for what it holds, as a scapegoat tree does. */
static void limit_height(plaza_bvh *bvh, uint32_t index) {
    for (uint32_t height = 1;; height++, index = parent_of(bvh, index)) {
        if (height > plaza_bit_width(bvh->links[index].proxies) + BVH_HEIGHT_SLACK) {
            plaza_bvh_rebuild_subtree(bvh, index);
            return;
        }
        if (index == BVH_ROOT) return;
    }
}

/* ---- Changes */

/* The lane that would add the least area to the tree by taking in `bounds`. */
static uint32_t cheapest_lane(const bvh_node *node, plaza_aabb bounds) {
    uint32_t best = 0;
    float best_cost = INFINITY;
    for (uint32_t lane = 0; lane < BVH_WIDTH; lane++) {
        plaza_aabb present = bvh_lane_bounds(node, lane);
        float area = aabb_area(present), cost = aabb_area(aabb_union(present, bounds));
        /* A proxy would need a new node. Of the nodes that need not grow, the smallest is best. */
        if (!(node->child[lane] & BVH_PROXY)) cost -= area * 0.99F;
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
    bvh_clear_node(&bvh->nodes[below]);
    bvh->links[below].lanes = bvh->links[below].proxies = 1;
    bvh_set_lane(bvh, below, 0, bvh->nodes[index].child[lane], bounds);
    bvh_set_lane(bvh, index, lane, below, bounds);
    return below;
}

static void link_proxy(plaza_bvh *bvh, uint32_t proxy, plaza_aabb bounds) {
    if (bvh->nodes_left == 0) plaza_bvh_rebuild(bvh);
    uint32_t index = BVH_ROOT;
    while (++bvh->links[index].proxies, bvh->links[index].lanes == BVH_WIDTH) {
        uint32_t lane = cheapest_lane(&bvh->nodes[index], bounds), child = bvh->nodes[index].child[lane];
        index = child & BVH_PROXY ? push_down(bvh, index, lane) : child;
    }
    bvh_set_lane(bvh, index, bvh->links[index].lanes++, proxy | BVH_PROXY, bounds);
    widen(bvh, index, bounds);
    limit_height(bvh, index);
}

static void unlink_proxy(plaza_bvh *bvh, uint32_t proxy) {
    uint32_t index = bvh->proxy_place[proxy] / BVH_WIDTH, lane = bvh->proxy_place[proxy] % BVH_WIDTH;
    bvh_node *node = &bvh->nodes[index];
    for (uint32_t above = index;; above = parent_of(bvh, above)) {
        bvh->links[above].proxies--;
        if (above == BVH_ROOT) break;
    }
    uint32_t last = --bvh->links[index].lanes, place = bvh->links[index].place;
    bvh_set_lane(bvh, index, lane, node->child[last], bvh_lane_bounds(node, last));
    bvh_set_bounds(node, last, aabb_empty());
    if (index == BVH_ROOT) return;
    bvh_set_lane(bvh, place / BVH_WIDTH, place % BVH_WIDTH, last == 1 ? node->child[0] : index, node_bounds(node));
    if (last == 1) bvh_release_node(bvh, index);
}

void plaza_bvh_insert(plaza_bvh *bvh, uint32_t proxy, plaza_aabb bounds) {
    link_proxy(bvh, proxy, bounds);
    count_change(bvh);
}

void plaza_bvh_remove(plaza_bvh *bvh, uint32_t proxy) {
    unlink_proxy(bvh, proxy);
    count_change(bvh);
}

/* Keeps the proxy in its node unless the node would grow severalfold. Returns whether the proxy stayed. */
static bool move_in_place(plaza_bvh *bvh, uint32_t place, plaza_aabb bounds) {
    uint32_t index = place / BVH_WIDTH;
    if (index != BVH_ROOT) {
        /* A quarter of all moves leave their node's bounds. Storing the bounds every time is cheaper than branching on
         * that. */
        uint32_t above = bvh->links[index].place;
        bvh_node *parent = &bvh->nodes[above / BVH_WIDTH];
        plaza_aabb before = bvh_lane_bounds(parent, above % BVH_WIDTH), after = aabb_union(before, bounds);
        if (aabb_area(after) > 3 * aabb_area(before)) return false;
        bvh_set_bounds(parent, above % BVH_WIDTH, after);
        widen(bvh, above / BVH_WIDTH, bounds);
    }
    bvh_set_bounds(&bvh->nodes[index], place % BVH_WIDTH, bounds);
    return true;
}

void plaza_bvh_move(plaza_bvh *bvh, uint32_t proxy, plaza_aabb bounds) {
    if (!move_in_place(bvh, bvh->proxy_place[proxy], bounds)) {
        unlink_proxy(bvh, proxy);
        link_proxy(bvh, proxy, bounds);
    }
    count_change(bvh);
}

/* ---- Queries */

const char *plaza_bvh_use_instructions(plaza_bvh *bvh, uint32_t index) {
    const bvh_queries *sets[3];
    uint32_t count = 0;
#ifdef PLAZA_BVH_AVX2
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("popcnt")) sets[count++] = &plaza_bvh_avx2;
#endif
#ifdef QUAD_NAME
    sets[count++] = &plaza_bvh_quad;
#endif
    sets[count++] = &plaza_bvh_scalar;
    if (index >= count) return NULL;
    bvh->queries = sets[index];
    return sets[index]->name;
}

void plaza_bvh_overlap(const plaza_bvh *bvh, plaza_aabb bounds, plaza_bvh_collector *collect, void *context) {
    if (aabb_is_finite(bounds)) bvh->queries->overlap(bvh->nodes, &bounds, collect, context);
}

void plaza_bvh_sweep(const plaza_bvh *bvh, plaza_aabb bounds, plaza_vec3 delta, plaza_bvh_visitor *visit,
                     void *context) {
    if (aabb_is_finite(bounds) && vec3_is_finite(delta)) {
        bvh->queries->sweep(bvh->nodes, &bounds, delta, visit, context);
    }
}

plaza_aabb plaza_bvh_bounds(const plaza_bvh *bvh) {
    return node_bounds(&bvh->nodes[BVH_ROOT]);
}

static float subtree_cost(const plaza_bvh *bvh, uint32_t index) {
    const bvh_node *node = &bvh->nodes[index];
    float cost = 0;
    for (uint32_t lane = 0; lane < bvh->links[index].lanes; lane++) {
        uint32_t child = node->child[lane];
        if (child & BVH_PROXY) continue;
        cost += aabb_area(bvh_lane_bounds(node, lane));
        if (!has_only_proxies(&bvh->links[child])) cost += subtree_cost(bvh, child);
    }
    return cost;
}

float plaza_bvh_cost(const plaza_bvh *bvh) {
    return subtree_cost(bvh, BVH_ROOT);
}

static uint32_t subtree_height(const plaza_bvh *bvh, uint32_t index) {
    const bvh_node *node = &bvh->nodes[index];
    uint32_t below = 0;
    for (uint32_t lane = 0; lane < bvh->links[index].lanes; lane++) {
        uint32_t height = node->child[lane] & BVH_PROXY ? 0 : subtree_height(bvh, node->child[lane]);
        below = PLAZA_MAX(below, height);
    }
    return below + 1;
}

uint32_t plaza_bvh_height(const plaza_bvh *bvh) {
    return subtree_height(bvh, BVH_ROOT);
}
