#include "sim/dynamics/manifold/manifold.h"

#include <string.h>

#define HALF_WEIGHT_GAP 0.001F /* A point that is this much further off than the deepest counts half. */

/* Twice the area, and positive if the corners go anticlockwise about the normal. */
static float signed_area(plaza_vec3 a, plaza_vec3 b, plaza_vec3 c, plaza_vec3 normal) {
    return vec3_dot(vec3_cross(vec3_sub(b, a), vec3_sub(c, a)), normal);
}

/* What a point would add to those that are kept: a length, a triangle, or the part of one that lies outside theirs. */
static float gain_of(const plaza_manifold *kept, plaza_vec3 at) {
    plaza_vec3 a = kept->points[0].at, b = kept->points[1].at, c = kept->points[2].at;
    if (kept->count == 1) return vec3_dot(vec3_sub(at, a), vec3_sub(at, a));
    float first = signed_area(a, b, at, kept->normal);
    if (kept->count == 2) return fabsf(first);
    float second = signed_area(b, c, at, kept->normal), third = signed_area(c, a, at, kept->normal);
    float least = PLAZA_MIN(first, second);
    return -PLAZA_MIN(least, third);
}

void plaza_manifold_reduce(plaza_manifold *manifold, const plaza_manifold_point *points, uint32_t count, float leeway) {
    if (count <= PLAZA_MANIFOLD_POINTS) {
        for (uint32_t i = 0; i < count; i++) manifold->points[i] = points[i];
        manifold->count = (uint16_t)count;
        return;
    }
    plaza_manifold_point *kept = manifold->points, deepest = points[0];
    for (uint32_t i = 1; i < count; i++) {
        if (points[i].gap < deepest.gap) deepest = points[i];
    }
    kept[0] = kept[1] = kept[2] = deepest;
    for (manifold->count = 1; manifold->count < PLAZA_MANIFOLD_POINTS; manifold->count++) {
        uint32_t best = count;
        float most = 1e-8F;
        for (uint32_t i = 0; i < count; i++) {
            float off = points[i].gap - deepest.gap;
            float gain = gain_of(manifold, points[i].at) / ((1 + off / HALF_WEIGHT_GAP) * (1 + off / leeway));
            best = gain > most ? i : best;
            most = PLAZA_MAX(gain, most);
        }
        if (best == count) return;
        kept[manifold->count] = points[best];
        if (manifold->count == 2 && signed_area(kept[0].at, kept[1].at, kept[2].at, manifold->normal) < 0) {
            kept[2] = kept[1];
            kept[1] = points[best];
        }
    }
}

void plaza_manifold_merge(plaza_manifold *manifold, const plaza_manifold *other) {
    plaza_manifold_point all[2 * PLAZA_MANIFOLD_POINTS];
    memcpy(all, manifold->points, sizeof manifold->points);
    memcpy(all + manifold->count, other->points, sizeof other->points);
    if (plaza_manifold_gap(other) < plaza_manifold_gap(manifold)) manifold->normal = other->normal;
    plaza_manifold_reduce(manifold, all, (uint32_t)manifold->count + other->count, INFINITY);
}

void plaza_manifold_flip(plaza_manifold *manifold) {
    manifold->normal = vec3_scale(manifold->normal, -1);
    manifold->is_on_face = false;
    for (plaza_manifold_point *point = manifold->points; point < manifold->points + manifold->count; point++) {
        point->at = vec3_add_scaled(point->at, manifold->normal, point->gap);
    }
}
