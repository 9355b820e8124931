/* A capsule that walks through a world. docs/collision.md is the guide.
 *
 * A controller only reads the world, so each may step on a thread of its own. Its structs only grow at their ends. */
#ifndef PLAZA_CONTROLLER_H
#define PLAZA_CONTROLLER_H

#include <plaza/world.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct plaza_controller plaza_controller;

typedef struct plaza_controller_config {
    uint32_t size;           /* Bytes of this struct as the caller knows it. */
    uint32_t layers;         /* Bit n collides with layer n. Default 0, which is all. */
    plaza_collider_id owner; /* The character's own collider or group, which it passes through. Default 0. */
    float radius, height;    /* Default 0.3 and 1.8. */
    float skin;              /* Kept between the capsule and walls. The feet are on the ground itself. Default 0.02. */
    float step_height;       /* Default 0.3. */
    float slope_limit;       /* The controller slides down steeper ground. Default 45 degrees, in radians. */
    float snap_distance;     /* How far the ground may drop, beyond a slope's drop, and be followed. Default 0.3. */
    float gravity;           /* Default 9.81. */
    float jump_height;       /* Default 1.2. */
    float max_fall_speed;    /* Default 50. */
    float recovery_speed;    /* The speed at which it leaves a solid that it finds itself in. Default 3. */
    plaza_vec3 min, max;     /* A box that it stays in, and whose bottom is ground. Default: no limits. */
} plaza_controller_config;

/* Sets config->size and the defaults. Writes at most `size` bytes. */
PLAZA_API void plaza_controller_config_defaults(plaza_controller_config *config, uint32_t size);

/* `config` and `allocator` may be NULL. The controller starts at the origin. */
PLAZA_API plaza_status plaza_controller_create(const plaza_controller_config *config, const plaza_allocator *allocator,
                                               plaza_controller **out, plaza_error *error);

/* Accepts NULL. */
PLAZA_API void plaza_controller_destroy(plaza_controller *controller);

/* Puts the controller's feet somewhere, at rest. */
PLAZA_API plaza_status plaza_controller_place(plaza_controller *controller, plaza_vec3 feet, plaza_error *error);

/* Throws the controller into the air, as a spring or a blow would. The level part of the velocity lasts until it
 * lands. */
PLAZA_API plaza_status plaza_controller_launch(plaza_controller *controller, plaza_vec3 velocity, plaza_error *error);

/* Moves the controller through the `seconds` that end at `time_us`, which is the time for the world's motions.
 * `velocity` is the requested velocity along the ground, added to that of whatever carries the controller; its y is
 * ignored. A jump needs ground underfoot. */
PLAZA_API plaza_status plaza_controller_step(plaza_controller *controller, const plaza_world *world,
                                             plaza_vec3 velocity, int32_t jump, float seconds, int64_t time_us,
                                             plaza_error *error);

/* Crouches or stands up, with the feet where they are. PLAZA_ERR_STATE if there is no room for the new size. */
PLAZA_API plaza_status plaza_controller_resize(plaza_controller *controller, const plaza_world *world, float radius,
                                               float height, plaza_error *error);

enum {
    PLAZA_CONTROLLER_GROUNDED = 1,
    PLAZA_CONTROLLER_SLIDING = 2, /* On ground that is too steep. */
    PLAZA_CONTROLLER_HIT_WALL = 4,
    PLAZA_CONTROLLER_HIT_CEILING = 8
};

/* As of the last step. */
typedef struct plaza_controller_state {
    plaza_collider_id ground; /* What it stands on; 0 in the air and on the bottom of its box. */
    plaza_vec3 position;      /* Of the feet. */
    plaza_vec3 velocity;      /* Its own velocity, without that of what carries it: for animation. */
    plaza_vec3 ground_normal;
    float turn;     /* How far a platform has turned it about +Y. Add this to the character's yaw. */
    uint32_t flags; /* PLAZA_CONTROLLER_*. */
    uint32_t reserved;
} plaza_controller_state;

PLAZA_API void plaza_controller_get_state(const plaza_controller *controller, plaza_controller_state *state,
                                          uint32_t size);

/* ---- From a stick to a walk */

typedef struct plaza_stick {
    float right, forward;      /* From -1 to 1. */
    plaza_vec3 camera_forward; /* Straight up or down counts as -Z. */
    float top_speed;           /* With the stick pushed all the way. */
    float clip_speed;          /* The speed that the walking animation was made for; 0 for top_speed. */
    float dead_zone;           /* The share of the stick's travel that does nothing. */
    float turn_rate;           /* In radians a second; 0 turns at once. */
} plaza_stick;

typedef struct plaza_steering {
    plaza_vec3 velocity;
    float yaw;
    float animation_speed; /* The rate at which to play the clip, so that the feet do not slip. */
} plaza_steering;

/* `yaw` is where the character faces now. A stick that is not finite stands still. */
PLAZA_API void plaza_steer(const plaza_stick *stick, uint32_t stick_size, float yaw, float seconds,
                           plaza_steering *steering, uint32_t steering_size);

#ifdef __cplusplus
}
#endif

#endif
