/* A game's tables, without any rules or work on saves. That is all that the copy for on.start needs. */
#ifndef PLAZA_GAME_TABLES_H
#define PLAZA_GAME_TABLES_H

#include "server/game/state.h"

/* NULL when out of memory. */
plaza_game *plaza_tables_create(plaza_room_world *world, const plaza_game_config *config);
void plaza_tables_destroy(plaza_game *game);

#endif
