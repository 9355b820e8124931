/* Keeps this server's lease in the directory, and acts on what the replies bring: the rooms that it is to have, the
 * other servers, and their messages. */
#ifndef PLAZA_FLEET_HEARTBEAT_H
#define PLAZA_FLEET_HEARTBEAT_H

#include "server/fleet/state.h"

/* Once a stopping server has no rooms left, it resigns instead. */
void plaza_heartbeat_advance(plaza_fleet *fleet);

#endif
