/* Sends each viewer the bodies that are awake around it: often those that are near, and seldom the rest. */
#ifndef PLAZA_REPLICATION_BODIES_H
#define PLAZA_REPLICATION_BODIES_H

#include "server/replication/viewer.h"

/* Call it in each of the viewer's turns. It sends if that is due, and sets the viewer's `bodies_us`. */
void plaza_bodies_send(const plaza_viewer_turn *turn);

#endif
