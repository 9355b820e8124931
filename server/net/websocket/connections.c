#include "server/net/websocket/connections.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/address.h"
#include "server/net/websocket/origins.h"
#include "server/net/websocket/send_queue.h"
#include "sim/base/vec.h"

enum { MAX_MESSAGE = PLAZA_MAX_CLIENT_MESSAGE + 1 }; /* A byte too long, for the sessions stage to reject. */

/* A connection's transport_state. */
typedef struct socket_state {
    struct lws *socket;
    plaza_send_queue queue;
    uint8_t *pieces; /* Of a message that has not come whole. */
    size_t pieces_size;
} socket_state;
static_assert(sizeof(socket_state) <= PLAZA_TRANSPORT_STATE_SIZE, "it fits a connection");

static socket_state *state_of(plaza_connection *connection) {
    return (void *)connection->transport_state;
}

static plaza_runtime *runtime_of(const plaza_server_transport *transport) {
    return transport->net->runtime;
}

/* ---- Sending */

static void await_writable(plaza_connection *connection) {
    ((plaza_websocket_base *)connection->transport)->awaits_writes = true;
    lws_callback_on_writable(state_of(connection)->socket);
}

void plaza_websocket_abort(plaza_connection *connection) {
    lws_set_timeout(state_of(connection)->socket, PENDING_TIMEOUT_CLOSE_SEND, LWS_TO_KILL_ASYNC);
}

void plaza_websocket_close(plaza_connection *connection) {
    await_writable(connection);
}

/* Returns false if the socket has failed. */
static bool write_message(plaza_connection *connection, const uint8_t *data, size_t size) {
    uint8_t space[LWS_PRE + PLAZA_MAX_STREAM_PART];
    memcpy(space + LWS_PRE, data, size);
    runtime_of(connection->transport)->counters.sent_bytes += size;
    return lws_write(state_of(connection)->socket, space + LWS_PRE, size, LWS_WRITE_BINARY) >= 0;
}

/* Asking to be told that a socket is writable costs more system calls than the write. So a message is written at once
 * unless another waits, and libwebsockets keeps whatever of it the kernel does not take. */
void plaza_websocket_send(plaza_connection *connection, plaza_channel channel, const uint8_t *data, size_t size) {
    socket_state *self = state_of(connection);
    if (plaza_backlog_bytes(&self->queue.backlog) == 0 && !lws_partial_buffered(self->socket)) {
        if (!write_message(connection, data, size)) plaza_websocket_abort(connection);
    } else if (plaza_send_queue_add(&self->queue, runtime_of(connection->transport)->ticks, channel, data, size)) {
        await_writable(connection);
    } else {
        plaza_websocket_abort(connection);
    }
}

static int on_writable(plaza_connection *connection) {
    socket_state *self = state_of(connection);
    plaza_backlog *backlog = &self->queue.backlog;
    bool wrote = false;
    for (plaza_waiting next; plaza_backlog_pop(backlog, &next);) {
        if (!write_message(connection, next.data, next.size)) return -1;
        wrote = true;
        if (plaza_backlog_bytes(backlog) && lws_partial_buffered(self->socket)) break;
    }
    bool closing = connection->state == PLAZA_CONNECTION_CLOSING;
    if (plaza_backlog_bytes(backlog) || (closing && wrote)) return lws_callback_on_writable(self->socket) < 0;
    plaza_send_queue_shrink(&self->queue);
    if (closing) lws_close_reason(self->socket, LWS_CLOSE_STATUS_NORMAL, NULL, 0);
    return closing ? -1 : 0;
}

/* ---- Receiving */

static int on_piece(plaza_connection *connection, const uint8_t *data, size_t size) {
    socket_state *self = state_of(connection);
    if (!lws_frame_is_binary(self->socket)) {
        lws_close_reason(self->socket, LWS_CLOSE_STATUS_UNACCEPTABLE_OPCODE, NULL, 0);
        return -1;
    }
    runtime_of(connection->transport)->counters.received_bytes += size;
    if (plaza_net_is_backed_up(connection->transport->net)) {
        lws_rx_flow_control(self->socket, 0);
        ((plaza_websocket_base *)connection->transport)->has_paused = true;
    }
    bool is_last = lws_is_final_fragment(self->socket);
    if (is_last && !self->pieces) {
        plaza_net_deliver(connection, PLAZA_RELIABLE, data, size);
        return 0;
    }
    if (!self->pieces) self->pieces = malloc(MAX_MESSAGE);
    if (!self->pieces) return -1;
    size = PLAZA_MIN(size, MAX_MESSAGE - self->pieces_size);
    if (size) memcpy(self->pieces + self->pieces_size, data, size);
    self->pieces_size += size;
    if (!is_last && self->pieces_size < MAX_MESSAGE) return 0;
    plaza_net_deliver(connection, PLAZA_RELIABLE, self->pieces, self->pieces_size);
    free(self->pieces);
    self->pieces = NULL;
    self->pieces_size = 0;
    return 0;
}

/* ---- Opening and closing */

static plaza_endpoint client_of(plaza_websocket_base *base, struct lws *socket) {
    plaza_endpoint peer = {.any.sa_family = AF_INET};
    bool has_gone = getpeername(lws_get_socket_fd(socket), &peer.any, &(socklen_t){sizeof peer}) != 0;
    char forwarded_for[PLAZA_MAX_HEADERS] = "";
    lws_hdr_copy(socket, forwarded_for, sizeof forwarded_for, WSI_TOKEN_X_FORWARDED_FOR);
    bool is_trusted = plaza_proxies_include(&base->proxies, plaza_ip_of(&peer));
    if (is_trusted != (*forwarded_for != '\0') && !has_gone && !base->warned_of_proxy) {
        base->warned_of_proxy = true;
        plaza_log(&runtime_of(&base->transport)->logger, PLAZA_LOG_WARN,
                  "%s %s, so limits and bans take all its clients for one", plaza_describe_endpoint(&peer).host,
                  is_trusted ? "is a trusted proxy but sends no X-Forwarded-For"
                             : "sends X-Forwarded-For but is not among the trusted_proxies");
    }
    plaza_ip client = plaza_find_client(&base->proxies, plaza_ip_of(&peer), forwarded_for);
    return (plaza_endpoint){.v6 = {AF_INET6, .sin6_addr = client}};
}

/* Only browsers send an origin, and only they can be made to act for a page that their user does not trust. */
static bool may_upgrade(plaza_websocket_base *base, struct lws *socket) {
    char origin[300] = "?", host[sizeof origin] = "";
    if (lws_hdr_total_length(socket, WSI_TOKEN_ORIGIN) == 0) return true;
    lws_hdr_copy(socket, origin, sizeof origin, WSI_TOKEN_ORIGIN);
    lws_hdr_copy(socket, host, sizeof host, WSI_TOKEN_HOST);
    if (plaza_origin_is_allowed(base->origins, origin, host)) return true;
    /* A proxy may put the server's address in place of the Host that the page has asked for. */
    if (sscanf(base->advertise, "wss://%299[^/?]", host) == 1) {
        size_t length = strlen(host);
        if (length > 4 && strcmp(host + length - 4, ":443") == 0) host[length - 4] = '\0';
        if (plaza_origin_is_allowed(base->origins, origin, host)) return true;
    }
    const plaza_endpoint client = client_of(base, socket);
    plaza_runtime *runtime = runtime_of(&base->transport);
    plaza_log_client(&runtime->logger, PLAZA_LOG_WARN,
                     (plaza_log_subject){.address = plaza_describe_endpoint(&client).host},
                     "was sent away: its page at %s is not among the origins", origin);
    runtime->counters.refusals++;
    return false;
}

static plaza_connection *open_connection(plaza_websocket_base *base, struct lws *socket) {
    const plaza_endpoint client = client_of(base, socket);
    plaza_connection *connection = plaza_net_accept(&base->transport, &client);
    if (!connection) return NULL;
    state_of(connection)->socket = socket;
    plaza_net_open(connection, PLAZA_MAX_DATAGRAM);
    return connection;
}

static int on_event(struct lws *socket, enum lws_callback_reasons reason, void *user, void *data, size_t size) {
    plaza_websocket_base *base = lws_context_user(lws_get_context(socket));
    plaza_connection **own = user;
    switch (reason) {
    case LWS_CALLBACK_FILTER_PROTOCOL_CONNECTION: return !may_upgrade(base, socket);
    case LWS_CALLBACK_ESTABLISHED: return (*own = open_connection(base, socket)) ? 0 : -1;
    case LWS_CALLBACK_RECEIVE: return *own ? on_piece(*own, data, size) : -1;
    case LWS_CALLBACK_SERVER_WRITEABLE: return *own ? on_writable(*own) : -1;
    case LWS_CALLBACK_CLOSED:
        if (!own || !*own) return 0;
        plaza_backlog_release(&state_of(*own)->queue.backlog);
        free(state_of(*own)->pieces);
        plaza_net_release_connection(*own);
        *own = NULL;
        return 0;
    default: return 0;
    }
}

struct lws_protocols plaza_websocket_protocol(void) {
    /* Each connection has its own receive buffer. Nearly every message fits, and a longer message comes in pieces. */
    return (struct lws_protocols){PLAZA_SUBPROTOCOL, on_event, sizeof(void *), .rx_buffer_size = 512,
                                  .tx_packet_size = 4096};
}
