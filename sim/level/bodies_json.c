#include "sim/level/bodies_json.h"

#include "sim/base/alloc.h"
#include "sim/level/values_json.h"

#define BODY_KEYS                                                                                                      \
    "name", PLAZA_TURN_KEYS, "shapes", "type", "material", "mass", "density", "center_of_mass", "velocity",            \
        "spin_degrees", "linear_damping", "angular_damping", "gravity_scale", "asleep"

static void read_type(const plaza_json *node, plaza_park_body *body) {
    static const char *const dynamic_keys[] = {
        "mass", "density", "center_of_mass", "linear_damping", "angular_damping", "gravity_scale", "asleep"};
    plaza_json type = plaza_json_optional(node, "type");
    const char *name = plaza_json_string(&type, "dynamic");
    body->is_kinematic = strcmp(name, "kinematic") == 0;
    if (!body->is_kinematic && strcmp(name, "dynamic") != 0) plaza_json_fail(&type, "must be dynamic or kinematic");
    for (size_t i = 0; body->is_kinematic && i < PLAZA_COUNT(dynamic_keys); i++) {
        plaza_json member = plaza_json_optional(node, dynamic_keys[i]);
        if (member.value) plaza_json_fail(&member, "only a dynamic body has this key");
    }
}

static void read_mass(const plaza_json *node, plaza_park_body *body) {
    plaza_json density = plaza_json_optional(node, "density"), center = plaza_json_optional(node, "center_of_mass");
    body->mass = plaza_json_float(node, "mass", 1e-5, 1e9, 0);
    body->density = (float)plaza_json_number(&density, 1e-3, 1e9, body->density);
    if (density.value && body->mass > 0) plaza_json_fail(&density, "a body has a mass or a density, but not both");
    body->center = plaza_read_point(&center);
    body->has_center = center.value != NULL;
}

static void read_motion(const plaza_json *node, const plaza_transform *frame, plaza_park_body *body) {
    enum { MOST_SPEED = 500, MOST_DEGREES = 36000, MOST_DAMPING = 1000000 };
    plaza_json velocity = plaza_json_optional(node, "velocity"), spin = plaza_json_optional(node, "spin_degrees");
    const plaza_vec3 none = {0};
    body->velocity = transform_vector(frame, plaza_json_vec3(&velocity, -MOST_SPEED, MOST_SPEED, none));
    body->spin =
        vec3_scale(transform_vector(frame, plaza_json_vec3(&spin, -MOST_DEGREES, MOST_DEGREES, none)), PLAZA_PI / 180);
    body->linear_damping = plaza_json_float(node, "linear_damping", 0, MOST_DAMPING, body->linear_damping);
    body->angular_damping = plaza_json_float(node, "angular_damping", 0, MOST_DAMPING, body->angular_damping);
    body->gravity_scale = plaza_json_float(node, "gravity_scale", -100, 100, body->gravity_scale);
    body->is_asleep = plaza_read_switch(node, "asleep");
    if (body->is_asleep && !(vec3_equal(body->velocity, none) && vec3_equal(body->spin, none))) {
        plaza_json_fail(node, "a body that is asleep has no velocity and no spin");
    }
}

/* Adds a shape to the newest body. `solid` has the shape, and the body's own transform. */
static void add_part(plaza_park *park, const plaza_json *node, plaza_fixture_spec solid, plaza_transform within) {
    solid.transform = transform_compose(&solid.transform, &within);
    plaza_error cause;
    plaza_status status = plaza_park_add_fixture(park, &solid, &cause);
    if (status == PLAZA_OK) status = plaza_park_add_body_part(park, park->physics.body_count, &within, false, &cause);
    if (status != PLAZA_OK) plaza_json_fail_with(node, status, cause.message);
}

static void read_shapes(plaza_park *park, const plaza_json *list, plaza_fixture_spec solid) {
    static const char *const keys[] = {PLAZA_TURN_KEYS, NULL};
    if (plaza_json_length(list) == 0) plaza_json_fail(list, "a body needs at least one shape");
    for (size_t i = 0; i < plaza_json_length(list) && list->document->status == PLAZA_OK; i++) {
        plaza_json node = plaza_json_element(list, i), center = plaza_json_optional(&node, "center");
        plaza_vec3 scale = plaza_read_unit_shape(park, &node, keys, &solid.shape);
        add_part(park, &node, solid, plaza_read_placing(&node, &center, scale));
    }
}

static void read_body(plaza_park *park, const plaza_material_names *materials, const plaza_json *node,
                      const plaza_fixture_spec *frame) {
    static const char *const keys[] = {BODY_KEYS, NULL};
    plaza_json shapes = plaza_json_optional(node, "shapes"), name = plaza_json_optional(node, "name");
    plaza_fixture_spec solid = *frame;
    plaza_vec3 scale = vec3_splat(1);
    if (shapes.value) {
        PLAZA_JSON_KEYS(node, "center", BODY_KEYS);
    } else {
        scale = plaza_read_unit_shape(park, node, keys, &solid.shape);
    }
    plaza_json center = plaza_json_required(node, "center");
    plaza_transform local = plaza_read_placing(node, &center, vec3_splat(1));
    solid.kind = PLAZA_FIXTURE_SOLID;
    solid.transform = transform_compose(&frame->transform, &local);
    plaza_read_name(&name, "", solid.name);

    plaza_park_body body = plaza_park_usual_body();
    body.source = (plaza_source){.venue = frame->venue, .index = (uint32_t)node->index};
    memcpy(body.source.name, solid.name, sizeof solid.name);
    body.position = solid.transform.position;
    body.rotation = quat_from_axes(solid.transform.x, solid.transform.y, solid.transform.z);
    body.surface.material = plaza_read_material_name(materials, node, "material");
    read_type(node, &body);
    read_mass(node, &body);
    read_motion(node, &frame->transform, &body);
    plaza_error cause;
    plaza_status status = plaza_park_add_body(park, &body, &cause);
    if (status != PLAZA_OK) {
        plaza_json_fail_with(node, status, cause.message);
    } else if (shapes.value) {
        read_shapes(park, &shapes, solid);
    } else {
        add_part(park, node, solid, transform_scaling(vec3(0, 0, 0), scale));
    }
}

void plaza_read_bodies(plaza_park *park, const plaza_material_names *materials, const plaza_json *owner,
                       const plaza_fixture_spec *frame) {
    plaza_json list = plaza_json_optional(owner, "bodies");
    for (size_t i = 0; i < plaza_json_length(&list) && owner->document->status == PLAZA_OK; i++) {
        plaza_json node = plaza_json_element(&list, i);
        read_body(park, materials, &node, frame);
    }
}
