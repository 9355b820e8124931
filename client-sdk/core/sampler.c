#include "client-sdk/core/sampler.h"

#include <string.h>

enum {
    HITCH_MS = 250, /* Nothing is known of what happened in a longer gap between frames, so it gets no samples. */
    UNTHINNED = PLAZA_PATH_MAX_SAMPLES / 3,
};
#define STILL_DISTANCE 0.002F

static plaza_timed_pose blend(const plaza_pose *a, const plaza_pose *b, float fraction, int64_t time_ms) {
    plaza_timed_pose frame = {time_ms, *b};
    frame.pose.position = vec3_lerp(a->position, b->position, fraction);
    frame.pose.yaw = plaza_lerp_angle(a->yaw, b->yaw, fraction);
    return frame;
}

static plaza_sample sample_of(const plaza_sampler *sampler, const plaza_timed_pose *frame) {
    return plaza_codec_sample(sampler->codec, &frame->pose, frame->time_ms);
}

static plaza_moment moment_of(const plaza_sampler *sampler, const plaza_sample *sample) {
    return plaza_park_moment(sampler->park, plaza_codec_position(sampler->codec, sample), sample->platform,
                             sample->time_ms);
}

/* Runs the server's own clearance test, on the very positions that the server will decode. */
static bool is_passable(const plaza_sampler *sampler, plaza_sample from, plaza_sample to) {
    plaza_move_segment segment = {moment_of(sampler, &from), moment_of(sampler, &to),
                                  .revisions = PLAZA_EVERY_REVISION};
    return plaza_park_has_clearance(sampler->park, &segment, sampler->limits.gauge);
}

/* Whether the path without this sample would miss no landing or take-off, cut no corner and cross no gap. */
static bool is_dispensable(const plaza_sampler *sampler, const plaza_sample *sample) {
    const plaza_park *park = sampler->park;
    if (sample[-1].platform != sample->platform || sample[1].platform != sample->platform) return false;
    plaza_move_segment segment = {moment_of(sampler, sample - 1), moment_of(sampler, sample + 1),
                                  .revisions = PLAZA_EVERY_REVISION};
    plaza_moment middle = moment_of(sampler, sample);
    float gap;
    plaza_support support = plaza_flight_support(park, &middle, sampler->limits.gauge, &gap);
    if (support != PLAZA_UNSUPPORTED &&
        (plaza_flight_support(park, &segment.from, sampler->limits.gauge, &gap) != support ||
         plaza_flight_support(park, &segment.to, sampler->limits.gauge, &gap) != support)) {
        return false;
    }
    plaza_flight flight = plaza_flight_from(segment.from.position);
    plaza_allowance allowance;
    return plaza_park_has_clearance(park, &segment, sampler->limits.gauge) &&
           plaza_flight_follow(&flight, park, &sampler->limits, &segment, &allowance) == PLAZA_MOVE_ACCEPTED;
}

static void remove_samples(plaza_path *path, uint32_t first, uint32_t count) {
    path->count -= count;
    memmove(&path->samples[first], &path->samples[first + count], (path->count - first) * sizeof *path->samples);
}

/* Makes room during an outage by dropping the dispensable sample that leaves the shortest gap. The oldest are
 * spared, because the server may already stand on one of them. */
static void thin(plaza_sampler *sampler) {
    plaza_path *path = &sampler->unacknowledged;
    uint32_t best = 0;
    int64_t best_gap_ms = INT64_MAX;
    for (uint32_t i = UNTHINNED; i + 2 < path->count; i++) {
        int64_t gap_ms = path->samples[i + 1].time_ms - path->samples[i - 1].time_ms;
        if (gap_ms < best_gap_ms && is_dispensable(sampler, &path->samples[i])) {
            best = i;
            best_gap_ms = gap_ms;
        }
    }
    remove_samples(path, best, 1);
}

static void emit(plaza_sampler *sampler, plaza_sample sample) {
    plaza_path *path = &sampler->unacknowledged;
    if (path->count == PLAZA_PATH_MAX_SAMPLES) thin(sampler);
    sampler->last = path->samples[path->count++] = sample;
}

/* Emits what is needed strictly between two frames, as in the Douglas-Peucker algorithm. */
static void refine(plaza_sampler *sampler, const plaza_timed_pose *from, const plaza_timed_pose *to) {
    const plaza_timed_pose *worst = NULL;
    float worst_distance = -1;
    for (const plaza_timed_pose *frame = from + 1; frame < to; frame++) {
        float fraction = (float)(frame->time_ms - from->time_ms) / (float)(to->time_ms - from->time_ms);
        float distance =
            vec3_distance(frame->pose.position, vec3_lerp(from->pose.position, to->pose.position, fraction));
        if (distance > worst_distance) {
            worst = frame;
            worst_distance = distance;
        }
    }
    if (!worst) return;
    if (worst_distance <= PLAZA_PATH_TOLERANCE &&
        is_passable(sampler, sample_of(sampler, from), sample_of(sampler, to))) {
        return;
    }
    refine(sampler, from, worst);
    emit(sampler, sample_of(sampler, worst));
    refine(sampler, worst, to);
}

static bool stood_still(const plaza_sampler *sampler) {
    for (uint32_t i = 1; i < sampler->frame_count; i++) {
        if (vec3_distance(sampler->frames[i].pose.position, sampler->frames[0].pose.position) > STILL_DISTANCE) {
            return false;
        }
    }
    return true;
}

static void close_interval(plaza_sampler *sampler) {
    const plaza_timed_pose *end = &sampler->frames[sampler->frame_count - 1];
    plaza_sample sample = sample_of(sampler, end);
    sample.resting = !sample.platform && plaza_samples_look_alike(&sample, &sampler->last) && stood_still(sampler);
    refine(sampler, sampler->frames, end);
    emit(sampler, sample);
    sampler->frames[0] = *end;
    sampler->frame_count = 1;
}

/* At a high frame rate, a frame that follows its predecessor closely gives way to the next one. */
static void keep_frame(plaza_sampler *sampler, plaza_timed_pose frame) {
    const plaza_timed_pose *end = &sampler->frames[sampler->frame_count - 1];
    if (frame.time_ms <= end->time_ms) return;
    int64_t spacing_ms = sampler->interval_ms / (PLAZA_SAMPLER_FRAMES - 2) + 1;
    bool full = sampler->frame_count == PLAZA_SAMPLER_FRAMES; /* Only just after the interval has changed. */
    if (full || (sampler->frame_count >= 2 && end->time_ms - end[-1].time_ms < spacing_ms)) sampler->frame_count--;
    sampler->frames[sampler->frame_count++] = frame;
}

/* Ends a rest with a sample at the last still frame, or viewers would glide away from a sample that is long past. */
static void wake(plaza_sampler *sampler) {
    plaza_sample anchor = sampler->last;
    anchor.time_ms = sampler->frames[0].time_ms;
    if (anchor.time_ms > sampler->last.time_ms) emit(sampler, anchor);
    sampler->last.resting = false;
}

void plaza_sampler_start(plaza_sampler *sampler, const plaza_park *park, const plaza_codec *codec,
                         const plaza_pose *pose, int64_t time_us) {
    sampler->park = park;
    if (sampler->limits.gauge.least_scale == 0) sampler->limits = plaza_park_limits(park);
    sampler->codec = codec;
    sampler->previous_us = time_us;
    sampler->previous = *pose;
    sampler->frames[0] = (plaza_timed_pose){time_us / 1000, *pose};
    sampler->frame_count = 1;
    sampler->last = sample_of(sampler, sampler->frames);
    sampler->last.resting = true;
    sampler->unacknowledged.count = 0;
}

/* The pose at a whole millisecond between the previous frame and this one. */
static plaza_timed_pose frame_at(const plaza_sampler *sampler, const plaza_pose *pose, int64_t time_us, int64_t at_ms) {
    float fraction = (float)(at_ms * 1000 - sampler->previous_us) / (float)(time_us - sampler->previous_us);
    return blend(&sampler->previous, pose, PLAZA_MAX(fraction, 0), at_ms);
}

/* A host that was suspended in the air goes on from where it stopped. Dated across the whole gap, its next frame would
 * be a slow flight, so the avatar is held where it was for most of the gap. */
static void hold_through_hitch(plaza_sampler *sampler, const plaza_pose *pose, int64_t time_ms) {
    const plaza_park *park = sampler->park;
    plaza_moment last = moment_of(sampler, &sampler->last);
    float gap, level = vec3_length(vec3_flat(vec3_sub(pose->position, last.at_rest)));
    int64_t until_ms =
        time_ms - HITCH_MS - (int64_t)(1000 * level / fmaxf(sampler->limits.max_speed, park->info.max_speed));
    if (sampler->limits.can_fly || pose->platform || last.platform || until_ms <= last.time_ms) return;
    if (plaza_flight_support(park, &last, sampler->limits.gauge, &gap) != PLAZA_UNSUPPORTED) return;
    keep_frame(sampler, (plaza_timed_pose){until_ms, sampler->frames[0].pose});
    close_interval(sampler);
}

static bool follow(plaza_sampler *sampler, const plaza_pose *pose, int64_t time_us) {
    int64_t time_ms = time_us / 1000;
    if (sampler->last.resting) {
        plaza_sample here = plaza_codec_sample(sampler->codec, pose, time_ms);
        if (!here.platform && plaza_samples_look_alike(&here, &sampler->last)) {
            sampler->frames[0] = (plaza_timed_pose){time_ms, *pose};
            return false;
        }
        wake(sampler);
    }
    /* Frames on different platforms cannot be blended, so boarding and leaving get a sample on either side. */
    if (time_us - sampler->previous_us > (int64_t)HITCH_MS * 1000 || pose->platform != sampler->previous.platform) {
        if (sampler->frame_count > 1) close_interval(sampler);
        hold_through_hitch(sampler, pose, time_ms);
        keep_frame(sampler, (plaza_timed_pose){time_ms, *pose});
        close_interval(sampler);
        return true;
    }
    /* The interval may have been shortened to less than has passed of it. */
    bool completed =
        sampler->frames[sampler->frame_count - 1].time_ms >= sampler->frames[0].time_ms + sampler->interval_ms;
    if (completed) close_interval(sampler);
    while (sampler->frames[0].time_ms + sampler->interval_ms <= time_ms) {
        keep_frame(sampler, frame_at(sampler, pose, time_us, sampler->frames[0].time_ms + sampler->interval_ms));
        close_interval(sampler);
        completed = true;
    }
    if (!sampler->last.resting) keep_frame(sampler, frame_at(sampler, pose, time_us, time_ms));
    return completed;
}

bool plaza_sampler_add(plaza_sampler *sampler, const plaza_pose *pose, int64_t time_us) {
    if (time_us <= sampler->previous_us) return false;
    if (pose->platform != sampler->previous.platform && time_us / 1000 == sampler->previous_us / 1000) return false;
    bool completed = follow(sampler, pose, time_us);
    sampler->previous_us = time_us;
    sampler->previous = *pose;
    return completed;
}

void plaza_sampler_flush(plaza_sampler *sampler) {
    if (sampler->last.resting) {
        wake(sampler);
    } else if (sampler->frame_count > 1) {
        close_interval(sampler);
    }
}

void plaza_sampler_acknowledge(plaza_sampler *sampler, int64_t through_ms) {
    plaza_path *path = &sampler->unacknowledged;
    uint32_t count = 0;
    while (count < path->count && path->samples[count].time_ms <= through_ms) count++;
    remove_samples(path, 0, count);
}
