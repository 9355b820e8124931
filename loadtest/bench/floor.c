/* The clients' side of the ENet baseline that floor.h describes, and its measurement. */
#include "loadtest/bench/floor.h"

#include <errno.h>
#include <string.h>

#include "loadtest/process/child.h"
#include "server/base/ticker.h"
#include "server/net/enet/listener.h"
#include "sim/base/alloc.h"
#include "sim/base/vec.h"

enum { STEP_US = 1000, PHASES = 20, PEERS_PER_SOCKET = 4, JOIN_PATIENCE_US = 10000000, SETTLE_US = 2000000 };

typedef struct generator {
    const plaza_floor_config *config;
    ENetAddress server;
    ENetHost **hosts;
    plaza_seal *seals;
    uint32_t host_count, per_socket, dialled, connected;
    uint64_t steps, uploads, snapshots;
    int64_t start_us;
} generator;

static void service(generator *self, ENetHost *host) {
    plaza_enet_service(host);
    for (ENetEvent event; enet_host_check_events(host, &event) > 0;) {
        if (event.type == ENET_EVENT_TYPE_CONNECT) {
            plaza_floor_tune(event.peer);
            self->connected++;
        } else if (event.type == ENET_EVENT_TYPE_DISCONNECT) {
            self->connected--;
        } else {
            self->snapshots += plaza_floor_receive(&event);
        }
    }
}

static void step(generator *self) {
    static const uint8_t upload[PLAZA_FLOOR_UPLOAD_BYTES];
    plaza_sleep_until(self->start_us + (int64_t)++self->steps * STEP_US);
    uint64_t due = self->steps * self->config->clients * self->config->upload_hz / (1000000 / STEP_US);
    for (; self->uploads < due; self->uploads++) {
        uint32_t client = (uint32_t)(self->uploads % self->config->clients);
        if (client >= self->dialled) continue;
        ENetHost *host = self->hosts[client / self->per_socket];
        ENetPeer *peer = &host->peers[client % self->per_socket];
        if (peer->state != ENET_PEER_STATE_CONNECTED) continue;
        plaza_floor_send(peer, upload, sizeof upload);
        enet_host_flush(host);
    }
    for (uint64_t i = self->steps % PHASES; i < self->host_count && self->hosts[i]; i += PHASES) {
        service(self, self->hosts[i]);
    }
}

static void run_for(generator *self, int64_t duration_us) {
    for (int64_t end_us = plaza_now_us() + duration_us; plaza_now_us() < end_us;) step(self);
}

static plaza_status join(generator *self, plaza_error *error) {
    uint32_t clients = self->config->clients;
    for (self->start_us = plaza_now_us(); self->dialled < clients; self->dialled++) {
        ENetHost **host = &self->hosts[self->dialled / self->per_socket];
        if (!*host) *host = plaza_enet_client_host(self->per_socket);
        ENetPeer *peer = *host ? plaza_enet_connect(*host, &self->server) : NULL;
        if (!peer) return PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "cannot open a socket: %s", strerror(errno));
        peer->data = &self->seals[self->dialled];
        if (self->dialled % 2) step(self);
    }
    for (int64_t end_us = plaza_now_us() + JOIN_PATIENCE_US; self->connected < clients; step(self)) {
        if (plaza_now_us() < end_us) continue;
        return PLAZA_FAIL(error, PLAZA_ERR_TIMEOUT, "only %u of %u clients connected", self->connected, clients);
    }
    return PLAZA_OK;
}

static plaza_status measure(generator *self, plaza_child *child, plaza_floor_result *result, plaza_error *error) {
    const char *line = plaza_child_read_line(child, 10000);
    plaza_endpoint server;
    if (!line || *line != '1' || plaza_resolve(line, &server, NULL) != PLAZA_OK) {
        return PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "the server did not start: %s", line ? line : "it said nothing");
    }
    self->server = (ENetAddress){server.v4.sin_addr.s_addr, ntohs(server.v4.sin_port)};
    plaza_status status = join(self, error);
    if (status != PLAZA_OK) return status;
    run_for(self, SETTLE_US);

    int64_t start_us = plaza_now_us();
    double cpu_s = plaza_child_cpu_seconds(child);
    self->snapshots = 0;
    run_for(self, (int64_t)(self->config->duration_s * 1e6));
    double seconds = (double)(plaza_now_us() - start_us) * 1e-6;
    result->server_cores = (plaza_child_cpu_seconds(child) - cpu_s) / seconds;
    result->server_rss_mb = plaza_child_peak_mb(child);
    result->snapshots_received_percent =
        100 * (double)self->snapshots / (seconds * self->config->clients * self->config->snapshot_hz);

    if (self->connected < self->config->clients || !plaza_child_is_running(child)) {
        return PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "clients were disconnected");
    }
    if (plaza_now_us() - self->start_us - (int64_t)self->steps * STEP_US < 200000) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "the clients fell behind, so the figure is void; use fewer");
}

plaza_status plaza_floor_measure(const plaza_floor_config *config, plaza_floor_result *result, plaza_error *error) {
    uint32_t sockets = plaza_raise_descriptor_limit() / 2;
    generator self = {.config = config, .per_socket = PLAZA_MAX(PEERS_PER_SOCKET, config->clients / sockets + 1)};
    self.host_count = (config->clients + self.per_socket - 1) / self.per_socket;
    self.hosts = plaza_alloc(NULL, self.host_count, sizeof(void *));
    self.seals = plaza_alloc(NULL, config->clients, sizeof *self.seals);

    plaza_child child = {0};
    plaza_floor_config server_config = *config;
    plaza_status status = self.hosts && self.seals ? plaza_secure_start(error) : PLAZA_OUT_OF_MEMORY(error);
    if (status == PLAZA_OK) status = plaza_child_start(&child, plaza_floor_serve, &server_config, error);
    if (status == PLAZA_OK) {
        plaza_child_set_affinity(&child, 1);
        status = measure(&self, &child, result, error);
    }
    plaza_child_stop(&child);
    for (uint32_t i = 0; self.hosts && i < self.host_count && self.hosts[i]; i++) enet_host_destroy(self.hosts[i]);
    plaza_free(NULL, self.hosts);
    plaza_free(NULL, self.seals);
    return status;
}
