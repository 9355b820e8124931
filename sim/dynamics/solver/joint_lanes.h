/* Copies a joint into a lane of a bundle, and its results back. */
#ifndef PLAZA_DYNAMICS_SOLVER_JOINT_LANES_H
#define PLAZA_DYNAMICS_SOLVER_JOINT_LANES_H

#include "sim/dynamics/solver/bundles.h"

/* The JOINT_* parts that it has. */
uint32_t plaza_joint_parts(const plaza_joint_constraint *joint);

/* The bundle starts zeroed, which is right for its spare lanes. */
void plaza_joint_enter_lane(joint_bundle *bundle, uint32_t lane, plaza_joint_constraint *joint, float substep_seconds);

void plaza_joint_leave_lane(const joint_bundle *bundle, uint32_t lane, float step_seconds);

#endif
