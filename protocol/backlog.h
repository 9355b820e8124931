/* A queue of messages that wait to be sent on a stream, each with a mark that the caller chooses. A zeroed backlog is
 * empty. */
#ifndef PLAZA_BACKLOG_H
#define PLAZA_BACKLOG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PLAZA_SUBPROTOCOL "plaza.1" /* The WebSocket subprotocol. Each WebSocket message is one Plaza message. */

typedef struct plaza_backlog {
    uint8_t *bytes;
    uint32_t first, end, capacity;
} plaza_backlog;

typedef struct plaza_waiting {
    const uint8_t *data; /* Valid until the next push. */
    uint32_t size, mark;
} plaza_waiting;

static inline uint32_t plaza_backlog_bytes(const plaza_backlog *backlog) {
    return backlog->end - backlog->first;
}

/* Returns false when out of memory. */
bool plaza_backlog_push(plaza_backlog *backlog, uint32_t mark, const void *data, size_t size);

/* Returns false if the backlog is empty. */
bool plaza_backlog_pop(plaza_backlog *backlog, plaza_waiting *oldest);

/* Drops the messages that have this mark. */
void plaza_backlog_drop(plaza_backlog *backlog, uint32_t mark);

void plaza_backlog_release(plaza_backlog *backlog);

#endif
