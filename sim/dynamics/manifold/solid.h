/* A box, a hull or a triangle with its corners and planes worked out where it is. */
#ifndef PLAZA_DYNAMICS_MANIFOLD_SOLID_H
#define PLAZA_DYNAMICS_MANIFOLD_SOLID_H

#include "sim/dynamics/manifold/clip.h"
#include "sim/dynamics/manifold/piece.h"

typedef struct plaza_solid {
    const plaza_polytope *polytope;
    uint32_t count;
    bool is_mirrored;
    plaza_vec3 centroid;
    plaza_vec3 corners[PLAZA_HULL_MAX_POINTS];
    /* The planes, to be read four at a time. Nothing is in front of the spare ones. */
    float x[PLAZA_POLYTOPE_MAX_FACES], y[PLAZA_POLYTOPE_MAX_FACES], z[PLAZA_POLYTOPE_MAX_FACES];
    float offsets[PLAZA_POLYTOPE_MAX_FACES];
} plaza_solid;

void plaza_solid_place(plaza_solid *solid, const plaza_piece *piece);

static inline plaza_vec3 plaza_solid_normal(const plaza_solid *solid, uint32_t face) {
    return vec3(solid->x[face], solid->y[face], solid->z[face]);
}

static inline float plaza_solid_height(const plaza_solid *solid, uint32_t face, plaza_vec3 point) {
    return vec3_dot(plaza_solid_normal(solid, face), point) - solid->offsets[face];
}

/* The face that all the points are furthest in front of, and how far that is. */
uint32_t plaza_solid_separate(const plaza_solid *solid, const plaza_vec3 *points, uint32_t count, float *gap);

/* The corner that is furthest in a direction. */
plaza_vec3 plaza_solid_support(const plaza_solid *solid, plaza_vec3 direction);

/* Of the faces at that corner, the one that points most in the direction. */
uint32_t plaza_solid_facing(const plaza_solid *solid, plaza_vec3 direction);

void plaza_solid_polygon(const plaza_solid *solid, uint32_t face, plaza_polygon *polygon);

/* Whether a point lies straight over or under the polygon. */
bool plaza_polygon_covers(const plaza_polygon *polygon, plaza_vec3 point);

/* Of the largest sphere about the piece's centroid that fits within it. */
float plaza_piece_inner_radius(const plaza_piece *piece);

#endif
