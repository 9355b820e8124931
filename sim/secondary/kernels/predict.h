/* The motion of particles by themselves: from one frame's space to the next, and through the air. */
#ifndef PLAZA_PREDICT_H
#define PLAZA_PREDICT_H

#include "sim/base/transform.h"
#include "sim/secondary/kernels/joint.h"

#define WIND_FRINGE 0.2F /* Metres beyond its zone in which a wind dies away. */

WIDE uint32_t row_count(const plaza_character *self, uint32_t bundle, uint32_t first) {
    const rig_bundle *plan = &self->rig->bundles.at[bundle];
    return plan->kind == STRAND_SHEET ? plan->rows.count : joint_count(self, bundle, first) + 1;
}

static void rebase(plaza_character *self, uint32_t bundle, const plaza_rebase *change) {
    const plaza_transform drift = *change->drift;
    const wide_vec shift = splat_vec(vec3_add_scaled(drift.position, change->kick, -change->behind));
    for (uint32_t first = 0; first < self->rig->bundles.at[bundle].lane_count; first += WIDTH) {
        motion_row *row = cursor_at(self, bundle, first, 0).motion;
        for (const motion_row *end = row + row_count(self, bundle, first); row < end; row++) {
            wide_vec velocity = transform(&drift, load_vec(&row->velocity, first));
            wide_vec position = add(transform(&drift, load_vec(&row->position, first)), shift);
            store_vec(&row->position, first, add_scaled(position, velocity, splat(-change->rewind)));
            store_vec(&row->velocity, first, add(velocity, splat_vec(change->kick)));
        }
    }
}

/* Close to the sine of an angle in turns, and the same on every machine. */
WIDE lanes wave(lanes turns) {
    const float rounder = 0x1.8p23F;
    lanes part = turns - ((turns + rounder) - rounder);
    return part * (8.0F - 16.0F * magnitude(part));
}

static inline wide_vec wind_at(const cursor *at, const plaza_step *step, const wide_vec *position) {
    wide_vec air = zero_vec();
    for (uint32_t i = 0; i < at->self->frame.wind_count; i++) {
        const wind_zone *zone = &at->self->winds[i];
        uint32_t within = (uint32_t)at->all->wind_lanes[i] >> at->first;
        lanes strength = splat(1.0F);
        if (zone->path.now.shape != PLAZA_VOLUME_NONE) {
            const plaza_volume volume = plaza_volume_lerp(&zone->path.then, &zone->path.now, step->moment);
            const wide_segment point = {.tail = *position, .radius = splat(WIND_FRINGE)};
            wide_touch touch;
            within = find_touch(&volume, &point, true, within, &touch);
            if (!within) continue;
            strength = lanes_min(touch.gap * (-1 / WIND_FRINGE), strength);
        }
        wide_vec velocity = splat_vec(vec3_lerp(zone->velocity_then, zone->velocity_now, step->moment));
        for (const struct wind_wave *gust = zone->waves; gust < zone->waves + WIND_WAVES; gust++) {
            lanes turns = dot(splat_vec(gust->number), *position) + (gust->phase - gust->advance * (1 - step->moment));
            velocity = add_scaled(velocity, splat_vec(gust->amplitude), wave(turns));
        }
        air = choose_vec(within, add_scaled(air, velocity, strength), air);
    }
    return air;
}

/* The share of its velocity through the air that a particle keeps over a step. */
WIDE lanes keeping(const cursor *at, const plaza_step *step) {
    lanes drag = factor(at, PLAZA_CUE_DRAG);
    if (step->solver == ROD_SOLVER) {
        drag *= load(&at->self->rig->bundles.at[at->bundle].air_drag, at->first);
        return 1.0F / (1.0F + (drag + step->extra_drag) * step->seconds);
    }
    drag = drag * load(&at->plan->spring_drag, at->first) + step->extra_drag * step->seconds;
    return lanes_max(1.0F - drag, splat(0.0F));
}

WIDE void predict_row(const cursor *at, const plaza_step *step, const plaza_transform *carried) {
    wide_vec position = load_vec(&at->motion->position, at->first),
             velocity = load_vec(&at->motion->velocity, at->first);
    if (carried) {
        position = add(transform(carried, position), splat_vec(carried->position));
        velocity = transform(carried, velocity);
        if (step->commits) store_vec(&at->motion->position, at->first, position);
    }
    if (step->solver == ROD_SOLVER) {
        velocity = add_scaled(velocity, splat_vec(step->gravity), factor(at, PLAZA_CUE_GRAVITY) * step->seconds);
    }
    wide_vec air = zero_vec();
    if (at->self->frame.wind_count) {
        const wide_vec place = position;
        air = wind_at(at, step, &place);
    }
    velocity = add_scaled(air, sub(velocity, air), keeping(at, step));
    store_vec(&at->work->goal, at->first, add_scaled(position, velocity, splat(step->seconds * step->share)));
}

/* Draws the goals of chains toward where the animation alone has them. */
static inline void blend_goals(plaza_character *self, uint32_t bundle, uint32_t first) {
    cursor at = cursor_at(self, bundle, first, 0);
    wide_vec tail = load_vec(&at.work->tail, first);
    wide_quat rotation = load_quat(&at.work->rotation, first);
    for (uint32_t depth = 1; depth <= joint_count(self, bundle, first); depth++) {
        at = cursor_at(self, bundle, first, depth);
        rotation = multiply(rotation, load_quat(&at.motion->pose, first));
        tail = add_scaled(tail, rotate(rotation, load_vec(&at.plan->axis, first)), length_at(&at));
        store_vec(&at.work->goal, first,
                  add_scaled(tail, sub(load_vec(&at.work->goal, first), tail), factor(&at, PLAZA_CUE_WEIGHT)));
    }
}

static void predict(plaza_character *self, uint32_t bundle, const plaza_step *step) {
    const rig_bundle *plan = &self->rig->bundles.at[bundle];
    bool of_chains = plan->kind != STRAND_SHEET;
    plaza_transform carried;
    if (plan->center != NONE) {
        plaza_bone_pose back = pose_inverse(&self->centers[bundle]);
        plaza_bone_pose moved = pose_compose(&self->carriers_at[plan->center], &back);
        carried = plaza_transform_make(moved.position, moved.rotation, vec3_splat(moved.scale));
    }
    for (uint32_t first = 0; first < plan->lane_count; first += WIDTH) {
        for (uint32_t depth = 0; depth < row_count(self, bundle, first); depth++) {
            const cursor at = cursor_at(self, bundle, first, depth);
            if (of_chains && depth == 0) {
                store_vec(&at.work->goal, first, load_vec(&at.work->tail, first));
                if (step->commits) store_vec(&at.motion->position, first, load_vec(&at.work->tail, first));
            } else {
                predict_row(&at, step, plan->center == NONE ? NULL : &carried);
            }
            if (!step->has_contact_planes) continue;
            store_vec(&at.work->contact_normal, first, zero_vec());
            store(&at.work->contact_offset, first, splat(-1.0F));
            store(&at.work->contact_gap, first, splat(INFINITY));
        }
        if (of_chains && !step->commits && self->frame.blended) blend_goals(self, bundle, first);
    }
}

#endif
