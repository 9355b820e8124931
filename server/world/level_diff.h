/* Turns the difference between two versions of a park into changes of a running level. */
#ifndef PLAZA_WORLD_LEVEL_DIFF_H
#define PLAZA_WORLD_LEVEL_DIFF_H

#include "server/world/level.h"

typedef struct plaza_level_diff plaza_level_diff;

typedef struct plaza_diff_summary {
    uint32_t added, changed, removed;
} plaza_diff_summary;

/* Fails, and says why, if the parks differ in anything but solids, zones and spawn points. This is the slow step and
 * changes only `next`, so it may run on another thread. `next` must outlive the diff, and `old` must not change
 * meanwhile. */
plaza_status plaza_level_diff_create(const plaza_park *old, plaza_park *next, plaza_level_diff **out,
                                     plaza_error *error);
plaza_status plaza_level_diff_apply(const plaza_level_diff *self, plaza_level *level, plaza_diff_summary *summary,
                                    plaza_error *error);
void plaza_level_diff_destroy(plaza_level_diff *self);

#endif
