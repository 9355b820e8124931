/* A glTF or GLB file, opened: its JSON and its buffers. As in any plaza_json reader, the first failure is kept and
 * later ones are ignored. */
#ifndef PLAZA_GLTF_DOCUMENT_H
#define PLAZA_GLTF_DOCUMENT_H

#include "sim/json/reader.h"

enum {
    PLAZA_GLTF_MAX_NODES = 500000,
    PLAZA_GLTF_MAX_BYTES = 1000000000, /* Of one file, and of all its buffers together. */
    PLAZA_GLTF_MAX_DEPTH = 256,        /* Of nodes. */
};

#define PLAZA_GLTF_NONE UINT32_MAX

typedef struct plaza_bytes {
    uint8_t *data;
    size_t size;
} plaza_bytes;

/* How a reader gets at files, since it opens none itself. It frees the bytes with free(). */
typedef struct plaza_files {
    const void *context;
    /* Reads a model as the park names it, or if `buffer` is not NULL, the file with that path from the model. */
    plaza_status (*read)(const void *context, const char *model, const char *buffer, plaza_bytes *bytes,
                         plaza_error *error);
} plaza_files;

/* Its members point at each other, so it must stay where it was opened. */
typedef struct plaza_gltf {
    plaza_json_document document;
    plaza_json root, nodes, meshes, accessors, views;
    plaza_bytes file;
    struct plaza_gltf_buffer {
        plaza_bytes bytes;
        bool owned;
    } * buffers;
    size_t buffer_count;
} plaza_gltf;

/* plaza_gltf_close must follow, and returns the status. */
void plaza_gltf_open(plaza_gltf *gltf, const plaza_files *files, const char *model, plaza_error *error);
plaza_status plaza_gltf_close(plaza_gltf *gltf);

/* Opens only the JSON of a file in memory, whatever its buffers and extensions are. */
void plaza_gltf_open_json(plaza_gltf *gltf, const void *data, size_t size, plaza_error *error);

bool plaza_is_glb(const void *data, size_t size);

static inline bool plaza_gltf_ok(const plaza_gltf *gltf) {
    return gltf->document.status == PLAZA_OK;
}

/* The index that a node gives into a list, or PLAZA_GLTF_NONE if it is absent or wrong. */
uint32_t plaza_gltf_index(const plaza_json *reference, const plaza_json *list);

/* The object that such an index names. It is absent if the index is. */
plaza_json plaza_gltf_follow(const plaza_json *reference, const plaza_json *list);

#endif
