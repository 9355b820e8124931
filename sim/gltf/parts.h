/* Adds shapes to a model as its parts. A failure is recorded in the document. */
#ifndef PLAZA_GLTF_PARTS_H
#define PLAZA_GLTF_PARTS_H

#include "sim/gltf/geometry.h"
#include "sim/gltf/model_types.h"

/* Adds a part like `like` for each shape of the run, and for each of the node's instances if it has any. Returns
 * whether any part has a volume. */
bool plaza_parts_add(plaza_model *model, plaza_geometry *geometry, const plaza_json *node, const plaza_model_part *like,
                     plaza_shape_run run);

/* Replaces the pieces of the zone of `like`'s node, which all come after `first`, with one part. Pieces on another
 * body than that node's move apart from it, and stay parts of their own. */
void plaza_parts_join_zone(plaza_model *model, plaza_geometry *geometry, const plaza_json *node,
                           const plaza_model_part *like, uint32_t first);

/* Makes each endless plane reach beyond all other parts. */
void plaza_parts_spread_planes(plaza_model *model, const plaza_park *park);

#endif
