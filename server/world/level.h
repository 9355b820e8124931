/* A park's geometry as a server's rooms share it, with the order in which its fixtures have changed. */
#ifndef PLAZA_WORLD_LEVEL_H
#define PLAZA_WORLD_LEVEL_H

#include "server/world/park_message.h"

typedef struct plaza_level {
    plaza_park *park;
    uint32_t *changed, changed_count; /* The fixtures that have ever changed, in order of revision. */
    bool has_superseded;              /* Some fixtures are in `changed` more than once. */
    bool has_moving_zones;
} plaza_level;

/* Encodes the park for download. The park must outlive the level, and from now on only the level may change it.
 * Whatever this returns, plaza_level_release must follow. */
plaza_status plaza_level_init(plaza_level *level, plaza_park *park, plaza_error *error);
void plaza_level_release(plaza_level *level);

/* Adds, changes or removes a fixture, as of the next tick. plaza_park_free_fixture gives a new fixture's index. */
plaza_status plaza_level_set_fixture(plaza_level *level, uint32_t index, const plaza_fixture_spec *spec,
                                     plaza_error *error);

/* The index in `changed` of the first fixture changed since a revision. From there on, no fixture is listed twice. */
uint32_t plaza_level_first_change(plaza_level *level, uint32_t revision);

#endif
