/* A repeating motion: a turn about an axis, and a shift. */
#ifndef PLAZA_MOTION_H
#define PLAZA_MOTION_H

#include <plaza/world.h>

#include "sim/base/transform.h"

enum { PLAZA_MAX_KEYFRAMES = 1024, PLAZA_FASTEST_RUN = 20 };

/* What a keyframe's `yaw` turns about. */
typedef struct plaza_axle {
    plaza_vec3 pivot;
    plaza_vec3 axis; /* Of unit length. */
    /* Unless it is zero, things keep level and circle the axis as the point at pivot + arm does, like a gondola. */
    plaza_vec3 arm;
} plaza_axle;

static inline plaza_axle plaza_upright_axle(plaza_vec3 pivot) {
    return (plaza_axle){pivot, .axis = {0, 1, 0}};
}

/* How a motion goes along its keyframes from some time on. */
typedef struct plaza_motion_run {
    int64_t from_us;
    int64_t phase_us;  /* The time among the keyframes, at from_us. */
    int64_t length_us; /* It stops after so much of the keyframes' time, or never with PLAZA_ENDLESS. */
    float speed;       /* 1 as the keyframes have it, and negative backwards. */
} plaza_motion_run;

#define PLAZA_ENDLESS INT64_MAX
#define PLAZA_USUAL_RUN ((plaza_motion_run){.length_us = PLAZA_ENDLESS, .speed = 1})

/* A change is announced ahead of its time, so the run that it ends is kept beside it. */
typedef struct plaza_schedule {
    plaza_motion_run before, run;
} plaza_schedule;

typedef struct plaza_motion {
    plaza_axle axle;
    plaza_aabb offsets; /* Bounds the offsets of all keyframes. */
    uint32_t turns;     /* Whether any keyframe has a yaw. */
    uint32_t count;
    plaza_schedule schedule;
    plaza_keyframe keyframes[];
} plaza_motion;

/* How far a motion has taken things at one moment. */
typedef struct plaza_drift {
    plaza_vec3 pivot, offset, axis;
    float angle, sine, cosine;
} plaza_drift;

#define PLAZA_NO_DRIFT ((plaza_drift){.axis = {0, 1, 0}, .cosine = 1})

/* Free the motion with plaza_free. */
plaza_status plaza_motion_create(plaza_axle axle, const plaza_keyframe *keyframes, uint32_t count,
                                 const plaza_allocator *allocator, plaza_motion **out, plaza_error *error);

static inline int64_t plaza_motion_period_us(const plaza_motion *motion) {
    return (int64_t)motion->keyframes[motion->count - 1].time_ms * 1000;
}

/* The time among the keyframes, from 0 to just under the period. */
int64_t plaza_motion_phase_us(const plaza_motion *motion, int64_t time_us);

/* What is left at this time of the motion's latest run. */
plaza_motion_run plaza_motion_rest_of_run(const plaza_motion *motion, int64_t time_us);

plaza_drift plaza_motion_at(const plaza_motion *motion, int64_t time_us);

/* All the space that something with these bounds at rest passes through. */
plaza_aabb plaza_motion_envelope(const plaza_motion *motion, plaza_aabb bounds);

typedef struct plaza_speeds {
    float level, vertical;
} plaza_speeds;

static inline plaza_speeds plaza_faster(plaza_speeds a, plaza_speeds b) {
    return (plaza_speeds){PLAZA_MAX(a.level, b.level), PLAZA_MAX(a.vertical, b.vertical)};
}

/* The highest speeds that any point within these bounds reaches, in either of the scheduled runs or in the usual one.
 */
plaza_speeds plaza_motion_top_speeds(const plaza_motion *motion, plaza_aabb bounds);

static inline plaza_vec3 plaza_turn_about(plaza_vec3 axis, plaza_vec3 a, float sine, float cosine) {
    if (axis.y == 1) return vec3_turn(a, sine, cosine);
    plaza_vec3 along = vec3_scale(axis, vec3_dot(axis, a));
    return vec3_add(vec3_add_scaled(along, vec3_sub(a, along), cosine), vec3_scale(vec3_cross(axis, a), sine));
}

/* How far the drift turns someone who stays upright. */
static inline float plaza_drift_yaw(const plaza_drift *drift) {
    return fabsf(drift->axis.y) > 0.7F ? copysignf(1, drift->axis.y) * drift->angle : 0;
}

static inline plaza_vec3 plaza_drift_turn(const plaza_drift *drift, plaza_vec3 a) {
    return plaza_turn_about(drift->axis, a, drift->sine, drift->cosine);
}

static inline plaza_vec3 plaza_drift_apply(const plaza_drift *drift, plaza_vec3 at_rest) {
    plaza_vec3 arm = vec3_sub(at_rest, drift->pivot);
    return vec3_add(at_rest, vec3_add(vec3_sub(plaza_drift_turn(drift, arm), arm), drift->offset));
}

static inline plaza_vec3 plaza_drift_undo(const plaza_drift *drift, plaza_vec3 point) {
    plaza_vec3 arm = vec3_sub(vec3_sub(point, drift->pivot), drift->offset);
    plaza_vec3 turned = plaza_turn_about(drift->axis, arm, -drift->sine, drift->cosine);
    return vec3_add(point, vec3_sub(vec3_sub(turned, arm), drift->offset));
}

/* Where the motion takes a point between two times. */
static inline plaza_vec3 plaza_motion_carry(const plaza_motion *motion, plaza_vec3 point, int64_t from_us,
                                            int64_t to_us) {
    plaza_drift from = plaza_motion_at(motion, from_us), to = plaza_motion_at(motion, to_us);
    return plaza_drift_apply(&to, plaza_drift_undo(&from, point));
}

static inline plaza_transform plaza_drift_transform(const plaza_drift *drift, const plaza_transform *at_rest) {
    return (plaza_transform){plaza_drift_turn(drift, at_rest->x), plaza_drift_turn(drift, at_rest->y),
                             plaza_drift_turn(drift, at_rest->z), plaza_drift_apply(drift, at_rest->position)};
}

#endif
