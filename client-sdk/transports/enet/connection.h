/* A client's way to one server over ENet: the cookie, the handshake, and sealed messages. The caller owns the hosts.
 *
 * A new link is dialled beside the open one and replaces it only once it is sealed. If the open one speaks first, it
 * was an outage, and the new one is dropped before it has cost the server a key exchange. */
#ifndef PLAZA_TRANSPORTS_ENET_CONNECTION_H
#define PLAZA_TRANSPORTS_ENET_CONNECTION_H

#include <plaza/transport.h>

#include "protocol/enet/handshake.h"
#include "sim/base/prefetch.h"

enum { PLAZA_MAX_TRUSTED_KEYS = 8 };

/* The keys that a server may prove. With none, only a server on this machine is trusted. */
typedef struct plaza_trusted_keys {
    bool any;
    uint32_t count;
    plaza_key keys[PLAZA_MAX_TRUSTED_KEYS];
} plaza_trusted_keys;

/* The text is as plaza_enet_open takes it. */
plaza_status plaza_trusted_keys_parse(const char *text, plaza_trusted_keys *trusted, plaza_error *error);

/* Whether any server at this address could be trusted. */
plaza_status plaza_trusted_keys_check_address(const plaza_trusted_keys *trusted, const ENetAddress *server,
                                              plaza_error *error);

/* It is the `data` of its peers. Zeroed but for the pins, it has no link. */
typedef struct plaza_client_connection {
    const plaza_trusted_keys *trusted;
    ENetPeer *peer, *next; /* The open link and the one that is being dialled. Either may be NULL. */
    bool server_full;      /* The server has no slot for the next. */
    plaza_seal seal;
    plaza_noise noise;
} plaza_client_connection;

/* A host for lines. Each takes up to two of its peers. */
ENetHost *plaza_client_connection_host(size_t peers);

/* Gives up any link that was being dialled. Returns false when out of memory. */
bool plaza_client_connection_dial(plaza_client_connection *connection, ENetHost *host, const ENetAddress *server);
void plaza_client_connection_stop_dialling(plaza_client_connection *connection);

/* An event of one of its peers, as a transport's `receive` reports it. A message stays in the event's packet. */
int32_t plaza_client_connection_handle(plaza_client_connection *connection, const ENetEvent *event,
                                       const uint8_t **data, uint32_t *size, plaza_error *error);

/* Does nothing while no link is open. */
void plaza_client_connection_send(plaza_client_connection *connection, plaza_channel channel, const uint8_t *data,
                                  size_t size);

void plaza_client_connection_hang_up(plaza_client_connection *connection);

/* Prefetches what sending one message reads: the key, and the peer without its window of received messages. It reads
 * `connection->peer`, so prefetch that earlier. */
static inline void plaza_client_connection_prefetch(const plaza_client_connection *connection) {
    const ENetPeer *peer = connection->peer;
    plaza_prefetch_line(&connection->seal.out_key);
    if (!peer) return;
    plaza_prefetch(peer, offsetof(ENetPeer, channels));
    plaza_prefetch(&peer->mtu, offsetof(ENetPeer, unsequencedWindow) - offsetof(ENetPeer, mtu));
}

#endif
