/* Where a piece A touches, or is about to touch, a piece B. */
#ifndef PLAZA_DYNAMICS_MANIFOLD_MANIFOLD_H
#define PLAZA_DYNAMICS_MANIFOLD_MANIFOLD_H

#include "sim/collision/polytope.h"

enum { PLAZA_MANIFOLD_POINTS = 4 };

typedef struct plaza_manifold_point {
    plaza_vec3 at; /* On A. */
    float gap;     /* Along the normal. Negative for an overlap. */
} plaza_manifold_point;

typedef struct plaza_manifold {
    plaza_manifold_point points[PLAZA_MANIFOLD_POINTS];
    plaza_vec3 normal; /* Out of B. */
    uint16_t count;
    bool is_on_face; /* The normal is that of a face of B. */
} plaza_manifold;

/* Keeps the deepest of the points, and those that span the most area with it. The normal must be set. A point that is
 * `leeway` further off than the deepest counts half as much as it would otherwise. */
void plaza_manifold_reduce(plaza_manifold *manifold, const plaza_manifold_point *points, uint32_t count, float leeway);

/* Adds the points of a manifold with much the same normal. The deeper of the two gives the normal. */
void plaza_manifold_merge(plaza_manifold *manifold, const plaza_manifold *other);

/* Exchanges A and B. */
void plaza_manifold_flip(plaza_manifold *manifold);

static inline float plaza_manifold_gap(const plaza_manifold *manifold) {
    float gap = INFINITY;
    for (uint32_t i = 0; i < manifold->count; i++) gap = PLAZA_MIN(manifold->points[i].gap, gap);
    return gap;
}

#endif
