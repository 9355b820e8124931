/* Cosserat rods: one substep of XPBD on oriented particles, solved directly for the whole chain.
 *
 * The substep seeks the pose with the least sum of m |x - goal|^2 / 2 over the particles, h^2 b'Kb / 2 over the joints,
 * where b is a joint's bend and twist and 1/K its compliance, and a like term for each contact. Stretch and shear have
 * no compliance, so they are eliminated: a segment's tail is its head plus its turned axis.
 *
 * Iterating over such constraints passes stiffness along by one joint at a time, so a rod's sag would depend on the
 * substep and on its number of joints. But each segment only knows its parent, so the linearised problem can be solved
 * exactly in two sweeps. From the tip up, all that hangs from a joint is summed up as a quadratic cost of moving it.
 * From the root down, each joint then takes the turn that is best given its parent's. */
#ifndef PLAZA_RODS_H
#define PLAZA_RODS_H

#include <assert.h>

#include "sim/secondary/kernels/joint.h"

#define LARGEST_TURN 0.7F     /* Radians in one substep, beyond which the linearisation means little. */
#define BLOW_DEPTH 0.03F      /* Metres by which a guess is inside a volume when the contact has its full stiffness. */
#define CONTACT_RATIO 4.0F    /* The ratio of a contact's stiffness to that of the joint which it bends. */
#define STIFFEST_CONTACT 1e5F /* Divided by the mass of a particle. */
#define CONTACT_PLANE_MARGIN                                                                                           \
    2e-4F /* A goal that has been pressed onto its contact plane is still this near to the plane. */

/* The cost of shifting a point of a segment by s and turning the segment by t, up to a constant:
 * (s' shift s + t' turn t) / 2 + s' mixed t + force . s + torque . t */
typedef struct quadratic {
    wide_matrix shift, mixed, turn;
    wide_vec force, torque;
} quadratic;

typedef struct rod_joint {
    wide_vec tail, direction, bend; /* The pose at which the joint is linearised. */
    wide_quat rotation;
    /* Its best turn is own + by_turn' t - by_shift' s, for its parent's turn t and the shift s of its head. */
    wide_vec own;
    wide_matrix by_turn, by_shift;
    /* Its contacts pull with pull + pull_by_shift . s + pull_by_turn . t, for its tail's shift and its own turn. */
    lanes pull;
    wide_vec pull_by_shift, pull_by_turn;
} rod_joint;

static_assert(sizeof(rod_joint) <= ROD_SCRATCH_ROWS * sizeof(float_row), "it must fit the character's scratch");

/* The first guess: each segment points at its goal. */
static inline void linearise(plaza_character *self, uint32_t bundle, uint32_t first, const plaza_step *step) {
    cursor at = cursor_at(self, bundle, first, 0);
    wide_vec head = load_vec(&at.work->tail, first);
    wide_quat parent = load_quat(&at.work->rotation, first);
    /* Damping is a second spring that pulls toward the last substep's bend, and `memory` is its share of the two
     * springs. */
    lanes damping = load(&self->rig->bundles.at[bundle].damping, first), memory = damping / (damping + step->seconds);
    for (uint32_t depth = 1; depth <= joint_count(self, bundle, first); depth++) {
        at = cursor_at(self, bundle, first, depth);
        rod_joint *joint = (rod_joint *)self->rod_scratch + depth - 1;
        wide_quat rest = multiply(parent, load_quat(&at.motion->pose, first)),
                  last = load_quat(&at.motion->turn, first);
        joint->direction = unit(sub(load_vec(&at.work->goal, first), head));
        wide_quat turn = aim(&at, rest, &last, joint->direction);
        joint->rotation = parent = multiply(rest, turn);
        joint->bend = rotate(parent, add_scaled(angle_of(turn), angle_of(last), -memory));
        joint->tail = head = add_scaled(head, joint->direction, length_at(&at));
        if (at.plan->turning != at.plan->live) {
            wide_vec own = rotate(parent, load_vec(&at.plan->axis, first));
            joint->direction = choose_vec(at.plan->turning >> first, joint->direction, own);
        }
    }
}

/* A contact in this solve both pushes and pulls, and is either fully there or absent. So it is only as stiff as it must
 * be to bend the rod, or to stop a blow. A soft rod that merely rests on something is left to the last push, which is
 * continuous. */
WIDE void add_contact(const cursor *at, quadratic *cost, rod_joint *joint, const wide_segment *segment,
                      const wide_touch *touch, uint32_t touching, lanes depth, lanes against_bending) {
    lanes blow = lanes_min(depth * depth * (1 / (BLOW_DEPTH * BLOW_DEPTH)), splat(1.0F));
    lanes stiffness =
        against_bending + blow * load(&at->self->rig->bundles.at[at->bundle].contact_stiffness, at->first);
    stiffness = lanes_choose(touching, stiffness * load(&at->motion->grip, at->first), splat(0.0F));
    wide_vec lever = cross(scale(segment->back, touch->along), touch->normal);
    wide_vec push = scale(touch->normal, stiffness), twist = scale(lever, stiffness);
    cost->shift = mirror(add_matrix(cost->shift, outer(push, touch->normal)));
    cost->mixed = add_matrix(cost->mixed, outer(push, lever));
    cost->turn = mirror(add_matrix(cost->turn, outer(twist, lever)));
    cost->force = add_scaled(cost->force, push, touch->gap);
    cost->torque = add_scaled(cost->torque, twist, touch->gap);
    joint->pull += stiffness * touch->gap;
    joint->pull_by_shift = add(joint->pull_by_shift, push);
    joint->pull_by_turn = add(joint->pull_by_turn, twist);
}

WIDE void add_contacts(const cursor *at, const plaza_step *step, quadratic *cost, rod_joint *joint, lanes bending) {
    wide_segment segment = segment_at(at, zero_vec(), joint->direction);
    segment.tail = joint->tail;
    lanes against_bending = lanes_min(CONTACT_RATIO * bending * segment.inverse_squared, splat(STIFFEST_CONTACT));
    joint->pull = splat(0.0F);
    joint->pull_by_shift = joint->pull_by_turn = zero_vec();
    wide_touch touch;
    uint32_t touching =
        step->has_contact_planes ? touch_contact_plane(at, segment.tail, CONTACT_PLANE_MARGIN, &touch) : 0;
    if (touching) {
        lanes pressed = lanes_min(load(&at->work->contact_gap, at->first), touch.gap);
        add_contact(at, cost, joint, &segment, &touch, touching, pressed, against_bending);
    }
    for (uint32_t i = 0, count = obstacle_count(at->self, at->bundle), meeting; i < count; i++) {
        const plaza_volume *volume = obstacle(at->self, at->bundle, i, &meeting);
        touching = find_touch(volume, &segment, false, (meeting & at->plan->turning) >> at->first, &touch);
        if (touching) add_contact(at, cost, joint, &segment, &touch, touching, touch.gap, against_bending);
    }
}

/* Turns a cost of shifting the tail into a cost of shifting the head: the tail's shift is the head's plus t x
 * segment. */
WIDE void move_to_head(quadratic *cost, wide_vec segment) {
    wide_matrix mixed = add_matrix(cost->mixed, cross_rows(segment, cost->shift));
    wide_matrix turn =
        add_matrix(cross_rows(segment, transpose(mixed)), transpose(cross_rows(segment, transpose(cost->mixed))));
    turn = mirror(add_matrix(cost->turn, turn));
    /* Tension resists turning, as it does in a string; without that a whip would ring. Twisting gets a trace of
     * inertia. */
    lanes steadiness = magnitude(dot(cost->force, segment)) + 1e-5F * (turn.x.x + turn.y.y + turn.z.z);
    cost->turn = add_diagonal(turn, steadiness);
    cost->mixed = mixed;
    cost->torque = add(cost->torque, cross(segment, cost->force));
}

/* Lets the segment take its best turn, which leaves a cost of shifting and turning its parent. */
WIDE void move_to_parent(quadratic *cost, rod_joint *joint, wide_matrix stiffness) {
    const wide_factors resistance = factorize(add_diagonal(add_matrix(cost->turn, stiffness), splat(1e-10F)));
    joint->own = negate(solve(&resistance, add(cost->torque, times(stiffness, joint->bend))));
    joint->by_shift = solve_rows(&resistance, cost->mixed);
    joint->by_turn = solve_rows(&resistance, stiffness);
    cost->force = add(cost->force, times(cost->mixed, joint->own));
    cost->torque = add(cost->torque, times(cost->turn, joint->own));
    cost->shift = mirror(sub_matrix(cost->shift, times_transposed(joint->by_shift, cost->mixed)));
    cost->mixed = times_transposed(joint->by_shift, stiffness);
    cost->turn = mirror(times_transposed(joint->by_turn, cost->turn));
}

/* `principal` is the stiffness about the side, across the side, and about the segment. */
WIDE wide_matrix stiffness_matrix(const cursor *at, const rod_joint *joint, wide_vec principal) {
    wide_vec side = rotate(joint->rotation, load_vec(&at->plan->side, at->first)), along = joint->direction;
    wide_matrix sum = add_matrix(outer(scale(side, principal.x - principal.y), side),
                                 outer(scale(along, principal.z - principal.y), along));
    return add_diagonal(mirror(sum), principal.y);
}

static inline void sweep_up(plaza_character *self, uint32_t bundle, uint32_t first, const plaza_step *step) {
    quadratic cost = {.force = zero_vec()};
    lanes timing = step->seconds * (step->seconds + load(&self->rig->bundles.at[bundle].damping, first));
    for (uint32_t depth = joint_count(self, bundle, first); depth > 0; depth--) {
        const cursor at = cursor_at(self, bundle, first, depth);
        rod_joint *joint = (rod_joint *)self->rod_scratch + depth - 1;
        lanes mass = load(&at.plan->mass, first), size = load(&at.all->size, first);
        wide_vec principal =
            scale(load_vec(&at.plan->rod_stiffness, first), timing * size * factor(&at, PLAZA_CUE_STIFFNESS));
        cost.shift = add_diagonal(cost.shift, mass);
        cost.force = add_scaled(cost.force, sub(joint->tail, load_vec(&at.work->goal, first)), mass);
        add_contacts(&at, step, &cost, joint, principal.x + principal.y);
        move_to_head(&cost, scale(joint->direction, length_at(&at)));
        move_to_parent(&cost, joint, stiffness_matrix(&at, joint, principal));
    }
}

/* Each joint is solved from where its head really is, so the joints below make up for any error that the linearisation
 * or a last push adds. */
static inline void sweep_down(plaza_character *self, uint32_t bundle, uint32_t first, const plaza_step *step) {
    cursor at = cursor_at(self, bundle, first, 0);
    wide_vec head = load_vec(&at.work->tail, first), shift = zero_vec(), angle = zero_vec();
    wide_quat parent = load_quat(&at.work->rotation, first);
    for (uint32_t depth = 1; depth <= joint_count(self, bundle, first); depth++) {
        at = cursor_at(self, bundle, first, depth);
        const rod_joint *joint = (const rod_joint *)self->rod_scratch + depth - 1;
        angle = sub(add(joint->own, times(transpose(joint->by_turn), angle)), times(transpose(joint->by_shift), shift));
        shift = add_scaled(shift, cross(angle, joint->direction), length_at(&at));
        lanes pull = joint->pull + dot(joint->pull_by_shift, shift) + dot(joint->pull_by_turn, angle);
        store(&at.motion->grip, first, lanes_choose(lanes_at_most(pull, splat(0.0F)), splat(1.0F), splat(0.0F)));

        angle = limit(angle, LARGEST_TURN);
        wide_quat rotation = normalize(multiply((wide_quat){scale(angle, splat(0.5F)), splat(1.0F)}, joint->rotation));
        wide_vec free = rotate(rotation, load_vec(&at.plan->axis, first)), direction = free;
        uint32_t pushed = push_out(&at, step, head, false, &direction);
        if (pushed) {
            wide_quat swung = normalize(multiply(arc(free, direction, zero_vec()), rotation));
            rotation = (wide_quat){choose_vec(pushed, swung.vector, rotation.vector),
                                   lanes_choose(pushed, swung.w, rotation.w)};
            angle = add(angle, cross(free, direction));
        }
        head = add_scaled(head, direction, length_at(&at));
        shift = sub(head, joint->tail);
        wide_quat rest = multiply(parent, load_quat(&at.motion->pose, first));
        conclude(&at, step, head, rotation, multiply(inverse(rest), rotation));
        parent = rotation;
    }
}

static void solve_rods(plaza_character *self, uint32_t bundle, const plaza_step *step) {
    for (uint32_t first = 0; first < self->rig->bundles.at[bundle].lane_count; first += WIDTH) {
        linearise(self, bundle, first, step);
        sweep_up(self, bundle, first, step);
        sweep_down(self, bundle, first, step);
    }
}

#endif
