/* Finishing a rig's bones: their order, their rest poses, and what each has to do with the solvers. */
#include "sim/secondary/rig.h"
#include "sim/secondary/triangle.h"

#define BONE_FAIL(rig, bone, error, ...) RIG_FAIL(rig, PLAZA_RIG_BONES, bone, error, __VA_ARGS__)

static uint32_t or_origin(const plaza_rig *rig, uint32_t bone) {
    return bone == NONE ? rig->origin : bone;
}

static plaza_status add_origin(plaza_rig *rig, plaza_error *error) {
    for (uint32_t i = 0; i < rig->origin; i++) {
        rig_bone *bone = &rig->bones.at[i];
        if (bone->parent != NONE && bone->parent >= rig->origin) {
            return BONE_FAIL(rig, i, error, "its parent %u is missing: there are %u bones", bone->parent, rig->origin);
        }
        bone->parent = or_origin(rig, bone->parent);
        bone->joint = bone->attachment = bone->carrier = NONE;
    }
    RIG_APPEND(rig, bones,
               (rig_bone){0, NONE, pose_identity(), pose_identity(), NONE, NONE, NONE, NONE, .needed = true});
    for (uint32_t i = 0; i < rig->vertices.count * 4; i++) {
        uint32_t *bone = &rig->vertices.at[i / 4].bones[i % 4];
        *bone = or_origin(rig, *bone);
    }
    return PLAZA_OK;
}

static plaza_status assign_roles(plaza_rig *rig, plaza_error *error) {
    for (uint32_t i = 0; i < rig->joints.count; i++) {
        const rig_joint *joint = &rig->joints.at[i];
        rig_bone *bone = &rig->bones.at[joint->is.bone];
        if (bone->joint != NONE) return BONE_FAIL(rig, joint->is.bone, error, "it is a joint twice");
        if (i > rig->strands.at[joint->strand].first && bone->parent != joint[-1].is.bone) {
            return BONE_FAIL(rig, joint->is.bone, error, "it is not a child of the joint before it in its chain");
        }
        bone->joint = i;
    }
    for (uint32_t i = 0; i < rig->attachments.count; i++) {
        uint32_t index = rig->attachments.at[i].bone;
        rig_bone *bone = &rig->bones.at[index];
        if (bone->attachment != NONE) return BONE_FAIL(rig, index, error, "it is attached twice");
        if (bone->joint != NONE) return BONE_FAIL(rig, index, error, "a joint cannot be attached; attach its parent");
        bone->attachment = i;
    }
    return PLAZA_OK;
}

/* A bone is placed once it has a scale. */
static plaza_status place_with_ancestors(plaza_rig *rig, uint32_t index, uint32_t *path, plaza_error *error) {
    uint32_t length = 0;
    for (; rig->bones.at[index].model.scale == 0; index = rig->bones.at[index].parent) {
        if (length == rig->origin) {
            return BONE_FAIL(rig, index, error, "it is its own ancestor: the bones form a cycle");
        }
        path[length++] = index;
    }
    while (length--) {
        rig_bone *bone = &rig->bones.at[path[length]];
        const rig_bone *parent = &rig->bones.at[bone->parent];
        bone->model = pose_compose(&parent->model, &bone->rest);
        if (!pose_is_sound(&bone->model)) {
            return BONE_FAIL(rig, path[length], error, "with its ancestors', its scale or its distance is too extreme");
        }
        bone->moved_by = bone->joint == NONE ? parent->moved_by : bone->joint;
        bone->hanging = parent->hanging || bone->attachment != NONE;
        if (bone->attachment != NONE && bone->moved_by != NONE) {
            return BONE_FAIL(rig, path[length], error, "a bone below a joint cannot be attached");
        }
        RIG_APPEND(rig, order, path[length]);
    }
    return PLAZA_OK;
}

static plaza_status order_bones(plaza_rig *rig, plaza_error *error) {
    uint32_t *spare = plaza_alloc(&rig->allocator, rig->origin, sizeof *spare), hanging = 0, free = 0;
    plaza_status status = spare ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; status == PLAZA_OK && i < rig->origin; i++) {
        status = place_with_ancestors(rig, i, spare, error);
    }
    for (uint32_t i = 0; status == PLAZA_OK && i < rig->order.count; i++) {
        uint32_t bone = rig->order.at[i];
        *(rig->bones.at[bone].hanging ? &spare[hanging++] : &rig->order.at[free++]) = bone;
    }
    for (uint32_t i = 0; i < hanging; i++) rig->order.at[free + i] = spare[i];
    plaza_free(&rig->allocator, spare);
    return status;
}

static plaza_status plan_attachment(plaza_rig *rig, rig_attachment *attachment, plaza_error *error) {
    const plaza_bone_pose *model = &rig->bones.at[attachment->bone].model;
    float least = INFINITY;
    FOR_SPAN(i, rig->meshes.at[attachment->mesh].triangles) {
        plaza_vec3 corners[3];
        for (int k = 0; k < 3; k++) corners[k] = rig->vertices.at[rig->triangles.at[i].corners[k]].position;
        plaza_vec3 shares = plaza_triangle_nearest(corners, model->position);
        plaza_bone_pose frame = plaza_triangle_frame(corners, shares);
        float distance = vec3_distance(frame.position, model->position),
              area = vec3_length(plaza_triangle_normal(corners));
        if (distance >= least || area < 1e-12F) continue;
        least = distance;
        *attachment = (rig_attachment){attachment->bone, attachment->mesh, i, shares, pose_within(&frame, model), area};
    }
    if (least == INFINITY) {
        return BONE_FAIL(rig, attachment->bone, error, "the mesh that it is attached to has no area");
    }
    for (int k = 0; k < 3 * 4; k++) {
        uint32_t bone = rig->vertices.at[rig->triangles.at[attachment->triangle].corners[k / 4]].bones[k % 4];
        if (!rig->bones.at[bone].hanging) continue;
        return BONE_FAIL(rig, attachment->bone, error,
                         "the triangle that it is attached to hangs from an attached bone");
    }
    return PLAZA_OK;
}

static void need(plaza_rig *rig, uint32_t bone) {
    for (; !rig->bones.at[bone].needed; bone = rig->bones.at[bone].parent) rig->bones.at[bone].needed = true;
}

static uint32_t carry(plaza_rig *rig, uint32_t index) {
    rig_bone *bone = &rig->bones.at[index];
    if (bone->carrier != NONE) return bone->carrier;
    need(rig, index);
    bone->carrier = rig->carriers.count;
    RIG_APPEND(rig, carriers, (rig_carrier){index});
    return bone->carrier;
}

static void find_needed(plaza_rig *rig) {
    for (uint32_t i = 0; i < rig->colliders.count; i++) {
        rig_collider *collider = &rig->colliders.at[i];
        collider->is.bone = or_origin(rig, collider->is.bone);
        collider->carrier = carry(rig, collider->is.bone);
        collider->is.volume.radius /= fabsf(rig->bones.at[collider->is.bone].model.scale);
        if (collider->is.shared) RIG_APPEND(rig, shared, i);
    }
    for (uint32_t i = 0; i < rig->strands.count; i++) {
        const rig_strand *strand = &rig->strands.at[i];
        if (strand->is.center) carry(rig, strand->is.center - 1);
        if (strand->kind != STRAND_SHEET) carry(rig, rig->bones.at[rig->joints.at[strand->first].is.bone].parent);
    }
    for (uint32_t i = 0; i < rig->vertices.count * 4; i++) need(rig, rig->vertices.at[i / 4].bones[i % 4]);
    for (uint32_t i = 0; i < rig->attachments.count; i++) need(rig, rig->attachments.at[i].bone);
    for (uint32_t i = 0; i < rig->order.count; i++) {
        const rig_bone *bone = &rig->bones.at[rig->order.at[i]];
        if (bone->needed) RIG_APPEND(rig, needed, rig->order.at[i]);
        rig->follows_joints |= bone->needed && bone->joint != NONE;
    }
}

plaza_status plaza_plan_skeleton(plaza_rig *rig, plaza_error *error) {
    plaza_status status = add_origin(rig, error);
    if (rig->out_of_memory) return PLAZA_ERR_MEMORY;
    if (status == PLAZA_OK) status = assign_roles(rig, error);
    if (status == PLAZA_OK) status = order_bones(rig, error);
    for (uint32_t i = 0; status == PLAZA_OK && i < rig->attachments.count; i++) {
        status = plan_attachment(rig, &rig->attachments.at[i], error);
    }
    if (status == PLAZA_OK) find_needed(rig);
    return status;
}
