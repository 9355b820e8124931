/* Datagrams that are on their way, in order of arrival. A zeroed queue is empty. */
#ifndef PLAZA_FLIGHT_H
#define PLAZA_FLIGHT_H

#include <stdbool.h>

#include <enet/enet.h>

#include "loadtest/network/link.h"

typedef struct plaza_datagram {
    struct plaza_datagram *next; /* In an inbox. */
    int64_t arrival_us;
    uint64_t order; /* Among those that arrive at once. */
    plaza_direction direction;
    ENetSocket client; /* The socket whose link it is on. */
    ENetAddress server;
    ENetAddress client_address; /* On the virtual network, as it was when the datagram was sent. */
    size_t size;
    uint8_t data[];
} plaza_datagram;

typedef struct plaza_flight {
    plaza_datagram **heap;
    size_t count, capacity;
    uint64_t pushed;
} plaza_flight;

/* Takes over a datagram from malloc, unless it returns false for want of memory. */
bool plaza_flight_push(plaza_flight *flight, plaza_datagram *datagram);

/* The next that has arrived by `now_us`, or NULL. */
plaza_datagram *plaza_flight_pop(plaza_flight *flight, int64_t now_us);

void plaza_flight_release(plaza_flight *flight);

#endif
