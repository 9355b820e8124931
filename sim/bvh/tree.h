/* The tree's memory, shared by its updates, its builder and its queries. */
#ifndef PLAZA_BVH_TREE_H
#define PLAZA_BVH_TREE_H

#include <stdalign.h>

#include "sim/bvh/types.h"

enum {
    BVH_WIDTH = 8,
    BVH_ROOT = 0,
    BVH_HEIGHT_SLACK = 1, /* Levels beyond a fresh build's bound that insertions may add. */
    BVH_MAX_HEIGHT = 25 + BVH_HEIGHT_SLACK,
};

/* Set in a child that is a proxy rather than a node. The builder loads a proxy along with three floats, and the second
 * bit keeps that lane from being a denormal, which some processors are very slow with. */
#define BVH_PROXY 0xC0000000U

/* The part of a node that a query reads. Bounds lie axis by axis, so that one vector operation tests all the children.
 * An unused lane has empty bounds, which nothing touches. */
typedef struct bvh_node {
    alignas(32) float min[3][BVH_WIDTH];
    float max[3][BVH_WIDTH];
    uint32_t child[BVH_WIDTH];
} bvh_node;

/* The part of a node that only updates read. A child's place is its node's index times BVH_WIDTH plus its lane. */
typedef struct bvh_links {
    uint32_t lanes;   /* Children in use: at least two, except in the root. */
    uint32_t proxies; /* In the whole subtree. */
    uint32_t place;   /* Its place in the parent. In a free node, the next free node or 0. */
} bvh_links;

/* A proxy during a build, as two vectors. */
typedef struct bvh_item {
    float min[3];
    uint32_t child;
    float max[3];
    float bin;
} bvh_item;

/* The queries, compiled for one set of instructions. */
typedef struct bvh_queries {
    const char *name;
    void (*overlap)(const bvh_node *nodes, const plaza_aabb *bounds, plaza_bvh_collector *collect, void *context);
    void (*sweep)(const bvh_node *nodes, const plaza_aabb *bounds, plaza_vec3 delta, plaza_bvh_visitor *visit,
                  void *context);
} bvh_queries;

extern const bvh_queries plaza_bvh_scalar, plaza_bvh_quad, plaza_bvh_avx2;

struct plaza_bvh {
    const bvh_queries *queries;
    bvh_node *nodes;
    void *nodes_block; /* Unaligned. */
    bvh_links *links;
    uint32_t *proxy_place;
    bvh_item *scratch; /* For rebuilds. */
    uint32_t node_capacity, nodes_left;
    uint32_t nodes_used, free_node; /* Nodes from nodes_used on have never been taken. */
    float built_cost;               /* Right after the last whole rebuild. */
    /* Changes since the last review of the cost, and reviews since the last whole rebuild. */
    uint32_t changes, reviews;
    plaza_allocator allocator;
};

static inline plaza_aabb bvh_lane_bounds(const bvh_node *node, uint32_t lane) {
    return (plaza_aabb){{node->min[0][lane], node->min[1][lane], node->min[2][lane]},
                        {node->max[0][lane], node->max[1][lane], node->max[2][lane]}};
}

static inline void bvh_set_bounds(bvh_node *node, uint32_t lane, plaza_aabb bounds) {
    node->min[0][lane] = bounds.min.x;
    node->min[1][lane] = bounds.min.y;
    node->min[2][lane] = bounds.min.z;
    node->max[0][lane] = bounds.max.x;
    node->max[1][lane] = bounds.max.y;
    node->max[2][lane] = bounds.max.z;
}

static inline void bvh_set_lane(plaza_bvh *bvh, uint32_t index, uint32_t lane, uint32_t child, plaza_aabb bounds) {
    bvh_set_bounds(&bvh->nodes[index], lane, bounds);
    bvh->nodes[index].child[lane] = child;
    uint32_t *place = child & BVH_PROXY ? &bvh->proxy_place[child & ~BVH_PROXY] : &bvh->links[child].place;
    *place = index * BVH_WIDTH + lane;
}

static inline void bvh_clear_node(bvh_node *node) {
    for (int axis = 0; axis < 3; axis++) {
        for (int lane = 0; lane < BVH_WIDTH; lane++) node->min[axis][lane] = INFINITY;
        for (int lane = 0; lane < BVH_WIDTH; lane++) node->max[axis][lane] = -INFINITY;
    }
}

static inline uint32_t bvh_take_node(plaza_bvh *bvh) {
    uint32_t index = bvh->free_node;
    bvh->nodes_left--;
    if (index == 0) return bvh->nodes_used++;
    bvh->free_node = bvh->links[index].place;
    return index;
}

static inline void bvh_release_node(plaza_bvh *bvh, uint32_t index) {
    bvh->links[index].place = bvh->free_node;
    bvh->free_node = index;
    bvh->nodes_left++;
}

static inline bvh_item bvh_make_item(uint32_t child, plaza_aabb bounds) {
    return (bvh_item){{bounds.min.x, bounds.min.y, bounds.min.z}, child, {bounds.max.x, bounds.max.y, bounds.max.z}, 0};
}

/* Fills a node that has no children from the first items of the scratch array. No child gets more than half of them,
 * unless they fit in one node, so the height is at most their logarithm. */
void plaza_bvh_build(plaza_bvh *bvh, uint32_t index, uint32_t count);

void plaza_bvh_rebuild_subtree(plaza_bvh *bvh, uint32_t index);

#endif
