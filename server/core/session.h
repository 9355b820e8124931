/* The conversation with one client, from its Hello to the end of its connection. */
#ifndef PLAZA_SESSION_H
#define PLAZA_SESSION_H

#include "server/core/state.h"

void plaza_session_receive(plaza_room *room, plaza_connection *connection, const uint8_t *data, size_t size);

/* Tells a peer why it is being sent away, and has the shell hang up. */
void plaza_session_say_goodbye(plaza_room *room, const plaza_connection *connection, Plaza__Goodbye__Reason reason,
                               const char *why);

/* Ends the session if there is one, says goodbye if the link is still there, and frees the connection. */
void plaza_session_end(plaza_room *room, plaza_connection *connection, Plaza__Goodbye__Reason reason, const char *why);

#endif
