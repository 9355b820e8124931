/* The body of /metrics. */
#include "server/admin/routes.h"

#include "server/fleet/rooms.h"

static void describe(FILE *out, const char *name, const char *type, const char *help) {
    fprintf(out, "# HELP %s %s.\n# TYPE %s %s\n", name, help, name, type);
}

static void write_value(FILE *out, const char *name, const char *type, const char *help, double value) {
    describe(out, name, type, help);
    fprintf(out, "%s %.17g\n", name, value);
}

static void write_gauge(FILE *out, const char *name, const char *help, double value) {
    write_value(out, name, "gauge", help, value);
}

static void end_with_park(FILE *out, const plaza_room *room, uint32_t value) {
    fputs("park=\"", out);
    for (const char *at = plaza_room_park_name(room); *at; at++) {
        fprintf(out, *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
    }
    fprintf(out, "\"} %u\n", value);
}

static void write_fleet(const plaza_fleet *fleet, FILE *out) {
    write_gauge(out, "plaza_fleet_up", "1 while it has a lease, and Redis answers",
                fleet->leased && !fleet->portals.is_directory_down);
    write_gauge(out, "plaza_fleet_servers", "This one, and the others that are not draining", fleet->server_count);
    write_gauge(out, "plaza_fleet_waiting", "Clients on this server that wait for a seat", fleet->waiting);
    write_value(out, "plaza_fleet_redirects_total", "counter", "Clients sent on", (double)fleet->redirects);
    write_value(out, "plaza_fleet_rooms_moved_total", "counter", "Rooms handed to another server",
                (double)fleet->rooms_moved);
}

static void write_rooms(const plaza_fleet *fleet, FILE *out) {
    uint32_t count = 0;
    describe(out, "plaza_room_clients", "gauge", "Sessions in each room");
    FOR_EACH_ROOM(room, fleet) {
        if (room->state == PLAZA_ROOM_STAND_IN) continue;
        fprintf(out, "plaza_room_clients{room=\"%s\",", room->id);
        end_with_park(out, room, room->sessions.count);
        count++;
    }
    write_gauge(out, "plaza_fleet_rooms", "Rooms on this server", count);
}

static void write_ticks(const plaza_runtime *runtime, FILE *out) {
    describe(out, "plaza_tick_seconds", "histogram", "The work of one tick");
    for (size_t i = 0; i < PLAZA_TICK_BUCKETS; i++) {
        fprintf(out, "plaza_tick_seconds_bucket{le=\"%g\"} %llu\n", plaza_tick_bounds_s[i],
                (unsigned long long)runtime->ticks_within[i]);
    }
    unsigned long long count = runtime->ticks;
    fprintf(out, "plaza_tick_seconds_bucket{le=\"+Inf\"} %llu\n", count);
    fprintf(out, "plaza_tick_seconds_sum %.6f\nplaza_tick_seconds_count %llu\n", runtime->tick_seconds, count);
}

plaza_counters plaza_metrics_counters(const plaza_fleet *fleet) {
    plaza_counters counters = fleet->runtime->counters;
    const plaza_publisher_stats events = plaza_publisher_get_stats(fleet->config.game.stream);
    counters.dropped_events += events.lost + events.lost_by_others;
    counters.published_events = events.published;
    counters.recovered_events = events.recovered;
    counters.stream_gaps = events.gaps;
    counters.dropped_log_lines = plaza_log_queue_dropped();
    return counters;
}

void plaza_metrics_write(const plaza_fleet *fleet, FILE *out) {
    const plaza_runtime *runtime = fleet->runtime;
    const plaza_net *net = fleet->context->net;
    const plaza_rates rates = fleet->rooms->sessions.config.rates;
    const plaza_counters counters = plaza_metrics_counters(fleet);
    describe(out, "plaza_info", "gauge", "The server's version and its park");
    fprintf(out, "plaza_info{version=\"%s\",", plaza_version());
    end_with_park(out, fleet->rooms, 1);
    const plaza_server_transport *websocket = net->transports[PLAZA_WEBSOCKET];
    write_gauge(out, "plaza_websocket_links", "Open WebSockets", websocket ? websocket->connection_count : 0);
    write_gauge(out, "plaza_clients", "Sessions, with or without a connection", plaza_rooms_count_clients(fleet));
    write_gauge(out, "plaza_max_clients", "Places", fleet->config.room.max_clients);
    write_gauge(out, "plaza_unsettled_links", "Connections that are being admitted or closed", net->unsettled_count);
    write_gauge(out, "plaza_authenticating_clients", "Clients whose Hello waits for the store", fleet->authenticating);
    write_gauge(out, "plaza_unstored_revocations", "Revocations of resume tokens that wait for the store",
                fleet->context->logins.unstored_revocations);
    write_gauge(out, "plaza_unstored_moderations", "Kicks and bans that wait for the store", fleet->moderation.count);
    write_gauge(out, "plaza_log_queue_bytes", "Of lines that wait for the reader of the log",
                (double)plaza_log_queue_bytes());
    write_gauge(out, "plaza_load_ratio", "The share of the last second spent at work", runtime->load);
    write_gauge(out, "plaza_threads", "That share the work of a tick", plaza_pool_size(runtime->pool));
    write_value(out, "plaza_shared_tick_seconds_total", "counter", "The time of ticks that threads could share",
                (double)plaza_pool_shared_us(runtime->pool) * 1e-6);
    write_gauge(out, "plaza_close_tier_ratio", "How much of the close tier there is capacity for",
                runtime->close_share);
    write_gauge(out, "plaza_overload_level", "From 0, where nothing is shed, to 4", fleet->overload);
    write_gauge(out, "plaza_upload_hertz", "The upload rate in force", rates.upload_hz);
    write_gauge(out, "plaza_snapshot_hertz", "The snapshot rate in force", rates.snapshot_hz);
    write_gauge(out, "plaza_max_visible", "The size of a view that is in force", rates.max_visible);
    const plaza_game_stats game = plaza_rooms_game_stats(fleet);
    write_gauge(out, "plaza_store_up", "1 unless the store's last batch failed", !plaza_fleet_store_is_down(fleet));
    write_gauge(out, "plaza_unsettled_transactions", "Transactions that wait for the store", game.unsettled);
    const plaza_publisher_stats events = plaza_publisher_get_stats(fleet->config.game.stream);
    write_gauge(out, "plaza_unpublished_events", "Events that wait for the stream", (double)events.waiting);
    write_gauge(out, "plaza_outbox_events", "Events in the store's outbox", (double)events.outbox_size);
    write_gauge(out, "plaza_script_memory_bytes", "What the script holds", (double)game.script_bytes);
    write_gauge(out, "plaza_script_queue_events", "Events that wait for the script", game.waiting_events);
    write_gauge(out, "plaza_script_backlog_seconds", "For how long the oldest event or timer has waited",
                (double)game.backlog_ms / 1000);
#define COUNTER(name, help) write_value(out, "plaza_" #name "_total", "counter", help, (double)counters.name);
    PLAZA_COUNTERS(COUNTER)
#undef COUNTER
    if (fleet->directory) write_fleet(fleet, out);
    write_rooms(fleet, out);
    write_ticks(runtime, out);
    write_value(out, "process_cpu_seconds_total", "counter", "User and system CPU time", plaza_cpu_seconds());
    write_gauge(out, "process_resident_memory_bytes", "Resident memory", plaza_resident_bytes());
    write_gauge(out, "process_start_time_seconds", "Since 1970", (double)runtime->started_s);
}
