/* Everyone whom the tool simulates: where each truly was, and what happened to their connections. Bots and observers
 * both report here, so both are held to the same standard. */
#ifndef PLAZA_LOAD_POPULATION_H
#define PLAZA_LOAD_POPULATION_H

#include <plaza/triggers.h>
#include <pthread.h>

#include "client-sdk/core/session.h"
#include "loadtest/load/fairgoer.h"
#include "loadtest/load/plan.h"
#include "loadtest/load/route.h"

enum { PLAZA_PERSON_OUTFIT_SLOTS = 6 };

#define PLAZA_NEVER INT64_MAX

/* One session in the park. The record outlives the session by some seconds, while observers still show it. */
typedef struct plaza_person {
    uint32_t serial; /* From 1. 0 marks a record that has never been used. */
    bool active;     /* Connected, or trying to be. */
    plaza_avatar_id avatar;
    uint64_t room;
    bool moving;                 /* The person's room is moving to another server. */
    int64_t snapshot_us;         /* When the last snapshot arrived, or 0. */
    int64_t entered_us, left_us; /* PLAZA_NEVER until then. */
    int64_t teleported_us;       /* When the last teleport was heard of, or 0. */
    bool asked_to_leave;
    uint64_t snapshots; /* Snapshots already added to the tally. */
    uint32_t zone_count, zones[PLAZA_MAX_OVERLAPS];
    char name[16];
    struct plaza_person *next_in_chain;
    plaza_route route;
    plaza_fairgoer fairgoer;
    int64_t located_us; /* When a rider's route last followed the ride. */
} plaza_person;

typedef enum plaza_activity {
    PLAZA_ACTIVITY_GREET,
    PLAZA_ACTIVITY_CHEST,
    PLAZA_ACTIVITY_STICK,
    PLAZA_ACTIVITY_SWAP,
    PLAZA_ACTIVITY_PRIZE,
    PLAZA_ACTIVITY_OTHER,
    PLAZA_ACTIVITIES
} plaza_activity;

/* Counts of the replies to gameplay requests. */
typedef struct plaza_reply_counts {
    uint64_t requests, refused, failed, completed[PLAZA_ACTIVITIES];
    plaza_error first_failure;
} plaza_reply_counts;

typedef struct plaza_tally {
    uint32_t inside, peak_inside, active;
    uint64_t joins, failed_joins, disconnects, interruptions, corrections, falls, zone_events, unpaired_events,
        snapshots, moves;
    int64_t longest_gap_us;    /* Between two snapshots of one person. */
    float worst_move_m;        /* From where someone was to where their next server put them. */
    plaza_error first_failure; /* Of a join or a connection. */
    plaza_reply_counts replies;
} plaza_tally;

typedef struct plaza_population {
    const plaza_plan *plan;
    const plaza_trace *trace;
    /* A bot holds this for all but its own person's route. Nobody else runs while bots do; see bot_threads.h. */
    pthread_mutex_t lock;
    uint32_t capacity, serials;
    plaza_person *people, **chains;
    plaza_waypoint *walks;
    plaza_tally tally;
    plaza_error fatal; /* Something that makes the run pointless, such as a trace that does not fit the park. */

    /* These three are as the server described itself, once anyone is ready. */
    plaza_client_info server;
    plaza_park_info park;
    plaza_aabb area, stage; /* Where people walk, and at a concert where the performer does. */
    plaza_fair_map fair;
} plaza_population;

/* Returns false when out of memory. Either way, plaza_population_release must follow. */
bool plaza_population_init(plaza_population *population, const plaza_plan *plan, const plaza_trace *trace);
void plaza_population_release(plaza_population *population);

/* Adds someone who is about to connect, with a unique name of 12 bytes and six outfit slots. */
plaza_person *plaza_population_add(plaza_population *population, plaza_profile *profile);

/* NULL for an avatar that the tool does not simulate. */
plaza_person *plaza_population_find(const plaza_population *population, uint64_t room, plaza_avatar_id avatar);

/* Gives a walker its route. The park must be complete, and outlive the session. Returns false if the run cannot go
 * on. */
bool plaza_population_ready(plaza_population *population, plaza_person *person, const plaza_client_info *info,
                            const plaza_park *park, plaza_vec3 spawn, int64_t now_us);
void plaza_population_entered(plaza_population *population, plaza_person *person, int64_t now_us);
void plaza_population_placed(plaza_population *population, plaza_person *person, int32_t reason, plaza_vec3 position,
                             int64_t now_us);
void plaza_population_zone_event(plaza_population *population, plaza_person *person, uint32_t zone, bool entered);
void plaza_population_count_snapshots(plaza_population *population, plaza_person *person, uint64_t so_far,
                                      int64_t now_us);

/* Notes a second Welcome, whose reason is a PLAZA_RESTART_*. The SDK would go on in any case, but the tool counts all
 * but a room's move as a disconnect. plaza_population_ready and plaza_population_entered follow again. */
plaza_status plaza_population_restarted(plaza_population *population, plaza_person *person, int32_t reason,
                                        plaza_vec3 spawn, int64_t now_us, plaza_error *error);
/* `last_pose_us` is the last moment for which the person gave a pose. */
void plaza_population_leaving(plaza_population *population, plaza_person *person, int64_t last_pose_us);
void plaza_population_ended(plaza_population *population, plaza_person *person, const plaza_error *reason,
                            int64_t now_us);

/* At the fair: has the person think, and leads its route accordingly. The rest of the intent is the caller's. */
plaza_fair_intent plaza_person_go_on(plaza_person *person, const plaza_fair_sight *sight,
                                     plaza_client_session *session);

static inline bool plaza_person_performs(const plaza_population *population, const plaza_person *person) {
    return population->plan->scenario == PLAZA_CONCERT && person->serial == 1;
}

static inline bool plaza_person_is_present(const plaza_person *person, int64_t time_us) {
    return person->serial && time_us >= person->entered_us && time_us <= person->left_us;
}

#endif
