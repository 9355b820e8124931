/* The solids, zones and platforms that the rules add and change. */
#ifndef PLAZA_GAME_SHAPING_H
#define PLAZA_GAME_SHAPING_H

#include "server/game/state.h"

plaza_command_handler plaza_command_solid, plaza_command_zone, plaza_command_platform;

/* For the `remove` command, with the node that has the name. One that the park's file has is only switched off. */
plaza_status plaza_shaping_remove(plaza_call *call, const plaza_json *name, uint32_t kind);

/* Follows a reload of the park's file, and puts the rules' changes on top again. */
void plaza_shaping_advance(plaza_game *game);

/* The name and the arguments of the command that would make entry `index` again, for indices up to
 * PLAZA_RULE_FIXTURES. NULL if there is none. The arguments are the caller's. */
json_t *plaza_shaping_describe(const plaza_game *game, uint32_t index, const char **command);
/* The same for a platform, by its number. */
json_t *plaza_shaping_describe_platform(const plaza_game *game, uint32_t platform);

/* For a copy whose world has the level of the original's. Returns false when out of memory. */
bool plaza_shaping_copy(plaza_game *copy, const plaza_game *game);
void plaza_shaping_release(plaza_game *game);

#endif
