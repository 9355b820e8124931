#include "server/net/net.h"

#include <stdlib.h>
#include <string.h>

#include "sim/base/alloc.h"
#include "sim/base/vec.h"

enum { MIN_INBOX = 4 << 20, INBOX_PER_CONNECTION = 256, SHORT_MESSAGE = 32 };

plaza_status plaza_net_init(plaza_net *net, plaza_runtime *runtime, uint32_t max_clients, uint32_t handshakes_per_tick,
                            plaza_error *error) {
    size_t capacity = plaza_connection_capacity(max_clients), inbox = MIN_INBOX + capacity * INBOX_PER_CONNECTION;
    *net = (plaza_net){runtime, .max_messages = (uint32_t)(inbox / SHORT_MESSAGE), .inbox_capacity = inbox};
    net->limits.capacity = (uint32_t)capacity;
    net->limits.handshakes_per_tick = handshakes_per_tick;
    crypto_shorthash_keygen(net->limits.secret);
    net->connections = plaza_alloc(NULL, capacity, sizeof *net->connections);
    net->unsettled = plaza_alloc(NULL, capacity, sizeof(void *));
    /* These two take no huge pages, as usually only their start is touched. */
    net->events = malloc(plaza_net_max_events(net) * sizeof *net->events);
    net->inbox = malloc(inbox);
    return net->connections && net->unsettled && net->events && net->inbox ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(error);
}

void plaza_net_release(plaza_net *net) {
    for (size_t kind = 0; kind < PLAZA_TRANSPORT_KINDS; kind++) {
        if (net->transports[kind]) net->transports[kind]->ops->destroy(net->transports[kind]);
    }
    free(net->connections);
    free(net->unsettled);
    free(net->events);
    free(net->inbox);
    for (size_t i = 0; i < PLAZA_MAX_THREADS; i++) plaza_free(NULL, net->deferred[i].list);
    sodium_memzero(net, sizeof *net);
}

static bool is_unsettled(const plaza_connection *connection) {
    return connection->state != PLAZA_CONNECTION_ADMITTED && !connection->is_released;
}

static void set_state(plaza_connection *connection, plaza_connection_state state) {
    plaza_net *net = connection->transport->net;
    net->limits.unsettled[connection->bucket] -= is_unsettled(connection);
    connection->state = state;
    net->limits.unsettled[connection->bucket] += is_unsettled(connection);
    if (!is_unsettled(connection) || connection->is_listed) return;
    connection->is_listed = true;
    net->unsettled[net->unsettled_count++] = connection;
}

static void add_event(plaza_connection *connection, plaza_net_event_kind kind, const uint8_t *data, size_t size) {
    plaza_net *net = connection->transport->net;
    net->events[net->event_count++] = (plaza_net_event){connection, kind, (uint32_t)size, data, net->now_us};
}

plaza_connection *plaza_net_accept(plaza_server_transport *transport, const plaza_endpoint *from) {
    plaza_net *net = transport->net;
    const plaza_connection_limits *limits = &net->limits;
    uint16_t bucket = plaza_address_bucket(limits, plaza_ip_of(from));
    if (!plaza_may_take_slot(limits->unsettled[bucket], limits->capacity - net->count, limits->capacity)) return NULL;
    plaza_connection *connection = net->free_connection ? net->free_connection : &net->connections[net->used++];
    net->free_connection = connection->next_free;
    net->count++;
    transport->connection_count++;
    *connection = (plaza_connection){.transport = transport, .bucket = bucket, .address = *from};
    connection->deadline_us = net->now_us + PLAZA_HELLO_TIMEOUT_US;
    net->limits.unsettled[bucket]++;
    set_state(connection, PLAZA_CONNECTION_HANDSHAKING);
    return connection;
}

void plaza_net_open(plaza_connection *connection, uint32_t max_datagram) {
    enum { MIN_DATAGRAM = 512 }; /* Holds the longest record or profile. ENet's smallest MTU allows more. */
    connection->max_datagram = (uint32_t)plaza_clamp(max_datagram, MIN_DATAGRAM, PLAZA_MAX_DATAGRAM);
    set_state(connection, PLAZA_CONNECTION_OPEN);
}

void plaza_connection_admit(plaza_connection *connection, void *session) {
    connection->join = NULL;
    connection->session = session;
    if (plaza_connection_is_open(connection)) set_state(connection, PLAZA_CONNECTION_ADMITTED);
}

static void begin_closing(plaza_connection *connection) {
    if (connection->state == PLAZA_CONNECTION_CLOSING) return;
    set_state(connection, PLAZA_CONNECTION_CLOSING);
    connection->deadline_us = connection->transport->net->now_us + PLAZA_CLOSE_TIMEOUT_US;
    if (!connection->is_released) connection->transport->ops->close(connection);
}

void plaza_connection_close(plaza_connection *connection) {
    connection->session = connection->join = NULL;
    begin_closing(connection);
}

void plaza_net_fail(plaza_connection *connection) {
    if (plaza_connection_is_open(connection)) add_event(connection, PLAZA_NET_FAILED, NULL, 0);
    begin_closing(connection);
}

void plaza_net_release_connection(plaza_connection *connection) {
    connection->transport->net->limits.unsettled[connection->bucket] -= is_unsettled(connection);
    connection->transport->connection_count--;
    connection->is_released = true;
    sodium_memzero(connection->transport_state, sizeof connection->transport_state);
    add_event(connection, PLAZA_NET_RELEASED, NULL, 0);
}

void plaza_net_deliver(plaza_connection *connection, plaza_channel channel, const uint8_t *data, size_t size) {
    plaza_net *net = connection->transport->net;
    if (!plaza_connection_is_open(connection)) return;
    if (net->event_count >= net->max_messages || size > net->inbox_capacity - net->inbox_size) {
        net->runtime->counters.overflowed_messages++;
        if (channel == PLAZA_RELIABLE) plaza_net_fail(connection);
        return;
    }
    if (size) memcpy(net->inbox + net->inbox_size, data, size);
    add_event(connection, PLAZA_NET_MESSAGE, net->inbox + net->inbox_size, size);
    net->inbox_size += size;
}

void plaza_net_deliver_events(plaza_net *net, const plaza_net_event *events, uint32_t count) {
    uint32_t fitting = PLAZA_MIN(count, net->max_messages - PLAZA_MIN(net->event_count, net->max_messages));
    memcpy(net->events + net->event_count, events, fitting * sizeof *events);
    net->event_count += fitting;
    net->runtime->counters.overflowed_messages += count - fitting;
}

/* Returns whether the connection stays listed. */
static bool update_unsettled(const plaza_net *net, plaza_connection *connection) {
    const plaza_transport_ops *ops = connection->transport->ops;
    if (connection->is_released) return false;
    bool is_overdue = net->now_us >= connection->deadline_us;
    if (is_overdue && is_unsettled(connection)) ops->abort(connection);
    bool needs_upkeep = !is_overdue && ops->maintain && ops->maintain(connection);
    return needs_upkeep || is_unsettled(connection);
}

void plaza_net_poll(plaza_net *net) {
    net->now_us = net->runtime->steady_us();
    for (size_t kind = 0; kind < PLAZA_TRANSPORT_KINDS; kind++) {
        if (net->transports[kind]) net->transports[kind]->ops->poll(net->transports[kind]);
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < net->unsettled_count; i++) {
        plaza_connection *connection = net->unsettled[i];
        connection->is_listed = update_unsettled(net, connection);
        if (connection->is_listed) net->unsettled[kept++] = connection;
    }
    net->unsettled_count = kept;
}

static void clear_events(plaza_net *net) {
    for (const plaza_net_event *event = net->events; event < net->events + net->event_count; event++) {
        if (event->kind != PLAZA_NET_RELEASED) continue;
        event->connection->next_free = net->free_connection;
        net->free_connection = event->connection;
        net->count--;
    }
    net->event_count = 0;
    net->inbox_size = 0;
}

void plaza_net_flush(plaza_net *net) {
    clear_events(net);
    net->now_us = net->runtime->steady_us();
    for (size_t kind = 0; kind < PLAZA_TRANSPORT_KINDS; kind++) {
        if (net->transports[kind]) net->transports[kind]->ops->flush(net->transports[kind]);
    }
    int64_t start_us = net->runtime->steady_us();
    for (size_t kind = 0; kind < PLAZA_TRANSPORT_KINDS; kind++) {
        if (net->transports[kind]) net->transports[kind]->ops->handshake(net->transports[kind]);
    }
    net->handshake_us = net->runtime->steady_us() - start_us;
}
