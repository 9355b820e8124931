/* Opens a room, empty or from its save. Restoring takes time in proportion to the room's state, so it is spread over
 * the game's steps and the worker. */
#ifndef PLAZA_GAME_RESTORING_H
#define PLAZA_GAME_RESTORING_H

#include "server/game/save_format.h"
#include "server/game/state.h"

/* Refuses a backend's commands while the save is being read, until the room is opened or restored. */
void plaza_game_await_save(plaza_game *game);

/* Opens an empty room, and tells the backend. */
void plaza_game_open(plaza_game *game);

/* In place of plaza_game_open. Success takes over the data. The next rules to load go on from the saved state.
 * Unless the room is movable, a save from other rules, venues or spawn gives back only the script's state, and on.start
 * sets the park up anew, so that an edit takes effect after a restart. So begin loading the rules in the same tick.
 * If a part of the save does not fit the park, on.start sets the park up over the rest. */
plaza_status plaza_game_begin_restore(plaza_game *game, plaza_saved_room saved, plaza_error *error);

typedef struct plaza_restore_result {
    /* PLAZA_ERR_VERSION for a newer format, or PLAZA_ERR_STORE for damage. After a failure the room is empty. */
    plaza_error outcome;
    bool is_rebuilt; /* Only the script's state was restored. */
    json_t *people;  /* Owned by the caller. Carried state by account, if the room was saved for a move. */
} plaza_restore_result;

/* Returns true once, when the restore is over. */
bool plaza_game_poll_restore(plaza_game *game, plaza_restore_result *result);

bool plaza_restoring_is_active(const plaza_game *game);

/* Begins no work after `until_us`. Returns whether the restore needs more of the tick's time. */
bool plaza_restoring_advance(plaza_game *game, int64_t until_us);

/* Blocks until the restore is over. It is for a server that serves nobody yet. */
void plaza_game_finish_restoring(plaza_game *game);
void plaza_restoring_release(plaza_game *game);

#endif
