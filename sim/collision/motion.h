/* A repeating motion: a turn about an upright axis, and a shift. */
#ifndef PLAZA_MOTION_H
#define PLAZA_MOTION_H

#include <plaza/world.h>

#include "sim/base/transform.h"

enum { PLAZA_MAX_KEYFRAMES = 1024 };

typedef struct plaza_motion {
    plaza_vec3 pivot;
    plaza_aabb offsets; /* Bounds the offsets of all keyframes. */
    uint32_t turns;     /* Whether any keyframe has a yaw. */
    uint32_t count;
    plaza_keyframe keyframes[];
} plaza_motion;

/* How far a motion has taken things at one moment. */
typedef struct plaza_drift {
    plaza_vec3 pivot, offset;
    float yaw, sine, cosine;
} plaza_drift;

#define PLAZA_NO_DRIFT ((plaza_drift){.cosine = 1})

/* Free the motion with plaza_free. */
plaza_status plaza_motion_create(plaza_vec3 pivot, const plaza_keyframe *keyframes, uint32_t count,
                                 const plaza_allocator *allocator, plaza_motion **out, plaza_error *error);

plaza_drift plaza_motion_at(const plaza_motion *motion, int64_t time_us);

/* All the space that something with these bounds at rest passes through. */
plaza_aabb plaza_motion_envelope(const plaza_motion *motion, plaza_aabb bounds);

typedef struct plaza_speeds {
    float level, vertical;
} plaza_speeds;

/* The highest speeds that any point within these bounds reaches. */
plaza_speeds plaza_motion_top_speeds(const plaza_motion *motion, plaza_aabb bounds);

static inline plaza_vec3 plaza_drift_apply(const plaza_drift *drift, plaza_vec3 at_rest) {
    plaza_vec3 arm = vec3_sub(at_rest, drift->pivot);
    return vec3_add(at_rest, vec3_add(vec3_sub(vec3_turn(arm, drift->sine, drift->cosine), arm), drift->offset));
}

static inline plaza_vec3 plaza_drift_undo(const plaza_drift *drift, plaza_vec3 point) {
    plaza_vec3 arm = vec3_sub(vec3_sub(point, drift->pivot), drift->offset);
    return vec3_add(point, vec3_sub(vec3_sub(vec3_turn(arm, -drift->sine, drift->cosine), arm), drift->offset));
}

/* Where the motion takes a point between two times. */
static inline plaza_vec3 plaza_motion_carry(const plaza_motion *motion, plaza_vec3 point, int64_t from_us,
                                            int64_t to_us) {
    plaza_drift from = plaza_motion_at(motion, from_us), to = plaza_motion_at(motion, to_us);
    return plaza_drift_apply(&to, plaza_drift_undo(&from, point));
}

static inline plaza_transform plaza_drift_transform(const plaza_drift *drift, const plaza_transform *at_rest) {
    float sine = drift->sine, cosine = drift->cosine;
    return (plaza_transform){vec3_turn(at_rest->x, sine, cosine), vec3_turn(at_rest->y, sine, cosine),
                             vec3_turn(at_rest->z, sine, cosine), plaza_drift_apply(drift, at_rest->position)};
}

#endif
