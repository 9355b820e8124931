/* A character's bones and skin: where the animation puts them, and what is shown of them. */
#ifndef PLAZA_SKELETON_H
#define PLAZA_SKELETON_H

#include "sim/secondary/character.h"

/* Finds the models of the needed bones, and the locals of the attached ones. Joints are as they were last shown. */
void plaza_pose_skeleton(plaza_character *self);

plaza_vec3 plaza_skin_vertex(const plaza_character *self, uint32_t vertex);

/* A bone's shown rotation, within its parent. */
static inline plaza_quat plaza_shown_rotation(const plaza_character *self, uint32_t index) {
    const rig_joint *joint = &self->rig->joints.at[index];
    plaza_quat rotation = self->state->detail == PLAZA_DETAIL_REST ? self->locals[joint->is.bone].rotation
                                                                   : QUAT_OF(self->motion, shown, joint->particle);
    return self->state->fade < 1 ? quat_lerp(self->faded_from[index], rotation, self->state->fade_step) : rotation;
}

static inline plaza_bone_pose plaza_shown_local(const plaza_character *self, uint32_t bone) {
    plaza_bone_pose local = self->locals[bone];
    uint32_t joint = self->rig->bones.at[bone].joint;
    if (joint != NONE) local.rotation = plaza_shown_rotation(self, joint);
    return local;
}

/* The shown offset of a sheet's particle from its skin. */
plaza_vec3 plaza_shown_offset(const plaza_character *self, uint32_t particle);

/* Makes what is shown go over smoothly from what it is now to whatever comes next. */
void plaza_start_fade(plaza_character *self);

/* Advances a fade by this share of its length. Each frame starts from what the last one showed: a blend from a fixed
 * start would flip over when its two ends came to be half a turn apart. */
void plaza_advance_fade(plaza_character *self, float share);

#endif
