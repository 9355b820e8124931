/* The tracked poses of one remote avatar, and their blend at any moment. */
#ifndef PLAZA_CORE_TRACKED_CURVE_H
#define PLAZA_CORE_TRACKED_CURVE_H

#include "protocol/tracking.h"

/* A zeroed curve is empty. */
typedef struct plaza_tracked_curve {
    uint32_t count;
    plaza_tracked_sample samples[PLAZA_TRACKED_CURVE_LENGTH]; /* In order of time. */
} plaza_tracked_curve;

void plaza_tracked_curve_add(plaza_tracked_curve *curve, const plaza_tracked_sample *sample);

/* Returns false if the avatar was not tracked then, as far as the curve knows. */
bool plaza_tracked_curve_at(const plaza_tracked_curve *curve, int64_t time_us, float avatar_height,
                            plaza_tracking *tracking);

#endif
