#include "sim/park/grants.h"

#include "sim/base/alloc.h"

enum { MOST_ZONES = 32 };
#define EDGE 0.2F /* A client looks for zones once in a step, and its samples are rounded. */
#define RISING 0.01F

/* The indices of the zones with a patch that a shape touches, from the lowest. */
static uint32_t find_zones(const plaza_park *park, const plaza_convex *shape, int64_t time_us,
                           uint32_t zones[MOST_ZONES]) {
    if (!park->has_patches) return 0;
    plaza_scope scope = {
        .world = park->world,
        .filter = {time_us, .layers = 1U << PLAZA_PATCH_LAYER, .flags = PLAZA_FIND_TRIGGERS | PLAZA_SKIP_SOLIDS}};
    plaza_collider_id colliders[MOST_ZONES];
    uint32_t count = plaza_scope_overlap(&scope, shape, colliders, MOST_ZONES);
    count = PLAZA_MIN(count, MOST_ZONES);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t zone = (uint32_t)plaza_world_find(park->world, colliders[i])->collider.user, at = i;
        for (; at > 0 && zones[at - 1] > zone; at--) zones[at] = zones[at - 1];
        zones[at] = zone;
    }
    return count;
}

/* Zones meet the park's own capsule whatever the avatar's scale, or one that shrinks people would let go of them. */
static plaza_convex zone_capsule(const plaza_park *park, plaza_vec3 feet, float margin) {
    plaza_convex capsule = plaza_convex_standing(feet, park->info.avatar_radius, park->info.avatar_height);
    capsule.radius = fmax(capsule.radius + margin, 0);
    return capsule;
}

/* ---- For the controller */

plaza_conditions plaza_conditions_at(const plaza_park *park, const plaza_movement *own, plaza_vec3 feet,
                                     int64_t time_us) {
    plaza_conditions conditions = {*own, .surface = INFINITY};
    plaza_convex capsule = zone_capsule(park, feet, 0);
    uint32_t zones[MOST_ZONES], count = find_zones(park, &capsule, time_us, zones);
    for (uint32_t i = 0; i < count; i++) {
        const plaza_park_fixture *zone = &park->fixtures[zones[i]];
        const plaza_patch *patch = &zone->spec.patch;
        conditions.movement = plaza_patch_apply(patch, conditions.movement);
        if (patch->given & PLAZA_PATCH_MODE) conditions.surface = zone->reach.max.y;
        if (!(patch->given & PLAZA_PATCH_LAUNCH)) continue;
        conditions.launches = true;
        conditions.launch = patch->launch;
    }
    if (conditions.movement.mode == PLAZA_MODE_STILL) {
        conditions.movement.max_speed = conditions.movement.jump_height = 0;
    }
    return conditions;
}

bool plaza_conditions_launch(const plaza_conditions *conditions, plaza_controller *controller) {
    return conditions->launches && controller->vertical_speed < RISING &&
           plaza_controller_launch(controller, conditions->launch, NULL) == PLAZA_OK;
}

plaza_vec3 plaza_conditions_impose(const plaza_conditions *conditions, const plaza_park *park,
                                   plaza_controller *controller, plaza_vec3 velocity) {
    static const plaza_gait gaits[PLAZA_MODE_STILL + 1] = {
        [PLAZA_MODE_CLIMB] = PLAZA_CLIMBING, [PLAZA_MODE_SWIM] = PLAZA_SWIMMING, [PLAZA_MODE_FLY] = PLAZA_FLYING};
    const plaza_movement *movement = &conditions->movement;
    plaza_controller_config *config = &controller->config;
    config->layers = ~movement->keys;
    config->gravity = movement->gravity;
    config->jump_height = movement->jump_height;
    config->recovery_speed = fminf(park->avatar.recovery_speed, movement->max_speed);
    float radius = park->avatar.radius * movement->scale, height = park->avatar.height * movement->scale;
    if (radius != config->radius &&
        plaza_controller_resize(controller, park->world, radius, height, NULL) == PLAZA_OK) {
        config->step_height = park->avatar.step_height * fminf(movement->scale, 1);
    }
    controller->gait = gaits[movement->mode];
    controller->surface = conditions->surface;
    controller->longest_shove = park->walker.radius; /* The validator allows a giant no more. */
    return vec3_limit(controller->gait == PLAZA_WALKING ? vec3_flat(velocity) : velocity, movement->max_speed);
}

/* ---- For the validator */

static bool leaves_ground(uint32_t mode) {
    return mode == PLAZA_MODE_CLIMB || mode == PLAZA_MODE_SWIM || mode == PLAZA_MODE_FLY;
}

plaza_limits plaza_limits_of(const plaza_park *park, const plaza_movement *movement) {
    return (plaza_limits){movement->max_speed,
                          movement->jump_height,
                          movement->gravity,
                          movement->gravity,
                          .can_fly = park->info.can_fly || leaves_ground(movement->mode),
                          .is_held = movement->mode == PLAZA_MODE_STILL,
                          .gauge = {movement->scale, movement->scale, movement->keys, movement->keys}};
}

plaza_limits plaza_limits_loosest(const plaza_limits *a, const plaza_limits *b) {
    return (plaza_limits){fmaxf(a->max_speed, b->max_speed),
                          fmaxf(a->jump_height, b->jump_height),
                          fminf(a->least_gravity, b->least_gravity),
                          fmaxf(a->most_gravity, b->most_gravity),
                          a->can_fly || b->can_fly,
                          a->is_held && b->is_held,
                          a->launches || b->launches,
                          plaza_faster(a->launch, b->launch),
                          plaza_gauge_loosest(a->gauge, b->gauge)};
}

void plaza_limits_allow_launch(plaza_limits *limits, plaza_vec3 velocity) {
    limits->launches = true;
    limits->launch = plaza_faster(limits->launch, (plaza_speeds){vec3_length(vec3_flat(velocity)), velocity.y});
}

static plaza_limits patched(const plaza_park *park, plaza_limits limits, const plaza_patch *patch) {
    if (patch->given & PLAZA_PATCH_SPEED) limits.max_speed = patch->max_speed;
    if (patch->given & PLAZA_PATCH_JUMP) limits.jump_height = patch->jump_height;
    if (patch->given & PLAZA_PATCH_GRAVITY) limits.least_gravity = limits.most_gravity = patch->gravity;
    if (patch->given & PLAZA_PATCH_SCALE) limits.gauge.least_scale = limits.gauge.most_scale = patch->scale;
    if (patch->given & PLAZA_PATCH_LAUNCH) plaza_limits_allow_launch(&limits, patch->launch);
    if ((patch->given & PLAZA_PATCH_MODE) && !limits.is_held) {
        limits.can_fly = park->info.can_fly || leaves_ground(patch->mode);
        limits.is_held = patch->mode == PLAZA_MODE_STILL;
    }
    return limits;
}

static void allow(const plaza_park *park, plaza_limits *limits, const plaza_patch *patch) {
    plaza_limits with = patched(park, *limits, patch);
    *limits = plaza_limits_loosest(limits, &with);
}

static bool is_deep_in(const plaza_park *park, const plaza_park_fixture *zone, const plaza_moment *moment) {
    plaza_scope itself = {.world = park->world,
                          .filter = {moment->time_ms * 1000, .only = zone->collider, .flags = PLAZA_FIND_TRIGGERS}};
    plaza_convex capsule = zone_capsule(park, moment->position, -EDGE);
    return plaza_scope_overlap(&itself, &capsule, NULL, 0) > 0;
}

/* The client may still be in a zone that has been changed, moved or removed. */
static void allow_lapsed(const plaza_park *park, plaza_limits *limits, uint32_t revision, plaza_aabb near) {
    for (uint32_t age = 0; age < plaza_park_lapse_count(park, revision); age++) {
        const plaza_lapse *lapse = plaza_park_lapse(park, age);
        if (lapse->patch.given && aabb_touches(lapse->reach, near)) allow(park, limits, &lapse->patch);
    }
}

plaza_limits plaza_limits_along(const plaza_park *park, const plaza_limits *own, const plaza_move_segment *segment) {
    plaza_limits limits = *own;
    if (park->has_patches) {
        const plaza_moment *from = &segment->from, *to = &segment->to;
        plaza_vec3 middle = vec3_lerp(from->position, to->position, 0.5F);
        float margin = vec3_distance(middle, to->position) + EDGE;
        plaza_convex around = zone_capsule(park, middle, margin);
        uint32_t zones[MOST_ZONES], count = find_zones(park, &around, (from->time_ms + to->time_ms) * 500, zones);
        for (uint32_t i = 0; i < count; i++) {
            const plaza_park_fixture *zone = &park->fixtures[zones[i]];
            if (plaza_park_revision_of(park, zone) <= segment->revisions.footings && is_deep_in(park, zone, from) &&
                is_deep_in(park, zone, to)) {
                limits = patched(park, limits, &zone->spec.patch);
            } else {
                allow(park, &limits, &zone->spec.patch);
            }
        }
        allow_lapsed(park, &limits, segment->revisions.footings,
                     aabb_around(middle, vec3_splat(margin + park->info.avatar_height)));
    }
    if (limits.is_held) limits.max_speed = limits.jump_height = 0;
    return limits;
}
