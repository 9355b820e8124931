/* What a host reads back about a character. */
#include "sim/secondary/secondary.h"
#include "sim/secondary/skeleton.h"

uint32_t plaza_secondary_get_joints(const plaza_secondary *secondary, plaza_character_id id, plaza_joint *joints,
                                    uint32_t capacity) {
    const plaza_character *self = plaza_secondary_find(secondary, id);
    if (!self) return 0;
    const plaza_rig *rig = self->rig;
    uint32_t count = rig->joints.count + rig->attachments.count, written = PLAZA_MIN(count, capacity);
    const bool as_solved = self->state->detail != PLAZA_DETAIL_REST && self->state->fade >= 1;
    const rig_joint *plan = rig->joints.at;
    for (uint32_t i = 0, end = PLAZA_MIN(rig->joints.count, capacity); i < end; i++) {
        joints[i].bone = plan[i].is.bone;
        joints[i].position = self->locals[plan[i].is.bone].position;
        joints[i].rotation = as_solved ? QUAT_OF(self->motion, shown, plan[i].particle) : plaza_shown_rotation(self, i);
    }
    for (uint32_t i = rig->joints.count; i < written; i++) {
        uint32_t bone = rig->attachments.at[i - rig->joints.count].bone;
        joints[i] = (plaza_joint){bone, self->locals[bone].position, self->locals[bone].rotation};
    }
    return count;
}

uint32_t plaza_secondary_get_bones(const plaza_secondary *secondary, plaza_character_id id, plaza_bone_pose *poses,
                                   uint32_t capacity) {
    const plaza_character *self = plaza_secondary_find(secondary, id);
    if (!self) return 0;
    const plaza_rig *rig = self->rig;
    for (uint32_t i = 0; capacity >= rig->origin && i < rig->order.count; i++) {
        uint32_t bone = rig->order.at[i], parent = rig->bones.at[bone].parent;
        plaza_bone_pose local = plaza_shown_local(self, bone);
        poses[bone] = parent == rig->origin ? local : pose_compose(&poses[parent], &local);
    }
    return rig->origin;
}

static void get_chain(const plaza_character *self, const rig_strand *chain, plaza_vec3 *points, uint32_t count) {
    const plaza_rig *rig = self->rig;
    plaza_bone_pose pose = pose_identity();
    for (uint32_t bone = rig->joints.at[chain->first].is.bone; bone != rig->origin; bone = rig->bones.at[bone].parent) {
        plaza_bone_pose local = plaza_shown_local(self, bone);
        pose = pose_compose(&local, &pose);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (i > 0 && i + 1 < chain->point_count) {
            plaza_bone_pose local = plaza_shown_local(self, rig->joints.at[chain->first + i].is.bone);
            pose = pose_compose(&pose, &local);
        }
        points[i] = i + 1 < chain->point_count ? pose.position : pose_point(&pose, chain->is.tip);
    }
}

uint32_t plaza_secondary_get_points(const plaza_secondary *secondary, plaza_character_id id, uint32_t strand,
                                    plaza_vec3 *points, uint32_t capacity) {
    const plaza_character *self = plaza_secondary_find(secondary, id);
    if (!self || strand >= self->rig->strands.count) return 0;
    const rig_strand *found = &self->rig->strands.at[strand];
    uint32_t count = PLAZA_MIN(found->point_count, capacity);
    if (found->kind != STRAND_SHEET) get_chain(self, found, points, count);
    for (uint32_t i = 0; found->kind == STRAND_SHEET && i < count; i++) {
        points[i] = vec3_add(plaza_skin_vertex(self, found->first + i), plaza_shown_offset(self, found->particle + i));
    }
    return found->point_count;
}

uint32_t plaza_secondary_get_broken_links(const plaza_secondary *secondary, plaza_character_id id,
                                          plaza_rig_link *links, uint32_t capacity) {
    const plaza_character *self = plaza_secondary_find(secondary, id);
    uint32_t count = 0;
    for (uint32_t i = 0; self && i < self->rig->links.count; i++) {
        if (!self->broken[i] || !self->rig->links.at[i].is_edge) continue;
        if (count < capacity) links[count] = self->rig->links.at[i].ends;
        count++;
    }
    return count;
}

int32_t plaza_secondary_get_info(const plaza_secondary *secondary, plaza_character_id id, plaza_character_info *info,
                                 uint32_t size) {
    const plaza_character *self = plaza_secondary_find(secondary, id);
    if (!self) return 0;
    const plaza_character_info whole = {self->state->place, self->state->detail, self->state->asleep,
                                        self->state->work};
    plaza_copy_struct(info, size, &whole, sizeof whole);
    return 1;
}
