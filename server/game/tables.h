/* A game's tables, without rules, saving or restoring. They are all that the staging copy for on.start needs. */
#ifndef PLAZA_GAME_TABLES_H
#define PLAZA_GAME_TABLES_H

#include "server/game/state.h"

/* NULL when out of memory. */
plaza_game *plaza_tables_create(plaza_room_world *world, const plaza_game_config *config);
void plaza_tables_destroy(plaza_game *game);

#endif
