#include "server/shell/governor.h"

enum {
    HEAVY_SECONDS = 3, /* In a row. A step takes a second to reach everyone, and one stall is no overload. */
    LEAST_PATIENCE_S = 10,
    MOST_PATIENCE_S = 320,
    LEAST_VISIBLE = 32,
    LEAST_UPLOAD_HZ = 5,
};
#define LIGHT_SHARE 0.7 /* Of the limit. */

plaza_governor plaza_governor_make(uint32_t limit_percent, plaza_rates wanted, int64_t now_us) {
    return (plaza_governor){.limit_percent = limit_percent,
                            .wanted = wanted,
                            .since_us = now_us,
                            .patience_s = LEAST_PATIENCE_S,
                            .eased_us = INT64_MIN / 2};
}

bool plaza_governor_count(plaza_governor *governor, int64_t worked_us, int64_t now_us) {
    governor->worked_us += worked_us;
    if (now_us - governor->since_us < 1000000) return false;
    governor->load = (double)governor->worked_us / (double)(now_us - governor->since_us);
    governor->since_us = now_us;
    governor->worked_us = 0;
    double limit = governor->limit_percent / 100.0;
    bool is_behind = governor->backlog_ms >= PLAZA_HEAVY_BACKLOG_MS, is_heavy = governor->load > limit;
    governor->heavy_seconds = is_heavy || is_behind ? governor->heavy_seconds + 1 : 0;
    governor->light_seconds = governor->load < limit * LIGHT_SHARE && !is_behind ? governor->light_seconds + 1 : 0;

    /* Fewer uploads would not help a script. */
    if (governor->heavy_seconds >= HEAVY_SECONDS &&
        governor->strain < (is_heavy ? PLAZA_FEWER_UPLOADS : PLAZA_NO_JOINS)) {
        /* If taking a step back is what brought this on, the next try waits twice as long. */
        int64_t since_eased_s = (now_us - governor->eased_us) / 1000000;
        if (since_eased_s < LEAST_PATIENCE_S) {
            governor->patience_s = PLAZA_MIN(2 * governor->patience_s, MOST_PATIENCE_S);
        }
        if (since_eased_s > 2 * MOST_PATIENCE_S) governor->patience_s = LEAST_PATIENCE_S;
        governor->strain++;
    } else if (governor->light_seconds >= governor->patience_s && governor->strain > PLAZA_AT_EASE) {
        governor->eased_us = now_us;
        governor->strain--;
    } else {
        return false;
    }
    governor->heavy_seconds = governor->light_seconds = 0;
    return true;
}

static uint32_t halved(uint32_t value, uint32_t least) {
    return PLAZA_MAX((value + 1) / 2, PLAZA_MIN(value, least));
}

plaza_rates plaza_governor_rates(const plaza_governor *governor) {
    plaza_rates rates = governor->wanted;
    if (governor->strain >= PLAZA_FEWER_SNAPSHOTS) rates.snapshot_hz = halved(rates.snapshot_hz, 1);
    if (governor->strain >= PLAZA_FEWER_VISIBLE) rates.max_visible = halved(rates.max_visible, LEAST_VISIBLE);
    if (governor->strain >= PLAZA_FEWER_UPLOADS) {
        rates.snapshot_hz = halved(rates.snapshot_hz, 1);
        rates.upload_hz = halved(rates.upload_hz, LEAST_UPLOAD_HZ);
    }
    return rates;
}
