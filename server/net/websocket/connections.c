#include "server/net/websocket/connections.h"

#include <stdio.h>
#include <stdlib.h>

#include "server/net/websocket/config.h"
#include "server/net/websocket/origins.h"
#include "server/net/websocket/send_queue.h"
#include "sim/base/alloc.h"

enum {
    FAREWELL_US = 5000000,
    SWEEP_US = 1000000,
    RESERVED_ONE_IN = 10,
    MAX_MESSAGE = PLAZA_MAX_CLIENT_MESSAGE + 1, /* One too long, so that the room names the fault. */
};

/* A slot stays where it is after its link has gone, since the lobby may still look at its berth. */
typedef struct plaza_link_slot {
    plaza_berth berth; /* First, so that a berth is its slot. */
    struct lws *socket;
    plaza_send_queue queue;
    uint8_t *pieces; /* Of a message that has not come whole. */
    size_t pieces_size;
    struct plaza_link_slot *next_free;
    plaza_ip subnet;
    char host[INET6_ADDRSTRLEN];
} slot;

static plaza_gate *gate_of(const plaza_links *links) {
    return &links->service->gate;
}

bool plaza_links_init(plaza_links *links, plaza_service *service, const plaza_settings *settings) {
    *links = (plaza_links){service, settings, .capacity = plaza_room_connection_limit(&service->gate.config.room)};
    plaza_proxies_parse(settings->trusted_proxies, &links->proxies, NULL); /* It has been checked. */
    links->slots = plaza_alloc(NULL, links->capacity, sizeof *links->slots);
    return links->slots != NULL;
}

void plaza_links_release(plaza_links *links) {
    plaza_free(NULL, links->slots);
}

static void drop(const slot *self) {
    lws_set_timeout(self->socket, PENDING_TIMEOUT_CLOSE_SEND, LWS_TO_KILL_ASYNC);
}

/* ---- Going out */

void plaza_links_send(void *context, plaza_berth *berth, plaza_channel channel, const uint8_t *data, size_t size) {
    const plaza_links *links = context;
    slot *self = (slot *)berth;
    if (plaza_send_queue_add(&self->queue, links->service->ticks, channel, data, size)) {
        lws_callback_on_writable(self->socket);
    } else {
        drop(self);
    }
}

void plaza_links_hang_up(void *context, plaza_berth *berth) {
    *berth = (plaza_berth){.host = berth->host,
                           .state = PLAZA_BERTH_CLOSING,
                           .deadline_us = gate_of(context)->config.steady_us() + FAREWELL_US};
    lws_callback_on_writable(((slot *)berth)->socket);
}

static int on_writable(const plaza_links *links, slot *self) {
    uint8_t space[LWS_PRE + PLAZA_MAX_DATAGRAM];
    plaza_backlog *backlog = &self->queue.backlog;
    bool wrote = false;
    for (plaza_waiting next; plaza_backlog_pop(backlog, &next);) {
        memcpy(space + LWS_PRE, next.data, next.size);
        if (lws_write(self->socket, space + LWS_PRE, next.size, LWS_WRITE_BINARY) < 0) return -1;
        links->service->sent_bytes += next.size;
        wrote = true;
        if (plaza_backlog_bytes(backlog) && lws_send_pipe_choked(self->socket)) break;
    }
    bool closing = self->berth.state == PLAZA_BERTH_CLOSING;
    if (plaza_backlog_bytes(backlog) || (closing && wrote)) return lws_callback_on_writable(self->socket) < 0;
    plaza_send_queue_settle(&self->queue);
    if (closing) lws_close_reason(self->socket, LWS_CLOSE_STATUS_NORMAL, NULL, 0);
    return closing ? -1 : 0;
}

/* ---- Coming in */

static int on_piece(const plaza_links *links, slot *self, const uint8_t *data, size_t size) {
    if (!lws_frame_is_binary(self->socket)) {
        lws_close_reason(self->socket, LWS_CLOSE_STATUS_UNACCEPTABLE_OPCODE, NULL, 0);
        return -1;
    }
    links->service->received_bytes += size;
    bool is_last = lws_is_final_fragment(self->socket);
    if (is_last && !self->pieces) {
        plaza_gate_hear(gate_of(links), &self->berth, data, size);
        return 0;
    }
    if (!self->pieces) self->pieces = malloc(MAX_MESSAGE);
    if (!self->pieces) return -1;
    size = PLAZA_MIN(size, MAX_MESSAGE - self->pieces_size);
    if (size) memcpy(self->pieces + self->pieces_size, data, size);
    self->pieces_size += size;
    if (!is_last && self->pieces_size < MAX_MESSAGE) return 0;
    plaza_gate_hear(gate_of(links), &self->berth, self->pieces, self->pieces_size);
    free(self->pieces);
    self->pieces = NULL;
    self->pieces_size = 0;
    return 0;
}

static plaza_endpoint_text describe(plaza_ip ip) {
    return plaza_describe_endpoint(&(plaza_endpoint){.v6 = {AF_INET6, .sin6_addr = ip}});
}

static plaza_ip client_of(plaza_links *links, struct lws *socket) {
    plaza_endpoint endpoint = {.any.sa_family = AF_INET};
    bool has_gone = getpeername(lws_get_socket_fd(socket), &endpoint.any, &(socklen_t){sizeof endpoint}) != 0;
    const plaza_ip peer = plaza_ip_of(&endpoint.any);
    char forwarded_for[PLAZA_MAX_HEADERS] = "";
    lws_hdr_copy(socket, forwarded_for, sizeof forwarded_for, WSI_TOKEN_X_FORWARDED_FOR);
    bool is_trusted = plaza_proxies_include(&links->proxies, peer);
    if (is_trusted != (*forwarded_for != '\0') && !has_gone && !links->warned_of_proxy) {
        links->warned_of_proxy = true;
        plaza_log(gate_of(links)->config.logger, PLAZA_LOG_WARN,
                  "%s %s, so limits and bans take all its clients for one", describe(peer).host,
                  is_trusted ? "is a trusted proxy but sends no X-Forwarded-For"
                             : "sends X-Forwarded-For but is not among the trusted_proxies");
    }
    return plaza_find_client(&links->proxies, peer, forwarded_for);
}

/* As in the porch, an address with many unfinished links gets none of the last slots. */
static bool has_slot_for(const plaza_links *links, const plaza_ip *subnet) {
    uint32_t spare = links->capacity - links->count, unfinished = 0;
    for (uint32_t i = 0; spare <= links->capacity / RESERVED_ONE_IN && i < links->used; i++) {
        const slot *other = &links->slots[i];
        unfinished +=
            other->socket && other->berth.state != PLAZA_BERTH_ADMITTED && IN6_ARE_ADDR_EQUAL(&other->subnet, subnet);
    }
    return spare > 0 && unfinished < PLAZA_FEW_PER_ADDRESS;
}

/* Only browsers send an origin, and only they can be made to act for a page that their user does not trust. */
static bool may_upgrade(plaza_links *links, struct lws *socket) {
    char origin[300] = "?", host[sizeof origin] = "", text[sizeof origin + 64];
    if (lws_hdr_total_length(socket, WSI_TOKEN_ORIGIN) == 0) return true;
    lws_hdr_copy(socket, origin, sizeof origin, WSI_TOKEN_ORIGIN);
    lws_hdr_copy(socket, host, sizeof host, WSI_TOKEN_HOST);
    if (plaza_origin_is_allowed(links->settings->origins, origin, host)) return true;
    /* A proxy may put the server's address in place of the Host that the page has asked for. */
    if (sscanf(links->settings->advertise_websocket, "wss://%299[^/?]", host) == 1) {
        size_t length = strlen(host);
        if (length > 4 && strcmp(host + length - 4, ":443") == 0) host[length - 4] = '\0';
        if (plaza_origin_is_allowed(links->settings->origins, origin, host)) return true;
    }
    snprintf(text, sizeof text, "was sent away: its page at %s is not among the origins", origin);
    plaza_log_client(gate_of(links)->config.logger, PLAZA_LOG_WARN, describe(client_of(links, socket)).host, NULL,
                     text);
    gate_of(links)->refusals++;
    return false;
}

static slot *take_slot(plaza_links *links, struct lws *socket) {
    const plaza_ip client = client_of(links, socket), subnet = plaza_ip_subnet(client);
    if (!has_slot_for(links, &subnet)) return NULL;
    slot *self = links->free_slot ? links->free_slot : &links->slots[links->used++];
    links->free_slot = self->next_free;
    links->count++;
    *self = (slot){{.host = self->host,
                    .state = PLAZA_BERTH_SEALED,
                    .deadline_us = gate_of(links)->config.steady_us() + PLAZA_HELLO_TIMEOUT_US},
                   .socket = socket,
                   .subnet = subnet};
    memcpy(self->host, describe(client).host, sizeof self->host);
    return self;
}

static void free_slot(plaza_links *links, slot *self) {
    if (self->berth.connection) {
        plaza_room_lost(self->berth.room, self->berth.connection, gate_of(links)->config.steady_us());
    }
    plaza_backlog_release(&self->queue.backlog);
    free(self->pieces);
    *self = (slot){.next_free = links->free_slot};
    links->free_slot = self;
    links->count--;
}

static int on_event(struct lws *socket, enum lws_callback_reasons reason, void *user, void *data, size_t size) {
    plaza_links *links = lws_context_user(lws_get_context(socket));
    slot **own = user;
    switch (reason) {
    case LWS_CALLBACK_FILTER_PROTOCOL_CONNECTION: return !may_upgrade(links, socket);
    case LWS_CALLBACK_ESTABLISHED: return (*own = take_slot(links, socket)) ? 0 : -1;
    case LWS_CALLBACK_RECEIVE: return *own ? on_piece(links, *own, data, size) : -1;
    case LWS_CALLBACK_SERVER_WRITEABLE: return *own ? on_writable(links, *own) : -1;
    case LWS_CALLBACK_CLOSED:
        if (!own || !*own) return 0;
        free_slot(links, *own);
        *own = NULL;
        return 0;
    default: return 0;
    }
}

struct lws_protocols plaza_links_protocol(void) {
    /* Each link has a buffer of the first size. Nearly every message fits, and a longer one comes in pieces. */
    return (struct lws_protocols){PLAZA_SUBPROTOCOL, on_event, sizeof(void *), .rx_buffer_size = 512,
                                  .tx_packet_size = 2048};
}

void plaza_links_sweep(plaza_links *links) {
    int64_t now_us = gate_of(links)->config.steady_us();
    if (now_us < links->sweep_us) return;
    links->sweep_us = now_us + SWEEP_US;
    for (uint32_t i = 0; i < links->used; i++) {
        const slot *at = &links->slots[i];
        if (at->socket && !at->berth.connection && now_us >= at->berth.deadline_us) drop(at);
    }
}
