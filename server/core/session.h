/* What a client's messages do. */
#ifndef PLAZA_SESSION_H
#define PLAZA_SESSION_H

#include "server/core/state.h"

void plaza_session_receive(plaza_room *room, plaza_connection *connection, const uint8_t *data, size_t size);

#endif
