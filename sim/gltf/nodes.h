/* The hierarchy of a glTF's nodes. */
#ifndef PLAZA_GLTF_NODES_H
#define PLAZA_GLTF_NODES_H

#include "sim/gltf/document.h"

/* Each node's parent or PLAZA_GLTF_NONE, for the caller to free; NULL when out of memory. Nodes that do not form trees
 * fail the document. */
uint32_t *plaza_gltf_parents(plaza_gltf *gltf);

/* Within its parent. */
plaza_transform plaza_gltf_transform(const plaza_json *node);

#endif
