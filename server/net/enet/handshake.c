#include "server/net/enet/handshake.h"

#include <string.h>

#include "protocol/enet/fast_path.h"
#include "sim/base/alloc.h"

enum {
    COOKIE_PERIOD_US = 10000000, /* A cookie is good for the rest of its period, and for the next. */
    MAX_GREETING = 256,
    /* CONNECTs in one tick, as multiples of handshakes_per_tick. ENet searches all of a host's slots for each. */
    CONNECTS_PER_ADDRESS = 2,
    CONNECTS_IN_ALL = 8,
};

static uint32_t make_cookie(const plaza_enet_transport *transport, const ENetAddress *from, uint32_t connect_id,
                            int64_t period) {
    const uint32_t words[] = {from->host, from->port, connect_id, (uint32_t)period};
    uint32_t result[2];
    crypto_shorthash((uint8_t *)result, (const uint8_t *)words, sizeof words, transport->cookie_secret);
    return result[0];
}

static void reply(const ENetHost *host, plaza_connect_reply wire) {
    enet_socket_send(host->socket, &host->receivedAddress, &(ENetBuffer){.data = &wire, .dataLength = sizeof wire}, 1);
}

static bool check_cookie(const plaza_enet_transport *transport, const ENetHost *host,
                         const ENetProtocolConnect *connect) {
    const ENetAddress *from = &host->receivedAddress;
    int64_t period = transport->base.net->now_us / COOKIE_PERIOD_US;
    uint32_t cookie = make_cookie(transport, from, connect->connectID, period);
    if (connect->data == cookie) return true;
    if (connect->data == make_cookie(transport, from, connect->connectID, period - 1)) return true;
    transport->base.net->runtime->counters.cookies++;
    reply(host, plaza_connect_reply_make(PLAZA_CONNECT_REPLY_COOKIE, connect->connectID, cookie));
    return false;
}

typedef struct free_slots {
    ENetPeer *first; /* The slot that ENet will take. */
    size_t count;
    bool repeated; /* This CONNECT has a slot already. */
} free_slots;

static free_slots find_free_slots(const ENetHost *host, const ENetProtocolConnect *connect) {
    free_slots found = {0};
    for (ENetPeer *peer = host->peers; peer < host->peers + host->peerCount; peer++) {
        if (peer->state == ENET_PEER_STATE_DISCONNECTED) {
            if (found.count++ == 0) found.first = peer;
        } else if (peer->connectID == connect->connectID) {
            found.repeated |= plaza_enet_is_sender(host, peer);
        }
    }
    return found;
}

bool plaza_handshake_accept(plaza_enet_transport *transport, ENetHost *host, const ENetProtocolConnect *connect) {
    if (!check_cookie(transport, host, connect)) return false;
    plaza_net *net = transport->base.net;
    const plaza_endpoint from = {.v4 = {AF_INET, htons(host->receivedAddress.port), {host->receivedAddress.host}, {0}}};
    uint16_t bucket = plaza_address_bucket(&net->limits, plaza_ip_of(&from));
    /* A client whose CONNECT is deferred repeats it in a moment. */
    if (transport->connects_by_bucket[bucket]++ >= CONNECTS_PER_ADDRESS * net->limits.handshakes_per_tick ||
        transport->connects++ >= CONNECTS_IN_ALL * net->limits.handshakes_per_tick) {
        net->runtime->counters.deferred_connects++;
        return false;
    }
    free_slots slots = find_free_slots(host, connect);
    if (slots.repeated) return false;
    if (!slots.first || net->count == net->limits.capacity) {
        reply(host, plaza_connect_reply_make(PLAZA_CONNECT_REPLY_FULL, connect->connectID, 0));
        return false;
    }
    if (slots.first->data) plaza_enet_release(slots.first->data); /* Its last handshake failed silently. */
    bool has_slot = plaza_may_take_slot(net->limits.unsettled[bucket], slots.count, host->peerCount);
    plaza_connection *connection = has_slot ? plaza_net_accept(&transport->base, &from) : NULL;
    net->runtime->counters.deferred_connects += !connection;
    if (!connection) return false;
    plaza_enet_state_of(connection)->peer = slots.first;
    slots.first->data = connection;
    slots.first->roundTripTime = PLAZA_ENET_FIRST_TRIP_MS;
    plaza_enet_never_time_out(slots.first); /* ENet 1.3.18 would drop a half-open peer after 5 s of short back-offs. */
    return true;
}

void plaza_handshake_take_greeting(plaza_connection *connection, ENetPacket *packet) {
    plaza_enet_peer_state *state = plaza_enet_state_of(connection);
    if (packet->dataLength > 0 && packet->dataLength <= MAX_GREETING && packet->data[0] == PLAZA_SUITE) {
        state->greeting = packet;
        return;
    }
    enet_packet_destroy(packet);
    state->close_reason = PLAZA_DISCONNECT_UNKNOWN_SUITE;
    plaza_net_fail(connection);
}

static void exchange_keys(const plaza_enet_transport *transport, plaza_connection *connection) {
    plaza_enet_peer_state *state = plaza_enet_state_of(connection);
    plaza_noise noise;
    uint8_t answer[PLAZA_ANSWER_SIZE];
    plaza_key_pair ephemeral = plaza_key_pair_random();
    plaza_noise_start(&noise, PLAZA_PROLOGUE, &ephemeral);
    sodium_memzero(&ephemeral, sizeof ephemeral);
    transport->base.net->runtime->counters.handshakes++;
    if (plaza_noise_answer(&noise, transport->key, state->greeting->data + 1, state->greeting->dataLength - 1, "",
                           answer, &state->seal)) {
        plaza_enet_send(state->peer, PLAZA_RELIABLE, plaza_enet_packet(PLAZA_RELIABLE, answer, sizeof answer));
        plaza_fast_path_flush(state->peer);
        plaza_net_open(connection, state->peer->mtu - (PLAZA_MTU - PLAZA_MAX_DATAGRAM));
    } else {
        plaza_net_fail(connection);
    }
    enet_packet_destroy(state->greeting);
    state->greeting = NULL;
}

void plaza_handshake_answer(plaza_enet_transport *transport) {
    static const uint32_t max_unsettled[] = {PLAZA_FEW_PER_ADDRESS, UINT32_MAX};
    const plaza_net *net = transport->base.net;
    uint32_t left = net->limits.handshakes_per_tick;
    for (size_t pass = 0; pass < PLAZA_COUNT(max_unsettled); pass++) {
        for (uint32_t i = 0; i < net->unsettled_count && left > 0; i++) {
            plaza_connection *connection = net->unsettled[i];
            if (connection->transport != &transport->base || !plaza_enet_state_of(connection)->greeting) continue;
            if (net->limits.unsettled[connection->bucket] > max_unsettled[pass]) continue;
            left--;
            exchange_keys(transport, connection);
        }
    }
    if (transport->connects) memset(transport->connects_by_bucket, 0, sizeof transport->connects_by_bucket);
    transport->connects = 0;
}
