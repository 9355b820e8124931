/* The settings of the WebSocket transport. docs/settings.md describes each. */
#ifndef PLAZA_NET_WEBSOCKET_CONFIG_H
#define PLAZA_NET_WEBSOCKET_CONFIG_H

#include "server/base/options.h"
#include "server/net/address.h"

typedef struct plaza_websocket_config {
    plaza_option_text listen, advertise, tls_cert, tls_key, origins, web_root, trusted_proxies;
} plaza_websocket_config;

#endif
