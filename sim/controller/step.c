/* One step of a controller: it is carried, it is pushed out, and then it walks or flies. */
#include "sim/base/status.h"
#include "sim/controller/controller.h"

#define FIRST_SNAP 0.05F
#define LONGEST_STEP 10.0F
#define LONGEST_PART 0.026F /* A longer step is taken in parts. */
#define TOWERING 1000.0F
#define STROKE 30.0F  /* How quickly a climber, a swimmer or a flier changes its vertical speed, in m/s each second. */
#define DRAUGHT 0.7F  /* The share of a floating swimmer that is under water. */
#define BUOYANCY 0.6F /* The speed at which a swimmer comes up. */
#define SETTLING 3.0F /* The rate at which a swimmer closes on the surface. */

/* The shortest way out of a solid that has come down on the controller is through the ground. A capsule so tall that it
 * could only leave sideways finds the level way out. */
static plaza_vec3 level_way_out(const plaza_walker *walker, plaza_vec3 feet, plaza_collider_id collider) {
    plaza_scope scope = walker->scope;
    scope.filter.only = collider;
    plaza_convex tower = plaza_convex_standing(vec3(feet.x, feet.y - TOWERING, feet.z), walker->radius, 2 * TOWERING);
    plaza_contacts contacts;
    plaza_find_contacts(&scope, &tower, 0, &contacts);
    return contacts.count ? vec3_scale(vec3_flat(contacts.list->normal), -contacts.list->distance) : vec3(0, 0, 0);
}

/* A solid that moves into the controller pushes it aside at once. The controller leaves any other solid, such as a wall
 * that has appeared, at the recovery speed. Returns how far it went at that speed. */
static float push_out(plaza_controller *controller, const plaza_walker *walker, float seconds) {
    const plaza_world *world = walker->scope.world;
    plaza_vec3 *feet = &controller->state.position;
    plaza_convex shape = plaza_walker_shape(walker, *feet);
    plaza_contacts contacts;
    plaza_find_contacts(&walker->scope, &shape, 0.01F, &contacts);
    float depth = contacts.count ? -contacts.list->distance : 0;
    bool was_embedded = controller->embedded;
    controller->embedded = false;
    if (depth <= PLAZA_ROUNDING_DEPTH) return 0;

    const plaza_slot *slot = plaza_world_find(world, contacts.list->collider);
    bool kinematic = plaza_slot_is_kinematic(slot);
    /* A motion is followed in small steps, but the host may move a collider any distance in one. */
    float farthest = controller->longest_shove > 0 ? fminf(controller->longest_shove, walker->radius) : walker->radius;
    if (!was_embedded && !plaza_world_motion(world, slot)) farthest = INFINITY;
    bool shoved = kinematic && depth < farthest;
    bool buried = !kinematic && contacts.list->normal.y < -walker->least_up && depth > walker->radius / 4 &&
                  plaza_shape_is_convex(slot->shape);
    plaza_vec3 before = *feet;
    plaza_vec3 push =
        buried ? level_way_out(walker, *feet, slot->id) : plaza_resolve_contacts(&contacts, vec3(0, 0, 0));
    push = vec3_limit(push, shoved ? fminf(2 * depth, farthest) : controller->config.recovery_speed * seconds);
    plaza_hit hit;
    controller->embedded = !shoved;
    if (plaza_walker_sweep(walker, feet, &push, &hit)) {
        controller->embedded = true;
        push = vec3_add_scaled(push, hit.normal, -vec3_dot(push, hit.normal));
        plaza_walker_sweep(walker, feet, &push, &hit);
    }
    return shoved ? 0 : vec3_distance(before, *feet);
}

static void stand_on(plaza_controller *controller, const plaza_footing *footing) {
    controller->state.flags |= PLAZA_CONTROLLER_GROUNDED;
    controller->state.ground = footing->collider;
    controller->state.ground_normal = footing->normal;
    controller->vertical_speed = 0;
}

/* Whether a slip from here would end on ground that is no further along the stride than `start`. */
static bool slips_back(const plaza_walker *walker, plaza_vec3 feet, plaza_vec3 start, plaza_vec3 stride) {
    enum { SUBSTEPS = 16 };
    plaza_footing footing;
    plaza_support support = PLAZA_SLIPPING;
    for (int i = 0; i < SUBSTEPS && support != PLAZA_STANDING; i++) {
        support = plaza_walker_fall(walker, &feet, walker->step_height / SUBSTEPS, &footing);
    }
    return support == PLAZA_STANDING && vec3_dot(vec3_sub(feet, start), stride) <= 0;
}

static void walk(plaza_controller *controller, const plaza_walker *walker, plaza_vec3 stride) {
    plaza_controller_state *state = &controller->state;
    plaza_vec3 start = state->position;
    plaza_footing footing;
    if (plaza_walker_walk(walker, &state->position, stride, true)) state->flags |= PLAZA_CONTROLLER_HIT_WALL;
    float snap = controller->config.snap_distance + vec3_length(stride) * plaza_walker_gradient(walker) + 0.001F;
    bool stands = plaza_walker_settle(walker, &state->position, snap, &footing);
    /* The controller would walk there and slip back for ever, so it stays where it is. */
    if (!stands && slips_back(walker, state->position, start, stride) &&
        plaza_walker_settle(walker, &start, snap, &footing)) {
        state->position = start;
        stands = true;
    }
    if (stands) {
        stand_on(controller, &footing);
    } else {
        controller->vertical_speed = controller->carried.y;
    }
}

/* The vertical speed that a controller tends to when it is not walking. Pressing against a wall climbs it, and so gets
 * a swimmer out of a pool. */
static float wanted_rise(const plaza_controller *controller, plaza_vec3 velocity) {
    float level = vec3_length(vec3_flat(velocity));
    if (controller->gait == PLAZA_FLYING) return velocity.y;
    if (controller->pressing && velocity.y == 0) return level;
    if (controller->gait == PLAZA_CLIMBING) return velocity.y != 0 ? velocity.y : -level / 2;
    float depth = controller->surface - DRAUGHT * controller->config.height - controller->state.position.y;
    return fminf(velocity.y != 0 ? velocity.y : isinf(depth) ? 0 : BUOYANCY, SETTLING * depth);
}

static float next_vertical_speed(const plaza_controller *controller, plaza_vec3 velocity, float seconds) {
    const plaza_controller_config *config = &controller->config;
    float speed = controller->vertical_speed,
          fallen = fmaxf(speed - config->gravity * seconds, -config->max_fall_speed);
    if (controller->gait == PLAZA_WALKING) return fallen;
    float wanted = wanted_rise(controller, velocity);
    bool leaps = controller->gait != PLAZA_FLYING && speed > 0 && fallen > wanted;
    return leaps ? fallen : plaza_clampf(wanted, speed - STROKE * seconds, speed + STROKE * seconds);
}

static void fly(plaza_controller *controller, const plaza_walker *walker, plaza_vec3 velocity, plaza_vec3 stride,
                float seconds) {
    plaza_controller_state *state = &controller->state;
    if (plaza_walker_walk(walker, &state->position, stride, false)) state->flags |= PLAZA_CONTROLLER_HIT_WALL;
    float before = controller->vertical_speed;
    controller->vertical_speed = next_vertical_speed(controller, velocity, seconds);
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

/* Returns how far the controller went by itself. */
static plaza_vec3 take_part(plaza_controller *controller, const plaza_walker *walker, plaza_vec3 velocity, bool jump,
                            float seconds) {
    plaza_controller_state *state = &controller->state;
    plaza_controller_carry(controller, walker, seconds);
    plaza_vec3 stride = vec3_scale(vec3_flat(velocity), seconds);
    stride = vec3_limit(stride, fmaxf(vec3_length(stride) - push_out(controller, walker, seconds), 0));
    plaza_footing footing;
    if (controller->fresh && plaza_walker_settle(walker, &state->position, FIRST_SNAP, &footing)) {
        stand_on(controller, &footing);
    }
    controller->fresh = false;

    bool grounded = plaza_controller_is_grounded(controller);
    plaza_vec3 start = state->position, drift = vec3_scale(vec3_flat(controller->carried), seconds);
    uint32_t hits = state->flags & (PLAZA_CONTROLLER_HIT_WALL | PLAZA_CONTROLLER_HIT_CEILING);
    *state = (plaza_controller_state){.position = start, .turn = state->turn};
    bool walks = controller->gait == PLAZA_WALKING;
    bool jumps = jump && controller->config.jump_height > 0 && (grounded || !walks) && controller->gait != PLAZA_FLYING;
    if (jumps) controller->vertical_speed = sqrtf(2 * controller->config.gravity * controller->config.jump_height);
    if (grounded && !jumps && (walks || wanted_rise(controller, velocity) <= 0)) {
        walk(controller, walker, stride);
    } else if (grounded) { /* The platform has carried the controller through this part of the step already. */
        fly(controller, walker, velocity, stride, seconds);
        if (!plaza_controller_is_grounded(controller)) controller->vertical_speed += controller->carried.y;
    } else {
        fly(controller, walker, velocity, vec3_add(stride, drift), seconds);
        start = vec3_add(start, drift);
        if ((state->flags & PLAZA_CONTROLLER_SLIDING) || !walks) controller->carried = vec3(0, 0, 0);
    }
    controller->pressing = state->flags & PLAZA_CONTROLLER_HIT_WALL;
    state->flags |= hits;
    plaza_controller_note_ride(controller, walker->scope.world);
    return vec3_sub(state->position, start);
}

plaza_status plaza_controller_step(plaza_controller *controller, const plaza_world *world, plaza_vec3 velocity,
                                   int32_t jump, float seconds, int64_t time_us, plaza_error *error) {
    if (!(seconds >= 0 && seconds <= LONGEST_STEP && vec3_length(velocity) <= PLAZA_CONTROLLER_REACH)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "a step needs a finite velocity and 0 to %g seconds",
                          LONGEST_STEP);
    }
    plaza_controller_state *state = &controller->state;
    state->turn = 0;
    if (seconds < 1e-6F) return PLAZA_OK;
    state->flags &= PLAZA_CONTROLLER_GROUNDED;
    plaza_walker walker = plaza_walker_make(&controller->config, world, time_us);
    int parts = (int)ceilf(seconds / LONGEST_PART);
    int64_t span_us = controller->fresh ? (int64_t)(seconds * 1e6F) : time_us - controller->time_us;
    plaza_vec3 way = {0};
    for (int left = parts; left-- > 0;) {
        walker.scope.filter.time_us = time_us - span_us / parts * left;
        way =
            vec3_add(way, take_part(controller, &walker, velocity, jump && left == parts - 1, seconds / (float)parts));
    }
    state->velocity = vec3_scale(way, 1 / seconds);
    return PLAZA_OK;
}
