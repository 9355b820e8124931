/* Continuous collision. Contacts look ahead by at most a body's own size, and can be overpowered. So a body that has
 * moved far is also swept: if the inner half of any piece would enter something, the body stops where that piece first
 * touches, and keeps its velocity for the next step's contact. */
#ifndef PLAZA_DYNAMICS_CONTINUOUS_H
#define PLAZA_DYNAMICS_CONTINUOUS_H

#include "sim/dynamics/state.h"

/* Returns whether a stepping body is stopped. If so, it does not turn, and `shift` is how far it moves. No body has
 * been moved yet. */
bool plaza_sweep_body(plaza_dynamics *dynamics, const plaza_body *body, plaza_vec3 *shift);

#endif
