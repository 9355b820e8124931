#include "protocol/outbox.h"

#include <string.h>

#include "sim/base/alloc.h"

enum { HEADER = sizeof(uint16_t), RESTING_CAPACITY = 256 };

const uint8_t *plaza_outbox_next(const plaza_outbox *outbox, uint32_t *cursor, uint32_t *size) {
    if (*cursor == outbox->size) return NULL;
    const uint8_t *at = outbox->bytes + *cursor;
    *size = (uint32_t)(at[0] | at[1] << 8);
    *cursor += HEADER + *size;
    return at + HEADER;
}

/* Forgets the messages up to `heard`, and then more until no more than `most` bytes are left. */
static void forget(plaza_outbox *outbox, uint32_t heard, size_t most) {
    uint32_t cursor = 0, size;
    while ((outbox->forgotten < heard || outbox->size - cursor > most) && plaza_outbox_next(outbox, &cursor, &size)) {
        outbox->forgotten++;
    }
    outbox->size -= cursor;
    if (cursor) memmove(outbox->bytes, outbox->bytes + cursor, outbox->size);
}

void plaza_outbox_keep(plaza_outbox *outbox, const plaza_allocator *allocator, const uint8_t *data, size_t size,
                       size_t limit) {
    size_t needed = HEADER + size;
    uint8_t *bytes = NULL;
    outbox->sent++;
    if (needed <= limit) {
        forget(outbox, 0, limit - needed);
        size_t total = outbox->size + needed;
        bytes = plaza_reserve(allocator, outbox->bytes, &outbox->capacity,
                              total > RESTING_CAPACITY ? total : RESTING_CAPACITY, 1);
    }
    if (!bytes) {
        outbox->size = 0;
        outbox->forgotten = outbox->sent;
        return;
    }
    outbox->bytes = bytes;
    bytes[outbox->size] = (uint8_t)size;
    bytes[outbox->size + 1] = (uint8_t)(size >> 8);
    memcpy(bytes + outbox->size + HEADER, data, size);
    outbox->size += (uint32_t)needed;
}

void plaza_outbox_confirm(plaza_outbox *outbox, const plaza_allocator *allocator, uint32_t heard) {
    forget(outbox, heard, SIZE_MAX);
    if (outbox->size > 0 || outbox->capacity <= 2 * RESTING_CAPACITY) return;
    plaza_free(allocator, outbox->bytes);
    outbox->bytes = NULL;
    outbox->capacity = 0;
}

void plaza_outbox_release(plaza_outbox *outbox, const plaza_allocator *allocator) {
    plaza_free(allocator, outbox->bytes);
    *outbox = (plaza_outbox){0};
}
