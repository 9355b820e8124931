#include "server/admin/metrics.h"

#include "server/fleet/fleet.h"
#include "server/world/control.h"

static void describe(FILE *out, const char *name, const char *type, const char *help) {
    fprintf(out, "# HELP %s %s.\n# TYPE %s %s\n", name, help, name, type);
}

static void write_value(FILE *out, const char *name, const char *type, const char *help, double value) {
    describe(out, name, type, help);
    fprintf(out, "%s %.17g\n", name, value);
}

static void end_with_park(FILE *out, const plaza_hall *hall, uint32_t value) {
    fputs("park=\"", out);
    for (const char *at = hall->config.park->info.name; *at; at++) {
        fprintf(out, *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
    }
    fprintf(out, "\"} %u\n", value);
}

static void write_fleet(const plaza_service *service, FILE *out) {
    const plaza_fleet_stats fleet = plaza_fleet_get_stats(service->fleet);
    write_value(out, "plaza_fleet_up", "gauge", "1 while it has a lease, and Redis answers",
                fleet.leased && !fleet.troubled);
    write_value(out, "plaza_fleet_servers", "gauge", "This one, and the others that are not draining", fleet.servers);
    write_value(out, "plaza_fleet_rooms", "gauge", "Rooms on this server", fleet.rooms);
    write_value(out, "plaza_fleet_waiting", "gauge", "Clients on this server that wait for a seat", fleet.waiting);
    write_value(out, "plaza_fleet_redirects_total", "counter", "Clients sent on", (double)fleet.redirects);
    write_value(out, "plaza_fleet_rooms_moved_total", "counter", "Rooms handed to another server",
                (double)fleet.rooms_moved);
    describe(out, "plaza_room_clients", "gauge", "Stays in each room");
    for (const plaza_hall *hall = service->hall.next; hall; hall = hall->next) {
        fprintf(out, "plaza_room_clients{room=\"%s\",", hall->config.id);
        end_with_park(out, hall, plaza_room_get_stats(hall->room).clients);
    }
}

static plaza_game_stats sum_gauges(const plaza_service *service) {
    plaza_game_stats sum = {0};
    for (const plaza_hall *hall = &service->hall; hall; hall = hall->next) {
        const plaza_game_stats life = plaza_game_get_stats(hall->life);
        sum.waiting_events += life.waiting_events;
        sum.unsettled += life.unsettled;
        sum.script_bytes += life.script_bytes;
    }
    return sum;
}

static void write_info(const plaza_service *service, FILE *out) {
    describe(out, "plaza_info", "gauge", "The server's version and its park");
    fprintf(out, "plaza_info{version=\"%s\",", plaza_version());
    end_with_park(out, &service->hall, 1);
}

static void write_ticks(const plaza_service *service, FILE *out) {
    describe(out, "plaza_tick_seconds", "histogram", "The work of one tick");
    for (size_t i = 0; i < PLAZA_TICK_BUCKETS; i++) {
        fprintf(out, "plaza_tick_seconds_bucket{le=\"%g\"} %llu\n", plaza_tick_bounds_s[i],
                (unsigned long long)service->ticks_within[i]);
    }
    unsigned long long count = service->ticks;
    fprintf(out,
            "plaza_tick_seconds_bucket{le=\"+Inf\"} %llu\nplaza_tick_seconds_sum %.6f\nplaza_tick_seconds_count %llu\n",
            count, service->tick_seconds, count);
}

void plaza_metrics_write(const plaza_service *service, FILE *out) {
    const plaza_gate *gate = &service->gate;
    const plaza_rates rates = plaza_room_get_rates(gate->room);
    const plaza_counters counters = plaza_service_counters(service);
    write_info(service, out);
    const plaza_streams *streams = &service->gate.streams;
    write_value(out, "plaza_websocket_links", "gauge", "Open WebSockets",
                streams->count ? streams->count(streams->context) : 0);
    write_value(out, "plaza_clients", "gauge", "Stays, with or without a link", plaza_service_clients(service));
    write_value(out, "plaza_max_clients", "gauge", "Places", gate->config.room.max_clients);
    write_value(out, "plaza_unsettled_links", "gauge", "Links that are being admitted or seen off",
                gate->porch.list_count);
    write_value(out, "plaza_authenticating_clients", "gauge", "Clients whose Hello waits for the store",
                service->joins.authenticating.count);
    write_value(out, "plaza_unstored_revocations", "gauge", "Revocations of resume tokens that wait for the store",
                service->joins.logins.unstored_revocations);
    write_value(out, "plaza_unstored_moderations", "gauge", "Kicks and bans that wait for the store",
                service->moderation.count);
    write_value(out, "plaza_log_queue_bytes", "gauge", "Of lines that wait for the reader of the log",
                (double)plaza_log_queue_bytes());
    write_value(out, "plaza_load_ratio", "gauge", "The share of the last second spent at work", service->shedder.load);
    write_value(out, "plaza_overload_level", "gauge", "From 0, where nothing is shed, to 4", service->shedder.level);
    write_value(out, "plaza_upload_hertz", "gauge", "The upload rate in force", rates.upload_hz);
    write_value(out, "plaza_snapshot_hertz", "gauge", "The snapshot rate in force", rates.snapshot_hz);
    write_value(out, "plaza_max_visible", "gauge", "The size of a view that is in force", rates.max_visible);
    const plaza_game_stats life = sum_gauges(service);
    write_value(out, "plaza_store_up", "gauge", "1 unless the store's last batch failed", !service->store_troubled);
    write_value(out, "plaza_unsettled_transactions", "gauge", "Transactions that wait for the store", life.unsettled);
    const plaza_publisher_stats events = plaza_publisher_get_stats(service->publisher);
    write_value(out, "plaza_unpublished_events", "gauge", "Events that wait for the stream", (double)events.waiting);
    write_value(out, "plaza_outbox_events", "gauge", "Events in the store's outbox", (double)events.outbox_size);
    write_value(out, "plaza_script_memory_bytes", "gauge", "What the script holds", (double)life.script_bytes);
    write_value(out, "plaza_script_queue_events", "gauge", "Events that wait for the script", life.waiting_events);
    write_value(out, "plaza_script_backlog_seconds", "gauge", "For how long the oldest event or timer has waited",
                (double)plaza_service_backlog_ms(service) / 1000);
#define COUNTER(name, source, help) write_value(out, "plaza_" #name "_total", "counter", help, (double)counters.name);
    PLAZA_COUNTERS(COUNTER)
#undef COUNTER
    if (service->fleet) write_fleet(service, out);
    write_ticks(service, out);
    write_value(out, "process_cpu_seconds_total", "counter", "User and system CPU time", plaza_cpu_seconds());
    write_value(out, "process_resident_memory_bytes", "gauge", "Resident memory", plaza_resident_bytes());
    write_value(out, "process_start_time_seconds", "gauge", "Since 1970", (double)service->started_s);
}
