/* What a host says about a character. A call that is refused leaves the character's pose as it was. */
#include <string.h>

#include "sim/secondary/secondary.h"

#define REFUSE(error, id, format, ...)                                                                                 \
    PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "character %llu: " format, (unsigned long long)(id), __VA_ARGS__)
#define UNSOUND "is not finite, or the size of its scale is not from 1e-6 to 1e6"

static plaza_bone_pose tidy(const plaza_bone_pose *pose) {
    return (plaza_bone_pose){pose->position, quat_unit(pose->rotation), pose->scale};
}

plaza_status plaza_secondary_place(plaza_secondary *secondary, plaza_character_id id, const plaza_bone_pose *pose,
                                   const plaza_bone_pose *platform, plaza_error *error) {
    plaza_character *self;
    plaza_status status = plaza_secondary_expect(secondary, id, &self, error);
    if (status != PLAZA_OK) return status;
    if (!pose_is_sound(pose) || (platform && !pose_is_sound(platform))) {
        /* The character will seem to stop for a frame and then to leap, and its hair and cloth are to feel neither. */
        self->state->flags |= PLAZA_CHARACTER_TELEPORTED | CHARACTER_LOST;
        return REFUSE(error, id, "its %s " UNSOUND, pose_is_sound(pose) ? "platform" : "place");
    }
    self->state->place = tidy(pose);
    self->state->riding = platform != NULL;
    if (platform) self->state->platform = tidy(platform);
    return PLAZA_OK;
}

static void set_local(plaza_character *self, uint32_t index, plaza_bone_pose pose) {
    const rig_bone *bone = &self->rig->bones.at[index];
    plaza_bone_pose *local = &self->locals[index];
    if (bone->attachment != NONE) return;
    if (bone->joint != NONE) {
        const rig_joint *joint = &self->rig->joints.at[bone->joint];
        SET_QUAT_OF(self->motion, pose, joint->particle, pose.rotation);
        /* A chain keeps its shape. */
        pose.scale = bone->rest.scale;
        if (bone->joint != self->rig->strands.at[joint->strand].first) pose.position = bone->rest.position;
    }
    bool same = vec3_equal(pose.position, local->position) && pose.scale == local->scale &&
                vec3_equal(quat_vector(pose.rotation), quat_vector(local->rotation)) &&
                pose.rotation.w == local->rotation.w;
    if (!same && (bone->needed || bone->joint != NONE)) self->state->flags |= CHARACTER_DIRTY;
    *local = pose;
}

plaza_status plaza_secondary_animate(plaza_secondary *secondary, plaza_character_id id, const uint32_t *bones,
                                     const plaza_bone_pose *poses, uint32_t count, plaza_error *error) {
    plaza_character *self;
    plaza_status status = plaza_secondary_expect(secondary, id, &self, error);
    if (status != PLAZA_OK) return status;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t bone = bones ? bones[i] : i;
        if (bone >= self->rig->origin) {
            return REFUSE(error, id, "there is no bone %u: its rig has %u", bone, self->rig->origin);
        }
        if (!pose_is_sound(&poses[i])) return REFUSE(error, id, "the pose of bone %u " UNSOUND, bone);
        const rig_bone *plan = &self->rig->bones.at[bone];
        if (plan->needed && plan->joint == NONE && poses[i].scale * plan->rest.scale < 0) {
            return REFUSE(error, id, "bone %u is mirrored against its rest pose; mirror the character's place instead",
                          bone);
        }
    }
    for (uint32_t i = 0; i < count; i++) set_local(self, bones ? bones[i] : i, tidy(&poses[i]));
    return PLAZA_OK;
}

plaza_status plaza_secondary_deform(plaza_secondary *secondary, plaza_character_id id, uint32_t mesh,
                                    const plaza_vec3 *positions, uint32_t count, plaza_error *error) {
    plaza_character *self;
    plaza_status status = plaza_secondary_expect(secondary, id, &self, error);
    if (status != PLAZA_OK) return status;
    if (mesh >= self->rig->meshes.count) {
        return REFUSE(error, id, "there is no mesh %u: its rig has %u", mesh, self->rig->meshes.count);
    }
    rig_span vertices = self->rig->meshes.at[mesh].vertices;
    if (count != vertices.count) {
        return REFUSE(error, id, "mesh %u has %u vertices, not %u", mesh, vertices.count, count);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!(vec3_dot(positions[i], positions[i]) <= 1e12F)) {
            return REFUSE(error, id, "vertex %u of mesh %u is not finite", i, mesh);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!vec3_equal(positions[i], self->unskinned[vertices.first + i])) self->state->flags |= CHARACTER_DIRTY;
        self->unskinned[vertices.first + i] = positions[i];
    }
    return PLAZA_OK;
}

plaza_status plaza_secondary_notify(plaza_secondary *secondary, plaza_character_id id, uint32_t flags,
                                    plaza_error *error) {
    plaza_character *self;
    plaza_status status = plaza_secondary_expect(secondary, id, &self, error);
    if (status != PLAZA_OK) return status;
    if (flags & ~(uint32_t)(PLAZA_CHARACTER_TELEPORTED | PLAZA_CHARACTER_CUT | PLAZA_CHARACTER_MENDED)) {
        return REFUSE(error, id, "0x%x holds a flag that is unknown", flags);
    }
    if (flags & PLAZA_CHARACTER_MENDED) {
        memset(self->broken, 0, self->rig->links.count);
        flags |= PLAZA_CHARACTER_CUT; /* Without a cut, the mended links would break again at once. */
    }
    self->state->flags |= flags;
    return PLAZA_OK;
}

plaza_status plaza_secondary_limit_detail(plaza_secondary *secondary, plaza_character_id id, uint32_t detail,
                                          plaza_error *error) {
    plaza_character *self;
    plaza_status status = plaza_secondary_expect(secondary, id, &self, error);
    if (status != PLAZA_OK) return status;
    if (detail > PLAZA_DETAIL_FULL) return REFUSE(error, id, "%u is not a level of detail", detail);
    self->state->detail_limit = detail;
    return PLAZA_OK;
}
