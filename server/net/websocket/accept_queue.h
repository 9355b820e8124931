/* TCP connections from their arrival until they are upgraded. They are taken from the kernel at once and wait here,
 * where one address with many sockets cannot hold up other addresses. Meanwhile they count as unsettled. */
#ifndef PLAZA_NET_WEBSOCKET_ACCEPT_QUEUE_H
#define PLAZA_NET_WEBSOCKET_ACCEPT_QUEUE_H

#include "server/net/net.h"
#include "server/net/websocket/proxies.h"

typedef struct plaza_accept_queue_entry {
    int socket;
    uint32_t *unsettled; /* Its address's count, or NULL for a trusted proxy, which carries many clients. */
    int64_t deadline_us;
} plaza_accept_queue_entry;

typedef struct plaza_accept_queue {
    plaza_accept_queue_entry *waiting; /* Oldest first. */
    uint32_t count, capacity;
    const plaza_proxies *proxies;
    plaza_connection_limits *limits;
} plaza_accept_queue;

/* `capacity` includes the sockets that have been served. Returns false when out of memory. */
bool plaza_accept_queue_init(plaza_accept_queue *queue, uint32_t capacity, const plaza_proxies *proxies,
                             plaza_connection_limits *limits);
void plaza_accept_queue_release(plaza_accept_queue *queue);

/* Takes over the socket, or closes it if the limits leave no slot. `served` counts the sockets outside the queue. */
void plaza_accept_queue_add(plaza_accept_queue *queue, int socket, plaza_ip from, uint32_t served, int64_t now_us);

/* Serves up to `most` sockets, first those of addresses with few unsettled connections, and closes overdue sockets.
 * `serve` must see that plaza_accept_queue_finish is called once the socket has been upgraded or closed. */
void plaza_accept_queue_advance(plaza_accept_queue *queue, uint32_t most, int64_t now_us,
                                void (*serve)(void *, plaza_accept_queue_entry), void *context);

static inline void plaza_accept_queue_finish(uint32_t *unsettled) {
    if (unsettled) --*unsettled;
}

#endif
