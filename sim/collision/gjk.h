/* The distance between two cores (Gilbert, Johnson and Keerthi), and their depth when they cross (the expanding
 * polytope algorithm). Both work on the set of differences a - b, which holds the origin exactly when the
 * cores cross. */
#ifndef PLAZA_GJK_H
#define PLAZA_GJK_H

#include "sim/collision/convex_shape.h"

typedef struct gjk_vertex {
    dvec difference, on_b;
} gjk_vertex;

typedef struct gjk_simplex {
    gjk_vertex vertices[4];
    uint32_t count;
    dvec meeting; /* A point of both cores, if the simplex has fewer than four vertices. */
} gjk_simplex;

static inline gjk_vertex gjk_support(const plaza_convex *a, const plaza_convex *b, dvec direction) {
    dvec on_b = plaza_convex_support(b, dvec_scale(direction, -1));
    return (gjk_vertex){dvec_sub(plaza_convex_support(a, direction), on_b), on_b};
}

typedef enum gjk_outcome {
    GJK_APART,
    GJK_FAR, /* The cores are further apart than `within`. */
    GJK_CROSSED,
} gjk_outcome;

/* Ignores the radii. `touch->normal` comes in as a guess, or zero. The touch is filled if the cores are apart, and the
 * simplex if they cross. */
gjk_outcome plaza_gjk(const plaza_convex *a, const plaza_convex *b, double within, gjk_simplex *simplex,
                      plaza_touch *touch);

/* The depth of cores that cross, starting from the simplex with which plaza_gjk found that they do. */
plaza_touch plaza_epa(const plaza_convex *a, const plaza_convex *b, const gjk_simplex *simplex);

#endif
