/* Obstacles that move: kinematic bodies, and the world's groups that have a motion. */
#ifndef PLAZA_DYNAMICS_MOVERS_H
#define PLAZA_DYNAMICS_MOVERS_H

#include "sim/dynamics/state.h"

/* Each warns the dynamic bodies in the way of the step's moves: they wake, and look that much further for contacts. */
void plaza_platforms_warn(plaza_dynamics *dynamics);
void plaza_kinematic_warn(plaza_dynamics *dynamics, const plaza_body *body);

void plaza_kinematic_advance(plaza_dynamics *dynamics, plaza_body *body);

/* How a group, or a collider that is not dynamic, moves in this step, about a point of the world. */
plaza_spatial plaza_obstacle_velocity(const plaza_dynamics *dynamics, const plaza_slot *slot, plaza_vec3 point);

#endif
