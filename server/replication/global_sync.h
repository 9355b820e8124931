/* Brings one viewer up to date with the global state.
 *
 * Entries ride in snapshots, and are repeated until a snapshot is acknowledged. So a loss harms nothing, and an entry
 * that changes quickly is sent only as it last was. Each round goes through the slots in order, and sends the entries
 * that changed since the last round began. A change does not move an entry, so none waits longer than a round. When a
 * round takes several snapshots, up to half of each goes to the latest changes nearest to the viewer. */
#ifndef PLAZA_REPLICATION_GLOBAL_SYNC_H
#define PLAZA_REPLICATION_GLOBAL_SYNC_H

#include "server/replication/packer.h"
#include "server/world/global_state.h"

/* Zeroed, the viewer knows nothing. */
typedef struct plaza_global_cursor {
    uint64_t known;       /* The viewer has every entry whose revision is at most this. */
    uint64_t round_start; /* The state's revision when the present round began. */
    uint64_t near_known;  /* The viewer has had the nearest of the changes up to this revision. */
    uint64_t near_sent;   /* What `near_known` becomes when `sent_in` is acknowledged. */
    uint32_t next;        /* The present round has been acknowledged up to this slot. */
    uint32_t sent;        /* Every snapshot from `sent_in` on has taken the round at least this far. */
    uint32_t sent_in;     /* 0 while no snapshot awaits acknowledgement. */
} plaza_global_cursor;

/* Takes note of the newest snapshot that the viewer has whole. Returns whether the viewer lacks anything. */
bool plaza_global_sync_is_behind(const plaza_global_state *state, plaza_global_cursor *cursor, uint32_t acknowledged);

/* Adds the entries that the viewer lacks, as far as they fit. The packer must have space for at least one. */
void plaza_global_sync_write(const plaza_global_state *state, plaza_global_cursor *cursor, plaza_vec3 viewer,
                             plaza_packer *packer, uint32_t sequence);

#endif
