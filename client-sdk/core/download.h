/* Fetches the park's content in chunks, in whatever order the caller wants them.
 *
 * It keeps as many chunks in flight as the network carries without a queue building up, since snapshots would wait in
 * that queue too. Loss alone does not slow it, unless it is heavy: a phone's network loses datagrams even when it is
 * idle. */
#ifndef PLAZA_DOWNLOAD_H
#define PLAZA_DOWNLOAD_H

#include <stdbool.h>

#include "protocol/messages.h"

enum { PLAZA_DOWNLOAD_WINDOW = 256 };

typedef struct plaza_range {
    uint32_t offset, size;
} plaza_range;

/* A zeroed download fetches nothing. */
typedef struct plaza_download {
    const plaza_allocator *allocator;
    uint8_t *bytes, *states; /* A state for each chunk. */
    uint32_t size, chunk_size;
    bool has_new_chunks; /* Set when a chunk arrives. The caller may clear it. */
    struct plaza_chunk_request {
        uint32_t chunk;
        int64_t asked_us;
    } * requests;
    uint32_t sent, queued; /* `requests` holds those in flight, and then those not yet sent. */
    int64_t asked_us;

    float window;
    int64_t delay_us, least_delay_us; /* From a request to its chunk: lately, and ever. */
    int64_t backoff_us;               /* Added to delay_us while nothing arrives. */
    struct plaza_download_round {
        int64_t end_us, least_delay_us;
        uint32_t arrived, lost;
    } round;
} plaza_download;

/* Returns false when out of memory. */
bool plaza_download_start(plaza_download *download, const plaza_allocator *allocator, uint32_t size,
                          uint32_t chunk_size);
void plaza_download_release(plaza_download *download);

/* Queues requests for as much of the range as the window has room for. Returns whether room is left. */
bool plaza_download_request(plaza_download *download, plaza_range range);

/* Whether all of the range has arrived or has been asked for. */
bool plaza_download_covers(const plaza_download *download, plaza_range range);
bool plaza_download_has(const plaza_download *download, plaza_range range);

/* The chunks to ask for now. Call it in every update. */
uint32_t plaza_download_take_requests(plaza_download *download, uint32_t chunks[PLAZA_MAX_FETCH], int64_t now_us);

/* Returns false if the chunk cannot be part of the content. */
bool plaza_download_accept(plaza_download *download, const Plaza__Chunk *chunk, int64_t now_us);

/* A prompt Pong shows that the missing chunks were lost, and are not waiting in a queue. */
static inline void plaza_download_end_backoff(plaza_download *download) {
    download->backoff_us = 0;
}

#endif
