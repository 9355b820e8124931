#include "sim/secondary/surfaces.h"

#include "sim/secondary/inertia.h"
#include "sim/secondary/press.h"
#include "sim/secondary/projection.h"
#include "sim/secondary/triangle.h"

#define MARGIN 0.06F /* Metres by which a probe may come nearer to a surface between two look-ups. */
/* The share of its depth by which a probe comes out per second, where that is slower than UNTANGLING_SPEED. Without it,
 * resting layers chatter. */
#define UNTANGLING_RATE 20.0F
#define LAYER_FRICTION 0.3F

/* Of the probe and of the surface together. */
static inline float thickness(const surface_view *of, const rig_probe *probe, uint32_t triangle) {
    float radius = (plaza_radius_of(of->self, probe->ends[0]) + plaza_radius_of(of->self, probe->ends[1])) / 2;
    if (of->surface->kind != SURFACE_CLOTH) return radius;
    return radius + plaza_radius_of(of->self, of->self->rig->triangles.at[triangle].corners[0]);
}

static inline plaza_vec3 goal_of(const plaza_character *self, const rig_probe *probe) {
    return vec3_lerp(VEC_OF(self->work, goal, probe->ends[0]), VEC_OF(self->work, goal, probe->ends[1]), 0.5F);
}

/* ---- Looking up */

/* Hashes the triangles by their middles. */
static void hash_triangles(plaza_character *self, const surface_view *of) {
    const rig_surface *surface = of->surface;
    float widest = 0, thickest = 0;
    for (uint32_t i = 0; i < surface->triangles.count; i++) {
        plaza_vec3 corners[3];
        plaza_get_corners(of, surface->triangles.first + i, corners);
        plaza_vec3 middle = self->grid.points[i] = plaza_triangle_point(corners, vec3_splat(1.0F / 3));
        for (int k = 0; k < 3; k++) {
            plaza_vec3 spoke = vec3_sub(corners[k], middle);
            widest = PLAZA_MAX(widest, vec3_dot(spoke, spoke));
        }
    }
    FOR_SPAN(i, surface->probes) {
        float own = thickness(of, &self->rig->probes.at[i], surface->triangles.first);
        thickest = PLAZA_MAX(thickest, own);
    }
    plaza_grid_build(&self->grid, surface->triangles.count, sqrtf(widest) + fmaxf(surface->depth, thickest + MARGIN));
}

/* `face` is at the centre of the surface, if the surface is a face. */
static uint32_t triangle_near(const surface_view *of, const plaza_bone_pose *face, plaza_vec3 point) {
    const rig_surface *surface = of->surface;
    if (surface->kind == SURFACE_FACE) {
        return of->self->rig->face_maps.at[surface->map + plaza_cube_cell(pose_undo(face, point), FACE_MAP_SIDE)];
    }
    uint32_t nearest = plaza_grid_nearest(&of->self->grid, point);
    return nearest == UINT32_MAX ? NONE : surface->triangles.first + nearest;
}

static void look_up(plaza_character *self, const surface_view *of) {
    const plaza_rig *rig = self->rig;
    plaza_bone_pose face = pose_identity();
    if (of->surface->kind == SURFACE_FACE) {
        const rig_collider *collider = &rig->colliders.at[of->surface->collider];
        face = plaza_inertia_carrier(self, collider->carrier, of->moment);
        face.position = pose_point(&face, collider->is.volume.position);
    } else {
        hash_triangles(self, of);
    }
    FOR_SPAN(i, of->surface->probes) {
        const rig_probe *probe = &rig->probes.at[i];
        plaza_vec3 point = goal_of(self, probe), normal;
        if ((self->probes[i] = triangle_near(of, &face, point)) == NONE) continue;
        projection at;
        plaza_projection_find(of, self->probes[i], point, &at);
        float reach = thickness(of, probe, at.triangle) + MARGIN;
        bool is_near = at.squared < reach * reach || plaza_projection_measure(of, &at, probe->inside, &normal) < reach;
        self->probes[i] = is_near ? at.triangle : NONE;
    }
}

void plaza_surfaces_look_up(plaza_character *self, float moment) {
    for (uint32_t i = 0; i < self->rig->surfaces.count; i++) {
        look_up(self, &(surface_view){self, &self->rig->surfaces.at[i], moment});
    }
}

/* ---- Pressing */

/* From a probe's projection to the probe, as they both were before this step. */
static plaza_vec3 former_offset(const surface_view *of, const plaza_step *step, const rig_probe *probe,
                                const projection *at) {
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

/* Moves a particle against a triangle of another layer, each by its mass. It sets no contact planes, which would keep
 * one layer from passing its stiffness on to the other. */
static void part_layers(plaza_character *self, uint32_t particle, const projection *at, plaza_vec3 push) {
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

/* Most probes are clear, and this test needs no square root. */
static bool is_plainly_clear(const projection *at, bool inside, float least) {
    plaza_vec3 face = plaza_triangle_normal(at->corners);
    float height = vec3_dot(face, at->offset), squared = height * height / (vec3_dot(face, face) + 1e-30F);
    return (height < 0) == inside && squared > least * least && squared > 0.5F * at->squared;
}

static void press_probe(plaza_character *self, const surface_view *of, const plaza_step *step, uint32_t index) {
    const rig_probe *probe = &self->rig->probes.at[index];
    if (self->probes[index] == NONE || (probe->link != NONE && self->broken[probe->link])) return;
    plaza_vec3 point = goal_of(self, probe), normal, slide = {0};
    projection at;
    plaza_projection_find(of, self->probes[index], point, &at);
    self->probes[index] = at.triangle;
    const float least = thickness(of, probe, at.triangle);

    if (of->surface->kind == SURFACE_CLOTH && is_plainly_clear(&at, probe->inside, least)) return;
    float distance = plaza_projection_measure(of, &at, probe->inside, &normal), gap = distance - least;
    if (gap < 0 && step->commits) {
        const plaza_vec3 former = former_offset(of, step, probe, &at);
        /* What hangs over a border and curls under it must not be drawn up through the mesh. */
        if (of->surface->kind == SURFACE_MESH && distance < 0 && vec3_dot(normal, former) < -0.7F * least &&
            plaza_projection_near_border(of, at.triangle, point, of->surface->depth + least)) {
            normal = vec3_scale(normal, -1);
            gap = -distance - least;
        }
        /* What was inside already comes out gently. */
        float depth = fmaxf(least - vec3_dot(normal, former), 0);
        gap += depth - fminf(depth * UNTANGLING_RATE, UNTANGLING_SPEED) * step->seconds;
        slide = vec3_sub(at.offset, former);
    }
    if (of->surface->kind != SURFACE_CLOTH) {
        if (gap < MARGIN) {
            plaza_press(self, step, probe->ends[0], probe->ends[1], 0.5F, normal, vec3_dot(normal, point) - gap);
        }
    } else if (gap < 0) {
        plaza_vec3 friction =
            vec3_limit(vec3_add_scaled(slide, normal, -vec3_dot(slide, normal)), -gap * LAYER_FRICTION);
        part_layers(self, probe->ends[0], &at, vec3_sub(vec3_scale(normal, -gap), friction));
    }
}

void plaza_surfaces_press(plaza_character *self, const plaza_step *step) {
    for (uint32_t i = 0; i < self->rig->surfaces.count; i++) {
        const surface_view of = {self, &self->rig->surfaces.at[i], step->moment};
        FOR_SPAN(probe, of.surface->probes) press_probe(self, &of, step, probe);
    }
}

void plaza_surfaces_press_sheets(plaza_character *self, const plaza_step *step) {
    const plaza_rig *rig = self->rig;
    /* Pressed as in a step that commits, a probe stays on the side of a mesh where the simulation has it. */
    plaza_step gently = *step;
    gently.commits = true;
    for (uint32_t i = 0; i < rig->surfaces.count && rig->surfaces.at[i].kind != SURFACE_CLOTH; i++) {
        const surface_view of = {self, &rig->surfaces.at[i], step->moment};
        FOR_SPAN(probe, of.surface->probes) {
            if (rig->probes.at[probe].ends[0] >= rig->sheet_row * ROW_LANES) press_probe(self, &of, &gently, probe);
        }
    }
}
