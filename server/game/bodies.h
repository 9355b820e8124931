/* The commands with which the rules make and move bodies. */
#ifndef PLAZA_GAME_BODIES_H
#define PLAZA_GAME_BODIES_H

#include "server/game/state.h"
#include "server/world/body_state.h"

plaza_command_handler plaza_command_body, plaza_command_push, plaza_command_reset;

/* For the `get` and `remove` commands, when they name a body. */
plaza_command_handler plaza_body_command_get, plaza_body_command_remove;

/* Finds the body that the node names. Fails if reading the call's body has, or with PLAZA_ERR_STALE_ID. */
plaza_status plaza_read_body(const plaza_call *call, const plaza_json *node, bool may_be_gone, plaza_room_body **body);

/* The arguments of the `body` command that would make this slot's body again, and where it is now. Both are the
 * caller's. NULL if there is nothing to save, and empty if the body needs no command. */
json_t *plaza_body_describe(const plaza_game *game, uint32_t slot, json_t **extras);

/* After that command has been given again. */
void plaza_body_restore(plaza_game *game, const json_t *arguments, const json_t *extras);

#endif
