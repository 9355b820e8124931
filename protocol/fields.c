#include "protocol/fields.h"

#include <string.h>

#include "sim/base/text.h"
#include "sim/base/vec.h"

static_assert(sizeof(plaza_field) == 160 && sizeof(plaza_action) == 64, "bindings depend on these layouts");

const char *const plaza_look_keys[PLAZA_LOOKS] = {"outfit.0", "outfit.1", "outfit.2", "outfit.3", "outfit.4",
                                                  "outfit.5", "outfit.6", "outfit.7", "name"};

uint32_t plaza_look_of(const char *key) {
    uint32_t look = 0;
    while (look < PLAZA_LOOKS && strcmp(plaza_look_keys[look], key) != 0) look++;
    return look;
}

/* Text that is too long is left without its terminating NUL, which is how the checks detect it. */
static void fill(char *to, size_t capacity, const char *text) {
    for (size_t i = 0; text && i < capacity && text[i]; i++) to[i] = text[i];
}

static plaza_field named(const char *key, plaza_field field) {
    fill(field.key, sizeof field.key, key);
    return field;
}

plaza_field plaza_field_none(const char *key) {
    return named(key, (plaza_field){0});
}

plaza_field plaza_field_flag(const char *key, int32_t flag) {
    return named(key, (plaza_field){.type = PLAZA_FIELD_FLAG, .integer = flag != 0});
}

plaza_field plaza_field_integer(const char *key, int64_t integer) {
    return named(key, (plaza_field){.type = PLAZA_FIELD_INTEGER, .integer = integer, .number = (double)integer});
}

plaza_field plaza_field_number(const char *key, double number) {
    return named(key, (plaza_field){.type = PLAZA_FIELD_NUMBER, .number = number});
}

plaza_field plaza_field_text(const char *key, const char *text) {
    plaza_field field = {.type = PLAZA_FIELD_TEXT};
    fill(field.text, sizeof field.text, text);
    return named(key, field);
}

plaza_field plaza_field_vector(const char *key, plaza_vec3 vector) {
    return named(key, (plaza_field){.type = PLAZA_FIELD_VECTOR, .vector = vector});
}

const plaza_field *plaza_field_find(const plaza_field *fields, uint32_t count, const char *key) {
    for (uint32_t i = 0; i < count; i++) {
        if (strncmp(fields[i].key, key, sizeof fields->key) == 0) return &fields[i];
    }
    return NULL;
}

bool plaza_fields_equal(const plaza_field *a, const plaza_field *b) {
    return a->type == b->type && a->integer == b->integer && a->number == b->number &&
           vec3_equal(a->vector, b->vector) && strcmp(a->text, b->text) == 0;
}

plaza_status plaza_fields_put(plaza_fields *fields, const plaza_field *field, plaza_error *error) {
    plaza_field *place = (plaza_field *)plaza_field_find(fields->list, fields->count, field->key);
    if (field->type == PLAZA_FIELD_NONE) {
        if (place) *place = fields->list[--fields->count];
        return PLAZA_OK;
    }
    if (!place && fields->count == PLAZA_MAX_FIELDS) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "there may be %d at once, and \"%s\" is one more", PLAZA_MAX_FIELDS,
                          field->key);
    }
    *(place ? place : &fields->list[fields->count++]) = *field;
    return PLAZA_OK;
}

static bool is_plain(const char *text, size_t most) {
    size_t length = 0;
    while (length <= most && text[length]) length++;
    return length <= most && plaza_text_is_plain(text, most);
}

bool plaza_is_key(const char *text) {
    return text && *text && is_plain(text, PLAZA_KEY_MAX);
}

/* What is wrong with the field at `index` of a list, or NULL. */
static const char *find_fault(const plaza_field *fields, uint32_t index) {
    const plaza_field *field = &fields[index];
    if (!plaza_is_key(field->key)) return "its key must be 1 to 31 bytes of UTF-8 without control characters";
    if (plaza_field_find(fields, index, field->key)) return "its key comes twice";
    switch (field->type) {
    case PLAZA_FIELD_NONE:
    case PLAZA_FIELD_FLAG: return NULL;
    case PLAZA_FIELD_INTEGER:
        return field->integer >= -PLAZA_MAX_INTEGER && field->integer <= PLAZA_MAX_INTEGER ? NULL : "it is beyond 2^53";
    case PLAZA_FIELD_NUMBER: return isfinite(field->number) ? NULL : "it is not finite";
    case PLAZA_FIELD_VECTOR: return vec3_is_finite(field->vector) ? NULL : "it is not finite";
    case PLAZA_FIELD_TEXT:
        return is_plain(field->text, PLAZA_FIELD_TEXT_MAX)
                   ? NULL
                   : "its text must be at most 95 bytes of UTF-8 without control characters";
    default: return "its type is unknown";
    }
}

static void to_wire(const plaza_field *field, Plaza__Field *wire, Plaza__Vec3 *vector) {
    plaza__field__init(wire);
    wire->key = (char *)field->key;
    wire->value_case = field->type == PLAZA_FIELD_NONE ? PLAZA__FIELD__VALUE__NOT_SET : field->type + 1;
    *vector = plaza_vec3_to_wire(field->vector);
    switch (field->type) {
    case PLAZA_FIELD_FLAG: wire->flag = field->integer != 0; break;
    case PLAZA_FIELD_INTEGER: wire->integer = field->integer; break;
    case PLAZA_FIELD_NUMBER: wire->number = field->number; break;
    case PLAZA_FIELD_TEXT: wire->text = (char *)field->text; break;
    default: wire->vector = vector;
    }
}

static plaza_field from_wire(const Plaza__Field *wire) {
    switch (wire->value_case) {
    case PLAZA__FIELD__VALUE_FLAG: return plaza_field_flag(wire->key, wire->flag);
    case PLAZA__FIELD__VALUE_INTEGER: return plaza_field_integer(wire->key, wire->integer);
    case PLAZA__FIELD__VALUE_NUMBER: return plaza_field_number(wire->key, wire->number);
    case PLAZA__FIELD__VALUE_TEXT: return plaza_field_text(wire->key, wire->text);
    case PLAZA__FIELD__VALUE_VECTOR: return plaza_field_vector(wire->key, plaza_vec3_from_wire(wire->vector));
    default: return plaza_field_none(wire->key); /* This includes a type that a later version has added. */
    }
}

plaza_status plaza_fields_pack(const plaza_field *fields, uint32_t count, size_t capacity, ProtobufCBinaryData *out,
                               plaza_error *error) {
    if (count > PLAZA_MAX_FIELDS) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "there may be %d fields, not %u", PLAZA_MAX_FIELDS, count);
    }
    if (count && !fields) return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the fields are NULL");
    Plaza__Field wires[PLAZA_MAX_FIELDS], *pointers[PLAZA_MAX_FIELDS];
    Plaza__Vec3 vectors[PLAZA_MAX_FIELDS];
    for (uint32_t i = 0; i < count; i++) {
        const char *fault = find_fault(fields, i);
        if (fault) return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the field \"%.31s\": %s", fields[i].key, fault);
        to_wire(&fields[i], pointers[i] = &wires[i], &vectors[i]);
    }
    Plaza__Fields message = PLAZA__FIELDS__INIT;
    message.list = pointers;
    message.n_list = count;
    size_t size = plaza__fields__get_packed_size(&message);
    if (size > capacity) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "the fields take %zu bytes, where the limit is %zu", size, capacity);
    }
    out->len = plaza__fields__pack(&message, out->data);
    return PLAZA_OK;
}

bool plaza_fields_unpack(ProtobufCBinaryData bytes, plaza_fields *fields) {
    fields->count = 0;
    if (bytes.len == 0 || bytes.len > PLAZA_MAX_FIELD_BYTES) return bytes.len == 0;
    plaza_decoder decoder;
    const Plaza__Fields *message = plaza_decode(&decoder, NULL, &plaza__fields__descriptor, bytes.data, bytes.len);
    bool sound = message && message->n_list <= PLAZA_MAX_FIELDS;
    for (uint32_t i = 0; sound && i < message->n_list; i++) {
        fields->list[i] = from_wire(message->list[i]);
        sound = !find_fault(fields->list, i);
    }
    if (sound) fields->count = (uint32_t)message->n_list;
    plaza_decoder_release(&decoder);
    return sound;
}
