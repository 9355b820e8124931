#include "server/shell/service.h"

#include <sodium.h>
#include <uv.h>

#include "server/core/control.h"
#include "server/shell/moderation.h"
#include "server/shell/policy.h"
#include "sim/base/alloc.h"

const double plaza_tick_bounds_s[PLAZA_TICK_BUCKETS] = {0.001, 0.002, 0.005, 0.01, 0.015, 0.02, 0.025, 0.05, 0.1};

double plaza_cpu_seconds(void) {
    uv_rusage_t usage = {0};
    uv_getrusage(&usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
}

double plaza_resident_bytes(void) {
    size_t resident = 0;
    uv_resident_set_memory(&resident);
    return (double)resident;
}

static void add_counters(plaza_counters *sum, const plaza_hall *hall) {
    const plaza_room_stats room = plaza_room_get_stats(hall->room);
    const plaza_life_stats life = plaza_life_get_stats(hall->life);
#define ADD(name, source, help) sum->name += (source);
    PLAZA_HALL_COUNTERS(ADD)
#undef ADD
}

plaza_counters plaza_service_counters(const plaza_service *service) {
    const plaza_gate *gate = &service->gate;
    plaza_counters sum = service->retired;
    for (const plaza_hall *hall = &service->hall; hall; hall = hall->next) add_counters(&sum, hall);
    const plaza_publisher_stats events = plaza_publisher_get_stats(service->publisher);
    sum.dropped_events += events.lost;
    sum.refusals += gate->refusals;
    sum.bad_messages += gate->bad_hellos;
#define TAKE(name, source, help) sum.name = (source);
    PLAZA_GATE_COUNTERS(TAKE)
#undef TAKE
    return sum;
}

uint32_t plaza_service_clients(const plaza_service *service) {
    uint32_t clients = 0;
    for (const plaza_hall *hall = &service->hall; hall; hall = hall->next) {
        clients += plaza_room_get_stats(hall->room).clients;
    }
    return clients;
}

static void begin_period(plaza_service *service) {
    service->period = (struct plaza_period){.start_us = service->gate.config.steady_us(),
                                            .cpu_s = plaza_cpu_seconds(),
                                            .counters = plaza_service_counters(service)};
}

static void log_rules(void *logger, plaza_log_level level, const char *text) {
    plaza_log_rules(logger, level, text);
}

static plaza_status bring_to_life(const plaza_service *service, plaza_hall *hall, plaza_error *error) {
    const plaza_gate_config *gate = &service->gate.config;
    const plaza_service_config *config = &service->config;
    plaza_life_config life = {config->store,   service->publisher, config->script,         0,
                              gate->steady_us, gate->unix_s,       gate->logger,           log_rules,
                              hall->config.id, config->neighbours, config->guest_keep_days};
    randombytes_buf(&life.seed, sizeof life.seed);
    return plaza_life_create(hall->room, &life, &hall->life, error);
}

plaza_status plaza_service_start(plaza_service *service, const plaza_service_config *config, plaza_error *error) {
    const plaza_gate_config *gate = &service->gate.config;
    plaza_hall *hall = &service->hall;
    service->config = *config;
    service->governor = plaza_governor_make(config->overload_percent, gate->room.rates, gate->steady_us());
    service->started_s = gate->unix_s();
    plaza_joins_start(&service->joins, &service->gate, config->store);
    *hall = (plaza_hall){.room = service->gate.room,
                         .config = {NULL, gate->park, config->rules ? config->rules : "", gate->room.max_clients}};
    plaza_status status = plaza_start_publisher(service, error);
    if (status == PLAZA_OK) status = bring_to_life(service, hall, error);
    if (status != PLAZA_OK) return status;
    begin_period(service);
    if (config->neighbours) {
        plaza_life_wind_up(hall->life);
        return PLAZA_OK;
    }
    plaza_life_open(hall->life, NULL, NULL);
    return *hall->config.rules ? plaza_load_rules(hall->life, hall->config.rules, error) : PLAZA_OK;
}

void plaza_service_close(plaza_service *service) {
    plaza_moderation_release(service);
    plaza_joins_release(&service->joins);
    plaza_life_destroy(service->hall.life);
    plaza_publisher_destroy(service->publisher);
    service->publisher = NULL;
    plaza_store_destroy(service->config.store);
    plaza_store_destroy(service->config.stream);
    plaza_gate_close(&service->gate);
    service->hall = (plaza_hall){0};
    service->config = (plaza_service_config){0};
}

static void obey_governor(const plaza_service *service) {
    for (const plaza_hall *hall = &service->hall; hall; hall = hall->next) {
        plaza_room_set_rates(hall->room, plaza_governor_rates(&service->governor));
        plaza_room_set_busy(hall->room, service->governor.strain >= PLAZA_NO_JOINS);
    }
}

static void destroy_hall(plaza_hall *hall) {
    plaza_life_destroy(hall->life);
    plaza_room_destroy(hall->room);
    plaza_free(NULL, hall);
}

plaza_status plaza_service_open_hall(plaza_service *service, const struct plaza_hall_config *config, plaza_hall **out,
                                     plaza_error *error) {
    plaza_room_config room = service->gate.config.room;
    room.max_clients = config->size;
    plaza_hall *hall = plaza_alloc(NULL, 1, sizeof *hall);
    if (!hall) return PLAZA_OUT_OF_MEMORY(error);
    *hall = (plaza_hall){.next = service->hall.next, .config = *config};
    plaza_status status = plaza_gate_make_room(&service->gate, &room, config->park, &hall->room, error);
    if (status == PLAZA_OK) status = bring_to_life(service, hall, error);
    if (status != PLAZA_OK) {
        destroy_hall(hall);
        return status;
    }
    *out = service->hall.next = hall;
    obey_governor(service);
    return PLAZA_OK;
}

void plaza_service_close_hall(plaza_service *service, plaza_hall *hall) {
    plaza_hall **link = &service->hall.next;
    while (*link != hall) link = &(*link)->next;
    *link = hall->next;
    add_counters(&service->retired, hall);
    destroy_hall(hall);
}

void plaza_service_log_stats(plaza_service *service) {
    const struct plaza_period *since = &service->period;
    const plaza_counters now = plaza_service_counters(service);
    double seconds = (double)(service->gate.config.steady_us() - since->start_us) * 1e-6;
#define SINCE(name, source, help) {#name, (double)(now.name - since->counters.name)},
    const plaza_log_figure figures[] = {{"seconds", seconds},
                                        {"clients", plaza_service_clients(service)},
                                        {"cores", (plaza_cpu_seconds() - since->cpu_s) / seconds},
                                        {"rss_mb", plaza_resident_bytes() * 1e-6},
                                        {"tick_ms_p99", plaza_histogram_quantile(&since->ticks_ms, 0.99)},
                                        {"overload", service->governor.strain},
                                        PLAZA_COUNTERS(SINCE)};
#undef SINCE
    plaza_log_figures(service->gate.config.logger, "stats", figures, PLAZA_COUNT(figures));
    begin_period(service);
}

plaza_status plaza_service_set_rates(plaza_service *service, plaza_rates rates, plaza_error *error) {
    plaza_status status = plaza_room_check_rates(&service->gate.config.room, rates, error);
    if (status != PLAZA_OK) return status;
    service->governor.wanted = rates;
    obey_governor(service);
    return PLAZA_OK;
}

static void govern(plaza_service *service, int64_t worked_us, int64_t now_us) {
    plaza_governor *governor = &service->governor;
    plaza_strain before = governor->strain;
    /* Key exchanges have a ration of their own, and a rush at the door is over before shedding would help. */
    if (!plaza_governor_count(governor, worked_us - service->gate.exchange_us, now_us)) return;
    obey_governor(service);
    plaza_rates rates = plaza_governor_rates(governor);
    bool worse = governor->strain > before;
    plaza_log(service->gate.config.logger, worse ? PLAZA_LOG_WARN : PLAZA_LOG_INFO,
              "%s at %.0f%% load: level %d, with %u Hz up, %u Hz down and the nearest %u%s",
              worse ? "overloaded" : "recovering", governor->load * 100, governor->strain, rates.upload_hz,
              rates.snapshot_hz, rates.max_visible, governor->strain >= PLAZA_NO_JOINS ? ", and refusing joins" : "");
}

static void watch_store(const plaza_service *service, const plaza_store *store, const char *name, bool *troubled) {
    const plaza_error *trouble = store ? &plaza_store_get_stats(store)->trouble : NULL;
    if (!trouble || *troubled == (trouble->status != PLAZA_OK)) return;
    *troubled = !*troubled;
    plaza_log(service->gate.config.logger, *troubled ? PLAZA_LOG_ERROR : PLAZA_LOG_INFO, "the %s %s%s", name,
              *troubled ? "is failing: " : "works again", *troubled ? trouble->message : "");
}

void plaza_service_tick(plaza_service *service) {
    int64_t start_us = service->gate.config.steady_us();
    plaza_gate_tick(&service->gate);
    plaza_publisher_advance(service->publisher, start_us);
    watch_store(service, service->config.store, "store", &service->store_troubled);
    watch_store(service, service->config.stream, "stream of events", &service->stream_troubled);
    plaza_moderation_advance(service);
    /* ENet's own totals have 32 bits, so they are emptied on every tick. */
    for (uint32_t i = 0; i < service->gate.listener.host_count; i++) {
        ENetHost *host = service->gate.listener.hosts[i];
        service->received_bytes += host->totalReceivedData;
        service->sent_bytes += host->totalSentData;
        host->totalReceivedData = host->totalSentData = 0;
    }
    int64_t now_us = service->gate.config.steady_us();
    double seconds = (double)(now_us - start_us) * 1e-6;
    service->ticks++;
    service->tick_seconds += seconds;
    for (size_t i = 0; i < PLAZA_TICK_BUCKETS; i++) service->ticks_within[i] += seconds <= plaza_tick_bounds_s[i];
    plaza_histogram_add(&service->period.ticks_ms, seconds * 1000);
    govern(service, now_us - start_us, now_us);
}

const char *plaza_service_obstacle(const plaza_service *service) {
    if (service->stopping) return "stopping";
    if (service->governor.strain >= PLAZA_NO_JOINS) return "overloaded";
    return plaza_room_get_stats(service->gate.room).clients == service->gate.config.room.max_clients ? "full" : NULL;
}
