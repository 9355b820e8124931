/* The least that a crowd can cost on ENet: the plain recipe, with fixed messages and no game behind it. Plaza is
 * measured against it, so it shares none of the server's tick and stays as it is while the server is tuned. Its
 * messages are sealed as Plaza's are, with keys of zeros: only the steady state is measured, so it has no handshake. */
#ifndef PLAZA_FLOOR_H
#define PLAZA_FLOOR_H

#include "protocol/enet/handshake.h"

enum { PLAZA_FLOOR_UPLOAD_BYTES = 50, PLAZA_FLOOR_SNAPSHOT_BYTES = 1100 };

static inline void plaza_floor_tune(ENetPeer *peer) {
    enum { PING_MS = 2000 };
    plaza_enet_tune(peer);
    enet_peer_ping_interval(peer, PING_MS);
}

/* Each peer's `data` is its seal.  */
static inline void plaza_floor_send(ENetPeer *peer, const uint8_t *data, size_t size) {
    plaza_enet_send_sealed(peer, peer->data, PLAZA_UNRELIABLE, data, size);
}

/* Returns whether the message was authentic. */
static inline bool plaza_floor_receive(const ENetEvent *event) {
    size_t size = event->packet->dataLength;
    bool authentic = plaza_seal_unwrap(event->peer->data, PLAZA_UNRELIABLE, event->packet->data, &size);
    enet_packet_destroy(event->packet);
    return authentic;
}

typedef struct plaza_floor_config {
    uint32_t clients, upload_hz, snapshot_hz;
    double duration_s;
} plaza_floor_config;

typedef struct plaza_floor_result {
    double server_cores, server_rss_mb, snapshots_received_percent;
} plaza_floor_result;

plaza_status plaza_floor_measure(const plaza_floor_config *config, plaza_floor_result *result, plaza_error *error);

/* The server's side, as a plaza_child_main whose context is the config. It prints its address and runs until killed. */
int plaza_floor_serve(void *config);

#endif
