/* What a shape is made of. */
#ifndef PLAZA_SHAPE_INTERNAL_H
#define PLAZA_SHAPE_INTERNAL_H

#include "sim/base/transform.h"
#include "sim/bvh/bvh.h"
#include "sim/collision/convex.h"

typedef enum plaza_shape_kind {
    PLAZA_SPHERE,
    PLAZA_CAPSULE,
    PLAZA_BOX,
    PLAZA_HULL,
    PLAZA_MESH, /* This kind and those after it are not convex. */
    PLAZA_COMPOUND,
} plaza_shape_kind;

struct plaza_shape {
    plaza_shape_kind kind;
    uint32_t count; /* Of a mesh's triangles, or of a compound's children. */
    plaza_aabb bounds;
    float radius;         /* In a compound, the largest radius of its children. */
    uint32_t point_count; /* Of a hull or a mesh. */
    plaza_vec3 *points;
    plaza_polytope *polytope; /* Of a hull. */
    uint32_t *indices;
    plaza_shape **children;
    plaza_transform *transforms;
    plaza_bvh *bvh; /* Of the triangles or the children. */
    uint32_t depth, references;
    plaza_allocator allocator;
};

static inline plaza_shape *plaza_shape_retain(plaza_shape *shape) {
    shape->references++;
    return shape;
}

static inline bool plaza_shape_is_convex(const plaza_shape *shape) {
    return shape->kind < PLAZA_MESH;
}

/* Of a convex shape. */
plaza_convex plaza_shape_place(const plaza_shape *shape, const plaza_transform *transform);

/* Returns false for a triangle without area. */
bool plaza_shape_place_triangle(const plaza_shape *mesh, uint32_t index, const plaza_transform *transform,
                                plaza_convex *triangle);

plaza_aabb plaza_shape_bounds(const plaza_shape *shape, const plaza_transform *transform);

/* Spheres and capsules stay round, so under an uneven scale they reach out of their scaled bounds: by at most the
 * distance returned. */
static inline float plaza_radius_overhang(float largest_radius, const plaza_transform *transform) {
    if (largest_radius == 0 || plaza_transform_is_even(transform)) return 0;
    return largest_radius * plaza_transform_max_scale(transform);
}

/* Chooses at most PLAZA_HULL_MAX_POINTS of the points, so that their hull is the same or as near as can be. */
uint32_t plaza_hull_reduce(const plaza_vec3 *points, uint32_t count, plaza_vec3 *kept);

#endif
