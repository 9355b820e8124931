/* The first and the last stage of the tick. Polling turns what every transport has read into one list of events, and
 * flushing writes what the other stages have sent. */
#ifndef PLAZA_NET_NET_H
#define PLAZA_NET_NET_H

#include <sodium.h>

#include "protocol/messages.h"
#include "server/base/runtime.h"
#include "server/net/address.h"

/* The limits on connections, which are the same for every transport.
 *
 * A connection is unsettled until it has a session, and again while it closes. One address may have many unsettled
 * connections, as a school or a carrier's NAT does, but then its handshakes wait behind those of other addresses, and
 * it gets none of the last tenth of any table. */
enum {
    PLAZA_HELLO_TIMEOUT_US = 15000000, /* From a connection's first packet to its Hello. */
    PLAZA_CLOSE_TIMEOUT_US = 5000000,
    PLAZA_HANDSHAKES_PER_TICK = 32, /* By default: about a third of a tick, and 1,500 a second. */
    PLAZA_FEW_PER_ADDRESS = 16,
    PLAZA_ADDRESS_BUCKETS = 4096,
};

typedef struct plaza_connection_limits {
    uint32_t capacity, handshakes_per_tick;
    uint8_t secret[crypto_shorthash_KEYBYTES];
    uint32_t unsettled[PLAZA_ADDRESS_BUCKETS];
} plaza_connection_limits;

/* More than max_clients, so that a full server can say so. */
static inline uint32_t plaza_connection_capacity(uint32_t max_clients) {
    return max_clients + max_clients / 4 + 64;
}

/* The index in `unsettled`. An IPv6 address counts as its /64, since whoever has one address there has them all. */
static inline uint16_t plaza_address_bucket(const plaza_connection_limits *limits, plaza_ip ip) {
    uint8_t hash[crypto_shorthash_BYTES];
    crypto_shorthash(hash, ip.s6_addr, IN6_IS_ADDR_V4MAPPED(&ip) ? sizeof ip : sizeof ip / 2, limits->secret);
    return (uint16_t)((hash[0] << 8 | hash[1]) % PLAZA_ADDRESS_BUCKETS);
}

/* Whether an address that has `unsettled` connections may take one of a table's free slots. */
static inline bool plaza_may_take_slot(uint32_t unsettled, size_t free_slots, size_t capacity) {
    return free_slots > (unsettled < PLAZA_FEW_PER_ADDRESS ? 0 : capacity / 10);
}

/* A server of a fleet has an address for each transport, and a client is redirected to the address of its own. */
typedef enum plaza_transport_kind { PLAZA_ENET, PLAZA_WEBSOCKET, PLAZA_TRANSPORT_KINDS } plaza_transport_kind;

typedef struct plaza_connection plaza_connection;
typedef struct plaza_server_transport plaza_server_transport;

/* What a transport implements. It reports back through the last section of this file. */
typedef struct plaza_transport_ops {
    void (*poll)(plaza_server_transport *transport);
    void (*flush)(plaza_server_transport *transport);
    /* Runs after every transport has flushed, so that no snapshot waits for a new client's key exchange. */
    void (*handshake)(plaza_server_transport *transport);
    void (*send)(plaza_connection *connection, plaza_channel channel, const uint8_t *data, size_t size);
    void (*close)(plaza_connection *connection); /* First delivers what has been sent. */
    void (*abort)(plaza_connection *connection);
    /* Optional. Runs once a tick while the connection is unsettled, and after that until it returns false. */
    bool (*maintain)(plaza_connection *connection);
    void (*destroy)(plaza_server_transport *transport);
} plaza_transport_ops;

/* The first member of each transport's own struct. */
struct plaza_server_transport {
    const plaza_transport_ops *ops;
    plaza_transport_kind kind;
    struct plaza_net *net;
    uint32_t connection_count;
    char address[PLAZA_MAX_ADDRESS + 1]; /* The bound address, as a client would dial it. */
};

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
} plaza_net;

/* The net must not move. Whatever this returns, plaza_net_release must follow. */
plaza_status plaza_net_init(plaza_net *net, plaza_runtime *runtime, uint32_t max_clients, uint32_t handshakes_per_tick,
                            plaza_error *error);
void plaza_net_release(plaza_net *net);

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

/* Whether a transport should leave further messages with the kernel until the next tick. */
static inline bool plaza_net_is_backed_up(const plaza_net *net) {
    return net->inbox_size > net->inbox_capacity / 2 || net->event_count > net->max_messages / 2;
}

/* Closes the connection. Its session waits for a resume. */
void plaza_net_fail(plaza_connection *connection);

/* The transport has forgotten the connection. */
void plaza_net_release_connection(plaza_connection *connection);

#endif
