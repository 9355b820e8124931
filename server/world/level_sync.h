/* Sends clients the level's content and then the fixtures that change, and tracks which changes bind each client.
 *
 * A client gets the present state of whatever changed since its revision, one batch at a time. So a late joiner or a
 * slow connection costs no memory, however much has changed. */
#ifndef PLAZA_WORLD_LEVEL_SYNC_H
#define PLAZA_WORLD_LEVEL_SYNC_H

#include "server/world/state.h"

enum {
    PLAZA_GRACE_MS = 5000,
    PLAZA_LONGEST_WAIT_MS = 1000, /* The most that one wait between acknowledgements counts toward the grace. */
    PLAZA_TAKING_EFFECT_MS = 100, /* A host's physics may be a step ahead of the update that tells it of a change. */
};

static inline uint32_t plaza_chunk_size(const plaza_world_avatar *avatar) {
    enum { ENVELOPE = 16 };
    return avatar->session->max_datagram - ENVELOPE;
}

/* A client asks for chunks at the rate that its connection allows, and again for lost chunks. So nothing queues here,
 * and no snapshot or event waits behind a mesh. */
plaza_status plaza_level_download(plaza_room_world *world, plaza_world_avatar *avatar, const Plaza__Fetch *fetch,
                                  plaza_error *error);

/* Starts sending the changes made since the last call. */
void plaza_level_sync_announce(plaza_room_world *world);

plaza_status plaza_level_sync_confirm(plaza_room_world *world, plaza_world_avatar *avatar,
                                      const Plaza__ParkKnown *known, plaza_error *error);

/* Call it with the acknowledged snapshot of each upload from a client that has unconfirmed changes. A client that takes
 * snapshots for some seconds without confirming is held to all changes. Outages and pauses do not count. */
void plaza_level_sync_note_snapshot(const plaza_room_world *world, plaza_world_avatar *avatar, uint32_t snapshot);

/* The revisions that a move at this time is validated against. The time must not go back between calls. */
plaza_revisions plaza_level_sync_binding(const plaza_room_world *world, plaza_world_avatar *avatar, int64_t time_ms);

/* Whether the client has left changes unconfirmed for as long as it may be silent. */
bool plaza_level_sync_is_overdue(const plaza_room_world *world, const plaza_world_avatar *avatar);

#endif
