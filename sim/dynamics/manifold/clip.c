#include "sim/dynamics/manifold/clip.h"

enum { MOST_CORNERS = 2 * PLAZA_HULL_MAX_POINTS + 2 };
#define NEARLY_FLAT 0.95F /* Edges that cross bring their faces along if those are within this cosine of the axis. */

/* Keeps the part of a polygon that is behind a plane. Returns the number of its corners. */
static uint32_t cut(const plaza_vec3 *corners, uint32_t count, plaza_vec3 outward, float offset, plaza_vec3 *kept) {
    uint32_t kept_count = 0;
    plaza_vec3 from = corners[count - 1];
    float from_height = vec3_dot(from, outward) - offset;
    for (uint32_t i = 0; i < count && kept_count + 2 <= MOST_CORNERS; i++) {
        plaza_vec3 to = corners[i];
        float to_height = vec3_dot(to, outward) - offset;
        bool is_side = count > 2 || i == 1; /* A segment has no side that leads back to its start. */
        if (is_side && (from_height > 0) != (to_height > 0)) {
            kept[kept_count++] = vec3_lerp(from, to, from_height / (from_height - to_height));
        }
        if (to_height <= 0) kept[kept_count++] = to;
        from = to;
        from_height = to_height;
    }
    return kept_count;
}

/* Adds the points of the incident polygon that lie over the reference face. Returns the new count. */
static uint32_t add_overlap(const plaza_polygon *reference, const plaza_polygon *incident, bool is_a_reference,
                            const plaza_axis *axis, float margin, plaza_manifold_point *points, uint32_t count) {
    plaza_vec3 buffers[2][MOST_CORNERS], from = reference->corners[reference->count - 1];
    const plaza_vec3 *corners = incident->corners;
    uint32_t left = incident->count;
    for (uint32_t i = 0; i < reference->count && left > 0; from = reference->corners[i++]) {
        plaza_vec3 outward = vec3_cross(vec3_sub(reference->corners[i], from), reference->normal);
        left = cut(corners, left, outward, vec3_dot(from, outward), buffers[i % 2]);
        corners = buffers[i % 2];
    }
    float offset = vec3_dot(reference->corners[0], reference->normal) + incident->radius;
    float slant = axis->kind == PLAZA_EDGES ? 1 / fabsf(vec3_dot(reference->normal, axis->normal)) : 1;
    for (uint32_t i = 0; i < left; i++) {
        float gap = (vec3_dot(corners[i], reference->normal) - offset) * slant;
        gap = PLAZA_MAX(gap, axis->gap);
        points[count] =
            (plaza_manifold_point){is_a_reference ? vec3_add_scaled(corners[i], axis->normal, gap)
                                                  : vec3_add_scaled(corners[i], reference->normal, -incident->radius),
                                   gap};
        count += gap <= margin;
    }
    return count;
}

/* A thin solid has a new manifold whenever it has moved by a small share of its thickness, so points that are further
 * off than that bear nothing. Were they kept in place of nearer ones, it would rock between two sets of supports for
 * ever. */
static float leeway_of(const plaza_polygon *polygon) {
    return polygon->depth > 0 ? 0.05F * polygon->depth : INFINITY;
}

bool plaza_clip(const plaza_polygon *a, const plaza_polygon *b, const plaza_axis *axis, float margin,
                plaza_manifold *manifold) {
    plaza_manifold_point points[MOST_CORNERS + 2];
    float a_faces = -vec3_dot(a->normal, axis->normal), b_faces = vec3_dot(b->normal, axis->normal);
    bool is_a_reference = axis->kind == PLAZA_EDGES ? a_faces > b_faces : axis->kind == PLAZA_FACE_OF_A;
    uint32_t count = 0;
    if (axis->kind == PLAZA_EDGES) points[count++] = (plaza_manifold_point){axis->at, axis->gap};
    if (PLAZA_MAX(a_faces, b_faces) > NEARLY_FLAT) {
        count =
            add_overlap(is_a_reference ? a : b, is_a_reference ? b : a, is_a_reference, axis, margin, points, count);
    }
    manifold->normal = axis->normal;
    manifold->is_on_face = axis->kind == PLAZA_FACE_OF_B;
    plaza_manifold_reduce(manifold, points, count, leeway_of(a));
    return count > 0;
}

void plaza_nearest_on_segments(plaza_vec3 start_a, plaza_vec3 way_a, plaza_vec3 start_b, plaza_vec3 way_b,
                               float fractions[2]) {
    plaza_vec3 apart = vec3_sub(start_a, start_b);
    float aa = vec3_dot(way_a, way_a) + 1e-20F, bb = vec3_dot(way_b, way_b) + 1e-20F, ab = vec3_dot(way_a, way_b);
    float a_apart = vec3_dot(way_a, apart), b_apart = vec3_dot(way_b, apart), skew = aa * bb - ab * ab;
    float on_a = skew > 1e-6F * aa * bb ? plaza_clampf((ab * b_apart - bb * a_apart) / skew, 0, 1) : 0.5F;
    fractions[1] = plaza_clampf((ab * on_a + b_apart) / bb, 0, 1);
    fractions[0] = plaza_clampf((ab * fractions[1] - a_apart) / aa, 0, 1);
}
