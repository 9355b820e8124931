#include "sim/secondary/skeleton.h"

#include "sim/base/transform.h"
#include "sim/secondary/triangle.h"

/* Between these shares of its area at rest, a triangle loses its influence on an attached bone's rotation. */
#define SOUND_AREA 0.2F
#define DEGENERATE_AREA 0.02F

plaza_vec3 plaza_skin_vertex(const plaza_character *self, uint32_t vertex) {
    const plaza_rig_vertex *is = &self->rig->vertices.at[vertex];
    plaza_vec3 sum = {0};
    for (int i = 0; i < 4; i++) {
        if (is->weights[i] == 0) continue;
        sum = vec3_add_scaled(sum, transform_point(&self->skinning[is->bones[i]], self->unskinned[vertex]),
                              is->weights[i]);
    }
    return sum;
}

static plaza_bone_pose attached_local(const plaza_character *self, const rig_attachment *attachment) {
    const plaza_rig *rig = self->rig;
    const rig_bone *bone = &rig->bones.at[attachment->bone];
    const plaza_bone_pose *parent = &self->models[bone->parent];
    plaza_vec3 corners[3];
    for (int k = 0; k < 3; k++) {
        corners[k] = plaza_skin_vertex(self, rig->triangles.at[attachment->triangle].corners[k]);
    }
    plaza_bone_pose frame = plaza_triangle_frame(corners, attachment->shares);
    frame.scale = parent->scale / rig->bones.at[bone->parent].model.scale;
    float area = vec3_length(plaza_triangle_normal(corners)) / (attachment->area * frame.scale * frame.scale);
    if (area < SOUND_AREA) {
        plaza_quat fallback =
            quat_mul(quat_mul(parent->rotation, bone->rest.rotation), quat_inverse(attachment->offset.rotation));
        frame.rotation =
            quat_lerp(fallback, frame.rotation, fmaxf(area - DEGENERATE_AREA, 0) / (SOUND_AREA - DEGENERATE_AREA));
    }
    plaza_bone_pose model = pose_compose(&frame, &attachment->offset);
    return pose_within(parent, &model);
}

void plaza_pose_skeleton(plaza_character *self) {
    const plaza_rig *rig = self->rig;
    for (uint32_t i = 0; i < rig->needed.count; i++) {
        uint32_t index = rig->needed.at[i];
        const rig_bone *bone = &rig->bones.at[index];
        if (bone->attachment != NONE) {
            self->locals[index] = attached_local(self, &rig->attachments.at[bone->attachment]);
        }
        plaza_bone_pose local = plaza_shown_local(self, index), *model = &self->models[index];
        *model = pose_compose(&self->models[bone->parent], &local);
        /* Each pose is sound, but a long line of them can still overflow. */
        if (!pose_is_sound(model)) *model = bone->model;
        if (rig->vertices.count == 0) continue;
        plaza_bone_pose unbind = pose_inverse(&bone->model), skinning = pose_compose(model, &unbind);
        self->skinning[index] = plaza_transform_make(skinning.position, skinning.rotation, vec3_splat(skinning.scale));
    }
}

plaza_vec3 plaza_shown_offset(const plaza_character *self, uint32_t particle) {
    const sheet_offsets *offsets = &self->offsets[particle - self->rig->sheet_row * ROW_LANES];
    plaza_vec3 offset = self->state->detail == PLAZA_DETAIL_FULL ? offsets->shown : vec3(0, 0, 0);
    return self->state->fade < 1 ? vec3_lerp(offsets->faded_from, offset, self->state->fade_step) : offset;
}

static void hold_shown(plaza_character *self) {
    const plaza_rig *rig = self->rig;
    for (uint32_t i = 0; i < rig->joints.count; i++) self->faded_from[i] = plaza_shown_rotation(self, i);
    for (uint32_t first = rig->sheet_row * ROW_LANES, i = first; i < rig->particles.count; i++) {
        self->offsets[i - first].faded_from = plaza_shown_offset(self, i);
    }
    self->state->fade_step = 0;
}

void plaza_start_fade(plaza_character *self) {
    hold_shown(self);
    self->state->fade = 0;
}

static float way_left(float fade) {
    return (1 - fade) * (1 - fade) * (1 + 2 * fade);
}

void plaza_advance_fade(plaza_character *self, float share) {
    character_state *state = self->state;
    if (state->fade == 1) return;
    hold_shown(self);
    float left = way_left(state->fade);
    state->fade = fminf(state->fade + share, 1);
    state->fade_step = 1 - way_left(state->fade) / left;
}
