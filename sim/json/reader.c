#include "sim/json/reader.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/base/alloc.h"
#include "sim/base/text.h"

static char *skip_string(char *at) {
    for (at++; *at && *at != '"' && *at != '\n'; at++) {
        if (at[0] == '\\' && at[1]) at++;
    }
    return *at ? at + 1 : at;
}

/* Returns the end of the comment, or NULL if it has none. */
static char *blank_comment(char *at) {
    char *end = at[1] == '/' ? at + strcspn(at, "\r\n") : strstr(at + 2, "*/");
    if (!end) return NULL;
    if (at[1] == '*') end += 2;
    for (; at < end; at++) *at = *at == '\n' ? '\n' : ' ';
    return end;
}

/* Turns comments and trailing commas into spaces, so that lines and columns stay where they were. Returns the start of
 * a comment that never ends, or NULL. */
static char *blank_extensions(char *at) {
    char *comma = NULL, previous = '\0';
    while (*at) {
        if (at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
            char *end = blank_comment(at);
            if (!end) return at;
            at = end;
        } else if (strchr(" \t\r\n", *at)) {
            at++;
        } else {
            if (comma && (*at == ']' || *at == '}')) *comma = ' ';
            comma = *at == ',' && previous != '[' && previous != '{' ? at : NULL;
            previous = *at;
            at = *at == '"' ? skip_string(at) : at + 1;
        }
    }
    return NULL;
}

/* `key` starts with its quote. */
static const plaza_json_quota *find_quota(const plaza_json_quota *quotas, const char *key) {
    for (const plaza_json_quota *quota = quotas; quota->most; quota++) {
        for (size_t i = 0; i < PLAZA_COUNT(quota->keys) && quota->keys[i]; i++) {
            size_t length = strlen(quota->keys[i]);
            if (strncmp(key + 1, quota->keys[i], length) == 0 && key[length + 1] == '"') return quota;
        }
    }
    return NULL;
}

/* Follows only brackets and strings, and leaves every other fault of the text to the parser. */
static plaza_status check_quotas(char *at, const plaza_json_quota *quotas, plaza_error *error) {
    enum { DEEPEST = 8, MOST_QUOTAS = 12 };
    const plaza_json_quota *open[DEEPEST] = {0}; /* The quota of each array that the scan is inside. */
    uint32_t counts[MOST_QUOTAS] = {0};
    const char *key = "\"";
    for (size_t depth = 0; *(at += strcspn(at, "\"[]{}")); at = *at == '"' ? skip_string(at) : at + 1) {
        const plaza_json_quota *quota = depth < DEEPEST ? open[depth] : NULL;
        if (*at == '"') {
            key = at;
        } else if (*at == ']' || *at == '}') {
            depth -= depth > 0;
        } else if (*at == '{' && quota && ++counts[quota - quotas] > quota->most) {
            return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "it has over %u %s, which is the limit", quota->most,
                              quota->what);
        } else if (++depth < DEEPEST) {
            open[depth] = *at == '[' ? find_quota(quotas, key) : NULL;
        }
    }
    return PLAZA_OK;
}

/* The UTF-16 code unit of the escape that starts here, or -1. */
static long escaped_unit(const char *at) {
    char digits[5] = "";
    if (at[0] != '\\' || at[1] != 'u') return -1;
    for (size_t i = 0; i < 4; i++) {
        if (!isxdigit((unsigned char)at[2 + i])) return -1;
        digits[i] = at[2 + i];
    }
    return strtol(digits, NULL, 16);
}

static void replace_unfit_escapes(char *at) {
    enum { LENGTH = 6, HIGH_SURROGATE = 0xD800, LOW_SURROGATE = 0xDC00, KIND = 0xFC00 };
    for (; (at = strchr(at, '\\')) && at[1]; at += 2) {
        long unit = escaped_unit(at);
        if ((unit & KIND) == HIGH_SURROGATE && (escaped_unit(at + LENGTH) & KIND) == LOW_SURROGATE) {
            at += LENGTH;
        } else if (unit == 0 || (unit & KIND) == HIGH_SURROGATE || (unit & KIND) == LOW_SURROGATE) {
            for (size_t i = 0; i < 4; i++) at[2 + i] = "FFFD"[i];
        }
    }
}

static plaza_status parse(char *text, size_t size, const plaza_json_quota *quotas, bool is_exported, json_t **root,
                          plaza_error *error) {
    const char *endless = blank_extensions(text);
    if (endless) {
        int line = 1;
        for (const char *at = text; at < endless; at++) line += *at == '\n';
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "line %d: this comment is never closed", line);
    }
    if (strspn(text, " \t\r\n") == size) return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "the file is empty");
    plaza_status status = quotas ? check_quotas(text, quotas, error) : PLAZA_OK;
    if (status != PLAZA_OK) return status;
    json_error_t problem;
    if (is_exported) replace_unfit_escapes(text);
    *root = json_loadb(text, size, (is_exported ? 0 : JSON_REJECT_DUPLICATES) | JSON_DECODE_INT_AS_REAL, &problem);
    if (*root) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "line %d, column %d: %s", problem.line, problem.column, problem.text);
}

static plaza_json open_text(plaza_json_document *document, const char *text, size_t size,
                            const plaza_json_quota *quotas, bool is_exported, plaza_error *error) {
    *document = (plaza_json_document){.error = error};
    char *copy = calloc(size + 1, 1);
    document->status = copy ? parse(memcpy(copy, text, size), size, quotas, is_exported, &document->root, error)
                            : PLAZA_OUT_OF_MEMORY(error);
    free(copy);
    return (plaza_json){.document = document, .value = document->root};
}

plaza_json plaza_json_open(plaza_json_document *document, const char *text, size_t size, plaza_error *error) {
    return open_text(document, text, size, NULL, false, error);
}

plaza_json plaza_json_open_within(plaza_json_document *document, const char *text, size_t size,
                                  const plaza_json_quota *quotas, plaza_error *error) {
    return open_text(document, text, size, quotas, false, error);
}

plaza_json plaza_json_open_exported(plaza_json_document *document, const char *text, size_t size,
                                    const plaza_json_quota *quotas, plaza_error *error) {
    return open_text(document, text, size, quotas, true, error);
}

plaza_status plaza_json_close(plaza_json_document *document) {
    json_decref(document->root);
    return document->status;
}

static void write_path(const plaza_json *node, char *path, size_t capacity) {
    if (!node->parent) return;
    write_path(node->parent, path, capacity);
    size_t length = strlen(path);
    if (node->key) {
        snprintf(path + length, capacity - length, "%s%s", length ? "." : "", node->key);
    } else {
        snprintf(path + length, capacity - length, "[%zu]", node->index);
    }
}

void plaza_json_fail_with(const plaza_json *node, plaza_status status, const char *cause) {
    plaza_json_document *document = node->document;
    if (document->status != PLAZA_OK) return;
    char path[128] = "";
    write_path(node, path, sizeof path);
    if (status != PLAZA_ERR_MEMORY && status != PLAZA_ERR_FILE) status = PLAZA_ERR_CONFIG;
    document->status = PLAZA_FAIL(document->error, status, "%s: %s", *path ? path : "top level", cause);
}

void plaza_json_fail(const plaza_json *node, const char *format, ...) {
    char cause[360];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    plaza_json_fail_with(node, PLAZA_ERR_CONFIG, cause);
}

plaza_json plaza_json_optional(const plaza_json *object, const char *key) {
    return (plaza_json){object->document, json_object_get(object->value, key), object, key, 0};
}

plaza_json plaza_json_required(const plaza_json *object, const char *key) {
    plaza_json node = plaza_json_optional(object, key);
    if (!node.value) plaza_json_fail(object, "the key \"%s\" is missing", key);
    return node;
}

plaza_json plaza_json_element(const plaza_json *array, size_t index) {
    return (plaza_json){array->document, json_array_get(array->value, index), array, NULL, index};
}

/* Whether the node is present and of the wanted type. */
static bool expect(const plaza_json *node, bool matches, const char *wanted) {
    static const char *const types[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "an array", [JSON_STRING] = "a string", [JSON_INTEGER] = "a number",
        [JSON_REAL] = "a number",    [JSON_TRUE] = "true",      [JSON_FALSE] = "false",     [JSON_NULL] = "null"};
    if (node->value && !matches) plaza_json_fail(node, "must be %s, not %s", wanted, types[json_typeof(node->value)]);
    return matches;
}

static void fail_unknown_key(const plaza_json *node, const char *const *keys, size_t count) {
    const char *closest = plaza_text_closest(node->key, keys, count);
    if (closest) {
        plaza_json_fail(node, "unknown key; did you mean \"%s\"?", closest);
        return;
    }
    char list[320] = "";
    for (size_t i = 0; i < count; i++) {
        size_t length = strlen(list);
        snprintf(list + length, sizeof list - length, "%s%s", i ? ", " : "", keys[i]);
    }
    plaza_json_fail(node, "unknown key; the keys here are %s", list);
}

bool plaza_json_is_object(const plaza_json *node) {
    return expect(node, json_is_object(node->value), "an object");
}

void plaza_json_expect_keys(const plaza_json *object, const char *const *keys, size_t count) {
    if (!plaza_json_is_object(object)) return;
    for (void *at = json_object_iter(object->value); at; at = json_object_iter_next(object->value, at)) {
        plaza_json member = plaza_json_optional(object, json_object_iter_key(at));
        size_t i = 0;
        while (i < count && strcmp(keys[i], member.key) != 0) i++;
        if (i == count) fail_unknown_key(&member, keys, count);
    }
}

size_t plaza_json_length(const plaza_json *array) {
    return expect(array, json_is_array(array->value), "an array") ? json_array_size(array->value) : 0;
}

double plaza_json_number(const plaza_json *node, double low, double high, double fallback) {
    if (!expect(node, json_is_number(node->value), "a number")) return fallback;
    double value = json_number_value(node->value);
    if (value >= low && value <= high) return value;
    plaza_json_fail(node, "must be from %.10g to %.10g, not %.10g", low, high, value);
    return fallback;
}

float plaza_json_float(const plaza_json *object, const char *key, double low, double high, float fallback) {
    plaza_json node = plaza_json_optional(object, key);
    return (float)plaza_json_number(&node, low, high, fallback);
}

uint32_t plaza_json_count(const plaza_json *node, uint32_t low, uint32_t high, uint32_t fallback) {
    double value = plaza_json_number(node, low, high, fallback);
    if (value == (uint32_t)value) return (uint32_t)value;
    plaza_json_fail(node, "must be a whole number, not %.10g", value);
    return fallback;
}

bool plaza_json_floats(const plaza_json *node, double low, double high, float *values, size_t count) {
    size_t length = plaza_json_length(node);
    if (node->value && length != count) plaza_json_fail(node, "must be %zu numbers, but has %zu", count, length);
    for (size_t i = 0; length == count && i < count; i++) {
        plaza_json element = plaza_json_element(node, i);
        values[i] = (float)plaza_json_number(&element, low, high, values[i]);
    }
    return length == count;
}

plaza_vec3 plaza_json_vec3(const plaza_json *node, double low, double high, plaza_vec3 fallback) {
    float values[] = {fallback.x, fallback.y, fallback.z};
    plaza_json_floats(node, low, high, values, 3);
    return (plaza_vec3){values[0], values[1], values[2]};
}

bool plaza_json_bool(const plaza_json *node, bool fallback) {
    return expect(node, json_is_boolean(node->value), "true or false") ? json_is_true(node->value) : fallback;
}

const char *plaza_json_string(const plaza_json *node, const char *fallback) {
    return expect(node, json_is_string(node->value), "a string") ? json_string_value(node->value) : fallback;
}
