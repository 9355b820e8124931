#include "sim/gltf/document.h"

#include <string.h>

enum { HEADER_SIZE = 12, CHUNK_HEADER_SIZE = 8, JSON_CHUNK = 0x4E4F534A, BINARY_CHUNK = 0x004E4942 };

uint32_t plaza_gltf_index(const plaza_json *reference, const plaza_json *list) {
    uint32_t index = plaza_json_count(reference, 0, UINT32_MAX - 1, PLAZA_GLTF_NONE);
    size_t length = plaza_json_length(list);
    if (index == PLAZA_GLTF_NONE || index < length) return index;
    plaza_json_fail(reference, "index %u is out of range: there are %zu %s", index, length, list->key);
    return PLAZA_GLTF_NONE;
}

plaza_json plaza_gltf_follow(const plaza_json *reference, const plaza_json *list) {
    plaza_json object = plaza_json_element(list, plaza_gltf_index(reference, list));
    plaza_json_is_object(&object);
    return object;
}

uint32_t plaza_gltf_count(const plaza_json *object, const char *key, bool required) {
    plaza_json node = required ? plaza_json_required(object, key) : plaza_json_optional(object, key);
    return plaza_json_count(&node, 0, UINT32_MAX, 0);
}

/* ---- The container */

static uint32_t little_endian(const uint8_t *at) {
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static plaza_status split_glb(plaza_bytes file, plaza_bytes *text, plaza_bytes *binary, plaza_error *error) {
    if (file.size < HEADER_SIZE) return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "truncated: it ends within the GLB header");
    uint32_t version = little_endian(file.data + 4), length = little_endian(file.data + 8);
    if (version != 2) return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "GLB version %u is not supported, only 2", version);
    if (length > file.size) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "truncated: its header gives %u bytes, but it has %zu", length,
                          file.size);
    }
    *text = (plaza_bytes){0};
    for (size_t at = HEADER_SIZE; at < length;) {
        if (length - at < CHUNK_HEADER_SIZE || little_endian(file.data + at) > length - at - CHUNK_HEADER_SIZE) {
            return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "truncated: the chunk at byte %zu runs past the end", at);
        }
        plaza_bytes chunk = {file.data + at + CHUNK_HEADER_SIZE, little_endian(file.data + at)};
        uint32_t type = little_endian(file.data + at + 4);
        if (type == JSON_CHUNK && !text->data) *text = chunk;
        if (type == BINARY_CHUNK && !binary->data) *binary = chunk;
        at += CHUNK_HEADER_SIZE + chunk.size;
    }
    if (!text->data) return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "the GLB has no JSON chunk");
    while (text->size && text->data[text->size - 1] == 0) text->size--; /* Some exporters pad with zeros. */
    return PLAZA_OK;
}

bool plaza_is_glb(const void *data, size_t size) {
    return size >= 4 && memcmp(data, "glTF", 4) == 0;
}

void plaza_gltf_open(plaza_gltf *gltf, const void *data, size_t size, plaza_error *error) {
    static const plaza_json_quota quotas[] = {{{"nodes"}, PLAZA_GLTF_MAX_NODES, "nodes"}, {{NULL}, 0, NULL}};
    plaza_bytes file = {(uint8_t *)data, size}, text = file;
    *gltf = (plaza_gltf){.document.error = error, .root.document = &gltf->document};
    if (plaza_is_glb(data, size)) gltf->document.status = split_glb(file, &text, &gltf->binary, error);
    if (plaza_gltf_ok(gltf)) {
        gltf->root = plaza_json_open_exported(&gltf->document, (const char *)text.data, text.size, quotas, error);
    }
    plaza_json_is_object(&gltf->root);
    gltf->nodes = plaza_json_optional(&gltf->root, "nodes");
    gltf->meshes = plaza_json_optional(&gltf->root, "meshes");
    gltf->accessors = plaza_json_optional(&gltf->root, "accessors");
    gltf->views = plaza_json_optional(&gltf->root, "bufferViews");
}
