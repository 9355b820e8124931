/* The WebSocket links themselves, from the upgrade on. */
#ifndef PLAZA_NET_WEBSOCKET_CONNECTIONS_H
#define PLAZA_NET_WEBSOCKET_CONNECTIONS_H

#include <libwebsockets.h>

#include "server/app/server.h"
#include "server/app/settings.h"
#include "server/net/websocket/proxies.h"

enum { PLAZA_MAX_HEADERS = 8192 };

/* It is the `user` of their libwebsockets context, or the start of that. */
typedef struct plaza_links {
    plaza_service *service;
    const plaza_settings *settings;
    plaza_proxies proxies;
    bool warned_of_proxy;
    uint32_t capacity, used, count;
    struct plaza_link_slot *slots, *free_slot;
    int64_t sweep_us;
} plaza_links;

/* Returns false when out of memory. Either way, plaza_links_release must follow, after the context has gone. */
bool plaza_links_init(plaza_links *links, plaza_service *service, const plaza_settings *settings);
void plaza_links_release(plaza_links *links);

struct lws_protocols plaza_links_protocol(void);

/* For the gate's `streams`. */
void plaza_links_send(void *context, plaza_berth *berth, plaza_channel channel, const uint8_t *data, size_t size);
void plaza_links_hang_up(void *context, plaza_berth *berth);

/* Drops those that have taken too long to come in or to go. */
void plaza_links_sweep(plaza_links *links);

#endif
