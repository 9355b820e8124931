/* A client's connection to one server over ENet: the cookie, the handshake, and sealed messages. The caller owns the
 * hosts.
 *
 * A new peer is dialled beside the open one, and replaces it only once its handshake is done. If a message arrives from
 * the open peer first, there was only an outage, and the new peer is dropped before it has cost the server a key
 * exchange. */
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

/* Each of its peers has this as its `data`. Zeroed but for `trusted`, it is closed. */
typedef struct plaza_client_connection {
    const plaza_trusted_keys *trusted;
    ENetPeer *peer, *next; /* The open peer and the one that is being dialled. Either may be NULL. */
    bool server_full;      /* The server has no slot for `next`. */
    plaza_seal seal;
    plaza_noise noise;
} plaza_client_connection;

/* Makes a host for connections. Each connection takes up to two of the host's peers. */
ENetHost *plaza_client_connection_host(size_t peers);

/* Gives up any connection that was being dialled. Returns false when out of memory. */
bool plaza_client_connection_dial(plaza_client_connection *connection, ENetHost *host, const ENetAddress *server);
void plaza_client_connection_stop_dialling(plaza_client_connection *connection);

/* Handles an event of one of the connection's peers, and returns what a transport's `receive` would. A message's bytes
 * remain in the event's packet. */
int32_t plaza_client_connection_handle(plaza_client_connection *connection, const ENetEvent *event,
                                       const uint8_t **data, uint32_t *size, plaza_error *error);

/* Does nothing while no connection is open. */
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
