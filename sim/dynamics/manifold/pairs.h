/* The manifold of each kind of pair. Each function returns whether any point is within the margin. */
#ifndef PLAZA_DYNAMICS_MANIFOLD_PAIRS_H
#define PLAZA_DYNAMICS_MANIFOLD_PAIRS_H

#include "sim/dynamics/manifold/solid.h"

bool plaza_collide_rounds(const plaza_piece *a, const plaza_piece *b, float margin, plaza_manifold *manifold);

/* `placed` is B as a solid. */
bool plaza_collide_round_solid(const plaza_piece *a, const plaza_piece *b, const plaza_solid *placed, float margin,
                               plaza_manifold *manifold);

bool plaza_collide_boxes(const plaza_piece *a, const plaza_piece *b, float margin, plaza_manifold *manifold);
bool plaza_collide_solids(const plaza_solid *a, const plaza_solid *b, float margin, plaza_manifold *manifold);

#endif
