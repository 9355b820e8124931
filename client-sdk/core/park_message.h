/* From the server's messages to a park. Nothing in them is trusted. */
#ifndef PLAZA_CLIENT_PARK_MESSAGE_H
#define PLAZA_CLIENT_PARK_MESSAGE_H

#include "client-sdk/core/download.h"
#include "sim/park/park.h"

/* Where a shape's mesh is to be found. Its size is 0 for any other shape. */
typedef struct plaza_mesh_source {
    plaza_range range; /* From the end of the Park. */
    uint64_t hash;
} plaza_mesh_source;

/* The park lacks its meshes. `sources` gets one entry for each shape; free it with plaza_free. */
plaza_status plaza_decode_park(const plaza_allocator *allocator, ProtobufCBinaryData bytes, plaza_park **out,
                               plaza_mesh_source **sources, plaza_error *error);

plaza_status plaza_decode_mesh(const plaza_allocator *allocator, ProtobufCBinaryData bytes, plaza_shape **out,
                               plaza_error *error);

/* Skips what the park has already. */
plaza_status plaza_apply_changes(plaza_park *park, const Plaza__Changes *changes, plaza_error *error);

#endif
