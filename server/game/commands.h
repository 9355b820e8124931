/* All that a script or a backend can have the park do. */
#ifndef PLAZA_GAME_COMMANDS_H
#define PLAZA_GAME_COMMANDS_H

#include "server/game/state.h"

struct plaza_command {
    const char *name;
    plaza_command_handler *run;
    bool script_only, notable, roomless;
    bool shapes_world; /* After a backend has given it, the room needs saving. */
};

enum { PLAZA_COMMANDS = 24 };
extern const plaza_command plaza_commands[PLAZA_COMMANDS];

/* NULL if there is none. */
const plaza_command *plaza_command_named(const char *name);

plaza_command_handler plaza_command_park, plaza_command_get;

/* `call` has its life, its promise and its error. The arguments must not change afterwards. */
plaza_status plaza_command_run(const plaza_command *command, json_t *arguments, plaza_call *call);

#endif
