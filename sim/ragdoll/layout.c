#include "sim/ragdoll/layout.h"

#include "sim/base/rigid.h"
#include "sim/base/status.h"

#define ANKLE_TO_HEAD 1.48F /* Of a person of 1.75 m. */
#define FRICTION 0.002F     /* The torque that turns a limp joint, over its stiffness. */

typedef struct anatomy {
    uint32_t parent, end; /* An arm or a leg reaches from its own bone to that of `end`. */
    float mass;           /* Its share. */
    float radius, beyond; /* For a size of 1. `beyond` is for the hand or the foot. */
    float stiffness;      /* In N m for a radian, over the whole mass and the size. */
    float swing, twist;   /* A hinge has no swing, and bends from straight to `twist`. */
    plaza_vec3 middle;    /* The middle of a ball's cone: outward, upward and forward. */
} anatomy;

#define ARM(side)                                                                                                      \
    {PLAZA_HUMAN_CHEST, PLAZA_HUMAN_##side##_LOWER_ARM, 0.035F, 0.045F, 0, 2.5F, 1.65F, 1.4F, {1, -0.3F, 0.45F}}, {    \
        PLAZA_HUMAN_##side##_UPPER_ARM, PLAZA_HUMAN_##side##_HAND, 0.025F, 0.04F, 0.1F, 1, .twist = 2.5F               \
    }
#define LEG(side)                                                                                                      \
    {PLAZA_HUMAN_HIPS, PLAZA_HUMAN_##side##_LOWER_LEG, 0.11F, 0.075F, 0, 20, 1.15F, 0.6F, {0.25F, -1, 0.6F}}, {        \
        PLAZA_HUMAN_##side##_UPPER_LEG, PLAZA_HUMAN_##side##_FOOT, 0.065F, 0.055F, 0.07F, 16, .twist = 2.4F            \
    }

static const anatomy anatomies[PLAZA_LIMBS] = {{.mass = 0.15F, .radius = 0.11F},
                                               {PLAZA_HUMAN_HIPS, 0, 0.13F, 0.1F, 0, 20, 0.5F, 0.4F, {0, 1, 0.15F}},
                                               {PLAZA_HUMAN_SPINE, 0, 0.18F, 0.115F, 0, 14, 0.5F, 0.4F, {0, 1, 0.15F}},
                                               {PLAZA_HUMAN_CHEST, 0, 0.07F, 0.1F, 0, 1.5F, 0.75F, 1, {0, 1, 0.1F}},
                                               ARM(LEFT),
                                               ARM(RIGHT),
                                               LEG(LEFT),
                                               LEG(RIGHT)};

/* What the whole skeleton says. */
typedef struct build {
    const plaza_vec3 *bones;
    plaza_vec3 left, up, forward, hips, shoulders; /* The last two are midway between the legs, and between the arms. */
    float size, hip_width, shoulder_width;
} build;

static void set_capsule(plaza_limb_layout *limb, plaza_vec3 center, plaza_vec3 direction, float radius, float height) {
    limb->center = center;
    limb->rotation = quat_between(vec3(0, 1, 0), direction);
    limb->radius = radius;
    limb->height = fmaxf(height, 2 * radius);
    /* A true limb turns so easily about its length that its joints would need many more passes. */
    float across = limb->mass * (limb->height * limb->height / 12 + radius * radius / 4);
    limb->inertia = vec3(across, fmaxf(across / 2, 0.4F * limb->mass * radius * radius), across);
}

/* Three capsules lie across the trunk. They are spaced evenly, since rigs differ much in where they put the spine. */
static plaza_vec3 shape_trunk(const build *whole, uint32_t index, plaza_limb_layout *limb) {
    float rise = 0.08F + 0.39F * (float)index, length = vec3_distance(whole->hips, whole->shoulders);
    float width = fminf(0.32F * whole->size, whole->shoulder_width - 0.1F * whole->size);
    float radius = fminf(anatomies[index].radius * whole->size, 0.3F * length);
    set_capsule(limb, vec3_lerp(whole->hips, whole->shoulders, rise), whole->left, radius, width);
    return whole->up;
}

static plaza_vec3 shape_head(const build *whole, plaza_limb_layout *limb) {
    float radius = anatomies[PLAZA_HUMAN_HEAD].radius * whole->size;
    set_capsule(limb, vec3_add_scaled(whole->bones[PLAZA_HUMAN_HEAD], whole->up, 0.7F * radius), whole->up, radius,
                2.3F * radius);
    return whole->up;
}

static plaza_vec3 shape_arm_or_leg(const build *whole, uint32_t index, plaza_limb_layout *limb) {
    const anatomy *part = &anatomies[index];
    plaza_vec3 way = vec3_sub(whole->bones[part->end], whole->bones[index]), direction = vec3_unit(way);
    float length = vec3_length(way) + part->beyond * whole->size, radius = part->radius * whole->size;
    if (index >= PLAZA_HUMAN_LEFT_UPPER_LEG) radius = plaza_clampf(0.45F * whole->hip_width, radius / 2, radius);
    set_capsule(limb, vec3_add_scaled(whole->bones[index], direction, length / 2), direction, radius, length);
    return direction;
}

static void set_ball(const build *whole, uint32_t index, plaza_vec3 direction, plaza_joint_def *joint) {
    const anatomy *part = &anatomies[index];
    plaza_vec3 anchor = whole->bones[index];
    if (index == PLAZA_HUMAN_HEAD) anchor = vec3_lerp(anchor, whole->shoulders, 0.5F);
    float side = vec3_dot(vec3_sub(anchor, whole->hips), whole->left) < 0 ? -1 : 1;
    plaza_vec3 middle =
        vec3_add_scaled(vec3_add_scaled(vec3_scale(whole->left, side * part->middle.x), whole->up, part->middle.y),
                        whole->forward, part->middle.z);
    plaza_joint_def_defaults(joint, sizeof *joint, anchor, direction);
    joint->type = PLAZA_JOINT_BALL;
    joint->frames[0] = quat_mul(quat_between(direction, vec3_unit(middle)), joint->frames[1]);
    joint->swing = part->swing;
    joint->low = -part->twist;
    joint->high = part->twist;
}

/* An elbow bends forward and a knee back, and either may be bent at rest. */
static void set_hinge(const build *whole, uint32_t index, plaza_vec3 direction, plaza_joint_def *joint) {
    plaza_vec3 upper = vec3_unit(vec3_sub(whole->bones[index], whole->bones[anatomies[index].parent]));
    plaza_vec3 toward = vec3_scale(whole->forward, index < PLAZA_HUMAN_LEFT_UPPER_LEG ? 1 : -1);
    plaza_vec3 axis = vec3_cross(upper, vec3_across(upper, toward));
    float bent = fmaxf(plaza_atan2(vec3_dot(vec3_cross(upper, direction), axis), vec3_dot(upper, direction)), 0);
    plaza_joint_def_defaults(joint, sizeof *joint, whole->bones[index], axis);
    joint->type = PLAZA_JOINT_HINGE;
    joint->low = -bent;
    joint->high = fmaxf(anatomies[index].twist - bent, 0);
}

plaza_drive plaza_limb_drive(const plaza_limb_layout *limb, float size, float strength) {
    float stiffness = strength * limb->stiffness;
    return (plaza_drive){.stiffness = stiffness,
                         .damping = 0.06F * sqrtf(size) * stiffness,
                         .max_force = fmaxf(0.3F * stiffness, FRICTION * limb->stiffness)};
}

static plaza_status check_build(const build *whole, plaza_error *error) {
    float least = 1e-3F * whole->size;
    if (!(whole->size >= 0.02F && whole->size <= 100)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "a ragdoll is 0.035 to 175 m tall, and this skeleton is %g",
                          1.75F * whole->size);
    }
    if (whole->hip_width < least || vec3_distance(whole->hips, whole->shoulders) < least) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the skeleton's legs start in one place, or where its arms do");
    }
    for (uint32_t i = PLAZA_HUMAN_LEFT_UPPER_ARM; i < PLAZA_LIMBS; i++) {
        if (vec3_distance(whole->bones[i], whole->bones[anatomies[i].end]) >= least) continue;
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the bone %s has no length", plaza_human_bone_name(i));
    }
    return PLAZA_OK;
}

plaza_status plaza_ragdoll_lay_out(const plaza_vec3 bones[PLAZA_HUMAN_BONES], float mass, plaza_ragdoll_layout *layout,
                                   plaza_error *error) {
    plaza_vec3 ankles = vec3_lerp(bones[PLAZA_HUMAN_LEFT_FOOT], bones[PLAZA_HUMAN_RIGHT_FOOT], 0.5F);
    plaza_vec3 across = vec3_sub(bones[PLAZA_HUMAN_LEFT_UPPER_LEG], bones[PLAZA_HUMAN_RIGHT_UPPER_LEG]);
    build whole = {bones,
                   .up = vec3_unit(vec3_sub(bones[PLAZA_HUMAN_HEAD], ankles)),
                   .hips = vec3_add_scaled(bones[PLAZA_HUMAN_RIGHT_UPPER_LEG], across, 0.5F),
                   .shoulders = vec3_lerp(bones[PLAZA_HUMAN_LEFT_UPPER_ARM], bones[PLAZA_HUMAN_RIGHT_UPPER_ARM], 0.5F),
                   .size = vec3_distance(bones[PLAZA_HUMAN_HEAD], ankles) / ANKLE_TO_HEAD,
                   .hip_width = vec3_length(across),
                   .shoulder_width =
                       vec3_distance(bones[PLAZA_HUMAN_LEFT_UPPER_ARM], bones[PLAZA_HUMAN_RIGHT_UPPER_ARM])};
    plaza_status status = check_build(&whole, error);
    if (status != PLAZA_OK) return status;
    whole.left = vec3_across(whole.up, across);
    whole.forward = vec3_cross(whole.left, whole.up);
    if (mass == 0) mass = 70 * whole.size * whole.size * whole.size;
    *layout = (plaza_ragdoll_layout){.up = whole.up, .forward = whole.forward, .size = whole.size};
    for (uint32_t i = 0; i < PLAZA_LIMBS; i++) {
        plaza_limb_layout *limb = &layout->limbs[i];
        *limb = (plaza_limb_layout){anatomies[i].parent, .mass = mass * anatomies[i].mass,
                                    .stiffness = mass * whole.size * anatomies[i].stiffness};
        plaza_vec3 direction;
        if (i < PLAZA_HUMAN_HEAD) {
            direction = shape_trunk(&whole, i, limb);
        } else {
            direction = i == PLAZA_HUMAN_HEAD ? shape_head(&whole, limb) : shape_arm_or_leg(&whole, i, limb);
        }
        if (i == PLAZA_HUMAN_HIPS) continue;
        (anatomies[i].swing > 0 ? set_ball : set_hinge)(&whole, i, direction, &limb->joint);
        limb->joint.drive = plaza_limb_drive(limb, whole.size, 0);
    }
    return PLAZA_OK;
}
