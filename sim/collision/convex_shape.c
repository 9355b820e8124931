#include "sim/collision/convex_shape.h"

#define PROBE_REACH 1e9F

dvec plaza_convex_farthest_point(const plaza_convex *shape, dvec direction) {
    dvec along = {dvec_dot(shape->axes[0], direction), dvec_dot(shape->axes[1], direction),
                  dvec_dot(shape->axes[2], direction)};
    if (shape->kind == PLAZA_CORE_TRIANGLE) {
        int other = along.y >= along.z ? 1 : 2;
        return dvec_add(shape->center, shape->axes[along.x >= PLAZA_MAX(along.y, along.z) ? 0 : other]);
    }
    if (shape->kind == PLAZA_CORE_DISC) {
        dvec way = dvec_add_scaled(dvec_scale(shape->axes[0], along.x), shape->axes[1], along.y);
        double length = sqrt(along.x * along.x + along.y * along.y);
        return length > 0 ? dvec_add_scaled(shape->center, way, 1 / length) : shape->center;
    }
    uint32_t best = 0;
    double farthest = -INFINITY;
    for (uint32_t i = 0; i < shape->count; i++) {
        double distance = dvec_dot(dvec_from(shape->points[i]), along);
        best = distance > farthest ? i : best;
        farthest = PLAZA_MAX(distance, farthest);
    }
    return plaza_convex_corner(shape, shape->points[best]);
}

bool plaza_convex_from_probe(const plaza_probe *probe, plaza_convex *convex) {
    *convex = (plaza_convex){.center = dvec_from(probe->center), .radius = probe->radius};
    float reach = vec3_length(probe->center) + probe->radius;
    for (int i = 0; i < 3; i++) {
        reach += vec3_length(probe->axes[i]);
        if (!vec3_equal(probe->axes[i], vec3(0, 0, 0))) convex->axes[convex->count++] = dvec_from(probe->axes[i]);
    }
    return probe->radius >= 0 && reach < PROBE_REACH;
}

plaza_aabb plaza_convex_bounds(const plaza_convex *shape) {
    plaza_aabb core = {dvec_round(shape->center), dvec_round(shape->center)};
    if (shape->kind == PLAZA_CORE_SPAN) {
        for (uint32_t i = 0; i < shape->count; i++) core = aabb_widen(core, vec3_abs(dvec_round(shape->axes[i])));
    } else {
        core = aabb_empty();
        for (int side = 0; side < 6; side++) {
            double sign = side & 1 ? 1 : -1;
            dvec direction = {side / 2 == 0 ? sign : 0, side / 2 == 1 ? sign : 0, side / 2 == 2 ? sign : 0};
            core = aabb_include(core, dvec_round(plaza_convex_support(shape, direction)));
        }
    }
    return aabb_widen(core, vec3_splat((float)shape->radius));
}
