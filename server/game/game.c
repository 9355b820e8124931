#include "server/game/game.h"

#include <stdarg.h>
#include <stdio.h>

#include "server/game/attributes.h"
#include "server/game/backlog.h"
#include "server/game/causes.h"
#include "server/game/friends.h"
#include "server/game/hosting.h"
#include "server/game/players.h"
#include "server/game/props.h"
#include "server/game/requests.h"
#include "server/game/restoring.h"
#include "server/game/rules.h"
#include "server/game/saving.h"
#include "server/game/timers.h"
#include "server/game/transactions.h"
#include "server/game/venues.h"

void plaza_game_log(const plaza_game *game, plaza_log_level level, const char *format, ...) {
    char text[768];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    game->config.log(game->config.context, level, text);
}

bool plaza_game_is_starting(const plaza_game *game) {
    return game->opening || (!game->rules && plaza_rules_are_loading(game));
}

bool plaza_game_is_paused(const plaza_game *game) {
    return game->opening || plaza_restoring_is_active(game) || plaza_rules_are_loading(game) ||
           plaza_saving_is_active(game);
}

/* All that shares the scheduler's time with the other rooms. */
static void run_script(plaza_game *game) {
    int64_t start_us = game->config.steady_us();
    int64_t until_us = start_us + plaza_script_scheduler_grant(game->config.scheduler, &game->share);
    bool backlogged = plaza_restoring_advance(game, until_us);
    backlogged |= plaza_saving_advance(game, until_us);
    backlogged |= plaza_rules_advance(game, until_us);
    bool paused = plaza_game_is_paused(game);
    if (!paused) plaza_events_advance(game, until_us);
    int64_t end_us = game->config.steady_us();
    backlogged |= !paused && end_us >= until_us &&
                  (plaza_events_are_waiting(game) || plaza_timers_due_ms(game) <= plaza_game_now_ms(game));
    plaza_script_scheduler_charge(game->config.scheduler, &game->share, end_us - start_us, backlogged);
    plaza_events_watch_backlog(game);
}

void plaza_game_finish_restoring(plaza_game *game) {
    plaza_restoring_wait(game);
    plaza_restoring_advance(game, INT64_MAX);
}

void plaza_game_finish_work(plaza_game *game) {
    plaza_game_finish_restoring(game);
    plaza_saving_advance(game, INT64_MAX);
    plaza_saving_wait(game);
    plaza_rules_finish_loading(game);
}

/* The vault goes twice: what the store has finished is answered in this tick, and what handlers begin leaves in it. */
static void advance(void *context) {
    plaza_game *game = context;
    plaza_accounts_advance(game->accounts, game->room->now_us);
    plaza_pending_advance(game);
    plaza_players_advance(game);
    run_script(game);
    plaza_npcs_advance(game);
    plaza_venues_advance(game);
    plaza_causes_advance(game);
    plaza_accounts_advance(game->accounts, game->room->now_us);
}

static bool allocate_tables(plaza_game *game) {
    const plaza_room *room = game->room;
    const plaza_accounts_sink sink = {game,
                                      plaza_player_changed,
                                      plaza_friends_note_account_change,
                                      plaza_transaction_finish,
                                      plaza_player_unreadable,
                                      plaza_attributes_vet};
    game->accounts =
        plaza_accounts_create(game->config.store, room->config.max_clients, game->config.guest_keep_days, &sink);
    game->players = plaza_alloc(NULL, room->config.max_clients, sizeof *game->players);
    game->due_ms = plaza_alloc(NULL, room->config.max_clients, sizeof *game->due_ms);
    game->venue_of = plaza_alloc(NULL, room->config.max_clients, sizeof *game->venue_of);
    game->avatars = plaza_alloc(NULL, room->entities.capacity, sizeof(void *));
    game->venues = plaza_alloc(NULL, room->park->info.venue_count, sizeof *game->venues);
    return plaza_events_init(game) && game->accounts && game->players && game->due_ms && game->venue_of &&
           game->avatars && game->venues;
}

plaza_status plaza_game_create(plaza_room *room, const plaza_game_config *config, plaza_game **out,
                               plaza_error *error) {
    static const plaza_room_hooks hooks = {plaza_player_begin, plaza_player_enter, plaza_player_end,
                                           plaza_player_cross, plaza_player_ask,   advance};
    plaza_game *game = plaza_alloc(NULL, 1, sizeof *game);
    if (!game) return PLAZA_OUT_OF_MEMORY(error);
    game->room = room;
    game->config = *config;
    game->random.state = config->seed;
    game->pending_requests.serial = plaza_random_next(&game->random);
    game->schema.reach = PLAZA_DEFAULT_REACH;
    game->park.id = PLAZA_PARK_ID;
    if (!allocate_tables(game)) {
        plaza_game_destroy(game);
        return PLAZA_OUT_OF_MEMORY(error);
    }
    room->now_us = config->steady_us();
    room->hooks = &hooks;
    room->hooks_context = game;
    *out = game;
    return PLAZA_OK;
}

void plaza_game_destroy(plaza_game *game) {
    if (!game) return;
    game->room->hooks = NULL;
    plaza_global_state_clear(&game->room->global_state);
    plaza_saving_release(game);
    plaza_restoring_release(game);
    plaza_rules_release(game);
    plaza_timers_release(&game->timers);
    plaza_events_release(game);
    plaza_causes_release(game);
    plaza_pending_release(game);
    plaza_accounts_destroy(game->accounts, plaza_transaction_abandon);
    plaza_players_release(game);
    plaza_props_release(game);
    plaza_venues_release(game);
    plaza_subject_release(&game->park);
    plaza_schema_release(&game->schema);
    void *blocks[] = {game->due_ms, game->venue_of, game->avatars, game};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) plaza_free(NULL, blocks[i]);
}

bool plaza_game_is_busy(const plaza_game *game) {
    return plaza_events_are_waiting(game) || plaza_restoring_is_active(game) || game->loading.load ||
           plaza_saving_is_active(game) || plaza_accounts_is_busy(game->accounts);
}

plaza_game_stats plaza_game_get_stats(const plaza_game *game) {
    plaza_game_stats stats = game->stats;
    stats.unsettled = plaza_accounts_unsettled(game->accounts);
    stats.script_bytes = plaza_rules_memory(game);
    stats.waiting_events = plaza_events_count(game);
    stats.backlog_ms = plaza_backlog_ms(game);
    return stats;
}
