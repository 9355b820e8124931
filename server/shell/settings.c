#include "server/shell/settings.h"

#include <string.h>

#include "sim/base/alloc.h"
#include "sim/base/text.h"

#define OPTION(...) PLAZA_OPTION(plaza_settings, __VA_ARGS__)

static const plaza_option table[] = {
    OPTION("config", PATH, config, "FILE", "a JSON file of settings; also PLAZA_CONFIG", .flag_only = true),
    OPTION("park", PATH, park, "FILE", .help = "the park: JSON, glTF or GLB (default: a built-in empty field)"),
    OPTION("listen", TEXT, listen, "HOST:PORT", .help = "the UDP address; port 0 takes any free port"),
    OPTION("allow_guests", SWITCH, allow_guests, .help = "listen beyond loopback, although anyone may then join"),
    OPTION("upload_hz", COUNT, room.upload_hz, "N", "poses a second from each client", .min = 1,
           .max = PLAZA_MAX_UPLOAD_HZ),
    OPTION("snapshot_hz", COUNT, room.snapshot_hz, "N", "snapshots a second to each client", .min = 1,
           .max = PLAZA_MAX_SNAPSHOT_HZ),
    OPTION("max_clients", COUNT, room.max_clients, "N", "places in the park", .min = 1, .max = PLAZA_MAX_CLIENTS),
    OPTION("max_visible", COUNT, room.max_visible, "N", "avatars that each client sees", .min = 1,
           .max = PLAZA_MAX_VISIBLE),
    OPTION("view_radius", COUNT, room.view_radius, "METRES", "how far each client sees", .min = 1, .max = 2000),
    OPTION("max_bytes_per_s", COUNT, room.max_bytes_per_s, "N",
           "snapshot bytes to each client (default: what the view needs)", .max = 10000000),
    OPTION("timeout_s", COUNT, room.timeout_s, "N", "silence after which a client is sent away", .min = 3, .max = 3600),
    OPTION("log_level", CHOICE, log_level, "debug|info|warn|error", .help = "debug adds every join and leave"),
    OPTION("stats_interval_s", COUNT, stats_interval_s, "N", "between lines of statistics; 0 for none", .max = 86400),
    OPTION("check", SWITCH, check, .help = "load the settings and the park, describe them and exit", .flag_only = true),
    OPTION("version", SWITCH, version, .help = "print the version and exit", .flag_only = true),
    OPTION("help", SWITCH, help, .help = "print this and exit", .flag_only = true),
};

static const plaza_settings defaults = {
    .listen = "127.0.0.1:7777", .room = PLAZA_ROOM_DEFAULTS, .log_level = PLAZA_LOG_INFO, .stats_interval_s = 60};

static void find_config_variable(plaza_settings *settings, char *const *environment) {
    static const char prefix[] = "PLAZA_CONFIG=";
    for (; *environment && !*settings->config; environment++) {
        if (strncmp(*environment, prefix, sizeof prefix - 1) != 0) continue;
        plaza_text_copy(settings->config, sizeof settings->config, *environment + sizeof prefix - 1);
    }
}

static plaza_status check_budget(const plaza_room_config *room, plaza_error *error) {
    enum { LEAST_SNAPSHOT_BYTES = 250 }; /* Headers, a few paths and a profile. */
    uint32_t least = room->snapshot_hz * LEAST_SNAPSHOT_BYTES;
    if (room->max_bytes_per_s == 0 || room->max_bytes_per_s >= least) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "max_bytes_per_s: %u snapshots a second need at least %u, not %u",
                      room->snapshot_hz, least, room->max_bytes_per_s);
}

plaza_status plaza_settings_load(plaza_settings *settings, int count, char *const *arguments, char *const *environment,
                                 FILE *warnings, plaza_error *error) {
    *settings = defaults;
    plaza_options options = {.table = table, .count = PLAZA_COUNT(table), .values = settings};
    /* The flags are read twice: first because they name the file, and last because they override it. */
    plaza_status status = plaza_options_from_flags(&options, count, arguments, error);
    if (status != PLAZA_OK || settings->help || settings->version) return status;
    find_config_variable(settings, environment);
    if (*settings->config) status = plaza_options_from_file(&options, settings->config, error);
    if (status == PLAZA_OK) status = plaza_options_from_environment(&options, environment, warnings, error);
    if (status == PLAZA_OK) status = plaza_options_from_flags(&options, count, arguments, error);
    return status == PLAZA_OK ? check_budget(&settings->room, error) : status;
}

void plaza_settings_print_help(FILE *out) {
    plaza_settings settings = defaults;
    fputs("Usage: plaza-server [OPTION]...\nRuns one park until SIGTERM or SIGINT. SIGUSR1 logs statistics.\n\n", out);
    plaza_options_print_help(&(plaza_options){.table = table, .count = PLAZA_COUNT(table), .values = &settings}, out);
    fputs(
        "\nA setting such as --max-visible can also be the variable PLAZA_MAX_VISIBLE, or the key \"max_visible\" in\n"
        "the config file. Flags override variables, which override the file.\n",
        out);
}
