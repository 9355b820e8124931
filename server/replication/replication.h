/* The replication stage of one room. It takes each viewer's acknowledgements from the sessions' events, and sends the
 * snapshots that are due from the frame. */
#ifndef PLAZA_REPLICATION_REPLICATION_H
#define PLAZA_REPLICATION_REPLICATION_H

#include "server/replication/snapshot.h"

typedef struct plaza_replication {
    plaza_sessions *sessions;
    plaza_viewer *viewers;         /* By seat. */
    int64_t *due_us;               /* When each viewer's next snapshot is due. Dense, for scanning. */
    plaza_interest_entry *entries; /* The memory of all the interest sets. */
    plaza_snapshot_scratch scratch;
} plaza_replication;

/* Returns false when out of memory. Either way, plaza_replication_release must follow. */
bool plaza_replication_init(plaza_replication *replication, plaza_sessions *sessions, const plaza_world_frame *frame);
void plaza_replication_release(plaza_replication *replication);

void plaza_replicate(plaza_replication *replication, const plaza_world_frame *frame, int64_t now_us);

#endif
