/* What a transport implements. It reports back through the last section of net.h. */
#ifndef PLAZA_NET_TRANSPORT_H
#define PLAZA_NET_TRANSPORT_H

#include "protocol/messages.h"

/* A server of a fleet has an address for each transport, and a client is redirected to the address of its own. */
typedef enum plaza_transport_kind { PLAZA_ENET, PLAZA_WEBSOCKET, PLAZA_TRANSPORT_KINDS } plaza_transport_kind;

typedef struct plaza_connection plaza_connection;
typedef struct plaza_server_transport plaza_server_transport;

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
    /* Optional, and called on any worker, for a connection that no other worker is using. It sends an unreliable
     * message no later than that worker's next `flush_worker`, or returns false to leave the message to `send`. */
    bool (*send_from_worker)(plaza_connection *connection, uint32_t worker, const uint8_t *data, size_t size);
    void (*flush_worker)(plaza_server_transport *transport, uint32_t worker);
} plaza_transport_ops;

/* The first member of each transport's own struct. */
struct plaza_server_transport {
    const plaza_transport_ops *ops;
    plaza_transport_kind kind;
    struct plaza_net *net;
    uint32_t connection_count;
    char address[PLAZA_MAX_ADDRESS + 1]; /* The bound address, as a client would dial it. */
};

#endif
