/* The broad phase. It keeps nothing from step to step but the trees. */
#ifndef PLAZA_DYNAMICS_NEARBY_H
#define PLAZA_DYNAMICS_NEARBY_H

#include "sim/dynamics/state.h"

/* Fills `nearby` with the proxies of a tree that the bounds touch, in rising order. If they do not all fit, it keeps
 * the lowest. */
void plaza_find_nearby(plaza_dynamics *dynamics, const plaza_bvh *tree, plaza_aabb bounds);

/* Visits the pieces of a dynamic body that bounds in the world may touch, about the body's centre of mass. */
void plaza_visit_pieces(const plaza_dynamics *dynamics, const plaza_body *body, plaza_aabb bounds,
                        void (*visit)(void *context, const plaza_piece *piece), void *context);

/* In the world, of a piece that is about this origin. */
plaza_aabb plaza_piece_bounds(const plaza_piece *piece, plaza_vec3 origin);

#endif
