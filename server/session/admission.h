/* How a stay begins, moves from link to link, and ends. An account has at most one. */
#ifndef PLAZA_SESSION_ADMISSION_H
#define PLAZA_SESSION_ADMISSION_H

#include "server/session/session.h"

/* A failure is the reason for which the connection is to be sent away. */
plaza_status plaza_admission_hello(plaza_room *room, plaza_connection *connection, const Plaza__Hello *hello,
                                   plaza_error *error);

/* NULL if the account is not in the room. */
plaza_session *plaza_session_of(const plaza_room *room, const char *account);

/* Sends a fresh resume token. */
void plaza_session_vouch(plaza_room *room, plaza_session *session);

/* Removes the avatar, and closes the connection if there is one. */
void plaza_session_end(plaza_room *room, plaza_session *session, plaza_status reason, const char *why);

/* Likewise, but the stay is to go on on that server. A client between links finds that out by itself. */
void plaza_session_redirect(plaza_room *room, plaza_session *session, const plaza_server_address *site);

/* Tells a peer why it is being sent away, and has the shell hang up. */
void plaza_say_goodbye(plaza_room *room, void *peer, plaza_status reason, const char *why);

/* Says goodbye if the link is still there, and frees the connection. Its session goes on. */
void plaza_connection_close(plaza_room *room, plaza_connection *connection, plaza_status reason, const char *why);

#endif
