#include "sim/gltf/physics.h"

#include <string.h>

#include "sim/base/alloc.h"
#include "sim/gltf/extensions.h"
#include "sim/gltf/shapes.h"

typedef struct reading {
    plaza_geometry *geometry;
    const plaza_shape_sink *sink;
    plaza_json root_extensions;
    uint32_t collider_kind;
    plaza_physics found;
} reading;

/* The member with the first of these keys that the object has. The drafts have renamed many. */
#define FIRST_OF(object, ...) first_of(object, (const char *const[]){__VA_ARGS__, NULL})

static plaza_json first_of(const plaza_json *object, const char *const *keys) {
    const char *const *key = keys;
    while (*key && !json_object_get(object->value, *key)) key++;
    return plaza_json_optional(object, *key ? *key : *keys);
}

/* OMI writes -1 for none. */
static bool is_given(const plaza_json *reference) {
    return plaza_json_number(reference, -1, UINT32_MAX, -1) >= 0;
}

static bool is_set(const plaza_json *object, const char *key) {
    plaza_json flag = plaza_json_optional(object, key);
    return plaza_json_bool(&flag, false);
}

json_t *plaza_physics_entry(const json_t *list, const json_t *index) {
    double place = json_is_number(index) ? json_number_value(index) : -1;
    return place >= 0 && place < (double)json_array_size(list) ? json_array_get(list, (size_t)place) : NULL;
}

/* An entry of a list in one of the file's top-level extensions. */
static json_t *look_up(const reading *self, const char *extension, const char *list, const json_t *index) {
    return plaza_physics_entry(json_object_get(json_object_get(self->root_extensions.value, extension), list), index);
}

static void add_shape(const reading *self, uint32_t kind, const plaza_json *shape, plaza_dialect dialect, bool convex) {
    if (!self->sink) return;
    /* A zone needs an inside. */
    plaza_shape_run run = plaza_read_shape(self->geometry, shape, dialect, convex || kind == PLAZA_FIXTURE_ZONE);
    self->sink->add(self->sink->context, kind, run);
}

/* What a collider, a trigger and a body have in common since KHR's and OMI's extensions were aligned. */
static void read_details(reading *self, const plaza_json *body, const plaza_json *collider, const plaza_json *trigger) {
    plaza_physics *found = &self->found;
    plaza_json members = plaza_json_optional(trigger, "nodes");
    found->is_collider |= plaza_json_is_object(collider);
    found->is_trigger |= plaza_json_is_object(trigger);
    found->has_filter = json_object_get(collider->value, "collisionFilter") != NULL;
    found->filter = look_up(self, body->key, "collisionFilters", json_object_get(collider->value, "collisionFilter"));
    found->material = look_up(self, body->key, "physicsMaterials", json_object_get(collider->value, "physicsMaterial"));
    found->members = members.value;
    for (size_t i = 0; i < plaza_json_length(&members); i++) {
        plaza_json member = plaza_json_element(&members, i);
        plaza_gltf_index(&member, &self->geometry->gltf->nodes);
    }
}

/* ---- KHR_physics_rigid_bodies */

static void add_meshes_of(const reading *self, uint32_t kind, uint32_t node, bool convex) {
    plaza_placed_meshes meshes = {0};
    plaza_geometry_collect(self->geometry, node, &meshes);
    if (convex && meshes.count > 1) {
        self->sink->add(self->sink->context, kind, plaza_geometry_wrap(self->geometry, node, &meshes));
    }
    for (uint32_t i = 0; !(convex && meshes.count > 1) && i < meshes.count; i++) {
        const struct plaza_placed_mesh *placed = &meshes.list[i];
        plaza_shape_run run =
            plaza_geometry_fit(self->geometry, placed->mesh, convex ? PLAZA_FIT_HULL : PLAZA_FIT_TRIANGLES);
        run.transform = placed->transform;
        self->sink->add(self->sink->context, kind, run);
    }
    plaza_free(NULL, meshes.list);
}

/* Returns whether the collider or trigger has any geometry. */
static bool read_khr_geometry(reading *self, const plaza_json *owner, uint32_t kind) {
    const plaza_gltf *gltf = self->geometry->gltf;
    plaza_json nested = plaza_json_optional(owner, "geometry");
    const plaza_json *geometry = json_is_object(nested.value) ? &nested : owner;
    plaza_json shape = FIRST_OF(geometry, "shape", "collider", "geometry");
    plaza_json node = plaza_json_optional(geometry, "node"), mesh = plaza_json_optional(geometry, "mesh");
    bool convex = is_set(geometry, "convexHull") || kind == PLAZA_FIXTURE_ZONE;
    if (shape.value) {
        plaza_json library = FIRST_OF(&self->root_extensions, "KHR_implicit_shapes", "KHR_collision_shapes",
                                      "KHR_geometry", "MSFT_collision_primitives");
        plaza_json list = FIRST_OF(&library, "shapes", "geometries", "colliders");
        plaza_json entry = plaza_gltf_follow(&shape, &list);
        add_shape(self, kind, &entry, PLAZA_KHR, convex);
    } else if (node.value) {
        uint32_t source = plaza_gltf_index(&node, &gltf->nodes);
        if (kind == PLAZA_FIXTURE_ZONE) self->found.trigger_source = source;
        if (self->sink) add_meshes_of(self, kind, source, convex);
    } else if (mesh.value && self->sink) {
        self->sink->add(self->sink->context, kind,
                        plaza_geometry_fit(self->geometry, plaza_gltf_index(&mesh, &gltf->meshes),
                                           convex ? PLAZA_FIT_HULL : PLAZA_FIT_TRIANGLES));
    }
    return shape.value || node.value || mesh.value;
}

static void read_khr(reading *self, const plaza_json *body) {
    plaza_json collider = plaza_json_optional(body, "collider"), trigger = plaza_json_optional(body, "trigger");
    plaza_physics *found = &self->found;
    if (json_is_number(collider.value)) collider = *body; /* The first draft has no object for the collider. */
    read_details(self, body, &collider, &trigger);
    read_khr_geometry(self, &collider, self->collider_kind);
    found->is_compound = !read_khr_geometry(self, &trigger, PLAZA_FIXTURE_ZONE) && trigger.value;
    found->motion = FIRST_OF(body, "motion", "rigidMotion", "rigidBody").value;
    found->joint = json_object_get(body->value, "joint");
    found->joint_library = json_object_get(self->root_extensions.value, body->key);
}

/* ---- OMI */

static void add_omi_shape(const reading *self, uint32_t kind, const plaza_json *reference) {
    plaza_json library = plaza_json_optional(&self->root_extensions, "OMI_physics_shape");
    plaza_json list = plaza_json_optional(&library, "shapes"), entry = plaza_gltf_follow(reference, &list);
    add_shape(self, kind, &entry, PLAZA_OMI, false);
}

static bool has_type(const json_t *object, const char *type) {
    const char *own = json_string_value(json_object_get(object, "type"));
    return own && strcmp(own, type) == 0;
}

/* An earlier draft has the body's type and its motion in the extension itself, and shapes in a second one. */
static void read_omi_body(reading *self, const plaza_json *body) {
    plaza_json collider = plaza_json_optional(body, "collider"), trigger = plaza_json_optional(body, "trigger");
    plaza_json solid = plaza_json_optional(&collider, "shape"), zone = plaza_json_optional(&trigger, "shape");
    plaza_physics *found = &self->found;
    read_details(self, body, &collider, &trigger);
    if (is_given(&solid)) add_omi_shape(self, self->collider_kind, &solid);
    if (is_given(&zone)) add_omi_shape(self, PLAZA_FIXTURE_ZONE, &zone);
    found->is_compound = has_type(body->value, "trigger") || (trigger.value && !is_given(&zone));
    found->has_trigger_shapes = found->is_compound;
    found->is_trigger |= found->is_compound;
    json_t *motion = json_object_get(body->value, "type") ? body->value : json_object_get(body->value, "motion");
    found->is_static = has_type(motion, "static");
    if (!motion || found->is_static || has_type(motion, "trigger")) return;
    found->motion = motion;
    found->is_omi_motion = true;
}

/* OMI_collider, or the draft of OMI_physics_shape that followed it. The shape is in a list, or in the node itself. */
static void read_omi_collider(reading *self, const plaza_json *collider) {
    plaza_json library = plaza_json_optional(&self->root_extensions, collider->key);
    plaza_json list = FIRST_OF(&library, "colliders", "shapes"), reference = FIRST_OF(collider, "collider", "shape");
    if (!is_given(&reference) && !json_object_get(collider->value, "type")) return;
    plaza_json shape = is_given(&reference) ? plaza_gltf_follow(&reference, &list) : *collider;
    bool is_trigger = self->found.has_trigger_shapes || is_set(&shape, "isTrigger");
    self->found.is_trigger |= is_trigger;
    self->found.is_collider |= !is_trigger;
    if (has_type(shape.value, "compound")) { /* Its children have the shapes. */
        self->found.is_compound = self->found.has_trigger_shapes = is_trigger;
        return;
    }
    bool is_first_draft = !is_given(&reference) && strcmp(collider->key, "OMI_collider") == 0;
    add_shape(self, is_trigger ? PLAZA_FIXTURE_ZONE : self->collider_kind, &shape,
              is_first_draft ? PLAZA_FIRST_OMI_COLLIDER : PLAZA_OMI_COLLIDER, false);
}

plaza_physics plaza_read_physics(plaza_geometry *geometry, const plaza_json *node, bool has_trigger_shapes,
                                 const plaza_shape_sink *sink) {
    reading self = {geometry, sink, plaza_json_optional(&geometry->gltf->root, "extensions"),
                    sink && sink->wants_zones ? PLAZA_FIXTURE_ZONE : PLAZA_FIXTURE_SOLID,
                    .found = {.has_trigger_shapes = has_trigger_shapes, .trigger_source = PLAZA_GLTF_NONE}};
    plaza_json extensions, body = plaza_gltf_extension(node, &extensions, "OMI_physics_body");
    if (!extensions.value) return self.found;
    plaza_json khr = FIRST_OF(&extensions, "KHR_physics_rigid_bodies", "KHR_rigid_bodies", "MSFT_rigid_bodies");
    plaza_json collider = FIRST_OF(&extensions, "OMI_collider", "OMI_physics_shape");
    /* An exporter may write both KHR's and OMI's extensions, and then each shape would be there twice. */
    if (plaza_json_is_object(&khr)) {
        read_khr(&self, &khr);
        if (self.found.is_collider || self.found.is_trigger) return self.found;
    }
    if (plaza_json_is_object(&body)) read_omi_body(&self, &body);
    if (plaza_json_is_object(&collider)) read_omi_collider(&self, &collider);
    json_t *joint = json_object_get(extensions.value, "OMI_physics_joint");
    if (joint) {
        self.found.joint = joint;
        self.found.joint_library = json_object_get(self.root_extensions.value, "OMI_physics_joint");
    }
    return self.found;
}
