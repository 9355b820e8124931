/* The script's named timers. They are plain data, so they outlive a reload. */
#ifndef PLAZA_LIFE_TIMERS_H
#define PLAZA_LIFE_TIMERS_H

#include "server/life/state.h"

/* Runs the handlers of those that are due, in order, but begins none after this time. */
void plaza_timers_advance(plaza_life *life, int64_t until_us);
/* Returns false when out of memory. Either way, plaza_timers_release must follow. */
bool plaza_timers_copy(const struct plaza_timers *timers, struct plaza_timers *copy);
void plaza_timers_release(struct plaza_timers *timers);

plaza_command_handler plaza_command_timer, plaza_command_cancel;

#endif
