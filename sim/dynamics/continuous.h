/* Continuous collision. Contacts look ahead by at most a body's own size, and can be overpowered. So a body that has
 * moved far is also swept: if the inner half of any piece would enter something, the body stops where that piece first
 * touches, and keeps its velocity for the next step's contact. */
#ifndef PLAZA_DYNAMICS_CONTINUOUS_H
#define PLAZA_DYNAMICS_CONTINUOUS_H

#include "sim/dynamics/state.h"

#define PLAZA_WHOLE_MOVE 2.0F

/* PLAZA_WHOLE_MOVE, or else the share of the solver's shift that a stepping body may make, without turning. No body has
 * been moved yet. */
float plaza_sweep_body(plaza_dynamics *dynamics, const plaza_body *body);

#endif
