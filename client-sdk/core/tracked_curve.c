#include "client-sdk/core/tracked_curve.h"

enum { LONGEST_HOLD_US = 1500000 }; /* Over a longer gap, the avatar has left the nearest or its connection is down. */

void plaza_tracked_curve_add(plaza_tracked_curve *curve, const plaza_tracked_sample *sample) {
    plaza_tracked_sample *samples = curve->samples;
    uint32_t at = curve->count;
    while (at > 0 && samples[at - 1].time_ms > sample->time_ms) at--;
    if (at > 0 && samples[at - 1].time_ms == sample->time_ms) return;
    if (curve->count < PLAZA_TRACKED_CURVE_LENGTH) {
        memmove(samples + at + 1, samples + at, (curve->count++ - at) * sizeof *sample);
        samples[at] = *sample;
    } else if (at > 0) {
        memmove(samples, samples + 1, (at - 1) * sizeof *sample);
        samples[at - 1] = *sample;
    }
}

bool plaza_tracked_curve_at(const plaza_tracked_curve *curve, int64_t time_us, float avatar_height,
                            plaza_tracking *tracking) {
    uint32_t after = curve->count;
    while (after > 0 && curve->samples[after - 1].time_ms * 1000 > time_us) after--;
    if (after == 0) return false;
    const plaza_tracked_sample *from = &curve->samples[after - 1], *to = from + 1;
    int64_t since_us = time_us - from->time_ms * 1000;
    if (!from->parts || since_us > LONGEST_HOLD_US) return false;
    *tracking = plaza_tracking_unpack(from, avatar_height);
    if (after == curve->count) return true;
    const plaza_tracking next = plaza_tracking_unpack(to, avatar_height);
    *tracking = plaza_tracking_blend(tracking, &next, (float)since_us / (float)((to->time_ms - from->time_ms) * 1000));
    return true;
}
