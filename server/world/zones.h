/* Which zones each avatar is in, and the events that say so. Every enter is followed by exactly one exit. */
#ifndef PLAZA_WORLD_ZONES_H
#define PLAZA_WORLD_ZONES_H

#include "server/world/state.h"

/* Sweeps the avatar along a move segment that has been accepted. */
void plaza_zones_follow(plaza_room_world *world, plaza_world_avatar *avatar, const plaza_move_segment *segment);

/* The avatar appears somewhere, without passing anything on the way. */
void plaza_zones_place(plaza_room_world *world, plaza_world_avatar *avatar, const plaza_moment *moment);

/* The avatar has not moved, but zones may have. */
void plaza_zones_recheck(plaza_room_world *world, plaza_world_avatar *avatar);

void plaza_zones_leave(plaza_room_world *world, plaza_world_avatar *avatar);

#endif
