/* Watches snapshots arrive: which are whole, when one is overdue, and how far behind playback must stay.
 * Times are on the server's clock. */
#ifndef PLAZA_RECEPTION_H
#define PLAZA_RECEPTION_H

#include <stdbool.h>

#include "protocol/messages.h"

enum { PLAZA_RECEPTION_MEMORY = 32 };

typedef struct plaza_reception {
    int64_t interval_us;
    uint32_t sequence, parts, last_part; /* Of the newest snapshot; the last two are bit sets. */
    uint32_t whole;                      /* The newest that has all its parts. */
    int64_t whole_us;                    /* When that one was sent. */
    uint64_t regular_count;
    int64_t next_us, overdue_us; /* When the next regular one will be sent, and by when it should be here. */
    uint32_t measured;
    int32_t transits_us[PLAZA_RECEPTION_MEMORY], needs_us[PLAZA_RECEPTION_MEMORY];
    int64_t transit_us; /* Nine snapshots in ten are no slower than this, */
    int64_t need_us;    /* and arrive no later than this after the one before them was sent. */
} plaza_reception;

void plaza_reception_start(plaza_reception *reception, int64_t interval_us, int64_t round_trip_us, int64_t now_us);

/* The server has changed its rate. */
void plaza_reception_retime(plaza_reception *reception, int64_t interval_us);

/* Returns false for a part that has been seen or overtaken. `timely` says that it was read soon after it arrived. */
bool plaza_reception_accept(plaza_reception *reception, const Plaza__Snapshot *part, int64_t sent_us, int64_t now_us,
                            bool timely);

#endif
