/* VRM's springs, as VRMC_springBone defines them: each joint in turn is drawn toward its animated direction and by
 * gravity, brought back to its length, and pushed out of each collider. */
#ifndef PLAZA_FOLLOW_H
#define PLAZA_FOLLOW_H

#include "sim/secondary/kernels/joint.h"

WIDE void follow_spring(const cursor *at, const plaza_step *step, wide_vec head, wide_quat rest) {
    lanes time = load(&at->all->size, at->first) * (step->seconds * step->share);
    if (!step->commits) time *= factor(at, PLAZA_CUE_WEIGHT);
    lanes stiffness = load(&at->plan->spring_stiffness, at->first) * factor(at, PLAZA_CUE_STIFFNESS);
    wide_vec gravity = transform(&step->from_world, load_vec(&at->plan->spring_gravity, at->first));
    wide_vec reach =
        add_scaled(sub(load_vec(&at->work->goal, at->first), head), gravity, time * factor(at, PLAZA_CUE_GRAVITY));
    wide_vec direction = unit(add_scaled(reach, rotate(rest, load_vec(&at->plan->axis, at->first)), time * stiffness));
    push_out(at, step, head, true, &direction);
    wide_quat turn = aim(at, rest, NULL, direction);
    conclude(at, step, add_scaled(head, direction, length_at(at)), multiply(rest, turn), turn);
}

/* A rod keeps its twist, or the weight's share of it. */
WIDE void follow_rod(const cursor *at, const plaza_step *step, wide_vec head, wide_quat rest) {
    wide_vec direction = unit(sub(load_vec(&at->work->goal, at->first), head));
    push_out(at, step, head, false, &direction);
    wide_quat turn = load_quat(&at->motion->turn, at->first);
    lanes weight = factor(at, PLAZA_CUE_WEIGHT), signed_weight = weight * sign(turn.w);
    turn = normalize((wide_quat){scale(turn.vector, signed_weight), turn.w * signed_weight + (1.0F - weight)});
    turn = aim(at, rest, &turn, direction);
    conclude(at, step, add_scaled(head, direction, length_at(at)), multiply(rest, turn), turn);
}

static void follow(plaza_character *self, uint32_t bundle, const plaza_step *step) {
    const rig_bundle *plan = &self->rig->bundles.at[bundle];
    /* Row by row, so that narrow instructions can overlap the work of several chains. */
    for (uint32_t depth = 1; depth < plan->rows.count; depth++) {
        for (uint32_t first = 0; first < plan->lane_count && depth <= joint_count(self, bundle, first);
             first += WIDTH) {
            const cursor at = cursor_at(self, bundle, first, depth);
            wide_vec head = load_vec(&at.work[-1].tail, first);
            wide_quat rest = multiply(load_quat(&at.work[-1].rotation, first), load_quat(&at.motion->pose, first));
            if (step->solver == SPRING_SOLVER) {
                follow_spring(&at, step, head, rest);
            } else {
                follow_rod(&at, step, head, rest);
            }
        }
    }
}

#endif
