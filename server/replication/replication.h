/* The replication stage of one room. It takes each viewer's acknowledgements from the sessions' events, and sends what
 * is due from the frame. Workers share both out by viewer. */
#ifndef PLAZA_REPLICATION_REPLICATION_H
#define PLAZA_REPLICATION_REPLICATION_H

#include <stdatomic.h>

#include "server/replication/far_crowd.h"
#include "server/replication/viewer.h"

typedef struct plaza_replication {
    plaza_sessions *sessions;
    plaza_viewer *viewers;          /* By seat. */
    int64_t *due_us;                /* When each viewer's next snapshot or Motion is due. Dense, for scanning. */
    plaza_interest_entry *entries;  /* The memory of all the interest sets. */
    uint64_t *turns, *sorted_turns; /* The seats that are due in this tick, each under its place in the park. */
    uint32_t workers;
    plaza_replication_scratch *scratch; /* By worker. */
    int64_t crowd_wanted_us;            /* When a viewer last asked for the far crowd. */
    atomic_bool crowd_is_wanted;        /* In this tick. */
    plaza_far_crowd *crowd;
} plaza_replication;

/* Returns false when out of memory. Either way, plaza_replication_release must follow. */
bool plaza_replication_init(plaza_replication *replication, plaza_sessions *sessions, const plaza_world_frame *frame);
void plaza_replication_release(plaza_replication *replication);

void plaza_replicate(plaza_replication *replication, const plaza_world_frame *frame, int64_t now_us);

#endif
