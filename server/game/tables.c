#include "server/game/tables.h"

#include <stdlib.h>

#include "server/game/attributes.h"
#include "server/game/causes.h"
#include "server/game/event_queue.h"
#include "server/game/players.h"
#include "server/game/props.h"
#include "server/game/requests.h"
#include "server/game/shaping.h"
#include "server/game/timers.h"
#include "server/game/transactions.h"
#include "server/game/venues.h"

plaza_game *plaza_tables_create(plaza_room_world *world, const plaza_game_config *config) {
    plaza_game *game = plaza_alloc(NULL, 1, sizeof *game);
    if (!game) return NULL;
    uint32_t seats = world->sessions->capacity;
    game->world = world;
    game->entities = &world->entities;
    game->sessions = world->sessions;
    game->runtime = world->sessions->context->runtime;
    game->config = *config;
    game->random.state = config->seed;
    game->pending_requests.serial = plaza_random_next(&game->random);
    game->schema.reach = PLAZA_DEFAULT_REACH;
    game->park.id = PLAZA_PARK_ID;
    game->accounts =
        plaza_accounts_create(config->store, seats, config->guest_keep_days, plaza_attributes_check_stored, game);
    game->players = plaza_alloc(NULL, seats, sizeof *game->players);
    game->due_ms = plaza_alloc(NULL, seats, sizeof *game->due_ms);
    game->venue_of = plaza_alloc(NULL, seats, sizeof *game->venue_of);
    game->party_of = plaza_alloc(NULL, seats, sizeof *game->party_of);
    game->avatars = plaza_alloc(NULL, world->entities.capacity, sizeof(void *));
    game->venues = plaza_alloc(NULL, world->park->info.venue_count, sizeof *game->venues);
    game->carried_states = json_object();
    game->outbound = json_array();
    game->events.ring = calloc(PLAZA_MAX_EVENTS, sizeof *game->events.ring); /* Its pages stay untouched until used. */
    if (game->events.ring && game->accounts && game->players && game->due_ms && game->venue_of && game->party_of &&
        game->avatars && game->venues && game->carried_states && game->outbound) {
        return game;
    }
    plaza_tables_destroy(game);
    return NULL;
}

void plaza_tables_destroy(plaza_game *game) {
    plaza_global_state_clear(&game->world->global_state);
    plaza_timers_release(&game->timers);
    plaza_events_release(game);
    plaza_causes_release(game);
    plaza_pending_release(game);
    plaza_accounts_destroy(game->accounts, plaza_transaction_abandon);
    plaza_players_release(game);
    plaza_props_release(game);
    plaza_shaping_release(game);
    plaza_venues_release(game);
    plaza_subject_release(&game->park);
    plaza_schema_release(&game->schema);
    json_decref(game->carried_states);
    json_decref(game->outbound);
    json_decref(game->body_arguments);
    void *blocks[] = {game->due_ms, game->venue_of, game->party_of, game->avatars, game};
    for (size_t i = 0; i < PLAZA_COUNT(blocks); i++) plaza_free(NULL, blocks[i]);
}
