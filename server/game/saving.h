/* Takes a consistent copy of a room. That goes on inside the game's steps and on its worker. Meanwhile people move,
 * and events wait for the script. */
#ifndef PLAZA_GAME_SAVING_H
#define PLAZA_GAME_SAVING_H

#include "server/game/save_format.h"
#include "server/game/state.h"

/* Whether anything that is saved may have changed since the last save began. */
bool plaza_game_has_changed(const plaza_game *game);

/* Whether its handlers must wait, because it is being restored, reloaded or saved. */
bool plaza_game_is_paused(const plaza_game *game);

/* Fails with PLAZA_ERR_SERVER_BUSY while the script or the worker is taken. `people` is NULL for a checkpoint. For a
 * room's last save it is a borrowed object with the carried state of those who have yet to arrive. That of those who
 * are here is added, and the script runs no more. */
plaza_status plaza_game_begin_save(plaza_game *game, json_t *people, plaza_error *error);

/* Returns true once, when the save is over. Unless the outcome is a failure, the data is the caller's. */
bool plaza_game_poll_save(plaza_game *game, plaza_saved_room *saved, plaza_error *outcome);

/* Whether a save is under way, and so has the script. */
bool plaza_saving_is_active(const plaza_game *game);

/* Begins no work after this time. Returns whether it wants more of the tick's time. */
bool plaza_saving_advance(plaza_game *game, int64_t until_us);

/* Blocks until the worker has done its part, if it has been given it. */
void plaza_saving_wait(const plaza_game *game);
void plaza_saving_release(plaza_game *game);

#endif
