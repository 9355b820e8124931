#include "server/game/values.h"

#include <float.h>

#include "sim/base/text.h"
#include "sim/base/vec.h"

const char *plaza_read_text(const plaza_json *node, size_t most) {
    const char *text = plaza_json_string(node, "");
    if (!node->value || (*text && plaza_text_is_plain(text, most))) return text;
    plaza_json_fail(node, "must be 1 to %zu bytes without control characters", most);
    return "";
}

const char *plaza_read_required_text(const plaza_json *object, const char *key, size_t most) {
    plaza_json node = plaza_json_required(object, key);
    return plaza_read_text(&node, most);
}

const char *plaza_read_optional_text(const plaza_json *object, const char *key, size_t most) {
    plaza_json node = plaza_json_optional(object, key);
    return plaza_read_text(&node, most);
}

bool plaza_read_flag(const plaza_json *object, const char *key) {
    plaza_json node = plaza_json_optional(object, key);
    return plaza_json_bool(&node, false);
}

int64_t plaza_read_integer(const plaza_json *node, int64_t low, int64_t high, int64_t fallback) {
    double value = plaza_json_number(node, (double)low, (double)high, (double)fallback);
    if (value == floor(value)) return (int64_t)value;
    plaza_json_fail(node, "must be a whole number, not %.10g", value);
    return fallback;
}

double plaza_read_number(const plaza_json *object, const char *key, double low, double high, double fallback) {
    plaza_json node = plaza_json_optional(object, key);
    return plaza_json_number(&node, low, high, fallback);
}

int64_t plaza_read_ms(const plaza_json *object, const char *key, double low_s, double high_s, int64_t fallback_ms) {
    return llround(plaza_read_number(object, key, low_s, high_s, (double)fallback_ms / 1000) * 1000);
}

static size_t bounded(const plaza_json *node, size_t count, size_t most) {
    if (count <= most) return count;
    plaza_json_fail(node, "may have %zu entries, not %zu", most, count);
    return 0;
}

size_t plaza_read_length(const plaza_json *array, size_t most) {
    if (json_is_object(array->value) && json_object_size(array->value) == 0) return 0;
    return bounded(array, plaza_json_length(array), most);
}

size_t plaza_read_member_count(const plaza_json *object, size_t most) {
    return plaza_json_is_object(object) ? bounded(object, json_object_size(object->value), most) : 0;
}

bool plaza_next_member(const plaza_json *object, plaza_json *member) {
    if (!plaza_json_is_object(object) || object->document->status != PLAZA_OK) return false;
    void *at = member->key ? json_object_iter_next(object->value, json_object_key_to_iter(member->key))
                           : json_object_iter(object->value);
    if (!at) return false;
    *member = (plaza_json){object->document, json_object_iter_value(at), object, json_object_iter_key(at), 0};
    if (plaza_is_key(member->key)) return true;
    plaza_json_fail(member, "a name must be 1 to %d bytes without control characters", PLAZA_KEY_MAX);
    return false;
}

static plaza_field read_field(const plaza_json *node) {
    const json_t *value = node->value;
    const char *key = node->key;
    if (json_is_boolean(value)) return plaza_field_flag(key, json_is_true(value));
    if (json_is_array(value)) return plaza_field_vector(key, plaza_json_vec3(node, -FLT_MAX, FLT_MAX, vec3(0, 0, 0)));
    if (json_is_string(value)) {
        return plaza_field_text(key, json_string_length(value) ? plaza_read_text(node, PLAZA_FIELD_TEXT_MAX) : "");
    }
    if (!json_is_number(value)) plaza_json_fail(node, "must be true, false, a number, a text or three numbers");
    double number = json_number_value(value);
    bool whole = number == floor(number) && fabs(number) <= (double)PLAZA_MAX_INTEGER;
    return whole ? plaza_field_integer(key, (int64_t)number) : plaza_field_number(key, number);
}

void plaza_read_fields(const plaza_json *node, plaza_fields *fields) {
    plaza_json member = {0};
    fields->count = 0;
    plaza_read_member_count(node, PLAZA_MAX_FIELDS);
    while (plaza_next_member(node, &member)) fields->list[fields->count++] = read_field(&member);
}

void plaza_read_packed_fields(const plaza_json *node, ProtobufCBinaryData *out) {
    plaza_fields fields;
    plaza_error error;
    plaza_read_fields(node, &fields);
    plaza_status status = plaza_fields_pack(fields.list, fields.count, PLAZA_MAX_FIELD_BYTES, out, &error);
    if (status != PLAZA_OK) plaza_json_fail_with(node, status, error.message);
}

/* A float is written with the digits that it has, and not with those that widening it adds. */
static double tidy(float value) {
    return fabsf(value) < 1e6F ? round((double)value * 1e4) / 1e4 : value;
}

json_t *plaza_vec3_to_json(plaza_vec3 vector) {
    return json_pack("[fff]", tidy(vector.x), tidy(vector.y), tidy(vector.z));
}

static json_t *value_to_json(const plaza_field *field) {
    switch (field->type) {
    case PLAZA_FIELD_FLAG: return json_boolean(field->integer);
    case PLAZA_FIELD_INTEGER: return json_integer(field->integer);
    case PLAZA_FIELD_NUMBER: return json_real(field->number);
    case PLAZA_FIELD_TEXT: return json_string(field->text);
    case PLAZA_FIELD_VECTOR: return plaza_vec3_to_json(field->vector);
    default: return json_null();
    }
}

json_t *plaza_fields_to_json(const plaza_field *fields, uint32_t count) {
    json_t *object = json_object();
    for (uint32_t i = 0; i < count; i++) json_object_set_new(object, fields[i].key, value_to_json(&fields[i]));
    return object;
}
