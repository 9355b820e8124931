#include "server/shell/gate.h"

enum {
    MAX_BATCHES = 16, /* For each host in one tick, so that a flood cannot hold up the snapshots. */
    EVENT_BATCH = 32,
    FAREWELL_MS = 5000,
    /* ENet's defaults are 32 MB each, and it allocates a message's declared size on its first fragment. The limit lies
     * above the room's own, so that a message which is merely too long gets a named refusal. It also limits sending. */
    MAX_PACKET = 4 * PLAZA_MAX_CLIENT_MESSAGE,
    MAX_WAITING = 4 * MAX_PACKET,
    MAX_UNACKNOWLEDGED = 16384, /* Bytes, which is about a thousand events. */
    ENET_HEADROOM = PLAZA_MTU - PLAZA_MAX_DATAGRAM,
};

static void send_message(void *context, void *handle, plaza_channel channel, const uint8_t *data, size_t size) {
    (void)context;
    ENetPeer *peer = handle;
    /* ENet queues without bound for a peer that acknowledges nothing. No Goodbye would reach it, so it is timed out. */
    if (channel == PLAZA_RELIABLE &&
        peer->reliableDataInTransit > PLAZA_MIN(MAX_UNACKNOWLEDGED, peer->windowSize / 2)) {
        enet_peer_timeout(peer, 1, 1, 1);
    }
    plaza_enet_send(peer, channel, data, size);
}

static void hang_up(void *context, void *handle) {
    (void)context;
    ENetPeer *peer = handle;
    peer->data = NULL;
    enet_peer_timeout(peer, 0, FAREWELL_MS, FAREWELL_MS);
    enet_peer_disconnect_later(peer, 0); /* enet_peer_disconnect would discard the Goodbye. */
}

static void log_line(void *context, void *handle, plaza_log_level level, const char *text) {
    const plaza_gate *gate = context;
    const ENetPeer *peer = handle;
    plaza_log_client(gate->logger, level, plaza_describe_address(&peer->address).text, text);
}

/* peer->data survives the reuse of a slot, so every way of ending a connection clears it. */
static void handle(plaza_gate *gate, const ENetEvent *event, int64_t now_us) {
    ENetPeer *peer = event->peer;
    plaza_connection *connection = peer->data;
    if (event->type == ENET_EVENT_TYPE_RECEIVE) {
        if (connection) {
            plaza_room_receive(gate->room, connection, event->packet->data, event->packet->dataLength, now_us);
        }
        enet_packet_destroy(event->packet);
        return;
    }
    peer->data = NULL;
    if (connection) plaza_room_lost(gate->room, connection, now_us);
    if (event->type == ENET_EVENT_TYPE_CONNECT) {
        plaza_enet_tune(peer);
        peer->data = plaza_room_open(gate->room, peer, peer->mtu - ENET_HEADROOM, now_us);
    }
}

static void drain(plaza_gate *gate, ENetHost *host) {
    int64_t now_us = gate->clock_us();
    for (size_t count = EVENT_BATCH; count == EVENT_BATCH;) {
        ENetEvent events[EVENT_BATCH];
        plaza_connection *senders[EVENT_BATCH];
        size_t sender_count = 0;
        for (count = 0; count < EVENT_BATCH && enet_host_check_events(host, &events[count]) > 0; count++) {
            if (events[count].peer->data) senders[sender_count++] = events[count].peer->data;
        }
        plaza_room_expect(gate->room, senders, sender_count);
        for (size_t i = 0; i < count; i++) handle(gate, &events[i], now_us);
    }
}

/* ENet gives its intercept no context. */
static _Thread_local plaza_gate *ticking;

/* ENet discards a peer's messages until its CONNECT event has been taken. A Hello that is read in the same batch as the
 * end of the handshake, as nearly all are, would cost its client half a second. */
static int ENET_CALLBACK before_datagram(ENetHost *host, ENetEvent *unused) {
    (void)unused;
    ENetPeer *peer = plaza_enet_addressee(host, host->receivedData, host->receivedDataLength);
    if (!peer || peer->address.host != host->receivedAddress.host || peer->address.port != host->receivedAddress.port) {
        return 0;
    }
    if (peer->state == ENET_PEER_STATE_CONNECTION_PENDING) drain(ticking, host);
    plaza_enet_limit_backoff(host, peer, 3, 500); /* Gently, because the link may be narrow. */
    return 0;
}

plaza_status plaza_gate_open(plaza_gate *gate, const plaza_room_config *config, plaza_park *park, plaza_logger *logger,
                             int64_t (*clock_us)(void), plaza_error *error) {
    *gate = (plaza_gate){.logger = logger, .clock_us = clock_us};
    plaza_status status = plaza_listener_create(&gate->listener, plaza_room_connection_limit(config), error);
    if (status != PLAZA_OK) return status;
    for (uint32_t i = 0; i < gate->listener.host_count; i++) {
        gate->listener.hosts[i]->maximumPacketSize = MAX_PACKET;
        gate->listener.hosts[i]->maximumWaitingData = MAX_WAITING;
        gate->listener.hosts[i]->intercept = before_datagram;
    }
    plaza_room_sink sink = {.context = gate, .send = send_message, .close = hang_up, .log = log_line};
    return plaza_room_create(NULL, config, park, &sink, &gate->room, error);
}

void plaza_gate_close(plaza_gate *gate) {
    plaza_room_destroy(gate->room);
    plaza_listener_close(&gate->listener);
    gate->room = NULL;
}

void plaza_gate_tick(plaza_gate *gate) {
    ticking = gate;
    for (uint32_t i = 0; i < gate->listener.host_count; i++) {
        ENetHost *host = gate->listener.hosts[i];
        bool more = true;
        for (int batch = 0; more && batch < MAX_BATCHES; batch++) {
            more = plaza_enet_service(host);
            drain(gate, host);
        }
    }
    plaza_room_advance(gate->room, gate->clock_us());
    /* Left to the next service, snapshots would be a tick older, and clients' clocks half a tick wrong. */
    for (uint32_t i = 0; i < gate->listener.host_count; i++) enet_host_flush(gate->listener.hosts[i]);
    plaza_log_catch_up(gate->logger);
}

bool plaza_gate_is_busy(const plaza_gate *gate) {
    for (uint32_t i = 0; i < gate->listener.host_count; i++) {
        if (gate->listener.hosts[i]->connectedPeers > 0) return true;
    }
    return false;
}
