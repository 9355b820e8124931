/* The lists of joints that a JSON park and its venues have. */
#ifndef PLAZA_LEVEL_JOINTS_JSON_H
#define PLAZA_LEVEL_JOINTS_JSON_H

#include "sim/json/reader.h"
#include "sim/park/park.h"

/* The park has all its venues and bodies by now. */
void plaza_read_joints(plaza_park *park, const plaza_json *root);

#endif
