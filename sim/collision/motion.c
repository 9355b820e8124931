#include "sim/collision/motion.h"

#include <string.h>

#include "sim/base/alloc.h"
#include "sim/base/status.h"
#include "sim/base/trig.h"

#define FARTHEST 1e6F
#define EASED_PEAK 1.5F /* The top speed of a smoothstep, over its mean. */

static const char *find_fault(const plaza_keyframe *keyframes, uint32_t count, uint32_t index) {
    const plaza_keyframe *key = &keyframes[index];
    if (!(vec3_length(key->offset) <= FARTHEST && fabsf(key->yaw) <= 1e4F)) return "its offset or yaw is out of range";
    if (index == 0) return key->time_ms == 0 ? NULL : "the first must be at time 0";
    if (key->time_ms <= key[-1].time_ms) return "it must be later than the one before";
    bool closes = vec3_distance(key->offset, keyframes->offset) < 1e-4F &&
                  fabsf(plaza_wrap_angle(key->yaw - keyframes->yaw)) < 1e-3F;
    return index + 1 < count || closes ? NULL : "the last must have the offset and the heading of the first, to loop";
}

plaza_status plaza_motion_create(plaza_axle axle, const plaza_keyframe *keyframes, uint32_t count,
                                 const plaza_allocator *allocator, plaza_motion **out, plaza_error *error) {
    if (count < 2 || count > PLAZA_MAX_KEYFRAMES || !(vec3_length(axle.pivot) <= FARTHEST)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "a motion needs a finite pivot and 2 to %d keyframes, not %u",
                          PLAZA_MAX_KEYFRAMES, count);
    }
    for (uint32_t i = 0; i < count; i++) {
        const char *fault = find_fault(keyframes, count, i);
        if (fault) return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "keyframe %u: %s", i, fault);
    }
    plaza_motion *motion = plaza_alloc(allocator, 1, sizeof *motion + count * sizeof *keyframes);
    if (!motion) return PLAZA_OUT_OF_MEMORY(error);
    motion->axle = axle;
    motion->schedule = (plaza_schedule){PLAZA_USUAL_RUN, PLAZA_USUAL_RUN};
    motion->count = count;
    memcpy(motion->keyframes, keyframes, count * sizeof *keyframes);
    motion->offsets = aabb_empty();
    for (uint32_t i = 0; i < count; i++) {
        motion->offsets = aabb_include(motion->offsets, keyframes[i].offset);
        motion->turns |= keyframes[i].yaw != 0;
    }
    *out = motion;
    return PLAZA_OK;
}

/* How much of the keyframes' time a run has covered. It is negative before the run begins. */
static int64_t covered_us(const plaza_motion_run *run, int64_t time_us) {
    return PLAZA_MIN((int64_t)((double)(time_us - run->from_us) * fabsf(run->speed)), run->length_us);
}

static int64_t phase_in(const plaza_motion *motion, const plaza_motion_run *run, int64_t time_us) {
    int64_t period_us = plaza_motion_period_us(motion), gone_us = covered_us(run, time_us) % period_us;
    int64_t phase_us = (run->phase_us + (run->speed < 0 ? -gone_us : gone_us)) % period_us;
    return phase_us < 0 ? phase_us + period_us : phase_us;
}

int64_t plaza_motion_phase_us(const plaza_motion *motion, int64_t time_us) {
    const plaza_schedule *schedule = &motion->schedule;
    return phase_in(motion, time_us < schedule->run.from_us ? &schedule->before : &schedule->run, time_us);
}

plaza_motion_run plaza_motion_rest_of_run(const plaza_motion *motion, int64_t time_us) {
    plaza_motion_run run = motion->schedule.run;
    time_us = PLAZA_MAX(time_us, run.from_us);
    int64_t length_us = run.length_us == PLAZA_ENDLESS ? PLAZA_ENDLESS : run.length_us - covered_us(&run, time_us);
    return (plaza_motion_run){time_us, phase_in(motion, &run, time_us), length_us, run.speed};
}

static bool keeps_level(const plaza_axle *axle) {
    return !vec3_equal(axle->arm, vec3(0, 0, 0));
}

plaza_drift plaza_motion_at(const plaza_motion *motion, int64_t time_us) {
    const plaza_keyframe *from = motion->keyframes, *to = &motion->keyframes[motion->count - 1];
    int64_t phase_us = plaza_motion_phase_us(motion, time_us);
    while (to - from > 1) {
        const plaza_keyframe *middle = from + (to - from) / 2;
        *((int64_t)middle->time_ms * 1000 <= phase_us ? &from : &to) = middle;
    }
    float t = (float)(((double)phase_us / 1000 - from->time_ms) / (to->time_ms - from->time_ms));
    if (to->eased) t = t * t * (3 - 2 * t);
    float angle = from->yaw + (to->yaw - from->yaw) * t;
    plaza_sine_cosine turn = plaza_sincos(angle);
    const plaza_axle *axle = &motion->axle;
    plaza_drift drift = {axle->pivot, vec3_lerp(from->offset, to->offset, t), axle->axis, angle, turn.sine,
                         turn.cosine};
    if (!keeps_level(axle)) return drift;
    plaza_drift level = PLAZA_NO_DRIFT;
    level.offset = vec3_add(drift.offset, vec3_sub(plaza_drift_turn(&drift, axle->arm), axle->arm));
    return level;
}

/* The half sides of the box around a circle about the axis, of radius 1. */
static plaza_vec3 circle_extent(plaza_vec3 axis) {
    return vec3(sqrtf(fmaxf(1 - axis.x * axis.x, 0)), sqrtf(fmaxf(1 - axis.y * axis.y, 0)),
                sqrtf(fmaxf(1 - axis.z * axis.z, 0)));
}

/* What the corners of a box sweep as they turn. */
typedef struct sweep {
    float radius;
    plaza_aabb centers; /* Of their circles. */
} sweep;

static sweep sweep_of(const plaza_axle *axle, plaza_aabb bounds) {
    if (keeps_level(axle)) bounds.min = bounds.max = vec3_add(axle->pivot, axle->arm);
    sweep swept = {0, aabb_empty()};
    for (int i = 0; i < 8; i++) {
        plaza_vec3 corner = vec3((i & 1 ? bounds.max : bounds.min).x, (i & 2 ? bounds.max : bounds.min).y,
                                 (i & 4 ? bounds.max : bounds.min).z);
        plaza_vec3 center =
            vec3_add_scaled(axle->pivot, axle->axis, vec3_dot(vec3_sub(corner, axle->pivot), axle->axis));
        swept.radius = fmaxf(swept.radius, vec3_distance(corner, center));
        swept.centers = aabb_include(swept.centers, center);
    }
    return swept;
}

plaza_aabb plaza_motion_envelope(const plaza_motion *motion, plaza_aabb bounds) {
    const plaza_axle *axle = &motion->axle;
    if (motion->turns) {
        sweep swept = sweep_of(axle, bounds);
        plaza_aabb circles = aabb_widen(swept.centers, vec3_scale(circle_extent(axle->axis), swept.radius));
        plaza_vec3 hook = vec3_add(axle->pivot, axle->arm);
        if (keeps_level(axle)) {
            circles.min = vec3_add(circles.min, vec3_sub(bounds.min, hook));
            circles.max = vec3_add(circles.max, vec3_sub(bounds.max, hook));
        }
        bounds = circles;
    }
    return (plaza_aabb){vec3_add(bounds.min, motion->offsets.min), vec3_add(bounds.max, motion->offsets.max)};
}

plaza_speeds plaza_motion_top_speeds(const plaza_motion *motion, plaza_aabb bounds) {
    plaza_speeds top = {0};
    float radius = sweep_of(&motion->axle, bounds).radius, tilt = circle_extent(motion->axle.axis).y;
    float speed = fmaxf(fmaxf(fabsf(motion->schedule.before.speed), fabsf(motion->schedule.run.speed)), 1);
    for (const plaza_keyframe *to = motion->keyframes + 1; to < motion->keyframes + motion->count; to++) {
        float rate = speed * (to->eased ? EASED_PEAK : 1) * 1000 / (float)(to->time_ms - to[-1].time_ms);
        plaza_vec3 shift = vec3_sub(to->offset, to[-1].offset);
        float arc = fabsf(to->yaw - to[-1].yaw) * radius;
        top = plaza_faster(
            top, (plaza_speeds){(vec3_length(vec3_flat(shift)) + arc) * rate, (fabsf(shift.y) + arc * tilt) * rate});
    }
    return top;
}
