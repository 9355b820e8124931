/* Teleports players to venues and sends them through portals, with the attributes and the position that they carry. */
#ifndef PLAZA_GAME_TRAVEL_H
#define PLAZA_GAME_TRAVEL_H

#include "server/game/state.h"

/* Carries out the teleports that are due for one player. Returns when to call again. */
int64_t plaza_travel_advance(plaza_game *game, plaza_player *player);

plaza_status plaza_request_travel(plaza_request_context *request, uint32_t index);
plaza_command_handler plaza_command_venue, plaza_command_teleport, plaza_command_portal;

/* NULL when out of memory. */
json_t *plaza_pack_carried_state(plaza_game *game, const plaza_player *player);

/* Notes the carried state, which is borrowed, of an account whose session has just begun after a move or a portal. */
void plaza_game_set_carried_state(plaza_game *game, const char *account, json_t *carried);
void plaza_unpack_carried_state(plaza_game *game, plaza_player *player);
/* The rest of it, which needs an avatar that has entered. */
void plaza_unpack_on_entry(plaza_game *game, plaza_player *player);

/* Whether a portal can lead to this park now. */
plaza_status plaza_portal_check(const plaza_game *game, const char *park, plaza_error *error);

#endif
