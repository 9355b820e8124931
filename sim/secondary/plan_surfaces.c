/* Finishing a rig's surfaces of triangles, which are meshes, faces and layers of cloth, and the probes that
 * meet them. */
#include "sim/secondary/topology.h"
#include "sim/secondary/triangle.h"

#define LAYER_DEPTH 0.12F /* From this far behind a lower layer, a higher one finds its way out. */

enum { MAX_PROBES = 1 << 18, LAYERS = 32 };

/* ---- Probes */

static bool meets(const plaza_rig *rig, uint32_t index, const rig_surface *surface) {
    const rig_strand *strand = &rig->strands.at[index];
    if (strand->kind == STRAND_SPRING) return false;
    if (surface->kind == SURFACE_CLOTH) return strand->is.layer != 0 && strand->is.layer != surface->layer;
    FOR_SPAN(i, strand->meetings) {
        if (rig->meetings.at[i].collider == surface->collider) return true;
    }
    return false;
}

static void add_probe(plaza_rig *rig, const rig_surface *surface, uint32_t a, uint32_t b, uint32_t link) {
    if (rig->particles.at[a].inverse_mass + rig->particles.at[b].inverse_mass == 0) return;
    /* Layers test their particles against each other's triangles, which leaves little for edges to do. */
    if (surface->kind == SURFACE_CLOTH && a != b) return;
    bool inside = rig->strands.at[rig->particles.at[a].strand].is.layer < surface->layer;
    if (rig->probes.count <= MAX_PROBES) RIG_APPEND(rig, probes, (rig_probe){{a, b}, link, inside});
}

/* The middles of edges go first, so that the particles have the last word. A surface that nothing meets is dropped. */
static void add_surface(plaza_rig *rig, rig_surface surface) {
    surface.probes.first = rig->probes.count;
    for (uint32_t i = 0; i < rig->links.count; i++) {
        const rig_link *link = &rig->links.at[i];
        if (link->is_edge && meets(rig, link->ends.strands[0], &surface) &&
            meets(rig, link->ends.strands[1], &surface)) {
            add_probe(rig, &surface, link->particles[0], link->particles[1], i);
        }
    }
    for (uint32_t i = 0; i < rig->strands.count; i++) {
        const rig_strand *strand = &rig->strands.at[i];
        for (uint32_t point = 0; point < strand->point_count && meets(rig, i, &surface); point++) {
            uint32_t particle = plaza_strand_particle(strand, point);
            if (strand->kind == STRAND_ROD && point > 1) {
                add_probe(rig, &surface, particle - strand->stride, particle, NONE);
            }
            add_probe(rig, &surface, particle, particle, NONE);
        }
    }
    surface.probes.count = rig->probes.count - surface.probes.first;
    if (surface.probes.count && surface.triangles.count) RIG_APPEND(rig, surfaces, surface);
}

/* ---- Meshes and faces */

/* How far a ray from the origin goes to the triangle, or minus how widely it misses. */
static float ray_score(const plaza_vec3 corners[3], plaza_vec3 direction) {
    plaza_vec3 on_sphere[3] = {vec3_unit(corners[0]), vec3_unit(corners[1]), vec3_unit(corners[2])};
    plaza_vec3 normal = plaza_triangle_normal(corners);
    bool hit = vec3_dot(normal, direction) > 0 && vec3_dot(normal, corners[0]) > 0;
    for (int k = 0; hit && k < 3; k++) {
        hit = vec3_dot(vec3_cross(on_sphere[k], on_sphere[(k + 1) % 3]), direction) > -1e-6F;
    }
    if (hit) return vec3_dot(normal, corners[0]) / vec3_dot(normal, direction);
    return -vec3_distance(vec3_unit(plaza_triangle_point(on_sphere, vec3_splat(1))), direction);
}

/* Each cell gets the outermost triangle in its direction. */
static void map_face(plaza_rig *rig, const plaza_rig_collider *face, rig_span triangles) {
    const plaza_bone_pose *bone = &rig->bones.at[face->bone].model;
    plaza_vec3 center = pose_point(bone, face->volume.position);
    for (uint32_t cell = 0; cell < FACE_MAP_CELLS; cell++) {
        plaza_vec3 direction = pose_direction(bone, plaza_cube_direction(cell, FACE_MAP_SIDE));
        uint32_t best = triangles.first;
        float best_score = -INFINITY;
        FOR_SPAN(i, triangles) {
            plaza_vec3 corners[3];
            for (int k = 0; k < 3; k++) {
                corners[k] = vec3_sub(rig->vertices.at[rig->triangles.at[i].corners[k]].position, center);
            }
            float score = ray_score(corners, direction);
            if (score > best_score) best = i;
            best_score = fmaxf(score, best_score);
        }
        RIG_APPEND(rig, face_maps, best);
    }
}

static void plan_mesh(plaza_rig *rig, uint32_t index) {
    const plaza_rig_collider *collider = &rig->colliders.at[index].is;
    const rig_mesh *mesh = &rig->meshes.at[collider->mesh];
    bool is_face = collider->kind == PLAZA_RIG_FACE;
    uint32_t before = rig->surfaces.count;
    add_surface(rig, (rig_surface){.kind = is_face ? SURFACE_FACE : SURFACE_MESH,
                                   .triangles = mesh->triangles,
                                   .depth = is_face ? INFINITY : collider->depth,
                                   .collider = index,
                                   .map = rig->face_maps.count});
    if (rig->surfaces.count == before) return;
    rig->meshes.at[collider->mesh].simulated = true;
    uint32_t *welds = plaza_weld(rig, mesh);
    if (welds) plaza_join_triangles(rig, mesh->triangles, welds, mesh->vertices.first);
    plaza_free(&rig->allocator, welds);
    if (is_face) map_face(rig, collider, mesh->triangles);
}

/* ---- Layers */

static void add_triangle(plaza_rig *rig, uint32_t a, uint32_t b, uint32_t c) {
    RIG_APPEND(rig, triangles, (rig_triangle){.corners = {a, b, c}});
}

static plaza_vec3 rest_normal(const plaza_rig *rig, uint32_t triangle, plaza_vec3 *middle) {
    plaza_vec3 corners[3];
    for (int k = 0; k < 3; k++) corners[k] = rig->particles.at[rig->triangles.at[triangle].corners[k]].rest;
    *middle = plaza_triangle_point(corners, vec3_splat(1.0F / 3));
    return plaza_triangle_normal(corners);
}

static void face_outward(plaza_rig *rig, uint32_t first) {
    float outward = 0;
    for (uint32_t i = first; i < rig->triangles.count; i++) {
        plaza_vec3 middle, normal = rest_normal(rig, i, &middle);
        outward += vec3_dot(normal, vec3_flat(middle));
    }
    for (uint32_t i = first; outward < 0 && i < rig->triangles.count; i++) {
        const uint32_t *old = rig->triangles.at[i].corners;
        rig->triangles.at[i] = (rig_triangle){.corners = {old[0], old[2], old[1]}};
    }
}

static void cover_weave(plaza_rig *rig, rig_span woven, uint32_t layer) {
    uint32_t first = rig->triangles.count;
    for (uint32_t i = woven.first; i + 1 < woven.first + woven.count; i++) {
        const rig_strand *left = &rig->strands.at[rig->woven.at[i]], *right = &rig->strands.at[rig->woven.at[i + 1]];
        if (left->is.layer != layer || right->is.layer != layer) continue;
        for (uint32_t point = 1; point < PLAZA_MIN(left->point_count, right->point_count); point++) {
            uint32_t a = plaza_strand_particle(left, point), b = plaza_strand_particle(right, point);
            add_triangle(rig, a - left->stride, a, b - right->stride);
            add_triangle(rig, b - right->stride, a, b);
        }
    }
    face_outward(rig, first);
}

static void cover_sheet(plaza_rig *rig, const rig_strand *strand) {
    const rig_mesh *mesh = &rig->meshes.at[strand->mesh];
    uint32_t *welds = plaza_weld(rig, mesh), particles[3];
    for (uint32_t i = 0; welds && i < mesh->triangles.count; i++) {
        for (int k = 0; k < 3; k++) {
            particles[k] =
                strand->particle + welds[rig->triangles.at[mesh->triangles.first + i].corners[k] - strand->first];
        }
        add_triangle(rig, particles[0], particles[1], particles[2]);
    }
    plaza_free(&rig->allocator, welds);
}

/* The bone that has the most weight in where a particle is animated. */
static uint32_t bone_of(const plaza_rig *rig, uint32_t particle) {
    const rig_strand *strand = &rig->strands.at[rig->particles.at[particle].strand];
    if (strand->kind != STRAND_SHEET) return rig->bones.at[rig->joints.at[strand->first].is.bone].parent;
    const plaza_rig_vertex *vertex = &rig->vertices.at[strand->first + particle - strand->particle];
    int heaviest = 0;
    for (int i = 1; i < 4; i++) heaviest = vertex->weights[i] > vertex->weights[heaviest] ? i : heaviest;
    return vertex->bones[heaviest];
}

static void plan_layer(plaza_rig *rig, uint32_t layer) {
    rig_span triangles = {rig->triangles.count, 0};
    for (uint32_t i = 0; i < rig->weaves.count; i++) cover_weave(rig, rig->weaves.at[i].strands, layer);
    for (uint32_t i = 0; i < rig->strands.count; i++) {
        const rig_strand *strand = &rig->strands.at[i];
        if (strand->kind == STRAND_SHEET && strand->is.layer == layer) cover_sheet(rig, strand);
    }
    triangles.count = rig->triangles.count - triangles.first;
    if (triangles.count == 0) return;
    plaza_join_triangles(rig, triangles, NULL, 0);
    FOR_SPAN(i, triangles) {
        uint32_t bone = bone_of(rig, rig->triangles.at[i].corners[0]);
        plaza_vec3 middle, outward = vec3_unit(rest_normal(rig, i, &middle));
        RIG_APPEND(rig, facings,
                   (rig_facing){bone, quat_rotate(quat_inverse(rig->bones.at[bone].model.rotation), outward)});
    }
    add_surface(rig,
                (rig_surface){.kind = SURFACE_CLOTH, .triangles = triangles, .depth = LAYER_DEPTH, .layer = layer});
}

plaza_status plaza_plan_surfaces(plaza_rig *rig, plaza_error *error) {
    for (uint32_t i = 0; i < rig->colliders.count; i++) {
        if (rig->colliders.at[i].is.kind != PLAZA_RIG_VOLUME) plan_mesh(rig, i);
    }
    for (uint32_t layer = 1; layer < LAYERS; layer++) plan_layer(rig, layer);
    if (rig->probes.count <= MAX_PROBES) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "over %d pairs of a particle or an edge with a mesh or a layer",
                      MAX_PROBES);
}
