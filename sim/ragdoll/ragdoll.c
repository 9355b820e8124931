/* Falling, being driven and getting up. A ragdoll has fallen while any of its bodies is enabled, so restoring the
 * dynamics restores that too. */
#include "sim/ragdoll/ragdoll.h"

#include "sim/dynamics/body.h"

#define MOST_SPEED 50.0F /* Of a limb that the animation hands over, so that a skipped frame does not fling it. */
#define MOST_SPIN 30.0F

static bool has_fallen(const plaza_ragdoll *ragdoll) {
    for (const plaza_limb *limb = ragdoll->limbs; limb < ragdoll->limbs + PLAZA_LIMBS; limb++) {
        const plaza_body *body = plaza_body_find(ragdoll->dynamics, limb->body);
        if (body && plaza_body_is_enabled(body)) return true;
    }
    return false;
}

static float weight_of(const plaza_ragdoll *ragdoll) {
    if (has_fallen(ragdoll)) return 1;
    float left = ragdoll->rise_left > 0 ? ragdoll->rise_left / ragdoll->rise_seconds : 0;
    return left * left * (3 - 2 * left);
}

/* A limb that was crushed or lost goes back to its animation, with those beyond it. */
static void look_at_bodies(plaza_ragdoll *ragdoll) {
    for (uint32_t i = 0; i < PLAZA_LIMBS; i++) {
        plaza_limb *limb = &ragdoll->limbs[i];
        const plaza_body *body = plaza_body_find(ragdoll->dynamics, limb->body);
        uint32_t parent = ragdoll->layout.limbs[i].parent;
        if (body) limb->pose = (plaza_bone_pose){body->now.center, body->now.rotation, 1};
        limb->is_present =
            i == PLAZA_HUMAN_HIPS || (body && plaza_body_is_enabled(body) && ragdoll->limbs[parent].is_present);
    }
}

static void show(plaza_ragdoll *ragdoll) {
    if (has_fallen(ragdoll)) look_at_bodies(ragdoll);
    plaza_ragdoll_blend(ragdoll, weight_of(ragdoll));
}

static plaza_quat animated_frame(const plaza_ragdoll *ragdoll, const plaza_limb *limb, plaza_quat frame) {
    return quat_mul(quat_mul(ragdoll->bones[limb->bone].animated_model.rotation, limb->offset.rotation), frame);
}

static void drive_joints(plaza_ragdoll *ragdoll) {
    for (uint32_t i = 1; i < PLAZA_LIMBS; i++) {
        const plaza_limb_layout *layout = &ragdoll->layout.limbs[i];
        const plaza_limb *limb = &ragdoll->limbs[i];
        plaza_drive drive = plaza_limb_drive(layout, ragdoll->layout.size, limb->strength);
        if (limb->strength > 0) {
            plaza_quat parent = animated_frame(ragdoll, &ragdoll->limbs[layout->parent], limb->frames[0]);
            drive.rotation = quat_beside(quat_mul(quat_inverse(parent), animated_frame(ragdoll, limb, limb->frames[1])),
                                         quat_identity());
            drive.target = plaza_clampf(2 * plaza_atan2(drive.rotation.x, drive.rotation.w), layout->joint.low,
                                        layout->joint.high);
        }
        plaza_joint_set_drive(ragdoll->dynamics, limb->joint, &drive, NULL);
    }
}

static plaza_status check_animation(const plaza_ragdoll *ragdoll, const plaza_bone_pose *place,
                                    const plaza_bone_pose *poses, uint32_t count, float seconds, plaza_error *error) {
    const plaza_allowed ranges[] = {
        {"seconds", seconds, 0, 1e6F},
        {"count", (float)count, 0, (float)ragdoll->bone_count},
        {"the place's scale", place->scale, 0.999F * ragdoll->scale, 1.001F * ragdoll->scale}};
    plaza_status status = plaza_check_ranges(ranges, PLAZA_COUNT(ranges), PLAZA_ERR_ARGUMENT, error);
    if (status == PLAZA_OK) status = plaza_check_pose(ragdoll->dynamics, place->position, place->rotation, error);
    for (uint32_t i = 0; status == PLAZA_OK && i < count; i++) {
        if (!pose_is_sound(&poses[i])) {
            status = PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the pose of bone %u is not finite, or is vast", i);
        }
    }
    return status;
}

plaza_status plaza_ragdoll_animate(plaza_ragdoll *ragdoll, const plaza_bone_pose *place, const plaza_bone_pose *poses,
                                   uint32_t count, float seconds, plaza_error *error) {
    plaza_status status = check_animation(ragdoll, place, poses, count, seconds, error);
    if (status != PLAZA_OK) return status;
    ragdoll->place = (plaza_bone_pose){place->position, quat_unit(place->rotation), ragdoll->scale};
    for (uint32_t i = 0; i < count; i++) {
        ragdoll->bones[i].animated = (plaza_bone_pose){poses[i].position, quat_unit(poses[i].rotation), poses[i].scale};
    }
    ragdoll->rise_left = fmaxf(ragdoll->rise_left - seconds, 0);
    plaza_ragdoll_compose(ragdoll);
    show(ragdoll);
    float rate = ragdoll->is_animated && seconds > 1e-6F ? 1 / seconds : 0;
    for (plaza_limb *limb = ragdoll->limbs; limb < ragdoll->limbs + PLAZA_LIMBS; limb++) {
        plaza_bone_pose shown = plaza_limb_pose(limb, &ragdoll->place, &ragdoll->bones[limb->bone].shown_model);
        limb->velocity = vec3_limit(vec3_scale(vec3_sub(shown.position, limb->shown.position), rate), MOST_SPEED);
        limb->spin = vec3_limit(
            vec3_scale(quat_angle(quat_mul(shown.rotation, quat_inverse(limb->shown.rotation))), rate), MOST_SPIN);
        limb->shown = shown;
    }
    ragdoll->is_animated = true;
    if (has_fallen(ragdoll)) drive_joints(ragdoll);
    return PLAZA_OK;
}

plaza_status plaza_ragdoll_fall(plaza_ragdoll *ragdoll, plaza_error *error) {
    plaza_dynamics *dynamics = ragdoll->dynamics;
    plaza_body *bodies[PLAZA_LIMBS];
    if (!ragdoll->is_animated) {
        return PLAZA_FAIL(error, PLAZA_ERR_STATE, "the ragdoll has no place until plaza_ragdoll_animate gives it one");
    }
    if (has_fallen(ragdoll)) return PLAZA_OK;
    for (uint32_t i = 0; i < PLAZA_LIMBS; i++) {
        const plaza_limb *limb = &ragdoll->limbs[i];
        plaza_status status = plaza_body_look_up(dynamics, limb->body, &bodies[i], error);
        if (status == PLAZA_OK) status = plaza_check_pose(dynamics, limb->shown.position, limb->shown.rotation, error);
        if (status == PLAZA_OK) status = plaza_check_velocity(limb->velocity, limb->spin, error);
        if (status != PLAZA_OK) return status;
    }
    for (uint32_t i = 0; i < PLAZA_LIMBS; i++) {
        const plaza_limb *limb = &ragdoll->limbs[i];
        plaza_body_place(bodies[i], limb->shown.position, limb->shown.rotation);
        plaza_body_give_velocity(dynamics, bodies[i], limb->velocity, limb->spin);
        plaza_body_enable(dynamics, bodies[i], true);
    }
    ragdoll->rise_left = 0;
    drive_joints(ragdoll);
    return PLAZA_OK;
}

plaza_status plaza_ragdoll_set_strength(plaza_ragdoll *ragdoll, uint32_t limbs, float strength, plaza_error *error) {
    plaza_status status =
        plaza_check_ranges(&(plaza_allowed){"strength", strength, 0, 1}, 1, PLAZA_ERR_ARGUMENT, error);
    if (status != PLAZA_OK) return status;
    for (uint32_t i = 0; i < PLAZA_LIMBS; i++) {
        if (limbs >> i & 1) ragdoll->limbs[i].strength = strength;
    }
    if (has_fallen(ragdoll)) drive_joints(ragdoll);
    return PLAZA_OK;
}

plaza_status plaza_ragdoll_follow(plaza_ragdoll *ragdoll, plaza_vec3 root, plaza_error *error) {
    const float slack = 0.25F * ragdoll->scale, catch_up_seconds = 0.08F, fastest = 30;
    plaza_dynamics *dynamics = ragdoll->dynamics;
    plaza_status status = plaza_check_pose(dynamics, root, quat_identity(), error);
    if (status != PLAZA_OK || !has_fallen(ragdoll)) return status;
    plaza_body_state limbs[PLAZA_LIMBS];
    plaza_vec3 momentum = {0};
    float mass = 0;
    for (uint32_t i = 0; i < PLAZA_LIMBS; i++) {
        if (!plaza_body_get(dynamics, ragdoll->limbs[i].body, &limbs[i], sizeof *limbs)) {
            return PLAZA_FAIL(error, PLAZA_ERR_STATE, "a limb of the ragdoll has been removed");
        }
        momentum = vec3_add_scaled(momentum, limbs[i].velocity, limbs[i].mass);
        mass += limbs[i].mass;
    }
    plaza_vec3 way = vec3_sub(root, limbs[PLAZA_HUMAN_HIPS].center);
    float distance = vec3_length(way);
    if (distance <= slack) return PLAZA_OK;
    /* All limbs get the same change, so they go on flailing about one another. */
    plaza_vec3 wanted = vec3_scale(way, fminf((distance - slack / 2) / catch_up_seconds, fastest) / distance);
    plaza_vec3 change = vec3_add_scaled(wanted, momentum, -1 / mass);
    for (uint32_t i = 0; i < PLAZA_LIMBS && status == PLAZA_OK; i++) {
        status = plaza_body_set_velocity(dynamics, ragdoll->limbs[i].body, vec3_add(limbs[i].velocity, change),
                                         limbs[i].spin, error);
    }
    return status;
}

plaza_status plaza_ragdoll_get_up(plaza_ragdoll *ragdoll, float seconds, plaza_error *error) {
    plaza_status status =
        plaza_check_ranges(&(plaza_allowed){"seconds", seconds, 0, 1e6F}, 1, PLAZA_ERR_ARGUMENT, error);
    if (status != PLAZA_OK || !has_fallen(ragdoll)) return status;
    look_at_bodies(ragdoll);
    for (uint32_t i = 0; i < PLAZA_LIMBS; i++) {
        plaza_body_set_enabled(ragdoll->dynamics, ragdoll->limbs[i].body, 0, NULL);
    }
    ragdoll->rise_left = ragdoll->rise_seconds = seconds;
    return PLAZA_OK;
}

uint32_t plaza_ragdoll_get_pose(plaza_ragdoll *ragdoll, plaza_bone_pose *poses, uint32_t capacity) {
    if (capacity < ragdoll->bone_count) return ragdoll->bone_count;
    show(ragdoll);
    for (uint32_t i = 0; i < ragdoll->bone_count; i++) poses[i] = ragdoll->bones[i].shown;
    return ragdoll->bone_count;
}

static plaza_bone_pose pose_of(const plaza_ragdoll *ragdoll, uint32_t limb) {
    const plaza_body *body = plaza_body_find(ragdoll->dynamics, ragdoll->limbs[limb].body);
    return body && plaza_body_is_enabled(body) ? (plaza_bone_pose){body->now.center, body->now.rotation, 1}
                                               : ragdoll->limbs[limb].shown;
}

void plaza_ragdoll_get(const plaza_ragdoll *ragdoll, plaza_ragdoll_state *state, uint32_t size) {
    const plaza_ragdoll_layout *layout = &ragdoll->layout;
    plaza_bone_pose hips = pose_of(ragdoll, PLAZA_HUMAN_HIPS);
    plaza_ragdoll_state whole = {.weight = weight_of(ragdoll), .position = hips.position};
    for (uint32_t i = 0; i < PLAZA_LIMBS; i++) {
        plaza_bone_pose pose = pose_of(ragdoll, i);
        const plaza_limb_layout *limb = &layout->limbs[i];
        float drop = limb->radius + fabsf(quat_rotate(pose.rotation, vec3(0, limb->height / 2 - limb->radius, 0)).y);
        whole.bodies[i] = ragdoll->limbs[i].body;
        whole.joints[i] = ragdoll->limbs[i].joint;
        whole.position.y = fminf(whole.position.y, pose.position.y - drop);
    }
    /* From its back it sits up toward its feet, and from its front it rises toward its head. */
    plaza_quat turn = quat_mul(hips.rotation, quat_inverse(layout->limbs[PLAZA_HUMAN_HIPS].rotation));
    plaza_vec3 up = quat_rotate(turn, layout->up), forward = quat_rotate(turn, layout->forward);
    plaza_vec3 facing = vec3_add_scaled(forward, up, -forward.y);
    whole.yaw = plaza_wrap_angle(plaza_atan2(facing.x, facing.z) - plaza_atan2(layout->forward.x, layout->forward.z));
    whole.face_up = forward.y > 0;
    plaza_copy_struct(state, size, &whole, sizeof whole);
}
