/* What springs and rods both do with one joint of each chain. */
#ifndef PLAZA_JOINT_H
#define PLAZA_JOINT_H

#include "sim/secondary/kernels/touch.h"

/* How far back from its tail a rod's segment collides. The rest of the segment is too near its head to be moved, and is
 * left to the segment before it. The first segment has its head in the body. */
#define SEGMENT_REACH 0.85F
#define FIRST_SEGMENT_REACH 0.5F
#define LEAST_LEVER 0.35F

/* Some lanes of a bundle, at one of its rows. */
typedef struct cursor {
    plaza_character *self;
    uint32_t bundle, first; /* `first` is a lane. */
    uint32_t depth;         /* 0 is the anchor. */
    const rig_row *plan;
    motion_row *motion;
    work_row *work;
    const bundle_work *all; /* What the bundle's rows have in common. */
} cursor;

WIDE cursor cursor_at(plaza_character *self, uint32_t bundle, uint32_t first, uint32_t depth) {
    uint32_t row = self->rig->bundles.at[bundle].rows.first + depth;
    return (cursor){self,
                    bundle,
                    first,
                    depth,
                    &self->rig->rows.at[row],
                    &self->motion[row],
                    &self->work[row],
                    &self->bundles[bundle]};
}

/* The joints of the longest chain among these lanes, which is the first lane's. */
WIDE uint32_t joint_count(const plaza_character *self, uint32_t bundle, uint32_t first) {
    return self->rig->bundles.at[bundle].lanes[first].joint_count;
}

WIDE lanes factor(const cursor *at, uint32_t kind) {
    return load(&at->all->factors[kind], at->first);
}

WIDE lanes length_at(const cursor *at) {
    return load(&at->plan->length, at->first) * load(&at->all->size, at->first);
}

WIDE wide_segment segment_at(const cursor *at, wide_vec head, wide_vec direction) {
    lanes length = length_at(at);
    wide_vec forth = scale(direction, length);
    return (wide_segment){
        add(head, forth), negate(forth),
        load(&at->plan->radius, at->first) * load(&at->all->size, at->first) * factor(at, PLAZA_CUE_RADIUS),
        splat(at->depth == 1 ? FIRST_SEGMENT_REACH : SEGMENT_REACH), 1.0F / (length * length + 1e-20F)};
}

/* Returns the lanes whose tails are within `margin` of their contact planes. */
WIDE uint32_t touch_contact_plane(const cursor *at, wide_vec tail, float margin, wide_touch *touch) {
    wide_vec normal = load_vec(&at->work->contact_normal, at->first);
    *touch = (wide_touch){normal, dot(normal, tail) - load(&at->work->contact_offset, at->first), splat(0.0F)};
    return lanes_at_most(touch->gap, splat(margin)) & at->plan->turning >> at->first;
}

WIDE void swing_clear(const cursor *at, wide_vec head, uint32_t touching, const wide_touch *touch, bool is_point,
                      wide_vec *direction, wide_segment *segment) {
    lanes push = -touch->gap;
    if (!is_point) push /= lanes_max(1.0F - touch->along, splat(LEAST_LEVER));
    *direction = choose_vec(touching, unit(add_scaled(negate(segment->back), touch->normal, push)), *direction);
    wide_vec forth = scale(*direction, length_at(at));
    segment->tail = add(head, forth);
    segment->back = negate(forth);
}

/* Swings a joint about its head out of each thing in turn. Returns the lanes that it moved. */
WIDE uint32_t push_out(const cursor *at, const plaza_step *step, wide_vec head, bool is_point, wide_vec *direction) {
    wide_segment segment = segment_at(at, head, *direction);
    wide_touch touch;
    uint32_t moved = step->has_contact_planes ? touch_contact_plane(at, segment.tail, 0, &touch) : 0;
    if (moved) swing_clear(at, head, moved, &touch, true, direction, &segment);
    for (uint32_t i = 0, count = obstacle_count(at->self, at->bundle), meeting; i < count; i++) {
        const plaza_volume *volume = obstacle(at->self, at->bundle, i, &meeting);
        uint32_t touching = find_touch(volume, &segment, is_point, (meeting & at->plan->turning) >> at->first, &touch);
        if (touching) swing_clear(at, head, touching, &touch, is_point, direction, &segment);
        moved |= touching;
    }
    return moved;
}

/* The turn that points a joint in a direction and differs least from `turn`. The turn is within `rest`, the rotation
 * that the joint's parent and its animation give it. */
WIDE wide_quat aim(const cursor *at, wide_quat rest, const wide_quat *turn, wide_vec direction) {
    wide_vec axis = load_vec(&at->plan->axis, at->first), side = load_vec(&at->plan->side, at->first);
    if (turn) axis = rotate(*turn, axis);
    wide_vec wanted = choose_vec(at->plan->turning >> at->first, rotate(inverse(rest), direction), axis);
    return normalize(turn ? multiply(arc(axis, wanted, side), *turn) : arc(axis, wanted, side));
}

/* Records where a joint has ended up. */
WIDE void conclude(const cursor *at, const plaza_step *step, wide_vec tail, wide_quat rotation, wide_quat turn) {
    store_vec(&at->work->tail, at->first, tail);
    store_quat(&at->work->rotation, at->first, rotation);
    store_quat(&at->motion->shown, at->first, multiply(load_quat(&at->motion->pose, at->first), turn));
    if (!step->commits) return;
    wide_vec velocity = scale(sub(tail, load_vec(&at->motion->position, at->first)), splat(1 / step->seconds));
    if (step->solver == ROD_SOLVER) {
        wide_vec former = load_vec(&at->motion->velocity, at->first);
        velocity = add(former, limit(sub(velocity, former), GREATEST_ACCELERATION * step->seconds));
    }
    store_vec(&at->motion->velocity, at->first, velocity);
    store_vec(&at->motion->position, at->first, tail);
    store_quat(&at->motion->turn, at->first, turn);
}

#endif
