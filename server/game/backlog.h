/* Watches how far a room's script is behind, and tells the log which handler is the cause. */
#ifndef PLAZA_GAME_BACKLOG_H
#define PLAZA_GAME_BACKLOG_H

#include "server/game/event_queue.h"

/* Zeroed, it has counted nothing. */
typedef struct plaza_handler_times {
    int64_t spent_us[PLAZA_EVENT_KINDS]; /* Since the script was last up to date, or the last warning. */
    uint32_t calls[PLAZA_EVENT_KINDS];
    int64_t next_warning_ms;
    bool warned;
} plaza_handler_times;

/* For how long the oldest event, or the most overdue timer, has waited. */
int64_t plaza_backlog_ms(const plaza_game *game);

/* Call it after the handlers of a tick. */
void plaza_backlog_watch(const plaza_game *game, plaza_handler_times *times);

#endif
