#include "server/game/game.h"

#include "server/game/body_events.h"
#include "server/game/causes.h"
#include "server/game/featured.h"
#include "server/game/handlers.h"
#include "server/game/players.h"
#include "server/game/props.h"
#include "server/game/requests.h"
#include "server/game/restoring.h"
#include "server/game/rules.h"
#include "server/game/saving.h"
#include "server/game/shaping.h"
#include "server/game/tables.h"
#include "server/game/timers.h"
#include "server/game/venues.h"

plaza_game *plaza_game_create(plaza_room_world *world, plaza_replication *replication,
                              const plaza_game_config *config) {
    plaza_game *game = plaza_tables_create(world, config);
    if (game) game->replication = replication;
    return game;
}

void plaza_game_destroy(plaza_game *game) {
    if (!game) return;
    plaza_saving_release(game);
    plaza_restoring_release(game);
    plaza_rules_release(game);
    plaza_tables_destroy(game);
}

/* The work that shares the scheduler's time with the other rooms. */
static void run_script(plaza_game *game) {
    int64_t start_us = game->runtime->steady_us();
    int64_t until_us = start_us + plaza_script_scheduler_grant(game->config.scheduler, &game->share);
    bool backlogged = plaza_restoring_advance(game, until_us);
    backlogged |= plaza_saving_advance(game, until_us);
    if (!plaza_restoring_is_active(game) && !plaza_saving_is_active(game)) {
        backlogged |= plaza_rules_advance(game, until_us);
    }
    bool paused = plaza_game_is_paused(game);
    if (!paused) plaza_handlers_run(game, until_us);
    int64_t end_us = game->runtime->steady_us();
    backlogged |= !paused && end_us >= until_us &&
                  (game->events.count > 0 || plaza_timers_due_ms(game) <= plaza_game_now_ms(game));
    plaza_script_scheduler_charge(game->config.scheduler, &game->share, end_us - start_us, backlogged);
    plaza_script_backlog_watch(game);
}

/* Transactions that the store has finished are answered in this tick, and those that handlers begin are sent in it. */
void plaza_game_step(plaza_game *game) {
    plaza_body_events_read(game);
    plaza_players_read_world(game);
    plaza_players_read_accounts(game);
    plaza_pending_advance(game);
    plaza_players_advance(game);
    plaza_shaping_advance(game);
    run_script(game);
    plaza_npcs_advance(game);
    plaza_performers_advance(game);
    plaza_venues_advance(game);
    plaza_causes_advance(game);
    plaza_accounts_advance(game->accounts, game->world->now_us);
    plaza_players_read_accounts(game);
}

void plaza_game_quiesce(plaza_game *game, bool moving) {
    game->quiesced = true;
    for (uint32_t i = 0; i < game->pending_requests.used; i++) {
        plaza_pending_request *pending = game->pending_requests.slots[i];
        if (pending && !pending->storing) plaza_pending_fail(game, pending, PLAZA_ERR_SERVER_BUSY, PLAZA_MOVING_WHY);
    }
    for (plaza_player *player = game->players; player < game->players + game->sessions->used; player++) {
        if (player->session) plaza_player_report_leave(game, player, moving);
    }
}

void plaza_game_finish_work(plaza_game *game) {
    plaza_game_finish_restoring(game);
    plaza_saving_finish(game);
    plaza_rules_finish_loading(game);
}

bool plaza_game_is_busy(const plaza_game *game) {
    return game->events.count > 0 || plaza_restoring_is_active(game) || game->loading.rules ||
           plaza_saving_is_active(game) || plaza_accounts_is_busy(game->accounts);
}

plaza_game_stats plaza_game_get_stats(const plaza_game *game) {
    return (plaza_game_stats){plaza_accounts_unsettled(game->accounts), game->events.count, plaza_rules_memory(game),
                              plaza_script_backlog_ms(game)};
}
