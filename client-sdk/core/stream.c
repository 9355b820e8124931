#include "client-sdk/core/stream.h"

#include <string.h>

#include "sim/base/alloc.h"
#include "sim/base/bit_ops.h"

enum { MESHES_PER_UPDATE = 8 }; /* About two milliseconds. */

void plaza_stream_release(plaza_stream *stream) {
    plaza_park_destroy(stream->park);
    plaza_free(stream->allocator, stream->sources);
    plaza_free(stream->allocator, stream->encoded.data);
    *stream = (plaza_stream){.allocator = stream->allocator};
}

static plaza_range range_of(const plaza_stream *stream, uint32_t shape) {
    plaza_range range = stream->sources[shape].range;
    return (plaza_range){range.offset + (uint32_t)stream->encoded.len, range.size};
}

/* The search starts at the same index, where it succeeds at once if the park is the same. */
static plaza_shape *find_mesh(const plaza_stream *stream, uint32_t index, const plaza_mesh_source *wanted) {
    for (uint32_t i = 0; stream->park && i < stream->park->shape_count; i++) {
        uint32_t at = (index + i) % stream->park->shape_count;
        const plaza_mesh_source *source = &stream->sources[at];
        if (source->hash == wanted->hash && source->range.size == wanted->range.size) {
            return stream->park->shapes[at].shape;
        }
    }
    return NULL;
}

static plaza_status inherit_meshes(plaza_stream *stream, const plaza_stream *former, uint32_t content_size,
                                   plaza_error *error) {
    plaza_status status = PLAZA_OK;
    for (uint32_t i = 0; status == PLAZA_OK && i < stream->park->shape_count; i++) {
        plaza_range range = stream->sources[i].range;
        if (range.size == 0) continue;
        if ((uint64_t)range.offset + range.size + stream->encoded.len > content_size) {
            return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "the server's park has a mesh beyond its end");
        }
        plaza_shape *mesh = find_mesh(former, i, &stream->sources[i]);
        if (mesh) status = plaza_park_supply_mesh(stream->park, i, plaza_shape_retain(mesh), error);
    }
    return status;
}

/* Builds the park as the server started with it. */
static plaza_status rebuild(plaza_stream *stream, plaza_visit *visit, const uint8_t *bytes, plaza_error *error) {
    const plaza_terms *terms = &visit->terms;
    plaza_stream next = {.allocator = stream->allocator,
                         .encoded = {terms->park_size, plaza_alloc(stream->allocator, terms->park_size, 1)},
                         .hash = terms->park_hash};
    if (!next.encoded.data) return PLAZA_OUT_OF_MEMORY(error);
    memcpy(next.encoded.data, bytes, next.encoded.len);
    plaza_status status = plaza_decode_park(next.allocator, next.encoded, &next.park, &next.sources, error);
    if (status != PLAZA_OK) {
        plaza_free(next.allocator, next.encoded.data);
        return status;
    }
    status = inherit_meshes(&next, stream, terms->content_size, error);
    plaza_stream_release(status == PLAZA_OK ? stream : &next);
    if (status != PLAZA_OK) return status;
    *stream = next;
    plaza_visit_use_park(visit, stream->park);
    return PLAZA_OK;
}

plaza_status plaza_stream_begin(plaza_stream *stream, plaza_visit *visit, plaza_error *error) {
    const plaza_terms *terms = &visit->terms;
    if (stream->park && stream->hash == terms->park_hash && stream->encoded.len == terms->park_size) {
        plaza_status status = rebuild(stream, visit, stream->encoded.data, error);
        if (status != PLAZA_OK || stream->park->info.missing_meshes == 0) return status;
    }
    bool started = plaza_download_start(&visit->download, visit->allocator, terms->content_size, terms->chunk_size);
    return started ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(error);
}

static plaza_status check_hash(const uint8_t *bytes, size_t size, uint64_t hash, plaza_error *error) {
    if (plaza_hash(bytes, size) == hash) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "the server's park does not match its hash");
}

static plaza_status absorb_mesh(plaza_stream *stream, const plaza_download *download, uint32_t shape,
                                plaza_error *error) {
    plaza_range range = range_of(stream, shape);
    ProtobufCBinaryData bytes = {range.size, download->bytes + range.offset};
    plaza_shape *mesh = NULL;
    plaza_status status = check_hash(bytes.data, bytes.len, stream->sources[shape].hash, error);
    if (status == PLAZA_OK) status = plaza_decode_mesh(stream->allocator, bytes, &mesh, error);
    return status == PLAZA_OK ? plaza_park_supply_mesh(stream->park, shape, mesh, error) : status;
}

plaza_status plaza_stream_absorb(plaza_stream *stream, plaza_visit *visit, plaza_error *error) {
    plaza_download *download = &visit->download;
    if (!download->has_news) return PLAZA_OK;
    download->has_news = false;
    plaza_status status = PLAZA_OK;
    if (!visit->park) {
        if (!plaza_download_has(download, (plaza_range){0, visit->terms.park_size})) return PLAZA_OK;
        status = check_hash(download->bytes, visit->terms.park_size, visit->terms.park_hash, error);
        if (status == PLAZA_OK) status = rebuild(stream, visit, download->bytes, error);
    }
    for (uint32_t i = 0, taken = 0; status == PLAZA_OK && i < stream->park->shape_count && !download->has_news; i++) {
        if (stream->park->shapes[i].shape || !plaza_download_has(download, range_of(stream, i))) continue;
        status = absorb_mesh(stream, download, i, error);
        download->has_news = ++taken == MESHES_PER_UPDATE;
    }
    if (status == PLAZA_OK && stream->park->info.missing_meshes == 0) plaza_download_release(download);
    return status;
}

/* The nearest fixture whose mesh is missing, and has not been asked of `download` if there is one. NULL if none is. */
static const plaza_park_fixture *nearest_missing(const plaza_stream *stream, const plaza_download *download,
                                                 plaza_vec3 place, float *distance) {
    const plaza_park *park = stream->park;
    const plaza_park_fixture *nearest = NULL;
    *distance = INFINITY;
    for (uint32_t i = 0; park->info.missing_meshes && i < park->info.fixture_count; i++) {
        const plaza_park_fixture *fixture = &park->fixtures[i];
        if (fixture->collider || fixture->spec.kind == PLAZA_FIXTURE_REMOVED) continue;
        float away = vec3_length(vec3_flat(vec3_sub(place, vec3_clamp(place, fixture->reach.min, fixture->reach.max))));
        if (away >= *distance || (download && plaza_download_covers(download, range_of(stream, fixture->spec.shape)))) {
            continue;
        }
        nearest = fixture;
        *distance = away;
    }
    return nearest;
}

void plaza_stream_request(const plaza_stream *stream, plaza_visit *visit, plaza_vec3 place) {
    plaza_download *download = &visit->download;
    bool has_room = plaza_download_wish(download, (plaza_range){0, visit->park ? 0 : visit->terms.park_size});
    if (!visit->park) return;
    float distance;
    for (const plaza_park_fixture *next; has_room && (next = nearest_missing(stream, download, place, &distance));) {
        has_room = plaza_download_wish(download, range_of(stream, next->spec.shape));
    }
    /* Last come the meshes that nothing uses now, since a change may. */
    for (uint32_t i = 0; has_room && i < stream->park->shape_count; i++) {
        if (!stream->park->shapes[i].shape) has_room = plaza_download_wish(download, range_of(stream, i));
    }
}

float plaza_stream_known_radius(const plaza_stream *stream, plaza_vec3 place) {
    float distance;
    nearest_missing(stream, NULL, place, &distance);
    return distance;
}
