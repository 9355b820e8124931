#include "server/life/life.h"

#include <stdarg.h>
#include <stdio.h>

#include "server/life/attributes.h"
#include "server/life/backlog.h"
#include "server/life/causes.h"
#include "server/life/hosting.h"
#include "server/life/letters.h"
#include "server/life/matters.h"
#include "server/life/props.h"
#include "server/life/residents.h"
#include "server/life/restoring.h"
#include "server/life/rules.h"
#include "server/life/saving.h"
#include "server/life/timers.h"
#include "server/life/trades.h"
#include "server/life/venues.h"

void plaza_life_log(const plaza_life *life, plaza_log_level level, const char *format, ...) {
    char text[768];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    life->config.log(life->config.context, level, text);
}

bool plaza_life_is_starting(const plaza_life *life) {
    return life->opening || (!life->rules && plaza_rules_are_loading(life));
}

bool plaza_life_is_paused(const plaza_life *life) {
    return life->opening || plaza_restoring_is_active(life) || plaza_rules_are_loading(life) ||
           plaza_saving_is_active(life);
}

/* All that shares the scheduler's time with the other rooms. */
static void run_script(plaza_life *life) {
    int64_t start_us = life->config.steady_us();
    int64_t until_us = start_us + plaza_scheduler_grant(life->config.scheduler, &life->share);
    bool backlogged = plaza_restoring_advance(life, until_us);
    backlogged |= plaza_saving_advance(life, until_us);
    backlogged |= plaza_rules_advance(life, until_us);
    bool paused = plaza_life_is_paused(life);
    if (!paused) plaza_events_advance(life, until_us);
    int64_t end_us = life->config.steady_us();
    backlogged |= !paused && end_us >= until_us &&
                  (plaza_events_are_waiting(life) || plaza_timers_due_ms(life) <= plaza_life_now_ms(life));
    plaza_scheduler_charge(life->config.scheduler, &life->share, end_us - start_us, backlogged);
    plaza_events_watch_backlog(life);
}

void plaza_life_finish_restoring(plaza_life *life) {
    plaza_restoring_wait(life);
    plaza_restoring_advance(life, INT64_MAX);
}

void plaza_life_finish_work(plaza_life *life) {
    plaza_life_finish_restoring(life);
    plaza_saving_advance(life, INT64_MAX);
    plaza_saving_wait(life);
    plaza_rules_finish_loading(life);
}

/* The vault goes twice: what the store has finished is answered in this tick, and what handlers begin leaves in it. */
static void advance(void *context) {
    plaza_life *life = context;
    plaza_vault_advance(life->vault, life->room->now_us);
    plaza_matters_advance(life);
    plaza_residents_advance(life);
    run_script(life);
    plaza_npcs_advance(life);
    plaza_venues_advance(life);
    plaza_causes_advance(life);
    plaza_vault_advance(life->vault, life->room->now_us);
}

static bool allocate_tables(plaza_life *life) {
    const plaza_room *room = life->room;
    const plaza_vault_sink sink = {life,
                                   plaza_resident_changed,
                                   plaza_letters_touch,
                                   plaza_trade_settled,
                                   plaza_resident_unreadable,
                                   plaza_attributes_vet};
    life->vault = plaza_vault_create(life->config.store, room->config.max_clients, life->config.guest_keep_days, &sink);
    life->residents = plaza_alloc(NULL, room->config.max_clients, sizeof *life->residents);
    life->due_ms = plaza_alloc(NULL, room->config.max_clients, sizeof *life->due_ms);
    life->venue_of = plaza_alloc(NULL, room->config.max_clients, sizeof *life->venue_of);
    life->personas = plaza_alloc(NULL, room->crowd.capacity, sizeof(void *));
    life->venues = plaza_alloc(NULL, room->park->info.venue_count, sizeof *life->venues);
    return plaza_events_init(life) && life->vault && life->residents && life->due_ms && life->venue_of &&
           life->personas && life->venues;
}

plaza_status plaza_life_create(plaza_room *room, const plaza_life_config *config, plaza_life **out,
                               plaza_error *error) {
    static const plaza_room_hooks hooks = {plaza_resident_begin, plaza_resident_enter, plaza_resident_end,
                                           plaza_resident_cross, plaza_resident_ask,   advance};
    plaza_life *life = plaza_alloc(NULL, 1, sizeof *life);
    if (!life) return PLAZA_OUT_OF_MEMORY(error);
    life->room = room;
    life->config = *config;
    life->random.state = config->seed;
    life->matters.serial = plaza_random_next(&life->random);
    life->schema.reach = PLAZA_DEFAULT_REACH;
    life->park.id = PLAZA_PARK_ID;
    if (!allocate_tables(life)) {
        plaza_life_destroy(life);
        return PLAZA_OUT_OF_MEMORY(error);
    }
    room->now_us = config->steady_us();
    room->hooks = &hooks;
    room->hooks_context = life;
    *out = life;
    return PLAZA_OK;
}

void plaza_life_destroy(plaza_life *life) {
    if (!life) return;
    life->room->hooks = NULL;
    plaza_board_clear(&life->room->board);
    plaza_saving_release(life);
    plaza_restoring_release(life);
    plaza_rules_release(life);
    plaza_timers_release(&life->timers);
    plaza_events_release(life);
    plaza_causes_release(life);
    plaza_matters_release(life);
    plaza_vault_destroy(life->vault, plaza_trade_abandon);
    plaza_residents_release(life);
    plaza_props_release(life);
    plaza_venues_release(life);
    plaza_holder_release(&life->park);
    plaza_schema_release(&life->schema);
    void *blocks[] = {life->due_ms, life->venue_of, life->personas, life};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) plaza_free(NULL, blocks[i]);
}

bool plaza_life_is_busy(const plaza_life *life) {
    return plaza_events_are_waiting(life) || plaza_restoring_is_active(life) || life->loading.load ||
           plaza_saving_is_active(life) || plaza_vault_is_busy(life->vault);
}

plaza_life_stats plaza_life_get_stats(const plaza_life *life) {
    plaza_life_stats stats = life->stats;
    stats.unsettled = plaza_vault_unsettled(life->vault);
    stats.script_bytes = plaza_rules_memory(life);
    stats.waiting_events = plaza_events_count(life);
    stats.backlog_ms = plaza_backlog_ms(life);
    return stats;
}
