/* The shapes of the extension OMI_physics_shape. */
#ifndef PLAZA_GLTF_PHYSICS_H
#define PLAZA_GLTF_PHYSICS_H

#include "sim/gltf/geometry.h"

/* Of the shape that `reference` names. A zone needs an inside, so for one a triangle mesh gives its hull. */
plaza_shape_run plaza_physics_shape(plaza_geometry *geometry, const plaza_json *reference, bool for_zone);

#endif
