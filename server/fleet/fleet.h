/* The fleet's part in the tick. It seats the joins before the world's step, and after the game's it carries messages
 * between rooms, saves rooms, and opens and closes them. docs/fleet.md is the guide. */
#ifndef PLAZA_FLEET_FLEET_H
#define PLAZA_FLEET_FLEET_H

#include "server/fleet/state.h"
#include "server/session/join.h"

/* It blocks while it opens its first rooms, or checks that Redis can be used. It must stay where it is. Whatever this
 * returns, plaza_fleet_release must follow. */
plaza_status plaza_fleet_start(plaza_fleet *fleet, plaza_session_context *context, const plaza_fleet_config *config,
                               plaza_error *error);
void plaza_fleet_release(plaza_fleet *fleet);

/* Takes over the list of joins. */
void plaza_fleet_seat(plaza_fleet *fleet, plaza_join *joins, int64_t now_us);

/* While the sessions' events of this tick are still there. */
void plaza_fleet_route(plaza_fleet *fleet);

/* What need not hold up this tick's snapshots. */
void plaza_fleet_maintain(plaza_fleet *fleet);

/* A single server sends everyone away. One of a fleet hands each room to another server, and then resigns. */
void plaza_fleet_stop(plaza_fleet *fleet);
bool plaza_fleet_has_resigned(const plaza_fleet *fleet);

/* NULL if a newcomer would be served. */
const char *plaza_fleet_obstacle(const plaza_fleet *fleet);

#endif
