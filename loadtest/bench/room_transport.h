/* The room benchmark's transport. Like ENet's it opens and seals on the workers, but it has no sockets. */
#ifndef PLAZA_BENCH_ROOM_TRANSPORT_H
#define PLAZA_BENCH_ROOM_TRANSPORT_H

#include "protocol/secure/seal.h"
#include "server/net/net.h"

enum { PLAZA_BENCH_MESSAGE_SIZE = 160 };

/* The far end of one connection. */
typedef struct plaza_bench_peer {
    plaza_connection *connection;
    plaza_seal seal;
} plaza_bench_peer;

/* What the server has sent to one connection. */
typedef struct plaza_bench_sent {
    uint64_t bytes, digest;
} plaza_bench_sent;

/* The net owns the transport. It holds `capacity` uploads in one tick. NULL when out of memory. */
plaza_server_transport *plaza_bench_transport_open(plaza_net *net, uint32_t capacity);

/* Returns false if the server has no connection to spare. */
bool plaza_bench_dial(plaza_server_transport *transport, plaza_bench_peer *peer, uint32_t number);

/* Queues a message for the next tick. */
void plaza_bench_send(plaza_bench_peer *peer, plaza_channel channel, const Plaza__ClientMessage *message);

plaza_bench_sent plaza_bench_sent_to(const plaza_bench_peer *peer);

#endif
