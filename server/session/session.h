/* A room's state, shared by the files that make up the core.
 *
 * A connection is a link, a session is someone who has been admitted, and an avatar is a figure in the crowd. They are
 * separate because their lives differ: a link may be refused, a session outlasts its links, and an avatar outlasts its
 * session by a few seconds. */
#ifndef PLAZA_SESSION_SESSION_H
#define PLAZA_SESSION_SESSION_H

#include "protocol/outbox.h"
#include "server/replication/interest.h"
#include "server/replication/scheduler.h"
#include "server/world/global_state.h"
#include "server/world/park_message.h"
#include "server/world/world.h"
#include "sim/base/random.h"
#include "sim/collision/crossings.h"
#include "sim/park/validator.h"

typedef struct plaza_session plaza_session;

struct plaza_connection {
    bool open;
    void *peer; /* NULL once the link is lost. */
    plaza_session *session;
    uint32_t max_datagram;
    int64_t hello_by_us;
    int64_t quota_us; /* Each message moves it on. It may not get ahead of the time. */
    plaza_connection *next_free;
};

/* How far a client has come with the park's changes. */
typedef struct plaza_level_sync {
    plaza_revisions binding;   /* Its moves are held to these, */
    plaza_revisions due;       /* and to these from due_ms on. */
    uint32_t sent, known;      /* It has been sent this one, and has confirmed that one as of known_ms. */
    uint32_t completed, whole; /* The last that was the newest when it was sent; the last such that it has confirmed. */
    uint32_t newest;           /* The park's, at sent_ms. */
    uint32_t snapshot;         /* The last that it had acknowledged at heard_ms. */
    int64_t sent_ms, known_ms, due_ms, heard_ms;
    int64_t ignored_ms; /* How long it has taken snapshots while leaving changes unconfirmed. */
} plaza_level_sync;

struct plaza_session {
    plaza_connection *connection; /* NULL between links. */
    int64_t heard_us;
    uint32_t slot; /* Of its avatar. */
    bool active, inside, has_park;
    uint32_t max_datagram; /* Of its first link. */

    uint32_t epoch;
    uint32_t upload; /* The newest, and when it arrived. */
    int64_t upload_us;
    plaza_validator validator;
    plaza_level_sync sync;
    plaza_sample footing; /* The last sample at which it stood. */
    int64_t zones_ms;     /* The latest time at which its zones have been judged. */

    plaza_send_scheduler scheduler;
    plaza_interest_set interest;
    uint32_t visible_limit; /* max_visible, or fewer while the byte budget cannot carry so many. */
    uint32_t pinned_count;
    plaza_global_cursor cursor;
    bool lacks_names; /* As in Upload. */
    uint32_t wanted_profile_count, wanted_string_count;
    uint32_t wanted_profiles[PLAZA_MAX_LOOKUPS];
    uint64_t wanted_strings[PLAZA_MAX_LOOKUPS];

    plaza_overlaps zones;
    uint32_t pinned[PLAZA_MAX_PINNED]; /* The slots of others, each once. */
    plaza_pose spawn;
    bool chose_spawn; /* The client said where it had been on its last server. */
    uint32_t chunks_fetched, chunks_in_tick;
    int64_t fetch_tick;
    plaza_outbox outbox;
    uint32_t heard;   /* The number of the client's last reliable message. */
    uint32_t attempt; /* Of its last Resume. */
    uint32_t rates_revision, announcements, whereabouts_revision; /* As far as it has been told. */
    int64_t joined_us, vouched_us;                                /* The first is its Welcome's id. */
    bool redirected;
    plaza_transport_kind way; /* Of its last link. */
    int64_t quota_us;         /* As its last link left it. */
    plaza_identity identity;
    plaza_session *next_free;
};

/* For what is built on a room. Only `advance` may end a stay or move an avatar. */
typedef struct plaza_room_hooks {
    void (*begin)(void *context, plaza_session *session);
    void (*enter)(void *context, plaza_session *session);
    void (*end)(void *context, plaza_session *session);
    /* `from` is where it walked from, or NULL if it was put there. */
    void (*cross)(void *context, plaza_session *session, uint32_t zone, bool entered, const plaza_vec3 *from);
    void (*ask)(void *context, plaza_session *session, uint32_t number, const Plaza__Ask *ask);
    void (*advance)(void *context); /* Before the tick's snapshots. */
} plaza_room_hooks;

enum { PLAZA_ANNOUNCEMENTS = 8 };

struct plaza_room {
    plaza_allocator allocator;
    plaza_room_config config; /* With the rates that are in force. */
    uint32_t most_visible, fastest_upload_hz, rates_revision;
    plaza_room_sink sink;
    uint64_t id; /* These are a fleet's. */
    plaza_server_list whereabouts;
    uint32_t whereabouts_revision;
    const plaza_room_hooks *hooks; /* Or NULL. */
    void *hooks_context;
    plaza_park *park;
    plaza_content content;
    int64_t tick;
    uint32_t chunks_in_tick, messages_in_tick, messages_in_last_tick;
    uint32_t *changed, changed_count; /* The fixtures that have ever changed, in order of revision. */
    uint32_t announced;               /* The revision that every client has been offered. */
    bool has_superseded;              /* Some fixtures are in `changed` more than once. */
    bool has_moving_zones;
    int64_t now_us;
    int64_t advanced_us, backlog_until_us; /* The last tick, and until when messages may have waited out a pause. */
    uint32_t round;                        /* The session that was last visited. */
    bool stopped, busy;
    plaza_random random;
    plaza_room_stats stats;

    /* Each table is used from its start, so that capacity which is never needed is never touched. */
    plaza_connection *connections, *free_connection;
    plaza_session *sessions, *free_session;
    uint32_t connections_used, sessions_used;
    int64_t *due_us;               /* Each session's next snapshot, side by side for the tick to scan. */
    uint32_t *marks;               /* Likewise a hash of each one's account, or 0 while it is free. */
    plaza_interest_entry *entries; /* The memory of all the views. */

    uint32_t announcement_count;
    struct plaza_announcement {
        int64_t delivered_tick;
        char text[PLAZA_MAX_TEXT + 1];
    } announcements[PLAZA_ANNOUNCEMENTS];

    plaza_global_state global_state;
    plaza_entities entities;
    plaza_interest_list list;
    plaza_packer packer;
};

static inline int64_t plaza_room_now_ms(const plaza_room *room) {
    return room->now_us / 1000;
}

static inline uint32_t plaza_interval_ms(uint32_t hz) {
    return (1000 + hz / 2) / hz;
}

/* For what concerns one link, or may be lost. */
void plaza_room_send(plaza_room *room, void *peer, plaza_channel channel, const Plaza__ServerMessage *message);

/* For what must arrive, on this link or a later one. It gives the message its number. */
void plaza_session_tell(plaza_room *room, plaza_session *session, Plaza__ServerMessage *message);

Plaza__Rates plaza_room_rates_to_wire(const plaza_room *room);

PLAZA_PRINTF(4)
void plaza_session_log(plaza_room *room, const plaza_session *session, plaza_log_level level, const char *format, ...);

#endif
