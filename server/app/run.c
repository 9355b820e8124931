#include "server/app/run.h"

#include <signal.h>
#include <sys/stat.h>

#include "server/admin/http.h"
#include "server/app/reload.h"
#include "server/app/shutdown.h"
#include "server/base/ticker.h"
#include "server/fleet/rooms.h"
#include "server/net/enet/allocator.h"
#include "server/net/enet/transport.h"
#include "server/net/websocket/transport.h"

static const int handled_signals[] = {SIGTERM, SIGINT, SIGUSR1, SIGHUP};

typedef struct process {
    plaza_server server;
    uv_loop_t loop;
    plaza_ticker ticker;
    plaza_http http;
    plaza_reloader reloader;
    uv_signal_t signals[PLAZA_COUNT(handled_signals)];
    plaza_shutdown shutdown;
} process;

static void on_tick(void *context) {
    process *self = context;
    plaza_server *server = &self->server;
    int64_t start_us = plaza_now_us(), interval_us = (int64_t)server->settings->stats_interval_s * 1000000;
    plaza_server_tick(server);
    plaza_http_advance(&self->http);
    if (interval_us && start_us - server->period.start_us >= interval_us) plaza_server_log_stats(server);
    if (server->fleet.is_stopping && plaza_shutdown_advance(&self->shutdown)) {
        plaza_ticker_close(&self->ticker);
        plaza_http_stop(&self->http);
        uv_close((uv_handle_t *)&self->reloader.keys_watch, NULL);
        for (size_t i = 0; i < PLAZA_COUNT(self->signals); i++) uv_close((uv_handle_t *)&self->signals[i], NULL);
    }
}

static void on_signal(uv_signal_t *handle, int number) {
    process *self = handle->data;
    plaza_server *server = &self->server;
    if (number == SIGUSR1) {
        plaza_server_log_stats(server);
    } else if (number == SIGHUP) {
        plaza_reload_all(&self->reloader);
    } else if (server->fleet.is_stopping) {
        self->shutdown.deadline_us = INT64_MIN; /* A second signal does not wait. */
    } else {
        plaza_log(&server->runtime.logger, PLAZA_LOG_INFO,
                  server->settings->fleet ? "draining on %s; moving %u clients" : "stopping on %s; telling %u clients",
                  number == SIGTERM ? "SIGTERM" : "SIGINT", plaza_rooms_count_clients(&server->fleet));
        self->shutdown = plaza_shutdown_begin(server, server->settings->drain_s);
    }
}

static void announce(const process *self) {
    const plaza_server *server = &self->server;
    const plaza_settings *settings = server->settings;
    const plaza_room_config *room = &settings->room;
    const plaza_catalog_entry *first = server->catalog->list;
    const plaza_keyring *keyring = &server->context.authenticator.keyring;
    const plaza_stores *stores = &server->stores;
    const plaza_logger *logger = &server->runtime.logger;
    plaza_log(logger, PLAZA_LOG_INFO,
              "plaza-server %s: park \"%s\", %u places, %u Hz up, %u Hz down, nearest %u within %u m", plaza_version(),
              first->level.park->info.name, room->max_clients, room->rates.upload_hz, room->rates.snapshot_hz,
              room->rates.max_visible, room->view_radius);
    plaza_log(logger, PLAZA_LOG_INFO, "admitting %s; the public key%s is %s",
              plaza_settings_describe_admission(settings, keyring), *settings->keys ? "" : " for this run",
              plaza_key_spell(&keyring->server_keys->public).text);
    plaza_log(logger, PLAZA_LOG_INFO, "rules: %s; accounts: %s; events: %s", *first->rules ? first->rules : "none",
              stores->store_notes.name, stores->stream ? stores->stream_notes.name : "off");
    if (*stores->store_notes.warning) plaza_log(logger, PLAZA_LOG_WARN, "%s", stores->store_notes.warning);
    if (*stores->stream_notes.warning) plaza_log(logger, PLAZA_LOG_WARN, "events: %s", stores->stream_notes.warning);
    struct stat keys;
    if (stat(settings->keys, &keys) == 0 && keys.st_mode & S_IROTH) {
        plaza_log(logger, PLAZA_LOG_WARN, "every user of this machine may read %s; chmod o-r it", settings->keys);
    }
    const plaza_server_transport *websocket = server->net.transports[PLAZA_WEBSOCKET];
    if (self->http.vhost) {
        plaza_log(logger, PLAZA_LOG_INFO, "serving HTTP on %s", plaza_describe_endpoint(&self->http.address).whole);
    }
    if (websocket) plaza_log(logger, PLAZA_LOG_INFO, "serving WebSocket on %s", websocket->address);
    plaza_log(logger, PLAZA_LOG_INFO, "listening on %s", server->net.transports[PLAZA_ENET]->address);
}

static void start_loop(process *self) {
    for (size_t i = 0; i < PLAZA_COUNT(self->signals); i++) {
        uv_signal_init(&self->loop, &self->signals[i]);
        self->signals[i].data = self;
        uv_signal_start(&self->signals[i], on_signal, handled_signals[i]);
    }
    plaza_reloader_start(&self->reloader, &self->loop, &self->server);
    plaza_ticker_start(&self->ticker, &self->loop, PLAZA_TICK_US, on_tick, self);
    on_tick(self);
    announce(self);
}

static plaza_status run(process *self, const plaza_setup *setup, plaza_error *error) {
    plaza_server *server = &self->server;
    int failure = uv_loop_init(&self->loop);
    if (failure) return PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "cannot start the event loop: %s", uv_strerror(failure));
    plaza_http *http = &self->http;
    plaza_status status = PLAZA_OK;
    if (setup->serves_http) status = plaza_http_start(http, &self->loop, &server->fleet, setup->http_address, error);
    if (status == PLAZA_OK) {
        start_loop(self);
    } else {
        bool is_default = !*server->settings->http_listen;
        plaza_error_prefix(error, is_default ? "http_listen, which by default has the port of listen" : "http_listen");
        plaza_http_stop(http);
    }
    uv_run(&self->loop, UV_RUN_DEFAULT);
    plaza_http_release(http);
    uv_loop_close(&self->loop);
    uint32_t left = plaza_rooms_count_clients(&server->fleet);
    if (left) {
        plaza_log(&server->runtime.logger, PLAZA_LOG_WARN,
                  "%u clients have not been moved, and will find other servers as after a crash", left);
    }
    plaza_publisher_stop(server->publisher);
    if (status == PLAZA_OK) status = plaza_shutdown_check(&self->shutdown, error);
    if (status == PLAZA_OK) plaza_log(&server->runtime.logger, PLAZA_LOG_INFO, "stopped");
    return status;
}

static plaza_status open_transports(plaza_server *server, const plaza_setup *setup, plaza_error *error) {
    const plaza_websocket_config *websocket = &server->settings->websocket;
    const plaza_keyring *keyring = &server->context.authenticator.keyring;
    plaza_status status = plaza_enet_transport_open(&server->net, setup->address, keyring->server_keys, error);
    if (status != PLAZA_OK || !*websocket->listen) return status;
    return plaza_websocket_transport_open(&server->net, websocket, setup->websocket_address, error);
}

plaza_status plaza_serve(const plaza_settings *settings, plaza_setup *setup, plaza_error *error) {
    process self = {0};
    plaza_server *server = &self.server;
    const plaza_runtime runtime = {plaza_now_us, plaza_unix_s, .logger = plaza_settings_logger(settings),
                                   .epoch_us = plaza_epoch_us()};
    signal(SIGPIPE, SIG_IGN); /* The reader of the log or of an HTTP response may disconnect. */
    plaza_enet_allocator_install();
    plaza_status status = plaza_server_open(server, settings, &setup->catalog, &setup->keyring, runtime, error);
    if (status == PLAZA_OK) status = plaza_log_start(&runtime.logger, error);
    if (status == PLAZA_OK) status = open_transports(server, setup, error);
    const char *server_id = settings->fleet ? server->id.text : NULL;
    if (status == PLAZA_OK) status = plaza_open_stores(settings, server_id, &server->stores, error);
    if (status == PLAZA_OK) server->worker = plaza_worker_create();
    if (status == PLAZA_OK) status = plaza_server_start(server, error);
    if (status == PLAZA_OK) status = run(&self, setup, error);
    plaza_server_close(server);
    plaza_enet_allocator_release();
    return status;
}

plaza_status plaza_try_rules(const plaza_settings *settings, plaza_setup *setup, plaza_error *error) {
    plaza_settings alone = *settings;
    alone.fleet = false;
    alone.room.max_clients = alone.threads = 1;
    plaza_server server;
    const plaza_runtime quiet = {plaza_now_us, plaza_unix_s, .logger.level = PLAZA_LOG_OFF,
                                 .epoch_us = plaza_epoch_us()};
    plaza_status status = plaza_server_open(&server, &alone, &setup->catalog, &setup->keyring, quiet, error);
    if (status == PLAZA_OK) status = plaza_open_scratch_store(plaza_unix_s, &server.stores.store, error);
    if (status == PLAZA_OK) status = plaza_server_start(&server, error);
    plaza_server_close(&server);
    return status;
}
