/* A job: all that one character does in one frame. */
#ifndef PLAZA_FRAME_H
#define PLAZA_FRAME_H

#include "sim/secondary/simulation.h"

enum { SETTLING_STEPS = 72 };

/* A frame that ends within this share of a step from a solver's step boundary counts as ending on the boundary. */
#define STEP_TOLERANCE 1e-3F

static inline float plaza_solver_hz(const plaza_secondary *secondary, solver which) {
    return which == SPRING_SOLVER ? SPRING_HZ : (float)secondary->config.substep_hz;
}

void plaza_frame_run(const plaza_secondary *secondary, plaza_character *self);

#endif
