#include "sim/secondary/surroundings.h"

#include "sim/base/transform.h"
#include "sim/secondary/cues.h"
#include "sim/secondary/inertia.h"

#define REACH_MARGIN                                                                                                   \
    0.25F /* Metres that cover a particle's radius, and how far it moves against the body in a frame. */

plaza_aabb plaza_surroundings_reach(const plaza_character *self) {
    const plaza_rig *rig = self->rig;
    plaza_aabb bounds = aabb_empty();
    if (self->frame.settles) return aabb_widen(rig->bounds, vec3_splat(vec3_length(aabb_size(rig->bounds))));
    for (uint32_t i = 0; i < rig->particles.count; i++) {
        if (rig->particles.at[i].strand != NONE) bounds = aabb_include(bounds, VEC_OF(self->motion, position, i));
    }
    plaza_vec3 travel = vec3_abs(vec3_scale(self->frame.velocity, self->frame.seconds + 1.0F / SPRING_HZ));
    return aabb_widen(bounds, vec3_add(travel, vec3_splat(REACH_MARGIN)));
}

typedef struct surroundings_search {
    const plaza_secondary *secondary;
    plaza_character *self;
    plaza_aabb reach;
} surroundings_search;

static uint32_t lanes_in_scope(const rig_bundle *bundle, uint32_t parts, uint32_t layers) {
    uint32_t lanes = 0;
    for (uint32_t i = 0; i < bundle->lane_count; i++) {
        lanes |=
            (uint32_t)(plaza_mask_has(parts, bundle->lanes[i].part) && plaza_mask_has(layers, bundle->lanes[i].layer))
            << i;
    }
    return lanes;
}

static moving_volume bring_in(const plaza_character *self, const plaza_volume *then, const plaza_volume *now) {
    moving_volume path = {.now = plaza_volume_within(&self->state->place, now)};
    path.then = plaza_is_travelling(self) ? plaza_volume_within(&self->frame.world_then, then) : path.now;
    return path;
}

/* The result has no shape if the cue names a bone that this rig lacks. */
static moving_volume path_of(const plaza_character *self, const running_cue *cue) {
    if (cue->is.bone == 0) return bring_in(self, &cue->then.volume, &cue->now.volume);
    if (cue->is.bone > self->rig->origin) return (moving_volume){0};
    plaza_bone_pose now = pose_identity();
    for (uint32_t bone = cue->is.bone - 1; bone != self->rig->origin; bone = self->rig->bones.at[bone].parent) {
        now = pose_compose(&self->locals[bone], &now);
    }
    uint32_t carrier = self->rig->bones.at[cue->is.bone - 1].carrier;
    plaza_bone_pose then = carrier == NONE ? pose_compose(&self->frame.drift, &now) : self->carriers[carrier].old;
    return (moving_volume){plaza_volume_move(&then, &cue->then.volume), plaza_volume_move(&now, &cue->now.volume)};
}

static bool is_in_reach(const surroundings_search *near, const moving_volume *path) {
    return aabb_touches(near->reach, aabb_union(plaza_volume_bounds(&path->then), plaza_volume_bounds(&path->now)));
}

/* ---- Factors */

static void reset_factors(plaza_character *self) {
    for (uint32_t bundle = 0; bundle < self->rig->bundles.count; bundle++) {
        for (uint32_t i = 0; i < FACTORS * ROW_LANES; i++) {
            self->bundles[bundle].factors[i / ROW_LANES].lane[i % ROW_LANES] = 1;
        }
    }
    for (uint32_t part = 0; part < PARTS; part++) self->collider_sizes[part] = 1;
    self->cued = false;
}

static void apply_factor(plaza_character *self, const running_cue *cue) {
    float value = cue->now.value;
    if (value == 1) return;
    self->cued = true;
    self->frame.blended |= cue->is.kind == PLAZA_CUE_WEIGHT;
    self->frame.resized |= cue->is.kind == PLAZA_CUE_COLLIDER_SIZE;
    plaza_hash_input(self, &cue->is, sizeof cue->is);
    plaza_hash_input(self, &value, sizeof value);
    for (uint32_t part = 0; cue->is.kind == PLAZA_CUE_COLLIDER_SIZE && part < PARTS; part++) {
        if (plaza_mask_has(cue->is.parts, part)) self->collider_sizes[part] *= value;
    }
    for (uint32_t bundle = 0; cue->is.kind < FACTORS && bundle < self->rig->bundles.count; bundle++) {
        uint32_t lanes = lanes_in_scope(&self->rig->bundles.at[bundle], cue->is.parts, cue->is.layers);
        for (; lanes; lanes &= lanes - 1) {
            self->bundles[bundle].factors[cue->is.kind].lane[plaza_lowest_bit(lanes)] *= value;
        }
    }
}

/* ---- Wind */

/* Turbulence is three waves that cross the world, each blowing at right angles to its course, so that no air piles up.
 * Their lengths and rates have no common multiple. */
static void make_waves(const surroundings_search *near, const running_cue *cue, wind_zone *zone) {
    static const struct {
        plaza_vec3 course, blowing; /* The course is in waves per gust. */
        float hz;
    } waves[WIND_WAVES] = {{{0.8F, 0, 0.6F}, {-0.6F, 0, 0.8F}, 0.437F},
                           {{-1.02F, 0, 1.36F}, {0.64F, 0.6F, 0.48F}, 1.129F},
                           {{0, 2.32F, -1.74F}, {0.6F, -0.48F, -0.64F}, 2.371F}};
    const plaza_bone_pose *place = &near->self->state->place;
    const plaza_quat back = quat_inverse(place->rotation);
    for (int i = 0; i < WIND_WAVES; i++) {
        plaza_vec3 number = vec3_scale(waves[i].course, 1 / cue->is.gust_size), origin = place->position;
        double turns = (double)number.x * origin.x + (double)number.y * origin.y + (double)number.z * origin.z +
                       waves[i].hz * near->secondary->time;
        zone->waves[i] =
            (struct wind_wave){quat_rotate(back, vec3_scale(number, place->scale)),
                               quat_rotate(back, vec3_scale(waves[i].blowing, cue->now.value * 0.8F / place->scale)),
                               (float)(turns - floor(turns)), waves[i].hz * near->self->frame.seconds};
    }
}

static void add_wind(const surroundings_search *near, const running_cue *cue) {
    plaza_character *self = near->self;
    wind_zone zone = {.path = path_of(self, cue)};
    if (self->frame.wind_count == MAX_WINDS || zone.path.now.shape != cue->now.volume.shape ||
        !is_in_reach(near, &zone.path)) {
        return;
    }
    const plaza_bone_pose turning = {.rotation = self->state->place.rotation, .scale = self->state->place.scale};
    zone.velocity_then = pose_undo(&turning, cue->then.velocity);
    zone.velocity_now = pose_undo(&turning, cue->now.velocity);
    if (cue->now.value > 0) make_waves(near, cue, &zone);
    plaza_hash_input(self, &zone, sizeof zone);
    plaza_hash_input(self, &cue->is, sizeof cue->is);
    for (uint32_t i = 0; i < self->rig->bundles.count; i++) {
        self->bundles[i].wind_lanes[self->frame.wind_count] =
            (uint8_t)lanes_in_scope(&self->rig->bundles.at[i], cue->is.parts, cue->is.layers);
    }
    self->winds[self->frame.wind_count++] = zone;
}

/* ---- External volumes */

static bool comes_before(const external_volume *a, const external_volume *b) {
    return a->distance != b->distance ? a->distance < b->distance : a->source < b->source;
}

/* The nearest volumes are kept, in an order that does not depend on the order of finding them. */
static void add_external(const surroundings_search *near, external_volume next) {
    plaza_character *self = near->self;
    if (next.path.now.shape == PLAZA_VOLUME_NONE || !is_in_reach(near, &next.path)) return;
    uint32_t at = self->frame.external_count;
    if (at == MAX_EXTERNALS && !comes_before(&next, &self->externals[--at])) return;
    self->frame.external_count = at + 1;
    for (; at > 0 && comes_before(&next, &self->externals[at - 1]); at--) self->externals[at] = self->externals[at - 1];
    self->externals[at] = next;
}

static float collider_size(const plaza_secondary *secondary, const plaza_character *owner, uint32_t part) {
    float size = 1;
    for (uint32_t i = 0; i < secondary->cue_count; i++) {
        const running_cue *next = &secondary->cues[i];
        bool applies = next->is.kind == PLAZA_CUE_COLLIDER_SIZE && plaza_cue_is_for(next, owner) &&
                       plaza_mask_has(next->is.parts, part);
        if (applies) size *= next->now.value;
    }
    return size;
}

static bool add_neighbours(void *context, const uint32_t *slots, uint32_t count) {
    const surroundings_search *near = context;
    for (const uint32_t *slot = slots; slot < slots + count; slot++) {
        const plaza_character *other = near->secondary->by_slot[*slot];
        for (uint32_t i = 0; other != near->self && i < other->rig->shared.count; i++) {
            float size =
                collider_size(near->secondary, other, other->rig->colliders.at[other->rig->shared.at[i]].is.part);
            const plaza_volume then = plaza_volume_resize(&other->shared[i].then, size),
                               now = plaza_volume_resize(&other->shared[i].now, size);
            external_volume next = {bring_in(near->self, &then, &now), .factor = PLAZA_CUE_TOUCH, .source = other->id};
            next.distance = vec3_distance(next.path.now.position, aabb_center(near->reach));
            add_external(near, next);
        }
    }
    return true;
}

static void add_scenery(surroundings_search *near) {
    const plaza_secondary *secondary = near->secondary;
    const plaza_bone_pose *place = &near->self->state->place;
    const plaza_transform to_world = plaza_transform_make(place->position, place->rotation, vec3_splat(place->scale));
    plaza_aabb in_world = transform_bounds(&to_world, near->reach);
    if (secondary->in_tree > near->self->in_tree) plaza_bvh_overlap(secondary->tree, in_world, add_neighbours, near);
    if (in_world.min.y > secondary->scenery.ground) return;
    const plaza_volume ground = {PLAZA_VOLUME_PLANE,
                                 {place->position.x, secondary->scenery.ground, place->position.z},
                                 quat_identity(),
                                 {0, 1, 0},
                                 0};
    add_external(near,
                 (external_volume){bring_in(near->self, &ground, &ground), .factor = PLAZA_CUE_WORLD, .distance = -1});
}

static void choose_external_lanes(plaza_character *self, uint32_t index) {
    const external_volume *next = &self->externals[index];
    plaza_hash_input(self, &next->path.now, sizeof next->path.now);
    for (uint32_t i = 0; i < self->rig->bundles.count; i++) {
        uint32_t lanes = lanes_in_scope(&self->rig->bundles.at[i], next->parts, next->layers);
        for (uint32_t lane = 0; self->cued && next->factor < FACTORS && lane < ROW_LANES; lane++) {
            if (self->bundles[i].factors[next->factor].lane[lane] == 0) lanes &= ~(1U << lane);
        }
        self->bundles[i].external_lanes[index] = (uint8_t)lanes;
        plaza_hash_input(self, &lanes, sizeof lanes);
    }
}

void plaza_surroundings_gather(const plaza_secondary *secondary, plaza_character *self) {
    if (self->cued) reset_factors(self);
    bool has_scenery = self->state->detail == PLAZA_DETAIL_FULL &&
                       (secondary->in_tree > self->in_tree || secondary->scenery.ground > -INFINITY);
    if (secondary->cue_count == 0 && !has_scenery) return;
    surroundings_search near = {secondary, self, plaza_surroundings_reach(self)};
    for (uint32_t i = 0; i < secondary->cue_count; i++) {
        const running_cue *next = &secondary->cues[i];
        if (!plaza_cue_is_for(next, self)) continue;
        if (next->is.kind == PLAZA_CUE_WIND) {
            add_wind(&near, next);
        } else if (next->is.kind == PLAZA_CUE_COLLIDER) {
            add_external(&near, (external_volume){path_of(self, next), .parts = next->is.parts, next->is.layers,
                                                  FACTORS, -2, next->number});
        } else {
            apply_factor(self, next);
        }
    }
    if (has_scenery) add_scenery(&near);
    for (uint32_t i = 0; i < self->frame.external_count; i++) choose_external_lanes(self, i);
}
