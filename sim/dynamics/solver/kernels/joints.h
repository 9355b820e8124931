/* The passes over joints. */
#ifndef PLAZA_DYNAMICS_SOLVER_KERNELS_JOINTS_H
#define PLAZA_DYNAMICS_SOLVER_KERNELS_JOINTS_H

#include "sim/dynamics/solver/kernels/joint_geometry.h"

#define LIMIT_SPEED 10.0F /* The fastest that a joint is brought back within its limits. */

static void prepare_joints(void *bundles, uint32_t count, const plaza_substep *substep) {
    (void)substep;
    FOR_EACH_LANES(joint_bundle, self, first, bundles, count) {
        gather_masses(&self->bodies, first);
        wide_matrix response = angular_response(&self->bodies, first);
        store_symmetric(&self->angular_mass, first, mass_matrix(response));
        store_symmetric(&self->ball_mass, first, mass_matrix(add_diagonal(response, load(&self->drive_give, first))));
        locate_joints(self, first);
    }
}

/* ---- The coordinate. An impulse along it acts on B, and its opposite on A. */

WIDE lanes coordinate_rate(const joint_bundle *self, uint32_t first, const wide_pair *v) {
    return dot(load_vec(&self->direction, first), sub(v->b.linear, v->a.linear)) - turning_along(&self->axis, first, v);
}

WIDE void push_coordinate(const joint_bundle *self, uint32_t first, wide_pair *v, lanes impulse) {
    push(&self->bodies, first, v, scale(load_vec(&self->direction, first), -impulse));
    turn_along(&self->axis, first, v, -impulse);
}

WIDE lanes coordinate_impulse(const joint_bundle *self, uint32_t first) {
    return load(&self->drive_impulse, first) + load(&self->lower_impulse, first) - load(&self->upper_impulse, first);
}

WIDE void drive_coordinate(joint_bundle *self, uint32_t first, wide_pair *v) {
    lanes error = load(&self->coordinate, first) - load(&self->drive_target, first);
    lanes goal = load(&self->drive_speed, first) - load(&self->drive_rate, first) * error -
                 load(&self->drive_give, first) * load(&self->drive_impulse, first);
    lanes more = load(&self->drive_mass, first) * (goal - coordinate_rate(self, first, v));
    push_coordinate(self, first, v,
                    accumulate_between(&self->drive_impulse, first, more, load(&self->drive_limit, first)));
}

WIDE void limit_coordinate(joint_bundle *self, uint32_t first, wide_pair *v, float rate,
                           const plaza_softness *softness) {
    lanes at = load(&self->coordinate, first), mass = load(&self->axis.mass, first),
          speed = coordinate_rate(self, first, v);
    lanes lower = solve_one_sided(&self->lower_impulse, first, at - load(&self->low, first), speed, mass, rate,
                                  softness, LIMIT_SPEED);
    speed += lower * mass_of(mass);
    lanes upper = solve_one_sided(&self->upper_impulse, first, load(&self->high, first) - at, -speed, mass, rate,
                                  softness, LIMIT_SPEED);
    push_coordinate(self, first, v, lower - upper);
}

/* ---- The other parts */

WIDE void drive_ball(joint_bundle *self, uint32_t first, wide_pair *v) {
    wide_vec excess = add(sub(v->a.angular, v->b.angular), load_vec(&self->ball_speed, first));
    excess = add_scaled(excess, load_vec(&self->ball_error, first), load(&self->drive_rate, first));
    excess = add_scaled(excess, load_vec(&self->ball_impulse, first), load(&self->drive_give, first));
    wide_vec more = negate(times(load_symmetric(&self->ball_mass, first), excess));
    wide_vec change = accumulate_within(&self->ball_impulse, first, more, load(&self->ball_limit, first));
    turn(&self->bodies, first, v, change, change);
}

WIDE void limit_swing(joint_bundle *self, uint32_t first, wide_pair *v, float rate, const plaza_softness *softness) {
    wide_vec direction = load_vec(&self->swing_direction, first);
    lanes opening = dot(direction, sub(v->a.angular, v->b.angular));
    wide_vec change =
        scale(direction, solve_one_sided(&self->swing_impulse, first, load(&self->swing_gap, first), opening,
                                         load(&self->swing_mass, first), rate, softness, LIMIT_SPEED));
    turn(&self->bodies, first, v, change, change);
}

/* One pass over a constraint that holds in three directions. Returns the change of the accumulated impulse. */
WIDE wide_vec hold(vec_row *impulse, uint32_t first, const symmetric_row *mass, const vec_row *error, wide_vec speed,
                   const plaza_softness *softness) {
    wide_vec before = load_vec(impulse, first);
    if (softness) {
        speed =
            scale(add_scaled(speed, load_vec(error, first), splat(softness->bias_rate)), splat(softness->mass_scale));
    }
    wide_vec change = negate(times(load_symmetric(mass, first), speed));
    if (softness) change = add_scaled(change, before, splat(-softness->impulse_scale));
    store_vec(impulse, first, add(before, change));
    return change;
}

/* The anchors come last, since a gap between them shows the most. */
WIDE void solve_joint(joint_bundle *self, uint32_t first, float rate, const plaza_softness *softness) {
    wide_pair v = gather_velocities(&self->bodies, first);
    if (self->parts & JOINT_BALL_DRIVE) drive_ball(self, first, &v);
    if (self->parts & JOINT_DRIVE) drive_coordinate(self, first, &v);
    if (self->parts & JOINT_LIMITS) limit_coordinate(self, first, &v, rate, softness);
    if (self->parts & JOINT_SWING) limit_swing(self, first, &v, rate, softness);
    if (self->parts & JOINT_TURN) {
        wide_vec change = hold(&self->turn_impulse, first, &self->turn_mass, &self->turn_error,
                               sub(v.a.angular, v.b.angular), softness);
        turn(&self->bodies, first, &v, change, change);
    }
    wide_vec arm_a = load_vec(&self->arm_a, first), arm_b = load_vec(&self->arm_b, first);
    wide_vec change =
        hold(&self->point_impulse, first, &self->point_mass, &self->point_error, slip_at(&v, arm_a, arm_b), softness);
    push(&self->bodies, first, &v, change);
    turn(&self->bodies, first, &v, cross(arm_a, change), cross(arm_b, change));
    scatter_velocities(&self->bodies, first, v);
}

/* The accumulated torque on A, apart from that along the coordinate. */
WIDE wide_vec torque_impulse(const joint_bundle *self, uint32_t first) {
    wide_vec held = add(load_vec(&self->turn_impulse, first), load_vec(&self->ball_impulse, first));
    return add_scaled(held, load_vec(&self->swing_direction, first), load(&self->swing_impulse, first));
}

static void warm_start_joints(void *bundles, uint32_t count, const plaza_substep *substep) {
    (void)substep;
    FOR_EACH_LANES(joint_bundle, self, first, bundles, count) {
        wide_pair v = gather_velocities(&self->bodies, first);
        wide_vec force = load_vec(&self->point_impulse, first), torque = torque_impulse(self, first);
        push(&self->bodies, first, &v, force);
        turn(&self->bodies, first, &v, add(cross(load_vec(&self->arm_a, first), force), torque),
             add(cross(load_vec(&self->arm_b, first), force), torque));
        push_coordinate(self, first, &v, coordinate_impulse(self, first));
        scatter_velocities(&self->bodies, first, v);
    }
}

static void solve_joints(void *bundles, uint32_t count, const plaza_substep *substep) {
    const plaza_substep own = *substep;
    FOR_EACH_LANES(joint_bundle, self, first, bundles, count) solve_joint(self, first, own.rate, &own.joint);
}

static void relax_joints(void *bundles, uint32_t count, const plaza_substep *substep) {
    FOR_EACH_LANES(joint_bundle, self, first, bundles, count) {
        locate_joints(self, first);
        solve_joint(self, first, substep->rate, NULL);
        lanes along = -coordinate_impulse(self, first),
              turns = 1.0F - load(&self->is_slider, first) - load(&self->is_distance, first);
        wide_vec force = add_scaled(load_vec(&self->point_impulse, first), load_vec(&self->direction, first), along);
        wide_vec torque = add_scaled(torque_impulse(self, first), load_vec(&self->axis.lever_a, first), along * turns);
        store_vec(&self->total_force, first, add(load_vec(&self->total_force, first), force));
        store_vec(&self->total_torque, first, add(load_vec(&self->total_torque, first), torque));
    }
}

#endif
