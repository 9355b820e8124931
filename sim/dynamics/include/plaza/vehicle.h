/* Wheels and an engine for a dynamic body. docs/bodies.md is the guide.
 *
 * In the chassis's coordinates +Z is forward, +Y is up and +X is left. A vehicle has the id of its chassis, and is
 * removed with it. */
#ifndef PLAZA_VEHICLE_H
#define PLAZA_VEHICLE_H

#include <plaza/dynamics.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { PLAZA_MAX_WHEELS = 8, PLAZA_MAX_GEARS = 8, PLAZA_MAX_TORQUE_POINTS = 8 };

/* This struct's size never changes. */
typedef struct plaza_wheel_def {
    plaza_vec3 position;      /* Of its centre in the chassis, with the suspension fully compressed. */
    float radius, width;      /* The width is at most twice the radius. */
    float inertia;            /* About its axle, with its share of the drive train's, in kg m^2. */
    float travel;             /* Down to where the spring is slack. */
    float stiffness, damping; /* Of the suspension, in N/m and N s/m. */
    float grip;               /* The most force that the tyre gives for its load, on ground of the default friction. */
    float steers;             /* 1 with the steering, 0 not at all, and -1 against it. */
    float drive;              /* Its share of the engine's torque. The shares need not add up to 1. */
    float brake, handbrake;   /* In N m. */
} plaza_wheel_def;

typedef struct plaza_torque_point {
    float rpm, torque; /* In N m. */
} plaza_torque_point;

typedef struct plaza_vehicle_def {
    uint32_t size;
    uint32_t wheel_count, gear_count, torque_count;
    plaza_wheel_def wheels[PLAZA_MAX_WHEELS];

    /* At full throttle, by rising rpm. The clutch slips below the first point, and the last is the rev limit. */
    plaza_torque_point torque[PLAZA_MAX_TORQUE_POINTS];
    float engine_brake;              /* In N m at the rev limit, with the throttle closed. */
    float gears[PLAZA_MAX_GEARS];    /* Turns of the engine for one of the gearbox, from the first gear on. */
    float reverse_gear, final_drive; /* Both are positive. */
    float shift_up_rpm, shift_down_rpm;
    float shift_seconds;     /* Without torque. */
    float differential_lock; /* From 0 for open, where the shares hold, to 1, where all may go to the slower wheels. */

    float max_steer;  /* In radians, of a wheel that would stand midway between the steered ones. */
    float steer_rate; /* In full locks a second. */
    float ackermann;  /* 1 aims every wheel about one centre, and 0 keeps the steered wheels parallel. */
    float cornering;  /* At speed, full lock asks for only this sideways acceleration. 0 is no limit. */

    float peak_slip, peak_slip_angle; /* Where the tyres' force is largest, along and across. */
    float slide_grip;                 /* The share of that force which is left at three times the slip. */
    float drag;                       /* The air's force over the square of the speed. */
} plaza_vehicle_def;

/* The defaults are the kart's. */
PLAZA_API void plaza_vehicle_def_defaults(plaza_vehicle_def *def, uint32_t size);

PLAZA_API plaza_status plaza_vehicle_add(plaza_dynamics *dynamics, plaza_body_id chassis, const plaza_vehicle_def *def,
                                         plaza_error *error);

/* Adds a kart of 160 kg with its driver, chassis and all. `position` is the ground beneath its middle. */
PLAZA_API plaza_status plaza_vehicle_add_kart(plaza_dynamics *dynamics, plaza_vec3 position, float yaw, uint64_t user,
                                              plaza_body_id *id, plaza_error *error);

/* This struct's size never changes. */
typedef struct plaza_vehicle_input {
    float throttle;         /* From -1 to 1. Against the direction of travel it brakes first. */
    float steer;            /* From -1 for left to 1 for right. */
    float brake, handbrake; /* From 0 to 1. */
} plaza_vehicle_input;

/* The input holds until the next one. */
PLAZA_API plaza_status plaza_vehicle_drive(plaza_dynamics *dynamics, plaza_body_id id, const plaza_vehicle_input *input,
                                           plaza_error *error);

typedef struct plaza_vehicle_state {
    float speed; /* Forward. */
    float rpm;
    int32_t gear; /* From 1, or -1 for reverse. */
    uint32_t wheel_count;
} plaza_vehicle_state;

typedef struct plaza_wheel_state {
    plaza_collider_id ground; /* 0 in the air. */
    plaza_vec3 position;      /* In the world, as is the rotation. The axle is along X. */
    plaza_quat rotation;
    float steer;       /* In radians about +Y, so positive to the left. */
    float spin;        /* In radians a second, positive when it rolls forward. */
    float compression; /* In metres. */
    float load;        /* In newtons. */
    float slip;        /* Along and across together, over the slip of the best grip. Above 1 it skids. */
} plaza_wheel_state;

/* Each returns 1, or 0 without writing if there is no such thing. */
PLAZA_API int32_t plaza_vehicle_get(const plaza_dynamics *dynamics, plaza_body_id id, plaza_vehicle_state *state,
                                    uint32_t size);
PLAZA_API int32_t plaza_vehicle_get_wheel(const plaza_dynamics *dynamics, plaza_body_id id, uint32_t wheel,
                                          plaza_wheel_state *state, uint32_t size);

#ifdef __cplusplus
}
#endif

#endif
