/* What everyone in a room is to know, wherever they stand: numbered posts, each encoded once.
 *
 * Posts ride in snapshots, and are repeated until one is acknowledged. So a loss harms nothing, and a post that changes
 * quickly is sent only as it last was. Each viewer goes round the board in a fixed order and is sent the posts that
 * have changed since its last round began. A change does not move a post, so none waits longer than a round. When a
 * round takes several snapshots, up to half of each goes to the latest changes that are nearest to the viewer. */
#ifndef PLAZA_BOARD_H
#define PLAZA_BOARD_H

#include "server/core/packer.h"

typedef struct plaza_post {
    uint32_t slot; /* Counted from 1, or 0 until it is first posted. */
    uint32_t size;
    uint8_t bytes[PLAZA_MAX_SNAPSHOT_ITEM];
} plaza_post;

/* Its posts are the caller's, and stay where they are until it is cleared. */
typedef struct plaza_board {
    uint64_t revision;
    uint32_t count, capacity;
    struct plaza_board_entry *entries; /* In the order in which they were first posted. */
    uint64_t *block_revisions;         /* The newest of each block of entries, to skip those without news. */
} plaza_board;

/* How far one viewer has come. Zeroed, it knows nothing. */
typedef struct plaza_reader {
    uint64_t known;       /* It has every post whose revision is at most this. */
    uint64_t round_start; /* The board's revision when the present round began. */
    uint64_t near_known;  /* It has had the nearest of the changes up to this revision. */
    uint64_t near_told;   /* What `near_known` becomes when `told_in` is acknowledged. */
    uint32_t cursor;      /* The present round has been acknowledged up to this entry. */
    uint32_t told;        /* Every snapshot from `told_in` on has taken the round at least this far. */
    uint32_t told_in;     /* Or 0. */
} plaza_reader;

/* With room for the park, every prop, and so many venues. Either way, plaza_board_release must follow. */
bool plaza_board_init(plaza_board *board, const plaza_allocator *allocator, uint32_t venue_count);
void plaza_board_release(plaza_board *board, const plaza_allocator *allocator);

/* Forgets the posts, whose owner is about to free them. */
void plaza_board_clear(plaza_board *board);

/* The message must fit a post. `position` is NULL for a post that is near to everyone. */
void plaza_board_post(plaza_board *board, plaza_post *post, const Plaza__Post *message, const plaza_vec3 *position);

/* Takes note of the newest snapshot that the viewer has whole. Returns whether it lacks anything. */
bool plaza_board_has_news(const plaza_board *board, plaza_reader *reader, uint32_t acknowledged);

/* Adds as much of that as fits to the snapshot with this sequence. The packer must have room for one post. */
void plaza_board_tell(const plaza_board *board, plaza_reader *reader, plaza_vec3 viewer, plaza_packer *packer,
                      uint32_t sequence);

#endif
