/* The join queue: everyone who has said Hello and is in no room yet. Each is authenticated here, once, and checked
 * against the bans and the logins in the store. A single server then seats them in its room, and a fleet takes over
 * those who have passed. */
#ifndef PLAZA_SESSION_JOINS_H
#define PLAZA_SESSION_JOINS_H

#include "server/net/enet/transport.h"
#include "server/session/ban_store.h"
#include "server/session/logins.h"

enum { PLAZA_JOIN_PATIENCE_US = 10000000 }; /* For the store, the directory, or a room whose server is in doubt. */

typedef struct plaza_join {
    struct plaza_join *next;
    plaza_berth *berth; /* It is still this one's if its `caller` says so. */
    plaza_claim claim;
    plaza_ticket ticket; /* Zeroed for a guest, and for one who resumes. */
    bool resumes;
    bool has_last_pose;
    uint64_t serial;
    bool may_follow; /* An earlier join of its account may still be waiting for the store. */
    plaza_pose last_pose;
    plaza_login_request *login;
    int64_t overdue_us, told_us;
    size_t size;
    uint8_t hello[];
} plaza_join;

/* What a fleet does in place of a single server's one room. */
typedef struct plaza_seating {
    void *context;
    const plaza_server_list *sites;
    /* The room that has this very session and can take it back on a new link, or NULL. */
    plaza_room *(*find_session)(void *context, const plaza_identity *identity);
    void (*depart)(void *context, const plaza_identity *identity);
    /* Ends the account's session on any server, and settles the promise with how many were `expelled`. */
    void (*kick)(void *context, const char *account, const char *message, bool expelled, json_t *promise);
    void (*advance)(void *context);
} plaza_seating;

typedef struct plaza_joins {
    plaza_gate *gate;
    plaza_logins logins;
    plaza_ban_store bans;
    plaza_seating fleet; /* Zeroed on a single server. */
    struct plaza_join_list {
        plaza_join *first, *last;
        uint32_t count;
    } authenticating, authenticated;
    uint64_t serial;
} plaza_joins;

/* From here on the gate gives it every Hello. It must stay where it is. */
void plaza_joins_start(plaza_joins *joins, plaza_gate *gate, plaza_store *store);
/* Accepts a zeroed one. */
void plaza_joins_release(plaza_joins *joins);

/* ---- For a fleet */

/* The next who has passed, or NULL. The caller destroys it. */
plaza_join *plaza_joins_take(plaza_joins *joins);
void plaza_join_destroy(plaza_join *join);

static inline bool plaza_join_is_waiting(const plaza_join *join) {
    return join->berth->caller == join;
}

/* Tells of a position in a queue, with a token that keeps it. */
void plaza_join_tell_position(const plaza_joins *joins, plaza_join *join, uint32_t position);

/* Keeps the client from dialling again, which would find its ticket spent. Call it on every tick of a wait. */
void plaza_join_keep_alive(const plaza_joins *joins, plaza_join *join);

/* Unless it has been banned meanwhile. Either way it waits no longer. */
void plaza_join_show_in(const plaza_joins *joins, plaza_join *join, plaza_room *room);

#endif
