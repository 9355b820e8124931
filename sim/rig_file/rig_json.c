/* A JSON rig as a whole, and its body: bones, meshes and colliders. */
#include <stdlib.h>
#include <string.h>

#include "sim/base/text.h"
#include "sim/rig_file/readers.h"

enum { FORMAT_VERSION = 1 };

static plaza_quat rotation_of(const plaza_json *object) {
    plaza_json rotation = plaza_json_optional(object, "rotation");
    float q[4] = {0, 0, 0, 1};
    plaza_json_floats(&rotation, -2, 2, q, 4);
    return (plaza_quat){q[0], q[1], q[2], q[3]};
}

/* ---- Bones */

static void read_bone(plaza_rig *rig, const plaza_json *node) {
    PLAZA_JSON_KEYS(node, "name", "parent", "position", "rotation", "scale", "attached_to");
    const plaza_bone_pose rest = {plaza_json_vec3_at(node, "position", vec3(0, 0, 0)), rotation_of(node),
                                  plaza_json_float_at(node, "scale", -RIG_LARGEST, RIG_LARGEST, 1)};
    plaza_error cause;
    plaza_json_pass_on(
        node, plaza_rig_add_bone(rig, plaza_json_new_name(rig, node, PLAZA_RIG_BONES), NONE, &rest, &cause), &cause);
}

/* Runs after the meshes have been read. A parent may come after its child. */
static void connect_bone(plaza_rig *rig, const plaza_json *node) {
    plaza_json name = plaza_json_required(node, "name"), parent = plaza_json_optional(node, "parent");
    plaza_json mesh = plaza_json_optional(node, "attached_to");
    uint32_t bone = plaza_json_named(rig, &name, PLAZA_RIG_BONES),
             above = plaza_json_named(rig, &parent, PLAZA_RIG_BONES);
    uint32_t at = above;
    for (uint32_t steps = 0; at < rig->bones.count && at != bone && steps < rig->bones.count; steps++) {
        at = rig->bones.at[at].parent;
    }
    if (at == bone) plaza_json_fail(&parent, "the bone would be its own ancestor: the bones form a cycle");
    uint32_t attached_to = plaza_json_named(rig, &mesh, PLAZA_RIG_MESHES);
    if (!plaza_json_ok(node)) return;
    rig->bones.at[bone].parent = above;
    plaza_error cause;
    if (attached_to != NONE) plaza_json_pass_on(&mesh, plaza_rig_attach(rig, bone, attached_to, &cause), &cause);
}

/* ---- Meshes */

/* A member that is either one value for all, or a list with one for each vertex. */
static plaza_json of_vertex(const plaza_json *member, size_t index, size_t count) {
    if (!json_is_array(member->value)) return *member;
    size_t length = plaza_json_length(member);
    if (length != count) plaza_json_fail(member, "has %zu entries, but there are %zu vertices", length, count);
    return plaza_json_element(member, index);
}

static void read_weights(const plaza_rig *rig, const plaza_json *weights, plaza_rig_vertex *vertex) {
    if (!plaza_json_is_object(weights)) return;
    if (json_object_size(weights->value) > 4) plaza_json_fail(weights, "a vertex follows at most 4 bones");
    void *at = json_object_iter(weights->value);
    for (int i = 0; at && i < 4; i++, at = json_object_iter_next(weights->value, at)) {
        plaza_json weight = plaza_json_optional(weights, json_object_iter_key(at));
        vertex->bones[i] = plaza_json_find_name(rig, &weight, weight.key, PLAZA_RIG_BONES);
        vertex->weights[i] = (float)plaza_json_number(&weight, 0, RIG_LARGEST, 0);
    }
}

static void read_vertices(const plaza_rig *rig, const plaza_json *mesh, const plaza_json *positions,
                          plaza_rig_vertex *vertices) {
    plaza_json weights = plaza_json_required(mesh, "weights"), distances = plaza_json_optional(mesh, "max_distance");
    for (size_t i = 0, count = plaza_json_length(positions); plaza_json_ok(mesh) && i < count; i++) {
        plaza_json position = plaza_json_element(positions, i), own = of_vertex(&weights, i, count);
        plaza_json distance = of_vertex(&distances, i, count);
        vertices[i].position = plaza_json_vec3(&position, -RIG_LARGEST, RIG_LARGEST, vec3(0, 0, 0));
        vertices[i].max_distance = (float)plaza_json_number(&distance, 0, RIG_LARGEST, INFINITY);
        read_weights(rig, &own, &vertices[i]);
    }
}

/* The diagonals alternate, so that the cloth does not hang askew. */
static uint32_t cover_grid(uint32_t columns, uint32_t count, uint32_t *indices) {
    uint32_t *next = indices;
    for (uint32_t a = 0; a + columns < count; a++) {
        if (a % columns == columns - 1) continue;
        uint32_t b = a + 1, c = a + columns, d = c + 1;
        const uint32_t ways[2][6] = {{a, c, b, b, c, d}, {a, c, d, a, d, b}};
        memcpy(next, ways[(a / columns + a % columns) % 2], sizeof *ways);
        next += 6;
    }
    return (uint32_t)(next - indices) / 3;
}

static uint32_t read_triangles(const plaza_json *mesh, uint32_t vertex_count, uint32_t *indices) {
    plaza_json triangles = plaza_json_optional(mesh, "triangles"), columns = plaza_json_optional(mesh, "columns");
    if (!triangles.value == !columns.value) plaza_json_fail(mesh, "must have either \"triangles\" or \"columns\"");
    uint32_t width = plaza_json_count(&columns, 2, PLAZA_RIG_MAX_VERTICES, 0),
             count = (uint32_t)plaza_json_length(&triangles);
    if (width && vertex_count % width) {
        plaza_json_fail(&columns, "%u vertices do not make whole rows of %u", vertex_count, width);
    }
    if (width && plaza_json_ok(mesh)) return cover_grid(width, vertex_count, indices);
    for (uint32_t i = 0; i < 3 * count; i++) {
        plaza_json triangle = plaza_json_element(&triangles, i / 3), corner = plaza_json_element(&triangle, i % 3);
        if (plaza_json_length(&triangle) != 3) plaza_json_fail(&triangle, "must be 3 numbers of vertices");
        indices[i] = plaza_json_count(&corner, 0, vertex_count - 1, 0);
    }
    return count;
}

static void read_mesh(plaza_rig *rig, const plaza_json *node) {
    PLAZA_JSON_KEYS(node, "name", "vertices", "triangles", "columns", "weights", "max_distance");
    const char *name = plaza_json_new_name(rig, node, PLAZA_RIG_MESHES);
    plaza_json positions = plaza_json_required(node, "vertices"), triangles = plaza_json_optional(node, "triangles");
    uint32_t count = (uint32_t)plaza_json_length(&positions);
    plaza_rig_vertex *vertices = plaza_json_scratch(node, count, sizeof *vertices);
    uint32_t *indices =
        plaza_json_scratch(node, 2 * (size_t)count + plaza_json_length(&triangles), 3 * sizeof *indices);
    if (vertices && indices) {
        read_vertices(rig, node, &positions, vertices);
        uint32_t triangle_count = read_triangles(node, count, indices);
        plaza_error cause;
        plaza_json_pass_on(node, plaza_rig_add_mesh(rig, name, vertices, count, indices, triangle_count, &cause),
                           &cause);
    }
    free(vertices);
    free(indices);
}

/* ---- Colliders */

#define COLLIDER_KEYS(node, ...) PLAZA_JSON_KEYS(node, "name", "shape", "part", __VA_ARGS__)

static plaza_vec3 required_vec3(const plaza_json *object, const char *key) {
    plaza_json_required(object, key);
    return plaza_json_vec3_at(object, key, vec3(0, 1, 0));
}

static void read_shape(const plaza_rig *rig, const plaza_json *node, const char *shape, plaza_rig_collider *collider) {
    plaza_volume *volume = &collider->volume;
    plaza_json inside = plaza_json_optional(node, "inside");
    if (strcmp(shape, "sphere") == 0) {
        COLLIDER_KEYS(node, "bone", "position", "radius", "inside", "shared");
        volume->shape = plaza_json_bool(&inside, false) ? PLAZA_VOLUME_BEYOND_SPHERE : PLAZA_VOLUME_SPHERE;
        plaza_json_required(node, "radius");
    } else if (strcmp(shape, "capsule") == 0) {
        COLLIDER_KEYS(node, "bone", "position", "end", "radius", "inside", "shared");
        volume->shape = plaza_json_bool(&inside, false) ? PLAZA_VOLUME_BEYOND_CAPSULE : PLAZA_VOLUME_CAPSULE;
        volume->extent = vec3_sub(required_vec3(node, "end"), volume->position);
        plaza_json_required(node, "radius");
    } else if (strcmp(shape, "box") == 0) {
        COLLIDER_KEYS(node, "bone", "position", "size", "rotation", "radius", "shared");
        volume->shape = PLAZA_VOLUME_BOX;
        volume->extent = vec3_scale(required_vec3(node, "size"), 0.5F);
    } else if (strcmp(shape, "plane") == 0) {
        COLLIDER_KEYS(node, "bone", "position", "normal");
        volume->shape = PLAZA_VOLUME_PLANE;
        volume->extent = required_vec3(node, "normal");
    } else if (strcmp(shape, "mesh") == 0) {
        COLLIDER_KEYS(node, "mesh", "depth");
        collider->kind = PLAZA_RIG_MESH;
    } else if (strcmp(shape, "face") == 0) {
        COLLIDER_KEYS(node, "mesh", "bone", "position");
        collider->kind = PLAZA_RIG_FACE;
    } else {
        plaza_json member = plaza_json_optional(node, "shape");
        plaza_json_fail(&member, "must be sphere, capsule, box, plane, mesh or face, not \"%s\"", shape);
    }
    if (collider->kind == PLAZA_RIG_VOLUME) return;
    plaza_json mesh = plaza_json_required(node, "mesh");
    collider->mesh = plaza_json_named(rig, &mesh, PLAZA_RIG_MESHES);
}

static void read_collider(plaza_rig *rig, const plaza_json *node) {
    if (!plaza_json_is_object(node)) return;
    plaza_json shape = plaza_json_required(node, "shape"), bone = plaza_json_optional(node, "bone");
    plaza_json shared = plaza_json_optional(node, "shared");
    plaza_rig_collider collider = {.bone = plaza_json_named(rig, &bone, PLAZA_RIG_BONES),
                                   .volume = {.position = plaza_json_vec3_at(node, "position", vec3(0, 0, 0)),
                                              .rotation = rotation_of(node),
                                              .radius = plaza_json_float_at(node, "radius", 0, RIG_LARGEST, 0)},
                                   .depth = plaza_json_float_at(node, "depth", 0, RIG_LARGEST, 0),
                                   .part = plaza_json_part_at(node, "part"),
                                   .shared = plaza_json_bool(&shared, false)};
    read_shape(rig, node, plaza_json_string(&shape, ""), &collider);
    const char *name = plaza_json_new_name(rig, node, PLAZA_RIG_COLLIDERS);
    plaza_error cause;
    plaza_json_pass_on(node, plaza_rig_add_collider(rig, name, &collider, sizeof collider, &cause), &cause);
}

void plaza_read_rig_json(plaza_rig *rig, const plaza_json *root) {
    static const struct {
        const char *key;
        void (*read)(plaza_rig *rig, const plaza_json *node);
    } lists[] = {{"bones", read_bone},
                 {"meshes", read_mesh},
                 {"bones", connect_bone},
                 {"colliders", read_collider},
                 {"chains", plaza_read_chain_json},
                 {"sheets", plaza_read_sheet_json},
                 {"weaves", plaza_read_weave_json},
                 {"links", plaza_read_link_json}};
    plaza_json version = plaza_json_optional(root, "plaza_rig");
    if (!version.value) {
        plaza_json_fail(root, "this is no glTF, and a JSON rig must have \"plaza_rig\": %d", FORMAT_VERSION);
    }
    uint32_t number = plaza_json_count(&version, 1, UINT32_MAX, FORMAT_VERSION);
    if (number > FORMAT_VERSION) {
        plaza_json_fail(&version, "version %u needs a newer Plaza; this one reads %d", number, FORMAT_VERSION);
    }
    PLAZA_JSON_KEYS(root, "plaza_rig", "bones", "meshes", "colliders", "chains", "sheets", "weaves", "links");
    for (size_t i = 0; i < PLAZA_COUNT(lists); i++) {
        plaza_json list = plaza_json_optional(root, lists[i].key);
        for (size_t k = 0; plaza_json_ok(root) && k < plaza_json_length(&list); k++) {
            plaza_json node = plaza_json_element(&list, k);
            lists[i].read(rig, &node);
        }
    }
}
