/* From twelve bodies back to a whole skeleton. */
#include "sim/ragdoll/ragdoll.h"

static const plaza_bone_pose origin = {.rotation.w = 1, .scale = 1};

#define OF_PARENT(ragdoll, bone, field)                                                                                \
    ((bone)->parent == PLAZA_RIG_NONE ? &origin : &(ragdoll)->bones[(bone)->parent].field)

void plaza_ragdoll_compose(plaza_ragdoll *ragdoll) {
    for (uint32_t i = 0; i < ragdoll->bone_count; i++) {
        plaza_ragdoll_bone *bone = &ragdoll->bones[ragdoll->order[i]];
        bone->animated_model = pose_compose(OF_PARENT(ragdoll, bone, animated_model), &bone->animated);
    }
}

/* Where a limb's body has its bone. The scale stays the animation's. */
static plaza_bone_pose bone_of(const plaza_ragdoll *ragdoll, const plaza_limb *limb) {
    plaza_bone_pose body = pose_within(&ragdoll->place, &limb->pose), bone = ragdoll->bones[limb->bone].animated_model;
    bone.rotation = quat_mul(body.rotation, quat_inverse(limb->offset.rotation));
    bone.position = vec3_sub(body.position, pose_vector(&bone, limb->offset.position));
    return bone;
}

/* A bone between two bodies takes its share of the turn that is lacking at the next one, and then aims at that. */
static plaza_bone_pose interpolate(const plaza_ragdoll *ragdoll, const plaza_ragdoll_bone *bone,
                                   plaza_bone_pose model) {
    const plaza_limb *limb = &ragdoll->limbs[bone->limb];
    plaza_bone_pose goal = bone_of(ragdoll, limb),
                    next = pose_within(&bone->animated_model, &ragdoll->bones[limb->bone].animated_model);
    plaza_quat lacking = quat_mul(goal.rotation, quat_inverse(quat_mul(model.rotation, next.rotation)));
    model.rotation = quat_mul(quat_lerp(quat_identity(), lacking, 1 / (float)(bone->between + 1)), model.rotation);
    plaza_vec3 aim = pose_vector(&model, next.position), way = vec3_sub(goal.position, model.position);
    if (vec3_length(aim) > 0.01F * ragdoll->layout.size / ragdoll->scale) {
        model.rotation = quat_mul(quat_between(vec3_unit(aim), vec3_unit(way)), model.rotation);
    }
    return model;
}

void plaza_ragdoll_blend(plaza_ragdoll *ragdoll, float weight) {
    for (uint32_t i = 0; i < ragdoll->bone_count; i++) {
        plaza_ragdoll_bone *bone = &ragdoll->bones[ragdoll->order[i]];
        const plaza_bone_pose *parent = OF_PARENT(ragdoll, bone, physical_model);
        bone->shown = bone->animated;
        if (weight > 0) bone->physical_model = pose_compose(parent, &bone->animated);
        if (weight > 0 && bone->limb < PLAZA_LIMBS && ragdoll->limbs[bone->limb].is_present) {
            bone->physical_model = bone->between ? interpolate(ragdoll, bone, bone->physical_model)
                                                 : bone_of(ragdoll, &ragdoll->limbs[bone->limb]);
            plaza_bone_pose physical = pose_within(parent, &bone->physical_model);
            bone->shown.position = vec3_lerp(bone->animated.position, physical.position, weight);
            bone->shown.rotation = quat_lerp(bone->animated.rotation, physical.rotation, weight);
        }
        bone->shown_model = pose_compose(OF_PARENT(ragdoll, bone, shown_model), &bone->shown);
    }
}
