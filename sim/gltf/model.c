#include "sim/gltf/model.h"

#include <stdlib.h>

#include "sim/base/alloc.h"
#include "sim/base/text.h"
#include "sim/gltf/extensions.h"
#include "sim/gltf/joints.h"
#include "sim/gltf/markup.h"
#include "sim/gltf/motion.h"
#include "sim/gltf/nodes.h"
#include "sim/gltf/parts.h"
#include "sim/gltf/physics.h"
#include "sim/gltf/report.h"
#include "sim/gltf/surfaces.h"

typedef struct reading {
    plaza_gltf gltf;
    plaza_buffers buffers;
    plaza_geometry geometry;
    plaza_import_report report;
    plaza_model *model;
    bool has_marked_solids; /* If set, unmarked meshes are only decoration. */
    bool has_joints;
    plaza_surfaces surfaces;
    plaza_attachment *attachments; /* For each node, if the file has joints. */
    uint32_t *parents;
    struct node_notes {
        uint32_t zone_node; /* The compound trigger that lists this node, counted from 1. */
        bool is_root, is_in_scene, is_trigger_source;
    } * notes;
} reading;

/* A node, with what it hands down to its children. */
typedef struct visit {
    reading *reader;
    plaza_json node;
    plaza_model_part part; /* The template for the node's parts. */
    plaza_role role;
    bool has_trigger_shapes;
} visit;

static uint32_t child_of(const reading *self, const plaza_json *children, size_t place) {
    plaza_json reference = plaza_json_element(children, place);
    return plaza_gltf_index(&reference, &self->gltf.nodes);
}

/* Godot keeps a helper's children. A child without a name is the helper's own mesh, as gltfpack moves it. */
static plaza_role inherit_role(plaza_role parents, const plaza_markup *markup) {
    if (parents == PLAZA_ROLE_NOT_IMPORTED) return parents;
    return markup->role || (parents == PLAZA_ROLE_HELPER && *markup->id) ? markup->role : parents;
}

/* ---- Looking over the scene first */

static void scan(reading *self, uint32_t index, plaza_role role, bool has_trigger_shapes) {
    if (!plaza_gltf_ok(&self->gltf)) return;
    plaza_json node = plaza_json_element(&self->gltf.nodes, index), children = plaza_json_optional(&node, "children");
    plaza_markup markup = plaza_read_markup(&self->gltf, &node);
    self->notes[index].is_in_scene = true;
    role = inherit_role(role, &markup);
    if (role != PLAZA_ROLE_NOT_IMPORTED) {
        plaza_physics physics = plaza_read_physics(&self->geometry, &node, has_trigger_shapes, NULL);
        if (!plaza_gltf_ok(&self->gltf)) return;
        has_trigger_shapes = physics.has_trigger_shapes;
        self->has_joints |= physics.joint != NULL;
        if (physics.is_trigger) role = PLAZA_ROLE_SHOWS_TRIGGER;
        bool has_geometry = markup.is_cube || json_object_get(node.value, "mesh");
        self->has_marked_solids |= (physics.is_collider && markup.role != PLAZA_ROLE_TRIGGER) ||
                                   (has_geometry && (role ? role : markup.mesh_role) >= PLAZA_ROLE_MESH);
        if (physics.trigger_source != PLAZA_GLTF_NONE) self->notes[physics.trigger_source].is_trigger_source = true;
        for (size_t i = 0; physics.is_compound && i < json_array_size(physics.members); i++) {
            self->notes[(size_t)json_number_value(json_array_get(physics.members, i))].zone_node = index + 1;
        }
    }
    for (size_t i = 0; i < plaza_json_length(&children); i++) {
        scan(self, child_of(self, &children, i), role, has_trigger_shapes);
    }
}

/* ---- One node */

static void record(const visit *at, plaza_finding finding) {
    plaza_import_report_count(&at->reader->report, finding, at->part.spec.name, at->part.node);
}

static void add_parts(const visit *at, uint32_t kind, plaza_shape_run run, plaza_finding finding) {
    plaza_model_part like = at->part;
    like.spec.kind = kind;
    if (kind != PLAZA_FIXTURE_ZONE) like.zone_node = PLAZA_GLTF_NONE;
    record(at, plaza_parts_add(at->reader->model, &at->reader->geometry, &at->node, &like, run) ? finding
                                                                                                : PLAZA_FINDING_EMPTY);
}

static void add_physics_shape(void *at, uint32_t kind, plaza_shape_run run) {
    add_parts(at, kind, run, kind == PLAZA_FIXTURE_ZONE ? PLAZA_FINDING_TRIGGER : PLAZA_FINDING_COLLIDER);
}

static void add_spawn(visit at, bool is_hint) {
    at.part.is_hint = is_hint;
    add_parts(&at, 0, plaza_run_of(PLAZA_UNIT_BOX, 1), PLAZA_FINDING_SPAWN_POINT);
}

static plaza_finding judge_mesh(const visit *at) {
    switch (at->role) {
    case PLAZA_UNMARKED: return at->reader->has_marked_solids ? PLAZA_FINDING_UNMARKED_MESH : PLAZA_FINDING_PLAIN_SOLID;
    case PLAZA_ROLE_NOT_IMPORTED:
    case PLAZA_ROLE_HELPER: return PLAZA_FINDING_LEFT_OUT;
    case PLAZA_ROLE_DECORATION: return PLAZA_FINDING_MARKED_DECORATION;
    case PLAZA_ROLE_SHOWS_TRIGGER:
    case PLAZA_ROLE_SPAWN: return PLAZA_FINDING_MARKER;
    case PLAZA_ROLE_TRIGGER: return PLAZA_FINDING_MARKED_ZONE;
    default: return PLAZA_FINDING_MARKED_SOLID;
    }
}

static void add_mesh(const visit *at, bool is_cube) {
    static const plaza_fit fits[] = {[PLAZA_ROLE_TRIGGER] = PLAZA_FIT_HULL,
                                     [PLAZA_ROLE_BODY] = PLAZA_FIT_HULL,
                                     [PLAZA_ROLE_HULL] = PLAZA_FIT_HULL,
                                     [PLAZA_ROLE_BOX] = PLAZA_FIT_BOX};
    plaza_json reference = plaza_json_optional(&at->node, "mesh");
    uint32_t mesh = plaza_gltf_index(&reference, &at->reader->gltf.meshes);
    if (mesh == PLAZA_GLTF_NONE && !is_cube) return;
    plaza_finding finding = judge_mesh(at);
    if (finding != PLAZA_FINDING_PLAIN_SOLID && at->role < PLAZA_ROLE_TRIGGER) {
        record(at, finding);
        return;
    }
    add_parts(at, at->role == PLAZA_ROLE_TRIGGER ? PLAZA_FIXTURE_ZONE : PLAZA_FIXTURE_SOLID,
              is_cube ? plaza_unit_run(PLAZA_UNIT_BOX, vec3(0, 0, 0), vec3_splat(2))
                      : plaza_geometry_fit(&at->reader->geometry, mesh, fits[at->role]),
              finding);
}

static plaza_source source_of(const visit *at) {
    plaza_source source = {.node = at->part.node + 1};
    memcpy(source.name, at->part.spec.name, sizeof source.name);
    return source;
}

static void add_body(visit *at, const plaza_physics *physics) {
    plaza_model *model = at->reader->model;
    record(at, PLAZA_FINDING_MOTION);
    at->part.body = 0;
    if (model->body_count == PLAZA_PARK_MAX_BODIES) {
        model->excess_bodies++;
        return;
    }
    plaza_model_body *bodies =
        plaza_reserve(NULL, model->bodies, &model->body_capacity, (size_t)model->body_count + 1, sizeof *bodies);
    if (!bodies) {
        plaza_json_fail_with(&at->node, PLAZA_ERR_MEMORY, "out of memory");
        return;
    }
    model->bodies = bodies;
    plaza_model_body *made = &bodies[model->body_count++];
    *made = (plaza_model_body){plaza_park_usual_body(), at->part.spec.transform};
    made->body.source = source_of(at);
    plaza_read_motion(physics, &made->body);
    at->part.body = model->body_count;
}

/* The joint's other node may come later, so read_joints completes it. */
static void add_joint(const visit *at) {
    plaza_model *model = at->reader->model;
    record(at, PLAZA_FINDING_JOINT);
    if (model->joint_count == PLAZA_PARK_MAX_JOINTS) {
        model->excess_joints++;
        return;
    }
    plaza_model_joint *joints =
        plaza_reserve(NULL, model->joints, &model->joint_capacity, (size_t)model->joint_count + 1, sizeof *joints);
    if (!joints) {
        plaza_json_fail_with(&at->node, PLAZA_ERR_MEMORY, "out of memory");
        return;
    }
    model->joints = joints;
    joints[model->joint_count].joint = plaza_park_usual_joint();
    joints[model->joint_count++].joint.source = source_of(at);
}

static void read_physics(visit *at, const plaza_physics *physics, bool is_rigid) {
    reading *self = at->reader;
    if (physics->is_static) at->part.body = 0;
    if (physics->motion || is_rigid) add_body(at, physics);
    if (physics->joint) add_joint(at);
    if (physics->has_filter) record(at, PLAZA_FINDING_FILTER);
    if (!plaza_read_surface(&self->surfaces, &at->node, physics, &at->part.surface)) {
        record(at, PLAZA_FINDING_ODD_SURFACE);
    }
    if (at->part.surface.layer) record(at, PLAZA_FINDING_BODY_FILTER);
    if (self->attachments) {
        self->attachments[at->part.node] = (plaza_attachment){at->part.spec.transform, at->part.body, true};
    }
}

/* Returns whether the node gathers the triggers below it into one zone. */
static bool read_contents(visit *at, const plaza_markup *markup) {
    reading *self = at->reader;
    const struct node_notes *notes = &self->notes[at->part.node];
    plaza_physics physics = plaza_read_physics(&self->geometry, &at->node, at->has_trigger_shapes, NULL);
    bool gathers = physics.is_compound || markup->role == PLAZA_ROLE_TRIGGER;
    if (notes->zone_node) at->part.zone_node = notes->zone_node - 1;
    if (gathers && !physics.members) at->part.zone_node = at->part.node;
    if (physics.is_trigger || notes->is_trigger_source || plaza_is_trigger_volume(&at->node)) {
        at->role = PLAZA_ROLE_SHOWS_TRIGGER;
    }
    read_physics(at, &physics, markup->role == PLAZA_ROLE_BODY);
    plaza_read_physics(&self->geometry, &at->node, at->has_trigger_shapes,
                       &(plaza_shape_sink){at, add_physics_shape, markup->role == PLAZA_ROLE_TRIGGER});
    at->has_trigger_shapes = physics.has_trigger_shapes;

    if (markup->role == PLAZA_ROLE_SPAWN || plaza_is_spawn_point(&at->node)) {
        add_spawn(*at, markup->role != PLAZA_ROLE_SPAWN);
    }
    visit looks = *at;
    if (looks.role == PLAZA_UNMARKED) looks.role = markup->mesh_role;
    if (!physics.is_collider) add_mesh(&looks, markup->is_cube);
    return gathers;
}

static void read_node(const visit *parent, uint32_t index) {
    reading *self = parent->reader;
    if (!plaza_gltf_ok(&self->gltf)) return;
    visit at = *parent;
    at.node = plaza_json_element(&self->gltf.nodes, index);
    plaza_transform local = plaza_gltf_transform(&at.node);
    plaza_markup markup = plaza_read_markup(&self->gltf, &at.node);
    at.part.node = index;
    at.part.spec.transform = transform_compose(&parent->part.spec.transform, &local);
    if (*markup.id) plaza_text_copy(at.part.spec.name, sizeof at.part.spec.name, markup.id);
    at.role = inherit_role(at.role, &markup);
    if (at.role == PLAZA_ROLE_NOT_IMPORTED) {
        record(&at, PLAZA_FINDING_LEFT_OUT);
        return;
    }

    uint32_t first = self->model->count;
    bool gathers = read_contents(&at, &markup);
    plaza_json children = plaza_json_optional(&at.node, "children");
    for (size_t i = 0; i < plaza_json_length(&children); i++) read_node(&at, child_of(self, &children, i));
    at.part.spec.kind = PLAZA_FIXTURE_ZONE;
    if (!gathers || !plaza_gltf_ok(&self->gltf)) return;
    plaza_parts_join_zone(self->model, &self->geometry, &at.node, &at.part, first);
    for (uint32_t i = first; i < self->model->count; i++) {
        const plaza_model_part *part = &self->model->parts[i];
        if (part->zone_node != index) continue;
        plaza_import_report_count(&self->report, PLAZA_FINDING_SPLIT_TRIGGER, part->spec.name, part->node);
    }
}

/* ---- The file */

/* Lists the root nodes of the default scene, else of the first, else every node that is no child. Returns how many
 * there are. */
static uint32_t list_roots(reading *self, uint32_t node_count, uint32_t *roots) {
    plaza_json scenes = plaza_json_optional(&self->gltf.root, "scenes"),
               chosen = plaza_json_optional(&self->gltf.root, "scene");
    plaza_json scene = chosen.value ? plaza_gltf_follow(&chosen, &scenes) : plaza_json_element(&scenes, 0);
    plaza_json listed = plaza_json_optional(&scene, "nodes");
    uint32_t count = 0;
    for (size_t i = 0; i < plaza_json_length(&listed); i++) {
        plaza_json reference = plaza_json_element(&listed, i);
        uint32_t root = plaza_gltf_index(&reference, &self->gltf.nodes);
        if (root == PLAZA_GLTF_NONE) return 0;
        if (self->parents[root] != PLAZA_GLTF_NONE || self->notes[root].is_root) {
            plaza_json_fail(&reference, "nodes[%u] cannot be a root: it is a child, or is listed twice", root);
            return 0;
        }
        self->notes[root].is_root = true;
        roots[count++] = root;
    }
    for (uint32_t i = 0; !scene.value && i < node_count; i++) {
        if (self->parents[i] == PLAZA_GLTF_NONE) roots[count++] = i;
    }
    return count;
}

static void report_the_rest(reading *self, uint32_t node_count) {
    for (uint32_t i = 0; i < node_count; i++) {
        const json_t *node = json_array_get(self->gltf.nodes.value, i);
        const char *name = json_string_value(json_object_get(node, "name"));
        if (self->notes[i].is_in_scene || !json_object_get(node, "mesh")) continue;
        plaza_import_report_count(&self->report, PLAZA_FINDING_OUTSIDE_SCENE, name ? name : "", i);
    }
    const json_t *used = json_object_get(self->gltf.root.value, "extensionsUsed");
    for (size_t i = 0; i < json_array_size(used); i++) {
        const char *name = json_string_value(json_array_get(used, i));
        if (name && plaza_gltf_is_unknown_extension(name)) {
            plaza_import_report_count(&self->report, PLAZA_FINDING_UNKNOWN_EXTENSION, name, 0);
        }
    }
}

static void read_joints(reading *self, uint32_t node_count) {
    for (uint32_t i = 0; i < self->model->joint_count && plaza_gltf_ok(&self->gltf); i++) {
        plaza_model_joint *joint = &self->model->joints[i];
        plaza_json node = plaza_json_element(&self->gltf.nodes, joint->joint.source.node - 1);
        plaza_physics physics = plaza_read_physics(&self->geometry, &node, false, NULL);
        plaza_read_joint(&physics, self->attachments, node_count, joint);
    }
}

static void read_scene(reading *self) {
    uint32_t node_count = (uint32_t)plaza_json_length(&self->gltf.nodes);
    uint32_t *roots = plaza_alloc(NULL, node_count, sizeof *roots);
    self->parents = plaza_gltf_parents(&self->gltf);
    self->notes = plaza_alloc(NULL, node_count, sizeof *self->notes);
    if (roots && self->parents && self->notes) {
        const visit top = {self, .part = {.spec.transform = transform_identity(), .zone_node = PLAZA_GLTF_NONE}};
        uint32_t count = list_roots(self, node_count, roots);
        for (uint32_t i = 0; i < count; i++) scan(self, roots[i], PLAZA_UNMARKED, false);
        if (self->has_joints) self->attachments = plaza_alloc(NULL, node_count, sizeof *self->attachments);
        if (self->has_joints && !self->attachments) {
            plaza_json_fail_with(&self->gltf.nodes, PLAZA_ERR_MEMORY, "out of memory");
        }
        for (uint32_t i = 0; i < count; i++) read_node(&top, roots[i]);
        read_joints(self, node_count);
        report_the_rest(self, node_count);
    } else {
        plaza_json_fail_with(&self->gltf.nodes, PLAZA_ERR_MEMORY, "out of memory");
    }
    free(roots);
    free(self->parents);
    free(self->notes);
    free(self->attachments);
}

plaza_status plaza_model_read(plaza_model *model, plaza_park *park, const plaza_files *files, const char *path,
                              plaza_error *error) {
    *model = (plaza_model){0};
    plaza_bytes file;
    plaza_status status = files->read(files->context, path, NULL, &file, error);
    if (status != PLAZA_OK) return status;
    reading self = {.model = model, .surfaces.park = park};
    plaza_gltf_open(&self.gltf, file.data, file.size, error);
    plaza_gltf_check_support(&self.gltf.root);
    plaza_buffers_load(&self.buffers, &self.gltf, files, path);
    plaza_geometry_init(&self.geometry, &self.buffers, park);
    read_scene(&self);
    if (plaza_gltf_ok(&self.gltf) && model->count) plaza_parts_spread_planes(model, park);
    plaza_import_report_write(&self.report, path, park);
    plaza_surfaces_release(&self.surfaces);
    plaza_geometry_release(&self.geometry);
    plaza_buffers_release(&self.buffers);
    free(file.data);
    return plaza_json_close(&self.gltf.document);
}

void plaza_model_release(plaza_model *model) {
    free(model->parts);
    free(model->bodies);
    free(model->joints);
}
