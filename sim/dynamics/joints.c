/* Joints during a step. */
#include "sim/dynamics/joints.h"

#include <stddef.h>

#include "sim/dynamics/body.h"
#include "sim/dynamics/events.h"
#include "sim/dynamics/islands.h"

static plaza_body *dynamic_body(const plaza_dynamics *dynamics, uint32_t number) {
    return number != PLAZA_NO_BODY && dynamics->bodies[number].type == PLAZA_BODY_DYNAMIC ? &dynamics->bodies[number]
                                                                                          : NULL;
}

void plaza_joints_link(plaza_dynamics *dynamics, const plaza_body *body) {
    FOR_EACH_JOINT_END(end, dynamics, body) {
        uint32_t other = plaza_body_across(dynamics, end);
        if (dynamic_body(dynamics, other) && plaza_joint_holds(dynamics, plaza_joint_of_end(dynamics, end))) {
            plaza_island_link(dynamics, body, other);
        }
    }
}

/* Puts one side of the joint where its body is, and returns that body's index in the solver. */
static uint32_t place_side(plaza_dynamics *dynamics, plaza_joint_link *joint, int side, dvec *center) {
    plaza_joint_constraint *constraint = &joint->constraint;
    if (joint->bodies[side] == PLAZA_NO_BODY) {
        *center = dvec_from(joint->anchors[side]);
        constraint->arms[side] = vec3(0, 0, 0);
        constraint->frames[side] = joint->frames[side];
        return PLAZA_FIXED_BODY;
    }
    plaza_body *body = &dynamics->bodies[joint->bodies[side]];
    *center = dvec_add(dvec_from(body->now.center), dvec_from(body->now.remainder));
    constraint->arms[side] = quat_rotate(body->now.rotation, vec3_sub(joint->anchors[side], body->now.bulk.center));
    constraint->frames[side] = quat_mul(body->now.rotation, joint->frames[side]);
    return body->type == PLAZA_BODY_DYNAMIC ? body->solver_index
                                            : plaza_solver_add_mover(&dynamics->solver, plaza_body_velocity(body));
}

void plaza_joints_submit(plaza_dynamics *dynamics, plaza_body *body) {
    FOR_EACH_JOINT_END(end, dynamics, body) {
        plaza_joint_link *joint = plaza_joint_of_end(dynamics, end);
        plaza_body *other = dynamic_body(dynamics, plaza_body_across(dynamics, end));
        if ((other && other < body) || !plaza_joint_holds(dynamics, joint)) continue;
        dvec centers[2];
        uint32_t a = place_side(dynamics, joint, 0, &centers[0]), b = place_side(dynamics, joint, 1, &centers[1]);
        const plaza_drive *drive = &joint->constraint.drive;
        joint->constraint.offset = dvec_round(dvec_sub(centers[1], centers[0]));
        plaza_solver_add_joint(&dynamics->solver, a, b, &joint->constraint);
        if (drive->stiffness == 0 && drive->speed == 0 && vec3_dot(drive->spin, drive->spin) == 0) continue;
        body->now.flags |= PLAZA_BODY_DRIVEN;
        if (other) other->now.flags |= PLAZA_BODY_DRIVEN;
    }
}

void plaza_joint_break(plaza_dynamics *dynamics, plaza_joint_link *joint) {
    int side = dynamic_body(dynamics, joint->bodies[1]) != NULL;
    const plaza_body *body = &dynamics->bodies[joint->bodies[side]];
    plaza_body_event *event = plaza_report(dynamics, PLAZA_JOINT_BROKE, body, joint->id, joint->user);
    event->point = transform_point(&body->slot->collider.transform, joint->anchors[side]);
    event->impulse = joint->constraint.force * dynamics->solver.step_seconds;
    joint->is_broken = true;
    plaza_joint_unsettle(dynamics, joint);
}

void plaza_joints_break_overloaded(plaza_dynamics *dynamics) {
    const plaza_coloring *solved = &dynamics->solver.joints;
    for (const plaza_colored *each = solved->list; each < solved->list + solved->count; each++) {
        plaza_joint_link *joint = (void *)((char *)each->constraint - offsetof(plaza_joint_link, constraint));
        if (joint->constraint.force > joint->break_force || joint->constraint.torque > joint->break_torque) {
            plaza_joint_break(dynamics, joint);
        }
    }
}

void plaza_joint_unsettle(plaza_dynamics *dynamics, const plaza_joint_link *joint) {
    for (int side = 0; side < 2; side++) {
        plaza_body *body = dynamic_body(dynamics, joint->bodies[side]);
        if (!body) continue;
        plaza_island_wake(dynamics, body);
        body->now.moved = INFINITY;
        body->now.obstacle_slack = 0;
    }
}

plaza_joint_link *plaza_joint_find(const plaza_dynamics *dynamics, plaza_joint_id id) {
    uint32_t number = (uint32_t)id;
    return id != 0 && number < dynamics->joints_used && dynamics->joints[number].id == id ? &dynamics->joints[number]
                                                                                          : NULL;
}

void plaza_joint_destroy(plaza_dynamics *dynamics, plaza_joint_link *joint) {
    uint32_t number = (uint32_t)joint->id;
    plaza_joint_unsettle(dynamics, joint);
    for (uint32_t side = 0; side < 2; side++) {
        if (joint->bodies[side] == PLAZA_NO_BODY) continue;
        uint32_t *link = &dynamics->bodies[joint->bodies[side]].first_joint_end;
        while (*link != 1 + 2 * number + side) link = &plaza_joint_of_end(dynamics, *link)->next_ends[(*link - 1) % 2];
        *link = joint->next_ends[side];
    }
    *joint = (plaza_joint_link){.generation = joint->generation, .next_ends = {dynamics->free_joint}};
    dynamics->free_joint = number;
    dynamics->joint_count--;
}
