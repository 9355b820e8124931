#include "loadtest/bench/room_transport.h"

#include <stdlib.h>

#include "server/replication/packer.h"
#include "sim/base/alloc.h"
#include "sim/base/bit_ops.h"
#include "sim/base/prefetch.h"

enum { UPLOADS_PER_BATCH = 256, LOOK_AHEAD = 8 };

typedef struct peer_state {
    plaza_seal seal;
    plaza_bench_sent sent;
} peer_state;
static_assert(sizeof(peer_state) <= PLAZA_TRANSPORT_STATE_SIZE, "it fits a connection");

typedef struct bench_transport {
    plaza_server_transport base;
    uint32_t count, capacity;
    plaza_net_event *uploads; /* Sealed until the poll. A connection has at most one. */
    uint8_t (*space)[PLAZA_BENCH_MESSAGE_SIZE + PLAZA_SEAL_OVERHEAD];
} bench_transport;

static peer_state *state_of(plaza_connection *connection) {
    return (void *)connection->transport_state;
}

static void open_uploads(void *context, plaza_batch batch) {
    const bench_transport *self = context;
    for (uint32_t i = batch.first; i < batch.end; i++) {
        if (i + LOOK_AHEAD < batch.end) {
            plaza_prefetch(state_of(self->uploads[i + LOOK_AHEAD].connection), offsetof(plaza_seal, out_key));
        }
        plaza_net_event *upload = &self->uploads[i];
        size_t size = upload->size;
        upload->data = plaza_seal_unwrap(&state_of(upload->connection)->seal, PLAZA_UNRELIABLE, self->space[i], &size);
        upload->size = (uint32_t)size;
        upload->time_us = self->base.net->now_us;
    }
}

static void poll_uploads(plaza_server_transport *transport) {
    bench_transport *self = (bench_transport *)transport;
    plaza_pool_run(transport->net->runtime->pool, self->count, UPLOADS_PER_BATCH, open_uploads, self);
    plaza_net_deliver_events(transport->net, self->uploads, self->count);
    self->count = 0;
}

static void seal_message(plaza_connection *connection, plaza_channel channel, const uint8_t *data, size_t size) {
    peer_state *state = state_of(connection);
    uint8_t sealed[PLAZA_MAX_DATAGRAM + PLAZA_SEAL_OVERHEAD];
    if (size > PLAZA_MAX_DATAGRAM) return;
    plaza_seal_wrap(&state->seal, channel, data, size, sealed);
    state->sent.bytes += size + PLAZA_DATAGRAM_OVERHEAD;
    /* The tag stands for the whole message. Reliable ones hold tokens, which differ from run to run. */
    if (channel == PLAZA_UNRELIABLE) {
        state->sent.digest ^= plaza_hash(sealed + size + PLAZA_SEAL_OVERHEAD - sizeof(uint64_t), sizeof(uint64_t));
    }
}

static bool seal_on_worker(plaza_connection *connection, uint32_t worker, const uint8_t *data, size_t size) {
    (void)worker;
    seal_message(connection, PLAZA_UNRELIABLE, data, size);
    return true;
}

static void do_nothing(plaza_server_transport *transport) {
    (void)transport;
}

static void destroy(plaza_server_transport *transport) {
    bench_transport *self = (bench_transport *)transport;
    plaza_free(NULL, self->uploads);
    plaza_free(NULL, self->space);
    free(self);
}

plaza_server_transport *plaza_bench_transport_open(plaza_net *net, uint32_t capacity) {
    static const plaza_transport_ops ops = {poll_uploads,
                                            do_nothing,
                                            do_nothing,
                                            seal_message,
                                            plaza_net_release_connection,
                                            plaza_net_release_connection,
                                            .destroy = destroy,
                                            .send_from_worker = seal_on_worker};
    bench_transport *self = malloc(sizeof *self);
    if (!self) return NULL;
    *self = (bench_transport){{&ops, PLAZA_ENET, .net = net}, .capacity = capacity};
    self->uploads = plaza_alloc(NULL, capacity, sizeof *self->uploads);
    self->space = plaza_alloc(NULL, capacity, sizeof *self->space);
    net->transports[PLAZA_ENET] = &self->base;
    return self->uploads && self->space ? &self->base : NULL;
}

bool plaza_bench_dial(plaza_server_transport *transport, plaza_bench_peer *peer, uint32_t number) {
    const plaza_endpoint from = {.v4 = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK + number)}}};
    *peer = (plaza_bench_peer){.connection = plaza_net_accept(transport, &from)};
    if (!peer->connection) return false;
    memcpy(state_of(peer->connection)->seal.out_key.bytes, &number, sizeof number);
    plaza_net_open(peer->connection, PLAZA_MAX_DATAGRAM);
    return true;
}

void plaza_bench_send(plaza_bench_peer *peer, plaza_channel channel, const Plaza__ClientMessage *message) {
    bench_transport *self = (bench_transport *)peer->connection->transport;
    uint8_t bytes[PLAZA_MAX_CLIENT_MESSAGE];
    size_t size = plaza__client_message__pack(message, bytes);
    if (channel == PLAZA_RELIABLE) {
        plaza_net_deliver(peer->connection, channel, bytes, size);
    } else if (size <= PLAZA_BENCH_MESSAGE_SIZE && self->count < self->capacity) {
        plaza_seal_wrap(&peer->seal, channel, bytes, size, self->space[self->count]);
        self->uploads[self->count++] =
            (plaza_net_event){peer->connection, PLAZA_NET_MESSAGE, .size = (uint32_t)size + PLAZA_SEAL_OVERHEAD};
    }
}

plaza_bench_sent plaza_bench_sent_to(const plaza_bench_peer *peer) {
    return state_of(peer->connection)->sent;
}
