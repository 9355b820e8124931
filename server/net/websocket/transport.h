/* WebSocket clients, and the files of a page, through libwebsockets. It has a loop of its own that runs only inside the
 * gate's tick. So reads come in batches as ENet's do, and the governor sees what they cost. */
#ifndef PLAZA_NET_WEBSOCKET_TRANSPORT_H
#define PLAZA_NET_WEBSOCKET_TRANSPORT_H

#include "server/app/server.h"
#include "server/net/websocket/config.h"

typedef struct plaza_sockets plaza_sockets;

/* Listens, and becomes the `streams` of the service's gate. The settings must outlive it. Whatever this returns,
 * plaza_sockets_close must follow. */
plaza_status plaza_sockets_open(plaza_service *service, const plaza_settings *settings, const plaza_endpoint *endpoint,
                                plaza_sockets **out, plaza_error *error);

/* While the rooms are still there. Accepts NULL. */
void plaza_sockets_close(plaza_sockets *sockets);

/* As it is bound. */
const char *plaza_sockets_url(const plaza_sockets *sockets);

/* Takes up a renewed certificate, or keeps the old one and logs why. */
void plaza_sockets_reload(plaza_sockets *sockets);

#endif
