/* ENet hosts that share one UDP port.
 * A host holds at most 4,095 peers and walks all its slots on every service, so a crowd is spread over several. */
#ifndef PLAZA_NET_ENET_LISTENER_H
#define PLAZA_NET_ENET_LISTENER_H

#include "protocol/enet/host.h"
#include "server/net/address.h"

enum { PLAZA_PEERS_PER_HOST = 1280, PLAZA_SOCKET_BUFFER = 4 << 20 };

typedef struct plaza_listener {
    uint32_t host_count;
    ENetHost **hosts;
    plaza_endpoint address; /* As bound, so with the real port if 0 was asked for. */
    int granted_buffer;     /* Bytes. The system may grant far less than PLAZA_SOCKET_BUFFER. */

} plaza_listener;

/* Creates unbound hosts with this many slots among them. Whatever it returns, plaza_listener_close must follow. */
plaza_status plaza_listener_create(plaza_listener *listener, uint32_t peers, plaza_error *error);
plaza_status plaza_listener_bind(plaza_listener *listener, plaza_endpoint address, plaza_error *error);
void plaza_listener_close(plaza_listener *listener);

#endif
