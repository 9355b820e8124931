/* The tree's memory, shared by its updates and its builder. */
#ifndef PLAZA_BVH_TREE_H
#define PLAZA_BVH_TREE_H

#include "sim/bvh/bvh.h"

enum { BVH_WIDTH = 8, BVH_ROOT = 0 };

/* Set in a child that is a proxy rather than a node. */
#define BVH_PROXY 0x80000000U

/* Bounds lie axis by axis, so that one vector operation tests all the children. A child's place is its node's index
 * times BVH_WIDTH plus its lane. Every node but the root has at least two children. */
typedef struct bvh_node {
    float min[3][BVH_WIDTH], max[3][BVH_WIDTH];
    uint32_t child[BVH_WIDTH];
    uint32_t lanes;   /* Children in use. */
    uint32_t proxies; /* In the whole subtree. */
    uint32_t place;   /* In the parent. In a free node, the next free node or 0. */
} bvh_node;

typedef struct bvh_item {
    plaza_aabb bounds;
    uint32_t proxy;
} bvh_item;

struct plaza_bvh {
    plaza_allocator allocator;
    bvh_node *nodes;
    uint32_t nodes_used, free_node;
    uint32_t *proxy_place;
    bvh_item *scratch; /* For rebuilds. */
    float built_cost;  /* Right after the last whole rebuild. */
    uint32_t changes;  /* Since the cost was last measured. */
};

static inline plaza_aabb bvh_lane_bounds(const bvh_node *node, uint32_t lane) {
    return (plaza_aabb){{node->min[0][lane], node->min[1][lane], node->min[2][lane]},
                        {node->max[0][lane], node->max[1][lane], node->max[2][lane]}};
}

static inline void bvh_set_lane(plaza_bvh *bvh, uint32_t index, uint32_t lane, uint32_t child, plaza_aabb bounds) {
    bvh_node *node = &bvh->nodes[index];
    for (int axis = 0; axis < 3; axis++) {
        node->min[axis][lane] = vec3_axis(bounds.min, axis);
        node->max[axis][lane] = vec3_axis(bounds.max, axis);
    }
    node->child[lane] = child;
    uint32_t *place = child & BVH_PROXY ? &bvh->proxy_place[child & ~BVH_PROXY] : &bvh->nodes[child].place;
    *place = index * BVH_WIDTH + lane;
}

static inline uint32_t bvh_take_node(plaza_bvh *bvh) {
    uint32_t index = bvh->free_node;
    if (index == 0) return bvh->nodes_used++;
    bvh->free_node = bvh->nodes[index].place;
    return index;
}

static inline void bvh_release_node(plaza_bvh *bvh, uint32_t index) {
    bvh->nodes[index].lanes = 0;
    bvh->nodes[index].place = bvh->free_node;
    bvh->free_node = index;
}

/* Afterwards no child holds more than half of its parent's proxies, so the height is at most their logarithm. */
void plaza_bvh_rebuild_subtree(plaza_bvh *bvh, uint32_t index);

#endif
