/* TCP connections from their arrival until they are upgraded. They are taken from the kernel at once and wait here,
 * where one address with many of them cannot hold up the others. */
#ifndef PLAZA_NET_WEBSOCKET_ACCEPT_QUEUE_H
#define PLAZA_NET_WEBSOCKET_ACCEPT_QUEUE_H

#include <sodium.h>

#include "server/net/enet/handshake.h"
#include "server/net/websocket/proxies.h"

typedef struct plaza_accept_queue_entry {
    int socket;
    uint32_t *unfinished; /* The count of its address, or NULL for a trusted proxy, which speaks for many. */
    int64_t deadline_us;
} plaza_accept_queue_entry;

typedef struct plaza_accept_queue {
    plaza_accept_queue_entry *waiting; /* Oldest first. */
    uint32_t count, capacity;
    const plaza_proxies *proxies;
    uint8_t secret[crypto_shorthash_KEYBYTES];
    uint32_t unfinished[PLAZA_ADDRESS_BUCKETS];
} plaza_accept_queue;

/* `capacity` is for all sockets, those that have been served too. Returns false when out of memory. */
bool plaza_accept_queue_init(plaza_accept_queue *queue, uint32_t capacity, const plaza_proxies *proxies);

/* Closes those that wait. */
void plaza_accept_queue_release(plaza_accept_queue *queue);

/* Takes over the socket. `served` is how many are open beyond it. The last places are kept from addresses with
 * many unfinished, whose sockets are closed then. */
void plaza_accept_queue_join(plaza_accept_queue *queue, int socket, plaza_ip from, uint32_t served, int64_t now_us);

/* Hands over up to `ration`, those of addresses with few unfinished first, and closes those that have waited too long.
 * `serve` must see that plaza_accept_queue_finish is called once the socket has been upgraded or closed. */
void plaza_accept_queue_advance(plaza_accept_queue *queue, uint32_t ration, int64_t now_us,
                                void (*serve)(void *, plaza_accept_queue_entry), void *context);

static inline void plaza_accept_queue_finish(uint32_t *unfinished) {
    if (unfinished) --*unfinished;
}

#endif
