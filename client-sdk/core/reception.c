#include "client-sdk/core/reception.h"

#include "sim/base/vec.h"

enum {
    PATIENCE_US = 15000,
    LONGEST_US = 2000000, /* Beyond this, a wait is an outage, and no delay should try to cover it. */
};

void plaza_reception_start(plaza_reception *reception, int64_t interval_us, int64_t round_trip_us, int64_t now_us) {
    int64_t transit_us = round_trip_us / 2 + PLAZA_TICK_US;
    *reception = (plaza_reception){.interval_us = interval_us,
                                   .overdue_us = now_us + interval_us + round_trip_us,
                                   .transit_us = transit_us,
                                   .need_us = interval_us + transit_us};
}

void plaza_reception_retime(plaza_reception *reception, int64_t interval_us) {
    int64_t change_us = interval_us - reception->interval_us;
    reception->interval_us = interval_us;
    reception->need_us += change_us;
    reception->overdue_us += interval_us;
    for (size_t i = 0; i < PLAZA_RECEPTION_MEMORY; i++) reception->needs_us[i] += (int32_t)change_us;
}

static int64_t ninth_decile(const int32_t *values, uint32_t count) {
    int32_t largest[PLAZA_RECEPTION_MEMORY / 10 + 2] = {0};
    uint32_t ignored = (count + 4) / 10;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t at = ignored + 1;
        for (; at > 0 && values[i] > largest[at - 1]; at--) largest[at] = largest[at - 1];
        largest[at] = values[i];
    }
    return largest[ignored];
}

static void measure(plaza_reception *reception, int64_t sent_us, int64_t now_us) {
    int64_t transit_us = now_us - sent_us, gap_us = reception->whole ? sent_us - reception->whole_us : 0;
    if (gap_us > reception->interval_us + LONGEST_US) gap_us = 0;
    uint32_t at = reception->measured++ % PLAZA_RECEPTION_MEMORY;
    uint32_t count = PLAZA_MIN(reception->measured, PLAZA_RECEPTION_MEMORY);
    reception->transits_us[at] = (int32_t)plaza_clamp(transit_us, 0, LONGEST_US);
    reception->needs_us[at] = (int32_t)(reception->transits_us[at] + PLAZA_MAX(gap_us, reception->interval_us));
    reception->transit_us = ninth_decile(reception->transits_us, count);
    reception->need_us = ninth_decile(reception->needs_us, count);
}

bool plaza_reception_accept(plaza_reception *reception, const Plaza__Snapshot *part, int64_t sent_us, int64_t now_us,
                            bool timely) {
    if (part->sequence < reception->sequence || part->part >= PLAZA_MAX_PARTS) return false;
    if (part->sequence > reception->sequence) {
        reception->sequence = part->sequence;
        reception->parts = reception->last_part = 0;
    }
    uint32_t bit = 1U << part->part;
    if (reception->parts & bit) return false;
    reception->parts |= bit;
    if (!part->more) reception->last_part = bit;
    if (reception->parts != reception->last_part * 2 - 1 || !reception->last_part) return true;

    if (timely) measure(reception, sent_us, now_us);
    reception->next_us = sent_us + (int64_t)part->next_ms * 1000;
    reception->overdue_us = reception->next_us + PLAZA_TICK_US + reception->transit_us + PATIENCE_US;
    reception->regular_count += !part->extra;
    reception->whole = part->sequence;
    reception->whole_us = sent_us;
    return true;
}
