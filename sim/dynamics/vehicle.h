/* A vehicle's memory, and its part in a step. */
#ifndef PLAZA_DYNAMICS_VEHICLE_H
#define PLAZA_DYNAMICS_VEHICLE_H

#include <plaza/vehicle.h>

#include "sim/dynamics/state.h"

typedef struct plaza_wheel_motion {
    plaza_collider_id ground;
    float steer, spin, angle;
    float length; /* Of the suspension: 0 when it is fully compressed. */
    float slip;
    float load, along, across; /* The impulses of the last substep. */
} plaza_wheel_motion;

/* All of a vehicle that steps change. */
typedef struct plaza_vehicle_motion {
    plaza_vehicle_input input;
    float steering; /* It follows the input at the steering rate. */
    float rpm, shift_seconds;
    int32_t gear;
    plaza_wheel_motion wheels[PLAZA_MAX_WHEELS];
} plaza_vehicle_motion;

/* A direction in which a wheel pushes the chassis, and the ground the other way. */
typedef struct plaza_wheel_axis {
    plaza_vec3 direction, levers[2], turns[2];
    float response;
} plaza_wheel_axis;

/* A wheel during one step. */
typedef struct plaza_wheel_contact {
    const plaza_slot *ground;        /* NULL in the air. */
    uint32_t ground_index;           /* In the solver. */
    plaza_vec3 arm, normal, forward; /* The arm leads from the centre of mass to where the tyre meets the ground. */
    plaza_wheel_axis up, along, across;
    /* Along the normal: */
    float compression, travel, stiffness, damping;
    float grip;
    float brake; /* In N m. */
} plaza_wheel_contact;

typedef struct plaza_vehicle {
    plaza_vehicle_def def; /* Its wheels' shares of the torque add up to 1. */
    float wheelbase;       /* From the steered wheels back to the axle that it turns about. */
    plaza_vehicle_motion now;
    float torque; /* At the driven wheels together, in this step. */
    plaza_wheel_contact contacts[PLAZA_MAX_WHEELS];
} plaza_vehicle;

/* Turns the driver's input into the wheels' angles, the torque and the brakes. */
void plaza_drivetrain_step(plaza_vehicle *vehicle, float speed, float seconds);

/* Runs the drive train, finds the ground under each wheel, and links it to the bodies that it stands on. */
void plaza_vehicle_begin_step(plaza_dynamics *dynamics, plaza_body *chassis);

void plaza_wheels_submit(plaza_dynamics *dynamics, const plaza_body *chassis);

/* One substep of the suspension and the tyres. */
void plaza_wheels_solve(plaza_dynamics *dynamics, const plaza_body *chassis);

static inline float plaza_forward_speed(const plaza_body *chassis) {
    return vec3_dot(chassis->now.velocity, chassis->slot->collider.transform.z);
}

#endif
