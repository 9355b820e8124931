#ifndef PLAZA_ENET_EVENT_H
#define PLAZA_ENET_EVENT_H

#include <plaza/transport.h>

#include "protocol/enet_link.h"

/* An ENet event as a transport's `receive` reports it. A message stays in the event's packet. */
static inline int32_t plaza_enet_report(const ENetEvent *event, const uint8_t **data, uint32_t *size,
                                        plaza_error *error) {
    if (event->type == ENET_EVENT_TYPE_CONNECT) {
        plaza_enet_tune(event->peer);
        return PLAZA_TRANSPORT_OPENED;
    }
    if (event->type == ENET_EVENT_TYPE_DISCONNECT) {
        plaza_error_set(error, PLAZA_ERR_NETWORK, "the connection was closed without a reason");
        return PLAZA_TRANSPORT_CLOSED;
    }
    *data = event->packet->data;
    *size = (uint32_t)event->packet->dataLength;
    return PLAZA_TRANSPORT_MESSAGE;
}

#endif
