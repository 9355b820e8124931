#include "server/replication/scheduler.h"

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

static float bytes_per_turn(const plaza_send_scheduler *scheduler) {
    return scheduler->bytes_per_s * scheduler->share * plaza_seconds(scheduler->interval_us);
}

void plaza_scheduler_retime(plaza_send_scheduler *scheduler, plaza_send_rates rates, int64_t now_us) {
    scheduler->interval_us = (int64_t)rates.interval_ms * 1000;
    scheduler->regular_us =
        now_us - now_us % scheduler->interval_us + (int64_t)(rates.phase * (double)scheduler->interval_us);
    if (scheduler->regular_us <= now_us) scheduler->regular_us += scheduler->interval_us;
    scheduler->patience_ms = (uint16_t)(rates.upload_interval_ms + QUEUE_MS);
    scheduler->bytes_per_s = scheduler->spent_per_s = (float)rates.bytes_per_s;
    scheduler->confirmed_us = now_us;
}

void plaza_scheduler_start(plaza_send_scheduler *scheduler, plaza_send_rates rates, int64_t now_us) {
    *scheduler = (plaza_send_scheduler){.heard_us = now_us,
                                        .refilled_us = now_us,
                                        .quickest_ms = 1000,
                                        .cut_us = now_us - WARY_US,
                                        .extra_due = true,
                                        .share = 1};
    plaza_scheduler_retime(scheduler, rates, now_us);
    scheduler->tokens = bytes_per_turn(scheduler) * RESERVE_SNAPSHOTS + scheduler->bytes_per_s * WELCOME_SECONDS;
}

/* Judged as of the last upload. Silence since then means lost uploads: a viewer behind a queue goes on uploading. */
static bool is_congested(const plaza_send_scheduler *scheduler) {
    int64_t usual_us = (int64_t)(scheduler->quickest_ms + scheduler->patience_ms + scheduler->stalled_ms) * 1000;
    return scheduler->slow_answers >= 2 ||
           scheduler->heard_us - scheduler->confirmed_us > usual_us + 2 * scheduler->interval_us;
}

void plaza_scheduler_note_stall(plaza_send_scheduler *scheduler, uint32_t stalled_ms) {
    scheduler->stalled_ms = (uint16_t)PLAZA_MIN(stalled_ms, UINT16_MAX);
    if (!stalled_ms || scheduler->cut_us <= scheduler->heard_us || scheduler->slow_answers >= 2) return;
    scheduler->share = scheduler->uncut.share;
    scheduler->cut_us = scheduler->uncut.cut_us;
    scheduler->wary_until_us = scheduler->uncut.wary_until_us;
}

void plaza_scheduler_acknowledge(plaza_send_scheduler *scheduler, uint32_t acknowledged, bool overdue, int64_t now_us) {
    if (now_us - scheduler->heard_us > SILENCE_US) {
        scheduler->confirmed_us = now_us; /* An outage, which is not congestion. */
    }
    scheduler->heard_us = now_us;
    if (acknowledged > scheduler->acknowledged && acknowledged <= scheduler->sequence) {
        scheduler->acknowledged = acknowledged;
        if (scheduler->sequence - acknowledged < PLAZA_SENT_TIMES) {
            uint16_t age_ms = (uint16_t)(now_us / 1000 - scheduler->sent_ms[acknowledged % PLAZA_SENT_TIMES]);
            scheduler->confirmed_us = PLAZA_MAX(scheduler->confirmed_us, now_us - (int64_t)age_ms * 1000);
            scheduler->quickest_ms = (uint16_t)PLAZA_MIN(scheduler->quickest_ms + FORGETTING_MS, age_ms);
            bool slow = age_ms > scheduler->quickest_ms + scheduler->patience_ms + scheduler->stalled_ms;
            scheduler->slow_answers = slow ? (uint8_t)PLAZA_MIN(scheduler->slow_answers + 1, 2) : 0;
        }
    }
    /* The client goes on saying that it is waiting until the repair arrives. */
    if (!overdue || now_us - scheduler->extra_us < scheduler->interval_us / 2) return;
    if (scheduler->acknowledged == scheduler->sequence && !scheduler->lost) return;
    scheduler->lost = true;
    scheduler->extra_due |= scheduler->regular_us - now_us > NEARLY_DUE_US && !is_congested(scheduler);
}

/* A cut takes a second or two to show, so the next one waits for that. Growth is slow while repeated congestion is
 * fresh in mind, which keeps a link that is narrow for good near its capacity, and fast once it is not. */
static void adapt(plaza_send_scheduler *scheduler, int64_t now_us) {
    int64_t since_cut_us = now_us - scheduler->cut_us;
    if (!is_congested(scheduler)) {
        float growth = now_us < scheduler->wary_until_us ? 0.02F : 0.25F;
        scheduler->share = PLAZA_MIN(scheduler->share * (1 + growth * plaza_seconds(scheduler->interval_us)), 1);
    } else if (scheduler->confirmed_us > scheduler->cut_us ||
               since_cut_us > 2 * scheduler->interval_us + CUT_PATIENCE_US) {
        if (scheduler->cut_us <= scheduler->heard_us) {
            scheduler->uncut =
                (struct plaza_state_before_cuts){scheduler->share, scheduler->cut_us, scheduler->wary_until_us};
        }
        /* The first cut only takes away the headroom: on a lossy link it may be a false alarm. */
        bool again = since_cut_us < WARY_US;
        float used =
            PLAZA_MIN(scheduler->share, (again ? 1.0F : 2.0F) * scheduler->spent_per_s / scheduler->bytes_per_s);
        if (again) scheduler->wary_until_us = now_us + WARY_US;
        scheduler->share = PLAZA_MAX(used * (scheduler->confirmed_us > scheduler->cut_us ? 0.75F : 0.5F), LEAST_SHARE);
        scheduler->cut_us = now_us;
    }
}

bool plaza_scheduler_take_turn(plaza_send_scheduler *scheduler, bool is_connected, int64_t now_us, plaza_turn *turn) {
    bool extra = now_us < scheduler->regular_us;
    scheduler->extra_due = false;
    /* One that leaves late crosses the complaint about it. Repairing those would make a late server later. */
    if (extra || now_us - scheduler->regular_us > LATE_US) scheduler->extra_us = now_us;
    if (!extra) {
        scheduler->regular_us +=
            ((now_us - scheduler->regular_us) / scheduler->interval_us + 1) * scheduler->interval_us;
    }
    if (!is_connected || now_us - scheduler->heard_us > SILENCE_US) {
        scheduler->lost = true;
        return false;
    }
    if (!extra) adapt(scheduler, now_us);

    /* On a narrow link a burst would itself be a queue. */
    float burst = bytes_per_turn(scheduler) * (scheduler->share < 1 ? 0.2F : 1);
    float reserve = burst * RESERVE_SNAPSHOTS, full = reserve + bytes_per_turn(scheduler) + burst;
    float refilled =
        scheduler->tokens + scheduler->bytes_per_s * scheduler->share * plaza_seconds(now_us - scheduler->refilled_us);
    float ceiling = scheduler->share < 1 ? full : PLAZA_MAX(full, scheduler->tokens);
    scheduler->tokens = PLAZA_MIN(refilled, ceiling);
    scheduler->refilled_us = now_us;

    scheduler->sent_ms[++scheduler->sequence % PLAZA_SENT_TIMES] = (uint16_t)(now_us / 1000);
    *turn = (plaza_turn){.sequence = scheduler->sequence,
                         .next_ms = (uint32_t)((scheduler->regular_us - now_us) / 1000),
                         .bytes = (uint32_t)PLAZA_MAX(scheduler->tokens, 0),
                         .spare_bytes = (uint32_t)PLAZA_MAX(scheduler->tokens - reserve, 0),
                         .extra = extra,
                         .lost = scheduler->lost};
    scheduler->lost = false;
    return true;
}

void plaza_scheduler_spend(plaza_send_scheduler *scheduler, uint32_t bytes) {
    scheduler->tokens -= (float)bytes;
    scheduler->spent_per_s += ((float)bytes / plaza_seconds(scheduler->interval_us) - scheduler->spent_per_s) / 4;
}
