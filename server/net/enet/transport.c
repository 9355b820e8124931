#include "server/net/enet/transport.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/enet/fast_path.h"
#include "server/net/enet/batched_io.h"
#include "server/net/enet/handshake.h"
#include "server/net/enet/packet_filter.h"
#include "server/net/enet/udp_driver.h"
#include "sim/base/prefetch.h"

enum {
    MAX_BATCHES = 16, /* For each host in one tick, so that a flood cannot hold up the snapshots. */
    MAX_AUTH_FAILURES = 256,
    /* ENet's defaults are 32 MB each, and it allocates a message's declared size on the first fragment. MAX_PACKET also
     * limits sending, and exceeds the protocol's limit so that an overlong message gets a named refusal. */
    MAX_PACKET = 2 * PLAZA_MAX_CLIENT_MESSAGE,
    MAX_WAITING = 8 * MAX_PACKET,
    BUFFER_PER_PEER = 1024, /* Holds what a peer sends during a stall of 100 ms, as the kernel counts it. */
};

/* ---- Receiving */

static void unseal(plaza_connection *connection, plaza_channel channel, uint8_t *data, size_t size) {
    if (!plaza_connection_is_open(connection) || connection->is_released) return;
    plaza_enet_peer_state *state = plaza_enet_state_of(connection);
    const uint8_t *message = plaza_seal_unwrap(&state->seal, channel, data, &size);
    if (message) {
        state->auth_failures -= state->auth_failures > 0;
        plaza_net_deliver(connection, channel, message, size);
        return;
    }
    /* A third party may have forged the message, so the session survives. The connection fails if the forgery has used
     * up a reliable sequence number, or if there are many forgeries. */
    connection->transport->net->runtime->counters.unsealed_messages++;
    if (channel == PLAZA_RELIABLE || ++state->auth_failures > MAX_AUTH_FAILURES) plaza_net_fail(connection);
}

static void handle(const ENetEvent *event) {
    plaza_connection *connection = event->peer->data;
    if (event->type == ENET_EVENT_TYPE_CONNECT) {
        plaza_enet_tune(event->peer);
    } else if (event->type == ENET_EVENT_TYPE_DISCONNECT) {
        /* Anyone who can forge the client's address can send a DISCONNECT, so the session survives it. */
        plaza_enet_release(connection);
    } else if (connection->state == PLAZA_CONNECTION_HANDSHAKING && event->channelID == PLAZA_RELIABLE &&
               !plaza_enet_state_of(connection)->greeting) {
        plaza_handshake_take_greeting(connection, event->packet);
    } else {
        unseal(connection, event->channelID, event->packet->data, event->packet->dataLength);
        enet_packet_destroy(event->packet);
    }
}

/* ENet's events go first, because an upload must not overtake the Enter that came before it. */
static void drain(plaza_enet_transport *self, ENetHost *host) {
    self->base.net->now_us = self->base.net->runtime->steady_us();
    for (ENetEvent event; enet_host_check_events(host, &event) > 0;) handle(&event);
    for (struct plaza_sealed_upload *upload = self->batch; upload < self->batch + self->batch_count; upload++) {
        unseal(upload->connection, PLAZA_UNRELIABLE, upload->data, upload->size);
    }
    self->batch_count = 0;
}

/* Returns whether the datagram that the host has just read was one short message, which needs nothing of ENet. */
static bool take_fast_path(plaza_enet_transport *self, ENetHost *host, ENetPeer *peer) {
    size_t size = host->receivedDataLength;
    if (size > PLAZA_FAST_PATH_HEADER + sizeof self->batch->data ||
        !plaza_fast_path_accept(peer, host->receivedData, size)) {
        return false;
    }
    struct plaza_sealed_upload *upload = &self->batch[self->batch_count++];
    upload->connection = peer->data;
    upload->size = size - PLAZA_FAST_PATH_HEADER;
    memcpy(upload->data, host->receivedData + PLAZA_FAST_PATH_HEADER, upload->size);
    plaza_prefetch(upload->connection,
                   offsetof(plaza_connection, transport_state) + offsetof(plaza_enet_peer_state, seal.out_key));
    if (self->batch_count == PLAZA_UPLOAD_BATCH) drain(self, host);
    return true;
}

/* ENet gives its intercept no context. */
static _Thread_local plaza_enet_transport *polling;

/* Returns 1 to keep the datagram from ENet. */
static int ENET_CALLBACK intercept(ENetHost *host, ENetEvent *unused) {
    (void)unused;
    ENetProtocolConnect connect;
    if (plaza_read_connect(host->receivedData, host->receivedDataLength, &connect)) {
        return !plaza_handshake_accept(polling, host, &connect);
    }
    ENetPeer *peer = plaza_enet_addressee(host, host->receivedData, host->receivedDataLength);
    plaza_filter_verdict verdict = PLAZA_FILTER_DROP;
    if (peer && peer->state != ENET_PEER_STATE_DISCONNECTED && plaza_enet_is_sender(host, peer)) {
        plaza_enet_limit_backoff(host, peer, 3, 500); /* Gently, because the client may have little bandwidth. */
        if (take_fast_path(polling, host, peer)) return 1;
        uint16_t delivered = peer->channels ? peer->channels[PLAZA_RELIABLE].incomingReliableSequenceNumber : 0;
        verdict = plaza_filter_datagram(host->receivedData, host->receivedDataLength, delivered);
    }
    if (verdict == PLAZA_FILTER_DROP) {
        polling->base.net->runtime->counters.unfit_datagrams++;
        return 1;
    }
    /* ENet discards a peer's messages until its CONNECT event is taken, and any that are still queued at a DISCONNECT.
     * A client's first and last messages nearly always share a batch with its CONNECT and DISCONNECT. */
    if (peer->state == ENET_PEER_STATE_CONNECTION_PENDING || verdict == PLAZA_FILTER_DISCONNECT) drain(polling, host);
    return 0;
}

static void poll_hosts(plaza_server_transport *transport) {
    plaza_enet_transport *self = polling = (plaza_enet_transport *)transport;
    plaza_counters *counters = &transport->net->runtime->counters;
    for (uint32_t i = 0; i < self->listener.host_count; i++) {
        ENetHost *host = self->listener.hosts[i];
        bool more = true;
        for (int batch = 0; more && batch < MAX_BATCHES; batch++) {
            more = plaza_enet_service(host);
            drain(self, host);
            more &= !plaza_net_is_backed_up(transport->net);
        }
        /* ENet's own totals have 32 bits. */
        counters->received_bytes += host->totalReceivedData;
        counters->sent_bytes += host->totalSentData;
        host->totalReceivedData = host->totalSentData = 0;
    }
}

/* ---- Sending */

/* Consecutive messages for one peer can share a datagram, so they leave only when the peer changes. It may be NULL. */
static void switch_peer(plaza_enet_transport *self, ENetPeer *peer) {
    if (self->unflushed && self->unflushed != peer) plaza_fast_path_flush(self->unflushed);
    self->unflushed = peer;
}

static void send_message(plaza_connection *connection, plaza_channel channel, const uint8_t *data, size_t size) {
    plaza_enet_peer_state *state = plaza_enet_state_of(connection);
    ENetPeer *peer = state->peer;
    /* ENet queues without bound for a peer that acknowledges nothing. No Goodbye would reach it, so it is timed out. */
    if (channel == PLAZA_RELIABLE && peer->reliableDataInTransit > peer->windowSize / 2) {
        enet_peer_timeout(peer, 1, 1, 1);
    }
    if (channel == PLAZA_UNRELIABLE && plaza_fast_path_send(peer, &state->seal, data, size)) return;
    switch_peer((plaza_enet_transport *)connection->transport, peer);
    plaza_enet_send_sealed(peer, &state->seal, channel, data, size);
}

/* Left to ENet's next service, snapshots would be a tick older, and clients' clocks half a tick wrong. */
static void flush(plaza_server_transport *transport) {
    switch_peer((plaza_enet_transport *)transport, NULL);
    plaza_udp_driver_get()->flush();
}

/* ---- Opening and closing */

static void handshake(plaza_server_transport *transport) {
    plaza_handshake_answer((plaza_enet_transport *)transport);
    flush(transport);
}

static void close_peer(plaza_connection *connection) {
    plaza_enet_peer_state *state = plaza_enet_state_of(connection);
    sodium_memzero(&state->seal, sizeof state->seal);
    enet_peer_disconnect_later(state->peer, state->close_reason); /* enet_peer_disconnect would discard a Goodbye. */
}

static void abort_peer(plaza_connection *connection) {
    enet_peer_reset(plaza_enet_state_of(connection)->peer);
    plaza_enet_release(connection);
}

/* ENet raises no event for a peer that ends before it has connected. And a client is silent until it has its Welcome,
 * so nothing else would hurry the retransmission of a lost Welcome. */
static bool maintain(plaza_connection *connection) {
    ENetPeer *peer = plaza_enet_state_of(connection)->peer;
    if (peer->state == ENET_PEER_STATE_DISCONNECTED) plaza_enet_release(connection);
    plaza_enet_limit_backoff(peer->host, peer, 1, 100);
    return !enet_list_empty(&peer->sentReliableCommands);
}

static void destroy(plaza_server_transport *transport) {
    plaza_enet_transport *self = (plaza_enet_transport *)transport;
    for (uint32_t i = 0; i < self->listener.host_count; i++) {
        const ENetHost *host = self->listener.hosts[i];
        for (const ENetPeer *peer = host->peers; peer < host->peers + host->peerCount; peer++) {
            if (peer->data) plaza_enet_release(peer->data);
        }
    }
    plaza_batched_io_uninstall(&self->listener);
    plaza_listener_close(&self->listener);
    free(self);
}

plaza_status plaza_enet_transport_open(plaza_net *net, plaza_endpoint address, const plaza_key_pair *key,
                                       plaza_error *error) {
    static const plaza_transport_ops ops = {poll_hosts, flush,      handshake, send_message,
                                            close_peer, abort_peer, maintain,  destroy};
    plaza_enet_transport *self = calloc(1, sizeof *self);
    if (!self) return PLAZA_OUT_OF_MEMORY(error);
    self->base = (plaza_server_transport){&ops, PLAZA_ENET, .net = net};
    self->key = key;
    net->transports[PLAZA_ENET] = &self->base;
    crypto_shorthash_keygen(self->cookie_secret);
    plaza_listener *listener = &self->listener;
    plaza_status status = plaza_listener_open(listener, address, net->limits.capacity, error);
    if (status != PLAZA_OK) return status;
    for (uint32_t i = 0; i < listener->host_count; i++) {
        listener->hosts[i]->maximumPacketSize = MAX_PACKET;
        listener->hosts[i]->maximumWaitingData = MAX_WAITING;
        listener->hosts[i]->intercept = intercept;
    }
    snprintf(self->base.address, sizeof self->base.address, "%s", plaza_describe_endpoint(&listener->address).whole);
    if (plaza_udp_driver_get()) return PLAZA_OK;
    plaza_batched_io_install(listener);
    if ((size_t)listener->granted_buffer < listener->hosts[0]->peerCount * BUFFER_PER_PEER) {
        plaza_log(&net->runtime->logger, PLAZA_LOG_WARN,
                  "socket buffers are only %d KB, so a full park may lose uploads; raise net.core.rmem_max and "
                  "net.core.wmem_max to %d",
                  listener->granted_buffer / 1000, PLAZA_SOCKET_BUFFER);
    }
    return PLAZA_OK;
}
