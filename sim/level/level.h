/* Reads a park, in either of the forms of docs/park-format.md. An error names a place, but not the park's own file. */
#ifndef PLAZA_LEVEL_H
#define PLAZA_LEVEL_H

#include "sim/gltf/model.h"

/* From UTF-8 text. `files` may be NULL if the park has no models. */
plaza_status plaza_park_from_json(const plaza_allocator *allocator, const char *text, size_t size,
                                  const plaza_files *files, plaza_park **out, plaza_error *error);

/* From one glTF or GLB file, whose name the park takes. */
plaza_status plaza_park_from_model(const plaza_allocator *allocator, const plaza_files *files, const char *path,
                                   plaza_park **out, plaza_error *error);

/* ---- What the two readers share */

/* Sets a boundary that holds every fixture and spawn point, with room to stand and jump on the highest. */
void plaza_level_fit_boundary(plaza_park *park);

/* For a finished park. Checks the venues, and settles the spawn points. */
plaza_status plaza_level_check_places(plaza_park *park, plaza_error *error);

#endif
