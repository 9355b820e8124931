/* Makes a room again from its save. */
#ifndef PLAZA_GAME_RESTORING_H
#define PLAZA_GAME_RESTORING_H

#include "server/game/state.h"

bool plaza_restoring_is_active(const plaza_game *game);

/* Begins no work after this time. Returns whether it wants more of the tick's time. */
bool plaza_restoring_advance(plaza_game *game, int64_t until_us);

/* Blocks until the worker has done its part. */
void plaza_restoring_wait(const plaza_game *game);
void plaza_restoring_release(plaza_game *game);

#endif
