/* The ENet transport's state, shared by its files. */
#ifndef PLAZA_NET_ENET_STATE_H
#define PLAZA_NET_ENET_STATE_H

#include "protocol/enet/handshake.h"
#include "server/net/enet/listener.h"
#include "server/net/net.h"

/* A connection's transport_state. The connection is its peer's `data`. */
typedef struct plaza_enet_peer_state {
    ENetPeer *peer;
    uint32_t auth_failures; /* Messages that failed authentication, less those that passed. */
    uint32_t close_reason;  /* Sent with the DISCONNECT. */
    plaza_seal seal;
    ENetPacket *greeting; /* The client's first Noise message, until the key exchange. */
} plaza_enet_peer_state;
static_assert(sizeof(plaza_enet_peer_state) <= PLAZA_TRANSPORT_STATE_SIZE, "it fits a connection");

/* Uploads are decrypted in batches, so that the keys of all their senders can be prefetched at once. */
enum { PLAZA_UPLOAD_BATCH = 32 };

typedef struct plaza_enet_transport {
    plaza_server_transport base;
    plaza_listener listener;
    const plaza_key_pair *key;
    ENetPeer *unflushed;
    uint8_t cookie_secret[crypto_shorthash_KEYBYTES];
    uint32_t connects, connects_by_bucket[PLAZA_ADDRESS_BUCKETS]; /* In this tick. */
    uint32_t batch_count;
    struct plaza_sealed_upload {
        plaza_connection *connection;
        size_t size;
        uint8_t data[240];
    } batch[PLAZA_UPLOAD_BATCH];
} plaza_enet_transport;

static inline plaza_enet_peer_state *plaza_enet_state_of(plaza_connection *connection) {
    return (void *)connection->transport_state;
}

/* Whether the datagram that the host has just read came from this peer's address. */
static inline bool plaza_enet_is_sender(const ENetHost *host, const ENetPeer *peer) {
    return peer->address.host == host->receivedAddress.host && peer->address.port == host->receivedAddress.port;
}

/* Releases the connection of a peer that ENet has reset. */
static inline void plaza_enet_release(plaza_connection *connection) {
    plaza_enet_peer_state *state = plaza_enet_state_of(connection);
    if (state->greeting) enet_packet_destroy(state->greeting);
    state->peer->data = NULL;
    plaza_net_release_connection(connection);
}

#endif
