#ifndef PLAZA_SUPPORT_LEVELS_H
#define PLAZA_SUPPORT_LEVELS_H

#include "server/world/level_diff.h"

/* Changes a running level into another version of its park, as SIGHUP does. */
static inline plaza_status revise_level(plaza_level *level, plaza_park *version, plaza_diff_summary *summary,
                                        plaza_error *error) {
    plaza_level_diff *diff = NULL;
    plaza_status status = plaza_level_diff_create(level->park, version, &diff, error);
    if (status == PLAZA_OK) status = plaza_level_diff_apply(diff, level, summary, error);
    plaza_level_diff_destroy(diff);
    return status;
}

#endif
