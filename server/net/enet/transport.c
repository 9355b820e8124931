#include "server/net/enet/transport.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/enet/fast_path.h"
#include "server/net/enet/handshake.h"
#include "server/net/enet/packet_filter.h"
#include "server/net/enet/reader.h"
#include "server/net/enet/udp_driver.h"

enum {
    MAX_AUTH_FAILURES = 256,
    /* ENet's defaults are 32 MB each, and it allocates a message's declared size on the first fragment. MAX_PACKET also
     * limits sending, and exceeds the protocol's limit so that an overlong message gets a named refusal. */
    MAX_PACKET = 2 * PLAZA_MAX_CLIENT_MESSAGE,
    MAX_WAITING = 8 * MAX_PACKET,
    BUFFER_PER_PEER = 1024, /* Holds what a peer sends during a stall of 100 ms, as the kernel counts it. */
};

/* ---- Receiving */

/* A third party may have forged the message, so the session survives. The connection fails if the forgery has used up a
 * reliable sequence number, or if there are many forgeries. */
static void note_forgery(plaza_connection *connection, plaza_channel channel) {
    connection->transport->net->runtime->counters.unsealed_messages++;
    if (channel == PLAZA_RELIABLE || ++plaza_enet_state_of(connection)->auth_failures > MAX_AUTH_FAILURES) {
        plaza_net_fail(connection);
    }
}

static void unseal(plaza_connection *connection, plaza_channel channel, uint8_t *data, size_t size) {
    if (!plaza_connection_is_open(connection) || connection->is_released) return;
    plaza_enet_peer_state *state = plaza_enet_state_of(connection);
    const uint8_t *message = plaza_seal_unwrap(&state->seal, channel, data, &size);
    if (message) {
        state->auth_failures -= state->auth_failures > 0;
        plaza_net_deliver(connection, channel, message, size);
    } else {
        note_forgery(connection, channel);
    }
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

static void drain(plaza_enet_transport *self, ENetHost *host) {
    self->base.net->now_us = self->base.net->runtime->steady_us();
    for (ENetEvent event; enet_host_check_events(host, &event) > 0;) handle(&event);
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
        plaza_enet_nudge(peer);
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

static void read_hosts(void *transport, plaza_batch hosts) {
    for (uint32_t i = hosts.first; i < hosts.end; i++) plaza_host_read(transport, i, hosts.worker);
}

/* ENet's events go first, because an upload must not overtake the Enter that came before it. */
static void service(plaza_enet_transport *self, ENetHost *host, plaza_host_inbox *inbox) {
    plaza_net *net = self->base.net;
    for (uint32_t i = 0; i < inbox->forged_count; i++) note_forgery(inbox->forged[i], PLAZA_UNRELIABLE);
    const plaza_udp_feed feed = {host->socket, plaza_host_inbox_feed, inbox};
    plaza_udp_feed_install(&feed);
    for (bool more = true; more;) {
        size_t fed = inbox->others_fed;
        more = plaza_enet_service(host) && inbox->others_fed > fed;
        drain(self, host);
        more &= !plaza_net_is_backed_up(net); /* The rest goes unacknowledged, so it is sent again. */
    }
    plaza_udp_feed_install(NULL);
    plaza_net_deliver_events(net, inbox->uploads, inbox->upload_count);
    /* ENet's own totals have 32 bits. */
    net->runtime->counters.received_bytes += host->totalReceivedData + inbox->upload_bytes;
    net->runtime->counters.sent_bytes += host->totalSentData;
    host->totalReceivedData = host->totalSentData = 0;
}

static void poll_hosts(plaza_server_transport *transport) {
    enum { CONNECTIONS_PER_BATCH = 500 }; /* Reading for fewer is not worth waking a thread. */
    plaza_enet_transport *self = polling = (plaza_enet_transport *)transport;
    uint32_t hosts = self->listener.host_count, batches = transport->connection_count / CONNECTIONS_PER_BATCH + 1;
    plaza_pool_run(self->send_batches ? transport->net->runtime->pool : NULL, hosts, (hosts + batches - 1) / batches,
                   read_hosts, self);
    for (uint32_t i = 0; i < hosts; i++) service(self, self->listener.hosts[i], &self->inboxes[i]);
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

static bool send_from_worker(plaza_connection *connection, uint32_t worker, const uint8_t *data, size_t size) {
    plaza_send_batch *batches = ((plaza_enet_transport *)connection->transport)->send_batches;
    plaza_enet_peer_state *state = plaza_enet_state_of(connection);
    if (!batches) return false;
    size_t whole =
        plaza_fast_path_write(state->peer, &state->seal, data, size, plaza_batched_io_reserve(batches, worker));
    if (whole) plaza_batched_io_commit(batches, worker, &state->peer->address, whole);
    return whole != 0;
}

static void flush_worker(plaza_server_transport *transport, uint32_t worker) {
    plaza_send_batch *batches = ((plaza_enet_transport *)transport)->send_batches;
    if (batches) plaza_batched_io_flush(batches, worker);
}

/* Left to ENet's next service, snapshots would be a tick older, and clients' clocks half a tick wrong. */
static void flush(plaza_server_transport *transport) {
    plaza_enet_transport *self = (plaza_enet_transport *)transport;
    plaza_runtime *runtime = transport->net->runtime;
    switch_peer(self, NULL);
    plaza_udp_driver_get()->flush();
    for (uint32_t worker = 0; self->send_batches && worker < plaza_pool_size(runtime->pool); worker++) {
        runtime->counters.sent_bytes += plaza_batched_io_take_bytes(self->send_batches, worker);
    }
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
    plaza_batched_io_uninstall(self->send_batches);
    plaza_listener_close(&self->listener);
    free(self->inboxes);
    free(self->read_batches);
    free(self);
}

plaza_status plaza_enet_transport_open(plaza_net *net, plaza_endpoint address, const plaza_key_pair *key,
                                       plaza_error *error) {
    static const plaza_transport_ops ops = {poll_hosts, flush,    handshake, send_message,     close_peer,
                                            abort_peer, maintain, destroy,   send_from_worker, flush_worker};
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
    uint32_t workers = plaza_pool_size(net->runtime->pool);
    self->inboxes = plaza_host_inboxes_create(listener->host_count);
    self->read_batches = plaza_read_batches_create(workers);
    if (!self->inboxes || !self->read_batches) return PLAZA_OUT_OF_MEMORY(error);
    if (plaza_udp_driver_get()) return PLAZA_OK;
    self->send_batches = plaza_batched_io_install(listener, workers);
    if (!self->send_batches) return PLAZA_OUT_OF_MEMORY(error);
    if ((size_t)listener->granted_buffer < listener->hosts[0]->peerCount * BUFFER_PER_PEER) {
        plaza_log(&net->runtime->logger, PLAZA_LOG_WARN,
                  "socket buffers are only %d KB, so a full park may lose uploads; raise net.core.rmem_max and "
                  "net.core.wmem_max to %d",
                  listener->granted_buffer / 1000, PLAZA_SOCKET_BUFFER);
    }
    return PLAZA_OK;
}
