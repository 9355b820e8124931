#include "sim/secondary/projection.h"

#include "sim/secondary/triangle.h"

#define HEM_SLOPE 0.15F

enum { LONGEST_WALK = 12 };

static void step_on(const surface_view *of, uint32_t triangle, plaza_vec3 point, projection *at) {
    at->triangle = triangle;
    plaza_get_corners(of, triangle, at->corners);
    at->shares = plaza_triangle_nearest(at->corners, point);
    at->offset = vec3_sub(point, plaza_triangle_point(at->corners, at->shares));
    at->squared = vec3_dot(at->offset, at->offset);
}

/* Crosses an edge that the nearest point lies on, unless that leads further away. Round a corner, a crossing leads no
 * nearer at first. Returns the triangle that was left, or NONE. */
static uint32_t cross_edge(const surface_view *of, plaza_vec3 point, uint32_t came_from, projection *at) {
    uint32_t left = at->triangle;
    bool on_corner = (at->shares.x == 0) + (at->shares.y == 0) + (at->shares.z == 0) == 2;
    for (int k = 0; k < 3; k++) {
        uint32_t neighbour = of->self->rig->triangles.at[left].neighbours[k];
        if (vec3_axis(at->shares, k) != 0 || neighbour == NONE || neighbour == came_from) continue;
        projection next;
        step_on(of, neighbour, point, &next);
        if (next.squared > at->squared * (on_corner ? 1.0001F : 0.9999F)) continue;
        *at = next;
        return left;
    }
    return NONE;
}

void plaza_projection_find(const surface_view *of, uint32_t triangle, plaza_vec3 point, projection *at) {
    step_on(of, triangle, point, at);
    for (uint32_t hops = 0, came_from = NONE; hops < LONGEST_WALK; hops++) {
        came_from = cross_edge(of, point, came_from, at);
        if (came_from == NONE || (hops > 0 && at->triangle == triangle)) break;
    }
}

/* The direction that the surface faces at a projection. On an edge, that is between the normals of the edge's two
 * triangles: at a sharp ridge, either normal by itself would put some of the outside behind the surface. Returns
 * whether the edge is a border instead. */
static bool find_face(const surface_view *of, const projection *at, plaza_vec3 *face) {
    const uint32_t *neighbours = of->self->rig->triangles.at[at->triangle].neighbours;
    bool on_border = false;
    *face = vec3_unit(plaza_triangle_normal(at->corners));
    for (int k = 0; k < 3; k++) {
        if (vec3_axis(at->shares, k) != 0) continue;
        on_border |= neighbours[k] == NONE;
        if (neighbours[k] == NONE) continue;
        plaza_vec3 corners[3];
        plaza_get_corners(of, neighbours[k], corners);
        *face = vec3_unit(vec3_add(*face, vec3_unit(plaza_triangle_normal(corners))));
    }
    return on_border;
}

/* How far behind a triangle of cloth still counts as inside. The depth shrinks as the triangle turns from the way that
 * it was made to face: behind a fold is not inside, and taking it for that would draw the layers into knots. */
static float depth_of_cloth(const surface_view *of, uint32_t triangle, plaza_vec3 face) {
    const plaza_rig *rig = of->self->rig;
    const rig_facing *facing = &rig->facings.at[triangle - (rig->triangles.count - rig->facings.count)];
    plaza_vec3 outward = quat_rotate(of->self->models[facing->bone].rotation, facing->outward);
    float cosine = fmaxf(vec3_dot(face, outward), 0);
    return of->surface->depth * cosine * cosine;
}

/* The border of a mesh is round, and has no back side. Beyond a hem, a layer counts as sloping back, or another hem
 * would hook under it. */
float plaza_projection_measure(const surface_view *of, const projection *at, bool inside, plaza_vec3 *normal) {
    plaza_vec3 outward;
    bool on_border = find_face(of, at, &outward), of_cloth = of->surface->kind == SURFACE_CLOTH;
    const plaza_vec3 face = vec3_scale(outward, inside ? -1 : 1);
    float distance = sqrtf(at->squared), height = vec3_dot(face, at->offset);
    if (height < 0 && distance > of->surface->depth) {
        *normal = face;
        return INFINITY;
    }
    if (height < 0 && !on_border) distance = -distance;
    *normal = fabsf(distance) > 1e-4F ? vec3_scale(at->offset, 1 / distance) : face;
    if (of_cloth && on_border) {
        plaza_vec3 beyond = vec3_unit(vec3_add_scaled(at->offset, face, -height));
        plaza_vec3 slope = vec3_unit(vec3_add_scaled(face, beyond, HEM_SLOPE));
        if (vec3_dot(*normal, face) < vec3_dot(slope, face)) *normal = slope;
        distance = vec3_dot(*normal, at->offset);
    }
    return of_cloth && distance < 0 && -distance > depth_of_cloth(of, at->triangle, outward) ? INFINITY : distance;
}

bool plaza_projection_near_border(const surface_view *of, uint32_t triangle, plaza_vec3 point, float reach) {
    const rig_triangle *triangles = of->self->rig->triangles.at;
    for (int i = 0; i < 4 * 3; i++) {
        uint32_t next = i < 3 ? triangle : triangles[triangle].neighbours[i / 3 - 1];
        if (next == NONE || triangles[next].neighbours[i % 3] != NONE) continue;
        projection edge;
        plaza_get_corners(of, next, edge.corners);
        edge.corners[i % 3] = edge.corners[(i + 1) % 3];
        if (vec3_distance(point, plaza_triangle_point(edge.corners, plaza_triangle_nearest(edge.corners, point))) <
            reach) {
            return true;
        }
    }
    return false;
}
