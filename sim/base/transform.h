/* Arithmetic on affine transforms. */
#ifndef PLAZA_TRANSFORM_H
#define PLAZA_TRANSFORM_H

#include "sim/base/vec.h"

static inline plaza_transform transform_scaling(plaza_vec3 position, plaza_vec3 scale) {
    return (plaza_transform){{scale.x, 0, 0}, {0, scale.y, 0}, {0, 0, scale.z}, position};
}

static inline plaza_transform transform_identity(void) {
    return transform_scaling(vec3(0, 0, 0), vec3(1, 1, 1));
}

static inline plaza_vec3 transform_vector(const plaza_transform *t, plaza_vec3 v) {
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(t->x, v.x), t->y, v.y), t->z, v.z);
}

static inline plaza_vec3 transform_point(const plaza_transform *t, plaza_vec3 p) {
    return vec3_add(transform_vector(t, p), t->position);
}

/* `inner` applies first. */
static inline plaza_transform transform_compose(const plaza_transform *outer, const plaza_transform *inner) {
    return (plaza_transform){transform_vector(outer, inner->x), transform_vector(outer, inner->y),
                             transform_vector(outer, inner->z), transform_point(outer, inner->position)};
}

/* Half the size of the bounds of a transformed box. */
static inline plaza_vec3 transform_extent(const plaza_transform *t, plaza_vec3 half) {
    plaza_transform positive = {vec3_abs(t->x), vec3_abs(t->y), vec3_abs(t->z), t->position};
    return transform_vector(&positive, half);
}

static inline plaza_aabb transform_bounds(const plaza_transform *t, plaza_aabb a) {
    return aabb_around(transform_point(t, aabb_center(a)), transform_extent(t, vec3_scale(aabb_size(a), 0.5F)));
}

/* Undoes the rotation and the scale, and leaves the position at zero: far from the origin, it is more exact to subtract
 * the position from a point first. */
plaza_transform plaza_transform_invert_axes(const plaza_transform *t);

/* The point that `t` takes to `p`. */
plaza_vec3 plaza_transform_undo(const plaza_transform *t, plaza_vec3 p);

/* Whether the transform keeps angles, as it does when it scales all ways alike. */
bool plaza_transform_is_even(const plaza_transform *t);

/* No length grows by more than this factor. */
float plaza_transform_max_scale(const plaza_transform *t);

/* Whether the transform is finite, does not flatten, and keeps to scales and distances at which floats cannot
 * overflow. */
bool plaza_transform_is_sound(const plaza_transform *t);

#endif
