#include "sim/secondary/surfaces.h"

#include "sim/secondary/grid.h"
#include "sim/secondary/journey.h"
#include "sim/secondary/press.h"
#include "sim/secondary/triangle.h"

#define MARGIN 0.06F /* By which a probe may come nearer to a surface between two look-ups. */

#define UNTANGLING_RATE 20.0F /* Per second, where that is slower. A fixed speed would make resting layers chatter. */
#define HEM_SLOPE 0.15F
#define LAYER_FRICTION 0.3F

enum { LONGEST_WALK = 12 };

typedef struct view {
    const plaza_character *self;
    const rig_surface *surface;
    float moment;
} view;

typedef struct footprint {
    uint32_t triangle;
    plaza_vec3 corners[3], shares;
    plaza_vec3 offset; /* From the triangle's nearest point to the probe. */
    float squared;
} footprint;

static void get_corners(const view *of, uint32_t triangle, plaza_vec3 corners[3]) {
    const uint32_t *numbers = of->self->rig->triangles.at[triangle].corners;
    for (int k = 0; k < 3; k++) {
        corners[k] = of->surface->kind == SURFACE_CLOTH ? VEC_OF(of->self->work, goal, numbers[k])
                                                        : plaza_skin_at(of->self, numbers[k], of->moment);
    }
}

static void step_on(const view *of, uint32_t triangle, plaza_vec3 point, footprint *at) {
    at->triangle = triangle;
    get_corners(of, triangle, at->corners);
    at->shares = plaza_triangle_nearest(at->corners, point);
    at->offset = vec3_sub(point, plaza_triangle_point(at->corners, at->shares));
    at->squared = vec3_dot(at->offset, at->offset);
}

/* Crosses an edge that the nearest point lies on, unless that leads further away. Round a corner it leads no nearer at
 * first. Returns the triangle that it left, or NONE. */
static uint32_t cross_edge(const view *of, plaza_vec3 point, uint32_t came_from, footprint *at) {
    uint32_t left = at->triangle;
    bool on_corner = (at->shares.x == 0) + (at->shares.y == 0) + (at->shares.z == 0) == 2;
    for (int k = 0; k < 3; k++) {
        uint32_t neighbour = of->self->rig->triangles.at[left].neighbours[k];
        if (vec3_axis(at->shares, k) != 0 || neighbour == NONE || neighbour == came_from) continue;
        footprint next;
        step_on(of, neighbour, point, &next);
        if (next.squared > at->squared * (on_corner ? 1.0001F : 0.9999F)) continue;
        *at = next;
        return left;
    }
    return NONE;
}

static void walk(const view *of, uint32_t triangle, plaza_vec3 point, footprint *at) {
    step_on(of, triangle, point, at);
    for (uint32_t hops = 0, came_from = NONE; hops < LONGEST_WALK; hops++) {
        came_from = cross_edge(of, point, came_from, at);
        if (came_from == NONE || (hops > 0 && at->triangle == triangle)) break;
    }
}

/* The way that the surface faces at a footprint. On an edge that is between its two triangles: at a sharp ridge, either
 * by itself would put some of the outside behind it. Returns whether the edge is a border instead. */
static bool find_face(const view *of, const footprint *at, plaza_vec3 *face) {
    const uint32_t *neighbours = of->self->rig->triangles.at[at->triangle].neighbours;
    bool on_border = false;
    *face = vec3_unit(plaza_triangle_normal(at->corners));
    for (int k = 0; k < 3; k++) {
        if (vec3_axis(at->shares, k) != 0) continue;
        on_border |= neighbours[k] == NONE;
        if (neighbours[k] == NONE) continue;
        plaza_vec3 corners[3];
        get_corners(of, neighbours[k], corners);
        *face = vec3_unit(vec3_add(*face, vec3_unit(plaza_triangle_normal(corners))));
    }
    return on_border;
}

/* Of the probe and of the surface together. */
static float thickness(const view *of, const rig_probe *probe, uint32_t triangle) {
    float radius = (plaza_radius_of(of->self, probe->ends[0]) + plaza_radius_of(of->self, probe->ends[1])) / 2;
    if (of->surface->kind != SURFACE_CLOTH) return radius;
    return radius + plaza_radius_of(of->self, of->self->rig->triangles.at[triangle].corners[0]);
}

/* How far behind a triangle of cloth still counts as inside. It shrinks as the triangle turns from the way that it was
 * made to face: behind a fold is not inside, and taking it for that would draw the layers into knots. */
static float depth_of_cloth(const view *of, uint32_t triangle, plaza_vec3 face) {
    const plaza_rig *rig = of->self->rig;
    const rig_facing *facing = &rig->facings.at[triangle - (rig->triangles.count - rig->facings.count)];
    plaza_vec3 outward = quat_rotate(of->self->models[facing->bone].rotation, facing->outward);
    float cosine = fmaxf(vec3_dot(face, outward), 0);
    return of->surface->depth * cosine * cosine;
}

/* Returns the distance, which is negative behind the surface, and infinite too far behind it. The border of a mesh is
 * round, and has no behind. Beyond a hem, a layer counts as sloping back, or another hem would hook under it. */
static float measure(const view *of, const rig_probe *probe, const footprint *at, plaza_vec3 *normal) {
    plaza_vec3 outward;
    bool on_border = find_face(of, at, &outward), of_cloth = of->surface->kind == SURFACE_CLOTH;
    const plaza_vec3 face = vec3_scale(outward, probe->inside ? -1 : 1);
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

static plaza_vec3 goal_of(const plaza_character *self, const rig_probe *probe) {
    return vec3_lerp(VEC_OF(self->work, goal, probe->ends[0]), VEC_OF(self->work, goal, probe->ends[1]), 0.5F);
}

/* ---- Looking up */

static plaza_grid hash_triangles(const view *of) {
    const plaza_character *self = of->self;
    const rig_surface *surface = of->surface;
    float widest = 0, thickest = 0;
    for (uint32_t i = 0; i < surface->triangles.count; i++) {
        plaza_vec3 corners[3];
        get_corners(of, surface->triangles.first + i, corners);
        plaza_vec3 middle = self->grid_points[i] = plaza_triangle_point(corners, vec3_splat(1.0F / 3));
        for (int k = 0; k < 3; k++) {
            plaza_vec3 spoke = vec3_sub(corners[k], middle);
            widest = PLAZA_MAX(widest, vec3_dot(spoke, spoke));
        }
    }
    FOR_SPAN(i, surface->probes)
    thickest = fmaxf(thickest, thickness(of, &self->rig->probes.at[i], surface->triangles.first));
    const plaza_grid grid = {self->grid_points, surface->triangles.count,
                             sqrtf(widest) + fmaxf(surface->depth, thickest + MARGIN), self->grid_starts,
                             self->grid_items};
    plaza_grid_build(&grid);
    return grid;
}

/* The one with the nearest middle. */
static uint32_t look_in_hash(const view *of, const plaza_grid *grid, plaza_vec3 point) {
    plaza_grid_run runs[PLAZA_GRID_RUNS];
    uint32_t best = NONE;
    float least = grid->reach * grid->reach;
    for (uint32_t run = plaza_grid_near(grid, point, runs); run--;) {
        for (const uint32_t *item = runs[run].items; item < runs[run].end; item++) {
            plaza_vec3 way = vec3_sub(grid->points[*item], point);
            float squared = vec3_dot(way, way);
            best = squared < least ? *item : best;
            least = PLAZA_MIN(squared, least);
        }
    }
    return best == NONE ? NONE : of->surface->triangles.first + best;
}

static void look_up(plaza_character *self, const view *of) {
    const plaza_rig *rig = self->rig;
    const rig_surface *surface = of->surface;
    plaza_grid grid = {0};
    plaza_bone_pose face = pose_identity();
    if (surface->kind == SURFACE_FACE) {
        const rig_collider *collider = &rig->colliders.at[surface->collider];
        face = plaza_journey_carrier(self, collider->carrier, of->moment);
        face.position = pose_point(&face, collider->is.volume.position);
    } else {
        grid = hash_triangles(of);
    }
    FOR_SPAN(i, surface->probes) {
        const rig_probe *probe = &rig->probes.at[i];
        plaza_vec3 point = goal_of(self, probe), normal;
        uint32_t start = surface->kind == SURFACE_FACE
                             ? rig->face_maps.at[surface->map + plaza_cube_cell(pose_undo(&face, point), FACE_MAP_SIDE)]
                             : look_in_hash(of, &grid, point);
        self->probes[i] = NONE;
        if (start == NONE) continue;
        footprint at;
        walk(of, start, point, &at);
        float gap = measure(of, probe, &at, &normal) - thickness(of, probe, at.triangle);
        if (gap < MARGIN) self->probes[i] = at.triangle;
    }
}

void plaza_surfaces_look_up(plaza_character *self, float moment) {
    for (uint32_t i = 0; i < self->rig->surfaces.count; i++) {
        look_up(self, &(view){self, &self->rig->surfaces.at[i], moment});
    }
}

/* ---- Pressing */

/* From its footprint to the probe, as they both were before this step. */
static plaza_vec3 former_offset(const view *of, const plaza_step *step, const rig_probe *probe, const footprint *at) {
    const plaza_character *self = of->self;
    plaza_vec3 corners[3];
    for (int k = 0; k < 3; k++) {
        uint32_t number = self->rig->triangles.at[at->triangle].corners[k];
        corners[k] = of->surface->kind == SURFACE_CLOTH ? VEC_OF(self->motion, position, number)
                                                        : plaza_skin_at(self, number, step->former_moment);
    }
    plaza_vec3 point =
        vec3_lerp(VEC_OF(self->motion, position, probe->ends[0]), VEC_OF(self->motion, position, probe->ends[1]), 0.5F);
    return vec3_sub(point, plaza_triangle_point(corners, at->shares));
}

/* Moves a particle against a triangle of another layer, each by its mass. There are no guards, which would keep one
 * layer from passing its stiffness on to the other. */
static void part_layers(plaza_character *self, uint32_t particle, const footprint *at, plaza_vec3 push) {
    const uint32_t *corners = self->rig->triangles.at[at->triangle].corners,
                   moved[4] = {particle, corners[0], corners[1], corners[2]};
    const float shares[4] = {1, -at->shares.x, -at->shares.y, -at->shares.z};
    float yields[4], sum = 0;
    for (int k = 0; k < 4; k++) {
        yields[k] = shares[k] * self->rig->particles.at[moved[k]].inverse_mass;
        sum += shares[k] * yields[k];
    }
    for (int k = 0; k < 4; k++) {
        SET_VEC_OF(self->work, goal, moved[k],
                   vec3_add_scaled(VEC_OF(self->work, goal, moved[k]), push, yields[k] / sum));
    }
}

static bool is_near_border(const view *of, uint32_t triangle, plaza_vec3 point, float reach) {
    const rig_triangle *triangles = of->self->rig->triangles.at;
    for (int i = 0; i < 4 * 3; i++) {
        uint32_t next = i < 3 ? triangle : triangles[triangle].neighbours[i / 3 - 1];
        if (next == NONE || triangles[next].neighbours[i % 3] != NONE) continue;
        footprint edge;
        get_corners(of, next, edge.corners);
        edge.corners[i % 3] = edge.corners[(i + 1) % 3];
        if (vec3_distance(point, plaza_triangle_point(edge.corners, plaza_triangle_nearest(edge.corners, point))) <
            reach)
            return true;
    }
    return false;
}

static void press_probe(plaza_character *self, const view *of, const plaza_step *step, uint32_t index) {
    const rig_probe *probe = &self->rig->probes.at[index];
    if (self->probes[index] == NONE || (probe->link != NONE && self->broken[probe->link])) return;
    plaza_vec3 point = goal_of(self, probe), normal, slide = {0};
    footprint at;
    walk(of, self->probes[index], point, &at);
    self->probes[index] = at.triangle;
    const float least = thickness(of, probe, at.triangle);

    float distance = measure(of, probe, &at, &normal), gap = distance - least;
    if (gap < 0 && step->commits) {
        const plaza_vec3 former = former_offset(of, step, probe, &at);
        /* What hangs over a border and curls under it must not be drawn up through the mesh. */
        if (of->surface->kind == SURFACE_MESH && distance < 0 && vec3_dot(normal, former) < 0 &&
            is_near_border(of, at.triangle, point, of->surface->depth + least)) {
            normal = vec3_scale(normal, -1);
            gap = -distance - least;
        }
        /* What was inside already comes out gently. */
        float depth = fmaxf(least - vec3_dot(normal, former), 0);
        gap += depth - fminf(depth * UNTANGLING_RATE, UNTANGLING_SPEED) * step->seconds;
        slide = vec3_sub(at.offset, former);
    }
    if (of->surface->kind != SURFACE_CLOTH) {
        if (gap < MARGIN)
            plaza_press(self, step, probe->ends[0], probe->ends[1], 0.5F, normal, vec3_dot(normal, point) - gap);
    } else if (gap < 0) {
        plaza_vec3 friction =
            vec3_limit(vec3_add_scaled(slide, normal, -vec3_dot(slide, normal)), -gap * LAYER_FRICTION);
        part_layers(self, probe->ends[0], &at, vec3_sub(vec3_scale(normal, -gap), friction));
    }
}

void plaza_surfaces_press(plaza_character *self, const plaza_step *step) {
    for (uint32_t i = 0; i < self->rig->surfaces.count; i++) {
        const view of = {self, &self->rig->surfaces.at[i], step->moment};
        FOR_SPAN(probe, of.surface->probes) press_probe(self, &of, step, probe);
    }
}
