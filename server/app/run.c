#include "server/app/run.h"

#include <signal.h>
#include <sys/stat.h>

#include "server/admin/http.h"
#include "server/app/reload.h"
#include "server/app/shutdown.h"
#include "server/app/stores.h"
#include "server/base/ticker.h"
#include "server/fleet/fleet.h"
#include "server/net/enet/allocator.h"
#include "server/net/enet/batched_io.h"
#include "server/net/enet/udp_driver.h"
#include "server/net/websocket/transport.h"
#include "sim/base/alloc.h"

enum { BUFFER_PER_PEER = 1024 }; /* Holds what a peer sends during a stall of 100 ms, as the kernel counts it. */

static const int handled_signals[] = {SIGTERM, SIGINT, SIGUSR1, SIGHUP};

typedef struct server {
    const plaza_settings *settings;
    const plaza_setup *setup;
    plaza_logger logger;
    plaza_service service;
    plaza_stores stores; /* The service owns them. */
    uv_loop_t loop;
    plaza_ticker ticker;
    plaza_http http;
    plaza_sockets *sockets; /* Or NULL. */
    plaza_reloader reloader;
    uv_signal_t signals[PLAZA_COUNT(handled_signals)];
    plaza_shutdown shutdown;
} server;

static void on_tick(void *context) {
    server *self = context;
    plaza_service *service = &self->service;
    int64_t start_us = plaza_now_us(), interval_us = (int64_t)self->settings->stats_interval_s * 1000000;
    plaza_service_tick(service);
    plaza_http_advance(&self->http);
    if (interval_us && start_us - service->period.start_us >= interval_us) plaza_service_log_stats(service);

    if (service->stopping && plaza_shutdown_advance(&self->shutdown)) {
        plaza_ticker_close(&self->ticker);
        plaza_http_stop(&self->http);
        plaza_reloader_stop(&self->reloader);
        for (size_t i = 0; i < PLAZA_COUNT(self->signals); i++) uv_close((uv_handle_t *)&self->signals[i], NULL);
    }
}

static void on_signal(uv_signal_t *handle, int number) {
    server *self = handle->data;
    if (number == SIGUSR1) {
        plaza_service_log_stats(&self->service);
    } else if (number == SIGHUP) {
        plaza_reload(&self->reloader);
        if (self->sockets) plaza_sockets_reload(self->sockets);
    } else if (self->service.stopping) {
        self->shutdown.deadline_us = INT64_MIN; /* A second signal does not wait. */
    } else {
        plaza_log(&self->logger, PLAZA_LOG_INFO,
                  self->service.fleet ? "draining on %s; moving %u clients" : "stopping on %s; telling %u clients",
                  number == SIGTERM ? "SIGTERM" : "SIGINT", plaza_service_clients(&self->service));
        self->shutdown = plaza_shutdown_begin(&self->service, self->settings->drain_s);
    }
}

static void announce(const server *self) {
    const plaza_gate *gate = &self->service.gate;
    const plaza_room_config *room = &self->settings->room;
    const plaza_listener *listener = &gate->listener;
    const plaza_logger *logger = &self->logger;
    plaza_log(logger, PLAZA_LOG_INFO,
              "plaza-server %s: park \"%s\", %u places, %u Hz up, %u Hz down, nearest %u within %u m", plaza_version(),
              gate->config.park->info.name, room->max_clients, room->rates.upload_hz, room->rates.snapshot_hz,
              room->rates.max_visible, room->view_radius);
    plaza_log(logger, PLAZA_LOG_INFO, "admitting %s; the public key%s is %s",
              plaza_settings_describe_admission(self->settings, &gate->authenticator.keyring),
              *self->settings->keys ? "" : " for this run",
              plaza_key_spell(&gate->authenticator.keyring.server_keys->public).text);
    plaza_log(logger, PLAZA_LOG_INFO, "rules: %s; accounts: %s; events: %s",
              *self->setup->catalog.list->rules ? self->setup->catalog.list->rules : "none",
              self->stores.store_notes.name, self->stores.stream ? self->stores.stream_notes.name : "off");
    if (*self->stores.store_notes.warning) plaza_log(logger, PLAZA_LOG_WARN, "%s", self->stores.store_notes.warning);
    if (*self->stores.stream_notes.warning) {
        plaza_log(logger, PLAZA_LOG_WARN, "events: %s", self->stores.stream_notes.warning);
    }
    struct stat keys;
    if (stat(self->settings->keys, &keys) == 0 && keys.st_mode & S_IROTH) {
        plaza_log(logger, PLAZA_LOG_WARN, "every user of this machine may read %s; chmod o-r it", self->settings->keys);
    }
    if ((size_t)listener->granted_buffer < listener->hosts[0]->peerCount * BUFFER_PER_PEER) {
        plaza_log(logger, PLAZA_LOG_WARN,
                  "socket buffers are only %d KB, so a full park may lose uploads; raise net.core.rmem_max and "
                  "net.core.wmem_max to %d",
                  listener->granted_buffer / 1000, PLAZA_SOCKET_BUFFER);
    }
    if (self->http.vhost) {
        plaza_log(logger, PLAZA_LOG_INFO, "serving HTTP on %s", plaza_describe_address(&self->http.address).text);
    }
    if (self->sockets) plaza_log(logger, PLAZA_LOG_INFO, "serving WebSocket on %s", plaza_sockets_url(self->sockets));
    plaza_log(logger, PLAZA_LOG_INFO, "listening on %s", plaza_describe_address(&listener->address).text);
}

static void start(server *self) {
    for (size_t i = 0; i < PLAZA_COUNT(self->signals); i++) {
        uv_signal_init(&self->loop, &self->signals[i]);
        self->signals[i].data = self;
        uv_signal_start(&self->signals[i], on_signal, handled_signals[i]);
    }
    plaza_batched_io_install(&self->service.gate.listener);

    plaza_reloader_start(&self->reloader, &self->loop, self->settings, &self->service);
    plaza_ticker_start(&self->ticker, &self->loop, PLAZA_TICK_US, on_tick, self);
    on_tick(self);
    announce(self);
}

static plaza_status run(server *self, plaza_error *error) {
    const plaza_setup *setup = self->setup;
    int failure = uv_loop_init(&self->loop);
    if (failure) return PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "cannot start the event loop: %s", uv_strerror(failure));

    plaza_status status = setup->serves_http
                              ? plaza_http_start(&self->http, &self->loop, &self->service, setup->http_address, error)
                              : PLAZA_OK;
    if (status == PLAZA_OK) {
        start(self);
    } else {
        plaza_error_prefix(error, *self->settings->http_listen
                                      ? "http_listen"
                                      : "http_listen, which by default has the port of listen");
        plaza_http_stop(&self->http);
    }
    uv_run(&self->loop, UV_RUN_DEFAULT);
    plaza_http_release(&self->http);
    uv_loop_close(&self->loop);
    if (plaza_service_clients(&self->service)) {
        plaza_log(&self->logger, PLAZA_LOG_WARN,
                  "%u clients have not been moved, and will find other servers as after a crash",
                  plaza_service_clients(&self->service));
    }
    if (status == PLAZA_OK) status = plaza_shutdown_check(&self->shutdown, error);
    if (status == PLAZA_OK) plaza_log(&self->logger, PLAZA_LOG_INFO, "stopped");
    return status;
}

static plaza_status start_service(server *self, plaza_error *error) {
    const plaza_settings *settings = self->settings;
    plaza_service_config config = {settings->overload_percent, .script = settings->script};
    plaza_status status = settings->fleet
                              ? plaza_fleet_create(&self->service, settings, &self->setup->catalog,
                                                   self->sockets ? plaza_sockets_url(self->sockets) : "", error)
                              : PLAZA_OK;
    plaza_fleet *fleet = self->service.fleet;
    if (status == PLAZA_OK) {
        status = plaza_open_stores(settings, fleet ? plaza_fleet_id(fleet) : NULL, &self->stores, error);
    }
    if (status != PLAZA_OK) return status;
    config.store = self->stores.store;
    config.stream = self->stores.stream;
    config.guest_keep_days = settings->guest_keep_days;
    config.fresh_room = settings->fresh_room;
    config.worker = plaza_worker_create();
    config.rules = fleet ? NULL : settings->rules;
    config.neighbours = fleet ? plaza_fleet_neighbours(fleet) : NULL;
    status = plaza_service_start(&self->service, &config, error);
    return status == PLAZA_OK && fleet ? plaza_fleet_join(fleet, error) : status;
}

plaza_status plaza_serve(const plaza_settings *settings, const plaza_setup *setup, plaza_error *error) {
    server self = {.settings = settings, .setup = setup, .logger = plaza_settings_logger(settings)};
    const plaza_gate_config config = {.room = settings->room,
                                      .park = setup->catalog.list->park,
                                      .keyring = &setup->keyring,
                                      .audience = settings->audience,
                                      .admits_guests = plaza_settings_admit_guests(settings, &setup->keyring),
                                      .handshakes_per_tick = settings->handshakes_per_tick,
                                      .logger = &self.logger,
                                      .steady_us = plaza_now_us,
                                      .unix_s = plaza_unix_s};
    signal(SIGPIPE, SIG_IGN); /* Whoever reads the log, or a response, may go away. */
    plaza_enet_allocator_install();
    plaza_status status = plaza_gate_open(&self.service.gate, &config, error);
    if (status == PLAZA_OK) status = plaza_log_start(&self.logger, error);
    if (status == PLAZA_OK) status = plaza_listener_bind(&self.service.gate.listener, setup->address, error);
    if (status == PLAZA_OK && *settings->websocket_listen) {
        status = plaza_sockets_open(&self.service, settings, &setup->websocket_address, &self.sockets, error);
    }
    if (status == PLAZA_OK) status = start_service(&self, error);
    if (status == PLAZA_OK) status = run(&self, error);
    plaza_udp_driver_install(NULL);
    plaza_sockets_close(self.sockets);
    plaza_fleet_close(self.service.fleet);
    plaza_service_close(&self.service);
    plaza_enet_allocator_release();
    return status;
}
