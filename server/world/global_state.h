/* What everyone in a room is to know, wherever they stand: numbered posts, each encoded once.
 *
 * Posts ride in snapshots, and are repeated until one is acknowledged. So a loss harms nothing, and a post that changes
 * quickly is sent only as it last was. Each viewer goes round the board in a fixed order and is sent the posts that
 * have changed since its last round began. A change does not move a post, so none waits longer than a round. When a
 * round takes several snapshots, up to half of each goes to the latest changes that are nearest to the viewer. */
#ifndef PLAZA_WORLD_GLOBAL_STATE_H
#define PLAZA_WORLD_GLOBAL_STATE_H

#include "server/replication/packer.h"

typedef struct plaza_global_entry {
    uint32_t slot; /* Counted from 1, or 0 until it is first posted. */
    uint32_t size;
    uint8_t bytes[PLAZA_MAX_SNAPSHOT_ITEM];
} plaza_global_entry;

/* Its posts are the caller's, and stay where they are until it is cleared. */
typedef struct plaza_global_state {
    uint64_t revision;
    uint32_t count, capacity;
    struct plaza_global_slot *entries; /* In the order in which they were first posted. */
    uint64_t *block_revisions;         /* The newest of each block of entries, to skip those without news. */
} plaza_global_state;

/* How far one viewer has come. Zeroed, it knows nothing. */
typedef struct plaza_global_cursor {
    uint64_t known;       /* It has every post whose revision is at most this. */
    uint64_t round_start; /* The board's revision when the present round began. */
    uint64_t near_known;  /* It has had the nearest of the changes up to this revision. */
    uint64_t near_sent;   /* What `near_known` becomes when `sent_in` is acknowledged. */
    uint32_t next;        /* The present round has been acknowledged up to this entry. */
    uint32_t sent;        /* Every snapshot from `sent_in` on has taken the round at least this far. */
    uint32_t sent_in;     /* Or 0. */
} plaza_global_cursor;

/* With room for the park, every prop, and so many venues. Either way, plaza_global_state_release must follow. */
bool plaza_global_state_init(plaza_global_state *global_state, const plaza_allocator *allocator, uint32_t venue_count);
void plaza_global_state_release(plaza_global_state *global_state, const plaza_allocator *allocator);

/* Forgets the posts, whose owner is about to free them. */
void plaza_global_state_clear(plaza_global_state *global_state);

/* The message must fit a post. `position` is NULL for a post that is near to everyone. */
void plaza_global_state_set(plaza_global_state *global_state, plaza_global_entry *post, const Plaza__Post *message,
                            const plaza_vec3 *position);

/* Takes note of the newest snapshot that the viewer has whole. Returns whether it lacks anything. */
bool plaza_global_state_has_news(const plaza_global_state *global_state, plaza_global_cursor *cursor,
                                 uint32_t acknowledged);

/* Adds as much of that as fits to the snapshot with this sequence. The packer must have room for one post. */
void plaza_global_state_tell(const plaza_global_state *global_state, plaza_global_cursor *cursor, plaza_vec3 viewer,
                             plaza_packer *packer, uint32_t sequence);

#endif
