/* The types that the tree's interface and its traversals share. */
#ifndef PLAZA_BVH_TYPES_H
#define PLAZA_BVH_TYPES_H

#include <stddef.h>

#include "sim/base/vec.h"

enum { PLAZA_BVH_MAX_PROXIES = 1 << 24 };

typedef struct plaza_bvh plaza_bvh;

/* Takes the next few results. Returns whether it wants more. */
typedef bool plaza_bvh_collector(void *context, const uint32_t *proxies, uint32_t count);

/* Returns the fraction of the sweep that still matters: 1 to visit everything, less to skip what lies beyond, and
 * below 0 to stop. */
typedef float plaza_bvh_visitor(void *context, uint32_t proxy);

#endif
