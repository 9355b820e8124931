/* Sheds load a step at a time when ticks fill the server's time or a script falls behind, and takes the steps back when
 * there is room again. */
#ifndef PLAZA_APP_LOAD_SHEDDER_H
#define PLAZA_APP_LOAD_SHEDDER_H

#include "server/world/world.h"

enum { PLAZA_OVERLOAD_PERCENT = 90, PLAZA_HEAVY_BACKLOG_MS = 1000 };

typedef enum plaza_overload_level {
    PLAZA_NOT_OVERLOADED,
    PLAZA_FEWER_SNAPSHOTS,
    PLAZA_FEWER_VISIBLE,
    PLAZA_NO_JOINS,
    PLAZA_FEWER_UPLOADS, /* The last resort, since uploads are what is left. */
} plaza_overload_level;

typedef struct plaza_load_shedder {
    uint32_t limit_percent; /* Of its time that the server may be at work. */
    plaza_rates wanted;     /* By the operator. */
    int64_t backlog_ms;     /* Of the scripts. The caller keeps it up to date. */
    plaza_overload_level level;
    double load; /* The share of the last second that it was. */

    int64_t since_us, worked_us;
    uint32_t heavy_seconds, light_seconds;
    uint32_t patience_s; /* Light seconds before a step is taken back. */
    int64_t eased_us;
} plaza_load_shedder;

plaza_load_shedder plaza_load_shedder_make(uint32_t limit_percent, plaza_rates wanted, int64_t now_us);

/* Call it after each tick. Returns whether the strain has changed. */
bool plaza_load_shedder_count(plaza_load_shedder *shedder, int64_t worked_us, int64_t now_us);

/* Those that are to be in force. */
plaza_rates plaza_load_shedder_rates(const plaza_load_shedder *shedder);

#endif
