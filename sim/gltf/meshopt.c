#include "sim/gltf/codecs.h"

#include <stdbool.h>
#include <string.h>

#include <meshoptimizer.h>

#include "sim/base/status.h"

/* meshoptimizer only asserts on bad arguments, so they are checked here. */
static bool suits_mode(const plaza_meshopt_view *view) {
    bool has_indices = view->stride == 2 || view->stride == 4;
    if (strcmp(view->mode, "ATTRIBUTES") == 0) return view->stride % 4 == 0 && view->stride >= 4 && view->stride <= 256;
    if (strcmp(view->mode, "TRIANGLES") == 0) return has_indices && view->count % 3 == 0;
    return strcmp(view->mode, "INDICES") == 0 && has_indices;
}

static plaza_status undo_filter(const plaza_meshopt_view *view, uint8_t *bytes, plaza_error *error) {
    if (strcmp(view->filter, "OCTAHEDRAL") == 0 && (view->stride == 4 || view->stride == 8)) {
        meshopt_decodeFilterOct(bytes, view->count, view->stride);
    } else if (strcmp(view->filter, "QUATERNION") == 0 && view->stride == 8) {
        meshopt_decodeFilterQuat(bytes, view->count, view->stride);
    } else if (strcmp(view->filter, "EXPONENTIAL") == 0 && view->stride % 4 == 0) {
        meshopt_decodeFilterExp(bytes, view->count, view->stride);
    } else if (strcmp(view->filter, "NONE") != 0) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "there is no filter %s for elements of %u bytes", view->filter,
                          view->stride);
    }
    return PLAZA_OK;
}

plaza_status plaza_meshopt_decode(const plaza_meshopt_view *view, uint8_t *to, plaza_error *error) {
    enum { UNKNOWN_HEADER = -1 };
    if (!suits_mode(view)) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "there is no mode %s for %u elements of %u bytes", view->mode,
                          view->count, view->stride);
    }
    int (*decode)(void *, size_t, size_t, const unsigned char *, size_t) = meshopt_decodeVertexBuffer;
    if (strcmp(view->mode, "TRIANGLES") == 0) decode = meshopt_decodeIndexBuffer;
    if (strcmp(view->mode, "INDICES") == 0) decode = meshopt_decodeIndexSequence;
    int result = decode(to, view->count, view->stride, view->data, view->size);
    if (result == UNKNOWN_HEADER) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG,
                          "its data is damaged, or too new for meshoptimizer 0.%d; compress it as "
                          "EXT_meshopt_compression",
                          MESHOPTIMIZER_VERSION / 10);
    }
    if (result != 0) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "its data is damaged, or is not %u elements", view->count);
    }
    return undo_filter(view, to, error);
}
