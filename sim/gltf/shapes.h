/* The shapes that physics extensions describe. */
#ifndef PLAZA_GLTF_SHAPES_H
#define PLAZA_GLTF_SHAPES_H

#include "sim/gltf/geometry.h"

/* The dialects differ in their defaults, and in what a capsule's height is. */
typedef enum plaza_dialect { PLAZA_KHR, PLAZA_OMI, PLAZA_OMI_COLLIDER, PLAZA_FIRST_OMI_COLLIDER } plaza_dialect;

/* With `convex`, a triangle mesh gives its hull. The run is empty if the shape is absent or wrong. */
plaza_shape_run plaza_read_shape(plaza_geometry *geometry, const plaza_json *shape, plaza_dialect dialect, bool convex);

#endif
