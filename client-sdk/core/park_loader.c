#include "client-sdk/core/park_loader.h"

#include <string.h>

#include "sim/base/alloc.h"
#include "sim/base/bit_ops.h"

enum { MESHES_PER_UPDATE = 8 }; /* About two milliseconds. */

void plaza_park_loader_release(plaza_park_loader *loader) {
    plaza_park_destroy(loader->park);
    plaza_free(loader->allocator, loader->sources);
    plaza_free(loader->allocator, loader->encoded.data);
    *loader = (plaza_park_loader){.allocator = loader->allocator};
}

static plaza_range range_of(const plaza_park_loader *loader, uint32_t shape) {
    plaza_range range = loader->sources[shape].range;
    return (plaza_range){range.offset + (uint32_t)loader->encoded.len, range.size};
}

/* Finds a mesh by its hash. The search starts at `index`, where it succeeds at once if the park is unchanged. */
static plaza_shape *find_mesh(const plaza_park_loader *loader, uint32_t index, const plaza_mesh_source *wanted) {
    for (uint32_t i = 0; loader->park && i < loader->park->shape_count; i++) {
        uint32_t at = (index + i) % loader->park->shape_count;
        const plaza_mesh_source *source = &loader->sources[at];
        if (source->hash == wanted->hash && source->range.size == wanted->range.size) {
            return loader->park->shapes[at].shape;
        }
    }
    return NULL;
}

static plaza_status inherit_meshes(plaza_park_loader *loader, const plaza_park_loader *former, uint32_t content_size,
                                   plaza_error *error) {
    plaza_status status = PLAZA_OK;
    for (uint32_t i = 0; status == PLAZA_OK && i < loader->park->shape_count; i++) {
        plaza_range range = loader->sources[i].range;
        if (range.size == 0) continue;
        if ((uint64_t)range.offset + range.size + loader->encoded.len > content_size) {
            return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "the server's park has a mesh beyond its end");
        }
        plaza_shape *mesh = find_mesh(former, i, &loader->sources[i]);
        if (mesh) status = plaza_park_supply_mesh(loader->park, i, plaza_shape_retain(mesh), error);
    }
    return status;
}

/* Builds the park as the server started with it. */
static plaza_status rebuild(plaza_park_loader *loader, plaza_client_session *session, const uint8_t *bytes,
                            plaza_error *error) {
    const plaza_client_session_params *params = &session->params;
    plaza_park_loader next = {.allocator = loader->allocator,
                              .encoded = {params->park_size, plaza_alloc(loader->allocator, params->park_size, 1)},
                              .hash = params->park_hash};
    if (!next.encoded.data) return PLAZA_OUT_OF_MEMORY(error);
    memcpy(next.encoded.data, bytes, next.encoded.len);
    plaza_status status = plaza_decode_park(next.allocator, next.encoded, &next.park, &next.sources, error);
    if (status != PLAZA_OK) {
        plaza_free(next.allocator, next.encoded.data);
        return status;
    }
    status = inherit_meshes(&next, loader, params->content_size, error);
    plaza_park_loader_release(status == PLAZA_OK ? loader : &next);
    if (status != PLAZA_OK) return status;
    *loader = next;
    plaza_client_session_use_park(session, loader->park);
    return PLAZA_OK;
}

plaza_status plaza_park_loader_begin(plaza_park_loader *loader, plaza_client_session *session, plaza_error *error) {
    const plaza_client_session_params *params = &session->params;
    if (loader->park && loader->hash == params->park_hash && loader->encoded.len == params->park_size) {
        plaza_status status = rebuild(loader, session, loader->encoded.data, error);
        if (status != PLAZA_OK || loader->park->info.missing_meshes == 0) return status;
    }
    return plaza_client_session_start_download(session, error);
}

static plaza_status check_hash(const uint8_t *bytes, size_t size, uint64_t hash, plaza_error *error) {
    if (plaza_hash(bytes, size) == hash) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "the server's park does not match its hash");
}

static plaza_status absorb_mesh(plaza_park_loader *loader, const plaza_download *download, uint32_t shape,
                                plaza_error *error) {
    plaza_range range = range_of(loader, shape);
    ProtobufCBinaryData bytes = {range.size, download->bytes + range.offset};
    plaza_shape *mesh = NULL;
    plaza_status status = check_hash(bytes.data, bytes.len, loader->sources[shape].hash, error);
    if (status == PLAZA_OK) status = plaza_decode_mesh(loader->allocator, bytes, &mesh, error);
    return status == PLAZA_OK ? plaza_park_supply_mesh(loader->park, shape, mesh, error) : status;
}

plaza_status plaza_park_loader_absorb(plaza_park_loader *loader, plaza_client_session *session, plaza_error *error) {
    plaza_download *download = &session->download;
    if (!download->has_new_chunks) return PLAZA_OK;
    download->has_new_chunks = false;
    plaza_status status = PLAZA_OK;
    if (!session->park) {
        if (!plaza_download_has(download, (plaza_range){0, session->params.park_size})) return PLAZA_OK;
        status = check_hash(download->bytes, session->params.park_size, session->params.park_hash, error);
        if (status == PLAZA_OK) status = rebuild(loader, session, download->bytes, error);
    }
    if (!loader->park) return status;
    for (uint32_t i = 0, taken = 0; status == PLAZA_OK && i < loader->park->shape_count && !download->has_new_chunks;
         i++) {
        if (loader->park->shapes[i].shape || !plaza_download_has(download, range_of(loader, i))) continue;
        status = absorb_mesh(loader, download, i, error);
        download->has_new_chunks = ++taken == MESHES_PER_UPDATE;
    }
    if (status == PLAZA_OK && loader->park->info.missing_meshes == 0) plaza_download_release(download);
    return status;
}

/* The nearest fixture whose mesh is missing, or NULL. With a `download`, meshes that it has requested are skipped. */
static const plaza_park_fixture *nearest_missing(const plaza_park_loader *loader, const plaza_download *download,
                                                 plaza_vec3 place, float *distance) {
    const plaza_park *park = loader->park;
    const plaza_park_fixture *nearest = NULL;
    *distance = INFINITY;
    for (uint32_t i = 0; park->info.missing_meshes && i < park->info.fixture_count; i++) {
        const plaza_park_fixture *fixture = &park->fixtures[i];
        if (fixture->collider || fixture->spec.kind == PLAZA_FIXTURE_REMOVED) continue;
        float away = vec3_length(vec3_flat(vec3_sub(place, vec3_clamp(place, fixture->reach.min, fixture->reach.max))));
        if (away >= *distance || (download && plaza_download_covers(download, range_of(loader, fixture->spec.shape)))) {
            continue;
        }
        nearest = fixture;
        *distance = away;
    }
    return nearest;
}

void plaza_park_loader_request(const plaza_park_loader *loader, plaza_client_session *session, plaza_vec3 place) {
    plaza_download *download = &session->download;
    bool has_room = plaza_download_request(download, (plaza_range){0, session->park ? 0 : session->params.park_size});
    if (!session->park) return;
    float distance;
    for (const plaza_park_fixture *next; has_room && (next = nearest_missing(loader, download, place, &distance));) {
        has_room = plaza_download_request(download, range_of(loader, next->spec.shape));
    }
    /* Last come the meshes that nothing uses now, since a change to the park may use them. */
    for (uint32_t i = 0; has_room && i < loader->park->shape_count; i++) {
        if (!loader->park->shapes[i].shape) has_room = plaza_download_request(download, range_of(loader, i));
    }
}

float plaza_park_loader_known_radius(const plaza_park_loader *loader, plaza_vec3 place) {
    float distance;
    nearest_missing(loader, NULL, place, &distance);
    return distance;
}

/* ---- One loader for many sessions */

plaza_status plaza_park_loader_begin_shared(const plaza_park_loader *loader, plaza_client_session *session,
                                            bool restarted, plaza_error *error) {
    if (!restarted || !loader->park) return plaza_client_session_start_download(session, error);
    plaza_client_session_use_park(session, loader->park);
    session->has_ground = true;
    return PLAZA_OK;
}

plaza_status plaza_park_loader_update_shared(plaza_park_loader *loader, plaza_client_session *session,
                                             plaza_error *error) {
    plaza_download *download = &session->download;
    plaza_range all = {0, session->params.content_size};
    plaza_download_request(download, all);
    if (!plaza_download_has(download, all)) return PLAZA_OK;
    if (loader->park) {
        plaza_client_session_use_park(session, loader->park);
        plaza_download_release(download);
    }
    plaza_status status = PLAZA_OK;
    while (status == PLAZA_OK && download->has_new_chunks) status = plaza_park_loader_absorb(loader, session, error);
    session->has_ground = true;
    return status;
}
