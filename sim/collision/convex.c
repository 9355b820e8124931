#include "sim/collision/convex.h"

#include "sim/collision/gjk.h"

enum { CAST_STEPS = 32 };
#define CONTACT_GAP 1e-5 /* A cast ends this near to its target, or nearer. */
#define START_DEPTH 1e-4 /* A cast that starts less deep than this has only been rounded into its target. */
/* Motion this close to parallel with what it touches, after rounding, does not enter it. */
#define GRAZING_SLOPE 1e-4

/* Whether a shape keeps more than `margin` to one side of a triangle's plane all along a move. It is much cheaper than
 * the exact test, and settles most triangles of the ground underfoot. */
static bool clears_plane(const plaza_convex *shape, dvec delta, const plaza_convex *triangle, double margin) {
    if (triangle->kind != PLAZA_CORE_TRIANGLE) return false;
    dvec normal = dvec_normal(triangle->axes[0], triangle->axes[1], triangle->axes[2]);
    dvec corner = dvec_add(triangle->center, triangle->axes[0]);
    if (dvec_dot(normal, dvec_sub(shape->center, corner)) > 0) normal = dvec_scale(normal, -1);
    double clearance = dvec_dot(normal, dvec_sub(corner, plaza_convex_support(shape, normal)));
    clearance -= PLAZA_MAX(dvec_dot(normal, delta), 0);
    return clearance > (shape->radius + margin) * dvec_length(normal);
}

bool plaza_convex_overlap(const plaza_convex *a, const plaza_convex *b) {
    if (clears_plane(a, (dvec){0}, b, 0)) return false;
    gjk_simplex simplex;
    plaza_touch touch = {0};
    gjk_outcome outcome = plaza_gjk(a, b, a->radius + b->radius, &simplex, &touch);
    return outcome == GJK_CROSSED || (outcome == GJK_APART && touch.gap <= a->radius + b->radius);
}

/* Turns the touch between two cores into the touch between the whole shapes. */
static void add_radii(plaza_touch *touch, const plaza_convex *a, const plaza_convex *b) {
    touch->gap -= a->radius + b->radius;
    touch->point = dvec_add_scaled(touch->point, touch->normal, b->radius);
}

bool plaza_convex_gap(const plaza_convex *a, const plaza_convex *b, double within, plaza_touch *touch) {
    if (clears_plane(a, (dvec){0}, b, within)) return false;
    gjk_simplex simplex;
    touch->normal = (dvec){0};
    gjk_outcome outcome = plaza_gjk(a, b, fmax(within + a->radius + b->radius, 0), &simplex, touch);
    if (outcome == GJK_FAR) return false;
    if (outcome == GJK_CROSSED) *touch = plaza_epa(a, b, &simplex);
    add_radii(touch, a, b);
    return touch->gap <= within;
}

/* Edges are a hair wide, so that no ray slips between two triangles. */
static double cast_ray_at_triangle(const plaza_sweep *cast, const plaza_convex *target, double reach,
                                   plaza_touch *touch) {
    dvec origin = dvec_sub(cast->shape->center, target->center);
    dvec normal = dvec_normal(target->axes[0], target->axes[1], target->axes[2]);
    double closing = dvec_dot(normal, cast->delta);
    if (closing == 0) return -1;
    double fraction = dvec_dot(normal, dvec_sub(target->axes[0], origin)) / closing, area = dvec_dot(normal, normal);
    if (!(fraction > 0 && fraction <= reach)) return -1;
    dvec point = dvec_add_scaled(origin, cast->delta, fraction);
    for (int i = 0; i < 3; i++) {
        if (dvec_dot(dvec_normal(point, target->axes[i], target->axes[(i + 1) % 3]), normal) < -1e-7 * area) return -1;
    }
    *touch = (plaza_touch){0, dvec_scale(normal, copysign(1, -closing) / sqrt(area)), dvec_add(point, target->center)};
    return fraction;
}

/* The gap is a convex function of the distance travelled. Newton's method therefore approaches the first contact
 * without passing it, and a gap that has stopped shrinking never shrinks again. */
double plaza_convex_cast(const plaza_sweep *cast, const plaza_convex *target, double reach, plaza_touch *touch) {
    plaza_convex moved = *cast->shape;
    if (target->kind == PLAZA_CORE_TRIANGLE && moved.count == 0 && moved.radius == 0) {
        return cast_ray_at_triangle(cast, target, reach, touch);
    }
    if (clears_plane(&moved, dvec_scale(cast->delta, reach), target, CONTACT_GAP)) return -1;

    gjk_simplex simplex;
    double length = dvec_length(cast->delta), radii = moved.radius + target->radius + CONTACT_GAP;
    touch->normal = (dvec){0};
    gjk_outcome outcome = plaza_gjk(&moved, target, radii + length * reach, &simplex, touch);
    if (outcome == GJK_FAR || (outcome == GJK_CROSSED && !cast->from_inside)) return -1;
    if (outcome == GJK_CROSSED) *touch = plaza_epa(&moved, target, &simplex);
    add_radii(touch, &moved, target);
    if (touch->gap <= CONTACT_GAP) {
        bool counts = cast->from_inside || touch->gap >= -START_DEPTH;
        return counts && -dvec_dot(touch->normal, cast->delta) > GRAZING_SLOPE * length ? 0 : -1;
    }
    double fraction = 0;
    for (int step = 0; step < CAST_STEPS && touch->gap > CONTACT_GAP; step++) {
        double closing = -dvec_dot(touch->normal, cast->delta), way = touch->gap - CONTACT_GAP / 8;
        if (way > closing * (reach - fraction)) return -1;
        fraction += way / closing; /* The cast stops short, since cores that touch have no normal. */
        moved.center = dvec_add_scaled(cast->shape->center, cast->delta, fraction);
        if (plaza_gjk(&moved, target, INFINITY, &simplex, touch) == GJK_CROSSED) break;
        add_radii(touch, &moved, target);
    }
    return fraction;
}
