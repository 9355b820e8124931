/* The binary data of a glTF file: its buffers, and its buffer views, which are decompressed when they are first used.
 */
#ifndef PLAZA_GLTF_BUFFERS_H
#define PLAZA_GLTF_BUFFERS_H

#include "sim/gltf/document.h"

enum { PLAZA_GLTF_MAX_DECODED_BYTES = 400000000 };

/* How a reader gets at files, since it opens none itself. It frees the bytes with free(). */
typedef struct plaza_files {
    const void *context;
    /* Reads the model file as the park names it or, if `buffer` is not NULL, the file at that path relative to the
     * model. */
    plaza_status (*read)(const void *context, const char *model, const char *buffer, plaza_bytes *bytes,
                         plaza_error *error);
} plaza_files;

typedef struct plaza_buffers {
    const plaza_gltf *gltf;
    struct plaza_buffer {
        plaza_bytes bytes;
        bool owned;
    } * list;
    size_t count;
    plaza_bytes *decoded; /* Indexed by view. */
    uint64_t decoded_bytes;
} plaza_buffers;

/* plaza_buffers_release must follow. */
void plaza_buffers_load(plaza_buffers *buffers, const plaza_gltf *gltf, const plaza_files *files, const char *model);
void plaza_buffers_release(plaza_buffers *buffers);

/* The bytes of an element of bufferViews. They are empty once the document has failed. */
plaza_bytes plaza_buffers_view(plaza_buffers *buffers, const plaza_json *view);

#endif
