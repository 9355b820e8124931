#include "loadtest/bench/floor.h"

#include <stdio.h>

#include "server/base/ticker.h"
#include "server/net/enet/listener.h"
#include "sim/base/alloc.h"

enum { TICK_US = 10000, TICKS_PER_SECOND = 1000000 / TICK_US, MAX_BATCHES = 16 };

typedef struct floor_server {
    const plaza_floor_config *config;
    plaza_listener listener;
    plaza_seal *seals;
    uint64_t tick;
} floor_server;

/* Each slot has its turn on one tick of the snapshot interval. */
static void send_snapshots(const floor_server *server, ENetHost *host) {
    static const uint8_t snapshot[PLAZA_FLOOR_SNAPSHOT_BYTES];
    uint64_t per_second = (uint64_t)host->peerCount * server->config->snapshot_hz;
    uint64_t end = (server->tick + 1) * per_second / TICKS_PER_SECOND;
    for (uint64_t turn = server->tick * per_second / TICKS_PER_SECOND; turn < end; turn++) {
        ENetPeer *peer = &host->peers[turn % host->peerCount];
        if (peer->state == ENET_PEER_STATE_CONNECTED) plaza_floor_send(peer, snapshot, sizeof snapshot);
    }
}

static void on_tick(void *context) {
    floor_server *server = context;
    for (uint32_t i = 0; i < server->listener.host_count; i++) {
        ENetHost *host = server->listener.hosts[i];
        send_snapshots(server, host);
        bool more = true;
        for (int batch = 0; more && batch < MAX_BATCHES; batch++) {
            more = plaza_enet_service(host);
            for (ENetEvent event; enet_host_check_events(host, &event) > 0;) {
                if (event.type == ENET_EVENT_TYPE_CONNECT) plaza_floor_tune(event.peer);
                if (event.type == ENET_EVENT_TYPE_RECEIVE) plaza_floor_receive(&event);
            }
        }
    }
    server->tick++;
}

int plaza_floor_serve(void *config) {
    floor_server server = {.config = config};
    uint32_t clients = server.config->clients;
    plaza_error error;
    plaza_endpoint address;
    if (plaza_resolve("127.0.0.1:0", &address, &error) != PLAZA_OK ||
        plaza_listener_open(&server.listener, address, clients + clients / 4, &error) != PLAZA_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    size_t per_host = server.listener.hosts[0]->peerCount, count = per_host * server.listener.host_count;
    server.seals = plaza_alloc(NULL, count, sizeof *server.seals);
    if (!server.seals) return 1;
    for (size_t i = 0; i < count; i++) server.listener.hosts[i / per_host]->peers[i % per_host].data = &server.seals[i];
    fprintf(stderr, "%s\n", plaza_describe_endpoint(&server.listener.address).whole);
    plaza_ticker ticker;
    plaza_ticker_start(&ticker, uv_default_loop(), TICK_US, on_tick, &server);
    return uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}
