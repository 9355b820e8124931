/* When one viewer gets a snapshot, and how many bytes the snapshot may hold.
 *
 * ENet's own throttle is off, because it drops packets even on a perfect network. This is the congestion control
 * instead: the byte budget shrinks while acknowledgements lag, and snapshots pause while the client is silent. */
#ifndef PLAZA_REPLICATION_SCHEDULER_H
#define PLAZA_REPLICATION_SCHEDULER_H

#include <stdbool.h>
#include <stdint.h>

enum { PLAZA_SENT_TIMES = 32 };

typedef struct plaza_send_scheduler {
    int64_t interval_us;
    int64_t regular_us;   /* When the next regular snapshot is due. */
    int64_t heard_us;     /* The last upload. */
    int64_t confirmed_us; /* Everything sent before this time is known to have left the network. */
    int64_t extra_us;     /* The last snapshot that was extra or late. */
    int64_t slow_growth_until_us;
    int64_t cut_us; /* When the share was last lowered. */
    int64_t refilled_us;
    uint32_t sequence, acknowledged;
    uint16_t min_ack_ms, tolerance_ms; /* The quickest acknowledgement, and the excess that is not queueing. */
    uint8_t slow_acks;                 /* In a row. A single slow acknowledgement may only mean a lost upload. */
    uint16_t stalled_ms;               /* Of the viewer's host, before the last upload. */
    bool extra_due;
    bool lost; /* The viewer has missed a snapshot, so the next must bridge the gap. */
    float bytes_per_s, share, tokens;
    float spent_per_s; /* A moving average. */
    uint16_t sent_ms[PLAZA_SENT_TIMES];
    struct plaza_state_before_cuts {
        float share;
        int64_t cut_us, slow_growth_until_us;
    } uncut; /* From before the cuts since the last upload. */
} plaza_send_scheduler;

typedef struct plaza_turn {
    uint32_t sequence;
    uint32_t next_ms;
    uint32_t bytes, spare_bytes; /* What may be spent in all, and how much of that on what can wait. */
    bool extra, lost;
} plaza_turn;

typedef struct plaza_send_rates {
    uint32_t interval_ms, upload_interval_ms, bytes_per_s;
    double phase; /* From 0 to 1, to spread the viewers over the interval. */
} plaza_send_rates;

/* The first snapshot is due at once. */
void plaza_scheduler_start(plaza_send_scheduler *self, plaza_send_rates rates, int64_t now_us);
void plaza_scheduler_retime(plaza_send_scheduler *self, plaza_send_rates rates, int64_t now_us);

/* Call it before each plaza_scheduler_acknowledge. A host that was not running acknowledges late on the best of
 * networks, so the cuts that its silence caused are undone. */
void plaza_scheduler_note_stall(plaza_send_scheduler *self, uint32_t stalled_ms);
void plaza_scheduler_acknowledge(plaza_send_scheduler *self, uint32_t acknowledged, bool overdue, int64_t now_us);

static inline int64_t plaza_scheduler_due_us(const plaza_send_scheduler *self) {
    return self->extra_due ? INT64_MIN : self->regular_us;
}

/* Takes the turn that is due. Returns false if nothing should be sent in it. */
bool plaza_scheduler_take_turn(plaza_send_scheduler *self, bool is_connected, int64_t now_us, plaza_turn *turn);

void plaza_scheduler_spend(plaza_send_scheduler *self, uint32_t bytes);

/* Whether the connection carries all that it is given, so that it may be sent more than its snapshots. */
bool plaza_scheduler_is_clear(const plaza_send_scheduler *self, int64_t now_us);

/* Whether the connection has also been clear for some time, so that a steady stream more would not make it swing. */
bool plaza_scheduler_is_steady(const plaza_send_scheduler *self, int64_t now_us);

/* Whether it is silent, or has been cut by more than one false alarm on a lossy connection explains. */
bool plaza_scheduler_is_narrow(const plaza_send_scheduler *self, int64_t now_us);

/* The bytes that something which cannot wait may spend once in each snapshot's interval, at the snapshots' expense. */
uint32_t plaza_scheduler_ration(const plaza_send_scheduler *self, int64_t now_us);

/* Takes bytes that the snapshots have left over from the budget. Returns false if there are too few. */
bool plaza_scheduler_take_spare(plaza_send_scheduler *self, uint32_t bytes);

#endif
