/* Narrows the close tier as the load grows. Raises the overload level while ticks take too long or a script falls
 * behind, and lowers it afterwards. */
#ifndef PLAZA_APP_LOAD_SHEDDER_H
#define PLAZA_APP_LOAD_SHEDDER_H

#include "server/fleet/overload.h"

enum { PLAZA_OVERLOAD_PERCENT = 90, PLAZA_HEAVY_BACKLOG_MS = 1000 };

typedef struct plaza_load_shedder {
    uint32_t limit_percent; /* The share of time that ticks may take. */
    int64_t backlog_ms;     /* Of the scripts. The caller keeps it up to date. */
    plaza_overload_level level;
    float close_share; /* Of the close tier, which gets only spare capacity. */
    double load;       /* The share of the last second that ticks took. */

    int64_t since_us, worked_us;
    uint32_t heavy_seconds, light_seconds;
    uint32_t hold_s; /* Seconds of light load before the level is lowered. */
    int64_t lowered_us;
} plaza_load_shedder;

plaza_load_shedder plaza_load_shedder_make(uint32_t limit_percent, int64_t now_us);

/* Call it after each tick. Returns whether the level has changed. */
bool plaza_load_shedder_count(plaza_load_shedder *shedder, int64_t worked_us, int64_t now_us);

#endif
