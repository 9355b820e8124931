#include "sim/controller/walker.h"

#define UPRIGHT 0.02F /* A surface whose normal rises less than this is a wall, and nothing slides on it. */
#define GRAZING 1e-4F /* The sine of an angle that rounding can give. */
#define TOE_RADIUS 0.01F
#define TOE_LIFT 0.06F

/* Projected Gauss-Seidel: each contact in turn pushes as much as it needs to, and never pulls. */
plaza_vec3 plaza_resolve_contacts(const plaza_contacts *contacts, plaza_vec3 desired) {
    enum { SWEEPS = 64 };
    float pushes[PLAZA_MAX_CONTACTS] = {0}, change = INFINITY;
    for (int sweep = 0; sweep < SWEEPS && change > 1e-6F; sweep++) {
        change = 0;
        for (uint32_t i = 0; i < contacts->count; i++) {
            const plaza_hit *contact = &contacts->list[i];
            float push = fmaxf(-vec3_dot(desired, contact->normal) - contact->distance, -pushes[i]);
            pushes[i] += push;
            desired = vec3_add_scaled(desired, contact->normal, push);
            change += fabsf(push);
        }
    }
    return desired;
}

/* Keeps the part of `desired` along the unit vector `way`, if that part is longer than `best` and leads into no
 * contact. */
static void try_way(const plaza_contacts *contacts, plaza_vec3 desired, plaza_vec3 way, plaza_vec3 *best) {
    plaza_vec3 slide = vec3_scale(way, vec3_dot(desired, way));
    float length = vec3_length(slide);
    if (length <= vec3_length(*best)) return;
    for (uint32_t i = 0; i < contacts->count; i++) {
        if (vec3_dot(slide, contacts->list[i].normal) < -GRAZING * length) return;
    }
    *best = slide;
}

/* The result is free, along one face, or along the crease of two. Iterating would never converge in a narrow wedge. */
plaza_vec3 plaza_slide_along(const plaza_contacts *contacts, plaza_vec3 desired) {
    plaza_vec3 best = {0};
    try_way(contacts, desired, vec3_unit(desired), &best);
    for (uint32_t i = 0; i < contacts->count; i++) {
        plaza_vec3 normal = contacts->list[i].normal;
        try_way(contacts, desired, vec3_unit(vec3_add_scaled(desired, normal, -vec3_dot(desired, normal))), &best);
        for (uint32_t k = 0; k < i; k++) {
            try_way(contacts, desired, vec3_unit(vec3_cross(normal, contacts->list[k].normal)), &best);
        }
    }
    return best;
}

/* Probes for gentle ground with a small ball, from `lift` above a point down to it. */
static bool probe_ground(const plaza_walker *walker, plaza_vec3 point, float lift, float highest,
                         plaza_footing *footing) {
    plaza_convex toe = {.center = {point.x, (double)point.y + lift + TOE_RADIUS, point.z}, .radius = TOE_RADIUS};
    plaza_hit hit;
    if (!plaza_scope_cast(&walker->scope, &toe, vec3(0, -lift - TOE_RADIUS, 0), &hit)) return false;
    *footing = (plaza_footing){hit.collider, hit.normal, hit.point.y, 0};
    return hit.normal.y >= walker->least_up && hit.point.y <= highest;
}

/* Whether the ground goes on from an edge, or at least no wall rises right behind it. */
static bool has_tread(const plaza_walker *walker, plaza_vec3 edge, plaza_vec3 inward) {
    plaza_convex toe = {.center = {edge.x, (double)edge.y + 2 * TOE_RADIUS, edge.z}, .radius = TOE_RADIUS};
    plaza_hit hit;
    return !plaza_scope_cast(&walker->scope, &toe, inward, &hit) || hit.normal.y >= walker->least_up;
}

/* Whether the toe can get over an edge at this height. Otherwise the probe would find the ground behind a thin bank. */
static bool can_reach_over(const plaza_walker *walker, plaza_vec3 edge, plaza_vec3 inward, float height) {
    plaza_convex toe = {.center = {edge.x, (double)height + 2 * TOE_RADIUS, edge.z}, .radius = TOE_RADIUS};
    return !plaza_scope_cast_any(&walker->scope, &toe, inward);
}

/* A capsule meets the edge of a step with a steep normal, so the ground there has to be probed: at the edge itself, and
 * a little beyond it in case the edge is bevelled. */
static bool is_ledge(const plaza_walker *walker, plaza_vec3 feet, const plaza_hit *contact, plaza_footing *footing) {
    float highest = feet.y + walker->step_height + 0.002F;
    if (contact->point.y > highest) return false;
    plaza_vec3 inward = vec3_scale(vec3_unit(vec3_flat(contact->normal)), -walker->radius / 2);
    return (probe_ground(walker, contact->point, TOE_LIFT, highest, footing) &&
            has_tread(walker, contact->point, inward)) ||
           (probe_ground(walker, vec3_add(contact->point, inward), highest - contact->point.y + TOE_RADIUS, highest,
                         footing) &&
            can_reach_over(walker, contact->point, inward, highest));
}

/* The sides of the walker's bounds hold it as walls do. */
static bool is_wedged(const plaza_walker *walker, plaza_vec3 feet, float reach, plaza_contacts contacts) {
    const plaza_vec3 sides[] = {{1, 0, 0}, {0, 0, 1}, {-1, 0, 0}, {0, 0, -1}};
    for (int i = 0; i < 4 && contacts.count < PLAZA_MAX_CONTACTS; i++) {
        plaza_vec3 corner = i < 2 ? walker->bounds.min : walker->bounds.max;
        float room = fabsf(i % 2 ? feet.z - corner.z : feet.x - corner.x);
        if (room <= reach) contacts.list[contacts.count++].normal = sides[i];
    }
    plaza_vec3 slip = plaza_slide_along(&contacts, vec3(0, -1, 0));
    return vec3_dot(slip, slip) <= 1 - walker->least_up * walker->least_up;
}

plaza_support plaza_walker_support(const plaza_walker *walker, plaza_vec3 feet, float reach, plaza_footing *footing) {
    float floor = walker->bounds.min.y;
    if (feet.y - floor <= reach) {
        *footing = (plaza_footing){0, {0, 1, 0}, floor, feet.y - floor};
        return PLAZA_STANDING;
    }
    plaza_contacts contacts;
    plaza_convex shape = plaza_walker_shape(walker, feet);
    plaza_find_contacts(&walker->scope, &shape, reach, &contacts);
    const plaza_hit *end = contacts.list + contacts.count, *below = NULL;
    for (const plaza_hit *contact = contacts.list; contact < end; contact++) {
        if (contact->normal.y < walker->least_up) continue;
        *footing = (plaza_footing){contact->collider, contact->normal, contact->point.y, contact->distance};
        return PLAZA_STANDING;
    }
    for (const plaza_hit *contact = contacts.list; contact < end; contact++) {
        if (contact->normal.y < UPRIGHT) continue;
        if (is_ledge(walker, feet, contact, footing)) {
            footing->gap = contact->distance;
            return PLAZA_STANDING;
        }
        below = contact;
    }
    if (contacts.count == 0) return PLAZA_UNSUPPORTED;
    *footing = (plaza_footing){(below ? below : contacts.list)->collider, {0, 1, 0}, feet.y, contacts.list->distance};
    if (is_wedged(walker, feet, reach, contacts)) return PLAZA_STANDING;
    return below ? PLAZA_SLIPPING : PLAZA_UNSUPPORTED;
}
