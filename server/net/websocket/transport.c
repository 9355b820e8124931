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

enum {
    PATIENCE_S = 5,
    ACCEPTS_IN_RATIONS = 8,
    OTHER_SOCKETS = 256,      /* That fetch files, or have yet to upgrade. */
    OTHER_DESCRIPTORS = 1024, /* Their files, and the rest of the server's. */
    UNSENT_BYTES = 2048,      /* In the kernel. Any more wait where a newer snapshot can replace them. */
    TLS_COST = 16,            /* In key exchanges of the porch's: a handshake takes OpenSSL 3.0 about 3 ms. */
};

/* Of what a park's page needs, beyond those that libwebsockets knows. It serves no file of an unknown type. */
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

struct plaza_sockets {
    plaza_links links; /* First, for the context's `user`. */
    const plaza_settings *settings;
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
    uint32_t count; /* That libwebsockets has. */
    char url[sizeof(plaza_endpoint_text)];
};

static void finish_arrival(struct lws *socket) {
    plaza_accept_queue_finish(lws_get_opaque_user_data(socket));
    lws_set_opaque_user_data(socket, NULL);
}

/* It has every socket until that is upgraded. */
static int on_http(struct lws *socket, enum lws_callback_reasons reason, void *user, void *data, size_t size) {
    plaza_sockets *self = lws_context_user(lws_get_context(socket));
    if (reason == LWS_CALLBACK_OPENSSL_LOAD_EXTRA_SERVER_VERIFY_CERTS) { /* The one call that gives the SSL_CTX. */
        plaza_certificate_serve(&self->certificate, user);
    }
    if (reason == LWS_CALLBACK_WSI_CREATE) self->count++;
    if (reason == LWS_CALLBACK_WSI_DESTROY && self->count) self->count--;
    if (reason == LWS_CALLBACK_WSI_DESTROY || reason == LWS_CALLBACK_HTTP_CONFIRM_UPGRADE) finish_arrival(socket);
    if (reason == LWS_CALLBACK_FILTER_PROTOCOL_CONNECTION) return -1; /* It has not named the subprotocol. */
    return lws_callback_http_dummy(socket, reason, user, data, size);
}

static void adopt(void *context, plaza_accept_queue_entry caller) {
    const plaza_sockets *self = context;
    setsockopt(caller.socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(caller.socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){UNSENT_BYTES}, sizeof(int));
    struct lws *socket = lws_adopt_socket_vhost(self->vhost, caller.socket); /* It closes one that it cannot take. */
    if (socket) {
        lws_set_opaque_user_data(socket, caller.unfinished);
    } else {
        plaza_accept_queue_finish(caller.unfinished);
    }
}

static void accept_some(plaza_sockets *self) {
    const plaza_gate_config *config = &self->links.service->gate.config;
    uint32_t ration = config->handshakes_per_tick;
    int64_t now_us = config->steady_us();
    for (uint32_t i = 0; i < ACCEPTS_IN_RATIONS * ration; i++) {
        plaza_endpoint from;
        int socket = accept4(self->listener, &from.any, &(socklen_t){sizeof from}, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (socket < 0) break;
        plaza_accept_queue_join(&self->queue, socket, plaza_ip_of(&from.any), self->count, now_us);
    }
    if (*self->settings->tls_cert) ration = (ration + TLS_COST - 1) / TLS_COST;
    plaza_accept_queue_advance(&self->queue, ration, now_us, adopt, self);
}

static void flush(void *context) {
    uv_run(&((plaza_sockets *)context)->loop, UV_RUN_NOWAIT);
}

static void receive(void *context) {
    accept_some(context);
    plaza_links_sweep(context);
    flush(context);
}

static uint32_t count_links(const void *context) {
    return ((const plaza_links *)context)->count;
}

/* ---- Opening */

/* libwebsockets makes its tables as large as the limit, so that is no higher than it must be. Returns how many
 * sockets fit. */
static uint32_t fit_descriptor_limit(const plaza_sockets *self) {
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    rlim_t wanted = (rlim_t)self->links.capacity + OTHER_SOCKETS + OTHER_DESCRIPTORS;
    limit.rlim_cur = PLAZA_MIN(wanted, limit.rlim_max);
    setrlimit(RLIMIT_NOFILE, &limit);
    if (limit.rlim_cur == wanted) return self->links.capacity + OTHER_SOCKETS;
    uint32_t most = (uint32_t)(limit.rlim_cur - PLAZA_MIN(OTHER_DESCRIPTORS, limit.rlim_cur / 2));
    plaza_log(self->links.service->gate.config.logger, PLAZA_LOG_WARN,
              "there are descriptors for only %u WebSocket clients; raise the hard limit to %llu", most,
              (unsigned long long)wanted);
    return most;
}

static plaza_status listen_on(plaza_sockets *self, plaza_endpoint endpoint, plaza_error *error) {
    int number = self->listener = socket(endpoint.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    setsockopt(number, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (endpoint.any.sa_family == AF_INET6) setsockopt(number, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    if (number < 0 || bind(number, &endpoint.any, sizeof endpoint) != 0 || listen(number, SOMAXCONN) != 0 ||
        getsockname(number, &endpoint.any, &(socklen_t){sizeof endpoint}) != 0) {
        int cause = errno;
        return PLAZA_FAIL(error, cause == EADDRINUSE ? PLAZA_ERR_ADDRESS_IN_USE : PLAZA_ERR_NETWORK,
                          "websocket_listen: cannot listen on %s: %s", plaza_describe_endpoint(&endpoint).whole,
                          strerror(cause));
    }
    snprintf(self->url, sizeof self->url, "%s://%s", *self->settings->tls_cert ? "wss" : "ws",
             plaza_describe_endpoint(&endpoint).whole);
    return PLAZA_OK;
}

static plaza_status start(plaza_sockets *self, plaza_error *error) {
    const plaza_settings *settings = self->settings;
    bool secure = *settings->tls_cert;
    plaza_status status = secure ? plaza_certificate_load(&self->certificate, settings, error) : PLAZA_OK;
    if (status != PLAZA_OK) return status;
    for (size_t i = 0; i < PLAZA_COUNT(file_types); i++) {
        self->types[i] = (struct lws_protocol_vhost_options){i ? &self->types[i - 1] : NULL, NULL, file_types[i][0],
                                                             file_types[i][1]};
    }
    self->protocols[0] = (struct lws_protocols){.name = "http", .callback = on_http};
    self->protocols[1] = plaza_links_protocol();
    self->mount = (struct lws_http_mount){.mountpoint = "/",
                                          .mountpoint_len = 1,
                                          .origin = settings->web_root,
                                          .def = "index.html",
                                          .extra_mimetypes = &self->types[PLAZA_COUNT(file_types) - 1],
                                          .origin_protocol = LWSMPRO_FILE};
    const struct lws_context_creation_info info = {
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = self->protocols,
        .mounts = *settings->web_root ? &self->mount : NULL,
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                   LWS_SERVER_OPTION_UV_NO_SIGSEGV_SIGFPE_SPIN | (secure ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0),
        .ssl_cert_filepath = secure ? settings->tls_cert : NULL,
        .ssl_private_key_filepath = secure ? settings->tls_key : NULL,
        .alpn = "http/1.1",
        .foreign_loops = (void *[]){&self->loop},
        .max_http_header_data = PLAZA_MAX_HEADERS, /* A page's cookies come along. */
        .timeout_secs = PATIENCE_S,
        .timeout_secs_ah_idle = PATIENCE_S,
        .gid = -1,
        .uid = -1,
        .user = self,
        .pcontext = &self->context};
    lws_set_log_level(0, NULL); /* Its lines would quote requests, in another format and without a limit. */
    self->has_loop = uv_loop_init(&self->loop) == 0;
    self->context = self->has_loop ? lws_create_context(&info) : NULL;
    if (!self->context) {
        return PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "libwebsockets cannot start; it needs its libuv plugin");
    }
    self->vhost = lws_create_vhost(self->context, &info);
    return self->vhost ? PLAZA_OK : PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "libwebsockets cannot start to serve");
}

plaza_status plaza_sockets_open(plaza_service *service, const plaza_settings *settings, const plaza_endpoint *endpoint,
                                plaza_sockets **out, plaza_error *error) {
    plaza_sockets *self = *out = calloc(1, sizeof *self);
    if (!self) return PLAZA_OUT_OF_MEMORY(error);
    self->settings = settings;
    self->listener = -1;
    if (!plaza_links_init(&self->links, service, settings)) return PLAZA_OUT_OF_MEMORY(error);
    if (!plaza_accept_queue_init(&self->queue, fit_descriptor_limit(self), &self->links.proxies)) {
        return PLAZA_OUT_OF_MEMORY(error);
    }
    plaza_status status = listen_on(self, *endpoint, error);
    if (status == PLAZA_OK) status = start(self, error);
    if (status == PLAZA_OK) {
        service->gate.streams =
            (plaza_streams){self, plaza_links_send, plaza_links_hang_up, receive, flush, count_links};
    }
    return status;
}

/* On a loop that is not its own, libwebsockets needs one call to close its handles and another to free itself. */
void plaza_sockets_close(plaza_sockets *sockets) {
    if (!sockets) return;
    if (sockets->context) lws_context_destroy(sockets->context);
    if (sockets->has_loop) uv_run(&sockets->loop, UV_RUN_DEFAULT);
    if (sockets->context) lws_context_destroy(sockets->context);
    if (sockets->has_loop) uv_loop_close(&sockets->loop);
    if (sockets->listener >= 0) close(sockets->listener);
    sockets->links.service->gate.streams = (plaza_streams){0};
    plaza_certificate_release(&sockets->certificate);
    plaza_accept_queue_release(&sockets->queue);
    plaza_links_release(&sockets->links);
    free(sockets);
}

const char *plaza_sockets_url(const plaza_sockets *sockets) {
    return sockets->url;
}

void plaza_sockets_reload(plaza_sockets *sockets) {
    const plaza_logger *logger = sockets->links.service->gate.config.logger;
    plaza_error error;
    if (!*sockets->settings->tls_cert) return;
    if (plaza_certificate_load(&sockets->certificate, sockets->settings, &error) == PLAZA_OK) {
        plaza_log(logger, PLAZA_LOG_INFO, "reloaded the certificate, which expires on %s", sockets->certificate.expiry);
    } else {
        plaza_log(logger, PLAZA_LOG_ERROR, "keeping the certificate that expires on %s: %s",
                  sockets->certificate.expiry, error.message);
    }
}
