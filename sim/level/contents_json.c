#include "sim/level/contents_json.h"

#include <stdlib.h>
#include <string.h>

#include "sim/base/alloc.h"
#include "sim/base/text.h"

#define SMALLEST 0.001
#define LARGEST (2 * PLAZA_PARK_REACH)
#define PLACING "name", "yaw_degrees", "pitch_degrees", "roll_degrees"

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

/* Scales, rolls about Z, pitches about X, turns about Y and moves, all within the owner's frame. */
static plaza_transform read_placing(const plaza_json *node, const plaza_json *position, plaza_vec3 scale,
                                    const plaza_fixture_spec *frame) {
    float pitch = plaza_read_degrees(node, "pitch_degrees") / 2, roll = plaza_read_degrees(node, "roll_degrees") / 2;
    plaza_quat tilt = {sinf(pitch) * cosf(roll), -sinf(pitch) * sinf(roll), cosf(pitch) * sinf(roll),
                       cosf(pitch) * cosf(roll)};
    plaza_transform tilted = plaza_transform_make(vec3(0, 0, 0), tilt, scale);
    plaza_transform turned = plaza_transform_at(plaza_read_point(position), plaza_read_degrees(node, "yaw_degrees"));
    plaza_transform local = transform_compose(&turned, &tilted);
    return transform_compose(&frame->transform, &local);
}

/* ---- Solids and zones */

static float read_length(const plaza_json *node, const char *key, double least) {
    plaza_json length = plaza_json_required(node, key);
    return (float)plaza_json_number(&length, least, LARGEST, LARGEST);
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

/* Returns the scale that makes the shape its size. */
static plaza_vec3 read_shape(plaza_park *park, const plaza_json *node, uint32_t *shape) {
    plaza_json kind_node = plaza_json_optional(node, "shape");
    const char *kind = plaza_json_string(&kind_node, "box");
    if (strcmp(kind, "sphere") == 0) {
        PLAZA_JSON_KEYS(node, "shape", "center", "radius", PLACING);
        *shape = PLAZA_UNIT_SPHERE;
        return vec3_splat(read_length(node, "radius", SMALLEST));
    }
    if (strcmp(kind, "capsule") == 0 || strcmp(kind, "cylinder") == 0) {
        PLAZA_JSON_KEYS(node, "shape", "center", "radius", "height", PLACING);
        *shape = strcmp(kind, "capsule") == 0 ? PLAZA_UNIT_CAPSULE : PLAZA_UNIT_CYLINDER;
        float radius = read_length(node, "radius", SMALLEST), caps = *shape == PLAZA_UNIT_CAPSULE ? 2 * radius : 0;
        return vec3(radius, fmaxf(read_length(node, "height", fmax(caps * 0.9999, SMALLEST)) - caps, 1e-6F), radius);
    }
    if (strcmp(kind, "hull") == 0) {
        PLAZA_JSON_KEYS(node, "shape", "center", "points", PLACING);
        *shape = read_hull(park, node);
        return vec3(1, 1, 1);
    }
    if (strcmp(kind, "box") != 0) plaza_json_fail(&kind_node, "must be box, sphere, capsule, cylinder or hull");
    PLAZA_JSON_KEYS(node, "center", "size", "shape", PLACING);
    plaza_json size = plaza_json_required(node, "size");
    *shape = PLAZA_UNIT_BOX;
    return plaza_json_vec3(&size, SMALLEST, LARGEST, vec3(1, 1, 1));
}

/* `names` has the zones of the same list so far. This zone is about to be added to the park. */
static void claim_zone_name(plaza_hash_index *names, const plaza_park *park, const plaza_json *node, const char *name) {
    uint64_t hash = plaza_hash_text(name);
    for (uint32_t cursor = 0, other; plaza_hash_index_next(names, hash, &cursor, &other);) {
        if (strcmp(park->fixtures[other].spec.name, name) != 0) continue;
        plaza_json_fail(node, "another zone in this list is named \"%s\" too", name);
    }
    if (!plaza_hash_index_add(names, NULL, hash, park->info.fixture_count)) {
        plaza_json_fail_with(node, PLAZA_ERR_MEMORY, "out of memory");
    }
}

static void read_fixtures(plaza_park *park, const plaza_json *list, uint32_t kind, const plaza_fixture_spec *frame) {
    plaza_hash_index names = {0};
    bool zones = kind == PLAZA_FIXTURE_ZONE;
    for (size_t i = 0; i < plaza_json_length(list) && list->document->status == PLAZA_OK; i++) {
        plaza_json node = plaza_json_element(list, i);
        plaza_fixture_spec spec = *frame;
        spec.kind = kind;
        plaza_vec3 scale = read_shape(park, &node, &spec.shape);
        plaza_json center = plaza_json_required(&node, "center");
        plaza_json name =
            zones && !*frame->name ? plaza_json_required(&node, "name") : plaza_json_optional(&node, "name");
        plaza_read_name(&name, zones ? frame->name : "", spec.name);
        spec.transform = read_placing(&node, &center, scale, frame);
        if (zones) claim_zone_name(&names, park, &node, spec.name);
        plaza_error cause;
        plaza_status status = plaza_park_add_fixture(park, &spec, &cause);
        if (status != PLAZA_OK) plaza_json_fail_with(&node, status, cause.message);
    }
    plaza_hash_index_release(&names, NULL);
}

/* ---- Models */

static plaza_status find_model(plaza_contents_reader *reader, const char *path, const plaza_model **model,
                               plaza_error *error) {
    uint64_t hash = plaza_hash_text(path);
    for (uint32_t cursor = 0, i; plaza_hash_index_next(&reader->model_paths, hash, &cursor, &i);) {
        *model = &reader->models[i].model;
        if (strcmp(reader->models[i].path, path) == 0) return PLAZA_OK;
    }
    if (!reader->files) return PLAZA_FAIL(error, PLAZA_ERR_FILE, "a park that is not a file cannot have models");
    struct plaza_known_model *models =
        plaza_reserve(NULL, reader->models, &reader->model_capacity, (size_t)reader->model_count + 1, sizeof *models);
    if (!models) return PLAZA_OUT_OF_MEMORY(error);
    reader->models = models;
    if (!plaza_hash_index_add(&reader->model_paths, NULL, hash, reader->model_count)) return PLAZA_OUT_OF_MEMORY(error);
    struct plaza_known_model *known = &models[reader->model_count++];
    known->path = path;
    *model = &known->model;
    return plaza_model_read(&known->model, reader->park, reader->files, path, error);
}

static void read_instance(plaza_contents_reader *reader, const plaza_json *node, const plaza_fixture_spec *frame) {
    PLAZA_JSON_KEYS(node, "file", "position", "scale", PLACING);
    plaza_json file = plaza_json_required(node, "file"), name = plaza_json_optional(node, "name");
    plaza_json position = plaza_json_optional(node, "position"), scale_node = plaza_json_optional(node, "scale");
    plaza_vec3 scale = json_is_array(scale_node.value)
                           ? plaza_json_vec3(&scale_node, -LARGEST, LARGEST, vec3(1, 1, 1))
                           : vec3_splat((float)plaza_json_number(&scale_node, -LARGEST, LARGEST, 1));
    if (scale.x * scale.y * scale.z == 0) plaza_json_fail(&scale_node, "cannot be 0");
    plaza_fixture_spec instance = *frame;
    plaza_read_name(&name, "", instance.name);
    instance.transform = read_placing(node, &position, scale, frame);
    const char *path = plaza_json_string(&file, "");
    if (node->document->status != PLAZA_OK) return;

    const plaza_model *model = NULL;
    plaza_error cause;
    plaza_status status = find_model(reader, path, &model, &cause);
    if (status == PLAZA_OK) status = plaza_model_place(model, reader->park, &instance, &cause);
    if (status == PLAZA_OK) return;
    plaza_error_prefix(&cause, path);
    plaza_json_fail_with(node, status, cause.message);
}

void plaza_read_contents(plaza_contents_reader *reader, const plaza_json *owner, const plaza_fixture_spec *frame) {
    plaza_json solids = plaza_json_optional(owner, "solids"), zones = plaza_json_optional(owner, "zones");
    plaza_json models = plaza_json_optional(owner, "models");
    read_fixtures(reader->park, &solids, PLAZA_FIXTURE_SOLID, frame);
    read_fixtures(reader->park, &zones, PLAZA_FIXTURE_ZONE, frame);
    for (size_t i = 0; i < plaza_json_length(&models) && owner->document->status == PLAZA_OK; i++) {
        plaza_json node = plaza_json_element(&models, i);
        read_instance(reader, &node, frame);
    }
}

void plaza_contents_reader_release(plaza_contents_reader *reader) {
    for (uint32_t i = 0; i < reader->model_count; i++) plaza_model_release(&reader->models[i].model);
    free(reader->models);
    plaza_hash_index_release(&reader->model_paths, NULL);
    plaza_fixture_names_release(&reader->fixture_names);
}
