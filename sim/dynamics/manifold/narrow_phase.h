/* Makes the manifolds of one piece, A, with any number of others. */
#ifndef PLAZA_DYNAMICS_MANIFOLD_NARROW_PHASE_H
#define PLAZA_DYNAMICS_MANIFOLD_NARROW_PHASE_H

#include "sim/dynamics/manifold/solid.h"

typedef struct plaza_narrow_phase {
    plaza_piece a;
    bool is_placed; /* A is placed as a solid only when a test needs that, and only once. */
    plaza_solid solid_a, solid_b;
} plaza_narrow_phase;

static inline void plaza_narrow_phase_begin(plaza_narrow_phase *self, const plaza_piece *a) {
    self->a = *a;
    self->is_placed = false;
}

/* Returns whether any point is within the margin. */
bool plaza_narrow_phase_collide(plaza_narrow_phase *self, const plaza_piece *b, float margin, plaza_manifold *manifold);

#endif
