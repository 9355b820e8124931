/* Turns the meshes of a glTF file into shapes of a park, each only once however many nodes use it. */
#ifndef PLAZA_GLTF_GEOMETRY_H
#define PLAZA_GLTF_GEOMETRY_H

#include "sim/gltf/document.h"
#include "sim/park/park.h"

/* A larger mesh is cut into compact pieces, so that a client can have the near ones first. */
enum { PLAZA_PIECE_TRIANGLES = 1024 };

typedef enum plaza_fit { PLAZA_FIT_TRIANGLES, PLAZA_FIT_HULL, PLAZA_FIT_BOX, PLAZA_FITS } plaza_fit;

/* Some of the park's shapes, all to be placed by the same transform within a node. */
typedef struct plaza_shape_run {
    uint32_t first, count;
    plaza_transform transform;
} plaza_shape_run;

typedef struct plaza_geometry {
    const plaza_gltf *gltf;
    plaza_park *park;
    struct plaza_fitted_mesh {
        bool made;
        plaza_shape_run run;
    } (*meshes)[PLAZA_FITS];
    uint64_t triangles_read;
} plaza_geometry;

/* plaza_geometry_release must follow. */
void plaza_geometry_init(plaza_geometry *geometry, const plaza_gltf *gltf, plaza_park *park);
void plaza_geometry_release(plaza_geometry *geometry);

/* Of the mesh that `reference` names. The run is empty if that is absent, wrong or without triangles. */
plaza_shape_run plaza_geometry_fit(plaza_geometry *geometry, const plaza_json *reference, plaza_fit fit);

/* Adds a shape that was just made, or else fails `place` with the cause for which it was not. */
plaza_shape_run plaza_geometry_adopt(plaza_geometry *geometry, const plaza_json *place, plaza_status status,
                                     plaza_shape *shape, plaza_error *cause);

/* For a dry run: adds this many shapes without geometry. */
plaza_shape_run plaza_geometry_add_placeholders(plaza_geometry *geometry, const plaza_json *place, uint32_t count);

static inline plaza_shape_run plaza_unit_run(uint32_t unit_shape, plaza_vec3 center, plaza_vec3 scale) {
    return (plaza_shape_run){unit_shape, 1, transform_scaling(center, scale)};
}

#endif
