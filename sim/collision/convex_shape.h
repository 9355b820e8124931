/* A convex shape: a core, which is a polytope or a disc, with a radius around it. */
#ifndef PLAZA_COLLISION_CONVEX_SHAPE_H
#define PLAZA_COLLISION_CONVEX_SHAPE_H

#include <plaza/query.h>

#include "sim/collision/dvec.h"
#include "sim/collision/polytope.h"

typedef enum plaza_core_kind {
    PLAZA_CORE_SPAN,     /* Plus or minus each of `count` axes: a point, a segment or a box. */
    PLAZA_CORE_TRIANGLE, /* The axes are its corners. */
    PLAZA_CORE_POINTS,   /* `count` points, in the coordinates of the axes. */
    PLAZA_CORE_DISC,     /* Two axes of one length, at right angles, are its radii. */
} plaza_core_kind;

typedef struct plaza_convex {
    dvec center, axes[3];
    double radius;
    const plaza_vec3 *points;
    const plaza_polytope *polytope; /* The faces of the points, if they are a hull's. */
    uint32_t count;
    plaza_core_kind kind;
} plaza_convex;

/* Where two shapes touch, or are nearest. */
typedef struct plaza_touch {
    double gap;  /* Negative when they overlap. */
    dvec normal; /* Out of the second shape: the direction in which the gap grows fastest. */
    dvec point;  /* On the second shape. */
} plaza_touch;

static inline dvec plaza_convex_corner(const plaza_convex *shape, plaza_vec3 point) {
    dvec sum = dvec_add_scaled(dvec_scale(shape->axes[0], point.x), shape->axes[1], point.y);
    return dvec_add(shape->center, dvec_add_scaled(sum, shape->axes[2], point.z));
}

dvec plaza_convex_farthest_point(const plaza_convex *shape, dvec direction);

/* The point of the core that lies farthest in a direction. */
static inline dvec plaza_convex_support(const plaza_convex *shape, dvec direction) {
    if (shape->kind != PLAZA_CORE_SPAN) return plaza_convex_farthest_point(shape, direction);
    dvec point = shape->center;
    for (uint32_t i = 0; i < shape->count; i++) {
        point = dvec_add_scaled(point, shape->axes[i], copysign(1, dvec_dot(shape->axes[i], direction)));
    }
    return point;
}

/* An upright capsule whose lowest point is at `feet`. The height includes both caps. */
static inline plaza_convex plaza_convex_standing(plaza_vec3 feet, float radius, float height) {
    return (plaza_convex){.center = {feet.x, (double)feet.y + height / 2, feet.z},
                          .axes = {{0, height / 2 - radius, 0}},
                          .radius = radius,
                          .count = 1};
}

/* Returns false if the probe is not finite, or its radius is negative. */
bool plaza_convex_from_probe(const plaza_probe *probe, plaza_convex *convex);

plaza_aabb plaza_convex_bounds(const plaza_convex *shape);

#endif
