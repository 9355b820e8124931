#include <plaza/rig_file.h>

#include "sim/base/text.h"
#include "sim/rig_file/readers.h"

static plaza_status read_document(plaza_rig *rig, const char *data, size_t size, plaza_error *error) {
    plaza_gltf gltf;
    plaza_error cause; /* The VRM reader needs an error, even if the caller does not. */
    plaza_gltf_open(&gltf, data, size, &cause);
    bool is_gltf = plaza_is_glb(data, size) || plaza_json_optional(&gltf.root, "asset").value;
    if (is_gltf && plaza_gltf_ok(&gltf)) plaza_read_vrm(rig, &gltf);
    plaza_status status = plaza_json_close(&gltf.document);
    if (status != PLAZA_OK) return PLAZA_FAIL(error, status, "%s", cause.message);
    if (is_gltf) return PLAZA_OK;

    plaza_json_document document; /* What is written by hand is read strictly. */
    plaza_json root = plaza_json_open(&document, data, size, error);
    if (document.status == PLAZA_OK) plaza_read_rig_json(rig, &root);
    return plaza_json_close(&document);
}

plaza_status plaza_rig_read(plaza_rig *rig, const void *data, uint64_t size, plaza_error *error) {
    rig_mark mark;
    plaza_status status = plaza_rig_begin_adding(rig, &mark, error);
    if (status != PLAZA_OK) return status;
    if (size > PLAZA_RIG_MAX_FILE) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "the file is over %d MB", PLAZA_RIG_MAX_FILE / 1000000);
    }
    size_t length = (size_t)size;
    const char *bytes = size ? data : "";
    if (plaza_text_utf16_order(bytes, length)) {
        return PLAZA_FAIL(error, PLAZA_ERR_FILE, "the file is UTF-16; save it as UTF-8");
    }
    if (!plaza_is_glb(bytes, length)) status = plaza_text_trim(&bytes, &length, error);
    if (status == PLAZA_OK) {
        status = read_document(rig, bytes, length, error);
    } else {
        plaza_error_prefix(error, "the file is not a GLB or a VRM, and as JSON");
    }
    return plaza_rig_end_adding(rig, &mark, status, error);
}
