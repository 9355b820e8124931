/* Takes the stepping bodies and their constraints through the solver. */
#ifndef PLAZA_DYNAMICS_SOLVE_H
#define PLAZA_DYNAMICS_SOLVE_H

#include "sim/dynamics/state.h"

/* The results are left in the solver. */
void plaza_solve(plaza_dynamics *dynamics);

#endif
