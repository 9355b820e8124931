/* The JSON of commands and events. As in sim/json/reader.h, a failure is kept in the node's document. */
#ifndef PLAZA_GAME_VALUES_H
#define PLAZA_GAME_VALUES_H

#include "protocol/fields.h"
#include "sim/json/reader.h"

#define PLAZA_JSON_ROOT(document) (&(plaza_json){&(document), (document).root, NULL, NULL, 0})

/* These return 1 to `most` bytes of plain text, or "" if the value is absent or wrong. */
const char *plaza_read_text(const plaza_json *node, size_t most);
const char *plaza_read_required_text(const plaza_json *object, const char *key, size_t most);
const char *plaza_read_optional_text(const plaza_json *object, const char *key, size_t most);

bool plaza_read_flag(const plaza_json *object, const char *key);
double plaza_read_number(const plaza_json *object, const char *key, double low, double high, double fallback);
int64_t plaza_read_integer(const plaza_json *node, int64_t low, int64_t high, int64_t fallback);
/* Reads seconds, and returns milliseconds. */
int64_t plaza_read_ms(const plaza_json *object, const char *key, double low_s, double high_s, int64_t fallback_ms);

/* An empty object counts as an empty array, because Lua cannot tell them apart. */
size_t plaza_read_length(const plaza_json *array, size_t most);
size_t plaza_read_member_count(const plaza_json *object, size_t most);

/* Goes through an object whose keys are the names of fields, items and the like. `member` starts zeroed. */
bool plaza_next_member(const plaza_json *object, plaza_json *member);

/* Reads the members of an object. A whole number becomes an integer, and three numbers a vector. */
void plaza_read_fields(const plaza_json *node, plaza_fields *fields);

/* As plaza_read_fields, but encodes the fields at out->data. */
void plaza_read_packed_fields(const plaza_json *node, ProtobufCBinaryData *out);

json_t *plaza_vec3_to_json(plaza_vec3 vector);
json_t *plaza_fields_to_json(const plaza_field *fields, uint32_t count);

#endif
