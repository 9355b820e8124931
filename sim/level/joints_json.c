#include "sim/level/joints_json.h"

#include "sim/base/alloc.h"
#include "sim/base/text.h"
#include "sim/level/values_json.h"

#define JOINT_KEYS "name", "type", "body", "to", "anchor", "break_force", "break_torque", "collides"
#define RADIANS (PLAZA_PI / 180)
#define STRONGEST 1e15

typedef struct reading {
    plaza_park *park;
    plaza_hash_index names, names_in_venues; /* Of the bodies. */
    uint32_t venue;                          /* Whose list is being read, or PLAZA_NO_VENUE. */
    plaza_transform frame;
} reading;

/* ---- Bodies by name */

static uint64_t hash_in_venue(const char *name, uint32_t venue) {
    return plaza_hash_text(name) ^ plaza_hash(&venue, sizeof venue);
}

static bool index_bodies(reading *self) {
    const plaza_park_physics *physics = &self->park->physics;
    bool is_whole = true;
    for (uint32_t i = 0; is_whole && i < physics->body_count; i++) {
        const plaza_source *source = &physics->bodies[i].source;
        is_whole = plaza_hash_index_add(&self->names, NULL, plaza_hash_text(source->name), i) &&
                   plaza_hash_index_add(&self->names_in_venues, NULL, hash_in_venue(source->name, source->venue), i);
    }
    return is_whole;
}

/* The number of the one body with this name, or 0. */
static uint32_t find_body(const reading *self, const plaza_json *node, const char *name, bool in_own_venue) {
    const plaza_hash_index *index = in_own_venue ? &self->names_in_venues : &self->names;
    uint64_t hash = in_own_venue ? hash_in_venue(name, self->venue) : plaza_hash_text(name);
    uint32_t found = 0;
    for (uint32_t cursor = 0, i; plaza_hash_index_next(index, hash, &cursor, &i);) {
        const plaza_source *source = &self->park->physics.bodies[i].source;
        if (strcmp(source->name, name) != 0 || (in_own_venue && source->venue != self->venue)) continue;
        if (found) plaza_json_fail(node, "several bodies are named \"%s\"", name);
        found = i + 1;
    }
    return found;
}

static const char *closest_body(const plaza_park_physics *physics, const char *name) {
    const char **names = plaza_alloc(NULL, physics->body_count, sizeof *names);
    size_t count = 0;
    for (uint32_t i = 0; names && i < physics->body_count; i++) {
        if (*physics->bodies[i].source.name) names[count++] = physics->bodies[i].source.name;
    }
    const char *closest = plaza_text_closest(name, names, count);
    plaza_free(NULL, (void *)names);
    return closest;
}

static uint32_t read_body_name(const reading *self, const plaza_json *node) {
    if (!node->value) return 0;
    char name[PLAZA_PARK_NAME_MAX + 1];
    plaza_read_name(node, "", name);
    uint32_t number = find_body(self, node, name, true);
    if (!number) number = find_body(self, node, name, false);
    if (!number) plaza_fail_unknown_name(node, "body", closest_body(&self->park->physics, name));
    return number;
}

/* ---- One joint */

static plaza_park_joint_type read_type(const plaza_json *node) {
    static const char *const names[PLAZA_PARK_JOINT_TYPES] = {"fixed", "ball", "hinge", "slider", "distance"};
    if (!plaza_json_is_object(node)) return PLAZA_PARK_FIXED;
    plaza_json member = plaza_json_optional(node, "type");
    if (!member.value) { /* A misspelt key is the likelier cause. */
        PLAZA_JSON_KEYS(node, JOINT_KEYS, "to_anchor", "axis", "limits", "limits_degrees", "swing_degrees", "motor",
                        "spring");
        plaza_json_required(node, "type");
    }
    const char *name = plaza_json_string(&member, "");
    for (plaza_park_joint_type type = 0; type < PLAZA_PARK_JOINT_TYPES; type++) {
        if (strcmp(name, names[type]) == 0) return type;
    }
    plaza_json_fail(&member, "must be fixed, ball, hinge, slider or distance");
    return PLAZA_PARK_FIXED;
}

static void expect_keys(const plaza_json *node, plaza_park_joint_type type) {
    switch (type) {
    case PLAZA_PARK_BALL:
        PLAZA_JSON_KEYS(node, JOINT_KEYS, "axis", "limits_degrees", "swing_degrees", "motor", "spring");
        break;
    case PLAZA_PARK_HINGE: PLAZA_JSON_KEYS(node, JOINT_KEYS, "axis", "limits_degrees", "motor", "spring"); break;
    case PLAZA_PARK_SLIDER: PLAZA_JSON_KEYS(node, JOINT_KEYS, "axis", "limits", "motor", "spring"); break;
    case PLAZA_PARK_DISTANCE: PLAZA_JSON_KEYS(node, JOINT_KEYS, "to_anchor", "limits", "motor", "spring"); break;
    default: PLAZA_JSON_KEYS(node, JOINT_KEYS);
    }
}

static plaza_json member(const plaza_json *node, const char *key, bool is_required) {
    return is_required ? plaza_json_required(node, key) : plaza_json_optional(node, key);
}

/* An absent anchor is at its body's `center`. */
static plaza_vec3 read_anchor(const reading *self, const plaza_json *anchor, uint32_t body) {
    if (!anchor->value && body) return self->park->physics.bodies[body - 1].position;
    return transform_point(&self->frame, plaza_read_point(anchor));
}

static void read_frames(const reading *self, const plaza_json *node, plaza_park_joint *joint) {
    plaza_json anchor = member(node, "anchor", plaza_park_joint_turns(joint));
    joint->anchors[0] = joint->anchors[1] = read_anchor(self, &anchor, joint->bodies[1]);
    if (joint->type == PLAZA_PARK_DISTANCE) {
        plaza_json other = member(node, "to_anchor", !joint->bodies[0]);
        joint->anchors[0] = read_anchor(self, &other, joint->bodies[0]);
    }
    plaza_json axis_node = member(node, "axis", joint->type == PLAZA_PARK_HINGE || joint->type == PLAZA_PARK_SLIDER);
    plaza_vec3 axis = axis_node.value ? plaza_read_point(&axis_node) : vec3(0, 1, 0);
    if (vec3_length(axis) < 1e-6F) plaza_json_fail(&axis_node, "must have a direction");
    joint->frames[0] = joint->frames[1] = quat_between(vec3(1, 0, 0), vec3_unit(transform_vector(&self->frame, axis)));
}

/* A joint's coordinate as the file gives it: an angle or a length. */
typedef struct measure {
    const char *limits, *target, *speed, *max_force; /* The keys. */
    double least, most, most_speed;
    float unit;
} measure;

static measure measure_of(const plaza_park_joint *joint) {
    if (plaza_park_joint_turns(joint)) {
        return (measure){"limits_degrees", "target_degrees", "speed_degrees", "max_torque", -180, 180, 18000, RADIANS};
    }
    double least = joint->type == PLAZA_PARK_DISTANCE ? 0 : -PLAZA_LARGEST_LENGTH;
    return (measure){"limits", "target", "speed", "max_force", least, PLAZA_LARGEST_LENGTH, 500, 1};
}

static void read_limits(const plaza_json *node, plaza_park_joint *joint) {
    const measure scale = measure_of(joint);
    plaza_json limits = plaza_json_optional(node, scale.limits);
    float values[2] = {0};
    if (plaza_json_floats(&limits, scale.least, scale.most, values, 2)) {
        if (values[0] > values[1]) plaza_json_fail(&limits, "the lower limit comes first");
        joint->low = values[0] * scale.unit;
        joint->high = values[1] * scale.unit;
    }
    joint->swing = plaza_json_float(node, "swing_degrees", 0, 180, INFINITY) * RADIANS;
}

static void read_drive(const plaza_json *node, plaza_park_joint *joint) {
    const measure scale = measure_of(joint);
    plaza_json motor = plaza_json_optional(node, "motor"), spring = plaza_json_optional(node, "spring");
    plaza_park_drive *drive = &joint->drive;
    if (motor.value && spring.value) plaza_json_fail(&spring, "a joint has a motor or a spring, but not both");
    if (motor.value) {
        PLAZA_JSON_KEYS(&motor, scale.speed, scale.max_force);
        plaza_json_required(&motor, scale.max_force);
        drive->speed = plaza_json_float(&motor, scale.speed, -scale.most_speed, scale.most_speed, 0) * scale.unit;
    } else if (spring.value) {
        PLAZA_JSON_KEYS(&spring, "stiffness", "damping", scale.target, scale.max_force);
        float as_written = vec3_distance(joint->anchors[0], joint->anchors[1]);
        drive->stiffness = plaza_json_float(&spring, "stiffness", 0, STRONGEST, 0);
        drive->damping = plaza_json_float(&spring, "damping", 0, STRONGEST, 0);
        drive->target = plaza_json_float(&spring, scale.target, scale.least, scale.most, as_written) * scale.unit;
        if (drive->stiffness + drive->damping == 0) plaza_json_fail(&spring, "needs a stiffness or a damping above 0");
    }
    drive->max_force = plaza_json_float(motor.value ? &motor : &spring, scale.max_force, 1e-6, STRONGEST, 0);
    if (joint->type != PLAZA_PARK_BALL) return;
    drive->rotation = quat_about(vec3(1, 0, 0), drive->target);
    drive->spin = vec3(drive->speed, 0, 0);
}

static void read_joint(const reading *self, const plaza_json *node) {
    plaza_park_joint joint = plaza_park_usual_joint();
    joint.source = (plaza_source){.venue = self->venue, .index = (uint32_t)node->index};
    joint.type = read_type(node);
    expect_keys(node, joint.type);
    plaza_json name = plaza_json_optional(node, "name");
    plaza_json body = plaza_json_required(node, "body"), to = plaza_json_optional(node, "to");
    plaza_read_name(&name, "", joint.source.name);
    joint.bodies[1] = read_body_name(self, &body);
    joint.bodies[0] = read_body_name(self, &to);
    read_frames(self, node, &joint);
    read_limits(node, &joint);
    read_drive(node, &joint);
    joint.break_force = plaza_json_float(node, "break_force", 0, STRONGEST, INFINITY);
    joint.break_torque = plaza_json_float(node, "break_torque", 0, STRONGEST, INFINITY);
    joint.collides = plaza_read_switch(node, "collides");
    plaza_error cause;
    plaza_status status = plaza_park_add_joint(self->park, &joint, &cause);
    if (status != PLAZA_OK) plaza_json_fail_with(node, status, cause.message);
}

static void read_list(const reading *self, const plaza_json *owner) {
    plaza_json list = plaza_json_optional(owner, "joints");
    for (size_t i = 0; i < plaza_json_length(&list) && owner->document->status == PLAZA_OK; i++) {
        plaza_json node = plaza_json_element(&list, i);
        read_joint(self, &node);
    }
}

void plaza_read_joints(plaza_park *park, const plaza_json *root) {
    reading self = {park, .venue = PLAZA_NO_VENUE, .frame = transform_identity()};
    if (!index_bodies(&self)) plaza_json_fail_with(root, PLAZA_ERR_MEMORY, "out of memory");
    read_list(&self, root);
    plaza_json venues = plaza_json_optional(root, "venues");
    for (self.venue = 0; self.venue < park->info.venue_count; self.venue++) {
        plaza_json owner = plaza_json_element(&venues, self.venue);
        self.frame = plaza_transform_at(park->venues[self.venue].position, park->venues[self.venue].yaw);
        read_list(&self, &owner);
    }
    plaza_hash_index_release(&self.names, NULL);
    plaza_hash_index_release(&self.names_in_venues, NULL);
}
