/* What a server does with a room's life as a whole: opening it from a save, reloading its rules, and saving it.
 *
 * Each takes time in proportion to the room's state, so each is only begun here. It goes on inside the room's advance,
 * within the scheduler's share of the tick and on its worker. Meanwhile people move, and events wait for the script. */
#ifndef PLAZA_GAME_HOSTING_H
#define PLAZA_GAME_HOSTING_H

#include "server/game/game.h"

/* A room's definitions, attributes, props, NPCs, venues, timers and `state`, with a checksum. */
typedef struct plaza_saved_room {
    uint8_t *data; /* From malloc. */
    size_t size;
    bool is_json; /* As version 0.1.0 left it in a fleet's directory. */
} plaza_saved_room;

/* ---- Opening */

/* For while its save is being read: a backend's commands are refused until it is opened or restored. */
void plaza_game_await_save(plaza_game *game);

/* In place of plaza_game_open. Unless it fails, it takes over the data. The rules that are loaded next go on from the
 * saved state.
 *
 * Outside a fleet, a save from other rules, venues or spawn gives back only the script's state, and on.start sets the
 * park up anew. Otherwise an edit would have no effect after a restart. So begin loading the rules in the same tick.
 * If the park has no place for a part of the save, on.start sets it up over the rest. */
plaza_status plaza_game_begin_restore(plaza_game *game, plaza_saved_room saved, plaza_error *error);

typedef struct plaza_restore_result {
    /* PLAZA_ERR_VERSION for a newer format, or PLAZA_ERR_STORE for damage. After a failure the room is empty. */
    plaza_error outcome;
    bool is_rebuilt; /* Only the script's state was restored. */
    json_t *people;  /* The caller's. Each person's baggage by account, if the room was saved for a move. */
} plaza_restore_result;

/* These return true once for each piece of work, when it is over. */
bool plaza_game_poll_restore(plaza_game *game, plaza_restore_result *result);
bool plaza_game_poll_load(plaza_game *game, plaza_error *outcome);

/* A copy of a script that many rooms can share. NULL when out of memory. */
json_t *plaza_script_create(const char *name, const char *source, size_t size);

/* Runs this script from now on, with the state and the timers of the last. A failure changes nothing. The script is
 * borrowed, and replaces one that has yet to begin loading. */
void plaza_game_begin_load(plaza_game *game, json_t *script);

/* Likewise, but it blocks. */
plaza_status plaza_game_load_script(plaza_game *game, json_t *script, plaza_error *error);

/* These block until a restore, or all that has been begun, is over. They are for a server that has yet to serve anyone.
 */
void plaza_game_finish_restoring(plaza_game *game);
void plaza_game_finish_work(plaza_game *game);

/* Whether it has yet to be opened, or its first rules have yet to start or fail. Until then it has no definitions. */
bool plaza_game_is_starting(const plaza_game *game);

/* ---- Saving */

/* Whether anything that is saved may have changed since the last save began. */
bool plaza_game_has_changed(const plaza_game *game);

/* Fails with PLAZA_ERR_SERVER_BUSY while the script or the worker is taken. `people` is NULL for a checkpoint. For a
 * room's last save it is an object, which is borrowed, with the baggage of those who have yet to arrive. The baggage of
 * those who are here is added, and the script runs no more. */
plaza_status plaza_game_begin_save(plaza_game *game, json_t *people, plaza_error *error);

/* Unless the outcome is a failure, the data is the caller's. */
bool plaza_game_poll_save(plaza_game *game, plaza_saved_room *saved, plaza_error *outcome);

/* The store has taken the last save that was begun. */
void plaza_game_confirm_save(plaza_game *game);

#endif
