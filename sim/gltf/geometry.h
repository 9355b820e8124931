/* Turns the meshes of a glTF file into shapes of a park, each only once however many nodes use it. */
#ifndef PLAZA_GLTF_GEOMETRY_H
#define PLAZA_GLTF_GEOMETRY_H

#include "sim/gltf/buffers.h"
#include "sim/park/park.h"

/* A larger mesh is cut into compact pieces, so that a client can have the near ones first. */
enum { PLAZA_PIECE_TRIANGLES = 1024 };

typedef enum plaza_fit { PLAZA_FIT_TRIANGLES, PLAZA_FIT_HULL, PLAZA_FIT_BOX, PLAZA_FITS } plaza_fit;

/* Some of the park's shapes, all to be placed by the same transform within a node. */
typedef struct plaza_shape_run {
    uint32_t first, count;
    plaza_transform transform;
    bool is_endless[2]; /* Of a plane, along its X and its Z. */
} plaza_shape_run;

typedef struct plaza_geometry {
    const plaza_gltf *gltf;
    plaza_buffers *buffers;
    plaza_park *park;
    struct plaza_fitted_mesh {
        bool made;
        plaza_shape_run run;
    } (*meshes)[PLAZA_FITS];
    struct plaza_fitted_mesh *wraps; /* Indexed by node. NULL until the first is made. */
    uint64_t triangles_read, placings;
} plaza_geometry;

/* plaza_geometry_release must follow. */
void plaza_geometry_init(plaza_geometry *geometry, plaza_buffers *buffers, plaza_park *park);
void plaza_geometry_release(plaza_geometry *geometry);

/* The run is empty for PLAZA_GLTF_NONE, and for a mesh that is wrong or has no triangles. */
plaza_shape_run plaza_geometry_fit(plaza_geometry *geometry, uint32_t mesh, plaza_fit fit);

typedef struct plaza_placed_meshes {
    struct plaza_placed_mesh {
        uint32_t mesh;
        plaza_transform transform;
    } * list; /* The caller frees it. */
    uint32_t count, capacity;
} plaza_placed_meshes;

/* Adds the meshes of a node and of all below it, in that node's own coordinates. */
void plaza_geometry_collect(plaza_geometry *geometry, uint32_t node, plaza_placed_meshes *meshes);

/* One hull around all the meshes that were collected from this node. */
plaza_shape_run plaza_geometry_wrap(plaza_geometry *geometry, uint32_t node, const plaza_placed_meshes *meshes);

/* Counts instances, and nodes that are visited again. A small file can ask for billions; too many fail the document at
 * `place`. */
void plaza_geometry_spend(plaza_geometry *geometry, const plaza_json *place, uint32_t placings);

/* Adds a shape that was just made. If making it failed, fails the document at `place` with that cause. */
plaza_shape_run plaza_geometry_adopt(plaza_geometry *geometry, const plaza_json *place, plaza_status status,
                                     plaza_shape *shape, plaza_error *cause);

/* For a dry run: adds this many shapes without geometry. */
plaza_shape_run plaza_geometry_add_placeholders(plaza_geometry *geometry, const plaza_json *place, uint32_t count);

static inline plaza_shape_run plaza_run_of(uint32_t first, uint32_t count) {
    return (plaza_shape_run){first, count, .transform = transform_identity()};
}

static inline plaza_shape_run plaza_unit_run(uint32_t unit_shape, plaza_vec3 center, plaza_vec3 scale) {
    return (plaza_shape_run){unit_shape, 1, .transform = transform_scaling(center, scale)};
}

#endif
