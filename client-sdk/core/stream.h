/* The client's copy of a park, built up as its content arrives: first the list of what is where, then the meshes,
 * nearest first. A later visit reuses the list if it is the same, and every mesh that it has the hash of. */
#ifndef PLAZA_STREAM_H
#define PLAZA_STREAM_H

#include "client-sdk/core/park_message.h"
#include "client-sdk/core/visit.h"

/* Zeroed but for its allocator, it has no park. */
typedef struct plaza_stream {
    const plaza_allocator *allocator;
    plaza_park *park;
    plaza_mesh_source *sources;
    ProtobufCBinaryData encoded; /* The Park before any changes. */
    uint64_t hash;
} plaza_stream;

void plaza_stream_release(plaza_stream *stream);

/* After the Welcome. */
plaza_status plaza_stream_begin(plaza_stream *stream, plaza_visit *visit, plaza_error *error);

/* Takes in what the visit has downloaded, a few meshes at a time, and gives the visit the park once there is one. */
plaza_status plaza_stream_absorb(plaza_stream *stream, plaza_visit *visit, plaza_error *error);

/* Asks for what is needed next by someone at this place. */
void plaza_stream_request(const plaza_stream *stream, plaza_visit *visit, plaza_vec3 place);

/* The distance along the ground to the nearest mesh that is missing, at any height. */
float plaza_stream_known_radius(const plaza_stream *stream, plaza_vec3 place);

#endif
