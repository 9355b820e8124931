/* Holds back the commands of on.start until it has succeeded, so that rules which fail to start change nothing.
 *
 * Each command runs on a copy of the room's world that has no players, no store and no stream. So the script gets its
 * results and its errors at once, and reads what it has written. A commit runs the same commands on the room itself. */
#ifndef PLAZA_GAME_STAGING_H
#define PLAZA_GAME_STAGING_H

#include "server/game/commands.h"

/* To begin a staging, set `game` and `schema`, and zero the rest. */
typedef struct plaza_staging {
    plaza_game *game;
    const plaza_schema *schema; /* The commands are checked against this schema. */
    plaza_game *copy;           /* Made for the first command that needs it. */
    struct plaza_staged_room *room;
    json_t *commands;           /* Pairs of an index in plaza_commands and the arguments. */
    json_t *players;            /* By account: what `get` gives for each player that a command has read or set. */
    struct plaza_timers timers; /* A backup for an abort. No client sees timers, so they change on the room itself. */
} plaza_staging;

/* As plaza_command_run, except that `result` must not be NULL. */
plaza_status plaza_staging_run(plaza_staging *staging, const plaza_command *command, json_t *arguments, json_t **result,
                               plaza_error *error);

/* Either of these ends the staging. For a commit, the room must have the staging's schema by now. */
void plaza_staging_commit(plaza_staging *staging);
void plaza_staging_abort(plaza_staging *staging);

#endif
