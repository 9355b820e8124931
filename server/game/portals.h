/* What people take along to another server, or through a portal. */
#ifndef PLAZA_GAME_PORTALS_H
#define PLAZA_GAME_PORTALS_H

#include "server/game/state.h"

#define PLAZA_MOVING_WHY "the room is moving to another server; try again in a moment"
#define PLAZA_NO_FLEET_WHY "a portal needs a fleet; see --fleet"

/* For plaza_game_unpack. NULL when out of memory. */
json_t *plaza_pack_carried_state(plaza_game *game, const plaza_player *player);

plaza_command_handler plaza_command_portal;

#endif
