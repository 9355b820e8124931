/* Which zones each avatar is in, and the events that say so. Every enter is followed by exactly one exit. */
#ifndef PLAZA_WORLD_ZONES_H
#define PLAZA_WORLD_ZONES_H

#include "server/world/state.h"

/* The zones that an avatar enters and leaves along a move segment, into which it points. */
typedef struct plaza_zone_sweep {
    const plaza_moment *from, *to;
    int64_t time_ms;
    plaza_crossings crossings;
} plaza_zone_sweep;

void plaza_zones_sweep(const plaza_room_world *world, const plaza_world_avatar *avatar,
                       const plaza_move_segment *segment, plaza_zone_sweep *sweep);

/* Without crossings, it changes nothing but the avatar. */
void plaza_zones_apply(plaza_room_world *world, plaza_world_avatar *avatar, const plaza_zone_sweep *sweep);

/* The avatar appears somewhere, without passing anything on the way. */
void plaza_zones_place(plaza_room_world *world, plaza_world_avatar *avatar, const plaza_moment *moment);

/* The avatar has not moved, but zones may have. */
void plaza_zones_recheck(plaza_room_world *world, plaza_world_avatar *avatar);

void plaza_zones_leave(plaza_room_world *world, plaza_world_avatar *avatar);

#endif
