/* The list of bodies that a JSON park or a venue has. */
#ifndef PLAZA_LEVEL_BODIES_JSON_H
#define PLAZA_LEVEL_BODIES_JSON_H

#include "sim/level/materials_json.h"

/* Adds each body, and a solid for each of its shapes. `frame` gives the owner's transform and venue. */
void plaza_read_bodies(plaza_park *park, const plaza_material_names *materials, const plaza_json *owner,
                       const plaza_fixture_spec *frame);

#endif
