/* Shares a tick's time for scripts among a server's rooms. A handler cannot be interrupted, so a room that overruns
 * its share carries the debt into the next ticks, and the other rooms get their turns meanwhile. */
#ifndef PLAZA_GAME_SCHEDULER_H
#define PLAZA_GAME_SCHEDULER_H

#include <stdint.h>

#include "server/base/worker.h"

/* A zeroed scheduler is ready for use, without a worker thread. */
typedef struct plaza_script_scheduler {
    plaza_worker *worker;
    int64_t spent_us;                     /* In this tick. */
    uint32_t backlogged, last_backlogged; /* Rooms with work left over, in this tick and in the last. */
} plaza_script_scheduler;

/* One room's share of the time. */
typedef struct plaza_time_share {
    int64_t credit_us;
    bool backlogged;
} plaza_time_share;

void plaza_script_scheduler_begin_tick(plaza_script_scheduler *scheduler);

/* Each is called once a tick by each room. The grant is the microseconds in which work may begin, and may be <= 0. */
int64_t plaza_script_scheduler_grant(const plaza_script_scheduler *scheduler, plaza_time_share *share);
void plaza_script_scheduler_charge(plaza_script_scheduler *scheduler, plaza_time_share *share, int64_t spent_us,
                                   bool backlogged);

#endif
