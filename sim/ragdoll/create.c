/* Builds a ragdoll from a rig. */
#include <assert.h>

#include "sim/dynamics/body.h"
#include "sim/ragdoll/ragdoll.h"

static_assert(sizeof(plaza_ragdoll_def) == 40 && sizeof(plaza_ragdoll_state) == 216,
              "bindings depend on these layouts");

static const plaza_ragdoll_def defaults = {
    .size = sizeof defaults, .scale = 1, .material.friction = PLAZA_DEFAULT_FRICTION};

void plaza_ragdoll_def_defaults(plaza_ragdoll_def *def, uint32_t size) {
    plaza_config_give(def, size, &defaults, sizeof defaults);
}

/* Each bone that is not yet in the order brings in its ancestors first. `between` marks those that are in. */
static plaza_status read_skeleton(plaza_ragdoll *self, const plaza_rig *rig, plaza_error *error) {
    plaza_ragdoll_bone *bones = self->bones;
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->bone_count; i++) plaza_rig_get_bone(rig, i, &bones[i].parent, &bones[i].animated);
    for (uint32_t i = 0; i < self->bone_count; i++) {
        uint32_t depth = 0, bone = i;
        for (; bone < self->bone_count && !bones[bone].between && count + depth < self->bone_count;
             bone = bones[bone].parent) {
            depth++;
        }
        if (bone != PLAZA_RIG_NONE && (bone >= self->bone_count || !bones[bone].between)) {
            return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "bone %u is its own ancestor, or has one that is missing", i);
        }
        count += depth;
        bone = i;
        for (uint32_t at = count; depth-- > 0; bone = bones[bone].parent) {
            self->order[--at] = bone;
            bones[bone].between = 1;
        }
    }
    for (plaza_ragdoll_bone *bone = bones; bone < bones + self->bone_count; bone++) {
        bone->animated.rotation = quat_unit(bone->animated.rotation);
        bone->limb = PLAZA_LIMBS;
        bone->between = 0;
    }
    plaza_ragdoll_compose(self);
    return PLAZA_OK;
}

/* `at` gets where the bones are at rest in the world. */
static plaza_status find_human_bones(plaza_ragdoll *self, const plaza_rig *rig, plaza_vec3 *at, plaza_error *error) {
    uint32_t found[PLAZA_HUMAN_BONES];
    for (uint32_t i = 0; i < PLAZA_HUMAN_BONES; i++) found[i] = plaza_rig_find_human_bone(rig, i);
    bool has_chest = found[PLAZA_HUMAN_CHEST] != PLAZA_RIG_NONE;
    if (!has_chest) found[PLAZA_HUMAN_CHEST] = found[PLAZA_HUMAN_SPINE];
    for (uint32_t i = 0; i < PLAZA_HUMAN_BONES; i++) {
        if (found[i] == PLAZA_RIG_NONE) {
            return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT,
                              "the rig has no bone for %s; plaza_rig_set_human_bone can name one",
                              plaza_human_bone_name(i));
        }
        at[i] = pose_point(&self->place, self->bones[found[i]].animated_model.position);
        if (i >= PLAZA_LIMBS) continue;
        self->limbs[i].bone = found[i];
        self->bones[found[i]].limb = i;
    }
    if (has_chest) return PLAZA_OK;
    self->limbs[PLAZA_HUMAN_SPINE].bone = found[PLAZA_HUMAN_HIPS];
    at[PLAZA_HUMAN_SPINE] = vec3_lerp(at[PLAZA_HUMAN_HIPS], at[PLAZA_HUMAN_CHEST], 0.5F);
    return PLAZA_OK;
}

/* A bone that leads to several limbs, as an upper chest does, keeps its animation. */
static void mark_bones_between(plaza_ragdoll *self) {
    for (uint32_t limb = 1; limb < PLAZA_LIMBS; limb++) {
        uint32_t next = self->bones[self->limbs[limb].bone].parent;
        if (self->bones[self->limbs[limb].bone].limb != limb) continue;
        for (uint32_t between = 1; next != PLAZA_RIG_NONE; between++) {
            plaza_ragdoll_bone *bone = &self->bones[next];
            if (bone->limb < PLAZA_LIMBS && bone->between == 0) break;
            bone->limb = bone->between ? PLAZA_LIMBS : limb;
            bone->between = between;
            next = bone->parent;
        }
    }
}

static plaza_status add_limb(plaza_ragdoll *self, uint32_t index, const plaza_ragdoll_def *def, plaza_error *error) {
    const plaza_limb_layout *layout = &self->layout.limbs[index], *parent = &self->layout.limbs[layout->parent];
    plaza_limb *limb = &self->limbs[index];
    plaza_bone_pose bone = pose_compose(&self->place, &self->bones[limb->bone].animated_model);
    limb->pose = limb->shown = (plaza_bone_pose){layout->center, layout->rotation, 1};
    limb->offset = pose_within(&bone, &limb->pose);
    plaza_body_def body;
    plaza_body_def_defaults(&body, sizeof body);
    body.user = def->user;
    body.position = layout->center;
    body.rotation = layout->rotation;
    body.material = def->material;
    body.mass = layout->mass;
    body.inertia = layout->inertia;
    body.layer = def->layer;
    body.collides_with = def->collides_with;
    body.flags = PLAZA_BODY_DISABLED;
    plaza_shape *shape = NULL;
    plaza_status status = plaza_shape_capsule(layout->radius, layout->height, &self->allocator, &shape, error);
    if (status == PLAZA_OK) status = plaza_body_add(self->dynamics, shape, &body, &limb->body, error);
    plaza_shape_release(shape);
    if (status != PLAZA_OK || index == PLAZA_HUMAN_HIPS) return status;

    plaza_joint_def joint = layout->joint;
    joint.bodies[0] = self->limbs[layout->parent].body;
    joint.bodies[1] = limb->body;
    joint.user = def->user;
    limb->frames[0] = quat_mul(quat_inverse(parent->rotation), joint.frames[0]);
    limb->frames[1] = quat_mul(quat_inverse(layout->rotation), joint.frames[1]);
    return plaza_joint_add(self->dynamics, &joint, &limb->joint, error);
}

static plaza_status build(plaza_ragdoll *self, const plaza_rig *rig, const plaza_ragdoll_def *def, plaza_error *error) {
    plaza_vec3 at[PLAZA_HUMAN_BONES];
    plaza_status status = read_skeleton(self, rig, error);
    if (status == PLAZA_OK) status = find_human_bones(self, rig, at, error);
    if (status == PLAZA_OK) status = plaza_ragdoll_lay_out(at, def->mass, &self->layout, error);
    if (status == PLAZA_OK) mark_bones_between(self);
    for (uint32_t i = 0; status == PLAZA_OK && i < PLAZA_LIMBS; i++) status = add_limb(self, i, def, error);
    return status;
}

/* The bodies are made near the origin, where floats are finest, but they must be within the dynamics' box. */
static plaza_vec3 workshop_of(const plaza_dynamics_config *config) {
    plaza_vec3 room = vec3_min(vec3_scale(vec3_sub(config->max, config->min), 0.25F), vec3_splat(200));
    return vec3_clamp(vec3(0, 0, 0), vec3_add(config->min, room), vec3_sub(config->max, room));
}

plaza_status plaza_ragdoll_create(plaza_dynamics *dynamics, const plaza_rig *rig, const plaza_ragdoll_def *def,
                                  const plaza_allocator *allocator, plaza_ragdoll **out, plaza_error *error) {
    *out = NULL;
    plaza_ragdoll_def whole = defaults;
    plaza_status status = plaza_config_take(&whole, sizeof whole, def, "plaza_ragdoll_def_defaults", error);
    const plaza_allowed ranges[] = {{"mass", whole.mass, 0, 1e6F}, {"scale", whole.scale, 1e-4F, 1e4F}};
    if (status == PLAZA_OK) status = plaza_check_ranges(ranges, PLAZA_COUNT(ranges), PLAZA_ERR_ARGUMENT, error);
    if (status == PLAZA_OK) status = plaza_check_room(dynamics, PLAZA_LIMBS, error);
    if (status != PLAZA_OK) return status;
    if (!rig) return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "a ragdoll needs a rig");
    uint32_t count = plaza_rig_count(rig, PLAZA_RIG_BONES);
    plaza_ragdoll *self = plaza_alloc(allocator, 1, sizeof *self + count * (sizeof *self->bones + sizeof *self->order));
    if (!self) return PLAZA_OUT_OF_MEMORY(error);
    self->dynamics = dynamics;
    self->allocator = plaza_allocator_copy(allocator);
    self->bone_count = count;
    self->order = (uint32_t *)(self->bones + count);
    self->scale = whole.scale;
    self->place = (plaza_bone_pose){workshop_of(&dynamics->config), quat_identity(), whole.scale};
    status = build(self, rig, &whole, error);
    if (status == PLAZA_OK) {
        *out = self;
    } else {
        plaza_ragdoll_destroy(self);
    }
    return status;
}

void plaza_ragdoll_destroy(plaza_ragdoll *ragdoll) {
    if (!ragdoll) return;
    for (uint32_t i = PLAZA_LIMBS; i-- > 0;) plaza_body_remove(ragdoll->dynamics, ragdoll->limbs[i].body, NULL);
    plaza_free(&ragdoll->allocator, ragdoll);
}
