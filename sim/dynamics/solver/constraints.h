/* What the solver is given, and what it leaves for the next step to start from. An impulse is that of one substep,
 * unless it is a total. */
#ifndef PLAZA_DYNAMICS_SOLVER_CONSTRAINTS_H
#define PLAZA_DYNAMICS_SOLVER_CONSTRAINTS_H

#include <plaza/dynamics.h>

#include "sim/dynamics/solver/body.h"

enum { PLAZA_CONTACT_POINTS = 4 };
#define PLAZA_UNUSED_GAP 1e6F /* The gap of a point that a contact lacks. */

/* A manifold between bodies A and B, with the world's axes. The kernels read it as floats, four at a time. */
typedef struct plaza_contact_constraint {
    float x[PLAZA_CONTACT_POINTS], y[PLAZA_CONTACT_POINTS],
        z[PLAZA_CONTACT_POINTS];      /* On A, from its centre of mass. */
    float gaps[PLAZA_CONTACT_POINTS]; /* The solver keeps them up to date. */
    float impulses[PLAZA_CONTACT_POINTS];
    plaza_vec3 normal; /* Out of B. */
    float friction;
    plaza_vec3 offset; /* From A's centre of mass to B's. */
    float restitution;
    plaza_vec3 friction_impulse;
    float twist_impulse;
    plaza_vec3 rolling_impulse;
    float rolling_lever; /* The most torque against rolling, over the load. */
    /* Of the last step: the total impulse along the normal, and the speed at which the points that pushed had met. */
    float total_impulse, speed, unused[2];
} plaza_contact_constraint;

typedef struct plaza_joint_impulses {
    plaza_vec3 point, turn;    /* They hold the anchors together, and the frames aligned. */
    float lower, upper, swing; /* Of the limits. */
    float drive;
    plaza_vec3 ball_drive;
} plaza_joint_impulses;

typedef struct plaza_joint_constraint {
    uint32_t type;
    float low, high, swing;
    plaza_drive drive;
    plaza_joint_impulses impulses;
    float force, torque; /* The mean of the last step. */

    /* As the step begins, with the world's axes: */
    plaza_vec3 arms[2]; /* From each centre of mass to its anchor. */
    plaza_quat frames[2];
    plaza_vec3 offset; /* From the first centre of mass to the second. */
} plaza_joint_constraint;

#endif
