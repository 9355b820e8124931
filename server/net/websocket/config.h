/* Where WebSocket clients are served. */
#ifndef PLAZA_NET_WEBSOCKET_CONFIG_H
#define PLAZA_NET_WEBSOCKET_CONFIG_H

#include <netinet/in.h>

#include "server/app/settings.h"

typedef union plaza_endpoint {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} plaza_endpoint;

typedef struct plaza_endpoint_text {
    char host[INET6_ADDRSTRLEN], whole[INET6_ADDRSTRLEN + 8]; /* The second as in a URL, with the port. */
} plaza_endpoint_text;

/* An IPv4 address that has come through an IPv6 socket is given as IPv4, so that one ban covers both. */
plaza_endpoint_text plaza_describe_endpoint(const plaza_endpoint *endpoint);

/* Resolves websocket_listen, and checks the settings that go with it. It may block. */
plaza_status plaza_web_check(const plaza_settings *settings, bool has_ticket_keys, plaza_endpoint *endpoint,
                             plaza_error *error);

#endif
