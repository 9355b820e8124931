/* Runs the script's handlers on the events and timers that wait, and acts on what they return. */
#ifndef PLAZA_GAME_HANDLERS_H
#define PLAZA_GAME_HANDLERS_H

#include "server/game/state.h"

/* It begins no handler after this time. */
void plaza_handlers_run(plaza_game *game, int64_t until_us);

#endif
