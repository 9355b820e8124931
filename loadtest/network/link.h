/* A client's simulated network path, which treats datagrams alike in both directions. */
#ifndef PLAZA_LINK_H
#define PLAZA_LINK_H

#include <stdbool.h>
#include <stddef.h>

#include "sim/base/random.h"

enum { PLAZA_IP_HEADERS = 28 }; /* IPv4 and UDP. */

typedef enum plaza_direction { PLAZA_UP, PLAZA_DOWN, PLAZA_DIRECTIONS } plaza_direction;

/* A zeroed link has no faults. */
typedef struct plaza_link {
    double loss, duplication; /* From 0 to 1. */
    int64_t latency_us;
    int64_t jitter_us;    /* Uniform within plus and minus this. Jitter may reorder datagrams. */
    uint32_t bytes_per_s; /* 0 for no limit. The link queues one second of traffic, and drops what does not fit. */
    bool cut[PLAZA_DIRECTIONS];
    int64_t stalled_until_us; /* Nothing arrives before this time, and then everything does. */

    /* On the virtual network, from 1 to 65,535: the client's public address. With 0, each of its sockets has
     * its own. */
    uint32_t address;

    int64_t busy_until_us[PLAZA_DIRECTIONS];
    uint64_t bytes[PLAZA_DIRECTIONS]; /* Offered to the link so far, with headers. */
    size_t largest[PLAZA_DIRECTIONS]; /* The largest datagram offered so far, without headers. */
} plaza_link;

/* Returns whether a datagram that is sent now arrives, and if so, when. */
bool plaza_link_carry(plaza_link *link, plaza_direction direction, size_t size, int64_t now_us, plaza_random *random,
                      int64_t *arrival_us);

#endif
