/* Portals, and the state that people carry through one or to another server: their attributes and their position. */
#ifndef PLAZA_GAME_PORTALS_H
#define PLAZA_GAME_PORTALS_H

#include "server/game/state.h"

/* NULL when out of memory. */
json_t *plaza_pack_carried_state(plaza_game *game, const plaza_player *player);

/* For an account whose session has just begun after a move or a portal. What it carries is borrowed. */
void plaza_game_expect(plaza_game *game, const char *account, json_t *carried);
void plaza_portals_unpack(plaza_game *game, plaza_player *player);

/* Whether a portal can lead to this park now. */
plaza_status plaza_portal_check(const plaza_game *game, const char *park, plaza_error *error);

plaza_command_handler plaza_command_portal;

#endif
