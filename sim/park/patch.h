/* A change to how people move, as a zone or the rules make it. */
#ifndef PLAZA_PARK_PATCH_H
#define PLAZA_PARK_PATCH_H

#include <plaza/park.h>

#include "sim/base/vec.h"

enum {
    PLAZA_PATCH_SPEED = 1,
    PLAZA_PATCH_JUMP = 2,
    PLAZA_PATCH_GRAVITY = 4,
    PLAZA_PATCH_SCALE = 8,
    PLAZA_PATCH_MODE = 16,
    PLAZA_PATCH_LAUNCH = 32,

    PLAZA_GATE_KEYS = 30,
    PLAZA_PARK_MAX_SPEED = 100, /* Also the most for a launch. */
    PLAZA_MAX_JUMP = 100,
    PLAZA_MAX_GRAVITY = 100,
    PLAZA_MAX_SCALE = 10,
};
#define PLAZA_LEAST_SPEED 0.1F
#define PLAZA_LEAST_GRAVITY 0.5F
#define PLAZA_LEAST_SCALE 0.2F
#define PLAZA_ALL_KEYS ((2U << PLAZA_GATE_KEYS) - 2)

/* Zeroed, it changes nothing. */
typedef struct plaza_patch {
    uint32_t given; /* PLAZA_PATCH_*: which of the rest count. */
    float max_speed, jump_height, gravity, scale;
    uint32_t mode;
    plaza_vec3 launch;
} plaza_patch;

static inline bool plaza_patch_is_sound(const plaza_patch *patch) {
    const struct {
        uint32_t bit;
        float value, low, high;
    } fields[] = {{PLAZA_PATCH_SPEED, patch->max_speed, PLAZA_LEAST_SPEED, PLAZA_PARK_MAX_SPEED},
                  {PLAZA_PATCH_JUMP, patch->jump_height, 0, PLAZA_MAX_JUMP},
                  {PLAZA_PATCH_GRAVITY, patch->gravity, PLAZA_LEAST_GRAVITY, PLAZA_MAX_GRAVITY},
                  {PLAZA_PATCH_SCALE, patch->scale, PLAZA_LEAST_SCALE, PLAZA_MAX_SCALE},
                  {PLAZA_PATCH_MODE, (float)patch->mode, 0, PLAZA_MODE_STILL},
                  {PLAZA_PATCH_LAUNCH, vec3_length(patch->launch), 0, 2 * PLAZA_PARK_MAX_SPEED}};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        bool is_within = fields[i].value >= fields[i].low && fields[i].value <= fields[i].high;
        if ((patch->given & fields[i].bit) && !is_within) return false;
    }
    return true;
}

static inline bool plaza_patch_equal(const plaza_patch *a, const plaza_patch *b) {
    return a->given == b->given && a->max_speed == b->max_speed && a->jump_height == b->jump_height &&
           a->gravity == b->gravity && a->scale == b->scale && a->mode == b->mode && vec3_equal(a->launch, b->launch);
}

/* No patch frees someone who is held still. */
static inline plaza_movement plaza_patch_apply(const plaza_patch *patch, plaza_movement movement) {
    if (patch->given & PLAZA_PATCH_SPEED) movement.max_speed = patch->max_speed;
    if (patch->given & PLAZA_PATCH_JUMP) movement.jump_height = patch->jump_height;
    if (patch->given & PLAZA_PATCH_GRAVITY) movement.gravity = patch->gravity;
    if (patch->given & PLAZA_PATCH_SCALE) movement.scale = patch->scale;
    if ((patch->given & PLAZA_PATCH_MODE) && movement.mode != PLAZA_MODE_STILL) movement.mode = patch->mode;
    return movement;
}

#endif
