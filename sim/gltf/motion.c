#include "sim/gltf/motion.h"

#include "sim/gltf/aside.h"

#define HEAVIEST 1e9F /* The largest mass that a dynamic body can have. */
#define LARGEST 1e30

static plaza_vec3 read_vector(const plaza_json *motion, const char *key, double low) {
    plaza_json node = plaza_json_optional(motion, key);
    return plaza_json_vec3(&node, low, LARGEST, vec3(0, 0, 0));
}

static plaza_vec3 zeros_to_infinity(plaza_vec3 v) {
    return vec3(v.x == 0 ? INFINITY : v.x, v.y == 0 ? INFINITY : v.y, v.z == 0 ? INFINITY : v.z);
}

/* To KHR, a mass or a moment of inertia of 0 is infinite. */
static void apply_khr_rules(const plaza_json *motion, plaza_park_body *body) {
    plaza_json kinematic = plaza_json_optional(motion, "isKinematic");
    body->is_kinematic = plaza_json_bool(&kinematic, false);
    bool can_turn = !vec3_equal(body->inertia, vec3(0, 0, 0));
    if (json_object_get(motion->value, "inertiaDiagonal")) body->inertia = zeros_to_infinity(body->inertia);
    if (!json_object_get(motion->value, "mass") || body->mass > 0) return;
    body->is_kinematic |= !can_turn;
    body->mass = HEAVIEST;
    body->gravity_scale = 0;
}

/* An earlier draft of OMI's has the whole tensor. */
static void read_inertia_tensor(const plaza_json *motion, plaza_park_body *body) {
    plaza_json node = plaza_json_optional(motion, "inertiaTensor");
    float m[9] = {0};
    if (!plaza_json_floats(&node, -LARGEST, LARGEST, m, 9)) return;
    body->inertia = vec3(m[0], m[4], m[8]);
    if (fabsf(m[1]) + fabsf(m[2]) + fabsf(m[5]) > 1e-3F * vec3_length(body->inertia)) {
        plaza_remark(&body->source, "only the diagonal of its inertiaTensor counts");
    }
}

/* To OMI, an inertia of 0 is to be computed, the mass is 1 kg unless given, and the centre of mass is at the origin. */
static void apply_omi_rules(const plaza_json *motion, plaza_park_body *body) {
    plaza_json member = plaza_json_optional(motion, "type");
    const char *type = plaza_json_string(&member, "dynamic");
    body->is_kinematic = strcmp(type, "kinematic") == 0 || strcmp(type, "character") == 0;
    if (!body->is_kinematic && strcmp(type, "dynamic") != 0 && strcmp(type, "rigid") != 0 &&
        strcmp(type, "vehicle") != 0) {
        plaza_json_fail(&member, "must be static, kinematic or dynamic");
    }
    if (body->mass == 0) body->mass = 1;
    body->has_center = true;
    read_inertia_tensor(motion, body);
    plaza_vec3 inertia = body->inertia;
    if ((inertia.x > 0 && inertia.y > 0 && inertia.z > 0) || vec3_equal(inertia, vec3(0, 0, 0))) return;
    body->inertia = vec3(0, 0, 0);
    plaza_remark(&body->source, "its inertia is 0 about some axes, so all of it comes from its shape");
}

void plaza_read_motion(const plaza_physics *physics, plaza_park_body *body) {
    if (!physics->motion) {
        body->mass = 1; /* As a RigidBody3D has. */
        return;
    }
    plaza_aside aside;
    plaza_aside_open(&aside);
    plaza_json motion = plaza_aside_node(&aside, "motion", physics->motion);
    plaza_json orientation = plaza_json_optional(&motion, "inertiaOrientation");
    plaza_json_is_object(&motion);
    float q[4] = {0, 0, 0, 1};
    plaza_json_floats(&orientation, -2, 2, q, 4);
    body->inertia_rotation = quat_unit((plaza_quat){q[0], q[1], q[2], q[3]});
    body->inertia = read_vector(&motion, "inertiaDiagonal", 0);
    body->mass = plaza_json_float(&motion, "mass", 0, LARGEST, 0);
    body->center = read_vector(&motion, "centerOfMass", -LARGEST);
    body->has_center = json_object_get(motion.value, "centerOfMass") != NULL;
    body->velocity = read_vector(&motion, "linearVelocity", -LARGEST);
    body->spin = read_vector(&motion, "angularVelocity", -LARGEST);
    body->gravity_scale = plaza_json_float(&motion, "gravityFactor", -100, 100, 1);
    (physics->is_omi_motion ? apply_omi_rules : apply_khr_rules)(&motion, body);
    body->mass = fminf(body->mass, HEAVIEST);
    plaza_aside_close(&aside, &body->source);
}
