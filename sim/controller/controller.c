#include "sim/controller/controller.h"

#include <assert.h>
#include <float.h>

#include "sim/base/alloc.h"
#include "sim/base/status.h"

static_assert(sizeof(plaza_controller_config) == 80 && sizeof(plaza_controller_state) == 56,
              "bindings depend on these layouts");

#define ROUNDING_DEPTH 0.0015F /* It is not pushed out of an overlap as shallow as this. */
#define FIRST_SNAP 0.05F
#define LONGEST_STEP 10.0F
#define FARTHEST 1e6F

static const plaza_controller_config defaults = {.size = sizeof defaults,
                                                 .radius = 0.3F,
                                                 .height = 1.8F,
                                                 .skin = 0.02F,
                                                 .step_height = 0.3F,
                                                 .slope_limit = PLAZA_PI / 4,
                                                 .snap_distance = 0.3F,
                                                 .gravity = 9.81F,
                                                 .jump_height = 1.2F,
                                                 .max_fall_speed = 50,
                                                 .recovery_speed = 3,
                                                 .min = {-FLT_MAX, -FLT_MAX, -FLT_MAX},
                                                 .max = {FLT_MAX, FLT_MAX, FLT_MAX}};

void plaza_controller_config_defaults(plaza_controller_config *config, uint32_t size) {
    plaza_controller_config sized = defaults;
    sized.size = size;
    plaza_copy_struct(config, size, &sized, sizeof sized);
}

static plaza_status check_config(const plaza_controller_config *config, plaza_error *error) {
    if (config->size != sizeof defaults) {
        return PLAZA_FAIL(
            error, PLAZA_ERR_CONFIG,
            "config.size is %u, where this library knows %zu; start from plaza_controller_config_defaults",
            config->size, sizeof defaults);
    }
    const struct {
        const char *name;
        float value, low, high;
    } fields[] = {{"radius", config->radius, 0.01F, 100},
                  {"height", config->height, 2 * config->radius, 1000},
                  {"skin", config->skin, 0, config->radius},
                  {"step_height", config->step_height, 0, 1000},
                  {"slope_limit", config->slope_limit, 0, 1.5F},
                  {"snap_distance", config->snap_distance, 0, 1000},
                  {"gravity", config->gravity, 0, 1000},
                  {"jump_height", config->jump_height, 0, 1000},
                  {"max_fall_speed", config->max_fall_speed, 0, 10000},
                  {"recovery_speed", config->recovery_speed, 0, 10000},
                  {"max.x", config->max.x, config->min.x + 2 * config->radius, INFINITY},
                  {"max.y", config->max.y, config->min.y + config->height, INFINITY},
                  {"max.z", config->max.z, config->min.z + 2 * config->radius, INFINITY}};
    for (size_t i = 0; i < PLAZA_COUNT(fields); i++) {
        if (fields[i].value >= fields[i].low && fields[i].value <= fields[i].high) continue;
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "%s must be from %g to %g, not %g", fields[i].name, fields[i].low,
                          fields[i].high, fields[i].value);
    }
    return PLAZA_OK;
}

plaza_status plaza_controller_create(const plaza_controller_config *config, const plaza_allocator *allocator,
                                     plaza_controller **out, plaza_error *error) {
    *out = NULL;
    if (!config) config = &defaults;
    plaza_status status = check_config(config, error);
    if (status != PLAZA_OK) return status;
    plaza_controller *controller = plaza_alloc(allocator, 1, sizeof *controller);
    if (!controller) return PLAZA_OUT_OF_MEMORY(error);
    *controller = plaza_controller_make(config, vec3(0, 0, 0));
    controller->allocator = plaza_allocator_copy(allocator);
    *out = controller;
    return PLAZA_OK;
}

void plaza_controller_destroy(plaza_controller *controller) {
    if (controller) plaza_free(&controller->allocator, controller);
}

plaza_status plaza_controller_place(plaza_controller *controller, plaza_vec3 feet, plaza_error *error) {
    if (!(vec3_length(feet) <= FARTHEST)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the position is not finite, or is vast");
    }
    plaza_controller placed = plaza_controller_make(&controller->config, feet);
    placed.allocator = controller->allocator;
    placed.time_us = controller->time_us;
    *controller = placed;
    return PLAZA_OK;
}

void plaza_controller_get_state(const plaza_controller *controller, plaza_controller_state *state, uint32_t size) {
    plaza_copy_struct(state, size, &controller->state, sizeof controller->state);
}

plaza_status plaza_controller_resize(plaza_controller *controller, const plaza_world *world, float radius, float height,
                                     plaza_error *error) {
    plaza_controller_config config = controller->config;
    config.radius = radius;
    config.height = height;
    if (check_config(&config, error) != PLAZA_OK) return PLAZA_ERR_CONFIG;

    plaza_walker walker = plaza_walker_make(&config, world, controller->time_us);
    plaza_vec3 feet = controller->state.position;
    float bottom = config.skin + ROUNDING_DEPTH, girth = radius - ROUNDING_DEPTH;
    plaza_convex shape = plaza_convex_standing(vec3(feet.x, feet.y + bottom, feet.z), girth,
                                               fmaxf(height - bottom - ROUNDING_DEPTH, 2 * girth));
    bool grows = radius > controller->config.radius || height > controller->config.height;
    if (grows && (feet.y > walker.bounds.max.y || plaza_scope_overlap(&walker.scope, &shape, NULL, 0))) {
        return PLAZA_FAIL(error, PLAZA_ERR_STATE, "there is no room for a capsule of radius %g and height %g", radius,
                          height);
    }
    controller->config = config;
    return PLAZA_OK;
}

/* ---- Riding */

static void note_ride(plaza_controller *controller, const plaza_world *world) {
    const plaza_slot *slot = plaza_world_find(world, controller->state.ground);
    plaza_ride *ride = &controller->ride;
    ride->collider = 0;
    if (!slot || !plaza_slot_is_kinematic(slot)) return;
    plaza_transform transform = plaza_world_transform(world, slot, controller->time_us);
    plaza_transform inverse = plaza_transform_invert_axes(&transform);
    *ride = (plaza_ride){slot->id, plaza_world_teleports(world, slot),
                         transform_vector(&inverse, vec3_sub(controller->state.position, transform.position)),
                         .heading = inverse.z};
    /* Worked forward again, so that a collider which has not moved carries it by exactly nothing. */
    ride->world_spot = transform_point(&transform, ride->spot);
    ride->world_heading = transform_vector(&transform, ride->heading);
}

/* How far what it stands on has taken that spot. Also sets the turn. */
static plaza_vec3 ride_shift(plaza_controller *controller, const plaza_world *world) {
    const plaza_ride *ride = &controller->ride;
    const plaza_slot *slot = plaza_world_find(world, ride->collider);
    controller->state.turn = 0;
    if (!slot || plaza_world_teleports(world, slot) != ride->teleports) return vec3(0, 0, 0);
    plaza_transform transform = plaza_world_transform(world, slot, controller->time_us);
    plaza_vec3 before = vec3_flat(ride->world_heading), after = vec3_flat(transform_vector(&transform, ride->heading));
    controller->state.turn = atan2f(vec3_cross(before, after).y, vec3_dot(before, after));
    return vec3_sub(transform_point(&transform, ride->spot), ride->world_spot);
}

/* Everything but the platform itself can scrape a rider off. */
static void carry(plaza_controller *controller, const plaza_walker *walker, float seconds) {
    const plaza_world *world = walker->scope.world;
    const plaza_slot *slot = plaza_world_find(world, controller->ride.collider);
    const plaza_slot *owner = slot ? plaza_world_owner(world, slot) : NULL;
    /* A motion goes by the world's clock, which a host that is adjusting it does not advance by just `seconds`. */
    int64_t elapsed_us = walker->scope.filter.time_us - controller->time_us;
    if (owner && owner->group->motion) seconds = elapsed_us ? plaza_seconds(elapsed_us) : INFINITY;
    controller->time_us += elapsed_us;

    plaza_vec3 *feet = &controller->state.position, shift = ride_shift(controller, world);
    if (plaza_controller_is_grounded(controller)) controller->carried = vec3_scale(shift, 1 / seconds);
    if (!slot || vec3_equal(shift, vec3(0, 0, 0))) return;
    plaza_walker rider = *walker;
    rider.scope.also_except = owner ? owner->id : slot->id;
    plaza_vec3 lift = vec3(0, shift.y, 0);
    plaza_hit hit;
    float before = feet->y;
    plaza_walker_sweep(&rider, feet, &lift, &hit);
    plaza_walker_walk(&rider, feet, vec3_flat(shift), NULL);
    controller->ground_height += feet->y - before;
}

void plaza_controller_wait(plaza_controller *controller, const plaza_world *world, int64_t time_us) {
    controller->time_us = time_us;
    plaza_vec3 shift = ride_shift(controller, world), feet = controller->state.position;
    plaza_aabb bounds = aabb_include(plaza_walker_make(&controller->config, world, time_us).bounds, feet);
    controller->state.position = vec3_clamp(vec3_add(feet, shift), bounds.min, bounds.max);
    controller->ground_height += shift.y;
    note_ride(controller, world);
}

/* ---- A step */

/* What moves into it pushes it aside at once. Anything else, such as a wall that has appeared, it leaves at the
 * recovery speed. Returns how far it went for that second reason. */
static float push_out(plaza_controller *controller, const plaza_walker *walker, float seconds) {
    plaza_vec3 *feet = &controller->state.position;
    plaza_convex shape = plaza_walker_shape(walker, *feet);
    plaza_contacts contacts;
    plaza_find_contacts(&walker->scope, &shape, 0.01F, &contacts);
    float depth = contacts.count ? -contacts.list->distance : 0;
    if (depth <= ROUNDING_DEPTH) return 0;

    bool shoved = depth < walker->radius &&
                  plaza_slot_is_kinematic(plaza_world_find(walker->scope.world, contacts.list->collider));
    float most = shoved ? fminf(2 * depth, walker->radius) : controller->config.recovery_speed * seconds;
    plaza_vec3 before = *feet, push = vec3_limit(plaza_resolve_contacts(&contacts, vec3(0, 0, 0)), most);
    plaza_hit hit;
    if (plaza_walker_sweep(walker, feet, &push, &hit)) {
        push = vec3_add_scaled(push, hit.normal, -vec3_dot(push, hit.normal));
        plaza_walker_sweep(walker, feet, &push, &hit);
    }
    controller->ground_height += feet->y - before.y;
    return shoved ? 0 : vec3_distance(before, *feet);
}

static void stand_on(plaza_controller *controller, const plaza_footing *footing) {
    controller->state.flags |= PLAZA_CONTROLLER_GROUNDED;
    controller->state.ground = footing->collider;
    controller->state.ground_normal = footing->normal;
    controller->ground_height = footing->height;
    controller->vertical_speed = 0;
}

static void walk(plaza_controller *controller, const plaza_walker *walker, plaza_vec3 stride) {
    plaza_controller_state *state = &controller->state;
    plaza_footing footing = {.height = controller->ground_height};
    if (plaza_walker_walk(walker, &state->position, stride, &footing)) state->flags |= PLAZA_CONTROLLER_HIT_WALL;
    float snap = controller->config.snap_distance + vec3_length(stride) * plaza_walker_gradient(walker) + 0.001F;
    if (plaza_walker_settle(walker, &state->position, snap, &footing)) {
        stand_on(controller, &footing);
    } else {
        controller->vertical_speed = controller->carried.y;
    }
}

static void fly(plaza_controller *controller, const plaza_walker *walker, plaza_vec3 stride, float seconds) {
    plaza_controller_state *state = &controller->state;
    if (plaza_walker_walk(walker, &state->position, stride, NULL)) state->flags |= PLAZA_CONTROLLER_HIT_WALL;
    float before = controller->vertical_speed;
    controller->vertical_speed =
        fmaxf(before - controller->config.gravity * seconds, -controller->config.max_fall_speed);
    /* Exact for a parabola, so a jump is the same at any frame rate. */
    float height = (before + controller->vertical_speed) / 2 * seconds;
    if (height > 0) {
        if (!plaza_walker_rise(walker, &state->position, height)) return;
        state->flags |= PLAZA_CONTROLLER_HIT_CEILING;
        controller->vertical_speed = fminf(controller->vertical_speed, 0);
        return;
    }
    plaza_footing footing;
    plaza_support support = plaza_walker_fall(walker, &state->position, -height, &footing);
    if (support == PLAZA_STANDING) stand_on(controller, &footing);
    if (support == PLAZA_SLIPPING) state->flags |= PLAZA_CONTROLLER_SLIDING;
}

plaza_status plaza_controller_step(plaza_controller *controller, const plaza_world *world, plaza_vec3 velocity,
                                   int32_t jump, float seconds, int64_t time_us, plaza_error *error) {
    if (!(seconds >= 0 && seconds <= LONGEST_STEP && vec3_length(velocity) <= FARTHEST)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "a step needs a finite velocity and 0 to %g seconds",
                          LONGEST_STEP);
    }
    if (seconds < 1e-6F) return PLAZA_OK;
    plaza_controller_state *state = &controller->state;
    plaza_walker walker = plaza_walker_make(&controller->config, world, time_us);
    carry(controller, &walker, seconds);
    plaza_vec3 stride = vec3_scale(vec3_flat(velocity), seconds);
    stride = vec3_limit(stride, fmaxf(vec3_length(stride) - push_out(controller, &walker, seconds), 0));
    plaza_footing footing;
    if (controller->fresh && plaza_walker_settle(&walker, &state->position, FIRST_SNAP, &footing)) {
        stand_on(controller, &footing);
    }
    controller->fresh = false;

    bool grounded = plaza_controller_is_grounded(controller);
    plaza_vec3 start = state->position, drift = vec3_scale(vec3_flat(controller->carried), seconds);
    *state = (plaza_controller_state){.position = start, .turn = state->turn};
    if (grounded && !(jump && controller->config.jump_height > 0)) {
        walk(controller, &walker, stride);
    } else if (grounded) { /* The platform has carried it through this step already. */
        float speed = sqrtf(2 * controller->config.gravity * controller->config.jump_height);
        controller->vertical_speed = speed;
        fly(controller, &walker, stride, seconds);
        if (!plaza_controller_is_grounded(controller)) controller->vertical_speed += controller->carried.y;
    } else {
        fly(controller, &walker, vec3_add(stride, drift), seconds);
        start = vec3_add(start, drift);
        if (state->flags & (PLAZA_CONTROLLER_HIT_WALL | PLAZA_CONTROLLER_SLIDING)) controller->carried = vec3(0, 0, 0);
    }
    state->velocity = vec3_scale(vec3_sub(state->position, start), 1 / seconds);
    note_ride(controller, world);
    return PLAZA_OK;
}
