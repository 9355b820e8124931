/* Watches snapshots arrive: which are whole, when one is overdue, and how far behind playback must stay.
 * Times are on the server's clock. */
#ifndef PLAZA_CLIENT_SNAPSHOT_RECEIVER_H
#define PLAZA_CLIENT_SNAPSHOT_RECEIVER_H

#include <stdbool.h>

#include "protocol/messages.h"

enum { PLAZA_RECEIVER_HISTORY = 32 };

typedef struct plaza_snapshot_receiver {
    int64_t interval_us;
    uint32_t sequence, parts, last_part; /* Of the newest snapshot. `parts` and `last_part` are bit sets. */
    uint32_t whole;                      /* The sequence of the newest snapshot that has all its parts. */
    int64_t whole_us;                    /* When the newest whole snapshot was sent. */
    uint64_t regular_count;
    int64_t next_us, overdue_us; /* When the next regular snapshot will be sent, and when it is overdue. */
    uint32_t measured;
    int32_t transits_us[PLAZA_RECEIVER_HISTORY], delays_us[PLAZA_RECEIVER_HISTORY];
    int64_t transit_us; /* Nine snapshots in ten take no longer than this to arrive. */
    int64_t delay_us;   /* Nine snapshots in ten arrive within this of when the previous one was sent. */
} plaza_snapshot_receiver;

void plaza_snapshot_receiver_start(plaza_snapshot_receiver *receiver, int64_t interval_us, int64_t round_trip_us,
                                   int64_t now_us);

/* The server has changed its rate. */
void plaza_snapshot_receiver_retime(plaza_snapshot_receiver *receiver, int64_t interval_us);

/* Returns false for a part that has been seen or overtaken. `timely` says that it was read soon after it arrived. */
bool plaza_snapshot_receiver_accept(plaza_snapshot_receiver *receiver, const Plaza__Snapshot *part, int64_t sent_us,
                                    int64_t now_us, bool timely);

#endif
