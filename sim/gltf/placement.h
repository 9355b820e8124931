/* Puts an instance of a model into a park. */
#ifndef PLAZA_GLTF_PLACEMENT_H
#define PLAZA_GLTF_PLACEMENT_H

#include "sim/gltf/model_types.h"

/* Adds the model's fixtures, spawn points, bodies and joints to the park. They take their venue, platform and outer
 * transform from `instance`. If `instance` has a name, their names begin with that and a slash. */
plaza_status plaza_model_place(const plaza_model *model, plaza_park *park, const plaza_fixture_spec *instance,
                               plaza_error *error);

#endif
