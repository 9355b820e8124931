/* The movement and the keys that the rules give one person. */
#ifndef PLAZA_GAME_GRANTING_H
#define PLAZA_GAME_GRANTING_H

#include "server/game/state.h"

plaza_command_handler plaza_command_movement, plaza_command_launch;

/* The arguments of the `movement` command that would grant the same again, or NULL if nothing is granted. */
json_t *plaza_granting_describe(const plaza_game *game, const plaza_player *player);

#endif
