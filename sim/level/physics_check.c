#include "sim/level/physics_check.h"

#include <stdio.h>

#include "sim/base/alloc.h"
#include "sim/base/text.h"
#include "sim/play/body_builder.h"

enum { MOST_NOTES = 100 };

typedef struct check {
    plaza_park *park;
    plaza_body_builder builder;
    plaza_world *world;
    plaza_dynamics *dynamics;
    plaza_body_id *ids; /* Of the bodies that are kept. */
    uint32_t *numbers;  /* For each body's number, its number among those that are kept, or 0. */
    uint32_t note_count;
} check;

/* ---- Messages */

static plaza_source_label place_of(const plaza_source *source, const char *list) {
    plaza_source_label place;
    if (source->node) {
        snprintf(place.text, sizeof place.text, "nodes[%u]", source->node - 1);
    } else if (source->venue == PLAZA_NO_VENUE) {
        snprintf(place.text, sizeof place.text, "%s[%u]", list, source->index);
    } else {
        snprintf(place.text, sizeof place.text, "venues[%u].%s[%u]", source->venue, list, source->index);
    }
    return place;
}

plaza_source_label plaza_label_source(const plaza_source *source, const char *list) {
    plaza_source_label label = place_of(source, list);
    if (*source->name) plaza_text_copy(label.text, sizeof label.text, source->name);
    return label;
}

static void note(check *self, const char *outcome, const char *what, const plaza_source *source, const char *why) {
    if (self->note_count++ >= MOST_NOTES) return;
    plaza_park_note(self->park, "%-9s %s %s: %s", outcome, what, plaza_label_source(source, "").text, why);
}

/* Deals with the outcome of trying a body or a joint. Returns the status of the whole park. */
static plaza_status judge(check *self, const plaza_source *source, bool is_body, plaza_status status,
                          const plaza_error *cause, plaza_error *error) {
    if (status == PLAZA_ERR_MEMORY) return PLAZA_OUT_OF_MEMORY(error);
    if (status == PLAZA_OK) {
        if (*source->remark) note(self, "Changed", is_body ? "the body" : "the joint", source, source->remark);
    } else if (source->node) {
        note(self, "Skipped", is_body ? "the motion of" : "the joint", source, cause->message);
    } else {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "%s: %s", place_of(source, is_body ? "bodies" : "joints").text,
                          cause->message);
    }
    return PLAZA_OK;
}

static void note_the_rest(const check *self) {
    const plaza_park_physics *physics = &self->park->physics;
    if (self->note_count > MOST_NOTES) {
        plaza_park_note(self->park, "Skipped   or changed: %u more bodies and joints", self->note_count - MOST_NOTES);
    }
    if (physics->excess_bodies) {
        plaza_park_note(self->park, "Skipped   the motion of %llu bodies, since a park holds at most %d",
                        (unsigned long long)physics->excess_bodies, PLAZA_PARK_MAX_BODIES);
    }
    if (physics->excess_joints) {
        plaza_park_note(self->park, "Skipped   %llu joints, since a park holds at most %d",
                        (unsigned long long)physics->excess_joints, PLAZA_PARK_MAX_JOINTS);
    }
}

/* ---- Bodies */

static plaza_body_state state_of(const check *self, plaza_body_id id) {
    plaza_body_state state = {0};
    plaza_body_get(self->dynamics, id, &state, sizeof state);
    return state;
}

/* At the origin, a body's centre of mass is its centroid to the last bit. */
static plaza_status find_center_offset(check *self, plaza_park_body *body, plaza_error *error) {
    plaza_park_body at_origin = *body;
    at_origin.position = vec3(0, 0, 0);
    at_origin.rotation = quat_identity();
    plaza_body_id id = 0;
    plaza_status status = plaza_build_body(&self->builder, self->dynamics, &at_origin, 0, &id, error);
    if (status != PLAZA_OK) return status;
    body->center_offset = vec3_sub(body->center, state_of(self, id).center);
    return plaza_body_remove(self->dynamics, id, error);
}

static plaza_status try_body(check *self, plaza_park_body *body, plaza_body_id *id, plaza_error *error) {
    if (body->source.is_unusable) return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "%s", body->source.remark);
    plaza_status status = body->has_center && !body->is_kinematic ? find_center_offset(self, body, error) : PLAZA_OK;
    return status == PLAZA_OK ? plaza_build_body(&self->builder, self->dynamics, body, 0, id, error) : status;
}

static void refuse_carried_bodies(plaza_park *park) {
    for (uint32_t i = 0; i < park->info.fixture_count; i++) {
        plaza_park_fixture *fixture = &park->fixtures[i];
        /* A platform may take a zone off its body. */
        if (fixture->spec.platform && fixture->spec.kind == PLAZA_FIXTURE_ZONE) fixture->body = 0;
        if (!fixture->body || !fixture->spec.platform) continue;
        plaza_source *source = &park->physics.bodies[fixture->body - 1].source;
        source->is_unusable = true;
        snprintf(source->remark, sizeof source->remark, "it is a part of platforms[%u], whose path moves it",
                 fixture->spec.platform - 1);
    }
}

static plaza_status check_bodies(check *self, plaza_error *error) {
    plaza_park *park = self->park;
    plaza_park_physics *physics = &park->physics;
    refuse_carried_bodies(park);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < physics->body_count; i++) {
        plaza_park_body body = physics->bodies[i];
        plaza_error cause;
        plaza_status outcome = try_body(self, &body, &self->ids[kept], &cause);
        plaza_status status = judge(self, &body.source, true, outcome, &cause, error);
        if (status != PLAZA_OK) return status;
        if (outcome != PLAZA_OK) continue;
        physics->bodies[kept++] = body;
        self->numbers[i + 1] = kept;
    }
    physics->body_count = kept;
    for (uint32_t i = 0; i < park->info.fixture_count; i++) {
        park->fixtures[i].body = self->numbers[park->fixtures[i].body];
    }
    return PLAZA_OK;
}

/* ---- Joints */

/* The inverse of a body's mass or, for a joint that turns, of its inertia about the joint's axis. The inertia is
 * measured by the spin that an impulse gives. */
static float mobility(const check *self, const plaza_park_joint *joint, int side) {
    if (!joint->bodies[side]) return 0;
    plaza_body_id id = self->ids[joint->bodies[side] - 1];
    plaza_body_state state = state_of(self, id);
    if (state.mass == 0) return 0;
    if (!plaza_park_joint_turns(joint)) return 1 / state.mass;
    plaza_vec3 axis = quat_rotate(joint->frames[side], vec3(1, 0, 0)), arm = vec3_across(axis, vec3(0, 1, 0));
    plaza_vec3 point = vec3_add(state.center, arm);
    float impulse = 1e-4F * fminf(state.mass, 1e3F);
    plaza_body_set_velocity(self->dynamics, id, vec3(0, 0, 0), vec3(0, 0, 0), NULL);
    plaza_body_apply_impulse(self->dynamics, id, vec3_scale(vec3_cross(axis, arm), impulse), &point, NULL);
    float about_center = vec3_dot(state_of(self, id).spin, axis) / impulse;
    plaza_vec3 lever = vec3_cross(axis, vec3_sub(state.center, joint->anchors[side]));
    return about_center / (1 + about_center * state.mass * vec3_dot(lever, lever));
}

static plaza_status try_joint(const check *self, plaza_park_joint *joint, plaza_error *error) {
    if (joint->source.is_unusable) return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "%s", joint->source.remark);
    for (int side = 0; side < 2; side++) joint->bodies[side] = self->numbers[joint->bodies[side]];
    plaza_park_drive *drive = &joint->drive;
    if (drive->is_acceleration) {
        float both = mobility(self, joint, 0) + mobility(self, joint, 1), mass = both > 0 ? 1 / both : 0;
        drive->stiffness *= mass;
        drive->damping *= mass;
        drive->is_acceleration = false;
    }
    plaza_joint_id id = 0;
    plaza_status status = plaza_build_joint(self->dynamics, joint, self->ids, 0, &id, error);
    return status == PLAZA_OK ? plaza_joint_remove(self->dynamics, id, error) : status;
}

static plaza_status check_joints(check *self, plaza_error *error) {
    plaza_park_physics *physics = &self->park->physics;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < physics->joint_count; i++) {
        plaza_park_joint joint = physics->joints[i];
        plaza_error cause;
        plaza_status outcome = try_joint(self, &joint, &cause);
        plaza_status status = judge(self, &joint.source, false, outcome, &cause, error);
        if (status != PLAZA_OK) return status;
        if (outcome == PLAZA_OK) physics->joints[kept++] = joint;
    }
    physics->joint_count = kept;
    return PLAZA_OK;
}

/* ---- The whole check */

static plaza_status prepare(check *self, plaza_error *error) {
    const plaza_allocator *allocator = &self->park->allocator;
    plaza_dynamics_config config;
    plaza_dynamics_config_defaults(&config, sizeof config);
    config.max_bodies = self->park->physics.body_count + 1;
    config.max_joints = config.max_contacts = 1;
    config.max = vec3_splat(2 * PLAZA_PARK_REACH);
    config.min = vec3_scale(config.max, -1);
    self->ids = plaza_alloc(allocator, config.max_bodies, sizeof *self->ids);
    self->numbers = plaza_alloc(allocator, config.max_bodies, sizeof *self->numbers);
    if (!self->ids || !self->numbers) return PLAZA_OUT_OF_MEMORY(error);
    plaza_status status = plaza_world_create(config.max_bodies, allocator, &self->world, error);
    return status == PLAZA_OK ? plaza_dynamics_create(self->world, &config, allocator, &self->dynamics, error) : status;
}

plaza_status plaza_level_check_physics(plaza_park *park, plaza_error *error) {
    if (park->physics.body_count == 0 && park->physics.joint_count == 0) return PLAZA_OK;
    check self = {park, .builder = {.park = park, .allocator = &park->allocator}};
    plaza_status status = prepare(&self, error);
    if (status == PLAZA_OK) status = check_bodies(&self, error);
    if (status == PLAZA_OK) status = check_joints(&self, error);
    if (status == PLAZA_OK) note_the_rest(&self);
    plaza_body_builder_release(&self.builder);
    plaza_dynamics_destroy(self.dynamics);
    plaza_world_destroy(self.world);
    plaza_free(&park->allocator, self.ids);
    plaza_free(&park->allocator, self.numbers);
    return status;
}
