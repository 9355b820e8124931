#include "server/net/enet/transport.h"

#include <string.h>

#include "protocol/enet/fast_path.h"
#include "server/net/enet/packet_filter.h"
#include "server/net/enet/udp_driver.h"
#include "server/net/net.h"
#include "sim/base/prefetch.h"

enum {
    MAX_BATCHES = 16, /* For each host in one tick, so that a flood cannot hold up the snapshots. */

    MOST_UNSEALED = 256,
    /* ENet's defaults are 32 MB each, and it allocates a message's declared size on its first fragment. The limit lies
     * above the room's own, so that a message which is merely too long gets a named refusal. It also limits sending. */
    MAX_PACKET = 2 * PLAZA_MAX_CLIENT_MESSAGE,
    MAX_WAITING = 8 * MAX_PACKET,
};

/* ---- What arrives */

static void deliver(plaza_gate *gate, plaza_berth *berth, const uint8_t *data, size_t size, int64_t now_us) {
    if (berth->connection) {
        plaza_room_receive(berth->room, berth->connection, data, size, now_us);
    } else if (berth->state == PLAZA_BERTH_SEALED && !berth->caller) {
        gate->lobby.hello(gate->lobby.context, berth, data, size);
    }
}

void plaza_gate_hear(plaza_gate *gate, plaza_berth *berth, const uint8_t *data, size_t size) {
    deliver(gate, berth, data, size, gate->config.steady_us());
}

static void on_sealed(void *gate, plaza_berth *berth) {
    plaza_usher_turn_to(gate, berth->peer);
}

static void on_message(plaza_gate *gate, plaza_berth *berth, plaza_channel channel, uint8_t *data, size_t size,
                       int64_t now_us) {
    if (!berth->connection && berth->state != PLAZA_BERTH_SEALED) return;
    const uint8_t *message = plaza_seal_unwrap(&berth->seal, channel, data, &size);
    if (message) {
        berth->unsealed -= berth->unsealed > 0;
        deliver(gate, berth, message, size, now_us);
        return;
    }
    /* It may be someone else's doing, so it is not held against the stay. The link ends if a real
     * message's turn has been taken, or if there are many. */
    gate->unsealed_messages++;
    if (channel != PLAZA_RELIABLE && ++berth->unsealed <= MOST_UNSEALED) return;
    if (berth->connection) plaza_room_lost(berth->room, berth->connection, now_us);
    plaza_porch_hang_up(&gate->porch, berth, 0);
}

static void handle(plaza_gate *gate, const ENetEvent *event, int64_t now_us) {
    plaza_berth *berth = event->peer->data;
    if (event->type == ENET_EVENT_TYPE_CONNECT) {
        plaza_enet_tune(event->peer);
    } else if (event->type == ENET_EVENT_TYPE_DISCONNECT) {
        /* Anyone who can forge the client's address can send this, so it counts as an outage and not as a farewell. */
        if (berth->connection) plaza_room_lost(berth->room, berth->connection, now_us);
        plaza_porch_move(&gate->porch, berth, PLAZA_BERTH_FREE);
    } else if (berth->state == PLAZA_BERTH_DIALLED && event->channelID == PLAZA_RELIABLE) {
        plaza_porch_greet(&gate->porch, berth, event->packet);
    } else {
        on_message(gate, berth, event->channelID, event->packet->data, event->packet->dataLength, now_us);
        enet_packet_destroy(event->packet);
    }
}

static void empty_tray(plaza_gate *gate) {
    plaza_connection *senders[PLAZA_TRAY_LETTERS];
    const plaza_room *room = NULL;
    size_t count = 0;
    for (const plaza_letter *letter = gate->tray; letter < gate->tray + gate->letters; letter++) {
        if (!letter->berth->connection) continue;
        if (!room) room = letter->berth->room;
        if (letter->berth->room == room) senders[count++] = letter->berth->connection;
    }
    if (room) plaza_room_expect(room, senders, count);
    int64_t now_us = gate->config.steady_us();
    for (plaza_letter *letter = gate->tray; letter < gate->tray + gate->letters; letter++) {
        on_message(gate, letter->berth, PLAZA_UNRELIABLE, letter->data, letter->size, now_us);
    }
    gate->letters = 0;
}

/* ENet's events go first, because an upload must not overtake the Enter that came before it. */
static void drain(plaza_gate *gate, ENetHost *host) {
    int64_t now_us = gate->config.steady_us();
    for (ENetEvent event; enet_host_check_events(host, &event) > 0;) handle(gate, &event, now_us);
    empty_tray(gate);
}

/* Returns whether the datagram that the host has just read was a message for the tray. */
static bool put_in_tray(plaza_gate *gate, ENetHost *host, ENetPeer *peer) {
    size_t size = host->receivedDataLength;
    if (size > PLAZA_FAST_PATH_HEADER + sizeof gate->tray->data ||
        !plaza_fast_path_accept(peer, host->receivedData, size)) {
        return false;
    }
    plaza_letter *letter = &gate->tray[gate->letters++];
    letter->berth = peer->data;
    letter->size = size - PLAZA_FAST_PATH_HEADER;
    memcpy(letter->data, host->receivedData + PLAZA_FAST_PATH_HEADER, letter->size);
    plaza_prefetch(letter->berth, offsetof(plaza_berth, seal.out_key));
    if (gate->letters == PLAZA_TRAY_LETTERS) drain(gate, host);
    return true;
}

/* ENet gives its intercept no context. */
static _Thread_local plaza_gate *ticking;

/* Returns 1 to keep the datagram from ENet. */
static int ENET_CALLBACK before_datagram(ENetHost *host, ENetEvent *unused) {
    (void)unused;
    ENetProtocolConnect connect;
    if (plaza_read_connect(host->receivedData, host->receivedDataLength, &connect)) {
        return !plaza_porch_knock(&ticking->porch, host, &connect);
    }
    ENetPeer *peer = plaza_enet_addressee(host, host->receivedData, host->receivedDataLength);
    bool known = peer && peer->state != ENET_PEER_STATE_DISCONNECTED &&
                 peer->address.host == host->receivedAddress.host && peer->address.port == host->receivedAddress.port;
    /* Gently, because the link may be narrow. */
    if (known) plaza_enet_limit_backoff(host, peer, 3, 500);
    if (known && put_in_tray(ticking, host, peer)) return 1;
    uint16_t delivered = known && peer->channels ? peer->channels[PLAZA_RELIABLE].incomingReliableSequenceNumber : 0;
    plaza_filter_verdict screening =
        known ? plaza_filter_datagram(host->receivedData, host->receivedDataLength, delivered) : PLAZA_DATAGRAM_UNFIT;
    if (screening == PLAZA_DATAGRAM_UNFIT) {
        ticking->unfit_datagrams++;
        return 1;
    }
    /* ENet discards a peer's messages until its CONNECT event has been taken, and those still queued at a DISCONNECT.
     * Greetings and farewells nearly always come in the same batch as those. */
    if (peer->state == ENET_PEER_STATE_CONNECTION_PENDING || screening == PLAZA_DATAGRAM_HANGS_UP) drain(ticking, host);

    return 0;
}

/* ---- The whole */

plaza_status plaza_gate_open(plaza_gate *gate, const plaza_gate_config *config, plaza_error *error) {
    *gate = (plaza_gate){.config = *config};
    plaza_authenticator_init(&gate->authenticator, config->keyring, config->audience, config->park->info.name,
                             config->admits_guests);
    plaza_status status = plaza_listener_create(&gate->listener, plaza_room_connection_limit(&config->room), error);
    if (status != PLAZA_OK) return status;
    if (!plaza_porch_init(&gate->porch, &gate->listener, config->handshakes_per_tick)) {
        return PLAZA_OUT_OF_MEMORY(error);
    }
    for (uint32_t i = 0; i < gate->listener.host_count; i++) {
        gate->listener.hosts[i]->maximumPacketSize = MAX_PACKET;
        gate->listener.hosts[i]->maximumWaitingData = MAX_WAITING;
        gate->listener.hosts[i]->intercept = before_datagram;
    }
    return plaza_gate_make_room(gate, &config->room, config->park, &gate->room, error);
}

void plaza_gate_close(plaza_gate *gate) {
    plaza_room_destroy(gate->room);
    plaza_porch_release(&gate->porch);
    plaza_authenticator_release(&gate->authenticator);
    plaza_listener_close(&gate->listener);
    gate->room = NULL;
}

static void flush(plaza_gate *gate) {
    plaza_usher_turn_to(gate, NULL);
    if (plaza_udp_driver_get()) plaza_udp_driver_get()->flush();
}

void plaza_gate_tick(plaza_gate *gate) {
    ticking = gate;
    plaza_porch_begin_tick(&gate->porch, gate->config.steady_us());
    for (uint32_t i = 0; i < gate->listener.host_count; i++) {
        ENetHost *host = gate->listener.hosts[i];
        bool more = true;
        for (int batch = 0; more && batch < MAX_BATCHES; batch++) {
            more = plaza_enet_service(host);
            drain(gate, host);
        }
    }
    if (gate->streams.receive) gate->streams.receive(gate->streams.context);
    plaza_room_advance(gate->room, gate->config.steady_us());
    gate->lobby.advance(gate->lobby.context);
    /* Left to the next service, snapshots would be a tick older, and clients' clocks half a tick wrong. */
    flush(gate);
    if (gate->streams.flush) gate->streams.flush(gate->streams.context);

    int64_t start_us = gate->config.steady_us();

    plaza_porch_answer(&gate->porch, gate->authenticator.keyring.server_keys, on_sealed, gate);
    flush(gate);
    gate->exchange_us = gate->config.steady_us() - start_us;
    plaza_log_catch_up(gate->config.logger);
}

bool plaza_gate_is_busy(const plaza_gate *gate) {
    for (uint32_t i = 0; i < gate->listener.host_count; i++) {
        if (gate->listener.hosts[i]->connectedPeers > 0) return true;
    }
    return gate->streams.count && gate->streams.count(gate->streams.context) > 0;
}
