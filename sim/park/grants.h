/* What the rules and the zones grant an avatar. The controller and the validator both read it from here: the controller
 * for one place, and the validator as limits that allow for whatever the client may have had along a move. */
#ifndef PLAZA_PARK_GRANTS_H
#define PLAZA_PARK_GRANTS_H

#include "sim/controller/controller.h"
#include "sim/park/clearance.h"

static inline plaza_movement plaza_park_movement(const plaza_park *park) {
    return (plaza_movement){park->info.max_speed, park->info.jump_height, park->info.gravity, .scale = 1};
}

/* What holds at one place. */
typedef struct plaza_conditions {
    plaza_movement movement;
    float surface; /* As in plaza_controller. */
    bool launches;
    plaza_vec3 launch;
} plaza_conditions;

/* For an avatar whose own movement is `own`. Where zones overlap, the one with the highest index has the last word. */
plaza_conditions plaza_conditions_at(const plaza_park *park, const plaza_movement *own, plaza_vec3 feet,
                                     int64_t time_us);

/* Launches a controller where a zone does, unless it is on its way up already. Returns whether it did. */
bool plaza_conditions_launch(const plaza_conditions *conditions, plaza_controller *controller);

/* Readies a controller for a step, and returns the part of `velocity` that it may ask for. It grows only where there is
 * room. */
plaza_vec3 plaza_conditions_impose(const plaza_conditions *conditions, const plaza_park *park,
                                   plaza_controller *controller, plaza_vec3 velocity);

/* The loosest of all the movements that an avatar may have. */
typedef struct plaza_limits {
    float max_speed, jump_height, least_gravity, most_gravity;
    bool can_fly;
    bool is_held; /* It is held still for certain. */
    bool launches;
    plaza_speeds launch;
    plaza_gauge gauge;
} plaza_limits;

plaza_limits plaza_limits_of(const plaza_park *park, const plaza_movement *movement);
plaza_limits plaza_limits_loosest(const plaza_limits *a, const plaza_limits *b);
void plaza_limits_allow_launch(plaza_limits *limits, plaza_vec3 velocity);

/* The limits along a short move segment. A zone that the avatar may have touched can only loosen them, and one that it
 * was in throughout can also tighten them. */
plaza_limits plaza_limits_along(const plaza_park *park, const plaza_limits *own, const plaza_move_segment *segment);

static inline plaza_limits plaza_park_limits(const plaza_park *park) {
    plaza_movement usual = plaza_park_movement(park);
    return plaza_limits_of(park, &usual);
}

#endif
