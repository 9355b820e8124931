/* The bodies that the server has told of: what each is, and the keys of its recent motion. */
#ifndef PLAZA_CLIENT_BODIES_KNOWN_H
#define PLAZA_CLIENT_BODIES_KNOWN_H

#include "protocol/park/physics.h"
#include "protocol/park/records.h"
#include "sim/play/keys.h"

enum { PLAZA_KNOWN_KEYS = 32 };

/* How a body is being shown. Zeroed, it has not been yet. */
typedef struct plaza_body_view {
    bool has_begun, is_adopted, is_reported, is_stale;
    bool has_jumped, is_predicted;
    bool is_returning; /* It is predicted, or the error of a prediction is still being blended away. */
    int64_t shown_us;
    plaza_body_key exact, drawn; /* At shown_us, without and with the error that is being blended away. */
    plaza_vec3 error;
    plaza_quat turn_error;
    float correction;
    float gap;                /* From the client's avatar, or INFINITY if that is far. */
    int64_t claimed_until_us; /* Until then the client shows its own prediction. */
    int64_t yielded_step;     /* Of the last move by someone else that has been given way to. */
    bool is_hurried;          /* The client has just acted on it, so it goes to the predicted time at once. */
    bool must_yield;          /* Someone else has moved it, so it goes back to that moment if it is past it. */
    plaza_id pacer;           /* The avatar whose timeline it follows, or 0. */
    plaza_body_id own;        /* In the client's playfield, or 0. */
    uint32_t mirror;          /* Its place among those that are simulated, plus 1. */
    bool is_wanted;           /* While those are being chosen. */
} plaza_body_view;

typedef struct plaza_known_body {
    plaza_id id; /* 0 for a slot whose body has been forgotten. */
    uint64_t revision;
    plaza_body_spec spec;
    plaza_body_extent extent;
    char name[PLAZA_PARK_NAME_MAX + 1], model[PLAZA_MAX_STRING + 1];
    plaza_id holder;
    uint32_t seats_taken, broken_joints;
    Plaza__Body__Fate fate;
    int64_t gone_step;
    plaza_mover mover;
    plaza_kart_state kart;
    bool has_news; /* Since it was last shown. */
    uint32_t key_count;
    plaza_body_key keys[PLAZA_KNOWN_KEYS]; /* The oldest first. */
    plaza_body_view view;
    struct plaza_early_place { /* Of a body whose description has yet to come. */
        plaza_id id;
        plaza_body_key key;
    } early;
} plaza_known_body;

/* Zeroed apart from its first three members, it knows of none. */
typedef struct plaza_known_bodies {
    const plaza_allocator *allocator;
    /* Called before a body's slot goes to another. May be NULL. */
    void (*on_replaced)(void *context, plaza_known_body *body);
    void *context;
    uint32_t used;
    plaza_known_body **slots; /* PLAZA_BODY_SLOTS of them, once there is a body. */
} plaza_known_bodies;

void plaza_known_bodies_clear(plaza_known_bodies *known);

/* The Post is of either kind that concerns a body. */
plaza_status plaza_known_bodies_take_post(plaza_known_bodies *known, const Plaza__Post *post, plaza_error *error);
/* Takes the message's Posts and records. */
plaza_status plaza_known_bodies_take_news(plaza_known_bodies *known, const Plaza__Bodies *news, plaza_error *error);

/* NULL unless it is known, with at least one key. It may have gone since. */
static inline plaza_known_body *plaza_known_body_at(const plaza_known_bodies *known, uint32_t slot) {
    plaza_known_body *body = slot < known->used ? known->slots[slot] : NULL;
    return body && body->id && body->key_count ? body : NULL;
}

static inline plaza_known_body *plaza_known_body_find(const plaza_known_bodies *known, plaza_id id) {
    plaza_known_body *body = plaza_known_body_at(known, plaza_body_slot(id));
    return body && body->id == id ? body : NULL;
}

#define FOR_EACH_KNOWN_BODY(body, known)                                                                               \
    for (uint32_t body##_slot = 0; body##_slot < (known)->used; body##_slot++)                                         \
        for (plaza_known_body * (body) = plaza_known_body_at(known, body##_slot); (body); (body) = NULL)

static inline const plaza_body_key *plaza_known_head(const plaza_known_body *body) {
    return &body->keys[body->key_count - 1];
}

/* Beyond its newest key, a body goes on for a moment, falling if it was. */
plaza_body_key plaza_known_body_sample(const plaza_known_body *body, float gravity, int64_t time_us);

/* If the body is still at this time: from when until when. The end is INT64_MAX if it has not been heard to move. */
bool plaza_known_body_is_still(const plaza_known_body *body, int64_t time_us, int64_t *from_us, int64_t *until_us);

#endif
