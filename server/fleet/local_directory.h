/* Who sits where on a single server. It gives seats by the same claims as the directory in Redis,
 * but from the rooms themselves and at once. */
#ifndef PLAZA_FLEET_LOCAL_DIRECTORY_H
#define PLAZA_FLEET_LOCAL_DIRECTORY_H

#include "server/fleet/rooms.h"
#include "server/session/join.h"

/* Opens the first room of each park. It blocks. */
plaza_status plaza_local_open_rooms(plaza_fleet *fleet, plaza_error *error);

/* Whether the server has a place for the join, after this many other joins. */
plaza_status plaza_local_check_seat(plaza_fleet *fleet, const plaza_join *join, uint32_t others, plaza_error *error);

/* Finds the join's room, and opens one if need be. Call it again while that room is not open. */
plaza_status plaza_local_find_seat(plaza_fleet *fleet, const plaza_join *join, plaza_room **room, plaza_error *error);

/* Whether that room has a seat for the join. Otherwise the join waits in its queue. */
bool plaza_local_has_seat(const plaza_fleet *fleet, const plaza_join *join, const plaza_room *room);

/* Just before the join is admitted there. Returns what it carries through a portal, which is the caller's, or NULL. */
json_t *plaza_local_take_seat(plaza_fleet *fleet, const plaza_join *join, plaza_room *room);

/* Closes the rooms that have been empty for a while, and forgets what has expired. */
void plaza_local_advance(plaza_fleet *fleet);

/* As GET /v1/fleet gives it. */
json_t *plaza_local_survey(const plaza_fleet *fleet);

#endif
