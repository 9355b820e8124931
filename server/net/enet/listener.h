/* ENet hosts that share one UDP port.
 * A host holds at most 4,095 peers and walks all its slots on every service, so clients are spread over several. */
#ifndef PLAZA_NET_ENET_LISTENER_H
#define PLAZA_NET_ENET_LISTENER_H

#include "protocol/enet/host.h"
#include "server/net/address.h"

enum { PLAZA_PEERS_PER_HOST = 1280, PLAZA_SOCKET_BUFFER = 4 << 20 };

typedef struct plaza_listener {
    uint32_t host_count;
    ENetHost **hosts;
    plaza_endpoint address; /* As bound: never with a port of 0. */
    int granted_buffer;     /* Bytes. The system may grant far less than PLAZA_SOCKET_BUFFER. */
} plaza_listener;

/* Binds hosts with `peers` slots among them. Whatever it returns, plaza_listener_close must follow. */
plaza_status plaza_listener_open(plaza_listener *listener, plaza_endpoint address, uint32_t peers, plaza_error *error);
void plaza_listener_close(plaza_listener *listener);

#endif
