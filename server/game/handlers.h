/* Runs the script's handlers on queued events and due timers, acts on their results, and reports any backlog. */
#ifndef PLAZA_GAME_HANDLERS_H
#define PLAZA_GAME_HANDLERS_H

#include "server/game/state.h"

/* Begins no handler after `until_us`. */
void plaza_handlers_run(plaza_game *game, int64_t until_us);

/* For how long the oldest event, or the most overdue timer, has waited. */
int64_t plaza_script_backlog_ms(const plaza_game *game);

/* Logs a long backlog, and the handler that is to blame. Call it after a tick's handlers. */
void plaza_script_backlog_watch(plaza_game *game);

#endif
