/* Arithmetic on rotations, and on poses: a rotation with a position and an even scale. */
#ifndef PLAZA_RIGID_H
#define PLAZA_RIGID_H

#include "sim/base/trig.h"
#include "sim/base/vec.h"

static inline plaza_quat quat_identity(void) {
    return (plaza_quat){0, 0, 0, 1};
}

static inline plaza_quat quat_of(plaza_vec3 vector, float w) {
    return (plaza_quat){vector.x, vector.y, vector.z, w};
}

static inline plaza_vec3 quat_vector(plaza_quat q) {
    return vec3(q.x, q.y, q.z);
}

/* The axis is of unit length. */
static inline plaza_quat quat_about(plaza_vec3 axis, float angle) {
    plaza_sine_cosine half = plaza_sincos(angle / 2);
    return quat_of(vec3_scale(axis, half.sine), half.cosine);
}

static inline float quat_dot(plaza_quat a, plaza_quat b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

static inline float quat_length(plaza_quat q) {
    return sqrtf(quat_dot(q, q));
}

static inline plaza_quat quat_scale(plaza_quat q, float s) {
    return quat_of(vec3_scale(quat_vector(q), s), q.w * s);
}

/* a + b * s */
static inline plaza_quat quat_add_scaled(plaza_quat a, plaza_quat b, float s) {
    return quat_of(vec3_add_scaled(quat_vector(a), quat_vector(b), s), a.w + b.w * s);
}

/* Zero gives the identity. */
static inline plaza_quat quat_unit(plaza_quat q) {
    float squared = quat_dot(q, q);
    return squared < 1e-30F ? quat_identity() : quat_scale(q, 1 / sqrtf(squared));
}

static inline plaza_quat quat_inverse(plaza_quat q) {
    return (plaza_quat){-q.x, -q.y, -q.z, q.w};
}

/* `b` applies first. */
static inline plaza_quat quat_mul(plaza_quat a, plaza_quat b) {
    plaza_vec3 u = quat_vector(a), v = quat_vector(b);
    return quat_of(vec3_add(vec3_add_scaled(vec3_scale(v, a.w), u, b.w), vec3_cross(u, v)), a.w * b.w - vec3_dot(u, v));
}

static inline plaza_vec3 quat_rotate(plaza_quat q, plaza_vec3 v) {
    plaza_vec3 twice = vec3_scale(vec3_cross(quat_vector(q), v), 2);
    return vec3_add(vec3_add_scaled(v, twice, q.w), vec3_cross(quat_vector(q), twice));
}

/* q and -q are the same rotation. Returns the one that is nearer to `other`. */
static inline plaza_quat quat_beside(plaza_quat q, plaza_quat other) {
    return quat_dot(q, other) < 0 ? quat_scale(q, -1) : q;
}

/* The rotation vector of the short way round. */
static inline plaza_vec3 quat_angle(plaza_quat rotation) {
    plaza_quat q = quat_beside(rotation, quat_identity());
    return vec3_scale(vec3_unit(quat_vector(q)), 2 * plaza_atan2(vec3_length(quat_vector(q)), q.w));
}

/* Turns the short way round. `t` may be above 1. */
static inline plaza_quat quat_lerp(plaza_quat a, plaza_quat b, float t) {
    return quat_unit(quat_add_scaled(quat_scale(a, 1 - t), quat_beside(b, a), t));
}

/* A direction at right angles to `direction`, which is of unit length. It is as near to `desired` as can be, unless
 * `desired` lies along `direction`. */
static inline plaza_vec3 vec3_across(plaza_vec3 direction, plaza_vec3 desired) {
    plaza_vec3 side = vec3_cross(direction, vec3_unit(desired));
    if (vec3_dot(side, side) < 1e-6F) {
        side = vec3_cross(direction, fabsf(direction.z) < 0.7F ? vec3(0, 0, 1) : vec3(1, 0, 0));
    }
    return vec3_unit(vec3_cross(side, direction));
}

/* The shortest turn between two directions of unit length. */
static inline plaza_quat quat_between(plaza_vec3 from, plaza_vec3 to) {
    float w = 1 + vec3_dot(from, to);
    return w < 1e-6F ? quat_of(vec3_across(from, to), 0) : quat_unit(quat_of(vec3_cross(from, to), w));
}

/* The rotation that takes the X, Y and Z axes to these, which are of unit length, at right angles and right-handed. */
static inline plaza_quat quat_from_axes(plaza_vec3 x, plaza_vec3 y, plaza_vec3 z) {
    /* Each of the four is the quaternion times one of its own components. The longest is the most exact. */
    const plaza_quat multiples[4] = {{1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y},
                                     {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                                     {z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
                                     {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z}};
    plaza_quat best = multiples[0];
    for (int i = 1; i < 4; i++) {
        if (quat_dot(multiples[i], multiples[i]) > quat_dot(best, best)) best = multiples[i];
    }
    return quat_unit(best);
}

static inline plaza_bone_pose pose_identity(void) {
    return (plaza_bone_pose){.rotation.w = 1, .scale = 1};
}

static inline plaza_vec3 pose_vector(const plaza_bone_pose *pose, plaza_vec3 v) {
    return quat_rotate(pose->rotation, vec3_scale(v, pose->scale));
}

static inline plaza_vec3 pose_point(const plaza_bone_pose *pose, plaza_vec3 p) {
    return vec3_add(pose_vector(pose, p), pose->position);
}

/* The point that the pose takes to `p`. */
static inline plaza_vec3 pose_undo(const plaza_bone_pose *pose, plaza_vec3 p) {
    return quat_rotate(quat_inverse(pose->rotation), vec3_scale(vec3_sub(p, pose->position), 1 / pose->scale));
}

/* `inner` applies first. */
static inline plaza_bone_pose pose_compose(const plaza_bone_pose *outer, const plaza_bone_pose *inner) {
    return (plaza_bone_pose){pose_point(outer, inner->position), quat_mul(outer->rotation, inner->rotation),
                             outer->scale * inner->scale};
}

/* What `frame` must be composed with to give `pose`. It stays exact far from the origin, as an inverse would not. */
static inline plaza_bone_pose pose_within(const plaza_bone_pose *frame, const plaza_bone_pose *pose) {
    return (plaza_bone_pose){pose_undo(frame, pose->position), quat_mul(quat_inverse(frame->rotation), pose->rotation),
                             pose->scale / frame->scale};
}

static inline plaza_bone_pose pose_inverse(const plaza_bone_pose *pose) {
    const plaza_bone_pose identity = pose_identity();
    return pose_within(pose, &identity);
}

/* Whether the pose is finite, and keeps to scales and distances at which floats cannot overflow. */
static inline bool pose_is_sound(const plaza_bone_pose *pose) {
    return vec3_dot(pose->position, pose->position) <= 1e14F && quat_dot(pose->rotation, pose->rotation) <= 1e14F &&
           fabsf(pose->scale) >= 1e-6F && fabsf(pose->scale) <= 1e6F;
}

/* -1 if the pose mirrors, and otherwise 1. */
static inline float pose_handedness(const plaza_bone_pose *pose) {
    return copysignf(1, pose->scale);
}

/* Turns and mirrors the direction, but keeps its length. */
static inline plaza_vec3 pose_direction(const plaza_bone_pose *pose, plaza_vec3 direction) {
    return vec3_scale(quat_rotate(pose->rotation, direction), pose_handedness(pose));
}

static inline plaza_vec3 pose_undo_direction(const plaza_bone_pose *pose, plaza_vec3 direction) {
    return vec3_scale(quat_rotate(quat_inverse(pose->rotation), direction), pose_handedness(pose));
}

#endif
