/* Reads the members that several parts of a rig have in common. */
#include <string.h>

#include "sim/base/text.h"
#include "sim/rig_file/readers.h"

static const char *const nouns[] = {"bone", "mesh", "collider", "chain or sheet"};

void *plaza_json_scratch(const plaza_json *node, size_t count, size_t size) {
    void *block = plaza_json_ok(node) ? plaza_alloc(NULL, count, size) : NULL;
    if (!block) plaza_json_fail_with(node, PLAZA_ERR_MEMORY, "out of memory");
    return block;
}

float plaza_json_float_at(const plaza_json *object, const char *key, double low, double high, float fallback) {
    plaza_json member = plaza_json_optional(object, key);
    return (float)plaza_json_number(&member, low, high, fallback);
}

plaza_vec3 plaza_json_vec3_at(const plaza_json *object, const char *key, plaza_vec3 fallback) {
    plaza_json member = plaza_json_optional(object, key);
    return plaza_json_vec3(&member, -RIG_LARGEST, RIG_LARGEST, fallback);
}

uint32_t plaza_json_find_name(const plaza_rig *rig, const plaza_json *place, const char *name, uint32_t list) {
    uint32_t index = plaza_rig_find(rig, list, name), count = plaza_rig_count(rig, list);
    if (index != NONE) return index;
    for (uint32_t i = 0; i < count; i++) {
        const char *candidate = plaza_rig_name(rig, list, i);
        if (!*candidate || !plaza_text_closest(name, &candidate, 1)) continue;
        plaza_json_fail(place, "there is no %s \"%s\"; did you mean \"%s\"?", nouns[list], name, candidate);
    }
    plaza_json_fail(place, "there is no %s \"%s\" in this file, or in one that was read before it", nouns[list], name);
    return NONE;
}

uint32_t plaza_json_named(const plaza_rig *rig, const plaza_json *name, uint32_t list) {
    const char *text = plaza_json_string(name, NULL);
    return text && plaza_json_ok(name) ? plaza_json_find_name(rig, name, text, list) : NONE;
}

const char *plaza_json_new_name(const plaza_rig *rig, const plaza_json *object, uint32_t list) {
    plaza_json name = plaza_json_required(object, "name");
    const char *text = plaza_json_string(&name, "");
    if (!*text || strlen(text) > PLAZA_RIG_NAME_MAX - 16) {
        plaza_json_fail(&name, "must have 1 to %d bytes", PLAZA_RIG_NAME_MAX - 16);
    }
    if (plaza_rig_find(rig, list, text) != NONE) {
        plaza_json_fail(&name, "there is a %s \"%s\" already", nouns[list], text);
    }
    return text;
}

uint32_t plaza_json_part_at(const plaza_json *object, const char *key) {
    plaza_json member = plaza_json_optional(object, key);
    return plaza_json_count(&member, 0, 31, 0);
}
