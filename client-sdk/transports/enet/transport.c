#include <plaza/enet.h>

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "client-sdk/transports/dns.h"
#include "client-sdk/transports/enet/connection.h"
#include "protocol/address.h"
#include "sim/base/alloc.h"

enum { MAX_BATCHES = 16 }; /* Reads in one update: enough to empty the socket after a suspension. */
enum { SOCKETS = 2 };

typedef struct enet_transport {
    /* Each connection has a socket of its own, since a phone's old ones die with the network that they were on. */
    ENetHost *hosts[SOCKETS];
    plaza_client_connection connection;
    plaza_trusted_keys trusted;
    plaza_address first, name; /* The address that the transport was opened with, and the one that it dials. */
    plaza_dns_query *query;    /* While the name is being looked up. */
    bool is_named, has_address, wants_connection, bad_address;
    ENetAddress server;
    ENetPacket *packet; /* The message that the client is reading. */
    int batches;        /* Batches read since the transport was last idle. */
    bool drained;
    char address[sizeof(plaza_address) + 8];
} enet_transport;

static void release_packet(enet_transport *transport) {
    if (transport->packet) enet_packet_destroy(transport->packet);
    transport->packet = NULL;
}

static void close_spare_sockets(enet_transport *transport) {
    for (size_t i = 0; i < SOCKETS; i++) {
        if (!transport->hosts[i] || transport->hosts[i]->peers->data) continue;
        enet_host_destroy(transport->hosts[i]);
        transport->hosts[i] = NULL;
    }
}

static int last_socket_error(void) {
#ifdef _WIN32
    return WSAGetLastError();
#else
    return errno;
#endif
}

static plaza_status dial(enet_transport *transport, plaza_error *error) {
    transport->wants_connection = false;
    plaza_client_connection_stop_dialling(&transport->connection);
    close_spare_sockets(transport);
    plaza_status status = plaza_trusted_keys_check_address(&transport->trusted, &transport->server, error);
    if (status != PLAZA_OK) return status;
    ENetHost *host = transport->hosts[transport->hosts[0] != NULL] = plaza_client_connection_host(1);
    if (!host) {
        int cause = last_socket_error();
        plaza_error_set(error, PLAZA_ERR_NETWORK, "cannot open a UDP socket (error %d)", cause);
        if (error) error->cause = cause;
        return PLAZA_ERR_NETWORK;
    }
    if (!plaza_client_connection_dial(&transport->connection, host, &transport->server)) {
        return PLAZA_OUT_OF_MEMORY(error);
    }
    enet_host_flush(host);
    return PLAZA_OK;
}

static plaza_status dial_if_wanted(enet_transport *transport, plaza_error *error) {
    if (transport->bad_address) {
        transport->bad_address = transport->wants_connection = false;
        return PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "the server has named another by what is no address");
    }
    plaza_dns_result found;
    plaza_dns_state state = transport->query ? plaza_dns_poll(transport->query, &found) : PLAZA_DNS_RUNNING;
    if (state == PLAZA_DNS_FOUND) transport->server.host = found.ipv4;
    if (state != PLAZA_DNS_RUNNING) {
        plaza_dns_release(transport->query);
        transport->query = NULL;
        transport->has_address |= state == PLAZA_DNS_FOUND;
        if (!transport->has_address) {
            return PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "no IPv4 address was found for this name");
        }
    }
    return transport->wants_connection && transport->has_address ? dial(transport, error) : PLAZA_OK;
}

static bool next_event(enet_transport *transport, ENetEvent *event) {
    for (;;) {
        for (size_t i = 0; i < SOCKETS; i++) {
            if (transport->hosts[i] && enet_host_check_events(transport->hosts[i], event) > 0) return true;
        }
        if (transport->drained) break;
        bool more = false;
        for (size_t i = 0; i < SOCKETS; i++) {
            if (transport->hosts[i]) more |= plaza_enet_service_client(transport->hosts[i]);
        }
        transport->drained = !more || ++transport->batches == MAX_BATCHES;
    }
    transport->drained = false;
    transport->batches = 0;
    return false;
}

static int32_t receive_next(void *context, const uint8_t **data, uint32_t *size, plaza_error *error) {
    enet_transport *transport = context;
    release_packet(transport);
    if (dial_if_wanted(transport, error) != PLAZA_OK) {
        plaza_client_connection_hang_up(&transport->connection);
        return PLAZA_TRANSPORT_CLOSED;
    }
    for (ENetEvent event; next_event(transport, &event); release_packet(transport)) {
        transport->packet = event.packet;
        int32_t found = plaza_client_connection_handle(&transport->connection, &event, data, size, error);
        close_spare_sockets(transport);
        if (found != PLAZA_TRANSPORT_IDLE) return found;
    }
    return PLAZA_TRANSPORT_IDLE;
}

static void send_message(void *context, uint32_t channel, const uint8_t *data, uint32_t size) {
    plaza_client_connection_send(&((enet_transport *)context)->connection, (plaza_channel)channel, data, size);
}

static void flush(void *context) {
    const ENetPeer *peer = ((enet_transport *)context)->connection.peer;
    if (peer) enet_host_flush(peer->host);
}

static bool resolve(const char *name, uint32_t turn, plaza_dns_result *found) {
    (void)turn;
    ENetAddress address = {0};
    bool known = enet_address_set_host(&address, name) == 0;
    found->ipv4 = address.host;
    return known;
}

static void aim_at(enet_transport *transport, const plaza_address *name) {
    if (name->port == transport->name.port && strcmp(name->host, transport->name.host) == 0) return;
    plaza_dns_release(transport->query);
    transport->query = NULL;
    transport->name = *name;
    snprintf(transport->address, sizeof transport->address, "%s:%u", name->host, name->port);
    transport->server.port = name->port;
    transport->has_address = enet_address_set_host_ip(&transport->server, name->host) == 0;
    transport->is_named = !transport->has_address;
}

/* For a host name, this dials the address last found, and resolves the name again for the next time. */
static void redial(void *context, const char *address, uint32_t flags) {
    enet_transport *transport = context;
    plaza_address name = transport->first;
    if (flags & PLAZA_REDIAL_HANG_UP) plaza_client_connection_hang_up(&transport->connection);
    transport->wants_connection = true;
    transport->bad_address = address && plaza_address_parse(address, &name, NULL) != PLAZA_OK;
    if (!transport->bad_address) aim_at(transport, &name);
    if (transport->is_named && !transport->query) {
        transport->query = plaza_dns_start(transport->name.host, resolve, 0);
    }
}

static void close_transport(void *context) {
    enet_transport *transport = context;
    release_packet(transport);
    plaza_dns_release(transport->query);
    plaza_client_connection_hang_up(&transport->connection);
    close_spare_sockets(transport);
    enet_deinitialize();
    plaza_free(NULL, transport);
}

static plaza_status prepare(enet_transport *transport, const char *address, const char *server_keys,
                            plaza_error *error) {
    plaza_status status = plaza_address_parse(address, &transport->first, error);
    if (status == PLAZA_OK) status = plaza_secure_start(error);
    if (status == PLAZA_OK) status = plaza_trusted_keys_parse(server_keys, &transport->trusted, error);
    if (status != PLAZA_OK) return status;
    if (transport->first.port == 0) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "\"%s\": no server listens on port 0", address);
    }
    transport->connection.trusted = &transport->trusted;
    redial(transport, NULL, 0);
    if (transport->has_address) return dial(transport, error);
    return transport->query ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(error);
}

plaza_status plaza_enet_open(const char *address, const char *server_keys, plaza_transport *transport, uint32_t size,
                             plaza_error *error) {
    if (enet_initialize() != 0) return PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "cannot start the system's networking");
    enet_transport *context = plaza_alloc(NULL, 1, sizeof *context);
    if (!context) {
        enet_deinitialize();
        return PLAZA_OUT_OF_MEMORY(error);
    }
    plaza_status status = prepare(context, address ? address : "", server_keys, error);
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
                             .close = close_transport,
                             .redial = redial};
    plaza_copy_struct(transport, size, &whole, sizeof whole);
    return PLAZA_OK;
}
