/* The two operations on children that walk.h asks for, for instructions that cannot shuffle a whole row. */
#ifndef PLAZA_BVH_GATHER_H
#define PLAZA_BVH_GATHER_H

#include "sim/bvh/tree.h"

static inline uint32_t row_proxies(const uint32_t children[BVH_WIDTH]) {
    uint32_t mask = 0;
    for (int i = 0; i < BVH_WIDTH; i++) mask |= children[i] >> 31 << i;
    return mask;
}

static inline uint32_t row_gather(uint32_t *out, const uint32_t children[BVH_WIDTH], uint32_t mask) {
    uint32_t count = 0;
    for (int i = 0; mask && i < BVH_WIDTH; i++) {
        out[count] = children[i] & ~BVH_PROXY;
        count += mask >> i & 1;
    }
    return count;
}

#endif
