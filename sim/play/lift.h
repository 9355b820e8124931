/* Takes a park's bodies out of its solids, for a server that simulates them. */
#ifndef PLAZA_PLAY_LIFT_H
#define PLAZA_PLAY_LIFT_H

#include "sim/park/park.h"

/* The first PLAZA_LIVE_PARK_BODIES bodies that can move lose the solids that stood for them. Every other body becomes
 * plain solids, and its joints are fixed to the world. Doing it again changes nothing. */
plaza_status plaza_park_lift_bodies(plaza_park *park, plaza_error *error);

#endif
