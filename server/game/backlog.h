/* Watches how far a room's script is behind, and tells the log which handler is the cause. */
#ifndef PLAZA_GAME_BACKLOG_H
#define PLAZA_GAME_BACKLOG_H

#include "server/game/event_queue.h"

/* For how long the oldest event, or the most overdue timer, has waited. */
int64_t plaza_script_backlog_ms(const plaza_game *game);

/* Call it after the handlers of a tick. */
void plaza_script_backlog_watch(plaza_game *game);

#endif
