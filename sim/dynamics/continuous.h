/* Continuous collision. Contacts look ahead by at most a body's own size, and can be overpowered. So a body that has
 * moved far is also swept: if the inner half of any piece would enter something, the body stops where that piece first
 * touches, and keeps its velocity for the next step's contact. One that is stuck like that, step after step, is
 * deflected along the surface instead. */
#ifndef PLAZA_DYNAMICS_CONTINUOUS_H
#define PLAZA_DYNAMICS_CONTINUOUS_H

#include "sim/dynamics/state.h"

/* Tells a stepping body's member whether it is stopped or deflected, and how far it then moves. No body has been moved
 * yet. */
void plaza_sweep_body(plaza_dynamics *dynamics, const plaza_body *body);

#endif
