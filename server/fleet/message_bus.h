/* Takes what a room has for other rooms: messages about one account, portals and departures. A message for someone on
 * this server is delivered at once. Any other goes through the directory, and may be lost. */
#ifndef PLAZA_FLEET_MESSAGE_BUS_H
#define PLAZA_FLEET_MESSAGE_BUS_H

#include "server/fleet/rooms.h"

/* Reads the game's `outbound`, and the sessions that have ended in this tick. */
void plaza_bus_collect(plaza_fleet *fleet, plaza_room *room);

/* Frees the session's seat in the directory, unless the session is here after all. */
void plaza_bus_send_departure(plaza_fleet *fleet, const plaza_identity *identity);

#endif
