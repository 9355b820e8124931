/* Finds the bodies that are squeezed from both sides, with an obstacle on one. No impulse can free such a body, and it
 * would be pressed through the obstacle in the end. */
#ifndef PLAZA_DYNAMICS_CRUSH_H
#define PLAZA_DYNAMICS_CRUSH_H

#include "sim/dynamics/state.h"

/* Adds the depths of a stepping body's contacts to both of their sides. */
void plaza_crush_measure(plaza_dynamics *dynamics, const plaza_body *body);

/* Once every stepping body has been measured. */
bool plaza_is_crushed(const plaza_dynamics *dynamics, plaza_body *body);

#endif
