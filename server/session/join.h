/* The one way in. A join is a client from its Hello until it has a session or is sent away, whatever its transport.
 * The keys authenticate it at once, the store then verifies it, and the fleet finds it a room. */
#ifndef PLAZA_SESSION_JOIN_H
#define PLAZA_SESSION_JOIN_H

#include "server/session/sessions.h"

enum { PLAZA_JOIN_TIMEOUT_US = 10000000 }; /* For the store, the directory, or a room whose server is in doubt. */

typedef struct plaza_join {
    struct plaza_join *next;
    plaza_session_context *context;
    plaza_connection *connection; /* NULL once it waits no longer. */
    plaza_claim claim;
    plaza_ticket ticket;           /* Zeroed for a guest, and for one who resumes. */
    Plaza__ClientMessage *message; /* Its Hello. */
    plaza_login_request *login;
    int64_t overdue_us, notified_us;
    Plaza__Welcome__Arrival arrival; /* The fleet sets these two. */
    plaza_pose former_pose;
} plaza_join;

/* For a connection's first message. Returns NULL after refusing the connection. */
plaza_join *plaza_join_create(plaza_session_context *context, plaza_connection *connection, const uint8_t *data,
                              size_t size);
void plaza_join_destroy(plaza_join *join);

/* Checks the bans, and has the store spend the ticket or confirm the resume token. It gives PLAZA_ERR_TIMEOUT while it
 * waits, and is then to be called again. */
plaza_status plaza_join_verify(plaza_join *join, plaza_error *error);

/* Tells of a position in a queue, with a token that keeps it. */
void plaza_join_send_position(plaza_join *join, uint32_t position);

/* Keeps the client from dialling again, which would find its ticket spent. Call it on every tick of a wait. */
void plaza_join_keep_alive(plaza_join *join);

/* These three end its wait. */
void plaza_join_refuse(plaza_join *join, plaza_error error);
void plaza_join_redirect(plaza_join *join, const plaza_server_address *server);
/* Resumes the account's session in this room, or begins one, unless it has been banned or replaced meanwhile. The room
 * must have a free seat, and the join must last until the tick ends. Returns whether a session has begun. */
bool plaza_join_admit(plaza_join *join, plaza_sessions *sessions);

#endif
