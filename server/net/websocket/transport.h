/* The transport of browsers, through libwebsockets, which also serves the files of a page.
 * It has a loop of its own that runs only inside the tick. So reads come in batches as ENet's do, and the load shedder
 * sees what they cost. */
#ifndef PLAZA_NET_WEBSOCKET_TRANSPORT_H
#define PLAZA_NET_WEBSOCKET_TRANSPORT_H

#include "server/base/options.h"
#include "server/net/net.h"

/* docs/settings.md describes each setting. */
typedef struct plaza_websocket_config {
    plaza_option_text listen, advertise, tls_cert, tls_key, origins, web_root, trusted_proxies;
} plaza_websocket_config;

/* Listens. The net owns the transport even if that fails. The config must be checked, and must outlive the net. */
plaza_status plaza_websocket_transport_open(plaza_net *net, const plaza_websocket_config *config,
                                            plaza_endpoint address, plaza_error *error);

/* Loads a renewed certificate, or keeps the old certificate and logs why. */
void plaza_websocket_transport_reload(plaza_server_transport *transport);

#endif
