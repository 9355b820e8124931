/* Both shapes are upright, so in the box's frame the capsule is a sphere against a box made taller by its shaft. */
#include "sim/collision/shapes.h"

#define CONTACT_GAP 1e-4F
#define GRAZING_SLOPE 1e-4F /* Motion this close to parallel with a face, after rounding, does not enter it. */
enum { CAST_STEPS = 24 };

plaza_obb plaza_obb_from_box(plaza_box box) {
    return (plaza_obb){box.center, vec3_scale(box.size, 0.5F), sinf(box.yaw), cosf(box.yaw)};
}

plaza_aabb plaza_obb_bounds(const plaza_obb *box) {
    float sine = fabsf(box->sine), cosine = fabsf(box->cosine);
    plaza_vec3 half = box->half;
    return aabb_around(box->center, vec3(half.x * cosine + half.z * sine, half.y, half.x * sine + half.z * cosine));
}

plaza_aabb plaza_capsule_bounds(plaza_capsule capsule, plaza_vec3 feet) {
    return (plaza_aabb){vec3_sub(feet, vec3(capsule.radius, 0, capsule.radius)),
                        vec3_add(feet, vec3(capsule.radius, capsule.height, capsule.radius))};
}

static plaza_vec3 local_center(plaza_capsule capsule, plaza_vec3 feet, const plaza_obb *box) {
    plaza_vec3 offset = vec3_sub(feet, box->center);
    offset.y += capsule.height / 2;
    return vec3_turn(offset, -box->sine, box->cosine);
}

static plaza_vec3 stretched_half(plaza_capsule capsule, const plaza_obb *box) {
    return vec3(box->half.x, box->half.y + capsule.height / 2 - capsule.radius, box->half.z);
}

static float signed_distance(plaza_vec3 point, plaza_vec3 half, plaza_vec3 *normal) {
    plaza_vec3 outside = vec3_sub(point, vec3_clamp(point, vec3_scale(half, -1), half));
    float distance = vec3_length(outside);
    if (distance > 1e-6F) {
        *normal = vec3_scale(outside, 1 / distance);
        return distance;
    }
    plaza_vec3 beyond = vec3_sub(vec3(fabsf(point.x), fabsf(point.y), fabsf(point.z)), half);
    int axis = vec3_longest_axis(beyond);
    float side = copysignf(1, vec3_axis(point, axis));
    *normal = vec3(axis == 0 ? side : 0, axis == 1 ? side : 0, axis == 2 ? side : 0);
    return vec3_axis(beyond, axis);
}

float plaza_capsule_gap(plaza_capsule capsule, plaza_vec3 feet, const plaza_obb *box, plaza_vec3 *normal) {
    float distance = signed_distance(local_center(capsule, feet, box), stretched_half(capsule, box), normal);
    *normal = vec3_turn(*normal, box->sine, box->cosine);
    return distance - capsule.radius;
}

/* The gap is a convex function of the distance travelled. Newton's method therefore approaches the first contact
 * without passing it, and a gap that has stopped shrinking never shrinks again. */
bool plaza_capsule_cast(plaza_capsule capsule, plaza_vec3 feet, plaza_vec3 delta, const plaza_obb *box,
                        plaza_hit *hit) {
    plaza_vec3 start = local_center(capsule, feet, box), half = stretched_half(capsule, box);
    plaza_vec3 step = vec3_turn(delta, -box->sine, box->cosine), normal = {0};
    float fraction = 0, least_closing = GRAZING_SLOPE * vec3_length(step);
    for (int i = 0; i < CAST_STEPS; i++) {
        float gap = signed_distance(vec3_add_scaled(start, step, fraction), half, &normal) - capsule.radius;
        float closing = -vec3_dot(normal, step);
        if (!(closing > least_closing)) return false;
        if (gap <= CONTACT_GAP) break;
        fraction += gap / closing;
        if (fraction > 1) return false;
    }
    *hit = (plaza_hit){fraction, vec3_turn(normal, box->sine, box->cosine)};
    return true;
}
