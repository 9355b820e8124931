/* Takes a consistent copy of a room, spread over the game's steps and the worker. Meanwhile avatars move, and events
 * wait for the script. */
#ifndef PLAZA_GAME_SAVING_H
#define PLAZA_GAME_SAVING_H

#include "server/game/save_format.h"
#include "server/game/state.h"

/* Whether anything that is saved may have changed since the last save began. */
bool plaza_game_has_changed(const plaza_game *game);

/* Whether handlers must wait, because the room is being restored, reloaded or saved. */
bool plaza_game_is_paused(const plaza_game *game);

/* Fails with PLAZA_ERR_SERVER_BUSY while the script or the worker is busy. `people` is NULL for a checkpoint. For a
 * room's last save it is a borrowed object with the carried state of players who have yet to arrive. The save adds the
 * state of the players who are here, and the script runs no more. */
plaza_status plaza_game_begin_save(plaza_game *game, json_t *people, plaza_error *error);

/* Returns true once, when the save is over. Unless the outcome is a failure, the data is the caller's. */
bool plaza_game_poll_save(plaza_game *game, plaza_saved_room *saved, plaza_error *outcome);

/* Whether a save is under way, during which nothing else may use the script. */
bool plaza_saving_is_active(const plaza_game *game);

/* Begins no work after `until_us`. Returns whether the save needs more of the tick's time. */
bool plaza_saving_advance(plaza_game *game, int64_t until_us);

/* Blocks until any save that has begun is over. */
void plaza_saving_finish(plaza_game *game);
void plaza_saving_release(plaza_game *game);

#endif
