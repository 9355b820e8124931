#include "server/net/websocket/transport.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include <uv.h>

#include "server/net/websocket/accept_queue.h"
#include "server/net/websocket/certificate.h"
#include "server/net/websocket/connections.h"
#include "sim/base/alloc.h"
#include "sim/base/vec.h"

enum {
    TIMEOUT_S = 5,
    ACCEPTS_PER_HANDSHAKE = 8,
    OTHER_SOCKETS = 256,      /* Sockets that fetch files, or have yet to upgrade. */
    OTHER_DESCRIPTORS = 1024, /* The files being served, and the rest of the server. */
    UNSENT_BYTES = 2048,      /* In the kernel. The rest waits in the send queue, where snapshots can be replaced. */
    TLS_COST = 16,            /* In Noise key exchanges: a TLS handshake takes OpenSSL 3.0 about 3 ms. */
};

/* The file types that a park's page needs, beyond those that libwebsockets knows. It serves no unknown type. */
static const char *const file_types[][2] = {
    {".wasm", "application/wasm"}, {".mjs", "text/javascript"},
    {".map", "application/json"},  {".webmanifest", "application/manifest+json"},
    {".glb", "model/gltf-binary"}, {".vrm", "model/gltf-binary"},
    {".gltf", "model/gltf+json"},  {".bin", "application/octet-stream"},
    {".ktx2", "image/ktx2"},       {".webp", "image/webp"},
    {".avif", "image/avif"},       {".jpeg", "image/jpeg"},
    {".woff2", "font/woff2"},      {".mp3", "audio/mpeg"},
    {".ogg", "audio/ogg"},         {".wav", "audio/wav"},
    {".mp4", "video/mp4"},         {".webm", "video/webm"}};

typedef struct websocket_transport {
    plaza_websocket_base base;
    const plaza_websocket_config *config;
    uv_loop_t loop;
    bool has_loop;
    struct lws_protocols protocols[3];
    struct lws_http_mount mount;
    struct lws_protocol_vhost_options types[PLAZA_COUNT(file_types)];
    plaza_certificate certificate;
    struct lws_context *context;
    struct lws_vhost *vhost;
    int listener;
    plaza_accept_queue queue;
    uint32_t count; /* Of the sockets that libwebsockets has adopted. */
} websocket_transport;

static void leave_accept_queue(struct lws *socket) {
    plaza_accept_queue_finish(lws_get_opaque_user_data(socket));
    lws_set_opaque_user_data(socket, NULL);
}

/* Handles every socket until the socket is upgraded. */
static int on_http(struct lws *socket, enum lws_callback_reasons reason, void *user, void *data, size_t size) {
    websocket_transport *self = lws_context_user(lws_get_context(socket));
    if (reason == LWS_CALLBACK_OPENSSL_LOAD_EXTRA_SERVER_VERIFY_CERTS) { /* The one call that gives the SSL_CTX. */
        plaza_certificate_serve(&self->certificate, user);
    }
    if (reason == LWS_CALLBACK_WSI_CREATE) self->count++;
    if (reason == LWS_CALLBACK_WSI_DESTROY && self->count) self->count--;
    if (reason == LWS_CALLBACK_WSI_DESTROY || reason == LWS_CALLBACK_HTTP_CONFIRM_UPGRADE) leave_accept_queue(socket);
    if (reason == LWS_CALLBACK_FILTER_PROTOCOL_CONNECTION) return -1; /* The subprotocol is missing. */
    return lws_callback_http_dummy(socket, reason, user, data, size);
}

static void adopt(void *context, plaza_accept_queue_entry entry) {
    const websocket_transport *self = context;
    setsockopt(entry.socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(entry.socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){UNSENT_BYTES}, sizeof(int));
    struct lws *socket = lws_adopt_socket_vhost(self->vhost, entry.socket); /* On failure it closes the socket. */
    if (socket) {
        lws_set_opaque_user_data(socket, entry.unsettled);
    } else {
        plaza_accept_queue_finish(entry.unsettled);
    }
}

static void accept_some(plaza_server_transport *transport) {
    websocket_transport *self = (websocket_transport *)transport;
    uint32_t most = transport->net->limits.handshakes_per_tick;
    for (uint32_t i = 0; i < ACCEPTS_PER_HANDSHAKE * most; i++) {
        plaza_endpoint from = {0};
        int socket = accept4(self->listener, &from.any, &(socklen_t){sizeof from}, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (socket < 0) break;
        plaza_accept_queue_add(&self->queue, socket, plaza_ip_of(&from), self->count, transport->net->now_us);
    }
    if (*self->config->tls_cert) most = (most + TLS_COST - 1) / TLS_COST;
    plaza_accept_queue_advance(&self->queue, most, transport->net->now_us, adopt, self);
}

/* The loop both reads and writes. What it reads during the flush waits in the net's events for the next tick. */
static void run_loop(plaza_server_transport *transport) {
    websocket_transport *self = (websocket_transport *)transport;
    transport->net->now_us = transport->net->runtime->steady_us();
    if (self->base.has_paused) {
        lws_rx_flow_allow_all_protocol(self->context, lws_vhost_name_to_protocol(self->vhost, self->protocols[1].name));
    }
    self->base.has_paused = self->base.awaits_writes = false;
    uv_run(&self->loop, UV_RUN_NOWAIT);
}

static void flush(plaza_server_transport *transport) {
    if (((websocket_transport *)transport)->base.awaits_writes) run_loop(transport);
}

/* ---- Opening */

/* libwebsockets sizes its tables by the descriptor limit, so that is kept low. Returns how many sockets fit. */
static uint32_t fit_descriptor_limit(const plaza_net *net) {
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    rlim_t wanted = (rlim_t)net->limits.capacity + OTHER_SOCKETS + OTHER_DESCRIPTORS;
    limit.rlim_cur = PLAZA_MIN(wanted, limit.rlim_max);
    setrlimit(RLIMIT_NOFILE, &limit);
    if (limit.rlim_cur == wanted) return net->limits.capacity + OTHER_SOCKETS;
    uint32_t most = (uint32_t)(limit.rlim_cur - PLAZA_MIN(OTHER_DESCRIPTORS, limit.rlim_cur / 2));
    plaza_log(&net->runtime->logger, PLAZA_LOG_WARN,
              "there are descriptors for only %u WebSocket clients; raise the hard limit to %llu", most,
              (unsigned long long)wanted);
    return most;
}

static plaza_status start(websocket_transport *self, plaza_error *error) {
    const plaza_websocket_config *config = self->config;
    bool secure = *config->tls_cert;
    plaza_status status =
        secure ? plaza_certificate_load(&self->certificate, config->tls_cert, config->tls_key, error) : PLAZA_OK;
    if (status != PLAZA_OK) return status;
    for (size_t i = 0; i < PLAZA_COUNT(file_types); i++) {
        const struct lws_protocol_vhost_options *previous = i ? &self->types[i - 1] : NULL;
        self->types[i] = (struct lws_protocol_vhost_options){previous, NULL, file_types[i][0], file_types[i][1]};
    }
    self->protocols[0] = (struct lws_protocols){.name = "http", .callback = on_http};
    self->protocols[1] = plaza_websocket_protocol();
    self->mount = (struct lws_http_mount){.mountpoint = "/",
                                          .mountpoint_len = 1,
                                          .origin = config->web_root,
                                          .def = "index.html",
                                          .extra_mimetypes = &self->types[PLAZA_COUNT(file_types) - 1],
                                          .origin_protocol = LWSMPRO_FILE};
    const struct lws_context_creation_info info = {
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = self->protocols,
        .mounts = *config->web_root ? &self->mount : NULL,
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                   LWS_SERVER_OPTION_UV_NO_SIGSEGV_SIGFPE_SPIN | (secure ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0),
        .ssl_cert_filepath = secure ? config->tls_cert : NULL,
        .ssl_private_key_filepath = secure ? config->tls_key : NULL,
        .alpn = "http/1.1",
        .foreign_loops = (void *[]){&self->loop},
        .max_http_header_data = PLAZA_MAX_HEADERS, /* A page's cookies come along. */
        .timeout_secs = TIMEOUT_S,
        .timeout_secs_ah_idle = TIMEOUT_S,
        .gid = -1,
        .uid = -1,
        .user = self,
        .pcontext = &self->context};
    lws_set_log_level(0, NULL); /* Its log would quote requests, in another format and without a rate limit. */
    self->has_loop = uv_loop_init(&self->loop) == 0;
    self->context = self->has_loop ? lws_create_context(&info) : NULL;
    if (!self->context) {
        return PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "libwebsockets cannot start; it needs its libuv plugin");
    }
    self->vhost = lws_create_vhost(self->context, &info);
    return self->vhost ? PLAZA_OK : PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "libwebsockets cannot start to serve");
}

/* On a loop that is not its own, libwebsockets needs one call to close its handles and another to free itself. */
static void destroy(plaza_server_transport *transport) {
    websocket_transport *self = (websocket_transport *)transport;
    if (self->context) lws_context_destroy(self->context);
    if (self->has_loop) uv_run(&self->loop, UV_RUN_DEFAULT);
    if (self->context) lws_context_destroy(self->context);
    if (self->has_loop) uv_loop_close(&self->loop);
    if (self->listener >= 0) close(self->listener);
    plaza_certificate_release(&self->certificate);
    plaza_accept_queue_release(&self->queue);
    free(self);
}

plaza_status plaza_websocket_transport_open(plaza_net *net, const plaza_websocket_config *config,
                                            plaza_endpoint address, plaza_error *error) {
    static const plaza_transport_ops ops = {
        run_loop,          flush, accept_some, plaza_websocket_send, plaza_websocket_close, plaza_websocket_abort,
        .destroy = destroy};
    websocket_transport *self = calloc(1, sizeof *self);
    if (!self) return PLAZA_OUT_OF_MEMORY(error);
    self->base =
        (plaza_websocket_base){{&ops, PLAZA_WEBSOCKET, .net = net}, config->origins, .advertise = config->advertise};
    plaza_server_transport *transport = net->transports[PLAZA_WEBSOCKET] = &self->base.transport;
    self->config = config;
    plaza_proxies_parse(config->trusted_proxies, &self->base.proxies, NULL);
    plaza_status status = plaza_listen_tcp(&address, SOMAXCONN, &self->listener, error);
    if (status != PLAZA_OK) {
        plaza_error_prefix(error, "websocket_listen");
        return status;
    }
    snprintf(transport->address, sizeof transport->address, "%s://%s", *config->tls_cert ? "wss" : "ws",
             plaza_describe_endpoint(&address).whole);
    bool has_queue =
        plaza_accept_queue_init(&self->queue, fit_descriptor_limit(net), &self->base.proxies, &net->limits);
    return has_queue ? start(self, error) : PLAZA_OUT_OF_MEMORY(error);
}

void plaza_websocket_transport_reload(plaza_server_transport *transport) {
    websocket_transport *self = (websocket_transport *)transport;
    const plaza_logger *logger = &transport->net->runtime->logger;
    const char *expiry = self->certificate.expiry;
    plaza_error error;
    if (!*self->config->tls_cert) return;
    if (plaza_certificate_load(&self->certificate, self->config->tls_cert, self->config->tls_key, &error) == PLAZA_OK) {
        plaza_log(logger, PLAZA_LOG_INFO, "reloaded the certificate, which expires on %s", expiry);
    } else {
        plaza_log(logger, PLAZA_LOG_ERROR, "keeping the certificate that expires on %s: %s", expiry, error.message);
    }
}
