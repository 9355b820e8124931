/* The public functions that add, read and drive a joint. */
#include <assert.h>

#include "sim/dynamics/body.h"
#include "sim/dynamics/islands.h"
#include "sim/dynamics/joints.h"

static_assert(sizeof(plaza_joint_def) == 160 && sizeof(plaza_joint_state) == 44, "bindings depend on these layouts");

#define FARTHEST 1e5F

static const plaza_joint_def defaults = {.size = sizeof defaults,
                                         .frames = {{.w = 1}, {.w = 1}},
                                         .low = -INFINITY,
                                         .high = INFINITY,
                                         .swing = INFINITY,
                                         .break_force = INFINITY,
                                         .break_torque = INFINITY};

void plaza_joint_def_defaults(plaza_joint_def *def, uint32_t size, plaza_vec3 anchor, plaza_vec3 axis) {
    plaza_joint_def placed = defaults;
    placed.anchors[0] = placed.anchors[1] = anchor;
    placed.frames[0] = placed.frames[1] = quat_between(vec3(1, 0, 0), vec3_is_finite(axis) ? vec3_unit(axis) : axis);
    plaza_config_give(def, size, &placed, sizeof placed);
}

static plaza_status check_drive(const plaza_drive *drive, plaza_error *error) {
    const plaza_allowed ranges[] = {{"drive.stiffness", drive->stiffness, 0, 1e15F},
                                    {"drive.damping", drive->damping, 0, 1e15F},
                                    {"drive.max_force", drive->max_force, 0, INFINITY},
                                    {"drive.target", drive->target, -FARTHEST, FARTHEST},
                                    {"drive.speed", drive->speed, -PLAZA_MAX_SPEED, PLAZA_MAX_SPEED},
                                    {"the length of drive.rotation", quat_length(drive->rotation), 0, 1e6F},
                                    {"the length of drive.spin", vec3_length(drive->spin), 0, PLAZA_MAX_SPEED}};
    return plaza_check_ranges(ranges, PLAZA_COUNT(ranges), PLAZA_ERR_ARGUMENT, error);
}

static plaza_status check_def(const plaza_dynamics *dynamics, const plaza_joint_def *def, plaza_error *error) {
    bool turns = def->type == PLAZA_JOINT_BALL || def->type == PLAZA_JOINT_HINGE;
    float most = turns ? PLAZA_PI : FARTHEST, least = def->type == PLAZA_JOINT_DISTANCE ? 0 : -most;
    const plaza_allowed ranges[] = {
        {"type", (float)def->type, 0, PLAZA_JOINT_DISTANCE},   {"low", def->low, -INFINITY, most},
        {"high", def->high, fmaxf(def->low, least), INFINITY}, {"swing", def->swing, 0, INFINITY},
        {"break_force", def->break_force, 0, INFINITY},        {"break_torque", def->break_torque, 0, INFINITY}};
    plaza_status status = plaza_check_ranges(ranges, PLAZA_COUNT(ranges), PLAZA_ERR_ARGUMENT, error);
    for (int side = 0; status == PLAZA_OK && side < 2; side++) {
        status = plaza_check_pose(dynamics, def->anchors[side], def->frames[side], error);
        if (status != PLAZA_OK) plaza_error_prefix(error, side ? "the second frame" : "the first frame");
    }
    return status == PLAZA_OK ? check_drive(&def->drive, error) : status;
}

static plaza_status find_bodies(const plaza_dynamics *dynamics, const plaza_joint_def *def, plaza_body *bodies[2],
                                plaza_error *error) {
    bool moves = false;
    for (int side = 0; side < 2; side++) {
        plaza_status status =
            def->bodies[side] ? plaza_body_look_up(dynamics, def->bodies[side], &bodies[side], error) : PLAZA_OK;
        if (status != PLAZA_OK) return status;
        moves |= bodies[side] && bodies[side]->type == PLAZA_BODY_DYNAMIC;
    }
    if (moves && bodies[0] != bodies[1]) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT,
                      "a joint needs two different bodies, or a body and the world, and one must be dynamic");
}

static plaza_joint_link *take_joint(plaza_dynamics *dynamics) {
    bool reuses = dynamics->joint_count++ < dynamics->joints_used;
    uint32_t number = reuses ? dynamics->free_joint : dynamics->joints_used++;
    plaza_joint_link *joint = &dynamics->joints[number];
    if (reuses) dynamics->free_joint = joint->next_ends[0];
    if (++joint->generation == 0) joint->generation = 1;
    joint->id = (uint64_t)joint->generation << 32 | number;
    return joint;
}

static void attach(plaza_dynamics *dynamics, plaza_joint_link *joint, uint32_t side, plaza_body *body,
                   const plaza_joint_def *def) {
    joint->bodies[side] = body ? plaza_body_number(dynamics, body) : PLAZA_NO_BODY;
    joint->anchors[side] = def->anchors[side];
    joint->frames[side] = quat_unit(def->frames[side]);
    if (!body) return;
    plaza_quat undo = quat_inverse(body->now.rotation);
    plaza_vec3 arm = vec3_sub(vec3_sub(def->anchors[side], body->now.center), body->now.remainder);
    joint->anchors[side] = vec3_add(quat_rotate(undo, arm), body->now.bulk.center);
    joint->frames[side] = quat_mul(undo, joint->frames[side]);
    joint->next_ends[side] = body->first_joint_end;
    body->first_joint_end = 1 + 2 * (uint32_t)joint->id + side;
}

static void set_drive(plaza_joint_link *joint, const plaza_drive *drive) {
    joint->constraint.drive = *drive;
    joint->constraint.drive.rotation = quat_unit(drive->rotation);
}

plaza_status plaza_joint_add(plaza_dynamics *dynamics, const plaza_joint_def *def, plaza_joint_id *id,
                             plaza_error *error) {
    plaza_joint_def whole = defaults;
    plaza_body *bodies[2] = {0};
    plaza_status status = plaza_config_take(&whole, sizeof whole, def, "plaza_joint_def_defaults", error);
    if (status == PLAZA_OK) status = check_def(dynamics, &whole, error);
    if (status == PLAZA_OK) status = find_bodies(dynamics, &whole, bodies, error);
    if (status != PLAZA_OK) return status;
    if (dynamics->joint_count == dynamics->config.max_joints) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "there is no room for another joint: max_joints is %u",
                          dynamics->config.max_joints);
    }
    bool is_driven = whole.drive.stiffness > 0 || whole.drive.damping > 0 || whole.drive.max_force > 0;
    if (whole.type == PLAZA_JOINT_DISTANCE && !is_driven && isinf(whole.low) && isinf(whole.high)) {
        whole.low = whole.high = vec3_distance(whole.anchors[0], whole.anchors[1]);
    }
    plaza_joint_link *joint = take_joint(dynamics);
    for (uint32_t side = 0; side < 2; side++) attach(dynamics, joint, side, bodies[side], &whole);
    joint->break_force = whole.break_force;
    joint->break_torque = whole.break_torque;
    joint->collides = whole.collides != 0;
    joint->user = whole.user;
    joint->constraint = (plaza_joint_constraint){whole.type, whole.low, whole.high, .swing = whole.swing};
    set_drive(joint, &whole.drive);
    plaza_joint_unsettle(dynamics, joint);
    if (id) *id = joint->id;
    return PLAZA_OK;
}

static plaza_status refuse_stale(plaza_joint_id id, plaza_error *error) {
    return PLAZA_FAIL(error, PLAZA_ERR_STALE_ID, "there is no joint %#llx", (unsigned long long)id);
}

plaza_status plaza_joint_remove(plaza_dynamics *dynamics, plaza_joint_id id, plaza_error *error) {
    plaza_joint_link *joint = plaza_joint_find(dynamics, id);
    if (!joint) return refuse_stale(id, error);
    plaza_joint_destroy(dynamics, joint);
    return PLAZA_OK;
}

plaza_status plaza_joint_set_drive(plaza_dynamics *dynamics, plaza_joint_id id, const plaza_drive *drive,
                                   plaza_error *error) {
    plaza_joint_link *joint = plaza_joint_find(dynamics, id);
    if (!joint) return refuse_stale(id, error);
    plaza_status status = check_drive(drive, error);
    if (status != PLAZA_OK) return status;
    plaza_drive before = joint->constraint.drive, *after = &joint->constraint.drive;
    set_drive(joint, drive);
    /* A host that gives the same drive in every frame still lets the bodies sleep. */
    if (plaza_hash(&before, sizeof before) == plaza_hash(after, sizeof before)) return PLAZA_OK;
    for (int side = 0; side < 2; side++) {
        if (joint->bodies[side] != PLAZA_NO_BODY) plaza_island_wake(dynamics, &dynamics->bodies[joint->bodies[side]]);
    }
    return PLAZA_OK;
}

static float coordinate_of(uint32_t type, plaza_vec3 apart, plaza_vec3 axis, plaza_quat within) {
    switch (type) {
    case PLAZA_JOINT_SLIDER: return vec3_dot(apart, axis);
    case PLAZA_JOINT_DISTANCE: return vec3_length(apart);
    default: return 2 * plaza_atan2(within.x, within.w);
    }
}

int32_t plaza_joint_get(const plaza_dynamics *dynamics, plaza_joint_id id, plaza_joint_state *state, uint32_t size) {
    const plaza_joint_link *joint = plaza_joint_find(dynamics, id);
    if (!joint) return 0;
    plaza_joint_state whole = {
        .force = joint->constraint.force, .torque = joint->constraint.torque, .broken = joint->is_broken};
    plaza_quat frames[2];
    for (int side = 0; side < 2; side++) {
        const plaza_body *body = joint->bodies[side] == PLAZA_NO_BODY ? NULL : &dynamics->bodies[joint->bodies[side]];
        whole.anchors[side] =
            body ? transform_point(&body->slot->collider.transform, joint->anchors[side]) : joint->anchors[side];
        frames[side] = body ? quat_mul(body->now.rotation, joint->frames[side]) : joint->frames[side];
    }
    plaza_quat within = quat_beside(quat_mul(quat_inverse(frames[0]), frames[1]), quat_identity());
    whole.coordinate = coordinate_of(joint->constraint.type, vec3_sub(whole.anchors[1], whole.anchors[0]),
                                     quat_rotate(frames[0], vec3(1, 0, 0)), within);
    whole.swing = 2 * plaza_atan2(sqrtf(within.y * within.y + within.z * within.z),
                                  sqrtf(within.x * within.x + within.w * within.w));
    plaza_copy_struct(state, size, &whole, sizeof whole);
    return 1;
}
