/* The terms in which the server and its clients speak of bodies. Both run the same steps on them, the server for good
 * and a client to predict. */
#ifndef PLAZA_PLAY_TERMS_H
#define PLAZA_PLAY_TERMS_H

#include <plaza/vehicle.h>

#include "sim/park/park.h"

enum {
    PLAZA_BODY_SLOT_BITS = 11,
    PLAZA_BODY_SLOTS = 1 << PLAZA_BODY_SLOT_BITS, /* In a room, with pieces and people who are down. */
    PLAZA_LIVE_PARK_BODIES = 1024,                /* A park's file may have more, and the rest are plain solids. */
    PLAZA_MOST_PIECES = 16,                       /* Of one body. */
    PLAZA_MOST_SEATS = 4,
    PLAZA_STEP_HZ = 60,
    PLAZA_WALKER_LAYER = 30,
};

/* Step n ends at this time on the server's clock. */
static inline int64_t plaza_step_us(int64_t step) {
    return step * 1000000 / PLAZA_STEP_HZ;
}

/* The last step that has ended by this time. */
static inline int64_t plaza_step_at(int64_t time_us) {
    return ((time_us + 1) * PLAZA_STEP_HZ - 1) / 1000000;
}

/* ---- What a body is */

typedef enum plaza_body_form {
    PLAZA_BOX_FORM,
    PLAZA_SPHERE_FORM,
    PLAZA_CAPSULE_FORM,
    PLAZA_CYLINDER_FORM,
    PLAZA_KART_FORM,
    PLAZA_PARK_FORM,   /* As the park's file has it. Its slot is its index among the park's bodies. */
    PLAZA_PERSON_FORM, /* The root of someone who has been knocked down. */
    PLAZA_FORMS
} plaza_body_form;

enum { PLAZA_MAY_KICK = 1, PLAZA_MAY_CARRY = 2, PLAZA_MAY_BOARD = 4 };

#define PLAZA_LEAST_BODY_SIZE 0.02F
#define PLAZA_MOST_BODY_SIZE 50.0F

typedef struct plaza_body_spec {
    plaza_body_form form;
    plaza_vec3 size;
    float mass; /* 0 for that of wood. */
    plaza_material material;
    float damping, gravity_scale;
    uint32_t traits;        /* PLAZA_MAY_*. */
    uint32_t pieces, piece; /* How many it breaks into, and which of them this is, from 1, or 0 for the whole. */
    uint32_t seat_count;    /* Whoever has a kart's first seat drives it. */
    plaza_vec3 seats[PLAZA_MOST_SEATS];
} plaza_body_spec;

/* What follows from a spec, for those who have not built the body. Both are in its own coordinates. */
typedef struct plaza_body_extent {
    plaza_aabb bounds;
    plaza_vec3 center; /* Of mass. */
    float mass;        /* INFINITY if nothing pushes it. */
} plaza_body_extent;

/* People walk through whatever is lighter, and push it aside. They can stand on the rest. */
static inline bool plaza_body_blocks(const plaza_body_spec *spec, const plaza_body_extent *extent) {
    return extent->mass >= 8 && spec->form != PLAZA_PERSON_FORM && !spec->piece;
}

/* ---- Where it is */

/* A body at the end of one step. */
typedef struct plaza_body_key {
    int64_t step;
    plaza_vec3 center;
    plaza_quat rotation;
    plaza_vec3 velocity, spin;
    uint8_t jumps; /* Counts the times that it has been put somewhere, modulo PLAZA_JUMP_COUNTS. */
    bool is_asleep;
} plaza_body_key;

enum { PLAZA_JUMP_COUNTS = 4 };

/* All else that a kart's next step depends on, in whole numbers. */
enum { PLAZA_CONTROLS = 4, PLAZA_KART_VALUES = PLAZA_CONTROLS + 8 };
typedef struct plaza_kart_state {
    int32_t values[PLAZA_KART_VALUES];
} plaza_kart_state;

/* Who last moved a body. Their effect on it comes `lead_ms` after their avatar's path has them there. */
typedef struct plaza_mover {
    uint32_t slot; /* Of the avatar, plus 1, or 0 for nobody. */
    uint32_t lead_ms;
    int64_t step;
} plaza_mover;

/* ---- What people do */

/* One person in one step. It holds until the next, and is in whole numbers so that both ends have the same. */
enum { PLAZA_INPUT_STEPS = 2, PLAZA_WALK_VALUES = 9, PLAZA_INPUT_VALUES = PLAZA_WALK_VALUES + PLAZA_CONTROLS };
typedef struct plaza_play_input {
    int64_t step;
    int32_t values[PLAZA_INPUT_VALUES];
} plaza_play_input;

typedef struct plaza_walk {
    plaza_vec3 feet, velocity;
    plaza_vec3 wanted; /* The level velocity that it would have with nothing in its way. */
    float yaw;
} plaza_walk;

typedef enum plaza_deed_kind {
    PLAZA_KICK,
    PLAZA_GRAB,
    PLAZA_THROW, /* Of whatever is held. */
    PLAZA_BOARD,
    PLAZA_ALIGHT,
    PLAZA_DEED_KINDS
} plaza_deed_kind;

typedef struct plaza_deed {
    uint32_t number; /* Counts from 1. */
    plaza_deed_kind kind;
    int64_t step;
    int64_t made_ms; /* When the avatar did it, by its own path. */
    uint64_t body;   /* Its id. */
    plaza_vec3 velocity;
} plaza_deed;

enum { PLAZA_MOST_DEEDS = 8 }; /* That may await the server. */

#define PLAZA_BODY_REACH 1.0F /* From the side of an avatar. */
#define PLAZA_KICK_SPEED 20.0F
#define PLAZA_KICK_IMPULSE 60.0F
#define PLAZA_THROW_SPEED 15.0F
#define PLAZA_THROW_IMPULSE 120.0F

typedef enum plaza_stance_kind {
    PLAZA_ON_FOOT,
    PLAZA_SEATED,
    PLAZA_KNOCKED_DOWN,
    PLAZA_STANCE_KINDS
} plaza_stance_kind;

/* An avatar that is not on foot goes where the server takes it. Zeroed, it is on foot. */
typedef struct plaza_posture {
    plaza_stance_kind kind;
    uint32_t seat;
    uint64_t target; /* The id of a body or a prop. */
    int64_t since_ms;
} plaza_posture;

#endif
