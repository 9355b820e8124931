/* Takes each join to a seat in a room of this server, or sends it on to another. */
#ifndef PLAZA_FLEET_JOIN_QUEUE_H
#define PLAZA_FLEET_JOIN_QUEUE_H

#include "server/fleet/state.h"
#include "server/session/join.h"

/* Takes over the list of joins, and gives everyone who waits a step. */
void plaza_join_queue_step(plaza_fleet *fleet, plaza_join *joins);
void plaza_join_queue_release(plaza_fleet *fleet);

/* Ends a wait for a seat. The id is in hex, or NULL for any. */
void plaza_join_queue_kick(const plaza_fleet *fleet, const char *account, const char *session_id, const char *message);

#endif
