/* Contacts with obstacles: the world's own solids, and the bodies that are not dynamic. */
#ifndef PLAZA_DYNAMICS_OBSTACLES_H
#define PLAZA_DYNAMICS_OBSTACLES_H

#include "sim/dynamics/state.h"

/* What a body's searches of the world find, as the step begins. */
plaza_scope plaza_body_scope(const plaza_dynamics *dynamics, const plaza_body *body);

/* Whether a dynamic body collides with a collider that its scope has found. */
bool plaza_body_meets(const plaza_dynamics *dynamics, const plaza_body *body, const plaza_slot *slot);

/* Renews a stepping body's contacts with obstacles, if it has moved far enough to need that. */
void plaza_meet_obstacles(plaza_dynamics *dynamics, plaza_body *body);

#endif
