/* The state of one room's bodies, shared by the files of this folder. */
#ifndef PLAZA_BODIES_STATE_H
#define PLAZA_BODIES_STATE_H

#include "protocol/park/physics.h"
#include "protocol/park/records.h"
#include "server/world/state.h"
#include "sim/play/keys.h"
#include "sim/play/playfield.h"

enum {
    PLAZA_RECENT_STEPS = 32,
    PLAZA_MOST_DEBRIS = 256,   /* Pieces in a room. The oldest makes way. */
    PLAZA_MOST_WALKERS = 1024, /* People who push bodies at one time. */
    PLAZA_KEPT_INPUTS = 32,
};

/* What the rules say about a body, beyond its spec. */
typedef struct plaza_body_terms {
    char name[PLAZA_PARK_NAME_MAX + 1], model[PLAZA_MAX_STRING + 1];
    plaza_vec3 home; /* Of its origin. */
    plaza_quat home_rotation;
    float break_speed, hit_speed; /* Either may be INFINITY. */
} plaza_body_terms;

typedef struct plaza_room_body {
    plaza_body_id id; /* 0 while the slot is vacant. A body that can be reset keeps its slot when it has gone. */
    uint32_t slot, generation;
    Plaza__Body__Fate fate;
    plaza_body_spec spec;
    plaza_body_extent extent;
    plaza_body_terms terms;
    plaza_body_key key;
    plaza_mover mover;
    plaza_id mover_id;
    struct {
        int64_t step, made_ms;
        plaza_id avatar;
    } kick;                                    /* The last, for a trace. */
    uint32_t holder, riders[PLAZA_MOST_SEATS]; /* Seats of sessions, plus 1. */
    int64_t ends_at;                           /* The step at which a piece goes, or someone who is down gets up. */
    int64_t changed_at;                        /* When it last woke, fell asleep or went. */
    int64_t posted_at, told_at; /* When its description last changed, and when its Post was last written. */
    uint64_t told_revision;     /* Of the global state, then. */
    int64_t hurled_at;          /* The step before it was last kicked or thrown. */
    int64_t hit_at, upright_at, perched_at;
    bool is_active, needs_post;
    bool is_doomed, is_lost; /* In the step that has just been taken. */
    uint32_t broken_joints;

    int64_t smooth_from; /* Since this step, a curve through the two ends has fitted its way. */
    uint32_t corner_count;
    plaza_body_key corners[PLAZA_RECORD_KEYS - 1]; /* The newest first. */
    plaza_body_key recent[PLAZA_RECENT_STEPS];     /* By step. */
    plaza_overlaps zones;
    plaza_global_entry entry, place_entry;
    uint8_t record[PLAZA_RECORD_MAX_SIZE];
} plaza_room_body;

/* One session's part in the play. */
typedef struct plaza_room_player {
    bool is_listed;
    bool is_locked;        /* The rules have seated it for good. */
    plaza_posture posture; /* As this folder last set it. A teleport ends it behind its back. */
    plaza_vec3 stood;      /* Where it was before that. */
    plaza_room_body *held;
    plaza_body_id walker;
    plaza_walk walk; /* In the present step, if it has a walker. */
    uint32_t lead_ms;
    int64_t heard_at, deed_limit_at;
    uint32_t input_count, deed_count, last_deed;
    plaza_deed deeds[PLAZA_MOST_DEEDS];
    plaza_play_input inputs[PLAZA_KEPT_INPUTS]; /* In order. The first is the one in force, once its step has come. */
} plaza_room_player;

typedef enum plaza_play_event_kind {
    PLAZA_BODY_WAS_HIT,
    PLAZA_BODY_WAS_BROKEN,
    PLAZA_BODY_WAS_LOST,
    PLAZA_BODY_ENTERED_ZONE,
    PLAZA_BODY_EXITED_ZONE,
    PLAZA_BODY_HOLD_CHANGED,
    PLAZA_POSTURE_CHANGED,
} plaza_play_event_kind;

typedef struct plaza_play_event {
    plaza_play_event_kind kind;
    plaza_id body;   /* For a posture, its target. */
    plaza_id avatar; /* Who was hit, kicked, holds or sits. */
    plaza_id mover;
    plaza_id other;   /* The other body of a hit. */
    uint32_t fixture; /* A zone, or the solid of a hit, plus 1. */
    bool begins;      /* Of a hold or a posture. Of a hit, whether it is a kick. */
    plaza_posture posture;
    float speed;
    plaza_vec3 point;
} plaza_play_event;

typedef struct plaza_room_bodies {
    plaza_room_world *world;
    plaza_playfield field;
    uint32_t revision; /* Of the level, as the playfield has it. */
    int64_t step;      /* The last that has been taken. */
    uint64_t post_revision;
    uint32_t used, debris_count;
    plaza_room_body *slots[PLAZA_BODY_SLOTS];
    uint32_t active_count, active[PLAZA_BODY_SLOTS]; /* The slots of those that are in the news. */
    plaza_room_player *players;                      /* By seat. */
    uint32_t *listed, listed_count, walker_count;    /* The seats of those who play, hold, sit or lie. */
    plaza_event_list events;
    uint32_t events_polled;
    plaza_body_news news;
} plaza_room_bodies;

static inline plaza_id plaza_room_body_id(const plaza_room_body *body) {
    return plaza_body_id_of(body->slot, body->generation);
}

static inline bool plaza_room_body_is_here(const plaza_room_body *body) {
    return body && body->id && body->fate == PLAZA__BODY__FATE__HERE;
}

/* The body that has or had this id, unless another has taken its slot. Else NULL. */
static inline plaza_room_body *plaza_bodies_recall(const plaza_room_bodies *bodies, plaza_id id) {
    plaza_room_body *body = bodies->slots[plaza_body_slot(id)];
    return body && plaza_room_body_id(body) == id ? body : NULL;
}

/* NULL unless it is here. */
static inline plaza_room_body *plaza_bodies_find(const plaza_room_bodies *bodies, plaza_id id) {
    plaza_room_body *body = plaza_bodies_recall(bodies, id);
    return plaza_room_body_is_here(body) ? body : NULL;
}

static inline plaza_id plaza_bodies_avatar_id(const plaza_room_bodies *bodies, uint32_t seat) {
    return plaza_entities_id(&bodies->world->entities, bodies->world->avatars[seat].slot);
}

static inline void plaza_bodies_add_event(plaza_room_bodies *bodies, plaza_play_event event) {
    if (plaza_event_list_grow(&bodies->events, &bodies->world->sessions->allocator, sizeof event)) {
        ((plaza_play_event *)bodies->events.events)[bodies->events.count++] = event;
    } else {
        bodies->world->counters->dropped_events++;
    }
}

#endif
