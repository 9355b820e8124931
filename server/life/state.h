/* The state of park life, shared by the files that make it up. */
#ifndef PLAZA_LIFE_STATE_H
#define PLAZA_LIFE_STATE_H

#include "protocol/timeline.h"
#include "server/core/state.h"
#include "server/life/life.h"
#include "server/life/scheduler.h"
#include "server/life/schema.h"
#include "server/life/values.h"
#include "server/sandbox/sandbox.h"
#include "server/vault/vault.h"
#include "sim/base/alloc.h"
#include "sim/base/text.h"

enum { PLAZA_MAX_OFFERS = 8 }; /* That one person has before them. */

typedef struct plaza_resident plaza_resident;
typedef struct plaza_matter plaza_matter;
typedef uint64_t plaza_cause; /* See causes.h. */

/* Whatever has attributes. It is the first member of what its id says that it is. */
typedef struct plaza_holder {
    plaza_id id;
    uint32_t version, count;
    uint32_t private_mask;
    plaza_field *attributes;
} plaza_holder;

/* The avatar of a person or of an NPC. */
typedef struct plaza_persona {
    plaza_holder holder;
    uint32_t slot;
    plaza_resident *resident; /* NULL for an NPC. */
    plaza_timeline *timeline; /* NULL until its first action. */
    uint32_t watched_action;  /* The number of one that walking away would interrupt, and where it began. */
    plaza_vec3 anchor;
} plaza_persona;

/* Allows so many in a second, and so many more at once. It is when the allowance will next be whole. */
typedef int64_t plaza_allowance;

struct plaza_resident {
    plaza_persona persona;
    plaza_session *session; /* NULL while this one is free. */
    plaza_locker *locker;   /* NULL if there was no memory for one. */
    bool loaded;
    bool joined;    /* It is loaded and inside, and the rules have been told. */
    bool has_moved; /* It has come from another server or room. */
    plaza_cause leave;
    plaza_allowance asks, shows, words;
    uint32_t open_asks;

    uint32_t offer_count;
    plaza_matter *offers[PLAZA_MAX_OFFERS];

    uint32_t blocked_count, friend_count;
    uint64_t *blocked; /* Hashes of accounts. */
    struct plaza_friend {
        plaza_account_contact contact;
        plaza_id avatar;         /* As its client was last told. */
        int64_t online_until_ms; /* In another room of the fleet. */
        bool online;             /* As its client was last told. */
    } * friends;
    int64_t greeted_ms; /* When its friends in other rooms last heard that it is here, or 0. */

    uint32_t stay_count;
    struct plaza_stay {
        uint32_t zone, venue;
        plaza_cause exit;
    } stays[PLAZA_MAX_OVERLAPS]; /* The zones that it has been let into, in order of entry. */
    bool turned_away;
    plaza_vec3 doorstep;

    uint64_t travel; /* The matter of a teleport that is about to happen, and when. */
    int64_t departure_ms;
};

typedef struct plaza_place {
    plaza_holder holder;
    plaza_post post, occupancy_post;
    bool teleport;
    uint32_t capacity; /* 0 for any number. */
    plaza_spawn arrival;
    uint32_t posted_occupancy;
} plaza_place;

typedef struct plaza_life_venue {
    uint32_t occupancy;
    plaza_allowance words;
    plaza_place *place; /* NULL until the rules set it up. Clients hear of it from then on. */
} plaza_life_venue;

typedef struct plaza_life_prop {
    plaza_holder holder; /* Its id is 0 while its place is free. */
    uint32_t generation;
    char name[PLAZA_PARK_NAME_MAX + 1], model[PLAZA_MAX_STRING + 1];
    plaza_vec3 position;
    float yaw, reach;
    plaza_post post;
} plaza_life_prop;

enum { PLAZA_MAX_ROUTE = 64 };

typedef struct plaza_npc {
    plaza_persona persona; /* Its id is 0 while its place is free. */
    char name[PLAZA_PARK_NAME_MAX + 1];
    uint32_t point_count, next;
    plaza_vec3 route[PLAZA_MAX_ROUTE];
    float speed;
    int64_t pause_ms, paused_until_ms, stepped_ms;
    plaza_pose pose;
} plaza_npc;

typedef struct plaza_timer {
    char name[PLAZA_MAX_ACCOUNT + 33]; /* So that each person can have some. */
    int64_t due_ms, period_ms;
    uint64_t serial;
    plaza_cause cause; /* Of its next firing. */
    json_t *data;
} plaza_timer;

struct plaza_life {
    plaza_room *room;
    plaza_random random;
    plaza_life_config config;
    plaza_life_stats stats;
    plaza_schema schema;
    plaza_vault *vault;
    struct plaza_event_queue *events;
    struct plaza_rules *rules;
    plaza_script_state inherited; /* The script's state from the room's save, until rules have been loaded. */
    struct plaza_loading {
        json_t *next_script; /* Waits for the worker. */
        struct plaza_rules_load *load;
        bool has_outcome;
        plaza_error outcome;
    } loading;
    struct plaza_saving *saving;
    struct plaza_restoring *restoring;
    plaza_time_share share;
    uint64_t built_by;    /* The hash of the script whose on.start has set the park up, or 0. */
    bool opening;         /* Its save has yet to be restored. */
    bool has_saved_world; /* Its props, venues and timers have come from a save. */
    bool changed;         /* Since the last save began. */
    bool retired;         /* Its last save has begun, so its script runs no more. */
    bool wound_up;

    /* By the index of the session. The last two are side by side to be scanned. */
    plaza_resident *residents;
    int64_t *due_ms;
    uint32_t *venue_of;
    plaza_persona **personas; /* By slot. */

    plaza_holder park;
    plaza_post park_post;
    plaza_life_venue *venues;
    int64_t occupancy_ms;
    uint32_t props_used, npcs_used;
    plaza_life_prop props[PLAZA_MAX_PROPS];
    plaza_npc npcs[PLAZA_MAX_NPCS];

    struct plaza_matters {
        plaza_matter **slots;
        uint32_t used, capacity, count, cursor;
        uint64_t serial;
        int64_t due_ms;
    } matters;

    struct plaza_timers {
        plaza_timer *list;
        uint32_t count, capacity;
        int64_t due_ms;
        uint64_t serial;
    } timers;

    struct plaza_causes {
        plaza_cause current;
        struct plaza_hash_list {
            uint64_t *all;
            uint32_t count, capacity;
        } subjects, spent; /* Of what the running handler has done; and the causes whose keys are in the store. */
        /* So many of the first spent ones came before the last save that was stored, and the last that was begun. */
        uint32_t needless, before_save;
    } causes;

    uint64_t event_serial; /* In the id of its last event for the backend. */
};

/* A command that is being carried out. One that fails has changed nothing. */
typedef struct plaza_call {
    plaza_life *life;
    const char *name;
    plaza_json body;
    json_t *promise; /* A backend's, or NULL for the script. */
    bool deferred;   /* The store will keep the promise. */
    json_t *result;  /* It may stay NULL. */
    plaza_error *error;
} plaza_call;

typedef plaza_status plaza_command_handler(plaza_call *call);

static inline plaza_status plaza_call_status(const plaza_call *call) {
    return call->body.document->status;
}

/* What a client has asked for. A handler's status is the reply, unless it has opened a matter for it. */
typedef struct plaza_asking {
    plaza_life *life;
    plaza_resident *resident;
    uint32_t number;
    bool kept;
    plaza_error *error;
} plaza_asking;

static inline int64_t plaza_life_now_ms(const plaza_life *life) {
    return plaza_room_now_ms(life->room);
}

static inline const char *plaza_resident_account(const plaza_resident *resident) {
    return resident->session->identity.account;
}

/* Has plaza_residents_advance look at it no later than this. */
static inline void plaza_resident_wake(plaza_life *life, const plaza_resident *resident, int64_t time_ms) {
    int64_t *due_ms = &life->due_ms[resident - life->residents];
    *due_ms = PLAZA_MIN(*due_ms, time_ms);
}

/* NULL unless the id is that of an avatar which is inside. */
static inline plaza_persona *plaza_life_persona(const plaza_life *life, plaza_id id) {
    uint32_t slot;
    return plaza_crowd_find(&life->room->crowd, id, &slot) ? life->personas[slot] : NULL;
}

/* As of its newest sample. It must be inside. */
static inline plaza_vec3 plaza_persona_position(const plaza_life *life, const plaza_persona *persona) {
    const plaza_crowd *crowd = &life->room->crowd;
    return plaza_crowd_moment(crowd, plaza_crowd_latest(crowd, persona->slot), plaza_life_now_ms(life)).position;
}

static inline const char *plaza_persona_name(const plaza_life *life, const plaza_persona *persona) {
    return plaza_crowd_look(&life->room->crowd, persona->slot, PLAZA_LOOK_NAME);
}

/* `what` completes "too many". */
static inline plaza_status plaza_allowance_take(plaza_allowance *allowance, int64_t now_ms, int64_t per_second,
                                                int64_t burst, const char *what, plaza_error *error) {
    int64_t cost_ms = 1000 / per_second, whole_ms = PLAZA_MAX(*allowance, now_ms) + cost_ms;
    if (whole_ms - now_ms > burst * cost_ms) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "too many %s: the limit is %d a second", what, (int)per_second);
    }
    *allowance = whole_ms;
    return PLAZA_OK;
}

static inline plaza_worker *plaza_life_worker(const plaza_life *life) {
    return life->config.scheduler ? life->config.scheduler->worker : NULL;
}

/* Whether its handlers must wait, because it is being restored, reloaded or saved. */
bool plaza_life_is_paused(const plaza_life *life);

PLAZA_PRINTF(3) void plaza_life_log(const plaza_life *life, plaza_log_level level, const char *format, ...);

#endif
