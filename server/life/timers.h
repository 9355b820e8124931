/* The script's named timers. They are plain data, so they outlive a reload. */
#ifndef PLAZA_LIFE_TIMERS_H
#define PLAZA_LIFE_TIMERS_H

#include "server/life/state.h"

void plaza_timers_advance(plaza_life *life);
void plaza_timers_release(plaza_life *life);

plaza_command_handler plaza_command_timer, plaza_command_cancel;

#endif
