/* The first and the last stage of the tick. Polling turns what every transport has read into one list of events, and
 * flushing writes what the other stages have sent. */
#ifndef PLAZA_NET_NET_H
#define PLAZA_NET_NET_H

#include "server/base/runtime.h"
#include "server/net/limits.h"
#include "server/net/transport.h"

typedef enum plaza_connection_state {
    PLAZA_CONNECTION_HANDSHAKING,
    PLAZA_CONNECTION_OPEN,     /* Carries messages, but has no session yet. */
    PLAZA_CONNECTION_ADMITTED, /* Has a session. */
    PLAZA_CONNECTION_CLOSING,
} plaza_connection_state;

enum { PLAZA_TRANSPORT_STATE_SIZE = 256 };

struct plaza_connection {
    void *session; /* This and `join` belong to the sessions stage. */
    plaza_server_transport *transport;
    plaza_connection_state state;
    bool is_released; /* By its transport. The connection is freed after the tick has seen its last event. */
    bool is_listed;   /* In the net's `unsettled`. */
    uint16_t bucket;
    alignas(void *) char transport_state[PLAZA_TRANSPORT_STATE_SIZE];
    void *join;
    uint32_t max_datagram;  /* The longest unreliable message that is not fragmented. */
    int64_t deadline_us;    /* The connection is aborted if it is still unsettled then. */
    plaza_endpoint address; /* The client's, with a port of 0 if that is unknown. */
    plaza_connection *next_free;
};

typedef enum plaza_net_event_kind {
    PLAZA_NET_MESSAGE,
    PLAZA_NET_FAILED,   /* The transport is closing the connection. */
    PLAZA_NET_RELEASED, /* The connection is gone. */
} plaza_net_event_kind;

typedef struct plaza_net_event {
    plaza_connection *connection;
    plaza_net_event_kind kind;
    uint32_t size;
    const uint8_t *data;
    int64_t time_us;
} plaza_net_event;

/* One worker's messages that wait for the end of a loop. See workers.h. */
typedef struct plaza_deferred_queue {
    struct plaza_deferred_message *list;
    uint32_t count, capacity, sent, dropped;
} plaza_deferred_queue;

typedef struct plaza_net {
    plaza_runtime *runtime;
    plaza_connection_limits limits;
    plaza_server_transport *transports[PLAZA_TRANSPORT_KINDS]; /* Owned. NULL for a kind that is not offered. */
    int64_t now_us;
    int64_t handshake_us;    /* What the last flush spent on handshakes. */
    plaza_net_event *events; /* Valid until the flush. */
    uint32_t event_count, max_messages;
    uint8_t *inbox; /* The bytes of the events' messages. */
    size_t inbox_size, inbox_capacity;
    plaza_connection *connections, *free_connection;
    uint32_t used, count;
    plaza_connection **unsettled; /* Oldest first. Includes admitted connections that `maintain` still needs. */
    uint32_t unsettled_count;
    plaza_deferred_queue deferred[PLAZA_MAX_THREADS];
} plaza_net;

/* The net must not move. Whatever this returns, plaza_net_release must follow. */
plaza_status plaza_net_init(plaza_net *net, plaza_runtime *runtime, uint32_t max_clients, uint32_t handshakes_per_tick,
                            plaza_error *error);
void plaza_net_release(plaza_net *net);

/* A connection can end in two events. */
static inline size_t plaza_net_max_events(const plaza_net *net) {
    return net->max_messages + 2 * (size_t)net->limits.capacity;
}

void plaza_net_poll(plaza_net *net);
void plaza_net_flush(plaza_net *net);

/* ---- For the stages between the poll and the flush */

static inline bool plaza_connection_is_open(const plaza_connection *connection) {
    return connection->state == PLAZA_CONNECTION_OPEN || connection->state == PLAZA_CONNECTION_ADMITTED;
}

static inline void plaza_connection_send(plaza_connection *connection, plaza_channel channel, const uint8_t *data,
                                         size_t size) {
    if (!plaza_connection_is_open(connection) || connection->is_released) return;
    connection->transport->ops->send(connection, channel, data, size);
}

void plaza_connection_admit(plaza_connection *connection, void *session);

/* Closes the connection after delivering what has been sent. The caller must forget the connection. */
void plaza_connection_close(plaza_connection *connection);

/* ---- For transports */

/* A zeroed connection that is handshaking, or NULL if the limits leave none for this address. */
plaza_connection *plaza_net_accept(plaza_server_transport *transport, const plaza_endpoint *from);

/* Call it when the handshake is complete. */
void plaza_net_open(plaza_connection *connection, uint32_t max_datagram);

/* Copies the message into an event. A full inbox drops it, and fails the connection if the message was reliable. */
void plaza_net_deliver(plaza_connection *connection, plaza_channel channel, const uint8_t *data, size_t size);

/* Takes the events of unreliable messages, whose bytes the transport keeps until the flush. */
void plaza_net_deliver_events(plaza_net *net, const plaza_net_event *events, uint32_t count);

/* Whether a transport should leave further messages with the kernel until the next tick. */
static inline bool plaza_net_is_backed_up(const plaza_net *net) {
    return net->inbox_size > net->inbox_capacity / 2 || net->event_count > net->max_messages / 2;
}

/* Closes the connection. Its session waits for a resume. */
void plaza_net_fail(plaza_connection *connection);

/* The transport has forgotten the connection. */
void plaza_net_release_connection(plaza_connection *connection);

#endif
