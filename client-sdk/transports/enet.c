#include <plaza/enet.h>

#include <errno.h>
#include <stdio.h>

#include "client-sdk/transports/enet_event.h"
#include "client-sdk/transports/lookup.h"
#include "protocol/address.h"
#include "sim/base/alloc.h"

enum { MAX_BATCHES = 16 }; /* In one update. Enough to empty the socket after a suspension. */

typedef struct enet_transport {
    ENetHost *host;
    ENetPeer *peer;       /* NULL until the address is known. */
    plaza_lookup *lookup; /* NULL once it is. */
    ENetAddress server;
    ENetPacket *lent; /* The message that the client is reading. */
    int batches;      /* Read since the transport was last idle. */
    bool drained;
    char address[sizeof(plaza_address) + 8];
} enet_transport;

static void take_back(enet_transport *transport) {
    if (transport->lent) enet_packet_destroy(transport->lent);
    transport->lent = NULL;
}

static int32_t dial(enet_transport *transport, plaza_error *error) {
    plaza_lookup_state state =
        transport->lookup ? plaza_lookup_poll(transport->lookup, &transport->server.host) : PLAZA_LOOKUP_FOUND;
    if (state == PLAZA_LOOKUP_RUNNING) return PLAZA_TRANSPORT_IDLE;
    plaza_lookup_release(transport->lookup);
    transport->lookup = NULL;
    if (state == PLAZA_LOOKUP_FAILED) {
        plaza_error_set(error, PLAZA_ERR_NETWORK, "no IPv4 address was found for this name");
        return PLAZA_TRANSPORT_CLOSED;
    }
    transport->peer = plaza_enet_connect(transport->host, &transport->server);
    if (!transport->peer) {
        plaza_error_set(error, PLAZA_ERR_MEMORY, "out of memory");
        return PLAZA_TRANSPORT_CLOSED;
    }
    enet_host_flush(transport->host);
    return PLAZA_TRANSPORT_IDLE;
}

static int32_t receive_next(void *context, const uint8_t **data, uint32_t *size, plaza_error *error) {
    enet_transport *transport = context;
    take_back(transport);
    if (!transport->peer) return dial(transport, error);
    for (;;) {
        ENetEvent event;
        if (enet_host_check_events(transport->host, &event) > 0) {
            transport->lent = event.packet;
            return plaza_enet_report(&event, data, size, error);
        }
        if (transport->drained) break;
        transport->drained = !plaza_enet_service_client(transport->host) || ++transport->batches == MAX_BATCHES;
    }
    transport->drained = false;
    transport->batches = 0;
    return PLAZA_TRANSPORT_IDLE;
}

static void send_message(void *context, uint32_t channel, const uint8_t *data, uint32_t size) {
    plaza_enet_send(((enet_transport *)context)->peer, (plaza_channel)channel, data, size);
}

static void flush(void *context) {
    enet_host_flush(((enet_transport *)context)->host);
}

static void close_transport(void *context) {
    enet_transport *transport = context;
    take_back(transport);
    plaza_lookup_release(transport->lookup);
    if (transport->peer) enet_peer_disconnect_now(transport->peer, 0);
    if (transport->host) enet_host_destroy(transport->host);
    enet_deinitialize();
    plaza_free(NULL, transport);
}

static plaza_status prepare(enet_transport *transport, const plaza_address *address, plaza_error *error) {
    snprintf(transport->address, sizeof transport->address, "%s:%u", address->host, address->port);
    transport->server.port = address->port;
    transport->host = plaza_enet_client_host(1);
    if (!transport->host) {
        int cause = errno;
        plaza_error_set(error, PLAZA_ERR_NETWORK, "cannot open a UDP socket (error %d)", cause);
        if (error) error->cause = cause;
        return PLAZA_ERR_NETWORK;
    }
    if (enet_address_set_host_ip(&transport->server, address->host) == 0) return PLAZA_OK;
    transport->lookup = plaza_lookup_start(address->host);
    return transport->lookup ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(error);
}

plaza_status plaza_enet_open(const char *address, plaza_transport *transport, uint32_t size, plaza_error *error) {
    plaza_address parsed;
    plaza_status status = plaza_address_parse(address ? address : "", &parsed, error);
    if (status != PLAZA_OK) return status;
    if (parsed.port == 0) return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "\"%s\": no server listens on port 0", address);
    if (enet_initialize() != 0) return PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "cannot start the system's networking");
    enet_transport *context = plaza_alloc(NULL, 1, sizeof *context);
    if (!context) {
        enet_deinitialize();
        return PLAZA_OUT_OF_MEMORY(error);
    }
    status = prepare(context, &parsed, error);
    if (status != PLAZA_OK) {
        close_transport(context);
        return status;
    }
    plaza_transport whole = {.size = size,
                             .context = context,
                             .address = context->address,
                             .receive = receive_next,
                             .send = send_message,
                             .flush = flush,
                             .close = close_transport};
    plaza_copy_struct(transport, size, &whole, sizeof whole);
    return PLAZA_OK;
}
