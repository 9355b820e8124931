/* The client's copy of a park, built up as its content arrives: first the list of what is where, then the meshes,
 * nearest first. A later session reuses the list if it is the same, and every mesh that it has the hash of. */
#ifndef PLAZA_CLIENT_PARK_LOADER_H
#define PLAZA_CLIENT_PARK_LOADER_H

#include "client-sdk/core/park_message.h"
#include "client-sdk/core/session.h"

/* A loader that is zeroed but for its allocator has no park. */
typedef struct plaza_park_loader {
    const plaza_allocator *allocator;
    plaza_park *park;
    plaza_mesh_source *sources;
    ProtobufCBinaryData encoded; /* The Park before any changes. */
    uint64_t hash;
} plaza_park_loader;

void plaza_park_loader_release(plaza_park_loader *loader);

/* After the Welcome: reuses the last park if its hash matches, and starts a download of whatever is missing. */
plaza_status plaza_park_loader_begin(plaza_park_loader *loader, plaza_client_session *session, plaza_error *error);

/* Takes in what the session has downloaded, a few meshes at a time, and gives the session the park once there is
 * one. */
plaza_status plaza_park_loader_absorb(plaza_park_loader *loader, plaza_client_session *session, plaza_error *error);

/* Asks for what is needed next by someone at this place. */
void plaza_park_loader_request(const plaza_park_loader *loader, plaza_client_session *session, plaza_vec3 place);

/* The distance along the ground to the nearest mesh that is missing, at any height. */
float plaza_park_loader_known_radius(const plaza_park_loader *loader, plaza_vec3 place);

/* ---- One loader for many sessions on one server. Each downloads the whole park, but only the first to finish builds
 * it, and the others use that copy. */

/* After a Welcome. A session that has `restarted` keeps the park without another download, as a lone client would. */
plaza_status plaza_park_loader_begin_shared(const plaza_park_loader *loader, plaza_client_session *session,
                                            bool restarted, plaza_error *error);

/* In each update while the session is downloading. */
plaza_status plaza_park_loader_update_shared(plaza_park_loader *loader, plaza_client_session *session,
                                             plaza_error *error);

#endif
