/* The JSON of a glTF or GLB file. As in any plaza_json reader, the first failure is kept and
 * later ones are ignored. */
#ifndef PLAZA_GLTF_DOCUMENT_H
#define PLAZA_GLTF_DOCUMENT_H

#include "sim/json/reader.h"

enum {
    PLAZA_GLTF_MAX_NODES = 500000,
    PLAZA_GLTF_MAX_BYTES = 1000000000, /* The most bytes in one file, and in all its buffers together. */
    PLAZA_GLTF_MAX_DEPTH = 256,        /* Of nodes. */
};

#define PLAZA_GLTF_NONE UINT32_MAX

typedef struct plaza_bytes {
    uint8_t *data;
    size_t size;
} plaza_bytes;

/* Its members point at each other, so it must stay where it was opened. */
typedef struct plaza_gltf {
    plaza_json_document document;
    plaza_json root, nodes, meshes, accessors, views;
    plaza_bytes binary; /* The chunk of a GLB. */
} plaza_gltf;

/* Borrows `data`. The caller must call plaza_json_close on gltf->document afterwards. */
void plaza_gltf_open(plaza_gltf *gltf, const void *data, size_t size, plaza_error *error);

bool plaza_is_glb(const void *data, size_t size);

static inline bool plaza_gltf_ok(const plaza_gltf *gltf) {
    return gltf->document.status == PLAZA_OK;
}

/* The index that a node gives into a list, or PLAZA_GLTF_NONE if it is absent or wrong. */
uint32_t plaza_gltf_index(const plaza_json *reference, const plaza_json *list);

/* The element of `list` that `reference` gives the index of. It is absent if the reference is. */
plaza_json plaza_gltf_follow(const plaza_json *reference, const plaza_json *list);

/* A member that is a whole number, or 0. */
uint32_t plaza_gltf_count(const plaza_json *object, const char *key, bool required);

#endif
