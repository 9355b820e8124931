/* A join is a client from its Hello until it has a session or is refused, whatever its transport. The keys authenticate
 * the join at once, the store then verifies it, and the fleet finds it a room. */
#ifndef PLAZA_SESSION_JOIN_H
#define PLAZA_SESSION_JOIN_H

#include "server/session/session.h"

enum { PLAZA_JOIN_TIMEOUT_US = 10000000 }; /* Bounds the wait for the store, the directory or a room. */

typedef struct plaza_join {
    struct plaza_join *next;
    plaza_session_context *context;
    plaza_connection *connection; /* NULL once the join is over. */
    plaza_claim claim;
    plaza_ticket ticket;           /* Zeroed for a guest and for a resume. */
    Plaza__ClientMessage *message; /* The Hello. */
    plaza_login_request *login;
    int64_t overdue_us, notified_us;
    Plaza__Welcome__Arrival arrival; /* The fleet sets `arrival` and `former_pose`. */
    plaza_pose former_pose;
} plaza_join;

/* Takes a connection's first message. Returns NULL after refusing the connection. */
plaza_join *plaza_join_create(plaza_session_context *context, plaza_connection *connection, const uint8_t *data,
                              size_t size);
void plaza_join_destroy(plaza_join *join);

/* Checks the bans, and has the store spend the ticket or confirm the resume token. Returns PLAZA_ERR_TIMEOUT while the
 * store has yet to answer, and must then be called again. */
plaza_status plaza_join_verify(plaza_join *join, plaza_error *error);

/* Tells the client its position in the join queue, with a token that keeps the position. */
void plaza_join_send_position(plaza_join *join, uint32_t position);

/* Keeps the client from dialling again, which would find its ticket spent. Call it on every tick of a wait. */
void plaza_join_keep_alive(plaza_join *join);

/* Refusing, redirecting and admitting each end the join. */
void plaza_join_refuse(plaza_join *join, plaza_error error);
void plaza_join_redirect(plaza_join *join, const plaza_server_address *server);
/* Resumes the account's session in this room, or begins a session, unless the client was banned or replaced meanwhile.
 * The room must have a free seat, and the join must outlive the tick. Returns whether a session has begun. */
bool plaza_join_admit(plaza_join *join, plaza_sessions *sessions);

#endif
