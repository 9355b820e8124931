/* What a glTF file contributes to a park, read once and placed any number of times. */
#ifndef PLAZA_GLTF_MODEL_H
#define PLAZA_GLTF_MODEL_H

#include "sim/gltf/document.h"
#include "sim/park/park.h"

typedef struct plaza_model_part {
    plaza_fixture_spec spec; /* In the model's coordinates. A spawn point has no kind, and faces its +Z. */
    uint32_t node;
    uint32_t zone_node; /* Of the compound zone that it is a piece of. */
} plaza_model_part;

typedef struct plaza_model {
    plaza_model_part *parts;
    uint32_t count, capacity;
} plaza_model;

/* Adds the model's shapes to the park. Either way, plaza_model_release must follow. An error does not name the file. */
plaza_status plaza_model_read(plaza_model *model, plaza_park *park, const plaza_files *files, const char *path,
                              plaza_error *error);
void plaza_model_release(plaza_model *model);

/* Adds its fixtures and spawn points. They take their venue, platform and outer transform from `instance`, and their
 * names follow its name and a slash, if it has one. */
plaza_status plaza_model_place(const plaza_model *model, plaza_park *park, const plaza_fixture_spec *instance,
                               plaza_error *error);

#endif
