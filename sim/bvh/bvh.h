/* A dynamic bounding volume hierarchy with eight children a node, shaped by the surface area heuristic (SAH).
 *
 * An insertion descends to where it adds the least area. A small move widens its ancestors in place, and a large one
 * is inserted afresh. A subtree that grows too tall is rebuilt, and so is the whole tree once changes have raised its
 * SAH cost by an eighth. Nothing allocates after creation. Any number of threads may query between changes. */
#ifndef PLAZA_BVH_H
#define PLAZA_BVH_H

#include "sim/bvh/types.h"

/* The caller numbers its proxies from 0 to capacity - 1. Returns NULL when out of memory. */
plaza_bvh *plaza_bvh_create(const plaza_allocator *allocator, uint32_t capacity);

/* A tree of these proxies that can only be queried, in half of the memory. */
plaza_bvh *plaza_bvh_create_fixed(const plaza_allocator *allocator, const plaza_aabb *bounds, uint32_t count);

void plaza_bvh_destroy(plaza_bvh *bvh);

/* Bounds must be finite. */
void plaza_bvh_insert(plaza_bvh *bvh, uint32_t proxy, plaza_aabb bounds);
void plaza_bvh_move(plaza_bvh *bvh, uint32_t proxy, plaza_aabb bounds);
void plaza_bvh_remove(plaza_bvh *bvh, uint32_t proxy);

/* Builds the tree afresh, which is worth doing after many insertions. */
void plaza_bvh_rebuild(plaza_bvh *bvh);

/* ---- Queries. A query that is not finite finds nothing. */

/* Finds the proxies that `bounds` touches. */
void plaza_bvh_overlap(const plaza_bvh *bvh, plaza_aabb bounds, plaza_bvh_collector *collect, void *context);

/* Visits each proxy that `bounds` touches as it moves by `delta`, in no particular order. */
void plaza_bvh_sweep(const plaza_bvh *bvh, plaza_aabb bounds, plaza_vec3 delta, plaza_bvh_visitor *visit,
                     void *context);

/* Bounds that hold every proxy. They may be somewhat larger than needed. */
plaza_aabb plaza_bvh_bounds(const plaza_bvh *bvh);

/* ---- For tests and benchmarks */

/* The summed area of the nodes below the root, to which the cost of a query is proportional. */
float plaza_bvh_cost(const plaza_bvh *bvh);

/* The number of nodes on the longest way from the root to a proxy. */
uint32_t plaza_bvh_height(const plaza_bvh *bvh);

/* A tree queries with the widest instructions that the processor has. This chooses the set with the given index
 * instead and returns its name, or returns NULL if there are no more. Index 0 is the widest, and the last is scalar. */
const char *plaza_bvh_use_instructions(plaza_bvh *bvh, uint32_t index);

#endif
