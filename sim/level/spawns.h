/* Where people start in a park that has been read. */
#ifndef PLAZA_LEVEL_SPAWNS_H
#define PLAZA_LEVEL_SPAWNS_H

#include "sim/park/park.h"

/* For a finished park. A spawn point that is slightly in the ground is lifted onto it. A spawn point that has no room
 * is an error, unless it is a hint, which is dropped. If none is left, a new one is chosen. */
plaza_status plaza_level_settle_spawns(plaza_park *park, plaza_error *error);

#endif
