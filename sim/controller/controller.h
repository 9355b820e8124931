/* A controller's memory, for structs that embed one. */
#ifndef PLAZA_CONTROLLER_INTERNAL_H
#define PLAZA_CONTROLLER_INTERNAL_H

#include "sim/controller/walker.h"

#define PLAZA_ROUNDING_DEPTH 0.0015F /* A controller is not pushed out of an overlap as shallow as this. */
#define PLAZA_CONTROLLER_REACH 1e6F

/* Where a controller stands on a kinematic collider. */
typedef struct plaza_ride {
    plaza_collider_id collider; /* 0 if it rides nothing. */
    uint32_t teleports;
    float seconds;                        /* The time over which the collider's velocity has been averaged. */
    plaza_vec3 spot, heading;             /* In the collider's coordinates. */
    plaza_vec3 world_spot, world_heading; /* The spot and the heading in the world, as the last step left them. */
} plaza_ride;

/* How a controller gets about. With any gait but walking, the y of the requested velocity counts too. */
typedef enum plaza_gait { PLAZA_WALKING, PLAZA_CLIMBING, PLAZA_SWIMMING, PLAZA_FLYING } plaza_gait;

struct plaza_controller {
    plaza_controller_config config;
    plaza_controller_state state;
    bool fresh;    /* The controller has been placed, and has not yet looked for ground. */
    bool embedded; /* The last step began with the capsule inside something. */
    float vertical_speed;
    plaza_gait gait;
    float surface;       /* The height of the water that it swims in, or INFINITY. */
    bool pressing;       /* The last step ended against a wall. */
    float longest_shove; /* By a motion, in one step. 0 for the radius. */
    plaza_ride ride;
    plaza_vec3 carried; /* The velocity of what it stands on, which it keeps through a jump. */
    int64_t time_us;
    plaza_allocator allocator;
};

/* The config must be sound. */
static inline plaza_controller plaza_controller_make(const plaza_controller_config *config, plaza_vec3 feet) {
    return (plaza_controller){.config = *config, .state.position = feet, .fresh = true};
}

static inline bool plaza_controller_is_grounded(const plaza_controller *controller) {
    return controller->state.flags & PLAZA_CONTROLLER_GROUNDED;
}

/* Keeps the controller on its platform through a time in which it was not stepped. */
void plaza_controller_wait(plaza_controller *controller, const plaza_world *world, int64_t time_us);

/* The two halves of riding: moving with the platform up to the walker's time, and noting the new place on it. */
void plaza_controller_carry(plaza_controller *controller, const plaza_walker *walker, float seconds);
void plaza_controller_note_ride(plaza_controller *controller, const plaza_world *world);

#endif
