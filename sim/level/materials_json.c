#include "sim/level/materials_json.h"

#include "sim/base/alloc.h"
#include "sim/base/text.h"
#include "sim/level/values_json.h"

static uint32_t find(const plaza_material_names *names, const char *name) {
    for (uint32_t cursor = 0, index; plaza_hash_index_next(&names->index, plaza_hash_text(name), &cursor, &index);) {
        if (strcmp(names->names[index], name) == 0) return index + 1;
    }
    return 0;
}

static void read_material(plaza_material_names *names, plaza_park *park, const plaza_json *node) {
    PLAZA_JSON_KEYS(node, "name", "friction", "restitution", "rolling_resistance");
    plaza_json name_node = plaza_json_required(node, "name");
    char name[PLAZA_PARK_NAME_MAX + 1];
    plaza_read_name(&name_node, "", name);
    uint32_t other = find(names, name);
    if (other) plaza_json_fail(&name_node, "materials[%u] is named \"%s\" too", other - 1, name);
    plaza_park_material material = PLAZA_USUAL_MATERIAL;
    material.friction = plaza_json_float(node, "friction", 0, 100, material.friction);
    material.restitution = plaza_json_float(node, "restitution", 0, 1, 0);
    material.rolling_resistance = plaza_json_float(node, "rolling_resistance", 0, 10, 0);
    plaza_error cause;
    plaza_status status = plaza_park_add_material(park, material, &cause);
    if (status == PLAZA_OK && !plaza_hash_index_add(&names->index, NULL, plaza_hash_text(name), names->count)) {
        status = PLAZA_OUT_OF_MEMORY(&cause);
    }
    if (status != PLAZA_OK) plaza_json_fail_with(node, status, cause.message);
    names->names[names->count++] = plaza_json_string(&name_node, "");
}

void plaza_read_materials(plaza_material_names *names, plaza_park *park, const plaza_json *root) {
    plaza_json list = plaza_json_optional(root, "materials");
    size_t count = plaza_json_length(&list);
    names->names = plaza_alloc(NULL, count, sizeof *names->names);
    if (!names->names) plaza_json_fail_with(&list, PLAZA_ERR_MEMORY, "out of memory");
    for (size_t i = 0; names->names && i < count && root->document->status == PLAZA_OK; i++) {
        plaza_json node = plaza_json_element(&list, i);
        read_material(names, park, &node);
    }
}

uint32_t plaza_read_material_name(const plaza_material_names *names, const plaza_json *object, const char *key) {
    plaza_json node = plaza_json_optional(object, key);
    if (!node.value) return 0;
    char name[PLAZA_PARK_NAME_MAX + 1];
    plaza_read_name(&node, "", name);
    uint32_t number = find(names, name);
    if (!number) plaza_fail_unknown_name(&node, "material", plaza_text_closest(name, names->names, names->count));
    return number;
}

void plaza_material_names_release(plaza_material_names *names) {
    plaza_free(NULL, (void *)names->names);
    plaza_hash_index_release(&names->index, NULL);
}
