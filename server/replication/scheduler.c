#include "server/replication/scheduler.h"

#include "protocol/messages.h"
#include "sim/base/vec.h"

enum {
    SILENCE_US = 2000000,  /* Twice the keep-alive interval of a resting client. */
    QUEUE_MS = 350,        /* An acknowledgement this much slower than it could be has waited in a queue. */
    MIN_ACK_DRIFT_MS = 2,  /* Per acknowledgement, so that min_ack_ms follows a route that has grown longer. */
    NEARLY_DUE_US = 40000, /* A repair this close to a regular snapshot is left to that snapshot. */
    LATE_US = 2 * PLAZA_TICK_US,
    RECENT_CUT_US = 15000000,
    CUT_DELAY_US = 1000000,
    /* Changes to the park's state are sent even beyond the budget. A long run of them on a weak link must not starve
     * the snapshots for minutes after it. */
    DEBT_SECONDS = 5,
    INITIAL_SECONDS = 2, /* Of budget granted on entry, when every entity is new. */
};
#define RESERVE_SNAPSHOTS 2.0F /* Kept back for repairs and for bursts of arrivals. */
#define MIN_SHARE 0.1F
#define NARROW_SHARE 0.45F /* Less than one cut leaves. */

static float bytes_per_turn(const plaza_send_scheduler *self) {
    return self->bytes_per_s * self->share * plaza_seconds(self->interval_us);
}

void plaza_scheduler_retime(plaza_send_scheduler *self, plaza_send_rates rates, int64_t now_us) {
    self->interval_us = (int64_t)rates.interval_ms * 1000;
    self->regular_us = now_us - now_us % self->interval_us + (int64_t)(rates.phase * (double)self->interval_us);
    if (self->regular_us <= now_us) self->regular_us += self->interval_us;
    self->tolerance_ms = (uint16_t)(rates.upload_interval_ms + QUEUE_MS);
    self->bytes_per_s = self->spent_per_s = (float)rates.bytes_per_s;
    self->confirmed_us = now_us;
}

void plaza_scheduler_start(plaza_send_scheduler *self, plaza_send_rates rates, int64_t now_us) {
    *self = (plaza_send_scheduler){.min_ack_ms = 1000, .extra_due = true, .share = 1};
    self->heard_us = self->refilled_us = now_us;
    self->cut_us = now_us - RECENT_CUT_US;
    plaza_scheduler_retime(self, rates, now_us);
    self->tokens = bytes_per_turn(self) * RESERVE_SNAPSHOTS + self->bytes_per_s * INITIAL_SECONDS;
}

/* Judged as of the last upload. Silence since then means lost uploads: a viewer behind a queue goes on uploading. */
static bool is_congested(const plaza_send_scheduler *self) {
    int64_t usual_us = (int64_t)(self->min_ack_ms + self->tolerance_ms + self->stalled_ms) * 1000;
    return self->slow_acks >= 2 || self->heard_us - self->confirmed_us > usual_us + 2 * self->interval_us;
}

void plaza_scheduler_note_stall(plaza_send_scheduler *self, uint32_t stalled_ms) {
    self->stalled_ms = (uint16_t)PLAZA_MIN(stalled_ms, UINT16_MAX);
    if (!stalled_ms || self->cut_us <= self->heard_us || self->slow_acks >= 2) return;
    self->share = self->uncut.share;
    self->cut_us = self->uncut.cut_us;
    self->slow_growth_until_us = self->uncut.slow_growth_until_us;
}

void plaza_scheduler_acknowledge(plaza_send_scheduler *self, uint32_t acknowledged, bool overdue, int64_t now_us) {
    if (now_us - self->heard_us > SILENCE_US) self->confirmed_us = now_us; /* An outage, not congestion. */
    self->heard_us = now_us;
    if (acknowledged > self->acknowledged && acknowledged <= self->sequence) {
        self->acknowledged = acknowledged;
        if (self->sequence - acknowledged < PLAZA_SENT_TIMES) {
            uint16_t age_ms = (uint16_t)(now_us / 1000 - self->sent_ms[acknowledged % PLAZA_SENT_TIMES]);
            self->confirmed_us = PLAZA_MAX(self->confirmed_us, now_us - (int64_t)age_ms * 1000);
            self->min_ack_ms = (uint16_t)PLAZA_MIN(self->min_ack_ms + MIN_ACK_DRIFT_MS, age_ms);
            bool slow = age_ms > self->min_ack_ms + self->tolerance_ms + self->stalled_ms;
            self->slow_acks = slow ? (uint8_t)PLAZA_MIN(self->slow_acks + 1, 2) : 0;
        }
    }
    /* The client goes on saying that it is waiting until the repair arrives. */
    if (!overdue || now_us - self->extra_us < self->interval_us / 2) return;
    if (self->acknowledged == self->sequence && !self->lost) return;
    self->lost = true;
    self->extra_due |= self->regular_us - now_us > NEARLY_DUE_US && !is_congested(self);
}

/* A cut takes a second or two to show, so the next cut waits that long. Growth is slow after repeated congestion, which
 * keeps a permanently narrow connection near its capacity, and is fast otherwise. */
static void adapt(plaza_send_scheduler *self, int64_t now_us) {
    int64_t since_cut_us = now_us - self->cut_us;
    if (!is_congested(self)) {
        float growth = now_us < self->slow_growth_until_us ? 0.02F : 0.25F;
        self->share = PLAZA_MIN(self->share * (1 + growth * plaza_seconds(self->interval_us)), 1);
    } else if (self->confirmed_us > self->cut_us || since_cut_us > 2 * self->interval_us + CUT_DELAY_US) {
        if (self->cut_us <= self->heard_us) {
            self->uncut = (struct plaza_state_before_cuts){self->share, self->cut_us, self->slow_growth_until_us};
        }
        /* The first cut only takes away the headroom: on a lossy connection it may be a false alarm. */
        bool again = since_cut_us < RECENT_CUT_US;
        float used = PLAZA_MIN(self->share, (again ? 1.0F : 2.0F) * self->spent_per_s / self->bytes_per_s);
        if (again) self->slow_growth_until_us = now_us + RECENT_CUT_US;
        self->share = PLAZA_MAX(used * (self->confirmed_us > self->cut_us ? 0.75F : 0.5F), MIN_SHARE);
        self->cut_us = now_us;
    }
}

bool plaza_scheduler_take_turn(plaza_send_scheduler *self, bool is_connected, int64_t now_us, plaza_turn *turn) {
    bool extra = now_us < self->regular_us;
    self->extra_due = false;
    /* A late snapshot crosses the client's report that it is overdue. Repairing it would make a late server later. */
    if (extra || now_us - self->regular_us > LATE_US) self->extra_us = now_us;
    if (!extra) {
        self->regular_us += ((now_us - self->regular_us) / self->interval_us + 1) * self->interval_us;
    }
    if (!is_connected || now_us - self->heard_us > SILENCE_US) {
        self->lost = true;
        return false;
    }
    if (!extra) adapt(self, now_us);

    /* On a narrow connection a burst would itself build a queue. */
    float burst = bytes_per_turn(self) * (self->share < 1 ? 0.2F : 1);
    float reserve = burst * RESERVE_SNAPSHOTS, full = reserve + bytes_per_turn(self) + burst;
    float refilled = self->tokens + self->bytes_per_s * self->share * plaza_seconds(now_us - self->refilled_us);
    float ceiling = self->share < 1 ? full : PLAZA_MAX(full, self->tokens);
    self->tokens = PLAZA_MIN(refilled, ceiling);
    self->refilled_us = now_us;

    self->sent_ms[++self->sequence % PLAZA_SENT_TIMES] = (uint16_t)(now_us / 1000);
    *turn = (plaza_turn){.sequence = self->sequence,
                         .next_ms = (uint32_t)((self->regular_us - now_us) / 1000),
                         .bytes = (uint32_t)PLAZA_MAX(self->tokens, 0),
                         .spare_bytes = (uint32_t)PLAZA_MAX(self->tokens - reserve, 0),
                         .extra = extra,
                         .lost = self->lost};
    self->lost = false;
    return true;
}

void plaza_scheduler_spend(plaza_send_scheduler *self, uint32_t bytes) {
    self->tokens = PLAZA_MAX(self->tokens - (float)bytes, -self->bytes_per_s * DEBT_SECONDS);
    self->spent_per_s += ((float)bytes / plaza_seconds(self->interval_us) - self->spent_per_s) / 4;
}

bool plaza_scheduler_is_clear(const plaza_send_scheduler *self, int64_t now_us) {
    return self->share == 1 && !is_congested(self) && now_us - self->heard_us <= SILENCE_US;
}

bool plaza_scheduler_is_steady(const plaza_send_scheduler *self, int64_t now_us) {
    return plaza_scheduler_is_clear(self, now_us) && now_us >= self->slow_growth_until_us;
}

bool plaza_scheduler_is_narrow(const plaza_send_scheduler *self, int64_t now_us) {
    return self->share < NARROW_SHARE || now_us < self->slow_growth_until_us || now_us - self->heard_us > SILENCE_US;
}

uint32_t plaza_scheduler_ration(const plaza_send_scheduler *self, int64_t now_us) {
    return now_us - self->heard_us > SILENCE_US ? 0 : (uint32_t)(bytes_per_turn(self) / 3);
}

bool plaza_scheduler_take_spare(plaza_send_scheduler *self, uint32_t bytes) {
    if (self->tokens - (float)bytes < bytes_per_turn(self) * RESERVE_SNAPSHOTS) return false;
    self->tokens -= (float)bytes;
    return true;
}
