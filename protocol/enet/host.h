/* How Plaza's channels map onto ENet. For the shells on both ends; the cores know nothing of ENet. */
#ifndef PLAZA_ENET_HOST_H
#define PLAZA_ENET_HOST_H

#include <stdbool.h>

#include <enet/enet.h>
#include <enet/utility.h>

#include "protocol/messages.h"

/* One call of enet_host_service reads no more datagrams than this. */
enum { PLAZA_ENET_BATCH = 256 };

/* The round trip that is assumed until one has been measured. With ENet's own 500 ms, each datagram that a handshake
 * loses costs too long. */
enum { PLAZA_ENET_FIRST_TRIP_MS = 200 };

static inline bool plaza_enet_is_loopback(const ENetAddress *address) {
    return ENET_NET_TO_HOST_32(address->host) >> 24 == 127;
}

/* Whether ENet holds anything for the peer that it has yet to send. From 1.3.18 on, reliable messages have a queue of
 * their own. */
static inline bool plaza_enet_has_unsent(ENetPeer *peer) {
#if ENET_VERSION >= ENET_VERSION_CREATE(1, 3, 18)
    if (!enet_list_empty(&peer->outgoingSendReliableCommands)) return true;
#endif
    return !enet_list_empty(&peer->outgoingCommands);
}

/* The peer that a raw datagram is addressed to, or NULL. */
static inline ENetPeer *plaza_enet_addressee(const ENetHost *host, const uint8_t *datagram, size_t size) {
    size_t index = size >= 2 ? (size_t)(datagram[0] << 8 | datagram[1]) & ENET_PROTOCOL_MAXIMUM_PEER_ID : SIZE_MAX;
    return index < host->peerCount ? &host->peers[index] : NULL;
}

/* ENet starts by waiting over a second before it retransmits, and doubles that without limit, so a reliable message can
 * wait for many seconds on a connection that works. This cuts the wait for a message that has been sent `attempts`
 * times. Any other message waits a few seconds at most: ENet mistakes a suspended app's late acknowledgement for a long
 * round trip. */
static inline void plaza_enet_limit_backoff(const ENetHost *host, ENetPeer *peer, unsigned attempts,
                                            unsigned slack_ms) {
    enum { LONGEST_TRIP_MS = 2000 };
    enet_uint32 trip = ENET_MIN(peer->roundTripTime, LONGEST_TRIP_MS);
    ENetList *sent = &peer->sentReliableCommands;
    for (ENetListIterator at = enet_list_begin(sent); at != enet_list_end(sent); at = enet_list_next(at)) {
        ENetOutgoingCommand *command = (ENetOutgoingCommand *)at;
        enet_uint32 longest = trip + (command->sendAttempts < attempts ? LONGEST_TRIP_MS : slack_ms);
        if (command->roundTripTimeout <= longest) return;
        command->roundTripTimeout = longest;
        peer->nextTimeout = host->serviceTime;
    }
}

static inline ENetHost *plaza_enet_client_host(size_t peers) {
    ENetHost *host = enet_host_create(NULL, peers, PLAZA_CHANNELS, 0, 0);
    if (!host) return NULL;
    host->mtu = PLAZA_MTU; /* The client proposes the MTU for both directions. */
    for (size_t i = 0; i < peers; i++) host->peers[i].mtu = PLAZA_MTU;
    host->maximumPacketSize = PLAZA_MAX_SERVER_MESSAGE;
    return host;
}

/* The cores time out silent connections themselves. ENet would give up after as little as five seconds. */
static inline void plaza_enet_never_time_out(ENetPeer *peer) {
    enum { DAY_MS = 86400000 };
    enet_peer_timeout(peer, 0, DAY_MS, DAY_MS);
}

static inline ENetPeer *plaza_enet_connect(ENetHost *host, const ENetAddress *server) {
    ENetPeer *peer = enet_host_connect(host, server, PLAZA_CHANNELS, 0);
    if (!peer) return NULL;
    plaza_enet_never_time_out(peer);
    peer->roundTripTime = PLAZA_ENET_FIRST_TRIP_MS;
    return peer;
}

/* For a peer that has just connected. */
static inline void plaza_enet_tune(ENetPeer *peer) {
    /* The cores keep the connection alive, so pings only refresh the time-out for retransmission, at two datagrams
     * each. */
    enum { PING_MS = 20000 };
    /* Left on, the throttle drops one unreliable packet in a hundred even on loopback. */
    enet_peer_throttle_configure(peer, ENET_PEER_PACKET_THROTTLE_INTERVAL, ENET_PEER_PACKET_THROTTLE_SCALE, 0);
    enet_peer_ping_interval(peer, PING_MS);
    plaza_enet_never_time_out(peer);
}

/* Unreliable messages go unsequenced: they carry their own numbers, and ENet would discard one that was overtaken. */
static inline ENetPacket *plaza_enet_packet(plaza_channel channel, const uint8_t *data, size_t size) {
    return enet_packet_create(data, size,
                              channel == PLAZA_RELIABLE ? ENET_PACKET_FLAG_RELIABLE : ENET_PACKET_FLAG_UNSEQUENCED);
}

/* Takes over the packet. Accepts NULL. */
static inline void plaza_enet_send(ENetPeer *peer, plaza_channel channel, ENetPacket *packet) {
    if (packet && enet_peer_send(peer, (enet_uint8)channel, packet) != 0) enet_packet_destroy(packet);
}

/* Sends and reads one batch, and returns whether more may be waiting. Drain enet_host_check_events before the next
 * call: a DISCONNECT that it reads discards the packets which are still queued, such as a Goodbye. */
static inline bool plaza_enet_service(ENetHost *host) {
    /* Otherwise every join and leave sends a reliable message to every peer, about limits that Plaza does not use. */
    host->recalculateBandwidthLimits = 0;
    enet_uint32 before = host->totalReceivedPackets;
    /* The call fails on an oversized datagram and on a send error to one peer. Neither concerns the other peers. */
    bool interrupted = enet_host_service(host, NULL, 0) < 0;
    return interrupted || host->totalReceivedPackets - before >= PLAZA_ENET_BATCH;
}

/* A client's reliable messages are few and small, so it can afford to retransmit early. */
static inline bool plaza_enet_service_client(ENetHost *host) {
    for (size_t i = 0; i < host->peerCount; i++) plaza_enet_limit_backoff(host, &host->peers[i], 1, 100);
    return plaza_enet_service(host);
}

#endif
