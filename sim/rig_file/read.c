#include <plaza/rig_file.h>

#include <stdlib.h>

#include "sim/base/text.h"
#include "sim/rig_file/readers.h"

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

static plaza_status read_document(plaza_rig *rig, const void *data, size_t size, plaza_error *error) {
    plaza_gltf gltf;
    plaza_gltf_open_json(&gltf, data, size, error);
    if (plaza_json_optional(&gltf.root, "asset").value) {
        plaza_read_vrm(rig, &gltf);
    } else if (plaza_gltf_ok(&gltf)) {
        plaza_read_rig_json(rig, &gltf.root);
    }
    return plaza_gltf_close(&gltf);
}

plaza_status plaza_rig_read(plaza_rig *rig, const void *data, uint64_t size, plaza_error *error) {
    rig_mark mark;
    plaza_status status = plaza_rig_begin_adding(rig, &mark, error);
    if (status != PLAZA_OK) return status;
    if (size > PLAZA_RIG_MAX_FILE) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "the file is over %d MB", PLAZA_RIG_MAX_FILE / 1000000);
    }
    size_t length = (size_t)size;
    char *text = NULL;
    if (!plaza_is_glb(data, length)) status = plaza_text_decode(data, &length, &text, error);
    if (status == PLAZA_ERR_FILE) {
        plaza_error_prefix(error, "the file is not a GLB or a VRM, and as JSON");
    } else if (status == PLAZA_OK) {
        status = read_document(rig, text ? text : data, length, error);
    }
    free(text);
    return plaza_rig_end_adding(rig, &mark, status, error);
}
