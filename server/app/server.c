#include "server/app/server.h"

#include <sodium.h>
#include <uv.h>

#include "server/app/stores.h"
#include "server/fleet/moderation.h"
#include "server/world/control.h"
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
    const plaza_game_stats life = plaza_game_get_stats(hall->life);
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

static plaza_status bring_to_life(plaza_service *service, plaza_hall *hall, plaza_error *error) {
    const plaza_gate_config *gate = &service->gate.config;
    const plaza_service_config *config = &service->config;
    plaza_game_config life = {.store = config->store,
                              .stream = service->publisher,
                              .limits = config->script,
                              .steady_us = gate->steady_us,
                              .unix_s = gate->unix_s,
                              .context = gate->logger,
                              .log = log_rules,
                              .room_id = hall->config.id,
                              .neighbours = config->neighbours,
                              .guest_keep_days = config->guest_keep_days,
                              .scheduler = &service->scheduler};
    randombytes_buf(&life.seed, sizeof life.seed);
    return plaza_game_create(hall->room, &life, &hall->life, error);
}

plaza_status plaza_service_start(plaza_service *service, const plaza_service_config *config, plaza_error *error) {
    const plaza_gate_config *gate = &service->gate.config;
    plaza_hall *hall = &service->hall;
    service->config = *config;
    service->shedder = plaza_load_shedder_make(config->overload_percent, gate->room.rates, gate->steady_us());
    service->scheduler.worker = config->worker;
    service->saves.store = config->store;
    service->started_s = gate->unix_s();
    plaza_joins_start(&service->joins, &service->gate, config->store);
    *hall = (plaza_hall){.room = service->gate.room,
                         .config = {NULL, gate->park, config->rules ? config->rules : "", gate->room.max_clients}};
    plaza_status status = plaza_start_publisher(service, error);
    if (status == PLAZA_OK) status = bring_to_life(service, hall, error);
    if (status != PLAZA_OK) return status;
    begin_period(service);
    if (config->neighbours) {
        plaza_game_quiesce(hall->life);
        return PLAZA_OK;
    }
    status = plaza_service_restore_hall(service, hall, NULL, error);
    return status == PLAZA_OK ? plaza_checkpoints_await_opening(&hall->checkpoints, gate->steady_us(), error) : status;
}

void plaza_service_close(plaza_service *service) {
    plaza_moderation_release(service);
    plaza_joins_release(&service->joins);
    plaza_checkpoints_release(&service->hall.checkpoints);
    plaza_game_destroy(service->hall.life);
    plaza_worker_destroy(service->config.worker);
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
        plaza_room_set_rates(hall->room, plaza_load_shedder_rates(&service->shedder));
        plaza_room_set_busy(hall->room, service->shedder.level >= PLAZA_NO_JOINS);
    }
}

static void destroy_hall(plaza_hall *hall) {
    plaza_checkpoints_release(&hall->checkpoints);
    plaza_game_destroy(hall->life);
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

plaza_status plaza_service_restore_hall(plaza_service *service, plaza_hall *hall, const char *handoff,
                                        plaza_error *error) {
    enum { FLEET_KEEP_S = 30 * 86400 };
    plaza_checkpoints_config config = {.life = hall->life,
                                       .channel = &service->saves,
                                       .logger = service->gate.config.logger,
                                       .name = hall->config.id ? hall->config.id : hall->config.park->info.name,
                                       .keep_s = hall->config.id ? FLEET_KEEP_S : 0,
                                       .handoff = handoff,
                                       .is_fresh = service->config.fresh_room};
    plaza_status status = *hall->config.rules ? plaza_read_script(hall->config.rules, &config.script, error) : PLAZA_OK;
    plaza_checkpoints_open(&hall->checkpoints, &config);
    return status;
}

void plaza_service_close_hall(plaza_service *service, plaza_hall *hall) {
    plaza_hall **link = &service->hall.next;
    while (*link != hall) link = &(*link)->next;
    *link = hall->next;
    add_counters(&service->retired, hall);
    destroy_hall(hall);
}

static void report_rules(const plaza_service *service, plaza_hall *hall, const plaza_error *outcome) {
    const plaza_logger *logger = service->gate.config.logger;
    const char *of = hall->config.id ? " of room " : "", *id = hall->config.id ? hall->config.id : "";
    if (outcome->status != PLAZA_OK) {
        plaza_log(logger, PLAZA_LOG_ERROR, "the rules%s%s %s: %s", of, id,
                  hall->is_reloading ? "stay as they were" : "have not started", outcome->message);
    } else if (hall->is_reloading) {
        plaza_log(logger, PLAZA_LOG_INFO, "reloaded the rules%s%s", of, id);
    }
}

void plaza_service_reload_rules(plaza_service *service) {
    for (plaza_hall *hall = &service->hall; hall; hall = hall->next) {
        if (!*hall->config.rules) continue;
        json_t *script = NULL;
        plaza_error error;
        hall->is_reloading = true;
        if (plaza_read_script(hall->config.rules, &script, &error) != PLAZA_OK) {
            report_rules(service, hall, &error);
        } else {
            plaza_checkpoints_load_script(&hall->checkpoints, script);
        }
    }
}

static void advance_halls(plaza_service *service, int64_t now_us) {
    for (plaza_hall *hall = &service->hall; hall; hall = hall->next) {
        plaza_error outcome;
        if (plaza_game_poll_load(hall->life, &outcome)) report_rules(service, hall, &outcome);
        plaza_checkpoints_advance(&hall->checkpoints, now_us);
    }
}

int64_t plaza_service_backlog_ms(const plaza_service *service) {
    int64_t longest_ms = 0;
    for (const plaza_hall *hall = &service->hall; hall; hall = hall->next) {
        longest_ms = PLAZA_MAX(longest_ms, plaza_game_get_stats(hall->life).backlog_ms);
    }
    return longest_ms;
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
                                        {"overload", service->shedder.level},
                                        PLAZA_COUNTERS(SINCE)};
#undef SINCE
    plaza_log_figures(service->gate.config.logger, "stats", figures, PLAZA_COUNT(figures));
    begin_period(service);
}

plaza_status plaza_service_set_rates(plaza_service *service, plaza_rates rates, plaza_error *error) {
    plaza_status status = plaza_room_check_rates(&service->gate.config.room, rates, error);
    if (status != PLAZA_OK) return status;
    service->shedder.wanted = rates;
    obey_governor(service);
    return PLAZA_OK;
}

static void govern(plaza_service *service, int64_t worked_us, int64_t now_us) {
    plaza_load_shedder *shedder = &service->shedder;
    plaza_overload_level before = shedder->level;
    /* Key exchanges have a ration of their own, and a rush at the door is over before shedding would help. */
    shedder->backlog_ms = plaza_service_backlog_ms(service);
    if (!plaza_load_shedder_count(shedder, worked_us - service->gate.exchange_us, now_us)) return;
    obey_governor(service);
    plaza_rates rates = plaza_load_shedder_rates(shedder);
    bool worse = shedder->level > before;
    plaza_log(service->gate.config.logger, worse ? PLAZA_LOG_WARN : PLAZA_LOG_INFO,
              "%s at %.0f%% load%s: level %d, with %u Hz up, %u Hz down and the nearest %u%s",
              worse ? "overloaded" : "recovering", shedder->load * 100,
              shedder->backlog_ms >= PLAZA_HEAVY_BACKLOG_MS ? " with the rules behind" : "", shedder->level,
              rates.upload_hz, rates.snapshot_hz, rates.max_visible,
              shedder->level >= PLAZA_NO_JOINS ? ", and refusing joins" : "");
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
    plaza_script_scheduler_begin_tick(&service->scheduler);
    plaza_gate_tick(&service->gate);
    advance_halls(service, start_us);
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
    if (service->shedder.level >= PLAZA_NO_JOINS) return "overloaded";
    return plaza_room_get_stats(service->gate.room).clients == service->gate.config.room.max_clients ? "full" : NULL;
}
