/* What waits to be written to one stream. Nothing is lost on a stream, so this stands in for the network's losses: a
 * snapshot that is still waiting gives way to the next, and the room makes good the gap as it does any other. */
#ifndef PLAZA_NET_WEBSOCKET_SEND_QUEUE_H
#define PLAZA_NET_WEBSOCKET_SEND_QUEUE_H

#include "protocol/backlog.h"
#include "protocol/messages.h"

/* Zeroed, it is empty. */
typedef struct plaza_send_queue {
    plaza_backlog backlog;
    uint64_t snapshot_tick;
} plaza_send_queue;

/* The parts of one snapshot come in one tick. Returns false if the reader is too far behind for the link to go on. */
bool plaza_send_queue_add(plaza_send_queue *queue, uint64_t tick, plaza_channel channel, const uint8_t *data,
                          size_t size);

/* Gives back the memory of a burst, once that is over. */
void plaza_send_queue_settle(plaza_send_queue *queue);

#endif
