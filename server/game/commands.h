/* All that a script or a backend can have the park do. */
#ifndef PLAZA_GAME_COMMANDS_H
#define PLAZA_GAME_COMMANDS_H

#include "server/game/state.h"

typedef struct plaza_command {
    const char *name;
    plaza_command_handler *run;
    bool script_only;
    bool notable;      /* An operator would want it in the log. */
    bool roomless;     /* It is for accounts only, and so can be run in any room. */
    bool shapes_world; /* After a backend has given it, the room needs saving. */
} plaza_command;

enum { PLAZA_COMMANDS = 24 };
extern const plaza_command plaza_commands[PLAZA_COMMANDS];

/* NULL if there is none. */
const plaza_command *plaza_command_named(const char *name);

plaza_command_handler plaza_command_park, plaza_command_get;

/* `call` has its life, its promise and its error. The arguments must not change afterwards. */
plaza_status plaza_command_run(const plaza_command *command, json_t *arguments, plaza_call *call);

/* NULL if a backend has no such command. */
const plaza_command *plaza_game_find_command(const char *name);

/* For a backend. Unless it fails, it gives a promise: an object that stays empty until the command is over, and then
 * has "result", or else "status" and "message". The caller has a reference, and may drop it at any time. */
plaza_status plaza_game_command(plaza_game *game, const plaza_command *command, json_t *arguments, json_t **promise,
                                plaza_error *error);

#endif
