/* The faces and edges of a convex shape, from which contact manifolds are made. */
#ifndef PLAZA_COLLISION_POLYTOPE_H
#define PLAZA_COLLISION_POLYTOPE_H

#include <plaza/shape.h>

#include "sim/base/vec.h"

enum {
    PLAZA_POLYTOPE_MAX_FACES = 2 * PLAZA_HULL_MAX_POINTS - 4,
    PLAZA_POLYTOPE_MAX_EDGES = 3 * PLAZA_HULL_MAX_POINTS - 6
};

typedef struct plaza_face {
    plaza_vec3 normal;     /* Of unit length, and outward. */
    uint16_t first, count; /* Its corners in `loops`, anticlockwise from outside. */
} plaza_face;

typedef struct plaza_edge {
    uint8_t ends[2], faces[2];
    uint8_t wings[2]; /* For each of its two faces, a corner of that face which is off the edge. */
} plaza_edge;

/* Corners are indices of the shape's points. A flat polytope has two faces, back to back. */
typedef struct plaza_polytope {
    uint32_t face_count, edge_count;
    const plaza_face *faces;
    const plaza_edge *edges;
    const uint8_t *loops;
    bool is_flat;
    plaza_vec3 centroid; /* Zero if it is flat. */
} plaza_polytope;

/* Corner i of the box is on the high side of axis n if bit n of i is set. Faces 2n and 2n + 1 are the low and the high
 * side of axis n. */
extern const plaza_polytope plaza_box_polytope;

/* The normals are not filled in. */
extern const plaza_polytope plaza_triangle_polytope;

/* The hull of at most PLAZA_HULL_MAX_POINTS points. It has no faces if they lie in one line. Returns NULL when out of
 * memory. Free it with plaza_free. */
plaza_polytope *plaza_polytope_create(const plaza_vec3 *points, uint32_t count, const plaza_allocator *allocator);

#endif
