/* Serves the routes through libwebsockets, on the server's own loop. */
#ifndef PLAZA_ADMIN_HTTP_H
#define PLAZA_ADMIN_HTTP_H

#include <uv.h>

#include "server/fleet/state.h"

/* Zeroed, it serves nothing. */
typedef struct plaza_http {
    plaza_fleet *fleet;
    plaza_endpoint address; /* As bound. */
    struct lws_context *context;
    struct lws_vhost *vhost;
    int socket;
    uv_poll_t poll;
    uv_timer_t pause;
    uint32_t waiting; /* Responses that wait for the store. */
} plaza_http;

/* `http` must not move. Whatever this returns, plaza_http_stop and plaza_http_release must follow. */
plaza_status plaza_http_start(plaza_http *http, uv_loop_t *loop, plaza_fleet *fleet, plaza_endpoint address,
                              plaza_error *error);

/* Call it after each tick. */
void plaza_http_advance(const plaza_http *http);

/* Closes its handles, so that the loop can end. */
void plaza_http_stop(plaza_http *http);

/* Once the loop has ended. */
void plaza_http_release(plaza_http *http);

#endif
