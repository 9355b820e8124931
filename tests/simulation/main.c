#include <sys/wait.h>
#include <unistd.h>

#include "server/base/options.h"
#include "tests/simulation/outcome.h"
#include "tests/support/redis.h"

typedef enum kind { KIND_MIXED, KIND_SERVER, KIND_FLEET, KIND_PLAY, KINDS } kind;

static const char *const kind_names[KINDS] = {"mixed", "server", "fleet", "play"};

typedef struct request {
    uint32_t seed, seeds, kind;
    bool tell, help;
} request;

static const plaza_option table[] = {
    PLAZA_OPTION(request, "seed", COUNT, seed, "N", "the first seed", .max = UINT32_MAX / 2.0),
    PLAZA_OPTION(request, "seeds", COUNT, seeds, "N", "how many to run", .min = 1, .max = 1000000),
    PLAZA_OPTION(request, "kind", CHOICE, kind, "mixed|server|fleet|play",
                 .help = "what a seed runs; mixed takes the others in turn"),
    PLAZA_OPTION(request, "tell", SWITCH, tell, .help = "print every fault, event and line of the log"),
    PLAZA_OPTION(request, "help", SWITCH, help, .help = "print this and exit"),
};

static request asked = {.seed = 1, .seeds = 1};
static test_redis redis;

static kind kind_of(uint32_t seed) {
    static const kind turns[] = {KIND_FLEET, KIND_SERVER, KIND_PLAY};
    return asked.kind != KIND_MIXED ? (kind)asked.kind : turns[seed % PLAZA_COUNT(turns)];
}

/* Runs the seed in a child process, so that even a crash reports its seed. */
static bool passes(uint32_t seed, bool tells, outcome *result) {
    /* The simulation never kills Redis, so syncing would only cost time. Like a hosted Redis, this one hides that
     * setting. */
    static const char *const unsynced[] = {"--appendfsync", "no", "--rename-command", "CONFIG", "", NULL};
    if (kind_of(seed) == KIND_FLEET && !redis.port) test_redis_start(&redis, unsynced);
    int ends[2], status = 1;
    fflush(NULL);
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0) return false;
    if (child == 0) {
        *result = kind_of(seed) == KIND_FLEET ? simulate_fleet(seed, tells, redis.port)
                                              : simulate_server(seed, tells, kind_of(seed) == KIND_PLAY);
        exit(write(ends[1], result, sizeof *result) == sizeof *result ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    close(ends[1]);
    bool whole = read(ends[0], result, sizeof *result) == sizeof *result;
    close(ends[0]);
    return waitpid(child, &status, 0) == child && status == 0 && whole;
}

/* The first seed of each kind runs twice. */
static bool passes_repeatably(uint32_t seed, outcome *result) {
    static bool repeated[KINDS];
    if (!passes(seed, asked.tell, result)) return false;
    if (repeated[kind_of(seed)]) return true;
    repeated[kind_of(seed)] = true;
    outcome again;
    if (passes(seed, false, &again) && again.digest == result->digest) return true;
    fputs("A second run of the same seed went otherwise.", stderr);
    return false;
}

int main(int argc, char **argv) {
    plaza_options options = {.table = table, .count = PLAZA_COUNT(table), .values = &asked};
    plaza_error error;
    if (plaza_options_from_flags(&options, argc - 1, argv + 1, &error) != PLAZA_OK) {
        fprintf(stderr, "plaza-simulate: %s\n", error.message);
        return 2;
    }
    if (asked.help) {
        puts("Usage: plaza-simulate [OPTION]...\nRuns servers and their clients under seeded faults, and checks "
             "them.\n");
        plaza_options_print_help(&options, stdout);
        return EXIT_SUCCESS;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    outcome total = {0};
    uint32_t failures = 0;
    for (uint32_t seed = asked.seed; seed < asked.seed + asked.seeds; seed++) {
        outcome result;
        if (passes_repeatably(seed, &result)) {
#define ADD(name, words) total.name += result.name;
            OUTCOME_COUNTS(ADD)
        } else {
            fprintf(stderr, "\nFAILED. To replay it: %s --tell --kind %s --seed %u\n", argv[0],
                    kind_names[kind_of(seed)], seed);
            failures++;
        }
    }
    test_redis_stop(&redis);
    printf("%u seeds from %u, of which %u failed", asked.seeds, asked.seed, failures);
#define PRINT(name, words) printf("; %llu " words, (unsigned long long)total.name);
    OUTCOME_COUNTS(PRINT)
    putchar('\n');
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
