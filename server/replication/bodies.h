/* Sends each viewer the bodies that are awake around it: often those that are near, and seldom the rest. */
#ifndef PLAZA_REPLICATION_BODIES_H
#define PLAZA_REPLICATION_BODIES_H

#include "server/replication/viewer.h"

/* Call it in each of the viewer's turns. It sends if that is due, and sets the viewer's `bodies_us`. */
void plaza_bodies_send(const plaza_viewer_turn *turn);

/* Makes news due now if someone in the viewer's close tier has just kicked or thrown. Such an avatar is drawn so soon
 * that its ball could not wait for the next turn. Returns whether it did. */
bool plaza_bodies_hasten(const plaza_body_news *news, plaza_viewer *viewer, int64_t now_us);

#endif
