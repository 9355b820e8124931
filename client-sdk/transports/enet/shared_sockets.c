#include "client-sdk/transports/enet/shared_sockets.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "client-sdk/transports/enet/connection.h"
#include "protocol/address.h"
#include "protocol/enet/fast_path.h"
#include "sim/base/alloc.h"

typedef struct shared_socket {
    ENetHost *host; /* NULL until its first client is opened. */
    bool unflushed;
} shared_socket;

typedef struct shared_client {
    plaza_shared_sockets *owner;
    shared_socket *socket;
    plaza_client_connection connection;
} shared_client;

struct plaza_shared_sockets {
    ENetAddress server;
    plaza_trusted_keys trusted;
    uint32_t per_socket, socket_count;
    shared_socket *sockets;
    shared_client *clients;
    ENetEvent event;                /* The latest. Its packet is freed when the next is taken. */
    const shared_client *recipient; /* NULL once the event has been received. */
    char address[sizeof(plaza_address) + 8];
};

static plaza_status resolve(const char *text, const plaza_trusted_keys *trusted, ENetAddress *server,
                            plaza_error *error) {
    plaza_address name;
    plaza_status status = plaza_address_parse(text, &name, error);
    if (status != PLAZA_OK) return status;
    server->port = name.port;
    if (enet_address_set_host(server, name.host) == 0) return plaza_trusted_keys_check_address(trusted, server, error);
    return PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "no IPv4 address was found for \"%s\"", name.host);
}

/* ---- One client's transport */

static int32_t receive_next(void *context, const uint8_t **data, uint32_t *size, plaza_error *error) {
    shared_client *self = context;
    if (self->owner->recipient != self) return PLAZA_TRANSPORT_IDLE;
    self->owner->recipient = NULL;
    return plaza_client_connection_handle(&self->connection, &self->owner->event, data, size, error);
}

static void send_message(void *context, uint32_t channel, const uint8_t *data, uint32_t size) {
    plaza_client_connection *connection = &((shared_client *)context)->connection;
    if (channel == PLAZA_UNRELIABLE && connection->peer &&
        plaza_fast_path_send(connection->peer, &connection->seal, data, size)) {
        return;
    }
    plaza_client_connection_send(connection, (plaza_channel)channel, data, size);
}

static void flush(void *context) {
    shared_client *self = context;
    self->socket->unflushed |= self->connection.peer && plaza_enet_has_unsent(self->connection.peer);
}

static void close_transport(void *context) {
    shared_client *self = context;
    enet_host_flush(self->socket->host);
    plaza_client_connection_hang_up(&self->connection);
}

static void redial(void *context, const char *address, uint32_t flags) {
    shared_client *self = context;
    ENetAddress server = self->owner->server;
    if (flags & PLAZA_REDIAL_HANG_UP) plaza_client_connection_hang_up(&self->connection);
    if (address && resolve(address, &self->owner->trusted, &server, NULL) != PLAZA_OK) return;
    plaza_client_connection_dial(&self->connection, self->socket->host, &server);
    self->socket->unflushed = true;
}

plaza_status plaza_shared_sockets_open(plaza_shared_sockets *sockets, uint32_t client, plaza_transport *transport,
                                       plaza_error *error) {
    shared_socket *socket = &sockets->sockets[client / sockets->per_socket];
    if (!socket->host) socket->host = plaza_client_connection_host(2 * (size_t)sockets->per_socket);
    if (!socket->host) {
        return PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "cannot open a socket for bot %u: %s", client + 1, strerror(errno));
    }
    shared_client *self = &sockets->clients[client];
    *self = (shared_client){sockets, socket, {.trusted = &sockets->trusted}};
    redial(self, NULL, 0);
    *transport = (plaza_transport){.size = sizeof *transport,
                                   .context = self,
                                   .address = sockets->address,
                                   .receive = receive_next,
                                   .send = send_message,
                                   .flush = flush,
                                   .close = close_transport,
                                   .redial = redial};
    return PLAZA_OK;
}

/* ---- A whole socket */

void plaza_shared_sockets_read(plaza_shared_sockets *sockets, uint32_t socket) {
    plaza_enet_service_client(sockets->sockets[socket].host);
}

bool plaza_shared_sockets_next(plaza_shared_sockets *sockets, uint32_t socket, uint32_t *client) {
    ENetEvent *event = &sockets->event;
    sockets->recipient = NULL;
    do {
        if (event->packet) enet_packet_destroy(event->packet);
        event->packet = NULL;
        if (enet_host_check_events(sockets->sockets[socket].host, event) <= 0) return false;
    } while (!event->peer->data); /* Its client has hung up. */
    sockets->recipient = (const shared_client *)((const char *)event->peer->data - offsetof(shared_client, connection));
    *client = (uint32_t)(sockets->recipient - sockets->clients);
    return true;
}

void plaza_shared_sockets_flush(plaza_shared_sockets *sockets, uint32_t socket) {
    shared_socket *shared = &sockets->sockets[socket];
    if (shared->unflushed) enet_host_flush(shared->host);
    shared->unflushed = false;
}

void plaza_shared_sockets_prefetch_first(const plaza_shared_sockets *sockets, uint32_t client) {
    plaza_prefetch_line(&sockets->clients[client].socket);
    plaza_prefetch_line(&sockets->clients[client].connection.peer);
}

void plaza_shared_sockets_prefetch_second(const plaza_shared_sockets *sockets, uint32_t client) {
    plaza_client_connection_prefetch(&sockets->clients[client].connection);
}

/* ---- Creating and destroying */

static plaza_status prepare(plaza_shared_sockets *sockets, const char *address, const char *server_keys,
                            uint32_t clients, plaza_error *error) {
    snprintf(sockets->address, sizeof sockets->address, "%s", address);
    sockets->sockets = plaza_alloc(NULL, sockets->socket_count, sizeof *sockets->sockets);
    sockets->clients = plaza_alloc(NULL, clients, sizeof *sockets->clients);
    if (!sockets->sockets || !sockets->clients) return PLAZA_OUT_OF_MEMORY(error);
    plaza_status status = plaza_secure_start(error);
    if (status == PLAZA_OK) status = plaza_trusted_keys_parse(server_keys, &sockets->trusted, error);
    return status == PLAZA_OK ? resolve(address, &sockets->trusted, &sockets->server, error) : status;
}

plaza_status plaza_shared_sockets_create(const char *address, const char *server_keys, uint32_t clients,
                                         uint32_t per_socket, plaza_shared_sockets **out, plaza_error *error) {
    *out = NULL;
    plaza_shared_sockets *sockets = plaza_alloc(NULL, 1, sizeof *sockets);
    if (!sockets) return PLAZA_OUT_OF_MEMORY(error);
    sockets->per_socket = per_socket;
    sockets->socket_count = (clients + per_socket - 1) / per_socket;
    plaza_status status = prepare(sockets, address, server_keys, clients, error);
    if (status == PLAZA_OK) {
        *out = sockets;
    } else {
        plaza_shared_sockets_destroy(sockets);
    }
    return status;
}

void plaza_shared_sockets_destroy(plaza_shared_sockets *sockets) {
    if (!sockets) return;
    if (sockets->event.packet) enet_packet_destroy(sockets->event.packet);
    for (uint32_t i = 0; sockets->sockets && i < sockets->socket_count; i++) {
        if (sockets->sockets[i].host) enet_host_destroy(sockets->sockets[i].host);
    }
    plaza_free(NULL, sockets->sockets);
    plaza_free(NULL, sockets->clients);
    plaza_free(NULL, sockets);
}
