/* A session is one person's time in one room. It outlasts its connections, and an account has at most one session. A
 * session that ends keeps its seat until every stage of a tick has seen the ending, and says goodbye only then. */
#ifndef PLAZA_SESSION_SESSION_H
#define PLAZA_SESSION_SESSION_H

#include "protocol/outbox.h"
#include "server/base/event_list.h"
#include "server/session/context.h"
#include "server/session/room_config.h"
#include "sim/base/vec.h"

typedef struct plaza_sessions plaza_sessions;

typedef struct plaza_session {
    plaza_connection *connection; /* NULL between connections. */
    plaza_sessions *table;
    uint32_t seat; /* Indexes this table, and each later stage's table. */
    bool has_level, has_entered, is_ending;
    int64_t heard_us, rate_limit_us; /* Each message advances rate_limit_us, which may not pass heard_us. */
    uint32_t upload, snapshot;       /* The sequence numbers of the newest upload and snapshot. */
    int64_t upload_us;
    uint32_t last_event;   /* The index of its latest event, in this tick or an earlier one. */
    uint32_t max_datagram; /* Of its first connection. */
    uint32_t heard;        /* The number of the client's last reliable message. */
    plaza_outbox outbox;

    plaza_identity identity;
    plaza_transport_kind transport; /* Of its last connection. */
    uint64_t avatar_id;
    Plaza__Welcome__Arrival arrival;
    plaza_pose former_pose;                                   /* If its room has moved here. */
    uint32_t attempt;                                         /* Of its last Resume. */
    uint32_t rates_revision, announcements, servers_revision; /* The latest that the client has been sent. */
    int64_t joined_us, token_us;                              /* joined_us is also the Welcome's id. */
    plaza_status end_reason;
    char *end_text;             /* The reason in words, the address to move to, or NULL. */
    bool is_moving;             /* The session ends here to go on in another room. */
    struct plaza_session *next; /* In the free list or the ending list. */
} plaza_session;

typedef enum plaza_session_event_kind {
    PLAZA_SESSION_BEGAN,   /* Carries the Hello. */
    PLAZA_SESSION_MESSAGE, /* Carries a message that is in order and is not a Hello. */
    PLAZA_SESSION_RETIMED, /* Its client has been sent new rates. */
    PLAZA_SESSION_ENDED,
} plaza_session_event_kind;

typedef struct plaza_session_event {
    plaza_session_event_kind kind;
    uint32_t seat;
    const Plaza__ClientMessage *message; /* Valid until the tick ends. */
    /* A seat's events form a chain, so that one worker can take them all. */
    bool is_first;
    uint32_t next; /* The index of the seat's next event, or 0. */
} plaza_session_event;

enum { PLAZA_ANNOUNCEMENTS = 8 };

/* The sessions of one room. */
struct plaza_sessions {
    plaza_allocator allocator;
    plaza_session_context *context;
    plaza_room_config config; /* With the rates that are in force. */
    uint32_t most_visible, fastest_upload_hz, rates_revision;
    uint64_t room_id;
    int64_t now_us, tick;
    plaza_event_list events;
    uint32_t messages_in_tick, messages_in_last_tick;
    /* The table is used from its start, so that capacity which is never needed is never touched. */
    plaza_session *list, *free_session, *ending;
    uint32_t *account_hashes;       /* Dense, for scanning. 0 for a session that is free or ending. */
    uint32_t capacity, used, count; /* `count` leaves out the sessions that are ending. */
    uint32_t swept;                 /* The seat that the sweep has reached. */
    uint32_t announcement_count;
    struct plaza_announcement {
        int64_t delivered_tick;
        char text[PLAZA_MAX_TEXT + 1];
    } announcements[PLAZA_ANNOUNCEMENTS];
};

/* Sends a message that must arrive, on this connection or a later one, and sets the message's number. */
void plaza_session_send(plaza_session *session, Plaza__ServerMessage *message);

/* Completes the Welcome with what the session knows, and sends it. */
void plaza_session_welcome(plaza_session *session, const Plaza__Welcome *welcome);

/* These five do nothing to a session that is ending. */
void plaza_session_end(plaza_session *session, plaza_status reason, const char *why);
void plaza_session_time_out(plaza_session *session);
/* For a kick, a ban or a later login. Logs and counts the expulsion. */
void plaza_session_expel(plaza_session *session, plaza_status reason, const char *why);
/* For a message that breaks the protocol. `what` describes it. */
void plaza_session_reject(plaza_session *session, const char *what);
/* Redirects the client to that server. With NULL the client only loses its connection, and asks for a seat again. */
void plaza_session_move(plaza_session *session, const plaza_server_address *server);

#define PLAZA_SESSION_LOG(session, ...)                                                                                \
    plaza_log_connection((session)->table->context->runtime, (session)->connection, &(session)->identity, __VA_ARGS__)

/* Returns false, and counts the loss, when out of memory. BEGAN and ENDED events have reserved space. */
bool plaza_session_add_event(plaza_session *session, plaza_session_event_kind kind,
                             const Plaza__ClientMessage *message);

/* Adds an ENDED event for each session that has ended since the last call. */
void plaza_sessions_report_endings(plaza_sessions *sessions);

static inline const plaza_session_event *plaza_session_events(const plaza_sessions *sessions) {
    return sessions->events.events;
}

/* The next event of the same seat, or NULL. */
static inline const plaza_session_event *plaza_session_next_event(const plaza_sessions *sessions,
                                                                  const plaza_session_event *event) {
    return event->next ? &plaza_session_events(sessions)[event->next] : NULL;
}

/* NULL unless the event carries an Upload. */
static inline const Plaza__Upload *plaza_session_event_upload(const plaza_session_event *event) {
    return event->message && event->message->kind_case == PLAZA__CLIENT_MESSAGE__KIND_UPLOAD ? event->message->upload
                                                                                             : NULL;
}

/* ---- All the sessions of a room */

/* Work that is due for every session, but is not urgent, is spread over a sweep of this many ticks. */
enum { PLAZA_SWEEP_TICKS = 1000000 / PLAZA_TICK_US };

static inline uint32_t plaza_sweep_share(const plaza_sessions *sessions) {
    return PLAZA_MIN(sessions->used / PLAZA_SWEEP_TICKS + 8, sessions->used);
}

/* The table must not move. Returns false when out of memory. Either way, plaza_sessions_release must follow. */
bool plaza_sessions_init(plaza_sessions *sessions, plaza_session_context *context, const plaza_room_config *config);
void plaza_sessions_release(plaza_sessions *sessions);

/* Times out silent sessions, sends fresh tokens, new rates and announcements, and completes the tick's events. */
void plaza_sessions_step(plaza_sessions *sessions, int64_t now_us);

/* Runs after the last reader of the tick's events. Says goodbye to the ended sessions, and frees their seats. */
void plaza_sessions_finish(plaza_sessions *sessions);

/* NULL if the account is not here, or its session is ending. */
plaza_session *plaza_sessions_find(const plaza_sessions *sessions, const char *account);

/* The first session from this seat on that is not ending, or NULL. */
plaza_session *plaza_sessions_from(const plaza_sessions *sessions, uint32_t seat);

#define FOR_EACH_SESSION(session, sessions)                                                                            \
    for (plaza_session * (session) = plaza_sessions_from(sessions, 0); (session);                                      \
         (session) = plaza_sessions_from(sessions, (session)->seat + 1))

static inline bool plaza_sessions_are_gone(const plaza_sessions *sessions) {
    return sessions->count == 0 && !sessions->ending && sessions->events.count == 0;
}

/* A zeroed session for this identity. There must be a free seat. */
plaza_session *plaza_sessions_add(plaza_sessions *sessions, const plaza_identity *identity, int64_t now_us);

/* False only within a tick in which many sessions have ended. */
static inline bool plaza_sessions_have_free_seat(const plaza_sessions *sessions) {
    return sessions->free_session || sessions->used < sessions->capacity;
}

/* Every session gets the text within a second. PLAZA_ERR_LIMIT if too many announcements are still on their way. */
plaza_status plaza_sessions_announce(plaza_sessions *sessions, const char *text, plaza_error *error);

/* Whether a room that was created with this config could go over to these rates. */
plaza_status plaza_check_rates(const plaza_room_config *config, plaza_rates rates, plaza_error *error);

/* The rates must pass plaza_check_rates, except for the byte budget. Every client follows within a second. */
void plaza_sessions_set_rates(plaza_sessions *sessions, plaza_rates rates);

#endif
