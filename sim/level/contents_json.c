#include "sim/level/contents_json.h"

#include <stdlib.h>
#include <string.h>

#include "sim/base/alloc.h"
#include "sim/gltf/placement.h"
#include "sim/level/bodies_json.h"
#include "sim/level/values_json.h"

/* ---- Solids and zones */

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

static void read_fixtures(plaza_contents_reader *reader, const plaza_json *list, uint32_t kind,
                          const plaza_fixture_spec *frame) {
    plaza_hash_index names = {0};
    static const char *const zone_keys[] = {"name", PLAZA_TURN_KEYS, "movement", NULL};
    static const char *const solid_keys[] = {"name", PLAZA_TURN_KEYS, "material", "key", NULL};
    plaza_park *park = reader->park;
    bool zones = kind == PLAZA_FIXTURE_ZONE;
    for (size_t i = 0; i < plaza_json_length(list) && list->document->status == PLAZA_OK; i++) {
        plaza_json node = plaza_json_element(list, i);
        plaza_fixture_spec spec = *frame;
        spec.kind = kind;
        plaza_vec3 scale = plaza_read_unit_shape(park, &node, zones ? zone_keys : solid_keys, &spec.shape);
        plaza_json center = plaza_json_required(&node, "center");
        plaza_json name =
            zones && !*frame->name ? plaza_json_required(&node, "name") : plaza_json_optional(&node, "name");
        plaza_read_name(&name, zones ? frame->name : "", spec.name);
        plaza_transform local = plaza_read_placing(&node, &center, scale);
        spec.transform = transform_compose(&frame->transform, &local);
        spec.surface.material = plaza_read_material_name(&reader->materials, &node, "material");
        plaza_read_grants(park, &node, &spec);
        spec.patch.launch = transform_vector(&frame->transform, spec.patch.launch);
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
    PLAZA_JSON_KEYS(node, "file", "position", "scale", "name", PLAZA_TURN_KEYS);
    plaza_json file = plaza_json_required(node, "file"), name = plaza_json_optional(node, "name");
    plaza_json position = plaza_json_optional(node, "position"), scale_node = plaza_json_optional(node, "scale");
    plaza_vec3 scale =
        json_is_array(scale_node.value)
            ? plaza_json_vec3(&scale_node, -PLAZA_LARGEST_LENGTH, PLAZA_LARGEST_LENGTH, vec3(1, 1, 1))
            : vec3_splat((float)plaza_json_number(&scale_node, -PLAZA_LARGEST_LENGTH, PLAZA_LARGEST_LENGTH, 1));
    if (scale.x * scale.y * scale.z == 0) plaza_json_fail(&scale_node, "cannot be 0");
    plaza_fixture_spec instance = *frame;
    plaza_read_name(&name, "", instance.name);
    plaza_transform local = plaza_read_placing(node, &position, scale);
    instance.transform = transform_compose(&frame->transform, &local);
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
    read_fixtures(reader, &solids, PLAZA_FIXTURE_SOLID, frame);
    read_fixtures(reader, &zones, PLAZA_FIXTURE_ZONE, frame);
    for (size_t i = 0; i < plaza_json_length(&models) && owner->document->status == PLAZA_OK; i++) {
        plaza_json node = plaza_json_element(&models, i);
        read_instance(reader, &node, frame);
    }
    plaza_read_bodies(reader->park, &reader->materials, owner, frame);
}

void plaza_contents_reader_release(plaza_contents_reader *reader) {
    for (uint32_t i = 0; i < reader->model_count; i++) plaza_model_release(&reader->models[i].model);
    free(reader->models);
    plaza_hash_index_release(&reader->model_paths, NULL);
    plaza_fixture_names_release(&reader->fixture_names);
    plaza_material_names_release(&reader->materials);
}
