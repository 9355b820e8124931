/* The simulation of a single server. */
#include "tests/simulation/outcome.h"
#include "tests/simulation/simulation.h"

enum { FAULTS_S = 90, CALM_S = 45 };

#define PARK(solid)                                                                                                    \
    "{'name': 'Yard', 'boundary': {'min': [-16, 0, -16], 'max': [16, 8, 16]}, 'spawns': [{'position': [0, 0, 0], "     \
    "'radius': 3}],"                                                                                                   \
    "'solids': [" solid                                                                                                \
    "{'center': [-6, 0.1, -6], 'size': [4, 0.2, 4]}, {'name': 'Wall', 'center': [6, 2, 0], 'size': [0.2, "             \
    "4, 8]}],"                                                                                                         \
    "'zones': [{'name': 'Moved', 'center': [-5, 2, 5], 'size': [6, 4, 6]}, {'name': 'Gate', 'center': [3, 2, 0], "     \
    "'size': [0.1, 4, 30]},"                                                                                           \
    "{'name': 'Middle', 'center': [0, 2, 0], 'size': [5, 4, 5]}]}"

#define TURNSTILE "{'name': 'Turnstile', 'center': [0, 2, -5], 'size': [10, 4, 0.3], 'key': 'ticket'},"

simulation world;

static void cast_players(void) {
    world.player_count = 3 + plaza_random_below(&world.random, MOST_PLAYERS - 2);
    for (uint32_t i = 0; i < world.player_count; i++) {
        char name[32];
        snprintf(name, sizeof name, "account-%u", i);
        actor *self = stage_add_actor(name);
        self->clock_rate = 1 + plaza_random_range(&world.random, -300e-6F, 300e-6F);
        self->frame_us = 8000 + plaza_random_below(&world.random, 32000);
        assert_ok(plaza_client_set_playback(self->client, 0, plaza_random_below(&world.random, 2), NULL));
        world.players[i] = (player){.actor = self, .wants_in = true};
    }
}

outcome simulate_server(uint32_t seed, bool tells, bool plays) {
    world = (simulation){.random = {seed}, .tells = tells, .plays = plays};
    plaza_room_config config = stage_config();
    config.max_clients = MOST_PLAYERS;
    config.rates.max_visible = 32;
    config.near_hz = seed / 2 % 2 ? 20 : 0;
    world.stage = stage_open_seeded(park_from(plays ? PARK(TURNSTILE) : PARK("")), config, seed);
    world.stage->rules = scratch_text("rules.lua", trading_rules);
    stage_restart_server();
    world.changes_park = seed % 2 && !plays;
    cast_players();
    world.stage->after_tick = check_server;
    world.stage->after_frame = check_player;
    for (int tenth = 0; tenth < 10 * (FAULTS_S + CALM_S); tenth++) {
        stage_server()->runtime.logger.level = world.tells ? PLAZA_LOG_DEBUG : PLAZA_LOG_OFF;
        (tenth < 10 * FAULTS_S ? random_step : calm)();
        stage_run(0.1);
    }
    check_convergence();
    stage_close(NULL);
    return (outcome){world.ticks, world.faults, world.resumes,         world.restarts,
                     world.swaps, world.deeds,  .digest = world.digest};
}
