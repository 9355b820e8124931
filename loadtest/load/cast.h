/* Everyone whom the tool plays, what each truly did, and what befell their connections.
 * Bots and observers report to it alike, so both are held to the same standard. */
#ifndef PLAZA_CAST_H
#define PLAZA_CAST_H

#include <plaza/triggers.h>

#include "client-sdk/core/visit.h"
#include "loadtest/load/plan.h"
#include "loadtest/load/route.h"

enum { PLAZA_CAST_OUTFIT_SLOTS = 6 };

#define PLAZA_NEVER INT64_MAX

/* One stay in the park. The record outlives the stay by some seconds, while observers still show it. */
typedef struct plaza_person {
    uint32_t serial; /* From 1. 0 marks a record that has never been used. */
    bool active;     /* Connected, or trying to be. */
    plaza_avatar_id avatar;
    uint64_t room;
    bool moving;                 /* To another server, with its room. */
    int64_t snapshot_us;         /* When it last had one, or 0. */
    int64_t entered_us, left_us; /* PLAZA_NEVER until then. */
    int64_t teleported_us;       /* When it last heard of that, or 0. */
    bool asked_to_leave;
    uint64_t snapshots; /* Already counted. */
    uint32_t zone_count, zones[PLAZA_MAX_OVERLAPS];
    char name[16];
    struct plaza_person *next_in_chain;
    plaza_route route;
} plaza_person;

typedef enum plaza_deed {
    PLAZA_DEED_GREET,
    PLAZA_DEED_CHEST,
    PLAZA_DEED_STICK,
    PLAZA_DEED_SWAP,
    PLAZA_DEED_PRIZE,
    PLAZA_DEED_OTHER,
    PLAZA_DEEDS
} plaza_deed;

/* Of replies. */
typedef struct plaza_doings {
    uint64_t requests, refused, failed, deeds[PLAZA_DEEDS];
    plaza_error first_failure;
} plaza_doings;

typedef struct plaza_tally {
    uint32_t inside, peak_inside, active;
    uint64_t joins, failed_joins, disconnects, interruptions, corrections, falls, zone_events, unpaired_events,
        snapshots, moves;
    int64_t longest_gap_us;    /* Between two snapshots of one person. */
    float worst_move_m;        /* From where someone was to where their next server put them. */
    plaza_error first_failure; /* Of a join or a connection. */
    plaza_doings doings;
} plaza_tally;

typedef struct plaza_cast {
    const plaza_plan *plan;
    const plaza_trace *trace;
    uint32_t capacity, serials;
    plaza_person *people, **chains;
    plaza_waypoint *walks;
    plaza_tally tally;
    plaza_error fatal; /* Something that makes the run pointless, such as a trace that does not fit the park. */

    /* As the server described itself, once anyone is ready. */
    plaza_client_info server;
    plaza_park_info park;
    plaza_aabb area;
} plaza_cast;

/* Returns false when out of memory. Either way, plaza_cast_release must follow. */
bool plaza_cast_init(plaza_cast *cast, const plaza_plan *plan, const plaza_trace *trace);
void plaza_cast_release(plaza_cast *cast);

/* Someone new who is about to connect, with a unique name of 12 bytes and six outfit slots. */
plaza_person *plaza_cast_add(plaza_cast *cast, plaza_profile *profile);

/* NULL for an avatar that the tool does not play. */
plaza_person *plaza_cast_find(const plaza_cast *cast, uint64_t room, plaza_avatar_id avatar);

/* Gives a walker its route. The park must be complete, and outlive the stay. Returns false if the run cannot go on. */
bool plaza_cast_ready(plaza_cast *cast, plaza_person *person, const plaza_client_info *info, const plaza_park *park,
                      plaza_vec3 spawn, int64_t now_us);
void plaza_cast_entered(plaza_cast *cast, plaza_person *person, int64_t now_us);
void plaza_cast_placed(plaza_cast *cast, plaza_person *person, int32_t reason, plaza_vec3 position, int64_t now_us);
void plaza_cast_zone_event(plaza_cast *cast, plaza_person *person, uint32_t zone, bool entered);
void plaza_cast_count_snapshots(plaza_cast *cast, plaza_person *person, uint64_t so_far, int64_t now_us);

/* A second Welcome, for this PLAZA_RESTART_*. The SDK would go on in any case, but the tool counts all but a move as a
 * disconnect. `ready` and `entered` follow again. */
plaza_status plaza_cast_restarted(plaza_cast *cast, plaza_person *person, int32_t reason, plaza_vec3 spawn,
                                  int64_t now_us, plaza_error *error);
/* `last_pose_us` is the last moment for which the person gave a pose. */
void plaza_cast_leaving(plaza_cast *cast, plaza_person *person, int64_t last_pose_us);
void plaza_cast_ended(plaza_cast *cast, plaza_person *person, const plaza_error *reason, int64_t now_us);

static inline bool plaza_person_is_present(const plaza_person *person, int64_t time_us) {
    return person->serial && time_us >= person->entered_us && time_us <= person->left_us;
}

#endif
