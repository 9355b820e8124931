/* What a client's messages do. */
#ifndef PLAZA_SESSION_RECEIVE_H
#define PLAZA_SESSION_RECEIVE_H

#include "server/session/session.h"

void plaza_session_receive(plaza_room *room, plaza_connection *connection, const uint8_t *data, size_t size);

#endif
