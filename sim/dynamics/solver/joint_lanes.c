#include "sim/dynamics/solver/joint_lanes.h"

#define UNLIMITED 1e6F /* Stands for an infinite limit, which would give NaN. */
#define UNLIMITED_IMPULSE 1e15F

static bool is_spring(const plaza_drive *drive) {
    return drive->stiffness > 0 || drive->damping > 0;
}

uint32_t plaza_joint_parts(const plaza_joint_constraint *joint) {
    bool is_ball = joint->type == PLAZA_JOINT_BALL;
    if (joint->type == PLAZA_JOINT_FIXED) return JOINT_TURN;
    uint32_t parts = is_ball || joint->type == PLAZA_JOINT_DISTANCE ? 0 : JOINT_TURN;
    if (isfinite(joint->low) || isfinite(joint->high)) parts |= JOINT_LIMITS;
    if (is_ball && isfinite(joint->swing)) parts |= JOINT_SWING;
    if (is_spring(&joint->drive) || joint->drive.max_force > 0) parts |= is_ball ? JOINT_BALL_DRIVE : JOINT_DRIVE;
    return parts;
}

/* A spring is integrated implicitly, so no stiffness makes it unstable. A motor is a spring with infinite damping. */
static void enter_drive(joint_bundle *bundle, uint32_t lane, const plaza_joint_constraint *joint, uint32_t parts,
                        float seconds) {
    const plaza_drive *drive = &joint->drive;
    float share = 1,
          limit = drive->max_force > 0 ? fminf(drive->max_force * seconds, UNLIMITED_IMPULSE) : UNLIMITED_IMPULSE;
    if (is_spring(drive)) {
        float resistance = fmaxf(drive->damping + seconds * drive->stiffness, 1e-9F);
        share = drive->damping / resistance;
        bundle->drive_rate.lane[lane] = drive->stiffness / resistance;
        bundle->drive_give.lane[lane] = 1 / (seconds * resistance);
    }
    if (parts & JOINT_DRIVE) {
        bundle->drive_target.lane[lane] = drive->target;
        bundle->drive_speed.lane[lane] = drive->speed * share;
        bundle->drive_limit.lane[lane] = limit;
        bundle->drive_impulse.lane[lane] = joint->impulses.drive;
    } else {
        quat_row_set(&bundle->ball_target, lane, drive->rotation);
        vec_row_set(&bundle->ball_speed, lane, vec3_scale(quat_rotate(joint->frames[0], drive->spin), share));
        bundle->ball_limit.lane[lane] = limit;
        vec_row_set(&bundle->ball_impulse, lane, joint->impulses.ball_drive);
    }
}

void plaza_joint_enter_lane(joint_bundle *bundle, uint32_t lane, plaza_joint_constraint *joint, float substep_seconds) {
    uint32_t parts = plaza_joint_parts(joint);
    bundle->joints[lane] = joint;
    bundle->parts |= parts;
    bundle->holds_point.lane[lane] = (float)(joint->type != PLAZA_JOINT_DISTANCE);
    bundle->holds_turn.lane[lane] = (float)((parts & JOINT_TURN) != 0);
    bundle->is_hinge.lane[lane] = (float)(joint->type == PLAZA_JOINT_HINGE);
    bundle->is_slider.lane[lane] = (float)(joint->type == PLAZA_JOINT_SLIDER);
    bundle->is_distance.lane[lane] = (float)(joint->type == PLAZA_JOINT_DISTANCE);
    vec_row_set(&bundle->first_arm_a, lane, joint->arms[0]);
    vec_row_set(&bundle->first_arm_b, lane, joint->arms[1]);
    vec_row_set(&bundle->offset, lane, joint->offset);
    quat_row_set(&bundle->frame_a, lane, joint->frames[0]);
    quat_row_set(&bundle->frame_b, lane, joint->frames[1]);

    bundle->low.lane[lane] = parts & JOINT_LIMITS ? PLAZA_MAX(joint->low, -UNLIMITED) : -UNLIMITED;
    bundle->high.lane[lane] = parts & JOINT_LIMITS ? PLAZA_MIN(joint->high, UNLIMITED) : UNLIMITED;
    bundle->swing_limit.lane[lane] = parts & JOINT_SWING ? joint->swing : UNLIMITED;
    /* A hinge without limits takes the short way to its target. */
    float middle = (PLAZA_MAX(joint->low, -PLAZA_PI) + PLAZA_MIN(joint->high, PLAZA_PI)) / 2;
    bundle->middle.lane[lane] = parts & JOINT_LIMITS ? middle : joint->drive.target;
    if (parts & (JOINT_DRIVE | JOINT_BALL_DRIVE)) enter_drive(bundle, lane, joint, parts, substep_seconds);

    vec_row_set(&bundle->point_impulse, lane, joint->impulses.point);
    vec_row_set(&bundle->turn_impulse, lane, joint->impulses.turn);
    bundle->lower_impulse.lane[lane] = joint->impulses.lower;
    bundle->upper_impulse.lane[lane] = joint->impulses.upper;
    bundle->swing_impulse.lane[lane] = joint->impulses.swing;
}

void plaza_joint_leave_lane(const joint_bundle *bundle, uint32_t lane, float step_seconds) {
    plaza_joint_constraint *joint = bundle->joints[lane];
    joint->impulses =
        (plaza_joint_impulses){vec_row_get(&bundle->point_impulse, lane), vec_row_get(&bundle->turn_impulse, lane),
                               bundle->lower_impulse.lane[lane],          bundle->upper_impulse.lane[lane],
                               bundle->swing_impulse.lane[lane],          bundle->drive_impulse.lane[lane],
                               vec_row_get(&bundle->ball_impulse, lane)};
    joint->force = vec3_length(vec_row_get(&bundle->total_force, lane)) / step_seconds;
    joint->torque = vec3_length(vec_row_get(&bundle->total_torque, lane)) / step_seconds;
}
