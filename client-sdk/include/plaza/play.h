/* The park's bodies as the server runs them: balls, crates, karts and what is left of things that break.
 * docs/play.md is the guide, and the events are in <plaza/client.h>.
 *
 * The server owns every body. The client shows at once what its own avatar does to one, and blends in the server's
 * word. A function with a `capacity` returns how many there are, and writes at most that many. Structs that come with a
 * size only grow at their ends. */
#ifndef PLAZA_PLAY_API_H
#define PLAZA_PLAY_API_H

#include <plaza/client.h>
#include <plaza/values.h>
#include <plaza/vehicle.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Drawing bodies */

enum {
    PLAZA_SHOWN_ASLEEP = 1,
    PLAZA_SHOWN_PREDICTED = 2, /* It is where this client's own simulation has it, or on its way back from there. */
    PLAZA_SHOWN_JUMPED = 4     /* It has appeared, or been put somewhere, in the last update. */
};

typedef struct plaza_shown_body {
    plaza_id id;
    int64_t source_time_us; /* The moment that is shown, on the clock of plaza_client_update. */
    plaza_vec3 position;    /* Of its shape's origin. */
    plaza_quat rotation;
    plaza_vec3 velocity, spin;
    float steer;      /* Of a kart's front wheels, in radians to the left. */
    float correction; /* How far news has moved it in the last update. That is blended in, and not drawn at once. */
    uint32_t flags;   /* PLAZA_SHOWN_*. */
} plaza_shown_body;

PLAZA_API uint32_t plaza_client_get_bodies(const plaza_client *client, plaza_shown_body *bodies, uint32_t capacity,
                                           uint32_t size);

/* Each returns 1, or 0 without writing if no such body is shown. */
PLAZA_API int32_t plaza_client_get_body(const plaza_client *client, plaza_id id, plaza_shown_body *body, uint32_t size);

enum {
    PLAZA_FORM_BOX = 0,
    PLAZA_FORM_SPHERE = 1,
    PLAZA_FORM_CAPSULE = 2,
    PLAZA_FORM_CYLINDER = 3,
    PLAZA_FORM_KART = 4,
    PLAZA_FORM_PARK = 5, /* From the park's file, with any shape. */
    PLAZA_FORM_PIECE = 6 /* Of something that broke, whose model it has. */
};

enum { PLAZA_CAN_KICK = 1, PLAZA_CAN_CARRY = 2, PLAZA_CAN_BOARD = 4 };

typedef struct plaza_body_info {
    char name[PLAZA_PARK_NAME_MAX + 1];    /* May be empty. */
    char model[PLAZA_OUTFIT_ITEM_MAX + 1]; /* What the rules would have it look like. May be empty. */
    plaza_avatar_id holder;                /* Or 0. */
    plaza_vec3 min, max;                   /* Its bounds, about its origin. */
    float mass;                            /* 0 if nothing pushes it. */
    uint32_t form;
    uint32_t uses; /* PLAZA_CAN_*. */
    uint32_t seat_count;
    uint32_t seats_taken; /* A bit for each. */
    uint32_t reserved;
} plaza_body_info;

PLAZA_API int32_t plaza_client_get_body_info(const plaza_client *client, plaza_id id, plaza_body_info *info,
                                             uint32_t size);

/* The surface of a body's shape about its origin, as three corners for each triangle, anticlockwise from outside. The
 * count is of corners, and is 0 until PLAZA_EVENT_PARK_COMPLETE. Round shapes have a few hundred triangles. */
PLAZA_API uint32_t plaza_client_get_body_triangles(const plaza_client *client, plaza_id id, plaza_vec3 *corners,
                                                   uint32_t capacity);

/* ---- Playing. Walking into a body pushes it. Each function from here to plaza_client_leave_seat fails if it can tell
 * that the server would not allow it. The server may still refuse, as when someone else is quicker. */

/* The nearest body within reach that has any of these PLAZA_CAN_* and is free for it, or 0. */
PLAZA_API plaza_id plaza_client_body_in_reach(const plaza_client *client, uint32_t uses);

/* A body gets as much of the velocity as its mass allows: up to 20 m/s and 60 N s for a kick. */
PLAZA_API plaza_status plaza_client_kick(plaza_client *client, plaza_id body, plaza_vec3 velocity, plaza_error *error);
PLAZA_API plaza_status plaza_client_grab(plaza_client *client, plaza_id body, plaza_error *error);
/* Lets go of what the avatar holds, with up to 15 m/s and 120 N s. A velocity of zero drops it. */
PLAZA_API plaza_status plaza_client_throw(plaza_client *client, plaza_vec3 velocity, plaza_error *error);

/* Takes the first free seat. PLAZA_EVENT_STANCE_CHANGED follows. */
PLAZA_API plaza_status plaza_client_board(plaza_client *client, plaza_id body, plaza_error *error);
PLAZA_API plaza_status plaza_client_leave_seat(plaza_client *client, plaza_error *error);

/* For whoever has a kart's first seat. The controls hold until the next call. */
PLAZA_API plaza_status plaza_client_set_controls(plaza_client *client, const plaza_vehicle_input *controls,
                                                 plaza_error *error);

/* ---- How people stand */

enum {
    PLAZA_STANCE_ON_FOOT = 0,
    PLAZA_STANCE_SEATED = 1, /* The avatar's position is that of its seat. Its own input does not move it. */
    PLAZA_STANCE_DOWN = 2    /* Knocked down, until the server stands it up. */
};

typedef struct plaza_stance {
    plaza_id seat_of; /* The body or the prop that it sits on, or 0. */
    plaza_id held;    /* Or 0. */
    plaza_vec3 root;  /* The middle of its body when it is down, which is the same for everyone. Else its position. */
    plaza_quat rotation; /* Of the whole avatar: with its seat, or as it lies. */
    float scale;
    uint32_t kind;
    uint32_t seat; /* From 0, which drives a kart. */
} plaza_stance;

/* Of the client's own avatar or of one that is shown. Returns 1, or 0 without writing if there is no such avatar. */
PLAZA_API int32_t plaza_client_get_stance(const plaza_client *client, plaza_avatar_id id, plaza_stance *stance,
                                          uint32_t size);

#ifdef __cplusplus
}
#endif

#endif
