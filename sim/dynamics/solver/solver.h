/* Moves bodies through one step under their contacts and joints. The step is cut into substeps. Each one starts from
 * the last one's impulses, makes one pass with soft constraints, moves the bodies, and makes one pass to relax.
 *
 *     begin; add bodies; add contacts and joints; prepare; for each substep: accelerate, solve; finish */
#ifndef PLAZA_DYNAMICS_SOLVER_SOLVER_H
#define PLAZA_DYNAMICS_SOLVER_SOLVER_H

#include "sim/dynamics/solver/colors.h"

enum { PLAZA_FIXED_BODY = 0 }; /* The solver's body for all that stands still. */

typedef struct plaza_solver {
    const plaza_solver_kernels *kernels;
    plaza_substep substep;
    float step_seconds;
    plaza_solver_body *bodies;
    uint32_t first_body, end_body, first_mover, end_mover, body_capacity; /* The runs of them that are being solved. */
    plaza_coloring contacts, joints;
    contact_bundle *contact_bundles;
    joint_bundle *joint_bundles;
    /* Takes what is written to the fixed body. All islands read that one, so an island that overflowed would spoil it
     * for the rest. */
    plaza_solver_body discarded;
    plaza_contact_constraint spare_contact; /* What the spare lanes read and write. */
} plaza_solver;

void plaza_solver_lay_out(plaza_solver *solver, plaza_arena *arena, uint32_t bodies, uint32_t contacts,
                          uint32_t joints);
void plaza_solver_set_rate(plaza_solver *solver, uint32_t step_hz, uint32_t substeps);

/* Chooses the set of instructions with this index and returns its name, or returns NULL if there are no more. Index 0
 * is the widest that the processor has, and the last is scalar. */
const char *plaza_solver_use_instructions(plaza_solver *solver, uint32_t index);

/* The caller fills in the bodies from `first` to before `end`. The others from 1 to `last` are left as they are. */
void plaza_solver_begin(plaza_solver *solver, uint32_t first, uint32_t end, uint32_t last);

/* Adds a body that keeps its velocity whatever pushes it, and returns its number. */
uint32_t plaza_solver_add_mover(plaza_solver *solver, plaza_spatial velocity);

static inline void plaza_solver_add_contact(plaza_solver *solver, uint32_t a, uint32_t b, uint32_t point_count,
                                            plaza_contact_constraint *contact) {
    plaza_coloring_add(&solver->contacts, solver->bodies, a, b, point_count - 1, contact);
}

void plaza_solver_add_joint(plaza_solver *solver, uint32_t a, uint32_t b, plaza_joint_constraint *joint);

void plaza_solver_prepare(plaza_solver *solver);

/* Applies the forces and the last impulses. The caller may then apply impulses of its own. */
void plaza_solver_accelerate(plaza_solver *solver);
void plaza_solver_solve(plaza_solver *solver);

/* Makes contacts bounce, and writes the results to the constraints. */
void plaza_solver_finish(plaza_solver *solver);

#endif
