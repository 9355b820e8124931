#include "server/http/metrics.h"

#include "server/core/control.h"

static void describe(FILE *out, const char *name, const char *type, const char *help) {
    fprintf(out, "# HELP %s %s.\n# TYPE %s %s\n", name, help, name, type);
}

static void write_value(FILE *out, const char *name, const char *type, const char *help, double value) {
    describe(out, name, type, help);
    fprintf(out, "%s %.17g\n", name, value);
}

static void write_info(const plaza_service *service, FILE *out) {
    describe(out, "plaza_info", "gauge", "The server's version and its park");
    fprintf(out, "plaza_info{version=\"%s\",park=\"", plaza_version());
    for (const char *at = service->gate.config.park->info.name; *at; at++) {
        fprintf(out, *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
    }
    fputs("\"} 1\n", out);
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
    write_value(out, "plaza_clients", "gauge", "Stays, with or without a link",
                plaza_room_get_stats(gate->room).clients);
    write_value(out, "plaza_max_clients", "gauge", "Places", gate->config.room.max_clients);
    write_value(out, "plaza_unsettled_links", "gauge", "Links that are being admitted or seen off",
                gate->porch.list_count);
    write_value(out, "plaza_load_ratio", "gauge", "The share of the last second spent at work", service->governor.load);
    write_value(out, "plaza_overload_level", "gauge", "From 0, where nothing is shed, to 4", service->governor.strain);
    write_value(out, "plaza_upload_hertz", "gauge", "The upload rate in force", rates.upload_hz);
    write_value(out, "plaza_snapshot_hertz", "gauge", "The snapshot rate in force", rates.snapshot_hz);
    write_value(out, "plaza_max_visible", "gauge", "The size of a view that is in force", rates.max_visible);
    const plaza_life_stats life = plaza_life_get_stats(service->life);
    write_value(out, "plaza_store_up", "gauge", "1 unless the store's last batch failed", !service->store_troubled);
    write_value(out, "plaza_unsettled_transactions", "gauge", "Transactions that wait for the store", life.unsettled);
    write_value(out, "plaza_unpublished_events", "gauge", "Events that wait for the stream", life.unpublished);
    write_value(out, "plaza_script_memory_bytes", "gauge", "What the script holds", (double)life.script_bytes);
#define COUNTER(name, source, help) write_value(out, "plaza_" #name "_total", "counter", help, (double)counters.name);
    PLAZA_COUNTERS(COUNTER)
#undef COUNTER
    write_ticks(service, out);
    write_value(out, "process_cpu_seconds_total", "counter", "User and system CPU time", plaza_cpu_seconds());
    write_value(out, "process_resident_memory_bytes", "gauge", "Resident memory", plaza_resident_bytes());
    write_value(out, "process_start_time_seconds", "gauge", "Since 1970", (double)service->started_s);
}
