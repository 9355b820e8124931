/* How a controller goes along with what it stands on. */
#include "sim/base/trig.h"
#include "sim/controller/controller.h"

#define AVERAGING_SECONDS 0.25F

void plaza_controller_note_ride(plaza_controller *controller, const plaza_world *world) {
    const plaza_slot *slot = plaza_world_find(world, controller->state.ground);
    plaza_ride *ride = &controller->ride;
    if (!slot || !plaza_slot_is_kinematic(slot)) {
        *ride = (plaza_ride){0};
        return;
    }
    plaza_transform transform = plaza_world_transform(world, slot, controller->time_us);
    plaza_transform inverse = plaza_transform_invert_axes(&transform);
    ride->collider = slot->id;
    ride->teleports = plaza_world_teleports(world, slot);
    ride->spot = transform_vector(&inverse, vec3_sub(controller->state.position, transform.position));
    ride->heading = inverse.z;
    /* Transformed back again, so that a collider which has not moved carries the controller by exactly nothing. */
    ride->world_spot = transform_point(&transform, ride->spot);
    ride->world_heading = transform_vector(&transform, ride->heading);
}

/* How far the collider underfoot has moved the spot that the controller stands on. Also adds to the controller's
 * turn. */
static plaza_vec3 ride_shift(plaza_controller *controller, const plaza_world *world) {
    const plaza_ride *ride = &controller->ride;
    const plaza_slot *slot = plaza_world_find(world, ride->collider);
    if (!slot || plaza_world_teleports(world, slot) != ride->teleports) return vec3(0, 0, 0);
    plaza_transform transform = plaza_world_transform(world, slot, controller->time_us);
    plaza_vec3 before = vec3_flat(ride->world_heading), after = vec3_flat(transform_vector(&transform, ride->heading));
    controller->state.turn += plaza_atan2(vec3_cross(before, after).y, vec3_dot(before, after));
    return vec3_sub(transform_point(&transform, ride->spot), ride->world_spot);
}

/* A motion follows the world's clock, which may not advance by exactly `seconds` while the host is adjusting it. A
 * collider that the host moves goes in uneven steps, at a rate of its own. */
static void note_velocity(plaza_controller *controller, const plaza_motion *motion, plaza_vec3 shift, float seconds,
                          int64_t elapsed_us) {
    if (motion) {
        if (elapsed_us) controller->carried = vec3_scale(shift, 1 / plaza_seconds(elapsed_us));
        return;
    }
    controller->ride.seconds = fminf(controller->ride.seconds + seconds, AVERAGING_SECONDS);
    controller->carried =
        vec3_lerp(controller->carried, vec3_scale(shift, 1 / seconds), seconds / controller->ride.seconds);
}

/* Everything but the platform itself can scrape a rider off. */
void plaza_controller_carry(plaza_controller *controller, const plaza_walker *walker, float seconds) {
    const plaza_world *world = walker->scope.world;
    const plaza_slot *slot = plaza_world_find(world, controller->ride.collider);
    int64_t elapsed_us = walker->scope.filter.time_us - controller->time_us;
    controller->time_us += elapsed_us;
    if (!slot) {
        if (plaza_controller_is_grounded(controller)) controller->carried = vec3(0, 0, 0);
        return;
    }
    plaza_vec3 *feet = &controller->state.position, shift = ride_shift(controller, world), lift = vec3(0, shift.y, 0);
    note_velocity(controller, plaza_world_motion(world, slot), shift, seconds, elapsed_us);
    plaza_walker rider = *walker;
    rider.scope.also_except = slot->collider.owner ? slot->collider.owner : slot->id;
    plaza_hit hit;
    plaza_walker_sweep(&rider, feet, &lift, &hit);
    plaza_walker_walk(&rider, feet, vec3_flat(shift), false);
}

void plaza_controller_wait(plaza_controller *controller, const plaza_world *world, int64_t time_us) {
    controller->time_us = time_us;
    controller->state.turn = 0;
    plaza_vec3 shift = ride_shift(controller, world), feet = controller->state.position;
    plaza_aabb bounds = aabb_include(plaza_walker_make(&controller->config, world, time_us).bounds, feet);
    controller->state.position = vec3_clamp(vec3_add(feet, shift), bounds.min, bounds.max);
    plaza_controller_note_ride(controller, world);
}
