/* The geometry of single triangles, and of the cube map that finds those of a face. */
#ifndef PLAZA_TRIANGLE_H
#define PLAZA_TRIANGLE_H

#include "sim/base/rigid.h"

/* Out of the side from which the corners run anticlockwise. Its length is twice the area. */
static inline plaza_vec3 plaza_triangle_normal(const plaza_vec3 corners[3]) {
    return vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
}

/* `shares` are the weights of the three corners. */
static inline plaza_vec3 plaza_triangle_point(const plaza_vec3 corners[3], plaza_vec3 shares) {
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(corners[0], shares.x), corners[1], shares.y), corners[2],
                           shares.z);
}

/* The shares of the nearest point. On an edge, the share of the opposite corner is exactly 0. */
plaza_vec3 plaza_triangle_nearest(const plaza_vec3 corners[3], plaza_vec3 point);

/* A frame at a point of it, with X along the first edge and Z along the normal. */
plaza_bone_pose plaza_triangle_frame(const plaza_vec3 corners[3], plaza_vec3 shares);

/* The cell that a direction passes through in a cube of `side` by `side` cells a face, and the reverse. */
uint32_t plaza_cube_cell(plaza_vec3 direction, uint32_t side);
plaza_vec3 plaza_cube_direction(uint32_t cell, uint32_t side);

#endif
