#include "sim/level/values_json.h"

#include <string.h>

#include "sim/base/text.h"

#define SMALLEST 0.001

plaza_vec3 plaza_read_point(const plaza_json *node) {
    return plaza_json_vec3(node, -PLAZA_PARK_REACH, PLAZA_PARK_REACH, vec3(0, 0, 0));
}

float plaza_read_degrees(const plaza_json *object, const char *key) {
    plaza_json node = plaza_json_optional(object, key);
    return (float)plaza_json_number(&node, -360, 360, 0) * PLAZA_PI / 180;
}

void plaza_read_name(const plaza_json *node, const char *fallback, char name[PLAZA_PARK_NAME_MAX + 1]) {
    const char *text = plaza_json_string(node, fallback);
    if (node->value && (!*text || !plaza_text_is_plain(text, PLAZA_PARK_NAME_MAX))) {
        plaza_json_fail(node, "must be 1 to %d bytes of text without control characters", PLAZA_PARK_NAME_MAX);
    }
    plaza_text_copy(name, PLAZA_PARK_NAME_MAX + 1, text);
}

void plaza_fail_unknown_name(const plaza_json *node, const char *what, const char *closest) {
    char name[PLAZA_PARK_NAME_MAX + 1];
    plaza_read_name(node, "", name);
    if (closest) plaza_json_fail(node, "no %s is named \"%s\"; did you mean \"%s\"?", what, name, closest);
    plaza_json_fail(node, "no %s is named \"%s\"", what, name);
}

bool plaza_read_switch(const plaza_json *object, const char *key) {
    plaza_json node = plaza_json_optional(object, key);
    return plaza_json_bool(&node, false);
}

plaza_transform plaza_read_placing(const plaza_json *node, const plaza_json *position, plaza_vec3 scale) {
    float pitch = plaza_read_degrees(node, "pitch_degrees") / 2, roll = plaza_read_degrees(node, "roll_degrees") / 2;
    plaza_quat tilt = {sinf(pitch) * cosf(roll), -sinf(pitch) * sinf(roll), cosf(pitch) * sinf(roll),
                       cosf(pitch) * cosf(roll)};
    plaza_transform tilted = plaza_transform_make(vec3(0, 0, 0), tilt, scale);
    plaza_transform turned = plaza_transform_at(plaza_read_point(position), plaza_read_degrees(node, "yaw_degrees"));
    return transform_compose(&turned, &tilted);
}

/* ---- Keys and movement */

const char *const plaza_mode_names[PLAZA_MODE_STILL + 1] = {"walk", "climb", "swim", "fly", "still"};

uint32_t plaza_read_key(plaza_park *park, const plaza_json *node) {
    char name[PLAZA_PARK_NAME_MAX + 1];
    plaza_read_name(node, "", name);
    if (!node->value || node->document->status != PLAZA_OK) return 0;
    uint32_t key = plaza_park_name_key(park, name);
    if (!key) plaza_json_fail(node, "a park has at most %d different keys", PLAZA_GATE_KEYS);
    return key;
}

static float read_given(const plaza_json *object, const char *key, float low, float high, uint32_t bit,
                        plaza_patch *patch) {
    if (plaza_json_optional(object, key).value) patch->given |= bit;
    return plaza_clampf(plaza_json_float(object, key, low * 0.999999, high, 0), patch->given & bit ? low : 0, high);
}

plaza_patch plaza_read_patch(const plaza_json *object) {
    plaza_patch patch = {0};
    patch.max_speed =
        read_given(object, "max_speed", PLAZA_LEAST_SPEED, PLAZA_PARK_MAX_SPEED, PLAZA_PATCH_SPEED, &patch);
    patch.jump_height = read_given(object, "jump_height", 0, PLAZA_MAX_JUMP, PLAZA_PATCH_JUMP, &patch);
    patch.gravity = read_given(object, "gravity", PLAZA_LEAST_GRAVITY, PLAZA_MAX_GRAVITY, PLAZA_PATCH_GRAVITY, &patch);
    patch.scale = read_given(object, "scale", PLAZA_LEAST_SCALE, PLAZA_MAX_SCALE, PLAZA_PATCH_SCALE, &patch);
    plaza_json mode = plaza_json_optional(object, "mode"), launch = plaza_json_optional(object, "launch");
    const char *name = plaza_json_string(&mode, plaza_mode_names[PLAZA_MODE_WALK]);
    while (patch.mode < PLAZA_MODE_STILL && strcmp(plaza_mode_names[patch.mode], name) != 0) patch.mode++;
    if (strcmp(plaza_mode_names[patch.mode], name) != 0) {
        plaza_json_fail(&mode, "must be walk, climb, swim, fly or still");
    }
    patch.launch = plaza_json_vec3(&launch, -PLAZA_PARK_MAX_SPEED, PLAZA_PARK_MAX_SPEED, vec3(0, 0, 0));
    patch.given |= (mode.value ? PLAZA_PATCH_MODE : 0U) | (launch.value ? PLAZA_PATCH_LAUNCH : 0U);
    return patch;
}

void plaza_read_grants(plaza_park *park, const plaza_json *node, plaza_fixture_spec *spec) {
    plaza_json key = plaza_json_optional(node, "key"), movement = plaza_json_optional(node, "movement");
    PLAZA_JSON_KEYS(&movement, PLAZA_PATCH_KEYS, "launch");
    if (key.value) spec->key = plaza_read_key(park, &key);
    if (movement.value) spec->patch = plaza_read_patch(&movement);
}

/* ---- Shapes */

static float read_length(const plaza_json *node, const char *key, double least) {
    plaza_json length = plaza_json_required(node, key);
    return (float)plaza_json_number(&length, least, PLAZA_LARGEST_LENGTH, PLAZA_LARGEST_LENGTH);
}

static uint32_t read_hull(plaza_park *park, const plaza_json *node) {
    enum { MOST_POINTS = 1024 };
    plaza_json list = plaza_json_required(node, "points");
    size_t count = plaza_json_length(&list);
    if (count < 3 || count > MOST_POINTS) {
        plaza_json_fail(&list, "a hull needs 3 to %d points, not %zu", MOST_POINTS, count);
        return PLAZA_UNIT_BOX;
    }
    if (park->is_dry_run) return PLAZA_UNIT_BOX;
    plaza_vec3 points[MOST_POINTS];
    for (size_t i = 0; i < count; i++) {
        plaza_json point = plaza_json_element(&list, i);
        points[i] = plaza_read_point(&point);
    }
    plaza_shape *hull = NULL;
    plaza_error cause;
    plaza_status status = plaza_shape_hull(points, (uint32_t)count, &park->allocator, &hull, &cause);
    if (status == PLAZA_OK) status = plaza_park_add_shape(park, hull, hull->bounds, &cause);
    if (status != PLAZA_OK) plaza_json_fail_with(&list, status, cause.message);
    return park->shape_count - 1;
}

#define EXPECT_KEYS(...) expect_keys(node, (const char *const[]){__VA_ARGS__, NULL}, other_keys)

static void expect_keys(const plaza_json *node, const char *const *own, const char *const *others) {
    const char *keys[24];
    size_t count = 0;
    while (*own) keys[count++] = *own++;
    while (*others) keys[count++] = *others++;
    plaza_json_expect_keys(node, keys, count);
}

plaza_vec3 plaza_read_unit_shape(plaza_park *park, const plaza_json *node, const char *const *other_keys,
                                 uint32_t *shape) {
    plaza_json kind_node = plaza_json_optional(node, "shape");
    const char *kind = plaza_json_string(&kind_node, "box");
    if (strcmp(kind, "sphere") == 0) {
        EXPECT_KEYS("shape", "center", "radius");
        *shape = PLAZA_UNIT_SPHERE;
        return vec3_splat(read_length(node, "radius", SMALLEST));
    }
    if (strcmp(kind, "capsule") == 0 || strcmp(kind, "cylinder") == 0) {
        EXPECT_KEYS("shape", "center", "radius", "height");
        *shape = strcmp(kind, "capsule") == 0 ? PLAZA_UNIT_CAPSULE : PLAZA_UNIT_CYLINDER;
        float radius = read_length(node, "radius", SMALLEST), caps = *shape == PLAZA_UNIT_CAPSULE ? 2 * radius : 0;
        return vec3(radius, fmaxf(read_length(node, "height", fmax(caps * 0.9999, SMALLEST)) - caps, 1e-6F), radius);
    }
    if (strcmp(kind, "hull") == 0) {
        EXPECT_KEYS("shape", "center", "points");
        *shape = read_hull(park, node);
        return vec3(1, 1, 1);
    }
    if (strcmp(kind, "box") != 0) plaza_json_fail(&kind_node, "must be box, sphere, capsule, cylinder or hull");
    EXPECT_KEYS("center", "size", "shape");
    plaza_json size = plaza_json_required(node, "size");
    *shape = PLAZA_UNIT_BOX;
    return plaza_json_vec3(&size, SMALLEST, PLAZA_LARGEST_LENGTH, vec3(1, 1, 1));
}
