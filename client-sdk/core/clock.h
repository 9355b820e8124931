/* Estimates the server's clock.
 *
 * The offset is server time minus local time. Every trip up to the server overstates it by the time that the trip took,
 * and every trip down understates it. The estimate lies midway between the quicker half of each, which is far steadier
 * than the single quickest and ignores passing queues. The two clocks' difference in rate is fitted over minutes and
 * taken out. */
#ifndef PLAZA_CLOCK_H
#define PLAZA_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

#include "sim/base/prefetch.h"

enum { PLAZA_CLOCK_READINGS = 256, PLAZA_CLOCK_HISTORY = 64 };

typedef struct plaza_readings {
    uint32_t count; /* Of all readings so far. The newest PLAZA_CLOCK_READINGS are kept. */
    struct plaza_reading {
        int64_t local_us, offset_us;
    } ring[PLAZA_CLOCK_READINGS];
} plaza_readings;

/* A zeroed clock has no estimate. */
typedef struct plaza_clock {
    plaza_readings up, down;
    uint32_t history_count; /* Of all past estimates. The newest PLAZA_CLOCK_HISTORY are kept. */
    struct plaza_reading history[PLAZA_CLOCK_HISTORY];
    int64_t history_us, started_us;
    uint32_t new_readings; /* Readings since the last estimate. */
    bool settled;          /* There is an estimate. */
    double skew;
    struct plaza_reading estimate;
    int64_t excess_us;  /* The part of the estimate that is not used, because it could date samples too far ahead. */
    int64_t ceiling_us; /* The quickest trip up proves that the estimate is too low by no more than this. */
    int64_t round_trip_us;
    int64_t spread_us;              /* Four in five trips up are within this of the quickest. */
    int64_t offset_us, advanced_us; /* The offset in use: server time minus local time. */
} plaza_clock;

/* Each adds a reading: when a message left one clock, and when it arrived on the other. */
void plaza_clock_went_up(plaza_clock *clock, int64_t sent_local_us, int64_t arrived_server_us);
void plaza_clock_came_down(plaza_clock *clock, int64_t sent_server_us, int64_t arrived_local_us);

/* Moves the offset in use toward the estimate: smoothly, so that time never jumps, or at once. An offset that is far
 * behind, or provably too far ahead, is always put right at once, and then the result is true. */
bool plaza_clock_advance(plaza_clock *clock, int64_t now_us, bool smoothly);

/* How many trips the estimate rests on, in the direction that has fewer. */
static inline uint32_t plaza_clock_trips(const plaza_clock *clock) {
    return clock->up.count < clock->down.count ? clock->up.count : clock->down.count;
}

/* Prefetches what plaza_clock_advance reads when it makes no new estimate: everything but the rings. */
static inline void plaza_clock_prefetch(const plaza_clock *clock) {
    plaza_prefetch_line(&clock->up.count);
    plaza_prefetch_line(&clock->down.count);
    plaza_prefetch(&clock->history_us, sizeof *clock - offsetof(plaza_clock, history_us));
}

#endif
