/* Contacts between two dynamic bodies. */
#ifndef PLAZA_DYNAMICS_NEIGHBOURS_H
#define PLAZA_DYNAMICS_NEIGHBOURS_H

#include "sim/dynamics/state.h"

/* Renews a stepping body's contacts with the bodies of higher numbers, and links it to every body that it meets. */
void plaza_meet_neighbours(plaza_dynamics *dynamics, plaza_body *body);

#endif
