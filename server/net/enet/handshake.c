#include "server/net/enet/handshake.h"

#include <string.h>

#include <sodium.h>

#include "sim/base/alloc.h"

enum {
    COOKIE_PERIOD_US = 10000000, /* A cookie is good for the rest of its period, and for the next. */
    FAREWELL_US = 5000000,
    MAX_GREETING = 256,
    /* CONNECTs in one tick, in rations of handshakes. Each one makes ENet search all of a host's slots. */
    CONNECTS_PER_ADDRESS = 2,
    CONNECTS_IN_ALL = 8,
    RESERVED_ONE_IN = 10,
};

bool plaza_porch_init(plaza_porch *porch, const plaza_listener *listener, uint32_t handshakes_per_tick) {
    size_t per_host = listener->hosts[0]->peerCount, count = listener->host_count * per_host;
    porch->handshakes_per_tick = handshakes_per_tick;
    crypto_shorthash_keygen(porch->secret);
    porch->berths = plaza_alloc(NULL, count, sizeof *porch->berths);
    porch->list = plaza_alloc(NULL, count, sizeof(void *));
    for (size_t i = 0; porch->berths && i < count; i++) {
        listener->hosts[i / per_host]->peers[i % per_host].data = &porch->berths[i];
    }
    return porch->berths && porch->list;
}

void plaza_porch_release(plaza_porch *porch) {
    for (uint32_t i = 0; i < porch->list_count; i++) plaza_porch_move(porch, porch->list[i], PLAZA_BERTH_FREE);
    plaza_free(NULL, porch->berths);
    plaza_free(NULL, porch->list);
    sodium_memzero(porch, sizeof *porch);
}

static bool is_settled(plaza_berth_state state) {
    return state == PLAZA_BERTH_FREE || state == PLAZA_BERTH_ADMITTED;
}

void plaza_porch_move(plaza_porch *porch, plaza_berth *berth, plaza_berth_state state) {
    porch->buckets[berth->bucket].links += (uint32_t)(is_settled(berth->state) - is_settled(state));
    if (berth->greeting) enet_packet_destroy(berth->greeting);
    berth->greeting = NULL;
    berth->state = state;
    if (state == PLAZA_BERTH_FREE || state == PLAZA_BERTH_CLOSING) {
        berth->connection = NULL;
        berth->caller = NULL;
        sodium_memzero(&berth->seal, sizeof berth->seal);
    }
    if (is_settled(state) || berth->listed) return;
    berth->listed = true;
    porch->list[porch->list_count++] = berth;
}

void plaza_porch_hang_up(plaza_porch *porch, plaza_berth *berth, uint32_t data) {
    plaza_porch_move(porch, berth, PLAZA_BERTH_CLOSING);
    berth->deadline_us = porch->now_us + FAREWELL_US;
    enet_peer_disconnect_later(berth->peer, data); /* enet_peer_disconnect would discard a Goodbye. */
}

/* ENet raises no event for a link that ends before it is whole, and left alone it would keep one for half a minute. */
static void review(plaza_porch *porch, plaza_berth *berth) {
    if (!berth->connection &&
        (berth->peer->state == ENET_PEER_STATE_DISCONNECTED || porch->now_us >= berth->deadline_us)) {
        enet_peer_reset(berth->peer);
        plaza_porch_move(porch, berth, PLAZA_BERTH_FREE);
    } else {
        plaza_enet_limit_backoff(berth->peer->host, berth->peer, 1, 100);
    }
}

void plaza_porch_begin_tick(plaza_porch *porch, int64_t now_us) {
    porch->now_us = now_us;
    for (size_t i = 0; porch->connects_in_tick && i < PLAZA_ADDRESS_BUCKETS; i++) {
        porch->buckets[i].connects_in_tick = 0;
    }
    porch->connects_in_tick = 0;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < porch->list_count; i++) {
        plaza_berth *berth = porch->list[i];
        /* A client is silent until it has its Welcome, so nothing else would hurry that along. */
        bool welcoming = berth->state == PLAZA_BERTH_ADMITTED && now_us < berth->deadline_us &&
                         !enet_list_empty(&berth->peer->sentReliableCommands);
        if (welcoming || !is_settled(berth->state)) review(porch, berth);
        berth->listed = welcoming || !is_settled(berth->state);
        if (berth->listed) porch->list[kept++] = berth;
    }
    porch->list_count = kept;
}

/* ---- Cookies and slots */

static uint32_t hash(const plaza_porch *porch, uint32_t host, uint32_t port, uint32_t connect_id, int64_t period) {
    const uint32_t words[] = {host, port, connect_id, (uint32_t)period};
    uint32_t result[2];
    crypto_shorthash((uint8_t *)result, (const uint8_t *)words, sizeof words, porch->secret);
    return result[0];
}

static void notify(const ENetHost *host, plaza_connect_reply notice) {
    enet_socket_send(host->socket, &host->receivedAddress, &(ENetBuffer){.data = &notice, .dataLength = sizeof notice},
                     1);
}

static bool check_cookie(plaza_porch *porch, const ENetHost *host, const ENetProtocolConnect *connect) {
    const ENetAddress *from = &host->receivedAddress;
    int64_t period = porch->now_us / COOKIE_PERIOD_US;
    uint32_t cookie = hash(porch, from->host, from->port, connect->connectID, period);
    if (connect->data == cookie ||
        connect->data == hash(porch, from->host, from->port, connect->connectID, period - 1)) {
        return true;
    }
    porch->cookies++;
    notify(host, plaza_connect_reply_make(PLAZA_CONNECT_REPLY_COOKIE, connect->connectID, cookie));
    return false;
}

typedef struct vacancy {
    ENetPeer *first; /* Which is the one that ENet takes. */
    size_t count;
    bool repeated; /* This CONNECT has a slot already. */
} vacancy;

static vacancy find_vacancy(const ENetHost *host, const ENetProtocolConnect *connect) {
    vacancy found = {0};
    for (ENetPeer *peer = host->peers; peer < host->peers + host->peerCount; peer++) {
        if (peer->state == ENET_PEER_STATE_DISCONNECTED) {
            if (found.count++ == 0) found.first = peer;
        } else if (peer->connectID == connect->connectID) {
            found.repeated |=
                peer->address.host == host->receivedAddress.host && peer->address.port == host->receivedAddress.port;
        }
    }
    return found;
}

bool plaza_porch_knock(plaza_porch *porch, ENetHost *host, const ENetProtocolConnect *connect) {
    if (!check_cookie(porch, host, connect)) return false;
    uint16_t index = (uint16_t)(hash(porch, host->receivedAddress.host, UINT32_MAX, 0, 0) % PLAZA_ADDRESS_BUCKETS);
    struct plaza_bucket *bucket = &porch->buckets[index];
    /* One that is put off repeats its CONNECT in a moment. */
    if (bucket->connects_in_tick++ >= CONNECTS_PER_ADDRESS * porch->handshakes_per_tick ||
        porch->connects_in_tick++ >= CONNECTS_IN_ALL * porch->handshakes_per_tick) {
        porch->deferred_connects++;
        return false;
    }
    vacancy free = find_vacancy(host, connect);
    if (free.repeated) return false;
    if (!free.first) {
        notify(host, plaza_connect_reply_make(PLAZA_CONNECT_REPLY_FULL, connect->connectID, 0));
        return false;
    }
    if (bucket->links >= PLAZA_FEW_PER_ADDRESS && free.count <= host->peerCount / RESERVED_ONE_IN) {
        porch->deferred_connects++;
        return false;
    }
    plaza_berth *berth = free.first->data;
    plaza_porch_move(porch, berth, PLAZA_BERTH_FREE);
    berth->peer = free.first;
    berth->peer->roundTripTime = PLAZA_ENET_FIRST_TRIP_MS;
    berth->bucket = index;
    berth->unsealed = 0;
    berth->deadline_us = porch->now_us + PLAZA_HELLO_TIMEOUT_US;
    plaza_porch_move(porch, berth, PLAZA_BERTH_DIALLED);
    return true;
}

/* ---- Key exchanges */

void plaza_porch_greet(plaza_porch *porch, plaza_berth *berth, ENetPacket *packet) {
    if (packet->dataLength == 0 || packet->dataLength > MAX_GREETING || packet->data[0] != PLAZA_SUITE) {
        enet_packet_destroy(packet);
        plaza_porch_hang_up(porch, berth, PLAZA_HANG_UP_UNKNOWN_SUITE);
        return;
    }
    plaza_porch_move(porch, berth, PLAZA_BERTH_GREETED);
    berth->greeting = packet;
}

static bool exchange_keys(plaza_porch *porch, plaza_berth *berth, const plaza_key_pair *key) {
    plaza_noise noise;
    uint8_t answer[PLAZA_ANSWER_SIZE];
    plaza_key_pair ephemeral = plaza_key_pair_random();
    plaza_noise_start(&noise, PLAZA_PROLOGUE, &ephemeral);
    sodium_memzero(&ephemeral, sizeof ephemeral);
    porch->handshakes++;
    if (!plaza_noise_answer(&noise, key, berth->greeting->data + 1, berth->greeting->dataLength - 1, "", answer,
                            &berth->seal)) {
        plaza_porch_hang_up(porch, berth, 0);
        return false;
    }
    plaza_enet_send(berth->peer, PLAZA_RELIABLE, plaza_enet_packet(PLAZA_RELIABLE, answer, sizeof answer));
    plaza_porch_move(porch, berth, PLAZA_BERTH_SEALED);
    return true;
}

void plaza_porch_answer(plaza_porch *porch, const plaza_key_pair *key,
                        void (*sealed)(void *context, plaza_berth *berth), void *context) {
    static const uint32_t most_links[] = {PLAZA_FEW_PER_ADDRESS, UINT32_MAX};
    uint32_t ration = porch->handshakes_per_tick;
    for (size_t pass = 0; pass < PLAZA_COUNT(most_links); pass++) {
        for (uint32_t i = 0; i < porch->list_count && ration > 0; i++) {
            plaza_berth *berth = porch->list[i];
            if (berth->state != PLAZA_BERTH_GREETED || porch->buckets[berth->bucket].links > most_links[pass]) continue;
            ration--;
            if (exchange_keys(porch, berth, key)) sealed(context, berth);
        }
    }
}
