#include "server/core/pace.h"

#include "protocol/messages.h"
#include "sim/base/vec.h"

enum {
    SILENCE_US = 2000000,  /* Twice the keep-alive interval of a resting client. */
    QUEUE_MS = 350,        /* An acknowledgement this much slower than it could be has waited in a queue. */
    FORGETTING_MS = 2,     /* For each one, so that the best case follows a link whose route has grown longer. */
    NEARLY_DUE_US = 40000, /* A repair this close to a regular snapshot is left to it. */
    LATE_US = 2 * PLAZA_TICK_US,
    WARY_US = 15000000,
    CUT_PATIENCE_US = 1000000,
    WELCOME_SECONDS = 2, /* Of budget granted on entry, when everyone in view is new. */
};
#define RESERVE_SNAPSHOTS 2.0F /* Kept back for repairs and for bursts of arrivals. */
#define LEAST_SHARE 0.1F

static float bytes_per_turn(const plaza_pace *pace) {
    return pace->bytes_per_s * pace->share * plaza_seconds(pace->interval_us);
}

void plaza_pace_retime(plaza_pace *pace, plaza_beat beat, int64_t now_us) {
    pace->interval_us = (int64_t)beat.interval_ms * 1000;
    pace->regular_us = now_us - now_us % pace->interval_us + (int64_t)(beat.phase * (double)pace->interval_us);
    if (pace->regular_us <= now_us) pace->regular_us += pace->interval_us;
    pace->patience_ms = (uint16_t)(beat.upload_interval_ms + QUEUE_MS);
    pace->bytes_per_s = pace->spent_per_s = (float)beat.bytes_per_s;
    pace->confirmed_us = now_us;
}

void plaza_pace_start(plaza_pace *pace, plaza_beat beat, int64_t now_us) {
    *pace = (plaza_pace){.heard_us = now_us,
                         .refilled_us = now_us,
                         .quickest_ms = 1000,
                         .cut_us = now_us - WARY_US,
                         .extra_due = true,
                         .share = 1};
    plaza_pace_retime(pace, beat, now_us);
    pace->tokens = bytes_per_turn(pace) * RESERVE_SNAPSHOTS + pace->bytes_per_s * WELCOME_SECONDS;
}

static bool is_congested(const plaza_pace *pace, int64_t now_us) {
    int64_t usual_us = (int64_t)(pace->quickest_ms + pace->patience_ms + pace->stalled_ms) * 1000;
    return pace->slow_answers >= 2 || now_us - pace->confirmed_us > usual_us + 2 * pace->interval_us;
}

void plaza_pace_excuse(plaza_pace *pace, uint32_t stalled_ms) {
    pace->stalled_ms = (uint16_t)PLAZA_MIN(stalled_ms, UINT16_MAX);
    if (!stalled_ms || pace->cut_us <= pace->heard_us || pace->slow_answers >= 2) return;
    pace->share = pace->uncut.share;
    pace->cut_us = pace->uncut.cut_us;
    pace->wary_until_us = pace->uncut.wary_until_us;
}

void plaza_pace_heard(plaza_pace *pace, uint32_t acknowledged, bool overdue, int64_t now_us) {
    if (now_us - pace->heard_us > SILENCE_US) pace->confirmed_us = now_us; /* An outage, which is not congestion. */
    pace->heard_us = now_us;
    if (acknowledged > pace->acknowledged && acknowledged <= pace->sequence) {
        pace->acknowledged = acknowledged;
        if (pace->sequence - acknowledged < PLAZA_PACE_MEMORY) {
            uint16_t age_ms = (uint16_t)(now_us / 1000 - pace->sent_ms[acknowledged % PLAZA_PACE_MEMORY]);
            pace->confirmed_us = PLAZA_MAX(pace->confirmed_us, now_us - (int64_t)age_ms * 1000);
            pace->quickest_ms = (uint16_t)PLAZA_MIN(pace->quickest_ms + FORGETTING_MS, age_ms);
            bool slow = age_ms > pace->quickest_ms + pace->patience_ms + pace->stalled_ms;
            pace->slow_answers = slow ? (uint8_t)PLAZA_MIN(pace->slow_answers + 1, 2) : 0;
        }
    }
    /* The client goes on saying that it is waiting until the repair arrives. */
    if (!overdue || now_us - pace->extra_us < pace->interval_us / 2) return;
    if (pace->acknowledged == pace->sequence && !pace->lost) return;
    pace->lost = true;
    pace->extra_due |= pace->regular_us - now_us > NEARLY_DUE_US && !is_congested(pace, now_us);
}

/* A cut takes a second or two to show, so the next one waits for that. Growth is slow while repeated congestion is
 * fresh in mind, which keeps a link that is narrow for good near its capacity, and fast once it is not. */
static void adapt(plaza_pace *pace, int64_t now_us) {
    int64_t since_cut_us = now_us - pace->cut_us;
    if (!is_congested(pace, now_us)) {
        float growth = now_us < pace->wary_until_us ? 0.02F : 0.25F;
        pace->share = PLAZA_MIN(pace->share * (1 + growth * plaza_seconds(pace->interval_us)), 1);
    } else if (pace->confirmed_us > pace->cut_us || since_cut_us > 2 * pace->interval_us + CUT_PATIENCE_US) {
        if (pace->cut_us <= pace->heard_us) {
            pace->uncut = (struct plaza_uncut_pace){pace->share, pace->cut_us, pace->wary_until_us};
        }
        /* The first cut only takes away the headroom: on a lossy link it may be a false alarm. */
        bool again = since_cut_us < WARY_US;
        float used = PLAZA_MIN(pace->share, (again ? 1.0F : 2.0F) * pace->spent_per_s / pace->bytes_per_s);
        if (again) pace->wary_until_us = now_us + WARY_US;
        pace->share = PLAZA_MAX(used * (pace->confirmed_us > pace->cut_us ? 0.75F : 0.5F), LEAST_SHARE);
        pace->cut_us = now_us;
    }
}

bool plaza_pace_take_turn(plaza_pace *pace, bool linked, int64_t now_us, plaza_turn *turn) {
    bool extra = now_us < pace->regular_us;
    pace->extra_due = false;
    /* One that leaves late crosses the complaint about it. Repairing those would make a late server later. */
    if (extra || now_us - pace->regular_us > LATE_US) pace->extra_us = now_us;
    if (!extra) pace->regular_us += ((now_us - pace->regular_us) / pace->interval_us + 1) * pace->interval_us;
    if (!linked || now_us - pace->heard_us > SILENCE_US) {
        pace->lost = true;
        return false;
    }
    if (!extra) adapt(pace, now_us);

    /* On a narrow link a burst would itself be a queue. */
    float burst = bytes_per_turn(pace) * (pace->share < 1 ? 0.2F : 1);
    float reserve = burst * RESERVE_SNAPSHOTS, full = reserve + bytes_per_turn(pace) + burst;
    float refilled = pace->tokens + pace->bytes_per_s * pace->share * plaza_seconds(now_us - pace->refilled_us);
    float ceiling = pace->share < 1 ? full : PLAZA_MAX(full, pace->tokens);
    pace->tokens = PLAZA_MIN(refilled, ceiling);
    pace->refilled_us = now_us;

    pace->sent_ms[++pace->sequence % PLAZA_PACE_MEMORY] = (uint16_t)(now_us / 1000);
    *turn = (plaza_turn){.sequence = pace->sequence,
                         .next_ms = (uint32_t)((pace->regular_us - now_us) / 1000),
                         .bytes = (uint32_t)PLAZA_MAX(pace->tokens, 0),
                         .spare_bytes = (uint32_t)PLAZA_MAX(pace->tokens - reserve, 0),
                         .extra = extra,
                         .lost = pace->lost};
    pace->lost = false;
    return true;
}

void plaza_pace_spend(plaza_pace *pace, uint32_t bytes) {
    pace->tokens -= (float)bytes;
    pace->spent_per_s += ((float)bytes / plaza_seconds(pace->interval_us) - pace->spent_per_s) / 4;
}
