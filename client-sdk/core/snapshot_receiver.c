#include "client-sdk/core/snapshot_receiver.h"

#include "sim/base/vec.h"

enum {
    PATIENCE_US = 15000,
    LONGEST_US = 2000000, /* Beyond this, a wait is an outage, and no delay should try to cover it. */
};

void plaza_snapshot_receiver_start(plaza_snapshot_receiver *receiver, int64_t interval_us, int64_t round_trip_us,
                                   int64_t now_us) {
    int64_t transit_us = round_trip_us / 2 + PLAZA_TICK_US;
    *receiver = (plaza_snapshot_receiver){.interval_us = interval_us,
                                          .overdue_us = now_us + interval_us + round_trip_us,
                                          .transit_us = transit_us,
                                          .delay_us = interval_us + transit_us};
}

void plaza_snapshot_receiver_retime(plaza_snapshot_receiver *receiver, int64_t interval_us) {
    int64_t change_us = interval_us - receiver->interval_us;
    receiver->interval_us = interval_us;
    receiver->delay_us += change_us;
    receiver->overdue_us += interval_us;
    for (size_t i = 0; i < PLAZA_RECEIVER_HISTORY; i++) receiver->delays_us[i] += (int32_t)change_us;
}

static int64_t ninth_decile(const int32_t *values, uint32_t count) {
    int32_t largest[PLAZA_RECEIVER_HISTORY / 10 + 2] = {0};
    uint32_t ignored = (count + 4) / 10;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t at = ignored + 1;
        for (; at > 0 && values[i] > largest[at - 1]; at--) largest[at] = largest[at - 1];
        largest[at] = values[i];
    }
    return largest[ignored];
}

static void measure(plaza_snapshot_receiver *receiver, int64_t sent_us, int64_t now_us) {
    int64_t transit_us = now_us - sent_us, gap_us = receiver->whole ? sent_us - receiver->whole_us : 0;
    if (gap_us > receiver->interval_us + LONGEST_US) gap_us = 0;
    uint32_t at = receiver->measured++ % PLAZA_RECEIVER_HISTORY;
    uint32_t count = PLAZA_MIN(receiver->measured, PLAZA_RECEIVER_HISTORY);
    receiver->transits_us[at] = (int32_t)plaza_clamp(transit_us, 0, LONGEST_US);
    receiver->delays_us[at] = (int32_t)(receiver->transits_us[at] + PLAZA_MAX(gap_us, receiver->interval_us));
    receiver->transit_us = ninth_decile(receiver->transits_us, count);
    receiver->delay_us = ninth_decile(receiver->delays_us, count);
}

bool plaza_snapshot_receiver_accept(plaza_snapshot_receiver *receiver, const Plaza__Snapshot *part, int64_t sent_us,
                                    int64_t now_us, bool timely) {
    if (part->sequence < receiver->sequence || part->part >= PLAZA_MAX_PARTS) return false;
    if (part->sequence > receiver->sequence) {
        receiver->sequence = part->sequence;
        receiver->parts = receiver->last_part = 0;
    }
    uint32_t bit = 1U << part->part;
    if (receiver->parts & bit) return false;
    receiver->parts |= bit;
    if (!part->more) receiver->last_part = bit;
    if (receiver->parts != receiver->last_part * 2 - 1 || !receiver->last_part) return true;

    if (timely) measure(receiver, sent_us, now_us);
    receiver->next_us = sent_us + (int64_t)part->next_ms * 1000;
    receiver->overdue_us = receiver->next_us + PLAZA_TICK_US + receiver->transit_us + PATIENCE_US;
    receiver->regular_count += !part->extra;
    receiver->whole = part->sequence;
    receiver->whole_us = sent_us;
    return true;
}
