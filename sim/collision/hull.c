/* Chooses the corners of a hull from more points than it can have. */
#include "sim/collision/gjk.h"
#include "sim/collision/shape.h"

static plaza_convex cloud(const plaza_vec3 *points, uint32_t count) {
    return (plaza_convex){
        .axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, .points = points, .count = count, .kind = PLAZA_CORE_POINTS};
}

static uint32_t keep_distinct(const plaza_vec3 *points, uint32_t count, plaza_vec3 *kept) {
    uint32_t distinct = 0;
    for (const plaza_vec3 *point = points; point < points + count; point++) {
        uint32_t i = 0;
        while (i < distinct && !vec3_equal(kept[i], *point)) i++;
        if (i < distinct) continue;
        if (distinct == PLAZA_HULL_MAX_POINTS) return 0;
        kept[distinct++] = *point;
    }
    return distinct;
}

/* Wherever a point lies outside the hull so far, the farthest point in that direction is a true corner. The distance
 * that counts as outside shrinks with each pass, so the corners that matter most come first. */
uint32_t plaza_hull_reduce(const plaza_vec3 *points, uint32_t count, plaza_vec3 *kept) {
    enum { PASSES = 28, MOST_TRIED = 8192 };
    uint32_t distinct = keep_distinct(points, count, kept);
    if (distinct) return distinct;

    plaza_convex all = cloud(points, count), hull = cloud(kept, 1);
    kept[0] = dvec_round(plaza_convex_support(&all, (dvec){0.1, -1, 0.01}));
    double outside = vec3_length(aabb_size(plaza_convex_bounds(&all)));
    for (uint32_t pass = 0, stride = count / MOST_TRIED + 1; pass < PASSES; pass++) {
        outside *= 0.66;
        for (uint32_t i = pass % stride; i < count && hull.count < PLAZA_HULL_MAX_POINTS; i += stride) {
            gjk_simplex simplex;
            plaza_touch touch = {0};
            plaza_convex point = {.center = dvec_from(points[i])};
            if (plaza_gjk(&point, &hull, INFINITY, &simplex, &touch) == GJK_APART && touch.gap > outside) {
                kept[hull.count++] = dvec_round(plaza_convex_support(&all, touch.normal));
            }
        }
    }
    return hull.count;
}
