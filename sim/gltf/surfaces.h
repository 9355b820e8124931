/* Makes a park's materials and layers from a file's physics materials and collision filters. */
#ifndef PLAZA_GLTF_SURFACES_H
#define PLAZA_GLTF_SURFACES_H

#include "sim/gltf/physics.h"

/* Zero all but the park. plaza_surfaces_release must follow. */
typedef struct plaza_surfaces {
    plaza_park *park;
    plaza_hash_index materials;               /* The number of each material so far, by the address of its JSON. */
    const json_t *filters[PLAZA_PARK_LAYERS]; /* Those of the layers that this file has taken. */
} plaza_surfaces;

/* Sets the surface of the node's collider. Returns false if its material or its filter is malformed or past a limit,
 * and has been left out. */
bool plaza_read_surface(plaza_surfaces *surfaces, const plaza_json *node, const plaza_physics *physics,
                        plaza_park_surface *surface);

void plaza_surfaces_release(plaza_surfaces *surfaces);

#endif
