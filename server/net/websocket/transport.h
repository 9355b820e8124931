/* The transport of browsers, through libwebsockets, which also serves the files of a page.
 * It has a loop of its own that runs only inside the tick. So reads come in batches as ENet's do, and the load shedder
 * sees what they cost. */
#ifndef PLAZA_NET_WEBSOCKET_TRANSPORT_H
#define PLAZA_NET_WEBSOCKET_TRANSPORT_H

#include "server/net/net.h"
#include "server/net/websocket/config.h"

/* Listens, and adds itself to the net, even if it fails. The config must have been checked, and must outlive it. */
plaza_status plaza_websocket_transport_open(plaza_net *net, const plaza_websocket_config *config,
                                            plaza_endpoint address, plaza_error *error);

/* Takes up a renewed certificate, or keeps the old one and logs why. */
void plaza_websocket_transport_reload(plaza_server_transport *transport);

#endif
