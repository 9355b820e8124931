/* What everyone in a room is to know, wherever they stand: numbered posts, each encoded once.
 * They ride in snapshots. A viewer is sent the posts that have changed since the last revision that it acknowledged, so
 * a newcomer gets them all, a loss harms nothing, and a post that changes quickly is sent only as it last was. */
#ifndef PLAZA_BOARD_H
#define PLAZA_BOARD_H

#include "server/core/packer.h"

typedef struct plaza_post {
    uint64_t revision; /* 0 until it is first posted. */
    struct plaza_post *older, *newer;
    uint32_t size;
    uint8_t bytes[PLAZA_MAX_SNAPSHOT_ITEM];
} plaza_post;

/* Zeroed, it is empty. Its posts are the caller's, and stay where they are for as long as it does. */
typedef struct plaza_board {
    uint64_t revision;
    plaza_post *newest;
} plaza_board;

/* How far one viewer has come. */
typedef struct plaza_reader {
    uint64_t known;
    uint64_t told;    /* Every snapshot from `told_in` on has gone at least this far. */
    uint32_t told_in; /* Or 0. */
} plaza_reader;

/* The message must fit a post. */
void plaza_board_post(plaza_board *board, plaza_post *post, const Plaza__Post *message);

/* Takes note of the newest snapshot that the viewer has whole. Returns whether it lacks anything. */
bool plaza_board_has_news(const plaza_board *board, plaza_reader *reader, uint32_t acknowledged);

/* Adds as much of that as fits to the snapshot with this sequence. */
void plaza_board_tell(const plaza_board *board, plaza_reader *reader, plaza_packer *packer, uint32_t sequence);

#endif
