/* The decoders of compressed geometry. Their libraries are linked by the programs only. */
#ifndef PLAZA_GLTF_CODECS_H
#define PLAZA_GLTF_CODECS_H

#include <stddef.h>

#include <plaza/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A buffer view as EXT_meshopt_compression describes it. */
typedef struct plaza_meshopt_view {
    const uint8_t *data;
    size_t size;
    uint32_t count, stride;
    const char *mode, *filter;
} plaza_meshopt_view;

/* Fills count * stride bytes. */
plaza_status plaza_meshopt_decode(const plaza_meshopt_view *view, uint8_t *to, plaza_error *error);

/* A primitive as KHR_draco_mesh_compression describes it. */
typedef struct plaza_draco_mesh {
    const uint8_t *data;
    size_t size;
    uint32_t position_id;
    uint32_t most_triangles;
} plaza_draco_mesh;

/* Fills in three corners for each triangle, as they are stored: a normalised integer stays an integer. */
plaza_status plaza_draco_decode(const plaza_draco_mesh *mesh, plaza_vec3 *corners, uint32_t *triangle_count,
                                plaza_error *error);

#ifdef __cplusplus
}
#endif

#endif
