#include "protocol/backlog.h"

#include <string.h>

#include "sim/base/alloc.h"

typedef struct header {
    uint32_t size, mark;
} header;

bool plaza_backlog_push(plaza_backlog *backlog, uint32_t mark, const void *data, size_t size) {
    const header next = {(uint32_t)size, mark};
    uint32_t held = plaza_backlog_bytes(backlog), length = (uint32_t)(sizeof next + size);
    if (backlog->first && (held == 0 || backlog->end + length > backlog->capacity)) {
        memmove(backlog->bytes, backlog->bytes + backlog->first, held);
        backlog->first = 0;
        backlog->end = held;
    }
    uint8_t *bytes = plaza_reserve(NULL, backlog->bytes, &backlog->capacity, backlog->end + length, 1);
    if (!bytes) return false;
    backlog->bytes = bytes;
    memcpy(bytes + backlog->end, &next, sizeof next);
    if (size) memcpy(bytes + backlog->end + sizeof next, data, size);
    backlog->end += length;
    return true;
}

bool plaza_backlog_pop(plaza_backlog *backlog, plaza_waiting *oldest) {
    if (backlog->first == backlog->end) return false;
    header head;
    memcpy(&head, backlog->bytes + backlog->first, sizeof head);
    *oldest = (plaza_waiting){backlog->bytes + backlog->first + sizeof head, head.size, head.mark};
    backlog->first += (uint32_t)sizeof head + head.size;
    return true;
}

void plaza_backlog_drop(plaza_backlog *backlog, uint32_t mark) {
    uint32_t kept = 0;
    for (plaza_waiting next; plaza_backlog_pop(backlog, &next);) {
        if (next.mark == mark) continue;
        memmove(backlog->bytes + kept, next.data - sizeof(header), sizeof(header) + next.size);
        kept += (uint32_t)sizeof(header) + next.size;
    }
    backlog->first = 0;
    backlog->end = kept;
}

void plaza_backlog_release(plaza_backlog *backlog) {
    plaza_free(NULL, backlog->bytes);
    *backlog = (plaza_backlog){0};
}
