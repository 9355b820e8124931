/* The messages that wait to be written to one WebSocket. TCP loses nothing, so the queue stands in for packet loss: a
 * snapshot that is still waiting is dropped for the next, and replication repairs the gap as it does any other. */
#ifndef PLAZA_NET_WEBSOCKET_SEND_QUEUE_H
#define PLAZA_NET_WEBSOCKET_SEND_QUEUE_H

#include "protocol/backlog.h"
#include "protocol/messages.h"

/* Zeroed, it is empty. */
typedef struct plaza_send_queue {
    plaza_backlog backlog;
    uint64_t snapshot_tick;
} plaza_send_queue;

/* The parts of one snapshot share a tick. Returns false if the reader is so far behind that the connection must end. */
bool plaza_send_queue_add(plaza_send_queue *queue, uint64_t tick, plaza_channel channel, const uint8_t *data,
                          size_t size);

/* Frees the memory of a burst once the queue is empty. */
void plaza_send_queue_shrink(plaza_send_queue *queue);

#endif
