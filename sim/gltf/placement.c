#include "sim/gltf/placement.h"

#include <stdio.h>

#include "sim/base/text.h"
#include "sim/gltf/aside.h"

typedef struct placing {
    const plaza_model *model;
    plaza_park *park;
    const plaza_fixture_spec *instance;
    uint32_t bodies_before; /* How many the park had. */
} placing;

static void write_name(const placing *self, const char *own, char name[PLAZA_PARK_NAME_MAX + 1]) {
    const char *outer = self->instance->name;
    char text[2 * (PLAZA_PARK_NAME_MAX + 1)];
    snprintf(text, sizeof text, "%s%s%s", outer, *outer && *own ? "/" : "", own);
    plaza_text_copy(name, PLAZA_PARK_NAME_MAX + 1, text);
}

/* The park's number for one of the model's bodies, or 0 if the park had no room for it. */
static uint32_t body_number(const placing *self, uint32_t own) {
    return own && self->bodies_before + own <= self->park->physics.body_count ? self->bodies_before + own : 0;
}

/* ---- Bodies and joints have rotations where nodes have any transform. The rotation keeps the node's X, and its Y as
 * far as it can. If the node mirrors, what is written in its space is reflected along Z to make up for that. */

static float determinant(const plaza_transform *t) {
    return vec3_dot(t->x, vec3_cross(t->y, t->z));
}

static plaza_quat rotation_of(const plaza_transform *t) {
    plaza_vec3 x = vec3_unit(t->x), y = vec3_across(x, t->y);
    return quat_from_axes(x, y, vec3_cross(x, y));
}

static plaza_vec3 reflect_spin(plaza_vec3 spin) {
    return vec3(-spin.x, -spin.y, spin.z);
}

static plaza_quat reflect_rotation(plaza_quat q) {
    return quat_of(reflect_spin(quat_vector(q)), q.w);
}

static plaza_status place_body(const placing *self, const plaza_model_body *own, plaza_error *error) {
    plaza_transform placed = transform_compose(&self->instance->transform, &own->transform);
    plaza_park_body body = own->body;
    write_name(self, own->body.source.name, body.source.name);
    body.source.venue = self->instance->venue;
    body.position = placed.position;
    body.rotation = rotation_of(&placed);
    if (determinant(&placed) < 0) {
        body.velocity.z = -body.velocity.z;
        body.spin = reflect_spin(body.spin);
        body.inertia_rotation = reflect_rotation(body.inertia_rotation);
    }
    body.velocity = quat_rotate(body.rotation, body.velocity);
    body.spin = quat_rotate(body.rotation, body.spin);
    body.center = quat_rotate(quat_inverse(body.rotation), transform_vector(&placed, body.center));
    float scale = cbrtf(fabsf(determinant(&self->instance->transform)));
    body.inertia = vec3_scale(body.inertia, scale * scale);
    return plaza_park_add_body(self->park, &body, error);
}

static plaza_status place_joint(const placing *self, const plaza_model_joint *own, plaza_error *error) {
    const plaza_transform *outer = &self->instance->transform;
    plaza_park_joint joint = own->joint;
    plaza_park_drive *drive = &joint.drive;
    write_name(self, own->joint.source.name, joint.source.name);
    bool mirrors[2];
    for (int side = 0; side < 2; side++) {
        plaza_transform placed = transform_compose(outer, &own->frames[side]);
        joint.bodies[side] = body_number(self, joint.bodies[side]);
        joint.anchors[side] = placed.position;
        joint.frames[side] = rotation_of(&placed);
        mirrors[side] = determinant(&placed) < 0;
    }
    if (mirrors[0] != mirrors[1] && joint.type != PLAZA_PARK_DISTANCE) {
        joint.frames[1] = joint.frames[0];
        plaza_remark(&joint.source, "only one of its nodes is mirrored, so both have the axes of the first");
    }
    /* What the joint's coordinate is multiplied by. */
    float factor = mirrors[0] ? -1 : 1;
    if (!plaza_park_joint_turns(&joint)) {
        plaza_vec3 apart = vec3_sub(own->frames[1].position, own->frames[0].position);
        bool has_direction = joint.type == PLAZA_PARK_DISTANCE && vec3_length(apart) > 0;
        factor = vec3_length(transform_vector(outer, vec3_unit(has_direction ? apart : own->frames[0].x)));
    }
    joint.low = factor * (factor < 0 ? own->joint.high : own->joint.low);
    joint.high = factor * (factor < 0 ? own->joint.low : own->joint.high);
    drive->target *= factor;
    drive->speed *= factor;
    if (mirrors[0]) {
        drive->rotation = reflect_rotation(drive->rotation);
        drive->spin = reflect_spin(drive->spin);
    }
    return plaza_park_add_joint(self->park, &joint, error);
}

/* ---- Parts */

/* The newest fixture is the part's. The offset is taken within the model, where it is more exact than in the park. */
static plaza_status join_body(const placing *self, const plaza_model_part *part, uint32_t number, plaza_error *error) {
    plaza_park_body *body = &self->park->physics.bodies[number - 1];
    if (!body->first_part) body->surface = part->surface;
    if (body->surface.material != part->surface.material || body->surface.layer != part->surface.layer) {
        plaza_remark(&body->source, "all its colliders have the material and the filter of the first");
    }
    plaza_transform undo = plaza_transform_make(vec3(0, 0, 0), quat_inverse(body->rotation), vec3_splat(1));
    plaza_transform to_body = transform_compose(&undo, &self->instance->transform), offset = part->spec.transform;
    to_body.position = vec3(0, 0, 0);
    offset.position = vec3_sub(offset.position, self->model->bodies[part->body - 1].transform.position);
    plaza_transform within = transform_compose(&to_body, &offset);
    return plaza_park_add_body_part(self->park, number, &within, part->continues_mesh, error);
}

static plaza_status place_part(const placing *self, const plaza_model_part *part, plaza_error *error) {
    plaza_park *park = self->park;
    plaza_fixture_spec spec = *self->instance;
    write_name(self, part->spec.name, spec.name);
    spec.kind = part->spec.kind;
    spec.shape = part->spec.shape;
    spec.transform = transform_compose(&self->instance->transform, &part->spec.transform);
    if (!spec.kind) {
        const plaza_spawn spawn = {spec.transform.position, atan2f(spec.transform.z.x, spec.transform.z.z),
                                   .node = part->node + 1, .is_hint = part->is_hint};
        return plaza_park_add_spawn(park, spawn, error);
    }
    plaza_status status = plaza_park_add_fixture(park, &spec, error);
    if (status != PLAZA_OK) return status;
    plaza_park_fixture *fixture = &park->fixtures[park->info.fixture_count - 1];
    uint32_t body = body_number(self, part->body);
    if (spec.kind == PLAZA_FIXTURE_ZONE) {
        fixture->body = body;
        return PLAZA_OK;
    }
    fixture->spec.surface = part->surface;
    return body ? join_body(self, part, body, error) : PLAZA_OK;
}

plaza_status plaza_model_place(const plaza_model *model, plaza_park *park, const plaza_fixture_spec *instance,
                               plaza_error *error) {
    plaza_park_physics *physics = &park->physics;
    const placing self = {model, park, instance, physics->body_count};
    uint32_t bodies = PLAZA_MIN(model->body_count, PLAZA_PARK_MAX_BODIES - physics->body_count);
    uint32_t joints = PLAZA_MIN(model->joint_count, PLAZA_PARK_MAX_JOINTS - physics->joint_count);
    physics->excess_bodies += model->excess_bodies + model->body_count - bodies;
    physics->excess_joints += model->excess_joints + model->joint_count - joints;
    plaza_status status = PLAZA_OK;
    for (uint32_t i = 0; status == PLAZA_OK && i < bodies; i++) status = place_body(&self, &model->bodies[i], error);
    for (uint32_t i = 0; status == PLAZA_OK && i < joints; i++) status = place_joint(&self, &model->joints[i], error);
    for (uint32_t i = 0; status == PLAZA_OK && i < model->count; i++) {
        status = place_part(&self, &model->parts[i], error);
        if (status == PLAZA_OK) continue;
        char place[32];
        snprintf(place, sizeof place, "nodes[%u]", model->parts[i].node);
        plaza_error_prefix(error, place);
    }
    return status;
}
