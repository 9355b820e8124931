#include "server/app/server.h"

#include <uv.h>

#include "server/admin/routes.h"
#include "server/fleet/rooms.h"

plaza_status plaza_server_open(plaza_server *server, const plaza_settings *settings, plaza_catalog *catalog,
                               const plaza_keyring *keyring, plaza_runtime runtime, plaza_error *error) {
    *server = (plaza_server){settings, catalog, .runtime = runtime, .context = {&server->runtime, .net = &server->net}};
    uint64_t id;
    randombytes_buf(&id, sizeof id);
    server->id = plaza_hex_of(id);
    plaza_authenticator *authenticator = &server->context.authenticator;
    *authenticator = (plaza_authenticator){*keyring, settings->audience, catalog->list->level.park->info.name,
                                           .admits_guests = plaza_settings_admit_guests(settings, keyring)};
    authenticator->takes_any_park = settings->fleet || catalog->count > 1;
    uint32_t places = settings->room.max_clients;
    uint32_t threads = settings->threads ? settings->threads : PLAZA_MIN(uv_available_parallelism(), PLAZA_MAX_THREADS);
    server->runtime.pool = plaza_pool_create(threads);
    if (!server->runtime.pool) return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "threads: cannot start %u", threads);
    plaza_status status = plaza_net_init(&server->net, &server->runtime, places, settings->handshakes_per_tick, error);
    if (status == PLAZA_OK) status = plaza_body_trace_open(&server->body_trace, settings->body_trace, error);
    if (status != PLAZA_OK) return status;
    return plaza_receiver_init(&server->receiver, &server->context, places) ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(error);
}

static plaza_server_address own_address(const plaza_server *server) {
    const plaza_settings *settings = server->settings;
    const char *const advertised[PLAZA_TRANSPORT_KINDS] = {settings->advertise, settings->websocket.advertise};
    plaza_server_address own = {0};
    for (size_t kind = 0; kind < PLAZA_TRANSPORT_KINDS; kind++) {
        if (!server->net.transports[kind]) continue;
        const char *address = *advertised[kind] ? advertised[kind] : server->net.transports[kind]->address;
        plaza_text_copy(own.addresses[kind], sizeof *own.addresses, address);
    }
    return own;
}

static void begin_period(plaza_server *server) {
    server->period = (struct plaza_period){.start_us = server->runtime.steady_us(),
                                           .cpu_s = plaza_cpu_seconds(),
                                           .counters = plaza_metrics_counters(&server->fleet)};
}

plaza_status plaza_server_start(plaza_server *server, plaza_error *error) {
    const plaza_settings *settings = server->settings;
    plaza_store *store = server->stores.store;
    server->runtime.started_s = server->runtime.unix_s();
    server->shedder = plaza_load_shedder_make(settings->overload_percent, server->runtime.steady_us());
    server->runtime.close_share = server->shedder.close_share;
    plaza_logins_init(&server->context.logins, store, server->runtime.steady_us());
    plaza_ban_store_init(&server->context.bans, store);
    plaza_store *stream = server->stores.stream;
    server->publisher = stream ? plaza_publisher_create(store, stream, server->id.text, &server->runtime.logger) : NULL;
    if (stream && !server->publisher) return PLAZA_OUT_OF_MEMORY(error);
    const plaza_fleet_config config = {
        .id = server->id,
        .address = own_address(server),
        .redis = settings->fleet ? settings->store : NULL,
        .catalog = server->catalog,
        .room = settings->room,
        .room_size = plaza_settings_room_size(settings),
        .private_room_size = PLAZA_MIN(settings->private_room_size, settings->room.max_clients),
        .drain_s = settings->drain_s,
        .fresh_room = settings->fresh_room,
        .game = {store, server->publisher, settings->script, .guest_keep_days = settings->guest_keep_days},
        .worker = server->worker};
    plaza_status status = plaza_fleet_start(&server->fleet, &server->context, &config, error);
    begin_period(server);
    return status;
}

void plaza_server_close(plaza_server *server) {
    plaza_fleet_release(&server->fleet);
    plaza_body_trace_close(&server->body_trace);
    plaza_net_release(&server->net);
    plaza_receiver_release(&server->receiver);
    plaza_logins_release(&server->context.logins);
    plaza_ban_store_release(&server->context.bans);
    plaza_pool_destroy(server->runtime.pool);
    plaza_worker_destroy(server->worker);
    plaza_publisher_destroy(server->publisher);
    plaza_store_destroy(server->stores.store);
    plaza_store_destroy(server->stores.stream);
    sodium_memzero(server, sizeof *server);
}

/* ---- Measuring */

void plaza_server_log_stats(plaza_server *server) {
    const struct plaza_period *since = &server->period;
    const plaza_counters now = plaza_metrics_counters(&server->fleet);
    double seconds = (double)(server->runtime.steady_us() - since->start_us) * 1e-6;
#define SINCE(name, help) {#name, (double)(now.name - since->counters.name)},
    const plaza_log_figure figures[] = {{"seconds", seconds},
                                        {"clients", plaza_rooms_count_clients(&server->fleet)},
                                        {"cores", (plaza_cpu_seconds() - since->cpu_s) / seconds},
                                        {"rss_mb", plaza_resident_bytes() * 1e-6},
                                        {"tick_ms_p99", plaza_histogram_quantile(&since->ticks_ms, 0.99)},
                                        {"overload", server->fleet.overload},
                                        PLAZA_COUNTERS(SINCE)};
#undef SINCE
    plaza_log_figures(&server->runtime.logger, "stats", figures, PLAZA_COUNT(figures));
    begin_period(server);
}

static void shed_load(plaza_server *server, int64_t worked_us, int64_t now_us) {
    plaza_load_shedder *shedder = &server->shedder;
    plaza_fleet *fleet = &server->fleet;
    shedder->backlog_ms = plaza_rooms_game_stats(fleet).backlog_ms;
    /* Handshakes have a limit of their own, and a rush of joins is over before shedding would help. */
    bool has_changed = plaza_load_shedder_count(shedder, worked_us - server->net.handshake_us, now_us);
    server->runtime.load = shedder->load;
    server->runtime.close_share = shedder->close_share;
    if (!has_changed) return;
    bool worse = shedder->level > fleet->overload;
    fleet->overload = shedder->level;
    plaza_rooms_apply_rates(fleet);
    const plaza_rates rates = fleet->rooms->sessions.config.rates;
    plaza_log(&server->runtime.logger, worse ? PLAZA_LOG_WARN : PLAZA_LOG_INFO,
              "%s at %.0f%% load%s: level %d, with %u Hz up, %u Hz down and the nearest %u%s",
              worse ? "overloaded" : "recovering", shedder->load * 100,
              shedder->backlog_ms >= PLAZA_HEAVY_BACKLOG_MS ? " with the rules behind" : "", shedder->level,
              rates.upload_hz, rates.snapshot_hz, rates.max_visible,
              shedder->level >= PLAZA_NO_JOINS ? ", and refusing joins" : "");
}

static void watch_store(const plaza_server *server, const plaza_store *store, const char *name, bool *failing) {
    const plaza_error *trouble = store ? &plaza_store_get_stats(store)->trouble : NULL;
    if (!trouble || *failing == (trouble->status != PLAZA_OK)) return;
    *failing = !*failing;
    plaza_log(&server->runtime.logger, *failing ? PLAZA_LOG_ERROR : PLAZA_LOG_INFO, "the %s %s%s", name,
              *failing ? "is failing: " : "works again", *failing ? trouble->message : "");
}

void plaza_server_measure_tick(plaza_server *server, int64_t start_us) {
    plaza_runtime *runtime = &server->runtime;
    watch_store(server, server->stores.store, "store", &server->store_failing);
    watch_store(server, server->stores.stream, "stream of events", &server->stream_failing);
    plaza_log_catch_up(&runtime->logger);
    int64_t now_us = runtime->steady_us();
    double seconds = (double)(now_us - start_us) * 1e-6;
    runtime->ticks++;
    runtime->tick_seconds += seconds;
    for (size_t i = 0; i < PLAZA_TICK_BUCKETS; i++) runtime->ticks_within[i] += seconds <= plaza_tick_bounds_s[i];
    plaza_histogram_add(&server->period.ticks_ms, seconds * 1000);
    shed_load(server, now_us - start_us, now_us);
}
