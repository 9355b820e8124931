/* What a transport implements. It reports to the server through the last section of net.h, and nothing above this
 * folder knows which transport a connection has. */
#ifndef PLAZA_NET_TRANSPORT_H
#define PLAZA_NET_TRANSPORT_H

#include "protocol/messages.h"

/* A server of a fleet has an address for each, and a client is sent on to the one that it can use. */
typedef enum plaza_transport_kind { PLAZA_ENET, PLAZA_WEBSOCKET, PLAZA_TRANSPORT_KINDS } plaza_transport_kind;

typedef struct plaza_connection plaza_connection;
typedef struct plaza_server_transport plaza_server_transport;

typedef struct plaza_transport_ops {
    void (*poll)(plaza_server_transport *transport);  /* Reads what has arrived. */
    void (*flush)(plaza_server_transport *transport); /* Writes what has been sent. */
    /* After every transport has flushed, so that no snapshot waits for a newcomer's key exchange. */
    void (*handshake)(plaza_server_transport *transport);
    void (*send)(plaza_connection *connection, plaza_channel channel, const uint8_t *data, size_t size);
    void (*close)(plaza_connection *connection); /* Delivers what has been sent first. */
    void (*abort)(plaza_connection *connection);
    /* Optional. It is called once a tick while the connection is unsettled, and after that until it returns false. */
    bool (*tend)(plaza_connection *connection);
    void (*destroy)(plaza_server_transport *transport);
} plaza_transport_ops;

/* The first member of each transport's own struct. */
struct plaza_server_transport {
    const plaza_transport_ops *ops;
    plaza_transport_kind kind;
    struct plaza_net *net;
    uint32_t connection_count;
    char address[PLAZA_MAX_ADDRESS + 1]; /* As it is bound, and as a client would dial it. */
};

#endif
