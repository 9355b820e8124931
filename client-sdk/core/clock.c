#include "client-sdk/core/clock.h"

#include <stdlib.h>

#include "sim/base/vec.h"

enum {
    HISTORY_INTERVAL_US = 5000000,
    STALLED_US = 80000,     /* A trip that is this much slower than the quickest was held up, and says nothing. */
    IMPOSSIBLE_US = 200000, /* A message that seems to arrive this long before it was sent proves a step of a clock. */
};
#define MAX_SLEW 0.02
/* In square seconds: (1 ms of noise / 50 ppm of likely skew)^2. It keeps a short history from fitting its noise. */
#define SKEW_PRIOR 400.0

typedef struct plaza_reading reading;

static uint32_t kept(const plaza_readings *readings) {
    return PLAZA_MIN(readings->count, PLAZA_CLOCK_READINGS);
}

static void add(plaza_readings *readings, int64_t local_us, int64_t offset_us) {
    readings->ring[readings->count++ % PLAZA_CLOCK_READINGS] = (reading){local_us, offset_us};
}

static int64_t carried_to(const plaza_clock *clock, reading from, int64_t local_us) {
    return from.offset_us + (int64_t)(clock->skew * (double)(local_us - from.local_us));
}

/* `sign` is 1 for a reading that can only be too high, and -1 for one that can only be too low. */
static void take(plaza_clock *clock, plaza_readings *readings, int sign, int64_t local_us, int64_t offset_us) {
    int64_t trip_us = sign * (offset_us - carried_to(clock, clock->estimate, local_us));
    if (!clock->changed && plaza_clock_trips(clock) > 0 && trip_us < -IMPOSSIBLE_US) { /* As when a device has slept. */
        clock->up.count = clock->down.count = clock->history.count = 0;
    }
    add(readings, local_us, offset_us);
    clock->changed = true;
}

void plaza_clock_went_up(plaza_clock *clock, int64_t sent_local_us, int64_t arrived_server_us) {
    take(clock, &clock->up, 1, sent_local_us, arrived_server_us - sent_local_us);
}

void plaza_clock_came_down(plaza_clock *clock, int64_t sent_server_us, int64_t arrived_local_us) {
    take(clock, &clock->down, -1, arrived_local_us, sent_server_us - arrived_local_us);
}

/* The mean of the quickest quarter, as of `now_us`, and the mean time at which those readings were taken. */
static reading quickest(const plaza_clock *clock, const plaza_readings *readings, int sign, int64_t now_us) {
    reading best[PLAZA_CLOCK_READINGS / 4 + 1] = {0};
    uint32_t wanted = (kept(readings) + 3) / 4, count = 0;
    for (uint32_t i = 0; i < kept(readings); i++) {
        reading next = {readings->ring[i].local_us, carried_to(clock, readings->ring[i], now_us)};
        uint32_t at = count;
        for (; at > 0 && sign * (next.offset_us - best[at - 1].offset_us) < 0; at--) best[at] = best[at - 1];
        best[at] = next;
        count += count < wanted;
    }
    while (count > 1 && sign * (best[count - 1].offset_us - best[0].offset_us) > STALLED_US) count--;
    reading mean = best[0];
    for (uint32_t i = 1; i < count; i++) {
        mean.local_us += (best[i].local_us - best[0].local_us) / count;
        mean.offset_us += (best[i].offset_us - best[0].offset_us) / count;
    }
    return mean;
}

/* A ridge regression of offset on time. */
static double fit_skew(const plaza_readings *history) {
    double n = kept(history), sum_t = 0, sum_o = 0, sum_tt = 0, sum_to = 0;
    for (uint32_t i = 0; i < kept(history); i++) {
        double t = (double)(history->ring[i].local_us - history->ring[0].local_us) * 1e-6;
        double o = (double)(history->ring[i].offset_us - history->ring[0].offset_us) * 1e-6;
        sum_t += t;
        sum_o += o;
        sum_tt += t * t;
        sum_to += t * o;
    }
    double skew = (sum_to - sum_t * sum_o / n) / (sum_tt - sum_t * sum_t / n + SKEW_PRIOR);
    return fmax(-0.001, fmin(skew, 0.001));
}

static void estimate(plaza_clock *clock, int64_t now_us) {
    reading up = quickest(clock, &clock->up, 1, now_us), down = quickest(clock, &clock->down, -1, now_us);
    clock->round_trip_us = PLAZA_MAX(up.offset_us - down.offset_us, 0);
    clock->estimate = (reading){now_us, down.offset_us + (up.offset_us - down.offset_us) / 2};
    clock->changed = false;
    if (clock->history.count > 0 && now_us - clock->history_us < HISTORY_INTERVAL_US) return;

    /* Dated at the middle of its readings, an estimate does not depend on the skew that it was made with. */
    int64_t middle_us = down.local_us + (up.local_us - down.local_us) / 2;
    if (plaza_clock_trips(clock) < PLAZA_CLOCK_READINGS / 4) return;
    add(&clock->history, middle_us, carried_to(clock, clock->estimate, middle_us));
    clock->history_us = now_us;
    clock->skew = fit_skew(&clock->history);
}

bool plaza_clock_advance(plaza_clock *clock, int64_t now_us, bool smoothly) {
    int64_t slew_us = (int64_t)((double)(now_us - clock->advanced_us) * MAX_SLEW);
    clock->advanced_us = now_us;
    if (plaza_clock_trips(clock) == 0) return false;
    if (clock->changed) estimate(clock, now_us);
    int64_t error_us = carried_to(clock, clock->estimate, now_us) - clock->offset_us;
    bool stepped = llabs(error_us) > IMPOSSIBLE_US;
    clock->offset_us += smoothly && !stepped ? plaza_clamp(error_us, -slew_us, slew_us) : error_us;
    return stepped;
}
