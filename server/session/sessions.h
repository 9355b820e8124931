/* What must be done for everyone, but not at once: time-outs, lost footings, fresh tokens, new rates and announcements.
 * Each tick visits a share of the sessions, and all of them are visited within a second. */
#ifndef PLAZA_SESSION_SESSIONS_H
#define PLAZA_SESSION_SESSIONS_H

#include "server/session/session.h"

enum {
    PLAZA_ROUND_TICKS = 1000000 / PLAZA_TICK_US,
    PLAZA_PAUSE_US = 250000, /* Between two ticks. */
};

static inline bool plaza_room_was_paused(const plaza_room *room) {
    return room->tick > 1 && room->now_us - room->advanced_us > PLAZA_PAUSE_US;
}

/* Whether the server has lately been paused, so that the lateness of a message is not its sender's fault. */
static inline bool plaza_room_is_backlogged(const plaza_room *room) {
    return room->now_us < room->backlog_until_us || plaza_room_was_paused(room);
}

void plaza_rounds_advance(plaza_room *room);

#endif
