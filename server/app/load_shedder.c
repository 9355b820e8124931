#include "server/app/load_shedder.h"

enum {
    HEAVY_SECONDS = 3, /* In a row. A new level takes a second to reach everyone, and one stall is no overload. */
    MIN_HOLD_S = 10,
    MAX_HOLD_S = 320,
};
/* Of the limit. */
#define LIGHT_SHARE 0.7
#define CLOSE_SHRINKS_ABOVE 0.55
#define CLOSE_GROWS_BELOW 0.45

#define CLOSE_GROWTH 0.04F /* Each second. */
#define CLOSE_CUT 0.7F

plaza_load_shedder plaza_load_shedder_make(uint32_t limit_percent, int64_t now_us) {
    return (plaza_load_shedder){.limit_percent = limit_percent,
                                .close_share = 1,
                                .since_us = now_us,
                                .hold_s = MIN_HOLD_S,
                                .lowered_us = INT64_MIN / 2};
}

static float next_close_share(const plaza_load_shedder *shedder, double limit) {
    float share = shedder->close_share;
    if (shedder->load > limit || shedder->level > PLAZA_NOT_OVERLOADED) return 0;
    if (shedder->load > limit * CLOSE_SHRINKS_ABOVE) return share > CLOSE_GROWTH ? share * CLOSE_CUT : 0;
    return shedder->load < limit * CLOSE_GROWS_BELOW ? fminf(share + CLOSE_GROWTH, 1) : share;
}

bool plaza_load_shedder_count(plaza_load_shedder *shedder, int64_t worked_us, int64_t now_us) {
    shedder->worked_us += worked_us;
    if (now_us - shedder->since_us < 1000000) return false;
    shedder->load = (double)shedder->worked_us / (double)(now_us - shedder->since_us);
    shedder->since_us = now_us;
    shedder->worked_us = 0;
    double limit = shedder->limit_percent / 100.0;
    shedder->close_share = next_close_share(shedder, limit);
    bool is_behind = shedder->backlog_ms >= PLAZA_HEAVY_BACKLOG_MS, is_heavy = shedder->load > limit;
    shedder->heavy_seconds = is_heavy || is_behind ? shedder->heavy_seconds + 1 : 0;
    shedder->light_seconds = shedder->load < limit * LIGHT_SHARE && !is_behind ? shedder->light_seconds + 1 : 0;

    /* Fewer uploads would not help a script. */
    if (shedder->heavy_seconds >= HEAVY_SECONDS && shedder->level < (is_heavy ? PLAZA_FEWER_UPLOADS : PLAZA_NO_JOINS)) {
        /* If lowering the level caused this overload, wait twice as long before lowering it again. */
        int64_t since_lowered_s = (now_us - shedder->lowered_us) / 1000000;
        if (since_lowered_s < MIN_HOLD_S) shedder->hold_s = PLAZA_MIN(2 * shedder->hold_s, MAX_HOLD_S);
        if (since_lowered_s > 2 * MAX_HOLD_S) shedder->hold_s = MIN_HOLD_S;
        shedder->level++;
    } else if (shedder->light_seconds >= shedder->hold_s && shedder->level > PLAZA_NOT_OVERLOADED) {
        shedder->lowered_us = now_us;
        shedder->level--;
    } else {
        return false;
    }
    shedder->heavy_seconds = shedder->light_seconds = 0;
    return true;
}
