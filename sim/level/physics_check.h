/* Tries a park's bodies and joints in a dynamics as the park loads, so that building a scene later cannot refuse them.
 */
#ifndef PLAZA_LEVEL_PHYSICS_CHECK_H
#define PLAZA_LEVEL_PHYSICS_CHECK_H

#include "sim/park/park.h"

/* One that cannot be simulated is an error if a JSON park describes it. If a model does, it is taken out and noted: the
 * body's solids stay, and its joints hold on to the world. Also completes each body's `center_offset`, and each drive
 * that `is_acceleration`. */
plaza_status plaza_level_check_physics(plaza_park *park, plaza_error *error);

/* How messages name a body or a joint: by its name, or else by its place. `list` is "bodies" or "joints". */
typedef struct plaza_source_label {
    char text[PLAZA_PARK_NAME_MAX + 1];
} plaza_source_label;

plaza_source_label plaza_label_source(const plaza_source *source, const char *list);

#endif
