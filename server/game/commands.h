/* The commands that a script or a backend can give a room. */
#ifndef PLAZA_GAME_COMMANDS_H
#define PLAZA_GAME_COMMANDS_H

#include "server/game/state.h"

typedef struct plaza_command {
    const char *name;
    plaza_command_handler *run;
    bool script_only;
    bool notable;      /* An operator would want it in the log. */
    bool roomless;     /* The command touches only accounts, so any room can run it. */
    bool shapes_world; /* The room needs saving after a backend has given the command. */
} plaza_command;

enum { PLAZA_COMMANDS = 41 };
extern const plaza_command plaza_commands[PLAZA_COMMANDS];

/* NULL for an unknown name. */
const plaza_command *plaza_command_named(const char *name);

plaza_command_handler plaza_command_park, plaza_command_get, plaza_command_set;

/* For the script or a restore. `result` may be NULL, and so may *result. The arguments must not change afterwards. */
plaza_status plaza_command_run(plaza_game *game, const plaza_command *command, json_t *arguments, json_t **result,
                               plaza_error *error);

/* NULL if a backend has no such command. */
const plaza_command *plaza_game_find_command(const char *name);

/* Runs a backend's command. Success gives a promise: an object that stays empty until the command is over, and then
 * has "result", or else "status" and "message". The caller owns a reference, and may drop it at any time. */
plaza_status plaza_game_command(plaza_game *game, const plaza_command *command, json_t *arguments, json_t **promise,
                                plaza_error *error);

#endif
