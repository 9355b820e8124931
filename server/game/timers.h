/* The script's named timers. They are plain data, so they outlive a reload. */
#ifndef PLAZA_GAME_TIMERS_H
#define PLAZA_GAME_TIMERS_H

#include "server/game/state.h"

/* No timer is due before this time. INT64_MAX if there is no timer, or the game has been quiesced. */
int64_t plaza_timers_due_ms(const plaza_game *game);

/* Fires the earliest timer if it was due by `by_ms` and its serial is at most `newest`. Returns whether a timer fired.
 * The event is the caller's, and is NULL when out of memory. */
bool plaza_timers_fire(plaza_game *game, int64_t by_ms, uint64_t newest, json_t **event, plaza_cause *cause);

/* NULL if no timer has the name. */
plaza_timer *plaza_timer_named(const plaza_game *game, const char *name);

/* Returns false when out of memory, and then `copy->list` is NULL. */
bool plaza_timers_copy(const struct plaza_timers *timers, struct plaza_timers *copy);
void plaza_timers_release(struct plaza_timers *timers);

plaza_command_handler plaza_command_timer, plaza_command_cancel;

#endif
