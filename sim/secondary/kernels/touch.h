/* Points and segments against volumes. */
#ifndef PLAZA_TOUCH_H
#define PLAZA_TOUCH_H

#include "sim/base/wide.h"

enum { BOX_BISECTIONS = 7 };

/* All within `radius` of tail + back * along, for `along` from 0 to `reach`. */
typedef struct wide_segment {
    wide_vec tail, back;
    lanes radius, reach;
    lanes inverse_squared; /* 1 over the squared length of `back`. */
} wide_segment;

typedef struct wide_touch {
    wide_vec normal; /* Out of the volume. */
    lanes gap, along;
} wide_touch;

WIDE lanes nearest_to_point(const wide_segment *segment, wide_vec from_tail) {
    return clamp(dot(from_tail, segment->back) * segment->inverse_squared, splat(0.0F), segment->reach);
}

/* From the nearest point of a sphere's or a capsule's core to that of the segment. */
WIDE wide_vec from_core(const plaza_volume *volume, const wide_segment *segment, bool is_point, lanes *along) {
    wide_vec offset = sub(segment->tail, splat_vec(volume->position));
    if (volume->shape == PLAZA_VOLUME_CAPSULE || volume->shape == PLAZA_VOLUME_BEYOND_CAPSULE) {
        wide_vec axis = splat_vec(volume->extent);
        float inverse_squared = 1 / (vec3_dot(volume->extent, volume->extent) + 1e-20F);
        lanes on_axis = dot(offset, axis) * inverse_squared;
        if (!is_point) {
            lanes rate = dot(segment->back, axis) * inverse_squared;
            wide_vec across = add_scaled(segment->back, axis, -rate);
            on_axis += rate * clamp(-dot(offset, across) / (dot(across, across) + 1e-20F), splat(0.0F), segment->reach);
        }
        offset = add_scaled(offset, axis, -clamp(on_axis, splat(0.0F), splat(1.0F)));
    }
    if (is_point) return offset;
    *along = nearest_to_point(segment, negate(offset));
    return add_scaled(offset, segment->back, *along);
}

WIDE uint32_t touch_round(const plaza_volume *volume, const wide_segment *segment, bool is_point, uint32_t wanted,
                          wide_touch *touch) {
    wide_vec offset = from_core(volume, segment, is_point, &touch->along);
    lanes room = segment->radius + volume->radius;
    uint32_t touching = wanted & lanes_at_most(dot(offset, offset), room * room);
    if (!touching) return 0;
    offset = never_zero(offset);
    lanes distance = lanes_sqrt(dot(offset, offset));
    touch->normal = scale(offset, 1.0F / distance);
    touch->gap = distance - room;
    return touching;
}

/* What planes and the insides of spheres and capsules leave free is convex, so only ends can be outside it. */
static inline uint32_t touch_convex_room(const plaza_volume *volume, const wide_segment *segment, wide_touch *touch) {
    if (volume->shape == PLAZA_VOLUME_PLANE) {
        touch->normal = splat_vec(volume->extent);
        touch->gap = dot(sub(segment->tail, splat_vec(volume->position)), touch->normal) - segment->radius;
    } else {
        wide_vec offset = never_zero(from_core(volume, segment, true, NULL));
        lanes distance = lanes_sqrt(dot(offset, offset));
        touch->normal = scale(offset, -1.0F / distance);
        touch->gap = volume->radius - segment->radius - distance;
    }
    return lanes_at_most(touch->gap, splat(0.0F));
}

WIDE wide_vec beyond_box(wide_vec point, wide_vec half) {
    return sub(point, (wide_vec){clamp(point.x, -half.x, half.x), clamp(point.y, -half.y, half.y),
                                 clamp(point.z, -half.z, half.z)});
}

static inline uint32_t touch_box(const plaza_volume *volume, const wide_segment *segment, bool is_point,
                                 wide_touch *touch) {
    wide_quat rotation = splat_quat(volume->rotation);
    wide_vec half = splat_vec(volume->extent);
    wide_vec point = rotate(inverse(rotation), sub(segment->tail, splat_vec(volume->position)));
    if (!is_point) {
        /* The distance is convex along the segment, so its slope says on which side the least is. */
        wide_vec back = rotate(inverse(rotation), segment->back);
        lanes stride = segment->reach;
        for (int i = 0; i < BOX_BISECTIONS; i++) {
            stride *= 0.5F;
            lanes further = touch->along + stride,
                  slope = dot(beyond_box(add_scaled(point, back, further), half), back);
            touch->along = lanes_choose(lanes_at_most(splat(0.0F), slope), touch->along, further);
        }
        point = add_scaled(point, back, touch->along);
    }
    wide_vec outside = beyond_box(point, half), none = zero_vec();
    wide_vec excess = sub((wide_vec){magnitude(point.x), magnitude(point.y), magnitude(point.z)}, half);
    lanes least_depth = lanes_max(excess.x, lanes_max(excess.y, excess.z));
    wide_vec way_out =
        choose_vec(lanes_at_most(least_depth, excess.x), (wide_vec){sign(point.x), none.y, none.z},
                   choose_vec(lanes_at_most(least_depth, excess.y), (wide_vec){none.x, sign(point.y), none.z},
                              (wide_vec){none.x, none.y, sign(point.z)}));
    uint32_t inside = lanes_at_most(least_depth, splat(1e-7F));
    touch->normal = rotate(rotation, choose_vec(inside, way_out, unit(outside)));
    touch->gap =
        lanes_choose(inside, least_depth, lanes_sqrt(dot(outside, outside))) - segment->radius - volume->radius;
    return lanes_at_most(touch->gap, splat(0.0F));
}

/* Returns the wanted lanes that touch. The other lanes hold finite values, unless none touches. */
WIDE uint32_t find_touch(const plaza_volume *volume, const wide_segment *segment, bool is_point, uint32_t wanted,
                         wide_touch *touch) {
    touch->along = splat(0.0F);
    if (!(wanted & ((1U << WIDTH) - 1)) || volume->shape == PLAZA_VOLUME_NONE) return 0;
    if (volume->shape <= PLAZA_VOLUME_CAPSULE) return touch_round(volume, segment, is_point, wanted, touch);
    /* The rarer shapes are not inlined, and get copies, so that the originals can stay in registers. */
    const wide_segment given = *segment;
    wide_touch found = {.along = splat(0.0F)};
    wanted &= volume->shape == PLAZA_VOLUME_BOX ? touch_box(volume, &given, is_point, &found)
                                                : touch_convex_room(volume, &given, &found);
    *touch = found;
    return wanted;
}

/* The volumes that a bundle meets are its pairs and then the character's external volumes. */
WIDE uint32_t obstacle_count(const plaza_character *self, uint32_t bundle) {
    return self->rig->bundles.at[bundle].pairs.count + self->frame.external_count;
}

WIDE const plaza_volume *obstacle(const plaza_character *self, uint32_t bundle, uint32_t index, uint32_t *meeting) {
    rig_span pairs = self->rig->bundles.at[bundle].pairs;
    if (index >= pairs.count) {
        *meeting = self->bundles[bundle].external_lanes[index - pairs.count];
        return &self->externals[index - pairs.count].volume;
    }
    const rig_pair *pair = &self->rig->pairs.at[pairs.first + index];
    *meeting = pair->lanes;
    return &self->volumes[pair->collider];
}

#endif
