/* The ENet transport's state, shared by its files. */
#ifndef PLAZA_NET_ENET_STATE_H
#define PLAZA_NET_ENET_STATE_H

#include "protocol/enet/handshake.h"
#include "server/net/enet/batched_io.h"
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

enum {
    PLAZA_HOST_DATAGRAMS = 4096, /* Read from one host in one tick, so that a flood cannot hold up the snapshots. */
    PLAZA_LONGEST_FAST_UPLOAD = 240,
};

/* What one host has received in this tick. Usually only the start of each array is touched. */
typedef struct plaza_host_inbox {
    uint32_t upload_count, forged_count;
    size_t upload_bytes, messages_size, others_size, others_fed;
    plaza_net_event uploads[PLAZA_HOST_DATAGRAMS];
    plaza_connection *forged[PLAZA_HOST_DATAGRAMS]; /* Whose upload has failed authentication. */
    uint8_t messages[PLAZA_HOST_DATAGRAMS * PLAZA_LONGEST_FAST_UPLOAD];
    uint8_t others[1 << 20]; /* The datagrams that are for ENet. */
} plaza_host_inbox;

typedef struct plaza_read_batch plaza_read_batch;

typedef struct plaza_enet_transport {
    plaza_server_transport base;
    plaza_listener listener;
    const plaza_key_pair *key;
    ENetPeer *unflushed;
    uint8_t cookie_secret[crypto_shorthash_KEYBYTES];
    uint32_t connects, connects_by_bucket[PLAZA_ADDRESS_BUCKETS]; /* In this tick. */
    plaza_host_inbox *inboxes;                                    /* By host. */
    plaza_read_batch *read_batches;                               /* By worker. */
    /* By worker. NULL under another UDP driver, whose sockets only the tick's own thread can use. */
    plaza_send_batch *send_batches;
} plaza_enet_transport;

static inline plaza_enet_peer_state *plaza_enet_state_of(plaza_connection *connection) {
    return (void *)connection->transport_state;
}

static inline bool plaza_enet_is_at(const ENetPeer *peer, uint32_t ip, uint16_t port) {
    return peer->address.host == ip && peer->address.port == port;
}

/* Whether the datagram that the host has just read came from this peer's address. */
static inline bool plaza_enet_is_sender(const ENetHost *host, const ENetPeer *peer) {
    return plaza_enet_is_at(peer, host->receivedAddress.host, host->receivedAddress.port);
}

/* For a peer that has just been heard from. Its retransmissions are hurried gently, as it may have little bandwidth. */
static inline void plaza_enet_nudge(ENetPeer *peer) {
    plaza_enet_limit_backoff(peer->host, peer, 3, 500);
}

/* Releases the connection of a peer that ENet has reset. */
static inline void plaza_enet_release(plaza_connection *connection) {
    plaza_enet_peer_state *state = plaza_enet_state_of(connection);
    if (state->greeting) enet_packet_destroy(state->greeting);
    state->peer->data = NULL;
    plaza_net_release_connection(connection);
}

#endif
