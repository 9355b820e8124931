#include "server/admin/http.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <libwebsockets.h>

#include "server/admin/routes.h"
#include "server/base/ticker.h"

enum { MAX_BODY = 32768, MAX_CONNECTIONS = 128, TIMEOUT_S = 5, ACCEPTS_AT_ONCE = 16, PAUSE_MS = 100, CHUNK = 16384 };
enum { STORE_TIMEOUT_S = 10 };

/* One request and its response. libwebsockets zeroes it for each connection. */
typedef struct request_state {
    const char *method;
    char path[128], authorization[320], account[PLAZA_MAX_ACCOUNT + 2], cursor[16], room[32];
    size_t body_size;
    char body[MAX_BODY];
    bool answered;
    plaza_http_response response;
    int64_t deadline_us; /* For the response's promise. */
    size_t written;
} request_state;

/* The operator's page holds an admin token and shows names that strangers chose. It may load only its own files, and
 * cannot turn a text into markup. */
static const char content_policy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

static int send_headers(struct lws *connection, request_state *self, plaza_http_response response) {
    uint8_t space[LWS_PRE + 1024], *start = space + LWS_PRE, *at = start, *end = space + sizeof space;
    self->answered = true;
    self->response = response;
    if (!response.body) return -1;
    if (lws_add_http_common_headers(connection, response.status, response.type, response.size, &at, end)) return -1;
    const char *const headers[][2] = {{"connection:", "close"},
                                      {"cache-control:", "no-store"},
                                      {"x-content-type-options:", "nosniff"},
                                      {"content-security-policy:", content_policy},
                                      {"allow:", response.allow},
                                      {"www-authenticate:", response.status == 401 ? "Bearer" : NULL}};
    for (size_t i = 0; i < PLAZA_COUNT(headers); i++) {
        const uint8_t *name = (const uint8_t *)headers[i][0], *value = (const uint8_t *)headers[i][1];
        if (!value) continue;
        if (lws_add_http_header_by_name(connection, name, value, (int)strlen(headers[i][1]), &at, end)) return -1;
    }
    if (lws_finalize_write_http_header(connection, start, &at, end)) return -1;
    if (strcmp(self->method, "HEAD") == 0) self->response.size = 0;
    lws_set_timeout(connection, PENDING_TIMEOUT_HTTP_CONTENT, TIMEOUT_S);
    lws_callback_on_writable(connection);
    return 0;
}

static plaza_http *http_of(struct lws *connection) {
    return lws_context_user(lws_get_context(connection));
}

static int answer(struct lws *connection, request_state *self) {
    plaza_http *http = http_of(connection);
    char from[64] = "";
    lws_get_peer_simple(connection, from, sizeof from);
    const plaza_http_request request = {self->method,    self->path,   self->authorization,
                                        self->account,   self->cursor, self->body,
                                        self->body_size, from,         self->room};
    self->response = plaza_route(http->fleet, &request);
    if (!self->response.promise) return send_headers(connection, self, self->response);
    self->answered = true;
    self->deadline_us = plaza_now_us() + STORE_TIMEOUT_S * INT64_C(1000000);
    lws_set_timeout(connection, PENDING_TIMEOUT_HTTP_CONTENT, STORE_TIMEOUT_S + TIMEOUT_S);
    http->waiting++;
    return 0;
}

static void read_query(struct lws *connection, request_state *self) {
    char pair[1024];
    for (int i = 0; lws_hdr_copy_fragment(connection, pair, sizeof pair, WSI_TOKEN_HTTP_URI_ARGS, i) > 0; i++) {
        if (strncmp(pair, "account=", 8) == 0) lws_strncpy(self->account, pair + 8, sizeof self->account);
        if (strncmp(pair, "room=", 5) == 0) lws_strncpy(self->room, pair + 5, sizeof self->room);
        if (strncmp(pair, "cursor=", 7) == 0) lws_strncpy(self->cursor, pair + 7, sizeof self->cursor);
    }
}

static int send_continue(struct lws *connection) {
    static const char interim[] = "HTTP/1.1 100 Continue\r\n\r\n";
    uint8_t space[LWS_PRE + sizeof interim];
    if (lws_hdr_total_length(connection, WSI_TOKEN_HTTP_EXPECT) == 0) return 0;
    memcpy(space + LWS_PRE, interim, sizeof interim);
    return lws_write(connection, space + LWS_PRE, sizeof interim - 1, LWS_WRITE_HTTP) < 0 ? -1 : 0;
}

static int on_request(struct lws *connection, request_state *self, const char *path) {
    if (self->method) return -1; /* Each response says that the connection ends with it. */
    self->method = "another method";
    if (lws_hdr_total_length(connection, WSI_TOKEN_GET_URI)) self->method = "GET";
    if (lws_hdr_total_length(connection, WSI_TOKEN_HEAD_URI)) self->method = "HEAD";
    if (lws_hdr_total_length(connection, WSI_TOKEN_POST_URI)) self->method = "POST";
    lws_strncpy(self->path, path, sizeof self->path);
    lws_hdr_copy(connection, self->authorization, sizeof self->authorization, WSI_TOKEN_HTTP_AUTHORIZATION);
    read_query(connection, self);
    char length[24] = "";
    lws_hdr_copy(connection, length, sizeof length, WSI_TOKEN_HTTP_CONTENT_LENGTH);
    unsigned long long size = strtoull(length, NULL, 10);
    bool awaits_body = size > 0 && strcmp(self->method, "POST") == 0;
    if (size <= MAX_BODY) return awaits_body ? send_continue(connection) : answer(connection, self);
    plaza_error error;
    plaza_error_set(&error, PLAZA_ERR_LIMIT, "a body may have at most %d bytes", MAX_BODY);
    return send_headers(connection, self, plaza_http_refusal(413, &error));
}

static int await_promise(struct lws *connection, request_state *self) {
    plaza_http_response_advance(&self->response, plaza_now_us() >= self->deadline_us);
    if (self->response.promise) return 0;
    http_of(connection)->waiting--;
    return send_headers(connection, self, self->response);
}

static int on_writable(struct lws *connection, request_state *self) {
    if (self->response.promise) return await_promise(connection, self);
    size_t size = PLAZA_MIN(self->response.size - self->written, CHUNK);
    if (!self->answered) return 0;
    if (size == 0) return -1; /* Closes the connection, once all has been sent. */
    uint8_t space[LWS_PRE + CHUNK];
    memcpy(space + LWS_PRE, self->response.body + self->written, size);
    self->written += size;
    if (lws_write(connection, space + LWS_PRE, size, LWS_WRITE_HTTP) < 0) return -1;
    lws_callback_on_writable(connection);
    return 0;
}

static int on_event(struct lws *connection, enum lws_callback_reasons reason, void *user, void *data, size_t size) {
    request_state *self = user;
    /* An offer to upgrade is for the server to ignore, but libwebsockets only lets it be taken or refused. With the
     * protocol's name blanked, it goes on in HTTP/1.1. */
    if (reason == LWS_CALLBACK_HTTP_CONFIRM_UPGRADE) *(char *)data = '\0';
    if (!self) return 0;
    switch (reason) {
    case LWS_CALLBACK_HTTP: return on_request(connection, self, data);
    case LWS_CALLBACK_HTTP_BODY:
        size = PLAZA_MIN(size, sizeof self->body - self->body_size);
        memcpy(self->body + self->body_size, data, size);
        self->body_size += size;
        return 0;
    case LWS_CALLBACK_HTTP_BODY_COMPLETION: return self->answered || !self->method ? 0 : answer(connection, self);
    case LWS_CALLBACK_HTTP_WRITEABLE: return on_writable(connection, self);
    case LWS_CALLBACK_HTTP_DROP_PROTOCOL:
    case LWS_CALLBACK_CLOSED_HTTP:
        http_of(connection)->waiting -= self->response.promise != NULL;
        json_decref(self->response.promise);
        free(self->response.body);
        self->response = (plaza_http_response){0};
        self->written = 0;
        return 0;
    default: return 0;
    }
}

/* ---- Listening. libwebsockets' own listener would share a port that is taken, and not say why it fails. */

static void on_acceptable(uv_poll_t *poll, int status, int events);

static void on_pause_over(uv_timer_t *timer) {
    uv_poll_start(&((plaza_http *)timer->data)->poll, UV_READABLE, on_acceptable);
}

static void on_acceptable(uv_poll_t *poll, int status, int events) {
    (void)status;
    (void)events;
    plaza_http *http = poll->data;
    for (int i = 0; i < ACCEPTS_AT_ONCE; i++) {
        int socket = accept4(http->socket, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (socket < 0 && errno == EAGAIN) return;
        if (socket < 0 || !lws_adopt_socket_vhost(http->vhost, socket)) {
            break; /* This closes a socket that it refuses. */
        }
    }
    /* Descriptors have run out, or callers are flooding in. Neither may keep the loop busy. */
    uv_poll_stop(poll);
    uv_timer_start(&http->pause, on_pause_over, PAUSE_MS, 0);
}

plaza_status plaza_http_start(plaza_http *http, uv_loop_t *loop, plaza_fleet *fleet, plaza_endpoint address,
                              plaza_error *error) {
    static const struct lws_protocols protocols[] = {
        {.name = "http", .callback = on_event, .per_session_data_size = sizeof(request_state)}, {0}};
    *http = (plaza_http){.fleet = fleet, .address = address};
    plaza_status status = plaza_listen_tcp(&http->address, MAX_CONNECTIONS, &http->socket, error);
    if (status != PLAZA_OK) return status;
    lws_set_log_level(0, NULL); /* Its own log would quote requests, in another format and without a limit. */
    const uint64_t options =
        LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS | LWS_SERVER_OPTION_UV_NO_SIGSEGV_SIGFPE_SPIN;
    const struct lws_context_creation_info info = {.port = CONTEXT_PORT_NO_LISTEN_SERVER,
                                                   .protocols = protocols,
                                                   .options = options,
                                                   .foreign_loops = (void *[]){loop},
                                                   .fd_limit_per_thread = MAX_CONNECTIONS,
                                                   .timeout_secs = TIMEOUT_S,
                                                   .timeout_secs_ah_idle = TIMEOUT_S,
                                                   .gid = -1,
                                                   .uid = -1,
                                                   .user = http,
                                                   .pcontext = &http->context};
    http->context = lws_create_context(&info);
    http->vhost = http->context ? lws_create_vhost(http->context, &info) : NULL;
    if (!http->vhost) {
        return PLAZA_FAIL(
            error, PLAZA_ERR_NETWORK,
            "libwebsockets cannot start; it needs its libuv plugin, which Debian has in libwebsockets-evlib-uv");
    }
    uv_poll_init(loop, &http->poll, http->socket);
    uv_timer_init(loop, &http->pause);
    http->poll.data = http->pause.data = http;
    on_pause_over(&http->pause);
    return PLAZA_OK;
}

void plaza_http_advance(const plaza_http *http) {
    if (!http->waiting || !http->vhost) return;
    lws_callback_on_writable_all_protocol_vhost(http->vhost, lws_vhost_name_to_protocol(http->vhost, "http"));
}

void plaza_http_stop(plaza_http *http) {
    if (http->vhost) {
        uv_close((uv_handle_t *)&http->poll, NULL);
        uv_close((uv_handle_t *)&http->pause, NULL);
    }
    http->vhost = NULL;
    if (http->context) lws_context_destroy(http->context);
}

/* On a loop that is not its own, libwebsockets needs one call to close its handles and another to free itself. */
void plaza_http_release(plaza_http *http) {
    if (http->context) lws_context_destroy(http->context);
    if (http->fleet && http->socket >= 0) close(http->socket);
    *http = (plaza_http){0};
}
