#include "sim/controller/walker.h"

enum { MAX_SLIDES = 4, MAX_WALK_CONTACTS = 16 };

/* Left between the capsule and what stops it, so that a move along that surface does not graze every seam in it. */
#define CLEARANCE 0.0002F
#define TOUCHING 0.004F
#define LEAST_MOVE 1e-6F
#define CEILING (-0.3F) /* A normal that points down more than this ends a jump. */

plaza_walker plaza_walker_make(const plaza_controller_config *config, const plaza_world *world, int64_t time_us) {
    float radius = config->radius + config->skin;
    plaza_filter filter = {
        .time_us = time_us, .except = config->owner, .layers = config->layers, .flags = PLAZA_FIND_START_OVERLAPS};
    return (plaza_walker){.scope = {.world = world, .filter = filter},
                          .radius = radius,
                          .height = PLAZA_MAX(config->height, 2 * radius),
                          .step_height = config->step_height,
                          .least_up = cosf(config->slope_limit) - 1e-5F,
                          .bounds = {vec3_add(config->min, vec3(config->radius, 0, config->radius)),
                                     vec3_sub(config->max, vec3(config->radius, config->height, config->radius))}};
}

bool plaza_walker_sweep(const plaza_walker *walker, plaza_vec3 *feet, plaza_vec3 *delta, plaza_hit *hit) {
    /* One that starts outside its bounds is not pulled in. */
    plaza_aabb bounds = aabb_include(walker->bounds, *feet);
    plaza_vec3 way = vec3_clamp(*delta, vec3_sub(bounds.min, *feet), vec3_sub(bounds.max, *feet));
    plaza_convex shape = plaza_walker_shape(walker, *feet);
    float length = vec3_length(way), share = 1;
    bool stopped = length > LEAST_MOVE && plaza_scope_cast(&walker->scope, &shape, way, hit);
    if (stopped) share = fmaxf(hit->distance / length - CLEARANCE / fmaxf(-vec3_dot(hit->normal, way), 1e-9F), 0);
    *feet = vec3_clamp(vec3_add_scaled(*feet, way, share), bounds.min, bounds.max);
    *delta = vec3_scale(way, 1 - share);
    return stopped;
}

/* After a sweep down has ended, by a hit or not. */
static plaza_support land(const plaza_walker *walker, plaza_vec3 *feet, const plaza_hit *hit, plaza_footing *footing) {
    if (hit && hit->normal.y >= walker->least_up) {
        *footing = (plaza_footing){hit->collider, hit->normal, hit->point.y, 0};
        return PLAZA_STANDING;
    }
    if (!hit && feet->y - walker->bounds.min.y > CLEARANCE) return PLAZA_UNSUPPORTED;
    if (!hit) feet->y = fminf(feet->y, walker->bounds.min.y);
    return plaza_walker_support(walker, *feet, TOUCHING, footing);
}

bool plaza_walker_settle(const plaza_walker *walker, plaza_vec3 *feet, float distance, plaza_footing *footing) {
    plaza_vec3 place = *feet, down = vec3(0, -distance, 0);
    plaza_hit hit;
    plaza_footing found;
    bool stopped = plaza_walker_sweep(walker, &place, &down, &hit);
    if (land(walker, &place, stopped ? &hit : NULL, &found) != PLAZA_STANDING) return false;
    *feet = place;
    *footing = found;
    return true;
}

/* Up, forward and down. It goes no further than half of its radius, so that a long stride takes stairs one by one. */
static bool step_up(const plaza_walker *walker, plaza_vec3 *feet, plaza_vec3 *stride, plaza_footing *footing) {
    float highest = footing->height + walker->step_height + 0.001F;
    plaza_vec3 place = *feet, up = vec3(0, highest - feet->y, 0), reach = vec3_limit(*stride, walker->radius / 2);
    plaza_hit hit;
    plaza_walker_sweep(walker, &place, &up, &hit);
    plaza_vec3 raised = place;
    plaza_walker_walk(walker, &place, reach, NULL);
    if (vec3_dot(vec3_sub(place, raised), reach) < 0.05F * vec3_dot(reach, reach)) return false;

    plaza_footing found;
    if (!plaza_walker_settle(walker, &place, place.y - feet->y + TOUCHING, &found) || found.height > highest) {
        return false;
    }
    *feet = place;
    *footing = found;
    *stride = vec3_sub(*stride, reach);
    return true;
}

bool plaza_walker_walk(const plaza_walker *walker, plaza_vec3 *feet, plaza_vec3 stride, plaza_footing *footing) {
    plaza_vec3 previous_wall = {0};
    plaza_hit hit;
    int walls = 0;
    for (int contact = 0; contact < MAX_WALK_CONTACTS && plaza_walker_sweep(walker, feet, &stride, &hit); contact++) {
        stride = vec3_flat(stride);
        if (hit.normal.y >= walker->least_up) {
            stride.y = -vec3_dot(hit.normal, stride) / hit.normal.y; /* The speed along the level stays. */
            if (footing) footing->height = hit.point.y;
            continue;
        }
        bool low = footing && hit.normal.y > -0.01F && hit.point.y <= footing->height + walker->step_height + 0.001F;
        if (low && step_up(walker, feet, &stride, footing)) continue;

        plaza_vec3 wall = vec3_unit(vec3_flat(hit.normal));
        float into = vec3_dot(stride, wall);
        stride = vec3_add_scaled(stride, wall, -into);
        /* Wedged: each wall leads into the other, or a slope leads into a ceiling. */
        if (++walls == MAX_SLIDES || into >= 0 || vec3_dot(stride, previous_wall) < -LEAST_MOVE) break;
        previous_wall = wall;
    }
    return walls > 0;
}

plaza_support plaza_walker_fall(const plaza_walker *walker, plaza_vec3 *feet, float distance, plaza_footing *footing) {
    plaza_vec3 delta = vec3(0, -distance, 0);
    plaza_contacts met;
    for (met.count = 0; met.count < MAX_SLIDES;) {
        plaza_hit *hit = &met.list[met.count];
        bool stopped = plaza_walker_sweep(walker, feet, &delta, hit);
        if (land(walker, feet, stopped ? hit : NULL, footing) == PLAZA_STANDING) return PLAZA_STANDING;
        if (!stopped) break;
        hit->distance = 0;
        met.count++;
        delta = plaza_resolve_contacts(&met, delta);
    }
    return met.count ? PLAZA_SLIPPING : PLAZA_UNSUPPORTED;
}

bool plaza_walker_rise(const plaza_walker *walker, plaza_vec3 *feet, float distance) {
    plaza_vec3 delta = vec3(0, distance, 0);
    plaza_hit hit;
    for (int contact = 0; plaza_walker_sweep(walker, feet, &delta, &hit); contact++) {
        if (hit.normal.y < CEILING || contact == MAX_SLIDES) return true;
        delta = vec3_add_scaled(delta, hit.normal, -vec3_dot(delta, hit.normal));
    }
    return feet->y >= walker->bounds.max.y;
}
