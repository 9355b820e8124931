#include "sim/controller/walker.h"

#include "sim/base/trig.h"

enum { MAX_SLIDES = 4, MAX_WALK_CONTACTS = 16 };

/* Left between the capsule and what stops it, so that a move along that surface does not graze every seam in it. */
#define SURFACE_GAP 0.0002F
#define TOUCHING 0.004F
#define STEP_SLACK 0.001F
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
                          .least_up = plaza_sincos(config->slope_limit).cosine - 1e-5F,
                          .bounds = {vec3_add(config->min, vec3(config->radius, 0, config->radius)),
                                     vec3_sub(config->max, vec3(config->radius, config->height, config->radius))}};
}

/* The share of a move that stays within the sides of the bounds. If that is not the whole move, `hit` gets the side. */
static float share_within(plaza_aabb bounds, plaza_vec3 feet, plaza_vec3 way, plaza_hit *hit) {
    plaza_vec3 allowed = vec3_clamp(way, vec3_sub(bounds.min, feet), vec3_sub(bounds.max, feet));
    float along_x = allowed.x == way.x ? 1 : allowed.x / way.x, along_z = allowed.z == way.z ? 1 : allowed.z / way.z;
    if (along_x == 1 && along_z == 1) return 1;
    plaza_vec3 normal = along_x < along_z ? vec3(copysignf(1, -way.x), 0, 0) : vec3(0, 0, copysignf(1, -way.z));
    *hit = (plaza_hit){.point = {feet.x, INFINITY, feet.z}, .normal = normal};
    return fminf(along_x, along_z);
}

bool plaza_walker_sweep(const plaza_walker *walker, plaza_vec3 *feet, plaza_vec3 *delta, plaza_hit *hit) {
    /* A walker that starts outside its bounds is not pulled in. */
    plaza_aabb bounds = aabb_include(walker->bounds, *feet);
    plaza_vec3 way = vec3(delta->x, plaza_clampf(delta->y, bounds.min.y - feet->y, bounds.max.y - feet->y), delta->z);
    plaza_convex shape = plaza_walker_shape(walker, *feet);
    float length = vec3_length(way), share = share_within(bounds, *feet, way, hit);
    bool stopped = share < 1;
    if (length * share > LEAST_MOVE && plaza_scope_cast(&walker->scope, &shape, vec3_scale(way, share), hit)) {
        share = fmaxf(hit->distance / length - SURFACE_GAP / fmaxf(-vec3_dot(hit->normal, way), 1e-9F), 0);
        stopped = true;
    }
    *feet = vec3_clamp(vec3_add_scaled(*feet, way, share), bounds.min, bounds.max);
    *delta = vec3_scale(way, 1 - share);
    return stopped;
}

/* Finds the support after a downward sweep, whether or not the sweep hit anything. */
static plaza_support land(const plaza_walker *walker, plaza_vec3 *feet, const plaza_hit *hit, plaza_footing *footing) {
    if (hit && hit->normal.y >= walker->least_up) {
        *footing = (plaza_footing){hit->collider, hit->normal, hit->point.y, 0};
        return PLAZA_STANDING;
    }
    if (!hit && feet->y - walker->bounds.min.y > SURFACE_GAP) return PLAZA_UNSUPPORTED;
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

/* Goes up by `lift`, forward and down. A wall may have turned `reach` aside from `desired`, and another may turn it
 * again. The step must still make progress along `desired`, since a step that takes the walker back lets it rock to and
 * fro. */
static bool step_over(const plaza_walker *walker, plaza_vec3 *feet, plaza_vec3 reach, plaza_vec3 desired, float lift) {
    plaza_vec3 place = *feet, up = vec3(0, lift, 0);
    plaza_hit hit;
    plaza_walker_sweep(walker, &place, &up, &hit);
    plaza_vec3 raised = place;
    plaza_walker_walk(walker, &place, reach, false);
    plaza_vec3 way = vec3_sub(place, raised);
    if (vec3_dot(way, reach) < 0.05F * vec3_dot(reach, reach) || vec3_dot(way, desired) <= 0) return false;

    plaza_footing footing;
    if (!plaza_walker_settle(walker, &place, place.y - feet->y + TOUCHING, &footing) ||
        footing.height > feet->y + walker->step_height + STEP_SLACK) {
        return false;
    }
    *feet = place;
    return true;
}

/* The walker goes no further than half of its radius, so that a long stride takes stairs one by one. It first rises
 * only to the height of what it has hit, in case there is a lintel above. */
static bool step_up(const plaza_walker *walker, plaza_vec3 *feet, plaza_vec3 *stride, plaza_vec3 desired,
                    const plaza_hit *hit) {
    float most = walker->step_height + STEP_SLACK, least = hit->point.y - feet->y + STEP_SLACK;
    plaza_vec3 reach = vec3_limit(*stride, walker->radius / 2);
    if (hit->normal.y < -0.01F || least > most) return false;
    if (!step_over(walker, feet, reach, desired, least) && !step_over(walker, feet, reach, desired, most)) return false;
    *stride = vec3_sub(*stride, reach);
    return true;
}

bool plaza_walker_walk(const plaza_walker *walker, plaza_vec3 *feet, plaza_vec3 desired, bool takes_steps) {
    plaza_vec3 stride = desired, previous_wall = {0};
    int walls = 0;
    for (int contact = 0; contact < MAX_WALK_CONTACTS; contact++) {
        float length = vec3_length(vec3_flat(stride));
        plaza_hit hit;
        if (length < LEAST_MOVE || !plaza_walker_sweep(walker, feet, &stride, &hit)) break;
        stride = vec3_flat(stride);
        bool gentle = hit.normal.y >= walker->least_up;
        bool passed = gentle || (takes_steps && step_up(walker, feet, &stride, desired, &hit));
        desired = vec3_scale(desired, vec3_length(stride) / length);
        if (gentle) stride.y = -vec3_dot(hit.normal, stride) / hit.normal.y; /* The level speed does not change. */
        if (passed) continue;

        /* Each wall turns the desired move itself. Turning what the last wall left of that move would rock to and fro
         * in a corner. */
        plaza_vec3 wall = vec3_unit(vec3_flat(hit.normal));
        float into = vec3_dot(desired, wall);
        stride = vec3_add_scaled(desired, wall, -into);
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
        met.count++;
        delta = plaza_slide_along(&met, delta);
    }
    return met.count ? PLAZA_SLIPPING : PLAZA_UNSUPPORTED;
}

bool plaza_walker_rise(const plaza_walker *walker, plaza_vec3 *feet, float distance) {
    plaza_vec3 delta = vec3(0, distance, 0);
    plaza_contacts met = {0};
    while (plaza_walker_sweep(walker, feet, &delta, &met.list[met.count])) {
        if (met.list[met.count].normal.y < CEILING || met.count++ == MAX_SLIDES) return true;
        delta = plaza_slide_along(&met, delta);
        if (delta.y <= 0) return true;
    }
    return feet->y >= walker->bounds.max.y;
}
