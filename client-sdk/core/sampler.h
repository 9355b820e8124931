/* Turns the host's frames into the samples to upload, and keeps them until the server has acknowledged them.
 *
 * Samples lie one upload interval apart, whatever the frame rate. Where a straight line between two of them would stray
 * from the real path or cut the corner of a solid, more are put in between. A resting avatar makes no samples, unless
 * it rides a platform, which takes it through zones and past other people. A rider's poses are those with the platform
 * at rest. */
#ifndef PLAZA_SAMPLER_H
#define PLAZA_SAMPLER_H

#include "protocol/codec.h"
#include "sim/base/prefetch.h"
#include "sim/park/flight.h"

/* The real path is never further than this from the straight lines between its samples. Playback relies on it. */
#define PLAZA_PATH_TOLERANCE 0.02F

enum { PLAZA_SAMPLER_FRAMES = 40 };

typedef struct plaza_timed_pose {
    int64_t time_ms;
    plaza_pose pose;
} plaza_timed_pose;

typedef struct plaza_sampler {
    const plaza_park *park;
    plaza_limits limits; /* Where the avatar is. The caller keeps them up to date, if they are not the park's. */
    const plaza_codec *codec;
    int64_t interval_ms; /* The caller sets it, and may change it at any time. */
    int64_t previous_us; /* The latest frame, as it was given. */
    plaza_pose previous;
    plaza_sample last; /* The latest sample. */
    uint32_t frame_count;
    plaza_timed_pose
        frames[PLAZA_SAMPLER_FRAMES]; /* From the latest sample on. While resting, only the latest frame. */
    plaza_path unacknowledged;
} plaza_sampler;

/* Starts over from a place and time that the server knows. Times are on the server's clock. */
void plaza_sampler_start(plaza_sampler *sampler, const plaza_park *park, const plaza_codec *codec,
                         const plaza_pose *pose, int64_t time_us);

/* Returns whether this frame completed an interval, so that there is something new to upload. */
bool plaza_sampler_add(plaza_sampler *sampler, const plaza_pose *pose, int64_t time_us);

/* Makes a sample of the latest frame now, without waiting for the interval to end. */
void plaza_sampler_flush(plaza_sampler *sampler);

void plaza_sampler_acknowledge(plaza_sampler *sampler, int64_t through_ms);

/* When the present interval ends, on the server's clock. */
static inline int64_t plaza_sampler_next_sample_us(const plaza_sampler *sampler) {
    return (sampler->frames[0].time_ms + sampler->interval_ms) * 1000;
}

/* Prefetches what plaza_sampler_add reads, for a caller that gives only a few frames in each interval. */
static inline void plaza_sampler_prefetch(const plaza_sampler *sampler) {
    plaza_prefetch(sampler, offsetof(plaza_sampler, frames[3]));
    plaza_prefetch_line(&sampler->unacknowledged);
}

/* Prefetches as many unacknowledged samples as an upload usually holds. */
static inline void plaza_sampler_prefetch_samples(const plaza_sampler *sampler) {
    plaza_prefetch(&sampler->unacknowledged, offsetof(plaza_path, samples[7]));
}

#endif
