#include <stdlib.h>
#include <string.h>

#include "loadtest/bench/floor.h"
#include "server/shell/settings.h"
#include "sim/base/alloc.h"

typedef struct request {
    plaza_floor_config floor;
    bool json, help, version;
} request;

#define OPTION(...) PLAZA_OPTION(request, __VA_ARGS__)

static const plaza_option table[] = {
    OPTION("clients", COUNT, floor.clients, "N", "connections", .min = 1, .max = 100000),
    OPTION("upload_hz", COUNT, floor.upload_hz, "N", "uploads a second from each", .min = 1,
           .max = PLAZA_MAX_UPLOAD_HZ),
    OPTION("snapshot_hz", COUNT, floor.snapshot_hz, "N", "snapshots a second to each", .min = 1,
           .max = PLAZA_MAX_SNAPSHOT_HZ),
    OPTION("duration", NUMBER, floor.duration_s, "S", "seconds to measure", .min = 0.1, .max = 3600),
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

int main(int argc, char **argv) {
    const request defaults = {.floor = {.clients = 4000, .upload_hz = 10, .snapshot_hz = 2, .duration_s = 10}};
    request asked = defaults;
    plaza_options options = {.table = table, .count = PLAZA_COUNT(table), .values = &asked};
    int named = argc > 1 && argv[1][0] != '-';
    plaza_error error;
    plaza_status status = plaza_options_from_flags(&options, argc - 1 - named, argv + 1 + named, &error);
    if (status == PLAZA_OK && asked.help) {
        asked = defaults;
        puts("Usage: plaza-bench floor [OPTION]...\n"
             "Measures what a crowd costs on bare ENet over loopback: the floor that plaza-server is compared with.\n");
        plaza_options_print_help(&options, stdout);
    } else if (status == PLAZA_OK && asked.version) {
        printf("plaza-bench %s\n", plaza_version());
    } else if (status == PLAZA_OK) {
        bool known = named && strcmp(argv[1], "floor") == 0;
        status = known ? run_floor(&asked, &error)
                       : PLAZA_FAIL(&error, PLAZA_ERR_CONFIG, "name a benchmark: floor; see --help");
    }
    if (status == PLAZA_OK) return EXIT_SUCCESS;
    fprintf(stderr, "plaza-bench: %s\n", error.message);
    return EXIT_FAILURE;
}
