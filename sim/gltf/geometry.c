#include "sim/gltf/geometry.h"

#include <stdlib.h>
#include <string.h>

#include "sim/base/alloc.h"
#include "sim/base/bit_ops.h"
#include "sim/gltf/accessor.h"
#include "sim/gltf/codecs.h"
#include "sim/gltf/extensions.h"
#include "sim/gltf/nodes.h"

enum { TRIANGLES = 4, STRIP = 5, FAN = 6 };
#define FARTHEST 1e7

typedef struct triangle {
    plaza_vec3 corners[3];
} triangle;

typedef struct soup {
    triangle *triangles;
    uint32_t count, capacity;
    plaza_fit fit; /* What is to be made of the triangles. */
} soup;

void plaza_geometry_init(plaza_geometry *geometry, plaza_buffers *buffers, plaza_park *park) {
    const plaza_gltf *gltf = buffers->gltf;
    *geometry = (plaza_geometry){gltf, buffers, park,
                                 .meshes = calloc(plaza_json_length(&gltf->meshes) + 1, sizeof *geometry->meshes)};
    if (!geometry->meshes) plaza_json_fail_with(&gltf->meshes, PLAZA_ERR_MEMORY, "out of memory");
}

void plaza_geometry_release(plaza_geometry *geometry) {
    free(geometry->meshes);
    free(geometry->wraps);
}

void plaza_geometry_spend(plaza_geometry *geometry, const plaza_json *place, uint32_t placings) {
    enum { MOST = 4 * PLAZA_GLTF_MAX_NODES };
    geometry->placings += placings;
    if (geometry->placings > MOST) plaza_json_fail(place, "a file may place its meshes %d times", MOST);
}

/* ---- Reading triangles */

static plaza_vec3 check_corner(const plaza_json *primitive, double vertex, double x, double y, double z) {
    if (fabs(x) + fabs(y) + fabs(z) <= FARTHEST) return vec3((float)x, (float)y, (float)z);
    plaza_json_fail(primitive, "vertex %.0f cannot be at [%g, %g, %g]", vertex, x, y, z);
    return vec3(0, 0, 0);
}

/* `indices` is NULL where the vertices come in order. */
static plaza_vec3 read_corner(const plaza_json *primitive, const plaza_accessor *positions,
                              const plaza_accessor *indices, uint32_t place) {
    double vertex = indices ? plaza_accessor_get(indices, place, 0) : place, at[3];
    if (vertex >= positions->count) {
        plaza_json_fail(primitive, "index %.0f is out of range: there are %u vertices", vertex, positions->count);
        return vec3(0, 0, 0);
    }
    for (uint32_t axis = 0; axis < 3; axis++) at[axis] = plaza_accessor_get(positions, (uint32_t)vertex, axis);
    return check_corner(primitive, vertex, at[0], at[1], at[2]);
}

static bool make_room(plaza_geometry *geometry, const plaza_json *primitive, uint32_t count, soup *all) {
    geometry->triangles_read += count;
    uint64_t others =
        all->fit == PLAZA_FIT_TRIANGLES ? geometry->park->triangle_count : 0; /* A hull or a box keeps no triangles. */
    if (others + all->count + count > PLAZA_PARK_MAX_TRIANGLES ||
        geometry->triangles_read > PLAZA_FITS * (uint64_t)PLAZA_PARK_MAX_TRIANGLES) {
        plaza_json_fail(primitive, "a park holds at most %d triangles; mark simpler meshes as its colliders",
                        PLAZA_PARK_MAX_TRIANGLES);
        return false;
    }
    if (geometry->park->is_dry_run) return true;
    triangle *grown = plaza_reserve(NULL, all->triangles, &all->capacity, (size_t)all->count + count, sizeof *grown);
    if (grown) all->triangles = grown;
    if (!grown) plaza_json_fail_with(primitive, PLAZA_ERR_MEMORY, "out of memory");
    return grown != NULL;
}

/* The soup has room for `most` more triangles. */
static void read_draco(plaza_geometry *geometry, const plaza_json *draco, const plaza_accessor *positions,
                       uint32_t most, soup *all) {
    plaza_json reference = plaza_json_required(draco, "bufferView"),
               attributes = plaza_json_required(draco, "attributes");
    plaza_json view = plaza_gltf_follow(&reference, &geometry->gltf->views);
    plaza_bytes bytes = plaza_buffers_view(geometry->buffers, &view);
    const plaza_draco_mesh mesh = {bytes.data, bytes.size, plaza_gltf_count(&attributes, "POSITION", true), most};
    if (!plaza_gltf_ok(geometry->gltf) || most == 0) return;
    plaza_vec3 *corners = (void *)(all->triangles + all->count);
    uint32_t count = 0;
    plaza_error cause;
    if (plaza_draco_decode(&mesh, corners, &count, &cause) != PLAZA_OK) {
        plaza_json_fail_with(draco, cause.status, cause.message);
        return;
    }
    for (uint32_t i = 0; i < 3 * count; i++) {
        corners[i] = check_corner(draco, i, plaza_accessor_normalize(positions, corners[i].x),
                                  plaza_accessor_normalize(positions, corners[i].y),
                                  plaza_accessor_normalize(positions, corners[i].z));
    }
    all->count += count;
}

/* The soup has room for `count` more triangles. */
static void read_triangles(const plaza_json *primitive, uint32_t mode, const plaza_accessor *positions,
                           const plaza_accessor *indices, uint32_t count, soup *all) {
    for (uint32_t i = 0; i < count && primitive->document->status == PLAZA_OK; i++) {
        plaza_vec3 *corners = all->triangles[all->count++].corners;
        for (uint32_t corner = 0; corner < 3; corner++) {
            uint32_t place = mode == FAN && corner == 0 ? 0 : (mode == TRIANGLES ? 3 * i : i) + corner;
            corners[corner] = read_corner(primitive, positions, indices, place);
        }
    }
}

/* Triangles are solid from both sides, so their winding does not matter, and neither does a mirrored node. */
static void read_primitive(plaza_geometry *geometry, const plaza_json *primitive, soup *all) {
    plaza_json attributes = plaza_json_required(primitive, "attributes"),
               mode_node = plaza_json_optional(primitive, "mode");
    plaza_json position = plaza_json_optional(&attributes, "POSITION"),
               index = plaza_json_optional(primitive, "indices");
    plaza_json extensions, draco = plaza_gltf_extension(primitive, &extensions, "KHR_draco_mesh_compression");
    uint32_t mode = plaza_json_count(&mode_node, 0, FAN, TRIANGLES);
    plaza_accessor positions, indices;
    if (mode < TRIANGLES || !plaza_accessor_open(&positions, geometry->buffers, &position, 3)) return;
    if (index.value && !plaza_accessor_open(&indices, geometry->buffers, &index, 1)) return;
    uint32_t places = index.value ? indices.count : positions.count;
    uint32_t count = mode == TRIANGLES ? places / 3 : PLAZA_MAX(places, 2) - 2;
    if (!make_room(geometry, primitive, count, all)) return;
    if (geometry->park->is_dry_run) {
        all->count += count;
        return;
    }
    if (draco.value && (!positions.dense.data || (index.value && !indices.dense.data))) {
        read_draco(geometry, &draco, &positions, count, all);
        return;
    }
    read_triangles(primitive, mode, &positions, index.value ? &indices : NULL, count, all);
}

static void read_mesh(plaza_geometry *geometry, const plaza_json *mesh, soup *all) {
    plaza_json primitives = plaza_json_required(mesh, "primitives");
    for (size_t i = 0; i < plaza_json_length(&primitives) && plaza_gltf_ok(geometry->gltf); i++) {
        plaza_json primitive = plaza_json_element(&primitives, i);
        read_primitive(geometry, &primitive, all);
    }
}

/* ---- Making shapes */

plaza_shape_run plaza_geometry_adopt(plaza_geometry *geometry, const plaza_json *place, plaza_status status,
                                     plaza_shape *shape, plaza_error *cause) {
    if (status == PLAZA_OK) status = plaza_park_add_shape(geometry->park, shape, shape->bounds, cause);
    if (status != PLAZA_OK) plaza_json_fail_with(place, status, cause->message);
    return plaza_run_of(geometry->park->shape_count - 1, status == PLAZA_OK);
}

plaza_shape_run plaza_geometry_add_placeholders(plaza_geometry *geometry, const plaza_json *place, uint32_t count) {
    plaza_park *park = geometry->park;
    uint32_t first = park->shape_count;
    plaza_error cause;
    plaza_status status = PLAZA_OK;
    for (uint32_t i = 0; status == PLAZA_OK && i < count; i++) {
        status = plaza_park_add_shape(park, NULL, (plaza_aabb){0}, &cause);
    }
    if (status != PLAZA_OK) plaza_json_fail_with(place, status, cause.message);
    return plaza_run_of(first, park->shape_count - first);
}

/* Exporters repeat a vertex for each of its normals and colours. Here it needs to be there only once. */
static void add_piece(plaza_geometry *geometry, const plaza_json *mesh, const triangle *triangles, uint32_t count) {
    enum { CORNERS = 3 * PLAZA_PIECE_TRIANGLES, TABLE = 8 * PLAZA_PIECE_TRIANGLES };
    plaza_vec3 vertices[CORNERS];
    uint32_t indices[CORNERS], vertex_count = 0;
    uint16_t table[TABLE] = {0}; /* Vertices, counted from 1. */
    for (uint32_t i = 0; i < 3 * count; i++) {
        plaza_vec3 corner = triangles[i / 3].corners[i % 3];
        size_t at = plaza_hash(&corner, sizeof corner) % TABLE;
        while (table[at] && !vec3_equal(vertices[table[at] - 1], corner)) at = (at + 1) % TABLE;
        if (!table[at]) {
            vertices[vertex_count++] = corner;
            table[at] = (uint16_t)vertex_count;
        }
        indices[i] = table[at] - 1U;
    }
    plaza_shape *shape = NULL;
    plaza_error cause;
    plaza_status status =
        plaza_shape_mesh(vertices, vertex_count, indices, count, &geometry->park->allocator, &shape, &cause);
    plaza_geometry_adopt(geometry, mesh, status, shape, &cause);
}

static plaza_vec3 center_of(const triangle *one) {
    return vec3_scale(vec3_add(vec3_add(one->corners[0], one->corners[1]), one->corners[2]), 1.0F / 3);
}

static void add_pieces(plaza_geometry *geometry, const plaza_json *mesh, triangle *triangles, uint32_t count,
                       int depth) {
    enum { DEEPEST = 64 }; /* From this depth on, a split halves the count of triangles, and not the space. */
    if (count <= PLAZA_PIECE_TRIANGLES) {
        if (plaza_gltf_ok(geometry->gltf)) add_piece(geometry, mesh, triangles, count);
        return;
    }
    plaza_aabb centers = aabb_empty();
    for (uint32_t i = 0; i < count; i++) centers = aabb_include(centers, center_of(&triangles[i]));
    int axis = vec3_longest_axis(aabb_size(centers));
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++) {
        triangle one = triangles[i];
        if (vec3_axis(center_of(&one), axis) >= vec3_axis(aabb_center(centers), axis)) continue;
        triangles[i] = triangles[below];
        triangles[below++] = one;
    }
    if (below == 0 || below == count || depth >= DEEPEST) below = count / 2;
    add_pieces(geometry, mesh, triangles, below, depth + 1);
    add_pieces(geometry, mesh, triangles + below, count - below, depth + 1);
}

/* For a dry run, which has read no triangles. A mesh counts as the fewest pieces that could hold it. */
static plaza_shape_run count_run(plaza_geometry *geometry, const plaza_json *mesh, const soup *all) {
    if (all->fit == PLAZA_FIT_BOX) return plaza_unit_run(PLAZA_UNIT_BOX, vec3(0, 0, 0), vec3(1, 1, 1));
    if (all->fit == PLAZA_FIT_HULL) return plaza_geometry_add_placeholders(geometry, mesh, 1);
    geometry->park->triangle_count += all->count;
    return plaza_geometry_add_placeholders(geometry, mesh, (all->count - 1) / PLAZA_PIECE_TRIANGLES + 1);
}

static plaza_shape_run make_run(plaza_geometry *geometry, const plaza_json *mesh, const soup *all) {
    if (!all->triangles) return count_run(geometry, mesh, all);
    const plaza_vec3 *corners = (const void *)all->triangles;
    if (all->fit == PLAZA_FIT_TRIANGLES) {
        uint32_t first = geometry->park->shape_count;
        add_pieces(geometry, mesh, all->triangles, all->count, 0);
        return plaza_run_of(first, geometry->park->shape_count - first);
    }
    if (all->fit == PLAZA_FIT_HULL) {
        plaza_shape *shape = NULL;
        plaza_error cause;
        plaza_status status = plaza_shape_hull(corners, 3 * all->count, &geometry->park->allocator, &shape, &cause);
        return plaza_geometry_adopt(geometry, mesh, status, shape, &cause);
    }
    plaza_aabb bounds = aabb_empty();
    for (uint32_t i = 0; i < 3 * all->count; i++) bounds = aabb_include(bounds, corners[i]);
    plaza_vec3 size = aabb_size(bounds);
    return plaza_unit_run(PLAZA_UNIT_BOX, aabb_center(bounds), vec3_max(size, vec3_splat(1e-5F * vec3_length(size))));
}

plaza_shape_run plaza_geometry_fit(plaza_geometry *geometry, uint32_t mesh, plaza_fit fit) {
    if (mesh == PLAZA_GLTF_NONE || !plaza_gltf_ok(geometry->gltf)) return (plaza_shape_run){0};
    struct plaza_fitted_mesh *fitted = &geometry->meshes[mesh][fit];
    if (fitted->made) return fitted->run;

    soup all = {.fit = fit};
    plaza_json entry = plaza_json_element(&geometry->gltf->meshes, mesh);
    read_mesh(geometry, &entry, &all);
    if (all.count && plaza_gltf_ok(geometry->gltf)) fitted->run = make_run(geometry, &entry, &all);
    fitted->made = true;
    free(all.triangles);
    return fitted->run;
}

/* ---- A node as geometry */

static void collect(plaza_geometry *geometry, const plaza_json *node, const plaza_transform *transform,
                    plaza_placed_meshes *meshes) {
    const plaza_gltf *gltf = geometry->gltf;
    plaza_json reference = plaza_json_optional(node, "mesh"), children = plaza_json_optional(node, "children");
    uint32_t mesh = plaza_gltf_index(&reference, &gltf->meshes);
    plaza_geometry_spend(geometry, node, 1);
    if (mesh != PLAZA_GLTF_NONE) {
        struct plaza_placed_mesh *list =
            plaza_reserve(NULL, meshes->list, &meshes->capacity, (size_t)meshes->count + 1, sizeof *list);
        if (!list) {
            plaza_json_fail_with(node, PLAZA_ERR_MEMORY, "out of memory");
            return;
        }
        meshes->list = list;
        list[meshes->count++] = (struct plaza_placed_mesh){mesh, *transform};
    }
    for (size_t i = 0; i < plaza_json_length(&children) && plaza_gltf_ok(gltf); i++) {
        plaza_json index = plaza_json_element(&children, i), child = plaza_gltf_follow(&index, &gltf->nodes);
        plaza_transform local = plaza_gltf_transform(&child), placed = transform_compose(transform, &local);
        collect(geometry, &child, &placed, meshes);
    }
}

void plaza_geometry_collect(plaza_geometry *geometry, uint32_t node, plaza_placed_meshes *meshes) {
    plaza_json top = plaza_json_element(&geometry->gltf->nodes, node);
    const plaza_transform identity = transform_identity();
    collect(geometry, &top, &identity, meshes);
}

plaza_shape_run plaza_geometry_wrap(plaza_geometry *geometry, uint32_t node, const plaza_placed_meshes *meshes) {
    if (!geometry->wraps) geometry->wraps = calloc(plaza_json_length(&geometry->gltf->nodes), sizeof *geometry->wraps);
    if (!geometry->wraps) {
        plaza_json_fail_with(&geometry->gltf->nodes, PLAZA_ERR_MEMORY, "out of memory");
        return (plaza_shape_run){0};
    }
    struct plaza_fitted_mesh *wrap = &geometry->wraps[node];
    if (wrap->made) return wrap->run;
    soup all = {.fit = PLAZA_FIT_HULL};
    plaza_json entry = geometry->gltf->meshes;
    for (const struct plaza_placed_mesh *at = meshes->list; at < meshes->list + meshes->count; at++) {
        uint32_t first = all.count;
        entry = plaza_json_element(&geometry->gltf->meshes, at->mesh);
        read_mesh(geometry, &entry, &all);
        for (uint32_t i = 3 * first; all.triangles && i < 3 * all.count; i++) {
            plaza_vec3 *corner = &all.triangles[i / 3].corners[i % 3];
            *corner = transform_point(&at->transform, *corner);
        }
    }
    if (all.count && plaza_gltf_ok(geometry->gltf)) wrap->run = make_run(geometry, &entry, &all);
    wrap->made = true;
    free(all.triangles);
    return wrap->run;
}
