#include "sim/dynamics/manifold/narrow_phase.h"

#include "sim/dynamics/manifold/pairs.h"

static const plaza_solid *solid_of_a(plaza_narrow_phase *self) {
    if (!self->is_placed) plaza_solid_place(&self->solid_a, &self->a);
    self->is_placed = true;
    return &self->solid_a;
}

bool plaza_narrow_phase_collide(plaza_narrow_phase *self, const plaza_piece *b, float margin,
                                plaza_manifold *manifold) {
    const plaza_piece *a = &self->a;
    if (a->kind == PLAZA_PIECE_BOX && b->kind == PLAZA_PIECE_BOX) return plaza_collide_boxes(a, b, margin, manifold);
    if (b->kind == PLAZA_PIECE_ROUND) {
        if (a->kind == PLAZA_PIECE_ROUND) return plaza_collide_rounds(a, b, margin, manifold);
        if (!plaza_collide_round_solid(b, a, solid_of_a(self), margin, manifold)) return false;
        plaza_manifold_flip(manifold);
        return true;
    }
    plaza_solid_place(&self->solid_b, b);
    if (a->kind == PLAZA_PIECE_ROUND) return plaza_collide_round_solid(a, b, &self->solid_b, margin, manifold);
    return plaza_collide_solids(solid_of_a(self), &self->solid_b, margin, manifold);
}
