/* TCP connections from their arrival until they are upgraded. They are taken from the kernel at once and wait here,
 * where one address with many of them cannot hold up the others. Meanwhile they count as unsettled. */
#ifndef PLAZA_NET_WEBSOCKET_ACCEPT_QUEUE_H
#define PLAZA_NET_WEBSOCKET_ACCEPT_QUEUE_H

#include "server/net/limits.h"
#include "server/net/websocket/proxies.h"

typedef struct plaza_accept_queue_entry {
    int socket;
    uint32_t *unsettled; /* The count of its address, or NULL for a trusted proxy, which speaks for many. */
    int64_t deadline_us;
} plaza_accept_queue_entry;

typedef struct plaza_accept_queue {
    plaza_accept_queue_entry *waiting; /* Oldest first. */
    uint32_t count, capacity;
    const plaza_proxies *proxies;
    plaza_connection_limits *limits;
} plaza_accept_queue;

/* `capacity` is for all sockets, those that have been served too. Returns false when out of memory. */
bool plaza_accept_queue_init(plaza_accept_queue *queue, uint32_t capacity, const plaza_proxies *proxies,
                             plaza_connection_limits *limits);

/* Closes those that wait. */
void plaza_accept_queue_release(plaza_accept_queue *queue);

/* Takes over the socket, and closes it if the limits leave no slot for it. `served` sockets are open beyond the queue.
 */
void plaza_accept_queue_add(plaza_accept_queue *queue, int socket, plaza_ip from, uint32_t served, int64_t now_us);

/* Hands over up to `most` sockets, those of addresses with few unsettled first, and closes those that have waited too
 * long. `serve` must see that plaza_accept_queue_finish is called once the socket has been upgraded or closed. */
void plaza_accept_queue_advance(plaza_accept_queue *queue, uint32_t most, int64_t now_us,
                                void (*serve)(void *, plaza_accept_queue_entry), void *context);

static inline void plaza_accept_queue_finish(uint32_t *unsettled) {
    if (unsettled) --*unsettled;
}

#endif
