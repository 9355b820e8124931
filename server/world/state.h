/* The state of one room's world, shared by the files of this folder. */
#ifndef PLAZA_WORLD_STATE_H
#define PLAZA_WORLD_STATE_H

#include "server/session/session.h"
#include "server/world/frame.h"
#include "server/world/level.h"
#include "sim/base/random.h"
#include "sim/collision/crossings.h"
#include "sim/park/validator.h"
#include "sim/play/terms.h"

/* How far a client has come with the level's changes. All but `snapshot` and the times are revisions of the level. */
typedef struct plaza_level_sync {
    plaza_revisions binding; /* What the client's moves are validated against. */
    plaza_revisions due;     /* What `binding` becomes at due_ms. */
    uint32_t sent, known;    /* Sent to the client, and confirmed by it as of known_ms. */
    uint32_t completed;      /* The last revision that was the level's newest when it was sent. */
    uint32_t whole;          /* The last `completed` that the client has confirmed. */
    uint32_t newest;         /* The level's revision at sent_ms. */
    uint32_t snapshot;       /* The last snapshot that the client had acknowledged at heard_ms. */
    int64_t sent_ms, known_ms, due_ms, heard_ms;
    int64_t ignored_ms; /* How long the client has taken snapshots while leaving changes unconfirmed. */
} plaza_level_sync;

/* What the rules have granted an avatar, and how far its client has come with that. The validator's limits are the
 * loosest of `older` and `newer`. */
typedef struct plaza_grants {
    plaza_patch patch; /* The newest grant. */
    uint32_t keys;
    uint32_t sent, confirmed; /* Numbers of grants. */
    uint32_t awaited; /* The grants before this one are in `older`, and the rest in `newer`. 0 if all is settled. */
    plaza_limits older, newer;
    int64_t confirmed_ms, due_ms; /* From due_ms on, the client has the awaited grant. */
    int64_t ignored_ms, heard_ms; /* As in plaza_level_sync. */
    uint32_t snapshot;
} plaza_grants;

/* What the world keeps of a session. */
typedef struct plaza_world_avatar {
    plaza_session *session;
    uint32_t slot;  /* Of its entity. */
    uint32_t epoch; /* Counts its corrections and teleports. */
    bool inside, has_level;
    plaza_validator validator;
    plaza_level_sync sync;
    plaza_sample footing; /* The last sample at which the avatar stood. */
    int64_t zones_ms;     /* The latest time at which its zones have been judged. */
    plaza_overlaps zones;
    plaza_grants grants;
    plaza_posture posture;
    plaza_pose spawn;
    bool chose_spawn; /* The client said where it had been on its last server. */
    uint32_t chunks_fetched, chunks_in_tick;
    int64_t fetch_tick;
} plaza_world_avatar;

typedef enum plaza_world_event_kind {
    PLAZA_AVATAR_ADDED,
    PLAZA_AVATAR_ENTERED_PARK,
    PLAZA_AVATAR_ENTERED_ZONE,
    PLAZA_AVATAR_EXITED_ZONE,
    PLAZA_AVATAR_REQUESTED,
    PLAZA_AVATAR_LEAVING, /* Its entity is removed when the frame is published. */
} plaza_world_event_kind;

typedef struct plaza_world_event {
    plaza_world_event_kind kind;
    uint32_t seat, zone;
    bool walked; /* The avatar walked into the zone from `from`, and was not put there. */
    plaza_vec3 from;
    const Plaza__ClientMessage *message; /* Holds the Ask of a request. */
} plaza_world_event;

typedef struct plaza_room_world {
    plaza_sessions *sessions;
    plaza_counters *counters;
    plaza_level *level, fork; /* The level is the fork once the rules have shaped it. */
    const plaza_park *park;
    int64_t now_us;
    int64_t backlog_until_us; /* Until then, messages may have waited out a pause of the server. */
    uint32_t swept, chunks_in_tick;
    uint32_t announced; /* The revision of the level that every client has been offered. */
    plaza_random random;
    plaza_world_avatar *avatars; /* By seat. */
    uint32_t *settled; /* By seat: in this tick, its session events before this index have been applied by a worker. */
    plaza_event_list events;
    uint32_t events_polled;
    plaza_entities entities;
    plaza_global_state global_state;
    plaza_world_frame frame;
    struct plaza_room_bodies *bodies; /* NULL until the room has a body or a seat. */
    plaza_perches perches;
} plaza_room_world;

static inline int64_t plaza_world_now_ms(const plaza_room_world *world) {
    return world->now_us / 1000;
}

static inline plaza_pool *plaza_world_pool(const plaza_room_world *world) {
    return world->sessions->context->runtime->pool;
}

/* Whether the lateness of a message may be the server's fault, and not its sender's. */
static inline bool plaza_world_is_backlogged(const plaza_room_world *world) {
    return world->now_us < world->backlog_until_us;
}

static inline void plaza_world_add_event(plaza_room_world *world, plaza_world_event event) {
    bool is_essential = event.kind < PLAZA_AVATAR_ENTERED_ZONE || event.kind == PLAZA_AVATAR_LEAVING;
    if (is_essential || plaza_event_list_grow(&world->events, &world->sessions->allocator, sizeof event)) {
        ((plaza_world_event *)world->events.events)[world->events.count++] = event;
    } else {
        world->counters->overflowed_messages++;
        plaza_session_end(world->avatars[event.seat].session, PLAZA_ERR_SERVER_BUSY, "out of memory");
    }
}

#endif
