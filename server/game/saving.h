/* Takes a consistent copy of a room. Its handlers pause until that is over. */
#ifndef PLAZA_GAME_SAVING_H
#define PLAZA_GAME_SAVING_H

#include "server/game/state.h"

/* Whether a save is under way, and so has the script. */
bool plaza_saving_is_active(const plaza_game *game);

/* Begins no work after this time. Returns whether it wants more of the tick's time. */
bool plaza_saving_advance(plaza_game *game, int64_t until_us);

/* Blocks until the worker has done its part, if it has been given it. */
void plaza_saving_wait(const plaza_game *game);
void plaza_saving_release(plaza_game *game);

#endif
