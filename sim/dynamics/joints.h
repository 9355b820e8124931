#ifndef PLAZA_DYNAMICS_JOINTS_H
#define PLAZA_DYNAMICS_JOINTS_H

#include "sim/dynamics/state.h"

void plaza_joint_destroy(plaza_dynamics *dynamics, plaza_joint_link *joint);

/* Follows a change of the joint: wakes its bodies, and has them look again at what they collide with. */
void plaza_joint_unsettle(plaza_dynamics *dynamics, const plaza_joint_link *joint);

/* NULL if the id is stale. */
plaza_joint_link *plaza_joint_find(const plaza_dynamics *dynamics, plaza_joint_id id);

/* Links a stepping body to the dynamic bodies that it is joined to. */
void plaza_joints_link(plaza_dynamics *dynamics, const plaza_body *body);

/* Gives the solver the joints of a stepping body, apart from those that another body gives it. */
void plaza_joints_submit(plaza_dynamics *dynamics, plaza_body *body);

/* Breaks the solver's joints that bore too much. */
void plaza_joints_break_overloaded(plaza_dynamics *dynamics);

void plaza_joint_break(plaza_dynamics *dynamics, plaza_joint_link *joint);

#endif
