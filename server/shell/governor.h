/* Sheds load a step at a time when ticks fill the server's time or a script falls behind, and takes the steps back when
 * there is room again. */
#ifndef PLAZA_GOVERNOR_H
#define PLAZA_GOVERNOR_H

#include "server/core/room.h"

enum { PLAZA_OVERLOAD_PERCENT = 90, PLAZA_HEAVY_BACKLOG_MS = 1000 };

typedef enum plaza_strain {
    PLAZA_AT_EASE,
    PLAZA_FEWER_SNAPSHOTS,
    PLAZA_FEWER_VISIBLE,
    PLAZA_NO_JOINS,
    PLAZA_FEWER_UPLOADS, /* The last resort, since uploads are what is left. */
} plaza_strain;

typedef struct plaza_governor {
    uint32_t limit_percent; /* Of its time that the server may be at work. */
    plaza_rates wanted;     /* By the operator. */
    int64_t backlog_ms;     /* Of the scripts. The caller keeps it up to date. */
    plaza_strain strain;
    double load; /* The share of the last second that it was. */

    int64_t since_us, worked_us;
    uint32_t heavy_seconds, light_seconds;
    uint32_t patience_s; /* Light seconds before a step is taken back. */
    int64_t eased_us;
} plaza_governor;

plaza_governor plaza_governor_make(uint32_t limit_percent, plaza_rates wanted, int64_t now_us);

/* Call it after each tick. Returns whether the strain has changed. */
bool plaza_governor_count(plaza_governor *governor, int64_t worked_us, int64_t now_us);

/* Those that are to be in force. */
plaza_rates plaza_governor_rates(const plaza_governor *governor);

#endif
