/* Tells a client how the rules let it move, and tracks from when each grant binds it. Until the client has confirmed a
 * grant, and its samples have reached the time of that, it may go by the old one or by the new one. */
#ifndef PLAZA_WORLD_GRANTS_H
#define PLAZA_WORLD_GRANTS_H

#include "server/world/state.h"

/* Replaces the avatar's own movement. The patch's launch happens once. */
void plaza_grants_give(plaza_room_world *world, plaza_world_avatar *avatar, const plaza_patch *patch, uint32_t keys);

plaza_status plaza_grants_confirm(const plaza_room_world *world, plaza_world_avatar *avatar,
                                  const Plaza__Granted *granted, plaza_error *error);

/* Call it for each upload while a grant is awaited. A client that takes snapshots for some seconds without confirming
 * is held to the grant. */
void plaza_grants_note_snapshot(const plaza_room_world *world, plaza_world_avatar *avatar, uint32_t snapshot);

/* Brings the validator's limits up to a move at this time. */
void plaza_grants_bind(const plaza_room_world *world, plaza_world_avatar *avatar, int64_t time_ms);

/* The avatar's own movement with that of the zones that it is in. */
plaza_movement plaza_grants_movement(const plaza_room_world *world, const plaza_world_avatar *avatar);

#endif
