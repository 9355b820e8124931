/* WebSocket connections, from the upgrade on. */
#ifndef PLAZA_NET_WEBSOCKET_CONNECTIONS_H
#define PLAZA_NET_WEBSOCKET_CONNECTIONS_H

#include <libwebsockets.h>

#include "server/net/net.h"
#include "server/net/websocket/proxies.h"

enum { PLAZA_MAX_HEADERS = 8192 };

/* The start of the transport, which is the `user` of its libwebsockets context. */
typedef struct plaza_websocket_base {
    plaza_server_transport transport;
    const char *origins, *advertise; /* The settings of these names. */
    plaza_proxies proxies;
    bool warned_of_proxy;
    bool awaits_writes; /* Since the loop last ran, something has been left for it to write. */
    bool has_paused;    /* Some sockets are not read, because the tick's inbox was backed up. */
} plaza_websocket_base;

struct lws_protocols plaza_websocket_protocol(void);

/* These three implement plaza_transport_ops. */
void plaza_websocket_send(plaza_connection *connection, plaza_channel channel, const uint8_t *data, size_t size);
void plaza_websocket_close(plaza_connection *connection);
void plaza_websocket_abort(plaza_connection *connection);

#endif
