/* Constraints in bundles of eight that share no moving body, so that one instruction solves all eight. */
#ifndef PLAZA_DYNAMICS_SOLVER_BUNDLES_H
#define PLAZA_DYNAMICS_SOLVER_BUNDLES_H

#include "sim/base/rows.h"
#include "sim/dynamics/solver/constraints.h"

/* A constraint as a stiff, damped spring. */
typedef struct plaza_softness {
    float bias_rate, mass_scale, impulse_scale;
} plaza_softness;

typedef struct plaza_substep {
    float seconds, rate;
    plaza_softness contact, joint;
} plaza_substep;

typedef struct symmetric_row {
    float_row xx, yy, zz, xy, xz, yz;
} symmetric_row;

/* The bodies of each lane. A spare lane has the fixed body on both sides. */
typedef struct body_rows {
    float *a[ROW_LANES], *b[ROW_LANES];
    float *to_a[ROW_LANES], *to_b[ROW_LANES]; /* Where their velocities are written. */
    float_row inverse_mass_a, inverse_mass_b;
    symmetric_row inverse_inertia_a, inverse_inertia_b;
} body_rows;

/* A direction in which a constraint pushes. A lever is the torque of a unit of force, and a turn is the spin that a
 * unit of impulse gives. */
typedef struct axis_rows {
    vec_row lever_a, lever_b, turn_a, turn_b;
    float_row mass;
} axis_rows;

typedef struct contact_point_rows {
    axis_rows axis;
    float_row first_gap, gap, impulse, total_impulse;
    float_row spread;      /* From the middle of the contact. */
    float_row first_speed; /* Of parting. */
} contact_point_rows;

/* Friction acts at the middle of a contact, with a twist about the normal. */
typedef struct contact_bundle {
    body_rows bodies;
    vec_row normal, arm_a, arm_b;
    float_row friction, friction_mass, twist_mass, twist_impulse;
    vec_row friction_impulse, twist_a, twist_b;
    contact_point_rows points[PLAZA_CONTACT_POINTS];
    float_row rolling_lever, rolling_mass, restitution;
    vec_row rolling_impulse;
    float *contacts[ROW_LANES];
    uint32_t count, point_count;
    bool rolls, bounces; /* Whether any lane does. */
    char unused[22];
} contact_bundle;

/* The parts that a joint is made of. A bundle skips those that none of its lanes has. */
enum { JOINT_TURN = 1, JOINT_LIMITS = 2, JOINT_SWING = 4, JOINT_DRIVE = 8, JOINT_BALL_DRIVE = 16 };

typedef struct joint_bundle {
    body_rows bodies;

    /* Fixed for the step. The first five are 1 or 0. */
    float_row holds_point, holds_turn, is_hinge, is_slider, is_distance;
    vec_row first_arm_a, first_arm_b, offset;
    quat_row frame_a, frame_b;
    float_row low, high, middle, swing_limit;
    /* A drive's rate is `drive_speed` less `drive_rate` times its error, less `drive_give` times its impulse. */
    float_row drive_target, drive_speed, drive_rate, drive_give, drive_limit, ball_limit;
    quat_row ball_target;
    vec_row ball_speed;
    symmetric_row angular_mass, ball_mass;

    /* Worked out again whenever the bodies have moved. */
    vec_row arm_a, arm_b, point_error, turn_error, ball_error, direction, swing_direction;
    symmetric_row point_mass, turn_mass;
    axis_rows axis;
    float_row coordinate, drive_mass, swing_mass, swing_gap;

    vec_row point_impulse, turn_impulse, ball_impulse;
    float_row lower_impulse, upper_impulse, swing_impulse, drive_impulse;
    vec_row total_force, total_torque;

    plaza_joint_constraint *joints[ROW_LANES];
    uint32_t count, parts;
    char unused[24];
} joint_bundle;

/* The passes over a run of bundles, compiled for one set of instructions. A relaxing pass leaves out the push that
 * mends overlaps and gaps, and so takes back the velocity which that push added. */
typedef struct plaza_solver_kernels {
    const char *name;
    struct plaza_passes {
        void (*prepare)(void *bundles, uint32_t count, const plaza_substep *substep);
        void (*warm_start)(void *bundles, uint32_t count, const plaza_substep *substep);
        void (*solve)(void *bundles, uint32_t count, const plaza_substep *substep);
        void (*relax)(void *bundles, uint32_t count, const plaza_substep *substep);
    } joints, contacts;
    void (*finish_contacts)(void *bundles, uint32_t count, const plaza_substep *substep);
} plaza_solver_kernels;

extern const plaza_solver_kernels plaza_solver_avx2, plaza_solver_quad, plaza_solver_scalar;

#endif
