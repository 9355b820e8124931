#include "client-sdk/core/clock.h"

#include "sim/park/validator.h"

enum {
    HISTORY_INTERVAL_US = 5000000,
    LEAST_MEMORY_US = 30000000,
    LEAST_READINGS = 16,
    /* A trip this much slower than the quickest was held up, and is ignored. */
    STALLED_US = 80000,
    IMPOSSIBLE_US = 200000, /* A message that seems to arrive this long before it was sent proves a step of a clock. */
    /* No trip from the server is taken to have lasted longer than this, so the offset in use is never ahead by more,
     * whatever delayed the trips to the server. The rest of the lead that the server allows is for skew. */
    LONGEST_TRIP_DOWN_US = PLAZA_MAX_LEAD_MS * 1000 - 20000,
};
#define MAX_SLEW 0.02
/* In square seconds: (1 ms of noise / 50 ppm of likely skew)^2. It keeps a short history from fitting its noise. */
#define SKEW_PRIOR 400.0

typedef struct plaza_reading reading;

static uint32_t kept(const plaza_readings *readings) {
    return PLAZA_MIN(readings->count, PLAZA_CLOCK_READINGS);
}

static int64_t carried_to(const plaza_clock *clock, reading from, int64_t local_us) {
    return from.offset_us + (int64_t)(clock->skew * (double)(local_us - from.local_us));
}

/* `sign` is 1 for a reading that can only be too high, and -1 for one that can only be too low. */
static void take(plaza_clock *clock, plaza_readings *readings, int sign, int64_t local_us, int64_t offset_us) {
    int64_t trip_us = sign * (offset_us - carried_to(clock, clock->estimate, local_us));
    if (clock->settled && trip_us < -IMPOSSIBLE_US) { /* As when a device has slept. */
        clock->up.count = clock->down.count = clock->history_count = 0;
        clock->settled = false;
    }
    if (clock->up.count + clock->down.count == 0) clock->started_us = local_us;
    readings->ring[readings->count++ % PLAZA_CLOCK_READINGS] = (reading){local_us, offset_us};
    clock->new_readings++;
}

void plaza_clock_went_up(plaza_clock *clock, int64_t sent_local_us, int64_t arrived_server_us) {
    take(clock, &clock->up, 1, sent_local_us, arrived_server_us - sent_local_us);
}

void plaza_clock_came_down(plaza_clock *clock, int64_t sent_server_us, int64_t arrived_local_us) {
    take(clock, &clock->down, -1, arrived_local_us, sent_server_us - arrived_local_us);
}

/* The quicker half of one direction's recent readings. */
typedef struct summary {
    reading mean; /* The mean offset carried to now, and the mean time at which the readings were taken. */
    int64_t quickest_us, spread_us;
} summary;

/* Slowness is counted in steps, so that finding the median takes no sorting. */
static summary summarise(const plaza_clock *clock, const plaza_readings *readings, int sign, int64_t now_us) {
    enum { STEP_US = 1000, STEPS = STALLED_US / STEP_US };
    /* An old reading is only as good as the skew that carries it to now, and that takes time to fit. */
    int64_t oldest_us = now_us - PLAZA_MAX(LEAST_MEMORY_US, (now_us - clock->started_us) / 3), quickest_us = INT64_MAX;
    reading recent[PLAZA_CLOCK_READINGS];
    uint32_t count = 0;
    for (; count < kept(readings); count++) {
        reading next = readings->ring[(readings->count - 1 - count) % PLAZA_CLOCK_READINGS];
        if (next.local_us < oldest_us && count >= LEAST_READINGS) break;
        recent[count] = (reading){next.local_us - now_us, sign * carried_to(clock, next, now_us)};
        quickest_us = PLAZA_MIN(quickest_us, recent[count].offset_us);
    }
    struct {
        uint32_t count;
        reading sum;
    } steps[STEPS] = {0};
    for (uint32_t i = 0; i < count; i++) {
        int64_t slowness_us = recent[i].offset_us - quickest_us;
        if (slowness_us >= STALLED_US) continue;
        steps[slowness_us / STEP_US].count++;
        steps[slowness_us / STEP_US].sum.local_us += recent[i].local_us;
        steps[slowness_us / STEP_US].sum.offset_us += slowness_us;
    }
    reading sum = {0};
    int64_t wanted = (count + 1) / 2, taken = 0, spread_us = 0;
    for (uint32_t i = 0, passed = 0; i < STEPS && passed < count - count / 5;
         passed += steps[i++].count, spread_us += STEP_US) {
        int64_t share = PLAZA_MIN(steps[i].count, wanted - taken);
        if (share == 0) continue;
        sum.local_us += steps[i].sum.local_us / steps[i].count * share;
        sum.offset_us += steps[i].sum.offset_us / steps[i].count * share;
        taken += share;
    }
    taken = PLAZA_MAX(taken, 1);
    return (summary){
        {now_us + sum.local_us / taken, sign * (quickest_us + sum.offset_us / taken)}, sign * quickest_us, spread_us};
}

/* A ridge regression of offset on time. */
static double fit_skew(const plaza_clock *clock) {
    uint32_t count = PLAZA_MIN(clock->history_count, PLAZA_CLOCK_HISTORY);
    double n = count, sum_t = 0, sum_o = 0, sum_tt = 0, sum_to = 0;
    for (uint32_t i = 0; i < count; i++) {
        double t = (double)(clock->history[i].local_us - clock->history[0].local_us) * 1e-6;
        double o = (double)(clock->history[i].offset_us - clock->history[0].offset_us) * 1e-6;
        sum_t += t;
        sum_o += o;
        sum_tt += t * t;
        sum_to += t * o;
    }
    double skew = (sum_to - sum_t * sum_o / n) / (sum_tt - sum_t * sum_t / n + SKEW_PRIOR);
    return fmax(-0.001, fmin(skew, 0.001));
}

static void estimate(plaza_clock *clock, int64_t now_us) {
    summary upward = summarise(clock, &clock->up, 1, now_us), downward = summarise(clock, &clock->down, -1, now_us);
    reading up = upward.mean, down = downward.mean;
    clock->round_trip_us = PLAZA_MAX(up.offset_us - down.offset_us, 0);
    clock->spread_us = upward.spread_us;
    clock->estimate = (reading){now_us, down.offset_us + (up.offset_us - down.offset_us) / 2};
    clock->excess_us = PLAZA_MAX(clock->estimate.offset_us - downward.quickest_us - LONGEST_TRIP_DOWN_US, 0);
    clock->ceiling_us = upward.quickest_us - clock->estimate.offset_us;
    clock->new_readings = 0;
    clock->settled = true;
    if (clock->history_count > 0 && now_us - clock->history_us < HISTORY_INTERVAL_US) return;

    /* Dated at the middle of its readings, an estimate does not depend on the skew that it was made with. */
    int64_t middle_us = down.local_us + (up.local_us - down.local_us) / 2;
    if (plaza_clock_trips(clock) < LEAST_READINGS) return;
    clock->history[clock->history_count++ % PLAZA_CLOCK_HISTORY] =
        (reading){middle_us, carried_to(clock, clock->estimate, middle_us)};
    clock->history_us = now_us;
    clock->skew = fit_skew(clock);
}

bool plaza_clock_advance(plaza_clock *clock, int64_t now_us, bool smoothly) {
    int64_t slew_us = (int64_t)((double)(now_us - clock->advanced_us) * MAX_SLEW);
    clock->advanced_us = now_us;
    if (plaza_clock_trips(clock) == 0) return false;
    /* One more reading hardly moves an estimate that rests on many. */
    if (clock->new_readings > PLAZA_MIN(plaza_clock_trips(clock), PLAZA_CLOCK_READINGS) / 16) estimate(clock, now_us);
    int64_t estimate_us = carried_to(clock, clock->estimate, now_us);
    int64_t error_us = estimate_us - clock->excess_us - clock->offset_us;
    /* A step back would stop the dates of samples while the avatar walks on, so it takes proof and not an estimate. */
    bool too_far_ahead = clock->offset_us - (estimate_us + clock->ceiling_us) > PLAZA_MAX_LEAD_MS * 1000;
    bool stepped = error_us > IMPOSSIBLE_US || too_far_ahead;
    clock->offset_us += smoothly && !stepped ? plaza_clamp(error_us, -slew_us, slew_us) : error_us;
    return stepped;
}
