/* Where a joint's frames are now, and from that its errors, directions and masses. Every kind of joint takes the same
 * path, and its flags choose among the results. An error is A's less B's, but a coordinate is B's within A. */
#ifndef PLAZA_DYNAMICS_SOLVER_KERNELS_JOINT_GEOMETRY_H
#define PLAZA_DYNAMICS_SOLVER_KERNELS_JOINT_GEOMETRY_H

#include "sim/dynamics/solver/kernels/bodies.h"

/* `flag` is 1 or 0. */
WIDE wide_vec pick_vec(lanes flag, wide_vec set, wide_vec clear) {
    lanes zero = splat(0.0F);
    return (wide_vec){lanes_if_less(zero, flag, set.x, clear.x), lanes_if_less(zero, flag, set.y, clear.y),
                      lanes_if_less(zero, flag, set.z, clear.z)};
}

/* As quat_turn. */
WIDE wide_quat turn_by(wide_vec angle) {
    lanes squared = dot(angle, angle);
    return normalize((wide_quat){scale(angle, 30.0F - squared * 0.5F), 60.0F - 6.0F * squared});
}

/* atan2 for y >= 0, to 0.0002. Two halvings bring the tangent within the reach of its series. */
WIDE lanes angle_from(lanes y, lanes x) {
    lanes along = magnitude(x), tangent = y / (along + lanes_sqrt(x * x + y * y) + 1e-20F);
    tangent = tangent / (1.0F + lanes_sqrt(1.0F + tangent * tangent));
    lanes squared = tangent * tangent;
    lanes angle = 4.0F * tangent * (1.0F - squared * (1.0F / 3 - squared * (1.0F / 5 - squared * (1.0F / 7))));
    return lanes_if_less(x, splat(0.0F), PLAZA_PI - angle, angle);
}

/* The direction of a frame's X axis. */
WIDE wide_vec axis_of(wide_quat q) {
    wide_vec v = q.vector;
    return (wide_vec){1.0F - 2.0F * (v.y * v.y + v.z * v.z), 2.0F * (v.x * v.y + v.z * q.w),
                      2.0F * (v.x * v.z - v.y * q.w)};
}

WIDE wide_matrix scale_matrix(wide_matrix m, lanes s) {
    return (wide_matrix){scale(m.x, s), scale(m.y, s), scale(m.z, s)};
}

/* The inverse of a response. A direction that does not respond, as of a body that cannot turn, gets a large mass. */
WIDE wide_matrix mass_matrix(wide_matrix k) {
    lanes unit_mass = mass_of(k.x.x + k.y.y + k.z.z);
    wide_factors factors = factorize(add_diagonal(scale_matrix(k, unit_mass), splat(1e-5F)));
    lanes zero = splat(0.0F);
    return mirror(
        solve_rows(&factors, (wide_matrix){{unit_mass, zero, zero}, {zero, unit_mass, zero}, {zero, zero, unit_mass}}));
}

/* The mass whose impulses have no part along `free`, and which ignores motion along it. A zero `free` changes nothing.
 */
WIDE wide_matrix free_along(wide_matrix mass, wide_vec free) {
    wide_vec along = times(mass, free);
    return mirror(sub_matrix(mass, outer(along, scale(along, mass_of(dot(along, free))))));
}

WIDE void remove_along(vec_row *impulse, uint32_t first, wide_vec free) {
    wide_vec before = load_vec(impulse, first);
    store_vec(impulse, first, sub(before, scale(free, dot(before, free))));
}

typedef struct joint_frames {
    wide_quat a, b;
    wide_vec axis_a, axis_b, arm_a, arm_b;
    wide_vec apart; /* From A's anchor to B's. */
} joint_frames;

/* The twist of B about the axis, within half a turn of the middle of its limits. */
WIDE lanes twist_of(const joint_frames *frames, lanes middle) {
    wide_quat within = multiply(inverse(frames->a), frames->b);
    lanes angle =
        2.0F * sign(within.vector.x) * sign(within.w) * angle_from(magnitude(within.vector.x), magnitude(within.w));
    angle = lanes_if_less(middle + PLAZA_PI, angle, angle - 2 * PLAZA_PI, angle);
    return lanes_if_less(angle, middle - PLAZA_PI, angle + 2 * PLAZA_PI, angle);
}

WIDE void locate_coordinate(joint_bundle *self, uint32_t first, const joint_frames *frames) {
    lanes is_distance = load(&self->is_distance, first), shifts = is_distance + load(&self->is_slider, first);
    wide_vec direction = scale(pick_vec(is_distance, unit(frames->apart), frames->axis_a), shifts);
    lanes cosine = dot(frames->axis_a, frames->axis_b);
    wide_vec twist_axis = scale(add(frames->axis_a, frames->axis_b), 1.0F / lanes_max(1.0F + cosine, splat(0.2F)));
    lanes response = set_axis(
        &self->axis, &self->bodies, first, pick_vec(shifts, cross(frames->arm_a, direction), twist_axis),
        pick_vec(shifts, cross(frames->arm_b, direction), twist_axis), shifts * linear_response(&self->bodies, first));
    lanes twist = twist_of(frames, load(&self->middle, first));
    store_vec(&self->direction, first, direction);
    store(&self->coordinate, first, lanes_if_less(splat(0.0F), shifts, dot(frames->apart, direction), twist));
    store(&self->drive_mass, first, mass_of(response + load(&self->drive_give, first)));
}

WIDE void locate_turn(joint_bundle *self, uint32_t first, const joint_frames *frames) {
    lanes is_hinge = load(&self->is_hinge, first);
    wide_vec free = scale(frames->axis_a, is_hinge);
    wide_matrix mass = free_along(load_symmetric(&self->angular_mass, first), free);
    store_symmetric(&self->turn_mass, first, scale_matrix(mass, load(&self->holds_turn, first)));
    store_vec(
        &self->turn_error, first,
        pick_vec(is_hinge, cross(frames->axis_b, frames->axis_a), angle_of(multiply(frames->a, inverse(frames->b)))));
    remove_along(&self->turn_impulse, first, free);
}

WIDE void locate_swing(joint_bundle *self, uint32_t first, const joint_frames *frames) {
    wide_vec across = never_zero(cross(frames->axis_a, frames->axis_b));
    lanes sine = lanes_sqrt(dot(across, across));
    wide_vec direction = scale(across, 1.0F / sine);
    store_vec(&self->swing_direction, first, direction);
    store(&self->swing_gap, first,
          load(&self->swing_limit, first) - angle_from(sine, dot(frames->axis_a, frames->axis_b)));
    store(&self->swing_mass, first, mass_of(dot(direction, times(angular_response(&self->bodies, first), direction))));
}

static void locate_joints(joint_bundle *self, uint32_t first) {
    wide_pair moved = gather_displacements(&self->bodies, first);
    wide_quat turn_a = turn_by(moved.a.angular), turn_b = turn_by(moved.b.angular);
    joint_frames frames = {.a = multiply(turn_a, load_quat(&self->frame_a, first)),
                           .b = multiply(turn_b, load_quat(&self->frame_b, first)),
                           .arm_a = rotate(turn_a, load_vec(&self->first_arm_a, first)),
                           .arm_b = rotate(turn_b, load_vec(&self->first_arm_b, first))};
    frames.axis_a = axis_of(frames.a);
    frames.axis_b = axis_of(frames.b);
    frames.apart =
        add(add(load_vec(&self->offset, first), sub(frames.arm_b, frames.arm_a)), sub(moved.b.linear, moved.a.linear));
    lanes is_slider = load(&self->is_slider, first);
    frames.arm_a = add_scaled(frames.arm_a, frames.apart, is_slider); /* A slider's rail is pushed where B is. */

    wide_vec free = scale(frames.axis_a, is_slider);
    wide_matrix mass = free_along(mass_matrix(point_response(&self->bodies, first, frames.arm_a, frames.arm_b)), free);
    store_symmetric(&self->point_mass, first, scale_matrix(mass, load(&self->holds_point, first)));
    store_vec(&self->arm_a, first, frames.arm_a);
    store_vec(&self->arm_b, first, frames.arm_b);
    store_vec(&self->point_error, first, sub(scale(free, dot(frames.apart, free)), frames.apart));
    remove_along(&self->point_impulse, first, free);

    if (self->parts & (JOINT_LIMITS | JOINT_DRIVE)) locate_coordinate(self, first, &frames);
    if (self->parts & JOINT_TURN) locate_turn(self, first, &frames);
    if (self->parts & JOINT_SWING) locate_swing(self, first, &frames);
    if (self->parts & JOINT_BALL_DRIVE) {
        wide_quat goal = multiply(frames.a, load_quat(&self->ball_target, first));
        store_vec(&self->ball_error, first, angle_of(multiply(goal, inverse(frames.b))));
    }
}

#endif
