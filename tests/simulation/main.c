#include <sys/wait.h>
#include <unistd.h>

#include "server/cli/options.h"
#include "tests/simulation/simulation.h"

enum { STIRRED_S = 90, CALM_S = 45 };

#define PARK                                                                                                           \
    "{'name': 'Yard', 'boundary': {'min': [-16, 0, -16], 'max': [16, 8, 16]}, 'spawns': [{'position': [0, 0, 0], "     \
    "'radius': 3}],"                                                                                                   \
    "'solids': [{'center': [-6, 0.1, -6], 'size': [4, 0.2, 4]}, {'name': 'Wall', 'center': [6, 2, 0], 'size': [0.2, "  \
    "4, 8]}],"                                                                                                         \
    "'zones': [{'name': 'Moved', 'center': [-5, 2, 5], 'size': [6, 4, 6]}, {'name': 'Gate', 'center': [3, 2, 0], "     \
    "'size': [0.1, 4, 30]},"                                                                                           \
    "{'name': 'Middle', 'center': [0, 2, 0], 'size': [5, 4, 5]}]}"

typedef struct request {
    uint32_t seed, seeds;
    bool tell, help;
} request;

static const plaza_option table[] = {
    PLAZA_OPTION(request, "seed", COUNT, seed, "N", "the first seed", .max = UINT32_MAX / 2.0),
    PLAZA_OPTION(request, "seeds", COUNT, seeds, "N", "how many to run", .min = 1, .max = 1000000),
    PLAZA_OPTION(request, "tell", SWITCH, tell, .help = "print every fault, event and line of the log"),
    PLAZA_OPTION(request, "help", SWITCH, help, .help = "print this and exit"),
};

simulation world;
static request asked = {.seed = 1, .seeds = 1};

static void cast_players(void) {
    world.player_count = 3 + plaza_random_below(&world.random, MOST_PLAYERS - 2);
    for (uint32_t i = 0; i < world.player_count; i++) {
        char name[32];
        snprintf(name, sizeof name, "account-%u", i);
        actor *self = stage_cast(name);
        self->clock_rate = 1 + plaza_random_range(&world.random, -300e-6F, 300e-6F);
        self->frame_us = 8000 + plaza_random_below(&world.random, 32000);
        assert_ok(plaza_client_set_playback(self->client, 0, plaza_random_below(&world.random, 2), NULL));
        world.players[i] = (player){.actor = self, .wants_in = true};
    }
}

static void simulate(uint32_t seed) {
    world = (simulation){.random = {seed}, .tells = asked.tell};
    plaza_room_config config = stage_config();
    config.max_clients = MOST_PLAYERS;
    config.rates.max_visible = 32;
    world.stage = stage_open_seeded(park_from(PARK), config, seed);
    world.stage->rules = scratch_text("rules.lua", trading_rules);
    stage_restart_server();
    world.changes_park = seed % 2;
    cast_players();
    world.stage->after_tick = check_server;
    world.stage->after_frame = check_player;
    for (int tenth = 0; tenth < 10 * (STIRRED_S + CALM_S); tenth++) {
        world.stage->server.logger.level = world.tells ? PLAZA_LOG_DEBUG : PLAZA_LOG_ERROR + 1;
        (tenth < 10 * STIRRED_S ? stir : calm)();
        stage_run(0.1);
    }
    check_convergence();
    stage_close(NULL);
}

/* In a process of its own, so that even a crash names its seed. */
static bool passes(uint32_t seed, simulation *outcome) {
    int ends[2], status = 1;
    fflush(NULL);
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0) return false;
    if (child == 0) {
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        simulate(seed);
        exit(write(ends[1], &world, sizeof world) == sizeof world ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    close(ends[1]);
    FILE *from = fdopen(ends[0], "r");
    bool whole = from && fread(outcome, sizeof *outcome, 1, from) == 1;
    if (from) fclose(from);
    return waitpid(child, &status, 0) == child && status == 0 && whole;
}

int main(int argc, char **argv) {
    plaza_options options = {.table = table, .count = PLAZA_COUNT(table), .values = &asked};
    plaza_error error;
    if (plaza_options_from_flags(&options, argc - 1, argv + 1, &error) != PLAZA_OK) {
        fprintf(stderr, "plaza-simulate: %s\n", error.message);
        return 2;
    }
    if (asked.help) {
        puts(
            "Usage: plaza-simulate [OPTION]...\nRuns a server and its clients under seeded faults, and checks them.\n");
        plaza_options_print_help(&options, stdout);
        return EXIT_SUCCESS;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    static simulation outcome, again, total;
    uint32_t failures = 0;
    for (uint32_t seed = asked.seed; seed < asked.seed + asked.seeds; seed++) {
        bool passed = passes(seed, &outcome);
        if (passed && seed == asked.seed && (!passes(seed, &again) || again.digest != outcome.digest)) {
            fputs("A second run of the same seed went otherwise.", stderr);
            passed = false;
        }
        if (!passed) fprintf(stderr, "\nFAILED. To replay it: %s --tell --seed %u\n", argv[0], seed);
        failures += !passed;
        total.ticks += passed * outcome.ticks;
        total.faults += passed * outcome.faults;
        total.resumes += passed * outcome.resumes;
        total.restarts += passed * outcome.restarts;
        total.swaps += passed * outcome.swaps;
    }
    printf("%u seeds from %u, of which %u failed: %llu ticks checked, %llu faults, %llu interruptions survived, %llu "
           "stays begun again, %llu swaps acknowledged\n",
           asked.seeds, asked.seed, failures, (unsigned long long)total.ticks, (unsigned long long)total.faults,
           (unsigned long long)total.resumes, (unsigned long long)total.restarts, (unsigned long long)total.swaps);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
