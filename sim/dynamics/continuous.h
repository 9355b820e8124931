/* Continuous collision. Contacts look ahead by at most a body's own size, and can be overpowered. So a body that has
 * moved far is also swept: if the inner half of any piece would enter something, the body stops where that piece first
 * touches, and keeps its velocity for the next step's contact. */
#ifndef PLAZA_DYNAMICS_CONTINUOUS_H
#define PLAZA_DYNAMICS_CONTINUOUS_H

#include "sim/dynamics/state.h"

/* The share of the solver's move that a stepping body may make. No body has been moved yet. */
float plaza_safe_share(plaza_dynamics *dynamics, const plaza_body *body);

#endif
