/* Builds a park from the server's messages. Nothing in them is trusted. */
#ifndef PLAZA_CLIENT_PARK_MESSAGE_H
#define PLAZA_CLIENT_PARK_MESSAGE_H

#include "client-sdk/core/download.h"
#include "sim/park/park.h"

/* Where a shape's mesh lies in the content. The size is 0 for a shape that is no mesh. */
typedef struct plaza_mesh_source {
    plaza_range range; /* The offset counts from the end of the encoded Park. */
    uint64_t hash;
} plaza_mesh_source;

/* The park lacks its meshes. `sources` gets one entry for each shape; free it with plaza_free. */
plaza_status plaza_decode_park(const plaza_allocator *allocator, ProtobufCBinaryData bytes, plaza_park **out,
                               plaza_mesh_source **sources, plaza_error *error);

plaza_status plaza_decode_mesh(const plaza_allocator *allocator, ProtobufCBinaryData bytes, plaza_shape **out,
                               plaza_error *error);

/* Skips the changes whose revisions the park already has. */
plaza_status plaza_apply_changes(plaza_park *park, const Plaza__Changes *changes, plaza_error *error);

#endif
