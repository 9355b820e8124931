/* The reliable messages that one end has sent in a session. A connection delivers them once and in order only while it
 * lasts, so they are numbered and kept, and those that the other end lacks are sent again on the next connection. */
#ifndef PLAZA_OUTBOX_H
#define PLAZA_OUTBOX_H

#include <stdbool.h>
#include <stddef.h>

#include <plaza/base.h>

enum { PLAZA_OUTBOX_LIMIT = 16384 };

/* Zeroed, it is empty. Messages count from 1. */
typedef struct plaza_outbox {
    uint8_t *bytes; /* For each message that is kept, its size in 16 bits and then its bytes. */
    uint32_t size, capacity;
    uint32_t forgotten, sent;
} plaza_outbox;

/* Counts a message as sent, and keeps a copy. Drops the oldest copies to stay within `limit` bytes, and all of them if
 * memory runs out. */
void plaza_outbox_keep(plaza_outbox *outbox, const plaza_allocator *allocator, const uint8_t *data, size_t size,
                       size_t limit);

/* Drops the messages that the other end has received: those numbered up to `heard`. */
void plaza_outbox_confirm(plaza_outbox *outbox, const plaza_allocator *allocator, uint32_t heard);

/* Whether the outbox still has every message after number `heard`. */
static inline bool plaza_outbox_continues(const plaza_outbox *outbox, uint32_t heard) {
    return heard >= outbox->forgotten && heard <= outbox->sent;
}

/* Iterates over the kept messages. `cursor` starts at 0. Returns NULL after the last. */
const uint8_t *plaza_outbox_next(const plaza_outbox *outbox, uint32_t *cursor, uint32_t *size);

void plaza_outbox_release(plaza_outbox *outbox, const plaza_allocator *allocator);

#endif
