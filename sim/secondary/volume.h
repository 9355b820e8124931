/* Volumes in their working form: a box has a rotation of unit length, and any other shape has it applied already. */
#ifndef PLAZA_VOLUME_H
#define PLAZA_VOLUME_H

#include <plaza/rig.h>

#include "sim/base/rigid.h"

/* Checks a host's volume and puts it in working form. */
plaza_status plaza_volume_prepare(plaza_volume *volume, plaza_error *error);

plaza_volume plaza_volume_lerp(const plaza_volume *from, const plaza_volume *to, float t);

/* Scaled about its middle. At 0 it has no shape. */
plaza_volume plaza_volume_resize(const plaza_volume *volume, float factor);

/* Infinite for an unbounded volume. */
plaza_aabb plaza_volume_bounds(const plaza_volume *volume);

static inline plaza_volume plaza_volume_move(const plaza_bone_pose *pose, const plaza_volume *volume) {
    plaza_volume moved = *volume;
    moved.position = pose_point(pose, volume->position);
    moved.radius *= fabsf(pose->scale);
    if (volume->shape == PLAZA_VOLUME_BOX) {
        moved.rotation = quat_mul(pose->rotation, volume->rotation);
        moved.extent = vec3_scale(volume->extent, fabsf(pose->scale));
    } else if (volume->shape == PLAZA_VOLUME_PLANE) {
        moved.extent = pose_direction(pose, volume->extent);
    } else if (volume->shape != PLAZA_VOLUME_SPHERE) {
        moved.extent = pose_vector(pose, volume->extent);
    }
    return moved;
}

/* The volume that `frame` moves to this one. */
static inline plaza_volume plaza_volume_within(const plaza_bone_pose *frame, const plaza_volume *volume) {
    const plaza_bone_pose back = {.rotation = quat_inverse(frame->rotation), .scale = 1 / frame->scale};
    plaza_volume near = *volume;
    near.position = vec3_sub(volume->position, frame->position);
    return plaza_volume_move(&back, &near);
}

#endif
