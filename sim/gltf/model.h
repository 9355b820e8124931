/* What a glTF file contributes to a park, read once and placed any number of times. */
#ifndef PLAZA_GLTF_MODEL_H
#define PLAZA_GLTF_MODEL_H

#include "sim/gltf/buffers.h"
#include "sim/gltf/model_types.h"

/* Adds the model's shapes to the park, and says in the park's notes what they were made from. Either way,
 * plaza_model_release must follow. An error does not name the file. */
plaza_status plaza_model_read(plaza_model *model, plaza_park *park, const plaza_files *files, const char *path,
                              plaza_error *error);
void plaza_model_release(plaza_model *model);

#endif
