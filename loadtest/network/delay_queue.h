/* Datagrams that are on their way, in order of arrival. A zeroed queue is empty. */
#ifndef PLAZA_NETWORK_DELAY_QUEUE_H
#define PLAZA_NETWORK_DELAY_QUEUE_H

#include <stdbool.h>

#include "loadtest/network/link.h"

typedef struct plaza_udp_address {
    uint32_t host; /* In the network's byte order. */
    uint16_t port;
} plaza_udp_address;

typedef struct plaza_datagram {
    struct plaza_datagram *next; /* In an inbox. */
    int64_t arrival_us;
    uint64_t order; /* Among those that arrive at once. */
    plaza_direction direction;
    int client; /* The socket whose link it is on. */
    plaza_udp_address server;
    plaza_udp_address client_address; /* On the virtual network, as it was when the datagram was sent. */
    size_t size;
    uint8_t data[];
} plaza_datagram;

typedef struct plaza_delay_queue {
    plaza_datagram **heap;
    size_t count, capacity;
    uint64_t pushed;
} plaza_delay_queue;

/* Takes over a datagram from malloc, unless it returns false for want of memory. */
bool plaza_delay_queue_push(plaza_delay_queue *queue, plaza_datagram *datagram);

/* The next that has arrived by `now_us`, or NULL. */
plaza_datagram *plaza_delay_queue_pop(plaza_delay_queue *queue, int64_t now_us);

void plaza_delay_queue_release(plaza_delay_queue *queue);

#endif
