/* Datagrams in flight, in order of arrival. A zeroed queue is empty. */
#ifndef PLAZA_NETWORK_DELAY_QUEUE_H
#define PLAZA_NETWORK_DELAY_QUEUE_H

#include <stdbool.h>

#include "loadtest/network/link.h"

typedef struct plaza_udp_address {
    uint32_t host; /* In network byte order. */
    uint16_t port;
} plaza_udp_address;

typedef struct plaza_datagram {
    struct plaza_datagram *next; /* Links the datagrams of a socket's inbox. */
    int64_t arrival_us;
    uint64_t order; /* Breaks ties between datagrams that arrive at the same time. */
    plaza_direction direction;
    int client; /* The client socket whose link carries the datagram. */
    plaza_udp_address server;
    plaza_udp_address client_address; /* The client's address on the virtual network when the datagram was sent. */
    size_t size;
    uint8_t data[];
} plaza_datagram;

typedef struct plaza_delay_queue {
    plaza_datagram **heap;
    size_t count, capacity;
    uint64_t pushed;
} plaza_delay_queue;

/* Takes ownership of a datagram from malloc, unless memory runs out and it returns false. */
bool plaza_delay_queue_push(plaza_delay_queue *queue, plaza_datagram *datagram);

/* The next datagram that has arrived by `now_us`, or NULL. */
plaza_datagram *plaza_delay_queue_pop(plaza_delay_queue *queue, int64_t now_us);

void plaza_delay_queue_release(plaza_delay_queue *queue);

#endif
