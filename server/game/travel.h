/* Moves people to and from venues, and the command that sets one up. */
#ifndef PLAZA_GAME_TRAVEL_H
#define PLAZA_GAME_TRAVEL_H

#include "server/game/state.h"

/* Makes the moves that are due for one player. Returns when to call it again. */
int64_t plaza_travel_advance(plaza_game *game, plaza_player *player);

plaza_status plaza_ask_travel(plaza_request_context *request, uint32_t index);
plaza_command_handler plaza_command_venue, plaza_command_teleport;

#endif
