/* A room's bodies: a part of its world that exists only once it is needed. It steps at a fixed, numbered rate. */
#ifndef PLAZA_BODIES_BODIES_H
#define PLAZA_BODIES_BODIES_H

#include "server/world/body_state.h"

/* Sets world->bodies, unless it is set. */
plaza_status plaza_bodies_open(plaza_room_world *world, plaza_error *error);
void plaza_bodies_close(plaza_room_world *world);

/* Gives the playfield what has changed in the level. */
void plaza_bodies_follow_level(plaza_room_bodies *bodies);

/* Takes the steps that have ended by now. */
void plaza_bodies_advance(plaza_room_bodies *bodies);

/* Takes the oldest event. */
bool plaza_bodies_poll(plaza_room_bodies *bodies, plaza_play_event *event);

#endif
