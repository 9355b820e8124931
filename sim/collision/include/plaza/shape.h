/* Shapes. docs/collision.md is the guide.
 *
 * A shape never changes, and any number of colliders and compounds may share one: each holds a reference, so its
 * creator may release it as soon as it has been handed on. References are not counted atomically. */
#ifndef PLAZA_SHAPE_H
#define PLAZA_SHAPE_H

#include <plaza/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct plaza_shape plaza_shape;

enum {
    PLAZA_HULL_MAX_POINTS = 128,
    PLAZA_MESH_MAX_TRIANGLES = 1 << 24,
    PLAZA_COMPOUND_MAX_DEPTH = 8 /* How deeply compounds may nest. */
};

/* The sphere, box, capsule and cylinder are centred on the origin, along Y. A height is the whole one, caps included. A
 * sphere and a capsule stay round when scaled: the radius takes the largest scale across it. */
PLAZA_API plaza_status plaza_shape_sphere(float radius, const plaza_allocator *allocator, plaza_shape **out,
                                          plaza_error *error);
PLAZA_API plaza_status plaza_shape_capsule(float radius, float height, const plaza_allocator *allocator,
                                           plaza_shape **out, plaza_error *error);
PLAZA_API plaza_status plaza_shape_box(plaza_vec3 size, const plaza_allocator *allocator, plaza_shape **out,
                                       plaza_error *error);
/* A hull with 32 sides. One radius may be 0, which makes a cone. */
PLAZA_API plaza_status plaza_shape_cylinder(float bottom_radius, float top_radius, float height,
                                            const plaza_allocator *allocator, plaza_shape **out, plaza_error *error);

/* The convex hull of the points. Of more than PLAZA_HULL_MAX_POINTS corners, it keeps those that matter most. */
PLAZA_API plaza_status plaza_shape_hull(const plaza_vec3 *points, uint32_t count, const plaza_allocator *allocator,
                                        plaza_shape **out, plaza_error *error);

/* A surface that is solid from both sides and has no inside. Each triangle is three indices. A triangle without area is
 * never hit. */
PLAZA_API plaza_status plaza_shape_mesh(const plaza_vec3 *vertices, uint32_t vertex_count, const uint32_t *indices,
                                        uint32_t triangle_count, const plaza_allocator *allocator, plaza_shape **out,
                                        plaza_error *error);

/* Several shapes, each with its transform, that are hit and entered as one. */
PLAZA_API plaza_status plaza_shape_compound(plaza_shape *const *shapes, const plaza_transform *transforms,
                                            uint32_t count, const plaza_allocator *allocator, plaza_shape **out,
                                            plaza_error *error);

/* Gives up the creator's reference. Accepts NULL. */
PLAZA_API void plaza_shape_release(plaza_shape *shape);

#ifdef __cplusplus
}
#endif

#endif
