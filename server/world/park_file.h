#ifndef PLAZA_WORLD_PARK_FILE_H
#define PLAZA_WORLD_PARK_FILE_H

#include "sim/park/park.h"

/* Reads a JSON, glTF or GLB file. An empty path gives the built-in field, so that the programs run from anywhere. */
plaza_status plaza_load_park(const char *path, plaza_park **out, plaza_error *error);

#endif
