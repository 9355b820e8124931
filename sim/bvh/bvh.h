/* A dynamic bounding volume hierarchy with eight children a node, shaped by the surface area heuristic (SAH).
 *
 * An insertion descends to where it adds the least area, and a move refits in place. A subtree that grows too tall is
 * rebuilt, and so is the whole tree once changes have raised its SAH cost by a fifth. Nothing allocates after creation.
 * Any number of threads may query between changes. */
#ifndef PLAZA_BVH_H
#define PLAZA_BVH_H

#include "sim/base/vec.h"

typedef struct plaza_bvh plaza_bvh;

/* The caller numbers its proxies from 0 to capacity - 1. Returns NULL when out of memory. */
plaza_bvh *plaza_bvh_create(const plaza_allocator *allocator, uint32_t capacity);
void plaza_bvh_destroy(plaza_bvh *bvh);

/* Bounds must be finite. */
void plaza_bvh_insert(plaza_bvh *bvh, uint32_t proxy, plaza_aabb bounds);
void plaza_bvh_move(plaza_bvh *bvh, uint32_t proxy, plaza_aabb bounds);
void plaza_bvh_remove(plaza_bvh *bvh, uint32_t proxy);

/* Builds the tree afresh, which is worth doing after many insertions. */
void plaza_bvh_rebuild(plaza_bvh *bvh);

/* Returns the fraction of the sweep that still matters: 1 to hear of everything, less to skip what lies beyond. */
typedef float plaza_bvh_visitor(void *context, uint32_t proxy);

/* Visits, in no particular order, each proxy that `bounds` touches as it moves by `delta`, which may be zero. */
void plaza_bvh_sweep(const plaza_bvh *bvh, plaza_aabb bounds, plaza_vec3 delta, plaza_bvh_visitor *visit,
                     void *context);

/* The summed area of the nodes below the root, to which the cost of a query is proportional. */
float plaza_bvh_cost(const plaza_bvh *bvh);

/* The number of nodes on the longest way from the root to a proxy. */
uint32_t plaza_bvh_height(const plaza_bvh *bvh);

#endif
