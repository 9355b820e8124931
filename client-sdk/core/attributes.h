/* The public attributes of one avatar, prop, venue or park, still encoded. A zeroed struct holds none. */
#ifndef PLAZA_CLIENT_ATTRIBUTES_H
#define PLAZA_CLIENT_ATTRIBUTES_H

#include "protocol/fields.h"

typedef struct plaza_attributes {
    uint32_t version, size;
    uint8_t bytes[PLAZA_MAX_PUBLIC_BYTES];
} plaza_attributes;

/* Stores new attributes, and returns whether they differ from the old. Bytes that do not fit count as no attributes. */
static inline bool plaza_attributes_take(plaza_attributes *attributes, ProtobufCBinaryData bytes, uint32_t version) {
    uint32_t size = bytes.len <= sizeof attributes->bytes ? (uint32_t)bytes.len : 0;
    bool differ = size != attributes->size || (size && memcmp(attributes->bytes, bytes.data, size) != 0);
    attributes->version = version;
    attributes->size = size;
    if (size) memcpy(attributes->bytes, bytes.data, size);
    return differ;
}

#endif
