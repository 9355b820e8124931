/* Reads JSON that people write: comments and trailing commas are allowed, and every error names its place.
 *
 * A node is a value together with the path to it. The first failure is kept in the document and later ones are ignored,
 * so a reader can go through all its fields and look at the status once. */
#ifndef PLAZA_JSON_READER_H
#define PLAZA_JSON_READER_H

#include <stdbool.h>

#include <jansson.h>

#include "sim/base/status.h"

typedef struct plaza_json_document {
    json_t *root;
    plaza_status status;
    plaza_error *error;
} plaza_json_document;

/* A node borrows its parent, which must outlive it. */
typedef struct plaza_json {
    plaza_json_document *document;
    json_t *value; /* NULL if absent. */
    const struct plaza_json *parent;
    const char *key; /* NULL for an element of an array, and for the root. */
    size_t index;
} plaza_json;

/* Returns the root, which is absent if the text is not JSON. */
plaza_json plaza_json_open(plaza_json_document *document, const char *text, size_t size, plaza_error *error);

/* How many objects all the arrays under these keys may hold together. */
typedef struct plaza_json_quota {
    const char *keys[2]; /* The second may be NULL. */
    uint32_t most;
    const char *what; /* For the message, as in "solids and zones". */
} plaza_json_quota;

/* As plaza_json_open, but a text that exceeds a quota is refused unparsed, since parsing takes some twenty times a
 * text's size in memory. `quotas` has up to twelve entries, and ends with a zeroed one. */
plaza_json plaza_json_open_within(plaza_json_document *document, const char *text, size_t size,
                                  const plaza_json_quota *quotas, plaza_error *error);

/* As plaza_json_open, for what a tool has written. As in JavaScript, the last of a repeated key counts. An escape that
 * is no character of a C string, such as that of NUL, becomes U+FFFD. */
plaza_json plaza_json_open_exported(plaza_json_document *document, const char *text, size_t size,
                                    const plaza_json_quota *quotas, plaza_error *error);

/* Frees the values and returns the status. */
plaza_status plaza_json_close(plaza_json_document *document);

/* Fails the document with "path: message". */
PLAZA_PRINTF(2) void plaza_json_fail(const plaza_json *node, const char *format, ...);

/* As plaza_json_fail, for a cause that other code has found. Running out of memory and a file that cannot be read keep
 * their status. */
void plaza_json_fail_with(const plaza_json *node, plaza_status status, const char *cause);

plaza_json plaza_json_optional(const plaza_json *object, const char *key);
plaza_json plaza_json_required(const plaza_json *object, const char *key);
plaza_json plaza_json_element(const plaza_json *array, size_t index);

/* Checks that the node, if present, is an object with no keys but these. A misspelt key gets a suggestion. */
void plaza_json_expect_keys(const plaza_json *object, const char *const *keys, size_t count);

#define PLAZA_JSON_KEYS(object, ...)                                                                                   \
    plaza_json_expect_keys(object, (const char *const[]){__VA_ARGS__},                                                 \
                           sizeof((const char *const[]){__VA_ARGS__}) / sizeof(const char *))

/* Each of these checks the type, and returns the fallback for a node that is absent or wrong. */
bool plaza_json_is_object(const plaza_json *node);
size_t plaza_json_length(const plaza_json *array);
double plaza_json_number(const plaza_json *node, double low, double high, double fallback);
uint32_t plaza_json_count(const plaza_json *node, uint32_t low, uint32_t high, uint32_t fallback);
plaza_vec3 plaza_json_vec3(const plaza_json *node, double low, double high, plaza_vec3 fallback);
bool plaza_json_bool(const plaza_json *node, bool fallback);
const char *plaza_json_string(const plaza_json *node, const char *fallback);

/* As plaza_json_number, for the optional member with this key. */
float plaza_json_float(const plaza_json *object, const char *key, double low, double high, float fallback);

/* Reads an array of exactly `count` numbers. Returns false if it is absent or of another length. */
bool plaza_json_floats(const plaza_json *node, double low, double high, float *values, size_t count);

#endif
