/* A convex piece of a shape, in floats. Its coordinates have the world's axes and an origin at a nearby body, so they
 * stay exact far from the world's origin. */
#ifndef PLAZA_DYNAMICS_MANIFOLD_PIECE_H
#define PLAZA_DYNAMICS_MANIFOLD_PIECE_H

#include "sim/base/transform.h"
#include "sim/collision/convex_shape.h"

typedef enum plaza_piece_kind {
    PLAZA_PIECE_ROUND,    /* All within `radius` of the segment that reaches from the centre by plus or minus axis 0. */
    PLAZA_PIECE_BOX,      /* The axes are of unit length and at right angles. */
    PLAZA_PIECE_HULL,     /* The points are in the coordinates of the axes. */
    PLAZA_PIECE_TRIANGLE, /* The axes are its corners, from the centre. */
} plaza_piece_kind;

typedef struct plaza_piece {
    plaza_piece_kind kind;
    uint32_t count; /* Of a hull's points. */
    plaza_vec3 center, axes[3];
    plaza_vec3 half; /* Of a box. */
    float radius;
    const plaza_vec3 *points;
    const plaza_polytope *polytope;
} plaza_piece;

plaza_piece plaza_piece_from(const plaza_convex *convex, plaza_vec3 origin);
plaza_convex plaza_piece_to_convex(const plaza_piece *piece, plaza_vec3 origin);

/* How far the piece reaches in a direction of unit length. */
float plaza_piece_extent(const plaza_piece *piece, plaza_vec3 direction);

static inline plaza_vec3 plaza_piece_vector(const plaza_piece *piece, plaza_vec3 v) {
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(piece->axes[0], v.x), piece->axes[1], v.y), piece->axes[2], v.z);
}

static inline plaza_vec3 plaza_piece_centroid(const plaza_piece *piece) {
    return piece->kind == PLAZA_PIECE_HULL
               ? vec3_add(piece->center, plaza_piece_vector(piece, piece->polytope->centroid))
               : piece->center;
}

#endif
