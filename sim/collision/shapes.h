/* Exact tests between an upright capsule and an upright box. */
#ifndef PLAZA_SHAPES_H
#define PLAZA_SHAPES_H

#include "sim/base/vec.h"

/* Placed by its lowest point. The height includes both caps. */
typedef struct plaza_capsule {
    float radius, height;
} plaza_capsule;

/* A box in the form that the tests want. */
typedef struct plaza_obb {
    plaza_vec3 center, half;
    float sine, cosine;
} plaza_obb;

typedef struct plaza_hit {
    float fraction;    /* Of the cast, at first contact. */
    plaza_vec3 normal; /* Points out of what was hit. */
} plaza_hit;

plaza_obb plaza_obb_from_box(plaza_box box);
plaza_aabb plaza_obb_bounds(const plaza_obb *box);
plaza_aabb plaza_capsule_bounds(plaza_capsule capsule, plaza_vec3 feet);

/* The gap between the two, negative when they overlap, and the direction in which it grows fastest. */
float plaza_capsule_gap(plaza_capsule capsule, plaza_vec3 feet, const plaza_obb *box, plaza_vec3 *normal);

/* Finds first contact. A capsule that starts in contact hits only if it moves further in, so it can always leave. */
bool plaza_capsule_cast(plaza_capsule capsule, plaza_vec3 feet, plaza_vec3 delta, const plaza_obb *box, plaza_hit *hit);

#endif
