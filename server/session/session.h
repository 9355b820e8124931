/* A session is one person's time in one room. It outlasts its connections, and an account has at most one.
 * A session that ends keeps its seat until every stage of a tick has seen that, and says goodbye only then. */
#ifndef PLAZA_SESSION_SESSION_H
#define PLAZA_SESSION_SESSION_H

#include "protocol/outbox.h"
#include "server/base/event_list.h"
#include "server/session/context.h"
#include "server/session/room_config.h"

typedef struct plaza_sessions plaza_sessions;

typedef struct plaza_session {
    plaza_connection *connection; /* NULL between connections. */
    plaza_sessions *table;
    uint32_t seat; /* Its index in the table, and in each later stage's own. */
    bool has_level, has_entered, is_ending;
    int64_t heard_us, quota_us; /* Each message moves the quota on, and it may not get ahead of the time. */
    uint32_t upload, snapshot;  /* The numbers of the newest of each. */
    int64_t upload_us;
    uint32_t max_datagram; /* Of its first connection. */
    uint32_t heard;        /* The number of the client's last reliable message. */
    plaza_outbox outbox;

    plaza_identity identity;
    plaza_transport_kind transport; /* Of its last connection. */
    uint64_t avatar_id;
    Plaza__Welcome__Arrival arrival;
    plaza_pose former_pose;                                   /* If its room has moved here. */
    uint32_t attempt;                                         /* Of its last Resume. */
    uint32_t rates_revision, announcements, servers_revision; /* As far as it has been told. */
    int64_t joined_us, token_us;                              /* The first is its Welcome's id. */
    plaza_status end_reason;
    char *end_text;             /* The reason in words, or the address that it moves to, or NULL. */
    bool is_moving;             /* It ends here to go on in another room. */
    struct plaza_session *next; /* Among those that are free, or ending. */
} plaza_session;

typedef enum plaza_session_event_kind {
    PLAZA_SESSION_BEGAN,   /* With its Hello. */
    PLAZA_SESSION_MESSAGE, /* One that is in turn, and is no Hello. */
    PLAZA_SESSION_RETIMED, /* Its client has been sent new rates. */
    PLAZA_SESSION_ENDED,
} plaza_session_event_kind;

typedef struct plaza_session_event {
    plaza_session_event_kind kind;
    uint32_t seat;
    const Plaza__ClientMessage *message; /* Valid until the tick ends. */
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
    uint32_t *account_hashes;       /* Side by side, to be scanned. 0 for a session that is free or ending. */
    uint32_t capacity, used, count; /* The last leaves out those that are ending. */
    uint32_t swept;                 /* The seat that the sweep has reached. */
    uint32_t announcement_count;
    struct plaza_announcement {
        int64_t delivered_tick;
        char text[PLAZA_MAX_TEXT + 1];
    } announcements[PLAZA_ANNOUNCEMENTS];
};

/* For what must arrive, on this connection or a later one. It gives the message its number. */
void plaza_session_send(plaza_session *session, Plaza__ServerMessage *message);

/* Completes the Welcome with what the session knows, and sends it. */
void plaza_session_welcome(plaza_session *session, const Plaza__Welcome *welcome);

/* These five do nothing to a session that is ending. */
void plaza_session_end(plaza_session *session, plaza_status reason, const char *why);
void plaza_session_time_out(plaza_session *session);
/* For a kick, a ban or a later login. It is logged and counted. */
void plaza_session_expel(plaza_session *session, plaza_status reason, const char *why);
/* For a message that breaks the protocol. `what` describes it. */
void plaza_session_reject(plaza_session *session, const char *what);
/* Sends the client on to that server. With NULL it only loses its connection, and so asks this one for a seat again. */
void plaza_session_move(plaza_session *session, const plaza_server_address *server);

#define PLAZA_SESSION_LOG(session, ...)                                                                                \
    plaza_log_connection((session)->table->context->runtime, (session)->connection, &(session)->identity, __VA_ARGS__)

/* Returns false, having counted the loss, if there is no memory for an event that is neither a beginning nor an end. */
bool plaza_session_add_event(plaza_session *session, plaza_session_event_kind kind,
                             const Plaza__ClientMessage *message);

/* Adds the events of the sessions that have ended since it was last called. */
void plaza_sessions_report_endings(plaza_sessions *sessions);

static inline const plaza_session_event *plaza_session_events(const plaza_sessions *sessions) {
    return sessions->events.events;
}

Plaza__Rates plaza_rates_to_wire(plaza_rates rates);

#endif
