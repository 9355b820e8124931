#include "sim/gltf/document.h"

#include <stdlib.h>
#include <string.h>

#include "sim/base/alloc.h"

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

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static void check_support(const plaza_json *root) {
    /* The first three are read. The rest only change how things look. */
    static const char *const harmless[] = {"KHR_mesh_quantization", "OMI_physics_shape", "OMI_physics_body",
                                           "KHR_materials_",        "KHR_texture_",      "EXT_texture_",
                                           "MSFT_texture_",         "KHR_lights_",       "EXT_lights_"};
    plaza_json asset = plaza_json_required(root, "asset"), version = plaza_json_required(&asset, "version");
    const char *text = plaza_json_string(&version, "2.0");
    if (!starts_with(text, "2.")) plaza_json_fail(&version, "glTF %s is not supported, only 2", text);

    plaza_json required = plaza_json_optional(root, "extensionsRequired");
    for (size_t i = 0; i < plaza_json_length(&required); i++) {
        plaza_json entry = plaza_json_element(&required, i);
        const char *name = plaza_json_string(&entry, "");
        size_t known = 0;
        while (known < PLAZA_COUNT(harmless) && !starts_with(name, harmless[known])) known++;
        if (known < PLAZA_COUNT(harmless)) continue;
        plaza_json_fail(&entry, "the extension %s is not supported; export the file without it", name);
    }
}

/* ---- Buffers */

static int digit_of(char c, const char *digits) {
    const char *found = c ? strchr(digits, c) : NULL;
    return found ? (int)(found - digits) : -1;
}

static void decode_data_uri(const plaza_json *uri, const char *text, plaza_bytes *bytes) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const char *at = strstr(text, ";base64,");
    if (!at) {
        plaza_json_fail(uri, "a data URI must be base64");
        return;
    }
    at += strlen(";base64,");
    bytes->data = malloc(strlen(at) / 4 * 3 + 3);
    if (!bytes->data) plaza_json_fail_with(uri, PLAZA_ERR_MEMORY, "out of memory");
    uint8_t numbers[256] = {0}; /* Of the digits, counted from 1. */
    for (size_t i = 0; digits[i]; i++) numbers[(uint8_t)digits[i]] = (uint8_t)(i + 1);
    for (uint32_t pending = 0, bits = 0; bytes->data && *at && *at != '='; at++) {
        int digit = numbers[(uint8_t)*at] - 1;
        if (digit < 0) {
            plaza_json_fail(uri, "character %zu is not base64", (size_t)(at - text) + 1);
            return;
        }
        pending = pending << 6 | (uint32_t)digit;
        bits += 6;
        if (bits >= 8) bytes->data[bytes->size++] = (uint8_t)(pending >> (bits -= 8));
    }
}

/* Undoes percent-encoding, and takes a backslash as the slash that it is on Windows. */
static bool decode_path(const char *uri, char *path, size_t capacity) {
    static const char digits[] = "0123456789ABCDEF0123456789abcdef";
    size_t length = 0;
    for (; *uri && length + 1 < capacity; uri++) {
        int high = *uri == '%' ? digit_of(uri[1], digits) : -1, low = high < 0 ? -1 : digit_of(uri[2], digits);
        char c = *uri;
        if (low >= 0) {
            c = (char)(high % 16 * 16 + low % 16);
            uri += 2;
        }
        if (c == '\0') return false;
        path[length++] = (char)(c == '\\' ? '/' : c);
    }
    path[length] = '\0';
    return length > 0 && !*uri;
}

static void read_buffer_file(const plaza_json *uri, const char *text, const plaza_files *files, const char *model,
                             plaza_bytes *bytes) {
    char path[1024];
    plaza_error cause;
    if (!decode_path(text, path, sizeof path)) {
        plaza_json_fail(uri, "is not a usable path");
    } else if (path[0] == '/' || path[strcspn(path, ":/")] == ':') {
        plaza_json_fail(uri, "\"%s\" is outside the park's folder; a buffer's path must be relative", path);
    } else if (files->read(files->context, model, path, bytes, &cause) != PLAZA_OK) {
        plaza_json_fail_with(uri, cause.status, cause.message);
    }
}

static void check_total(const plaza_json *buffers, uint64_t bytes) {
    if (bytes > PLAZA_GLTF_MAX_BYTES) plaza_json_fail(buffers, "they hold over %d MB", PLAZA_GLTF_MAX_BYTES / 1000000);
}

/* So that none is read if they are too large. */
static void check_declared_total(const plaza_json *buffers) {
    uint64_t total = 0;
    for (size_t i = 0; i < plaza_json_length(buffers); i++) {
        plaza_json entry = plaza_json_element(buffers, i), length = plaza_json_optional(&entry, "byteLength");
        total += plaza_json_count(&length, 0, PLAZA_GLTF_MAX_BYTES, 0);
    }
    check_total(buffers, total);
}

static void load_buffers(plaza_gltf *gltf, const plaza_files *files, const char *model, plaza_bytes binary) {
    plaza_json list = plaza_json_optional(&gltf->root, "buffers");
    size_t count = plaza_json_length(&list), total = 0;
    check_declared_total(&list);
    gltf->buffers = calloc(count + 1, sizeof *gltf->buffers);
    if (!gltf->buffers) plaza_json_fail_with(&list, PLAZA_ERR_MEMORY, "out of memory");
    for (; gltf->buffers && plaza_gltf_ok(gltf) && gltf->buffer_count < count; gltf->buffer_count++) {
        plaza_json entry = plaza_json_element(&list, gltf->buffer_count), uri = plaza_json_optional(&entry, "uri");
        plaza_json length = plaza_json_required(&entry, "byteLength");
        struct plaza_gltf_buffer *buffer = &gltf->buffers[gltf->buffer_count];
        const char *text = plaza_json_string(&uri, NULL);
        buffer->owned = text != NULL;
        if (text && starts_with(text, "data:")) {
            decode_data_uri(&uri, text, &buffer->bytes);
        } else if (text) {
            read_buffer_file(&uri, text, files, model, &buffer->bytes);
        } else if (gltf->buffer_count == 0 && binary.data) {
            buffer->bytes = binary;
        } else {
            plaza_json_fail(&entry, "the buffer is missing: it has no uri, and is not the binary chunk of a GLB");
        }
        total += buffer->bytes.size;
        check_total(&list, total);
        size_t declared = plaza_json_count(&length, 0, PLAZA_GLTF_MAX_BYTES, 0);
        if (declared > buffer->bytes.size) {
            plaza_json_fail(&entry, "truncated: its byteLength is %zu, but it has %zu bytes", declared,
                            buffer->bytes.size);
        } else {
            buffer->bytes.size = declared;
        }
    }
}

/* ---- Opening */

bool plaza_is_glb(const void *data, size_t size) {
    return size >= 4 && memcmp(data, "glTF", 4) == 0;
}

/* Returns the binary chunk, if there is one. */
static plaza_bytes parse(plaza_gltf *gltf, plaza_bytes file, plaza_status status, plaza_error *error) {
    plaza_bytes text = file, binary = {0};
    if (status == PLAZA_OK && plaza_is_glb(file.data, file.size)) status = split_glb(file, &text, &binary, error);
    gltf->document = (plaza_json_document){.status = status, .error = error};
    static const plaza_json_quota quotas[] = {{{"nodes"}, PLAZA_GLTF_MAX_NODES, "nodes"}, {{NULL}, 0, NULL}};
    gltf->root = status == PLAZA_OK
                     ? plaza_json_open_within(&gltf->document, (const char *)text.data, text.size, quotas, error)
                     : (plaza_json){.document = &gltf->document};
    gltf->nodes = plaza_json_optional(&gltf->root, "nodes");
    gltf->meshes = plaza_json_optional(&gltf->root, "meshes");
    gltf->accessors = plaza_json_optional(&gltf->root, "accessors");
    gltf->views = plaza_json_optional(&gltf->root, "bufferViews");
    return binary;
}

void plaza_gltf_open(plaza_gltf *gltf, const plaza_files *files, const char *model, plaza_error *error) {
    *gltf = (plaza_gltf){0};
    plaza_status status = files->read(files->context, model, NULL, &gltf->file, error);
    plaza_bytes binary = parse(gltf, gltf->file, status, error);
    if (!plaza_json_is_object(&gltf->root)) return;
    check_support(&gltf->root);
    load_buffers(gltf, files, model, binary);
}

void plaza_gltf_open_json(plaza_gltf *gltf, const void *data, size_t size, plaza_error *error) {
    *gltf = (plaza_gltf){0};
    parse(gltf, (plaza_bytes){(uint8_t *)data, size}, PLAZA_OK, error);
    plaza_json_is_object(&gltf->root);
}

plaza_status plaza_gltf_close(plaza_gltf *gltf) {
    for (size_t i = 0; i < gltf->buffer_count; i++) {
        if (gltf->buffers[i].owned) free(gltf->buffers[i].bytes.data);
    }
    free(gltf->buffers);
    free(gltf->file.data);
    return plaza_json_close(&gltf->document);
}
