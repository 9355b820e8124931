/* Opens a room, empty or from its save. Restoring takes time in proportion to the room's state, so it goes on inside
 * the game's steps and on its worker. */
#ifndef PLAZA_GAME_RESTORING_H
#define PLAZA_GAME_RESTORING_H

#include "server/game/save_format.h"
#include "server/game/state.h"

/* For while its save is being read: a backend's commands are refused until the room is opened or restored. */
void plaza_game_await_save(plaza_game *game);

/* Tells the backend that the room is there. */
void plaza_game_open(plaza_game *game);

/* In place of plaza_game_open. Unless it fails, it takes over the data. The rules that are loaded next go on from the
 * saved state.
 * Unless the room is movable, a save from other rules, venues or spawn gives back only the script's state, and on.start
 * sets the park up anew. Otherwise an edit would have no effect after a restart. So begin loading the rules in the same
 * tick. If the park has no place for a part of the save, on.start sets it up over the rest. */
plaza_status plaza_game_begin_restore(plaza_game *game, plaza_saved_room saved, plaza_error *error);

typedef struct plaza_restore_result {
    /* PLAZA_ERR_VERSION for a newer format, or PLAZA_ERR_STORE for damage. After a failure the room is empty. */
    plaza_error outcome;
    bool is_rebuilt; /* Only the script's state was restored. */
    json_t *people;  /* The caller's. What each person carries, by account, if the room was saved for a move. */
} plaza_restore_result;

/* Returns true once, when the restore is over. */
bool plaza_game_poll_restore(plaza_game *game, plaza_restore_result *result);

bool plaza_restoring_is_active(const plaza_game *game);

/* Begins no work after this time. Returns whether it wants more of the tick's time. */
bool plaza_restoring_advance(plaza_game *game, int64_t until_us);

/* Blocks until the worker has done its part. */
void plaza_restoring_wait(const plaza_game *game);
void plaza_restoring_release(plaza_game *game);

#endif
