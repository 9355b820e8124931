#include <plaza/websocket.h>

#include <netdb.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include <libwebsockets.h>

#include "client-sdk/transports/dns.h"
#include "protocol/address.h"
#include "protocol/backlog.h"
#include "protocol/messages.h"
#include "sim/base/alloc.h"
#include "sim/base/text.h"

enum {
    MOST_SERVICES = 256,    /* Calls of lws_service in one update: enough to empty the socket after a suspension. */
    CONGESTED_BYTES = 2048, /* With more than this waiting, unreliable messages are dropped. */
    DESCRIPTORS = 16,
};

typedef struct websocket {
    struct lws_context *context;
    struct lws *open, *next; /* The connection, and the one that is being dialled. Either may be NULL. */
    plaza_url first, url;    /* The URL that the transport was opened with, and the one that it dials. */
    plaza_dns_query *query;
    uint32_t dials, services;
    bool is_new, distrusted;
    plaza_backlog inbox, outbox; /* An entry of `inbox` is marked with what `receive` returns for it. */
    uint8_t *pieces;
    uint32_t pieces_size, pieces_capacity;
    char address[sizeof(plaza_address) + 16];
} websocket;

static void abandon(struct lws **connection) {
    if (*connection) lws_set_timeout(*connection, PENDING_TIMEOUT_CLOSE_SEND, LWS_TO_KILL_ASYNC);
    *connection = NULL;
}

static void report_end(websocket *self, const plaza_error *why) {
    abandon(&self->open);
    plaza_backlog_push(&self->inbox, PLAZA_TRANSPORT_CLOSED, why, sizeof *why);
}

/* ---- What libwebsockets reports */

static void on_failure(websocket *self, const char *cause) {
    plaza_error error;
    plaza_error_set(&error, PLAZA_ERR_NETWORK, "no WebSocket could be opened: %.200s",
                    cause ? cause : "no reason was given");
    if (self->distrusted) {
        plaza_error_set(&error, PLAZA_ERR_SERVER_KEY, "the server's certificate is not trusted for this name");
    } else if (cause && strstr(cause, "SSL err")) {
        plaza_error_set(&error, PLAZA_ERR_NETWORK, "the TLS handshake failed; does that port have TLS? (%.200s)",
                        cause);
    }
    plaza_text_clean(error.message);
    self->next = NULL;
    if (!self->open) report_end(self, &error);
}

static void on_established(websocket *self) {
    abandon(&self->open);
    self->open = self->next;
    self->next = NULL;
    self->pieces_size = 0;
    plaza_backlog_release(&self->outbox);
#ifdef TCP_NOTSENT_LOWAT
    setsockopt(lws_get_socket_fd(self->open), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){CONGESTED_BYTES}, sizeof(int));
#endif
    plaza_backlog_push(&self->inbox, PLAZA_TRANSPORT_OPENED, NULL, 0);
    self->is_new = true;
}

static int on_piece(websocket *self, const void *data, size_t size) {
    uint32_t whole = self->pieces_size + (uint32_t)size;
    uint8_t *pieces = whole <= PLAZA_MAX_SERVER_MESSAGE
                          ? plaza_reserve(NULL, self->pieces, &self->pieces_capacity, whole + 1, 1)
                          : NULL;
    if (!pieces) return -1;
    self->pieces = pieces;
    if (size) memcpy(pieces + self->pieces_size, data, size);
    self->pieces_size = lws_is_final_fragment(self->open) ? 0 : whole;
    abandon(&self->next); /* The open connection works, so there was only an outage. */
    return self->pieces_size || plaza_backlog_push(&self->inbox, PLAZA_TRANSPORT_MESSAGE, pieces, whole) ? 0 : -1;
}

static int on_writable(websocket *self) {
    uint8_t space[LWS_PRE + PLAZA_MAX_CLIENT_MESSAGE];
    for (plaza_waiting next; plaza_backlog_pop(&self->outbox, &next);) {
        memcpy(space + LWS_PRE, next.data, next.size);
        if (lws_write(self->open, space + LWS_PRE, next.size, LWS_WRITE_BINARY) < 0) return -1;
        if (plaza_backlog_bytes(&self->outbox) && lws_send_pipe_choked(self->open)) {
            return lws_callback_on_writable(self->open) < 0;
        }
    }
    return 0;
}

static void on_closed(websocket *self) {
    plaza_error error;
    plaza_error_set(&error, PLAZA_ERR_NETWORK, "the connection was closed without a reason");
    self->open = NULL;
    if (!self->next && !self->query) report_end(self, &error);
}

static int on_event(struct lws *connection, enum lws_callback_reasons reason, void *user, void *data, size_t size) {
    (void)user;
    websocket *self = connection ? lws_context_user(lws_get_context(connection)) : NULL;
    if (!self) return 0;
    /* `size` is OpenSSL's verdict, which stands. */
    if (reason == LWS_CALLBACK_OPENSSL_PERFORM_SERVER_CERT_VERIFICATION && !size) self->distrusted = true;
    if (connection == self->next && reason == LWS_CALLBACK_CLIENT_CONNECTION_ERROR) on_failure(self, data);
    if (connection == self->next && reason == LWS_CALLBACK_WSI_DESTROY) on_failure(self, NULL);
    if (connection == self->next && reason == LWS_CALLBACK_CLIENT_ESTABLISHED) on_established(self);
    if (connection != self->open) return 0;
    if (reason == LWS_CALLBACK_CLIENT_CLOSED || reason == LWS_CALLBACK_WSI_DESTROY) on_closed(self);
    if (reason == LWS_CALLBACK_CLIENT_RECEIVE) return on_piece(self, data, size);
    return reason == LWS_CALLBACK_CLIENT_WRITEABLE ? on_writable(self) : 0;
}

/* ---- Dialling. libwebsockets would block on a name, so it gets only numbers. */

/* Each try takes the next of the name's addresses. */
static bool resolve(const char *name, uint32_t turn, plaza_dns_result *found) {
    struct addrinfo *all = NULL;
    if (getaddrinfo(name, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &all) != 0) return false;
    const struct addrinfo *chosen = all;
    for (; turn > 0; turn--) chosen = chosen->ai_next ? chosen->ai_next : all;
    int failure =
        getnameinfo(chosen->ai_addr, chosen->ai_addrlen, found->text, sizeof found->text, NULL, 0, NI_NUMERICHOST);
    freeaddrinfo(all);
    return !failure;
}

static void dial(websocket *self, const char *number) {
    const struct lws_client_connect_info info = {.context = self->context,
                                                 .address = number,
                                                 .port = self->url.address.port,
                                                 .ssl_connection = self->url.secure ? LCCSCF_USE_SSL : 0,
                                                 .path = self->url.path,
                                                 .host = self->url.address.host,
                                                 .protocol = PLAZA_SUBPROTOCOL,
                                                 .alpn = "http/1.1",
                                                 .pwsi = &self->next};
    uint32_t reported = plaza_backlog_bytes(&self->inbox);
    if (!lws_client_connect_via_info(&info) && plaza_backlog_bytes(&self->inbox) == reported) on_failure(self, NULL);
}

static void dial_if_found(websocket *self) {
    plaza_dns_result found;
    plaza_dns_state state = self->query ? plaza_dns_poll(self->query, &found) : PLAZA_DNS_RUNNING;
    if (state == PLAZA_DNS_RUNNING) return;
    plaza_dns_release(self->query);
    self->query = NULL;
    if (state == PLAZA_DNS_FOUND) {
        dial(self, found.text);
    } else {
        on_failure(self, "no address was found for this name");
    }
}

static void redial(void *context, const char *address, uint32_t flags) {
    websocket *self = context;
    plaza_error error;
    abandon(&self->next);
    plaza_dns_release(self->query);
    self->query = NULL;
    if (flags & PLAZA_REDIAL_HANG_UP) {
        abandon(&self->open);
        plaza_backlog_release(&self->inbox);
    }
    self->url = self->first;
    self->distrusted = false;
    if (address && plaza_url_parse(address, &self->url, &error) != PLAZA_OK) {
        report_end(self, &error);
        return;
    }
    snprintf(self->address, sizeof self->address, strchr(self->url.address.host, ':') ? "[%s]:%u" : "%s:%u",
             self->url.address.host, self->url.address.port);
    self->query = plaza_dns_start(self->url.address.host, resolve, self->dials++);
}

/* ---- The transport */

static int32_t receive_next(void *context, const uint8_t **data, uint32_t *size, plaza_error *error) {
    websocket *self = context;
    if (plaza_backlog_bytes(&self->inbox) == 0 && self->services++ < MOST_SERVICES) {
        dial_if_found(self);
        lws_service(self->context, -1); /* With -1 it does not wait. */
    }
    plaza_waiting next;
    if (!plaza_backlog_pop(&self->inbox, &next)) {
        self->services = 0;
        return PLAZA_TRANSPORT_IDLE;
    }
    if (next.mark == PLAZA_TRANSPORT_CLOSED && error) memcpy(error, next.data, sizeof *error);
    if (next.mark == PLAZA_TRANSPORT_OPENED) self->is_new = false;
    *data = next.data;
    *size = next.size;
    return (int32_t)next.mark;
}

/* Until the client has heard of a new connection, what it sends is meant for the old one. */
static void send_message(void *context, uint32_t channel, const uint8_t *data, uint32_t size) {
    websocket *self = context;
    bool congested = plaza_backlog_bytes(&self->outbox) > CONGESTED_BYTES;
    if (!self->open || self->is_new || (channel == PLAZA_CHANNEL_UNRELIABLE && congested)) return;
    if (size <= PLAZA_MAX_CLIENT_MESSAGE && plaza_backlog_push(&self->outbox, 0, data, size)) return;
    plaza_error error;
    (void)PLAZA_OUT_OF_MEMORY(&error);
    report_end(self, &error);
}

static void flush(void *context) {
    websocket *self = context;
    if (!self->open) return;
    lws_callback_on_writable(self->open);
    lws_service(self->context, -1);
}

static void close_transport(void *context) {
    websocket *self = context;
    self->open = self->next = NULL;
    if (self->context) lws_context_destroy(self->context);
    plaza_dns_release(self->query);
    plaza_backlog_release(&self->inbox);
    plaza_backlog_release(&self->outbox);
    plaza_free(NULL, self->pieces);
    plaza_free(NULL, self);
}

static const struct lws_context_creation_info usual_context = {.port = CONTEXT_PORT_NO_LISTEN,
                                                               .options = LWS_SERVER_OPTION_EXPLICIT_VHOSTS,
                                                               .fd_limit_per_thread = DESCRIPTORS,
                                                               .gid = -1,
                                                               .uid = -1};

/* Each context that sets up OpenSSL replaces two global indices, which fails the handshakes of all the others and leaks
 * their certificates. So OpenSSL is set up once, by a context that has no other use. */
static void start_library(void) {
    struct lws_context_creation_info info = usual_context;
    info.options |= LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT;
    lws_set_log_level(0, NULL);
    lws_context_destroy(lws_create_context(&info));
}

static plaza_status prepare(websocket *self, const char *url, const char *authorities, plaza_error *error) {
    static const struct lws_protocols protocols[] = {{PLAZA_SUBPROTOCOL, on_event, .rx_buffer_size = 4096}, {0}};
    plaza_status status = plaza_url_parse(url, &self->first, error);
    if (status != PLAZA_OK) return status;
    if (authorities && access(authorities, R_OK) != 0) {
        return PLAZA_FAIL(error, PLAZA_ERR_FILE, "%s cannot be read", authorities);
    }
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_library);
    struct lws_context_creation_info info = usual_context;
    info.protocols = protocols;
    info.client_ssl_ca_filepath = authorities;
    info.user = self;
    self->context = lws_create_context(&info);
    if (self->first.secure) info.options |= LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT; /* For a vhost, it only means TLS. */
    if (authorities) info.options |= LWS_SERVER_OPTION_DISABLE_OS_CA_CERTS;
    if (!self->context || !lws_create_vhost(self->context, &info)) {
        return PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "libwebsockets cannot start");
    }
    redial(self, NULL, 0);
    return self->query ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(error);
}

plaza_status plaza_websocket_open(const char *url, const char *authorities, plaza_transport *transport, uint32_t size,
                                  plaza_error *error) {
    websocket *self = plaza_alloc(NULL, 1, sizeof *self);
    if (!self) return PLAZA_OUT_OF_MEMORY(error);
    plaza_status status = prepare(self, url ? url : "", authorities, error);
    if (status != PLAZA_OK) {
        close_transport(self);
        return status;
    }
    const plaza_transport whole = {size,  0, self, self->address, receive_next, send_message, flush, close_transport,
                                   redial};
    plaza_copy_struct(transport, size, &whole, sizeof whole);
    return PLAZA_OK;
}
