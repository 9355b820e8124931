#include "server/net/websocket/send_queue.h"

enum {
    USUAL_BYTES = 4096,
    MAX_UNRELIABLE_BYTES = 160000, /* The chunks of one tick. */
    MAX_BYTES = 200000,
    SNAPSHOT_TAG = PLAZA__SERVER_MESSAGE__KIND_SNAPSHOT << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED,
};

bool plaza_send_queue_add(plaza_send_queue *queue, uint64_t tick, plaza_channel channel, const uint8_t *data,
                          size_t size) {
    plaza_backlog *backlog = &queue->backlog;
    bool is_snapshot = size > 0 && *data == SNAPSHOT_TAG;
    if (is_snapshot && tick != queue->snapshot_tick) {
        queue->snapshot_tick = tick;
        plaza_backlog_drop(backlog, true);
    }
    if (channel == PLAZA_RELIABLE) {
        return plaza_backlog_bytes(backlog) < MAX_BYTES && plaza_backlog_push(backlog, false, data, size);
    }
    if (plaza_backlog_bytes(backlog) < MAX_UNRELIABLE_BYTES) {
        plaza_backlog_push(backlog, plaza_is_perishable(data, size), data, size);
    }
    return true;
}

void plaza_send_queue_shrink(plaza_send_queue *queue) {
    plaza_backlog *backlog = &queue->backlog;
    if (plaza_backlog_bytes(backlog) == 0 && backlog->capacity > USUAL_BYTES) plaza_backlog_release(backlog);
}
