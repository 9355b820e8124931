/* Tells clients of fixtures that have changed, and keeps track of which changes each may be held to.
 *
 * A client gets the present state of whatever changed since the revision that it has, one batch at a time. So a
 * latecomer and a slow link cost no memory, however much has happened. */
#ifndef PLAZA_WORLD_LEVEL_SYNC_H
#define PLAZA_WORLD_LEVEL_SYNC_H

#include "server/world/state.h"

/* Starts on what is new since the last call. */
void plaza_level_sync_announce(plaza_room_world *world);

plaza_status plaza_level_sync_confirm(plaza_room_world *world, plaza_world_avatar *avatar,
                                      const Plaza__ParkKnown *known, plaza_error *error);

/* Call it after each upload from a client that has changes to confirm, with the snapshot that it acknowledges. One that
 * takes snapshots for some seconds without confirming is held to all changes. Outages and pauses do not count. */
void plaza_level_sync_note_snapshot(const plaza_room_world *world, plaza_world_avatar *avatar, uint32_t snapshot);

/* What a move from this time is held to. The times must not go back. */
plaza_revisions plaza_level_sync_binding(const plaza_room_world *world, plaza_world_avatar *avatar, int64_t time_ms);

/* Whether the client has left changes unconfirmed for as long as it may be silent. */
bool plaza_level_sync_is_overdue(const plaza_room_world *world, const plaza_world_avatar *avatar);

#endif
