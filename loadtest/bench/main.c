#include <stdlib.h>
#include <string.h>

#include "loadtest/bench/contest.h"
#include "loadtest/bench/floor.h"
#include "loadtest/bench/room.h"
#include "server/app/settings.h"
#include "sim/base/alloc.h"

typedef struct request {
    plaza_floor_config floor;
    uint32_t threads, near_hz, steps, seed, scene, percent, instructions;
    plaza_option_text motion, film;
    bool alone, json, help, version;
} request;

#define OPTION(...) PLAZA_OPTION(request, __VA_ARGS__)

static const plaza_option table[] = {
    OPTION("clients", COUNT, floor.clients, "N", "avatars, or connections", .min = 1, .max = 100000),
    OPTION("steps", COUNT, steps, "N", "or frames, of all but floor and room", .min = 1, .max = 1000000),
    OPTION("seed", COUNT, seed, "N", "of bvh, controller, bodies and room", .min = 0, .max = UINT32_MAX),
    OPTION("motion", PATH, motion, "FILE", .help = "of rods: a BVH motion to measure stretch and penetration through"),
    OPTION("scene", CHOICE, scene, "all|pile|mesh|ragdolls|cars|pyramid", .help = "of bodies"),
    OPTION("percent", COUNT, percent, "N", "of bodies: how many, against the usual number", .min = 1, .max = 2000),
    OPTION("instructions", COUNT, instructions, "N", "of bodies: 0 for the widest SIMD, up to scalar", .min = 0,
           .max = 2),
    OPTION("alone", SWITCH, alone, .help = "of bodies: leave Jolt out"),
    OPTION("film", PATH, film, "FOLDER", .help = "of bodies: write four pictures a second there"),
    OPTION("upload_hz", COUNT, floor.upload_hz, "N", "of floor and room: uploads a second from each", .min = 1,
           .max = PLAZA_MAX_UPLOAD_HZ),
    OPTION("snapshot_hz", COUNT, floor.snapshot_hz, "N", "of floor and room: snapshots a second to each", .min = 1,
           .max = PLAZA_MAX_SNAPSHOT_HZ),
    OPTION("duration", NUMBER, floor.duration_s, "S", "of floor and room: seconds to measure", .min = 0.1, .max = 3600),
    OPTION("near_hz", COUNT, near_hz, "N", "of room: the rate of the close tier", .max = PLAZA_MAX_NEAR_HZ),
    OPTION("threads", COUNT, threads, "N", "of room", .min = 1, .max = PLAZA_MAX_THREADS),
    OPTION("json", SWITCH, json, .help = "print one JSON object"),
    OPTION("version", SWITCH, version, .help = "print the version and exit"),
    OPTION("help", SWITCH, help, .help = "print this and exit"),
};

static plaza_status run_floor(const request *asked, plaza_error *error) {
    const plaza_floor_config *config = &asked->floor;
    plaza_floor_result result;
    plaza_status status = plaza_floor_measure(config, &result, error);
    if (status != PLAZA_OK) return status;
    if (asked->json) {
        printf("{\"clients\":%u,\"server_cores\":%.4f,\"server_rss_mb\":%.1f,\"snapshots_received_percent\":%.2f}\n",
               config->clients, result.server_cores, result.server_rss_mb, result.snapshots_received_percent);
    } else {
        printf(
            "Bare ENet with %u clients at %u Hz up and %u Hz down: %.3f cores, %.1f MB, %.1f%% of snapshots received\n",
            config->clients, config->upload_hz, config->snapshot_hz, result.server_cores, result.server_rss_mb,
            result.snapshots_received_percent);
    }
    return PLAZA_OK;
}

static plaza_status run_room(const request *asked, plaza_error *error) {
    plaza_room_bench_config config = {PLAZA_ROOM_DEFAULTS, asked->threads, asked->seed, asked->floor.duration_s};
    config.room.max_clients = asked->floor.clients;
    config.room.rates.upload_hz = asked->floor.upload_hz;
    config.room.rates.snapshot_hz = asked->floor.snapshot_hz;
    config.room.near_hz = asked->near_hz;
    plaza_room_bench_result result;
    plaza_status status = plaza_room_bench_run(&config, &result, error);
    if (status != PLAZA_OK) return status;
    printf(asked->json
               ? "{\"clients\":%u,\"threads\":%u,\"wall_ms_per_s\":%.1f,\"cpu_ms_per_s\":%.1f,\"serial_percent\":%.2f,"
                 "\"down_bytes_per_s\":%.0f,\"digest\":\"%016llx\"}\n"
               : "%u strollers, %u threads: each second takes %.1f ms, and %.1f ms of CPU of which %.1f%% is serial\n"
                 "Each is sent %.0f bytes a second; the digest of those is %016llx\n",
           config.room.max_clients, config.threads, result.wall_ms_per_s, result.cpu_ms_per_s, result.serial_percent,
           result.down_bytes_per_s, (unsigned long long)result.digest);
    return PLAZA_OK;
}

static const struct benchmark {
    const char *name, *help;
    uint32_t clients;
    plaza_status (*run)(const plaza_contest *contest, plaza_error *error);
    plaza_status (*run_crowd)(const request *asked, plaza_error *error); /* In place of a contest. */
} benchmarks[] = {
    {"bvh", "updates and queries of the broad phase, beside Jolt's and Bullet's", 10000, .run = plaza_contest_bvh},
    {"controller", "a step of the capsule controller, beside Jolt's CharacterVirtual", 1000,
     .run = plaza_contest_controller},
    {"bodies", "a step of piles, ragdolls and cars, beside Jolt's", 0, .run = plaza_contest_bodies},
    {"springs", "a frame of VRM springs, with each kind of instructions", 35, .run = plaza_contest_springs},
    {"rods", "the same for rods and cloth, and how true they are", 35, .run = plaza_contest_rods},
    {"floor", "what a crowd costs on bare ENet over loopback, to compare plaza-server with", 4000,
     .run_crowd = run_floor},
    {"room", "the whole tick of one room of strollers, without sockets, on any number of threads", 20000,
     .run_crowd = run_room},
};

static plaza_status run(const struct benchmark *chosen, const request *asked, plaza_error *error) {
    if (!chosen) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG,
                          "name a benchmark: bvh, controller, bodies, springs, rods, floor or room; see --help");
    }
    const plaza_contest contest = {asked->floor.clients, asked->steps,        asked->seed,  asked->json,  asked->motion,
                                   asked->percent,       asked->instructions, asked->scene, asked->alone, asked->film};
    return chosen->run ? chosen->run(&contest, error) : chosen->run_crowd(asked, error);
}

static void print_help(const plaza_options *options) {
    puts("Usage: plaza-bench BENCHMARK [OPTION]...\n");
    for (size_t i = 0; i < PLAZA_COUNT(benchmarks); i++) {
        printf("  %-12s%s", benchmarks[i].name, benchmarks[i].help);
        if (benchmarks[i].clients) printf("; %u clients", benchmarks[i].clients);
        putchar('\n');
    }
    putchar('\n');
    plaza_options_print_help(options, stdout);
}

int main(int argc, char **argv) {
    int named = argc > 1 && argv[1][0] != '-';
    const struct benchmark *chosen = NULL;
    for (size_t i = 0; named && i < PLAZA_COUNT(benchmarks); i++) {
        if (strcmp(argv[1], benchmarks[i].name) == 0) chosen = &benchmarks[i];
    }
    const request defaults = {{chosen ? chosen->clients : 0, .upload_hz = 10, .snapshot_hz = 2, .duration_s = 10},
                              .steps = chosen && chosen->run == plaza_contest_bodies ? 600 : 1000,
                              .threads = 1,
                              .seed = 1,
                              .percent = 100};
    request asked = defaults;
    plaza_options options = {.table = table, .count = PLAZA_COUNT(table), .values = &asked};
    plaza_error error;
    plaza_status status = plaza_options_from_flags(&options, argc - 1 - named, argv + 1 + named, &error);
    if (status == PLAZA_OK && asked.help) {
        asked = defaults;
        print_help(&options);
    } else if (status == PLAZA_OK && asked.version) {
        printf("plaza-bench %s\n", plaza_version());
    } else if (status == PLAZA_OK) {
        status = run(chosen, &asked, &error);
    }
    if (status == PLAZA_OK) return EXIT_SUCCESS;
    fprintf(stderr, "plaza-bench: %s\n", error.message);
    return EXIT_FAILURE;
}
