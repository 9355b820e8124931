/* The close tier of one viewer: the nearest few, whose samples it is sent as they arrive.
 *
 * A client draws an entity that has left the tier ever later, until snapshots suffice again. So the entity lingers
 * here for that long, and is sent ever less often. */
#ifndef PLAZA_REPLICATION_CLOSE_H
#define PLAZA_REPLICATION_CLOSE_H

#include "server/replication/interest_set.h"

enum { PLAZA_CLOSE_ENTRIES = 2 * PLAZA_MAX_CLOSE + 4 };

typedef struct plaza_close_entry {
    uint32_t slot;
    uint16_t generation;
    uint16_t newest_ms; /* Low bits: of the newest sample that has been sent, */
    uint16_t sent_ms;   /* and of when that was. */
    uint16_t chosen_ms; /* Low bits of when it was last chosen. */
} plaza_close_entry;

typedef struct plaza_close_set {
    uint16_t count, chosen; /* The first `chosen` entries are close, and the others linger. */
    plaza_close_entry entries[PLAZA_CLOSE_ENTRIES];
} plaza_close_set;

/* Chooses the close entities anew, after the interest set has been updated for a snapshot. `share` is how much of the
 * tier the viewer may have, from 0 to 1. */
void plaza_close_choose(plaza_close_set *close, const plaza_interest_set *interest, const plaza_interest_list *list,
                        const plaza_world_frame *frame, const plaza_interest_request *request, float share);

/* Whether the viewer is, or has just been, close to someone, who then needs its samples as often. */
bool plaza_close_is_watched(const plaza_close_set *close, const plaza_world_frame *frame);

/* Whether the entry's entity is still there, and has not been sent too recently for its place in the tier. */
bool plaza_close_is_due(const plaza_close_set *close, uint32_t index, const plaza_world_frame *frame);

#endif
