#include "sim/gltf/buffers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/gltf/codecs.h"
#include "sim/gltf/extensions.h"

/* Fills `extensions`, which the result borrows. */
static plaza_json meshopt_of(const plaza_json *object, plaza_json *extensions) {
    plaza_json meshopt = plaza_gltf_extension(object, extensions, "EXT_meshopt_compression");
    return meshopt.value ? meshopt : plaza_json_optional(extensions, "KHR_meshopt_compression");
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
    uint8_t numbers[256] = {0}; /* Each digit's value plus 1. */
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

/* A fallback buffer stands for what compressed views decode to. Its file, if it names one, is for readers that cannot
 * decode them. */
static bool is_fallback(const plaza_json *buffer) {
    plaza_json extensions, meshopt = meshopt_of(buffer, &extensions);
    return json_is_true(json_object_get(meshopt.value, "fallback"));
}

/* Runs first, so that no buffer is read if together they are too large. */
static void check_declared_total(const plaza_json *buffers) {
    uint64_t total = 0;
    for (size_t i = 0; i < plaza_json_length(buffers); i++) {
        plaza_json entry = plaza_json_element(buffers, i), length = plaza_json_optional(&entry, "byteLength");
        if (!is_fallback(&entry)) total += plaza_json_count(&length, 0, PLAZA_GLTF_MAX_BYTES, 0);
    }
    check_total(buffers, total);
}

/* A buffer that has no bytes is an error only once a view needs them. Returns how many bytes it holds. */
static size_t load_buffer(plaza_buffers *self, const plaza_json *entry, const plaza_files *files, const char *model) {
    plaza_json uri = plaza_json_optional(entry, "uri"), length = plaza_json_required(entry, "byteLength");
    struct plaza_buffer *buffer = &self->list[entry->index];
    const char *text = plaza_json_string(&uri, NULL);
    if (is_fallback(entry) || (!text && (entry->index > 0 || !self->gltf->binary.data))) return 0;
    buffer->owned = text != NULL;
    if (!text) {
        buffer->bytes = self->gltf->binary;
    } else if (strncmp(text, "data:", 5) == 0) {
        decode_data_uri(&uri, text, &buffer->bytes);
    } else {
        read_buffer_file(&uri, text, files, model, &buffer->bytes);
    }
    size_t size = buffer->bytes.size, declared = plaza_json_count(&length, 0, PLAZA_GLTF_MAX_BYTES, 0);
    if (declared > size) {
        plaza_json_fail(entry, "truncated: its byteLength is %zu, but it has %zu bytes", declared, size);
    } else {
        buffer->bytes.size = declared;
    }
    return size;
}

void plaza_buffers_load(plaza_buffers *buffers, const plaza_gltf *gltf, const plaza_files *files, const char *model) {
    plaza_json list = plaza_json_optional(&gltf->root, "buffers");
    size_t count = plaza_json_length(&list), total = 0;
    check_declared_total(&list);
    *buffers = (plaza_buffers){gltf, calloc(count + 1, sizeof *buffers->list),
                               .decoded = calloc(plaza_json_length(&gltf->views) + 1, sizeof *buffers->decoded)};
    if (!buffers->list || !buffers->decoded) {
        plaza_json_fail_with(&list, PLAZA_ERR_MEMORY, "out of memory");
        return;
    }
    for (; plaza_gltf_ok(gltf) && buffers->count < count; buffers->count++) {
        plaza_json entry = plaza_json_element(&list, buffers->count);
        total += load_buffer(buffers, &entry, files, model);
        check_total(&list, total);
    }
}

void plaza_buffers_release(plaza_buffers *buffers) {
    for (size_t i = 0; i < buffers->count; i++) {
        if (buffers->list[i].owned) free(buffers->list[i].bytes.data);
    }
    for (size_t i = 0; buffers->decoded && i < json_array_size(buffers->gltf->views.value); i++) {
        free(buffers->decoded[i].data);
    }
    free(buffers->list);
    free(buffers->decoded);
}

/* ---- Views */

/* `range` has a buffer, a byteOffset and a byteLength. */
static plaza_bytes slice(const plaza_buffers *self, const plaza_json *range) {
    plaza_json list = plaza_json_optional(&self->gltf->root, "buffers"),
               reference = plaza_json_required(range, "buffer");
    plaza_json entry = plaza_gltf_follow(&reference, &list);
    uint64_t start = plaza_gltf_count(range, "byteOffset", false), length = plaza_gltf_count(range, "byteLength", true);
    if (!plaza_gltf_ok(self->gltf)) return (plaza_bytes){0};
    plaza_bytes bytes = self->list[entry.index].bytes;
    if (bytes.data && start + length <= bytes.size) return (plaza_bytes){bytes.data + start, (size_t)length};
    if (bytes.data) {
        plaza_json_fail(range, "it ends at byte %" PRIu64 " of a buffer of %zu", start + length, bytes.size);
    } else {
        plaza_json_fail(&entry, "the buffer is missing: it has no uri, and is not the binary chunk of a GLB");
    }
    return (plaza_bytes){0};
}

static void decode(plaza_buffers *self, const plaza_json *meshopt, plaza_bytes *decoded) {
    plaza_json mode = plaza_json_required(meshopt, "mode"), filter = plaza_json_optional(meshopt, "filter");
    plaza_bytes packed = slice(self, meshopt);
    plaza_meshopt_view view = {packed.data, packed.size, .mode = plaza_json_string(&mode, "")};
    view.filter = plaza_json_string(&filter, "NONE");
    view.count = plaza_gltf_count(meshopt, "count", true);
    view.stride = plaza_gltf_count(meshopt, "byteStride", true);
    uint64_t size = (uint64_t)view.count * view.stride;
    if (size > PLAZA_GLTF_MAX_DECODED_BYTES - self->decoded_bytes) {
        plaza_json_fail(meshopt, "the compressed geometry of a file may come to %d MB",
                        PLAZA_GLTF_MAX_DECODED_BYTES / 1000000);
    }
    if (!plaza_gltf_ok(self->gltf)) return;
    self->decoded_bytes += size;
    *decoded = (plaza_bytes){malloc((size_t)size + 1), (size_t)size};
    plaza_error cause;
    plaza_status status =
        decoded->data ? plaza_meshopt_decode(&view, decoded->data, &cause) : PLAZA_OUT_OF_MEMORY(&cause);
    if (status != PLAZA_OK) plaza_json_fail_with(meshopt, status, cause.message);
}

plaza_bytes plaza_buffers_view(plaza_buffers *buffers, const plaza_json *view) {
    plaza_json extensions, meshopt = meshopt_of(view, &extensions);
    if (!plaza_gltf_ok(buffers->gltf) || !view->value) return (plaza_bytes){0};
    if (!meshopt.value) return slice(buffers, view);
    plaza_bytes *decoded = &buffers->decoded[view->index];
    if (!decoded->data) decode(buffers, &meshopt, decoded);
    return plaza_gltf_ok(buffers->gltf) ? *decoded : (plaza_bytes){0};
}
