/* A ragdoll's memory. A pose is "local" within its parent, and "model" within the rig's origin. */
#ifndef PLAZA_RAGDOLL_RAGDOLL_H
#define PLAZA_RAGDOLL_RAGDOLL_H

#include "sim/base/rigid.h"
#include "sim/ragdoll/layout.h"

typedef struct plaza_ragdoll_bone {
    uint32_t parent;
    uint32_t limb;    /* The limb that moves it, or the one that it leads to; or else PLAZA_LIMBS. */
    uint32_t between; /* For a bone that leads to a limb, how many bones on that limb's own is. */
    plaza_bone_pose animated, animated_model, physical_model, shown, shown_model;
} plaza_ragdoll_bone;

typedef struct plaza_limb {
    plaza_body_id body;
    plaza_joint_id joint;
    uint32_t bone;          /* Without a chest, the middle of the trunk goes with the hips' bone, and moves none. */
    plaza_bone_pose offset; /* The body within that bone. */
    plaza_quat frames[2];   /* Of its joint, within the parent's body and its own. */
    float strength;
    plaza_bone_pose pose; /* Of the body in the world, as it was last seen. */
    bool is_present;      /* Its body was enabled then, and so were those toward the hips. */
    /* In the world, as the last animation was shown: */
    plaza_bone_pose shown;
    plaza_vec3 velocity, spin;
} plaza_limb;

struct plaza_ragdoll {
    plaza_dynamics *dynamics;
    plaza_ragdoll_layout layout;
    plaza_limb limbs[PLAZA_LIMBS];
    plaza_bone_pose place;
    float scale;
    bool is_animated;              /* It has been given an animation. */
    float rise_seconds, rise_left; /* Of getting up. */
    plaza_allocator allocator;
    uint32_t bone_count;
    uint32_t *order; /* Every bone after its parent. */
    plaza_ragdoll_bone bones[];
};

static inline plaza_bone_pose plaza_limb_pose(const plaza_limb *limb, const plaza_bone_pose *place,
                                              const plaza_bone_pose *bone) {
    plaza_bone_pose model = pose_compose(bone, &limb->offset);
    return pose_compose(place, &model);
}

/* Works out `animated_model` from `animated`. */
void plaza_ragdoll_compose(plaza_ragdoll *ragdoll);

/* Works out `shown` and `shown_model`, with this weight of the limbs' poses. */
void plaza_ragdoll_blend(plaza_ragdoll *ragdoll, float weight);

#endif
