/* A park as it goes to clients. */
#ifndef PLAZA_SERVER_PARK_MESSAGE_H
#define PLAZA_SERVER_PARK_MESSAGE_H

#include "protocol/messages.h"
#include "sim/park/park.h"

/* An encoded Park, and then each of its meshes. */
typedef struct plaza_content {
    uint8_t *bytes; /* NULL when out of memory. Free it with plaza_free. */
    uint32_t size, park_size;
    uint64_t park_hash;
} plaza_content;

plaza_content plaza_encode_park(const plaza_allocator *allocator, const plaza_park *park);

/* The message borrows from the spec. */
Plaza__Fixture plaza_fixture_to_wire(const plaza_fixture_spec *spec);

#endif
