/* A body that is deep in an obstacle and is not getting out has something else pressing it in. */
#ifndef PLAZA_DYNAMICS_CRUSH_H
#define PLAZA_DYNAMICS_CRUSH_H

#include "sim/dynamics/state.h"

/* Call it once after each step that the body takes. */
bool plaza_is_crushed(const plaza_dynamics *dynamics, plaza_body *body);

#endif
