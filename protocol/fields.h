/* Fields on the wire: an encoded Fields message, which both ends keep as bytes and decode on demand. */
#ifndef PLAZA_FIELDS_H
#define PLAZA_FIELDS_H

#include <stdbool.h>

#include <plaza/values.h>

#include "protocol/messages.h"

enum {
    PLAZA_MAX_FIELD_BYTES = 800, /* Encoded fields of this size fit one datagram, with any message that carries them. */
    /* One holder's public attributes of this size fit one datagram of the narrowest connection. */
    PLAZA_MAX_PUBLIC_BYTES = 240,
};

#define PLAZA_MAX_INTEGER ((INT64_C(1) << 53) - 1) /* The largest integer that JSON carries exactly. */

typedef struct plaza_fields {
    uint32_t count;
    plaza_field list[PLAZA_MAX_FIELDS];
} plaza_fields;

/* Whether the text is 1 to PLAZA_KEY_MAX bytes of plain text. It need not be terminated beyond that. */
bool plaza_is_key(const char *text);

bool plaza_fields_equal(const plaza_field *a, const plaza_field *b);

/* Adds the field, or replaces the field that has its key. A field of type PLAZA_FIELD_NONE removes that field
 * instead. */
plaza_status plaza_fields_put(plaza_fields *fields, const plaza_field *field, plaza_error *error);

/* Checks the fields, and encodes them into at most `capacity` bytes at out->data. */
plaza_status plaza_fields_pack(const plaza_field *fields, uint32_t count, size_t capacity, ProtobufCBinaryData *out,
                               plaza_error *error);

/* Returns false, with no fields, for bytes that plaza_fields_pack would not have made. */
bool plaza_fields_unpack(ProtobufCBinaryData bytes, plaza_fields *fields);

static inline plaza_id plaza_prop_id(uint32_t index, uint32_t generation) {
    return PLAZA_MAKE_ID(PLAZA_ID_PROP, (uint64_t)generation << PLAZA_PROP_BITS | index);
}

/* The attributes that are an avatar's name and outfit: 0 and up for "outfit.0" and up, or one of these. */
enum { PLAZA_LOOK_NAME = PLAZA_MAX_OUTFIT_SLOTS, PLAZA_LOOKS, PLAZA_NO_LOOK = PLAZA_LOOKS };
extern const char *const plaza_look_keys[PLAZA_LOOKS];
uint32_t plaza_look_of(const char *key);

#endif
