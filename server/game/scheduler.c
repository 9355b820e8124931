#include "server/game/scheduler.h"

#include "sim/base/vec.h"

enum { ONE_ROOM_US = 8000, ALL_ROOMS_US = 12000 };

void plaza_script_scheduler_begin_tick(plaza_script_scheduler *scheduler) {
    scheduler->last_backlogged = scheduler->backlogged;
    scheduler->backlogged = 0;
    scheduler->spent_us = 0;
}

int64_t plaza_script_scheduler_grant(const plaza_script_scheduler *scheduler, plaza_time_share *share) {
    int64_t contenders = (int64_t)scheduler->last_backlogged - share->backlogged;
    int64_t fair_us = contenders > 0 ? ALL_ROOMS_US / (contenders + 1) + 1 : ONE_ROOM_US;
    /* A debt matters only while another room waits. */
    share->credit_us = contenders > 0 ? PLAZA_MIN(share->credit_us, 0) + fair_us : fair_us;
    return PLAZA_MIN(share->credit_us, ALL_ROOMS_US - scheduler->spent_us);
}

void plaza_script_scheduler_charge(plaza_script_scheduler *scheduler, plaza_time_share *share, int64_t spent_us,
                                   bool backlogged) {
    share->credit_us -= spent_us;
    share->backlogged = backlogged;
    scheduler->spent_us += spent_us;
    scheduler->backlogged += backlogged;
}
