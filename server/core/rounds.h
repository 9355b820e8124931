/* What must be done for everyone, but not at once: time-outs, fresh tokens, new rates and announcements. Each tick
 * visits a share of the sessions, and all of them are visited within a second. */
#ifndef PLAZA_ROUNDS_H
#define PLAZA_ROUNDS_H

#include "server/core/state.h"

enum { PLAZA_ROUND_TICKS = 1000000 / PLAZA_TICK_US };

void plaza_rounds_advance(plaza_room *room);

#endif
