/* Finds the largest connected ground that an avatar can walk on. */
#ifndef PLAZA_LEVEL_GROUND_H
#define PLAZA_LEVEL_GROUND_H

#include "sim/park/park.h"

typedef struct plaza_ground {
    plaza_vec3 middle; /* A place to stand under the open sky, away from its edges. */
    float area;
} plaza_ground;

/* For a finished park. Where nothing can be walked on, the middle is at the top of the boundary. */
plaza_status plaza_find_largest_ground(const plaza_park *park, plaza_ground *ground, plaza_error *error);

#endif
