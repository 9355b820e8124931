/* What a capsule can do in a world, with no state and no time: stand, walk, rise and sink. The controller is made of
 * these moves, and the server's validator asks the same question about footing, so the two agree on what is ground. */
#ifndef PLAZA_WALKER_H
#define PLAZA_WALKER_H

#include <plaza/controller.h>

#include "sim/collision/contacts.h"

typedef struct plaza_walker {
    plaza_scope scope;
    float radius, height; /* They include the skin. */
    float step_height;
    float least_up;    /* The upward part of the normal of the steepest ground. */
    plaza_aabb bounds; /* Of the feet. */
} plaza_walker;

typedef struct plaza_footing {
    plaza_collider_id collider;
    plaza_vec3 normal;
    float height; /* Of the surface. It is above the feet when the capsule rests on an edge. */
    float gap;
} plaza_footing;

typedef enum plaza_support {
    PLAZA_UNSUPPORTED,
    PLAZA_SLIPPING, /* Something is underneath, but it is too steep. */
    PLAZA_STANDING,
} plaza_support;

plaza_walker plaza_walker_make(const plaza_controller_config *config, const plaza_world *world, int64_t time_us);

static inline plaza_convex plaza_walker_shape(const plaza_walker *walker, plaza_vec3 feet) {
    return plaza_convex_standing(feet, walker->radius, walker->height);
}

/* The drop of the steepest ground over one metre. */
static inline float plaza_walker_gradient(const plaza_walker *walker) {
    return sqrtf(1 - walker->least_up * walker->least_up) / walker->least_up;
}

/* What supports the capsule within `reach`. The capsule stands on gentle ground, on the edge of a step, and where it is
 * wedged between steep faces. The footing is filled if it stands. */
plaza_support plaza_walker_support(const plaza_walker *walker, plaza_vec3 feet, float reach, plaza_footing *footing);

/* The vector nearest to `desired` that opens each contact's gap to at least 0. */
plaza_vec3 plaza_resolve_contacts(const plaza_contacts *contacts, plaza_vec3 desired);

/* The vector nearest to `desired` that leads into none of the contacts, whatever their gaps. */
plaza_vec3 plaza_slide_along(const plaza_contacts *contacts, plaza_vec3 desired);

/* Moves straight until something stops the capsule, and returns whether anything did. `delta` becomes what is left. */
bool plaza_walker_sweep(const plaza_walker *walker, plaza_vec3 *feet, plaza_vec3 *delta, plaza_hit *hit);

/* Moves by the level `desired`, up gentle slopes and along walls. Returns whether it met a wall. */
bool plaza_walker_walk(const plaza_walker *walker, plaza_vec3 *feet, plaza_vec3 desired, bool takes_steps);

/* Goes straight down to stand on something within `distance`. Returns false, without moving, if there is no such
 * ground. */
bool plaza_walker_settle(const plaza_walker *walker, plaza_vec3 *feet, float distance, plaza_footing *footing);

/* Falls by `distance`, and slides down what is too steep. */
plaza_support plaza_walker_fall(const plaza_walker *walker, plaza_vec3 *feet, float distance, plaza_footing *footing);

/* Returns whether a ceiling stopped the capsule. */
bool plaza_walker_rise(const plaza_walker *walker, plaza_vec3 *feet, float distance);

#endif
