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

plaza_status plaza_motion_create(plaza_vec3 pivot, const plaza_keyframe *keyframes, uint32_t count,
                                 const plaza_allocator *allocator, plaza_motion **out, plaza_error *error) {
    if (count < 2 || count > PLAZA_MAX_KEYFRAMES || !(vec3_length(pivot) <= FARTHEST)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "a motion needs a finite pivot and 2 to %d keyframes, not %u",
                          PLAZA_MAX_KEYFRAMES, count);
    }
    for (uint32_t i = 0; i < count; i++) {
        const char *fault = find_fault(keyframes, count, i);
        if (fault) return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "keyframe %u: %s", i, fault);
    }
    plaza_motion *motion = plaza_alloc(allocator, 1, sizeof *motion + count * sizeof *keyframes);
    if (!motion) return PLAZA_OUT_OF_MEMORY(error);
    motion->pivot = pivot;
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

plaza_drift plaza_motion_at(const plaza_motion *motion, int64_t time_us) {
    const plaza_keyframe *from = motion->keyframes, *to = &motion->keyframes[motion->count - 1];
    int64_t period_us = (int64_t)to->time_ms * 1000, phase_us = time_us % period_us;
    if (phase_us < 0) phase_us += period_us;
    while (to - from > 1) {
        const plaza_keyframe *middle = from + (to - from) / 2;
        *((int64_t)middle->time_ms * 1000 <= phase_us ? &from : &to) = middle;
    }
    float t = (float)(((double)phase_us / 1000 - from->time_ms) / (to->time_ms - from->time_ms));
    if (to->eased) t = t * t * (3 - 2 * t);
    float yaw = from->yaw + (to->yaw - from->yaw) * t;
    plaza_sine_cosine turn = plaza_sincos(yaw);
    return (plaza_drift){motion->pivot, vec3_lerp(from->offset, to->offset, t), yaw, turn.sine, turn.cosine};
}

static float reach_from_pivot(const plaza_motion *motion, plaza_aabb bounds) {
    plaza_vec3 low = vec3_abs(vec3_sub(bounds.min, motion->pivot)),
               high = vec3_abs(vec3_sub(bounds.max, motion->pivot));
    return vec3_length(vec3_flat(vec3_max(low, high)));
}

plaza_aabb plaza_motion_envelope(const plaza_motion *motion, plaza_aabb bounds) {
    if (motion->turns) {
        float reach = reach_from_pivot(motion, bounds);
        bounds = (plaza_aabb){{motion->pivot.x - reach, bounds.min.y, motion->pivot.z - reach},
                              {motion->pivot.x + reach, bounds.max.y, motion->pivot.z + reach}};
    }
    return (plaza_aabb){vec3_add(bounds.min, motion->offsets.min), vec3_add(bounds.max, motion->offsets.max)};
}

plaza_speeds plaza_motion_top_speeds(const plaza_motion *motion, plaza_aabb bounds) {
    plaza_speeds top = {0};
    float reach = reach_from_pivot(motion, bounds);
    for (const plaza_keyframe *to = motion->keyframes + 1; to < motion->keyframes + motion->count; to++) {
        float rate = (to->eased ? EASED_PEAK : 1) * 1000 / (float)(to->time_ms - to[-1].time_ms);
        plaza_vec3 shift = vec3_sub(to->offset, to[-1].offset);
        top.level = fmaxf(top.level, (vec3_length(vec3_flat(shift)) + fabsf(to->yaw - to[-1].yaw) * reach) * rate);
        top.vertical = fmaxf(top.vertical, fabsf(shift.y) * rate);
    }
    return top;
}
