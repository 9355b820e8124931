#include "sim/gltf/model.h"

#include <stdio.h>
#include <stdlib.h>

#include "sim/base/alloc.h"
#include "sim/base/text.h"
#include "sim/gltf/markup.h"
#include "sim/gltf/nodes.h"
#include "sim/gltf/physics.h"

typedef struct reading {
    plaza_gltf gltf;
    plaza_geometry geometry;
    plaza_model *model;
    bool has_marked_solids; /* Then unmarked meshes are only to be looked at. */
    uint32_t *parents, *zone_nodes;
} reading;

/* What a node hands down. */
typedef struct heritage {
    plaza_transform transform;
    char name[PLAZA_PARK_NAME_MAX + 1];
    plaza_role role;
    uint32_t node, zone_node;
} heritage;

/* ---- The hierarchy */

static plaza_role role_of(const plaza_json *node, char id[PLAZA_PARK_NAME_MAX + 1]) {
    plaza_json name = plaza_json_optional(node, "name");
    return plaza_read_markup(plaza_json_string(&name, ""), id);
}

static bool marks_solid(const plaza_json *node) {
    plaza_json extensions = plaza_json_optional(node, "extensions");
    plaza_json body = plaza_json_optional(&extensions, "OMI_physics_body");
    char id[PLAZA_PARK_NAME_MAX + 1];
    return role_of(node, id) >= PLAZA_ROLE_MESH || plaza_json_optional(&body, "collider").value;
}

/* ---- Parts */

/* Artists flatten a floor by scaling one axis to zero, and hide a thing by scaling all. This gives the first a little
 * thickness, and returns false for the second. */
static bool keep_volume(plaza_transform *transform) {
    plaza_vec3 *axes[] = {&transform->x, &transform->y, &transform->z};
    for (int i = 0; i < 3; i++) {
        if (vec3_length(*axes[i]) != 0) continue;
        plaza_vec3 across = vec3_cross(*axes[(i + 1) % 3], *axes[(i + 2) % 3]);
        if (vec3_length(across) == 0) return false;
        *axes[i] = vec3_scale(vec3_unit(across), 1e-4F * fminf(sqrtf(vec3_length(across)), 1));
    }
    return true;
}

static void add_parts(reading *self, const plaza_json *node, const heritage *from, uint32_t kind, plaza_shape_run run) {
    plaza_model *model = self->model;
    plaza_model_part part = {.spec = {.transform = transform_compose(&from->transform, &run.transform), .kind = kind},
                             .node = from->node,
                             .zone_node = kind == PLAZA_FIXTURE_ZONE ? from->zone_node : PLAZA_GLTF_NONE};
    if (run.count == 0 || !keep_volume(&part.spec.transform)) return;
    plaza_json extensions = plaza_json_optional(node, "extensions"),
               copies = plaza_json_optional(&extensions, "EXT_mesh_gpu_instancing");
    if (copies.value) {
        plaza_json_fail(&copies, "is not supported, so its copies would not collide; export them as nodes");
    }
    plaza_text_copy(part.spec.name, sizeof part.spec.name, from->name);
    if (model->count + run.count > PLAZA_PARK_MAX_FIXTURES) {
        plaza_json_fail(node, "a park holds at most %d solids and zones", PLAZA_PARK_MAX_FIXTURES);
        return;
    }
    plaza_model_part *parts =
        plaza_reserve(NULL, model->parts, &model->capacity, (size_t)model->count + run.count, sizeof part);
    if (!parts) {
        plaza_json_fail_with(node, PLAZA_ERR_MEMORY, "out of memory");
        return;
    }
    model->parts = parts;
    for (part.spec.shape = run.first; part.spec.shape < run.first + run.count; part.spec.shape++) {
        parts[model->count++] = part;
    }
}

/* Replaces the zone's pieces, which all come after `first`, with one compound. */
static void join_zone(reading *self, const plaza_json *node, const heritage *zone, uint32_t first) {
    plaza_model *model = self->model;
    plaza_park *park = self->geometry.park;
    plaza_shape **shapes = plaza_alloc(NULL, model->count - first, sizeof(void *)), *compound = NULL;
    plaza_transform *transforms = plaza_alloc(NULL, model->count - first, sizeof *transforms);
    plaza_shape_run run = {0};
    uint32_t count = 0, kept = first;
    for (uint32_t i = first; shapes && transforms && i < model->count; i++) {
        const plaza_model_part *part = &model->parts[i];
        if (part->zone_node != zone->node) {
            model->parts[kept++] = *part;
            continue;
        }
        run = (plaza_shape_run){part->spec.shape, 1, part->spec.transform};
        shapes[count] = park->shapes[run.first].shape;
        transforms[count++] = run.transform;
    }
    model->count = kept;
    if (!shapes || !transforms) {
        plaza_json_fail_with(node, PLAZA_ERR_MEMORY, "out of memory");
    } else if (count > 1 && park->is_dry_run) {
        run = plaza_geometry_add_placeholders(&self->geometry, node, 1);
    } else if (count > 1) {
        plaza_error cause;
        plaza_status status = plaza_shape_compound(shapes, transforms, count, &park->allocator, &compound, &cause);
        run = plaza_geometry_adopt(&self->geometry, node, status, compound, &cause);
    }
    heritage whole = *zone;
    whole.transform = transform_identity();
    whole.zone_node = PLAZA_GLTF_NONE;
    add_parts(self, node, &whole, PLAZA_FIXTURE_ZONE, run);
    free(shapes);
    free(transforms);
}

/* Reads OMI_physics_body. Returns whether the node gathers other nodes' triggers into one zone. */
static bool read_body(reading *self, const plaza_json *node, heritage *own) {
    plaza_json extensions = plaza_json_optional(node, "extensions");
    plaza_json body = plaza_json_optional(&extensions, "OMI_physics_body");
    plaza_json collider = plaza_json_optional(&body, "collider"), trigger = plaza_json_optional(&body, "trigger");
    plaza_json solid = plaza_json_optional(&collider, "shape"), zone = plaza_json_optional(&trigger, "shape");
    /* The extension's own default, -1, means no shape. */
    if (plaza_json_number(&solid, -1, UINT32_MAX, -1) >= 0) {
        add_parts(self, node, own, PLAZA_FIXTURE_SOLID, plaza_physics_shape(&self->geometry, &solid, false));
    }
    if (plaza_json_number(&zone, -1, UINT32_MAX, -1) >= 0) {
        add_parts(self, node, own, PLAZA_FIXTURE_ZONE, plaza_physics_shape(&self->geometry, &zone, true));
        return false;
    }
    plaza_json members = plaza_json_optional(&trigger, "nodes");
    for (size_t i = 0; i < plaza_json_length(&members); i++) {
        plaza_json reference = plaza_json_element(&members, i);
        uint32_t member = plaza_gltf_index(&reference, &self->gltf.nodes);
        if (member != PLAZA_GLTF_NONE) self->zone_nodes[member] = own->node;
    }
    if (trigger.value && !members.value) own->zone_node = own->node;
    return trigger.value != NULL;
}

static void read_role(reading *self, const plaza_json *node, const heritage *own, bool marked_here) {
    static const plaza_fit fits[] = {
        [PLAZA_ROLE_TRIGGER] = PLAZA_FIT_HULL, [PLAZA_ROLE_HULL] = PLAZA_FIT_HULL, [PLAZA_ROLE_BOX] = PLAZA_FIT_BOX};
    plaza_json mesh = plaza_json_optional(node, "mesh"), children = plaza_json_optional(node, "children");
    uint32_t kind = own->role == PLAZA_ROLE_TRIGGER ? PLAZA_FIXTURE_ZONE : PLAZA_FIXTURE_SOLID;
    /* A marked node with nothing in it is a cube as Blender draws an empty: 2 m on each side. */
    plaza_shape_run cube = plaza_unit_run(PLAZA_UNIT_BOX, vec3(0, 0, 0), vec3_splat(2));
    plaza_gltf_index(&mesh, &self->gltf.meshes);
    if (own->role == PLAZA_ROLE_SPAWN) {
        if (marked_here) add_parts(self, node, own, 0, cube);
    } else if (own->role >= PLAZA_ROLE_TRIGGER && marked_here && !mesh.value && plaza_json_length(&children) == 0) {
        add_parts(self, node, own, kind, cube);
    } else if (own->role >= PLAZA_ROLE_TRIGGER || (own->role == PLAZA_UNMARKED && !self->has_marked_solids)) {
        add_parts(self, node, own, kind, plaza_geometry_fit(&self->geometry, &mesh, fits[own->role]));
    }
}

static void read_node(reading *self, uint32_t index, const heritage *parent) {
    if (index == PLAZA_GLTF_NONE || !plaza_gltf_ok(&self->gltf)) return;
    plaza_json node = plaza_json_element(&self->gltf.nodes, index), children = plaza_json_optional(&node, "children");
    plaza_transform local = plaza_gltf_transform(&node);
    heritage own = *parent;
    own.node = index;
    own.transform = transform_compose(&parent->transform, &local);
    char id[PLAZA_PARK_NAME_MAX + 1];
    plaza_role mark = role_of(&node, id);
    if (*id) plaza_text_copy(own.name, sizeof own.name, id);
    if (mark) own.role = mark;
    if (self->zone_nodes[index] != PLAZA_GLTF_NONE) own.zone_node = self->zone_nodes[index];
    if (mark == PLAZA_ROLE_TRIGGER) own.zone_node = index;

    uint32_t first = self->model->count;
    bool gathers = read_body(self, &node, &own) || mark == PLAZA_ROLE_TRIGGER;
    read_role(self, &node, &own, mark != PLAZA_UNMARKED);
    for (size_t i = 0; i < plaza_json_length(&children); i++) {
        plaza_json reference = plaza_json_element(&children, i);
        read_node(self, plaza_gltf_index(&reference, &self->gltf.nodes), &own);
    }
    if (gathers && plaza_gltf_ok(&self->gltf)) join_zone(self, &node, &own, first);
}

/* The default scene, else the first, else every node. */
static void read_scene(reading *self, uint32_t count) {
    const heritage top = {.transform = transform_identity(), .zone_node = PLAZA_GLTF_NONE};
    plaza_json scenes = plaza_json_optional(&self->gltf.root, "scenes"),
               chosen = plaza_json_optional(&self->gltf.root, "scene");
    plaza_json scene = chosen.value ? plaza_gltf_follow(&chosen, &scenes) : plaza_json_element(&scenes, 0);
    plaza_json roots = plaza_json_optional(&scene, "nodes");
    for (size_t i = 0; i < plaza_json_length(&roots); i++) {
        plaza_json reference = plaza_json_element(&roots, i);
        uint32_t root = plaza_gltf_index(&reference, &self->gltf.nodes);
        if (root == PLAZA_GLTF_NONE) return;
        if (self->parents[root] != PLAZA_GLTF_NONE) {
            plaza_json_fail(&reference, "nodes[%u] cannot be a root: it is a child, or is listed twice", root);
        }
        self->parents[root] = root;
        read_node(self, root, &top);
    }
    for (uint32_t i = 0; !scene.value && i < count; i++) {
        if (self->parents[i] == PLAZA_GLTF_NONE) read_node(self, i, &top);
    }
}

plaza_status plaza_model_read(plaza_model *model, plaza_park *park, const plaza_files *files, const char *path,
                              plaza_error *error) {
    *model = (plaza_model){0};
    reading self = {.model = model};
    plaza_gltf_open(&self.gltf, files, path, error);
    plaza_geometry_init(&self.geometry, &self.gltf, park);
    uint32_t count = (uint32_t)plaza_json_length(&self.gltf.nodes);
    self.parents = plaza_gltf_parents(&self.gltf);
    self.zone_nodes = plaza_alloc(NULL, count, sizeof *self.zone_nodes);
    if (self.parents && self.zone_nodes) {
        for (uint32_t i = 0; i < count; i++) {
            plaza_json node = plaza_json_element(&self.gltf.nodes, i);
            self.has_marked_solids |= marks_solid(&node);
            self.zone_nodes[i] = PLAZA_GLTF_NONE;
        }
        read_scene(&self, count);
    } else {
        plaza_json_fail_with(&self.gltf.nodes, PLAZA_ERR_MEMORY, "out of memory");
    }
    free(self.parents);
    free(self.zone_nodes);
    plaza_geometry_release(&self.geometry);
    return plaza_gltf_close(&self.gltf);
}

void plaza_model_release(plaza_model *model) {
    free(model->parts);
}

plaza_status plaza_model_place(const plaza_model *model, plaza_park *park, const plaza_fixture_spec *instance,
                               plaza_error *error) {
    for (uint32_t i = 0; i < model->count; i++) {
        const plaza_model_part *part = &model->parts[i];
        plaza_fixture_spec spec = *instance;
        char text[2 * sizeof spec.name];
        snprintf(text, sizeof text, "%s%s%s", instance->name, *instance->name && *part->spec.name ? "/" : "",
                 part->spec.name);
        plaza_text_copy(spec.name, sizeof spec.name, text);
        spec.kind = part->spec.kind;
        spec.shape = part->spec.shape;
        spec.transform = transform_compose(&instance->transform, &part->spec.transform);
        plaza_spawn spawn = {spec.transform.position, atan2f(spec.transform.z.x, spec.transform.z.z),
                             .node = part->node + 1};
        plaza_status status =
            spec.kind ? plaza_park_add_fixture(park, &spec, error) : plaza_park_add_spawn(park, spawn, error);
        if (status == PLAZA_OK) continue;
        snprintf(text, sizeof text, "nodes[%u]", part->node);
        plaza_error_prefix(error, text);
        return status;
    }
    return PLAZA_OK;
}
