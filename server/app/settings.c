#include "server/app/settings.h"

#include <string.h>

#include "server/accounts/accounts.h"
#include "server/app/load_shedder.h"
#include "server/session/sessions.h"
#include "sim/base/alloc.h"
#include "sim/base/text.h"

#define OPTION(...) PLAZA_OPTION(plaza_settings, __VA_ARGS__)

static const plaza_option table[] = {
    OPTION("config", PATH, config, "FILE", "a JSON file of settings; also PLAZA_CONFIG", .flag_only = true),
    OPTION("park", PATH, park, "FILE", .help = "the park: JSON, glTF or GLB (default: a built-in empty field)"),
    OPTION("rules", PATH, rules, "FILE", .help = "the park's Lua script"),
    OPTION("store", PATH, store, "FILE|URL", .help = "where accounts are kept: an SQLite file, or redis://HOST:PORT"),
    OPTION("store_replicas", COUNT, store_replicas, "N", "of Redis that must have a change before it is acknowledged",
           .max = 16),
    OPTION("store_accept_risks", TEXT, store_accept_risks, "SETTING,...",
           .help = "settings of Redis that may lose acknowledged writes, such as appendfsync"),
    OPTION("guest_keep_days", COUNT, guest_keep_days, "N", "after its last visit, that a guest's account is kept",
           .min = 1, .max = 3660),
    OPTION("events", TEXT, events, "URL", .help = "the Redis whose stream gets the park's events, for a backend"),
    OPTION("script_memory_mb", COUNT, script.memory_mb, "N", "that the script may hold", .min = 1, .max = 1024),
    OPTION("script_instructions", COUNT, script.instructions, "N", "that one handler may run", .min = 1000,
           .max = 100000000),
    OPTION("listen", TEXT, listen, "HOST:PORT", .help = "the UDP address; port 0 takes any free port"),
    OPTION("http_listen", TEXT, http_listen, "HOST:PORT|off",
           .help = "for health, metrics and the admin API (default: the same port on 127.0.0.1)"),
    OPTION("websocket_listen", TEXT, websocket.listen, "HOST:PORT",
           .help = "the TCP address for browsers; [::]:443 takes IPv6 too (default: none)"),
    OPTION("tls_cert", PATH, websocket.tls_cert, "FILE", .help = "for that, the certificate chain in PEM"),
    OPTION("tls_key", PATH, websocket.tls_key, "FILE", .help = "and its key"),
    OPTION("trusted_proxies", TEXT, websocket.trusted_proxies, "ADDRESS[/BITS],...",
           .help = "whose X-Forwarded-For gives a WebSocket client's address"),
    OPTION("origins", TEXT, websocket.origins, "URL,...",
           .help = "whose pages may connect (default: its own, and localhost's)"),
    OPTION("web_root", PATH, websocket.web_root, "FOLDER", .help = "files to serve on the same port"),
    OPTION("advertise_websocket", TEXT, websocket.advertise, "URL",
           .help = "at which clients reach that, through a proxy or in a fleet"),
    OPTION("keys", PATH, keys, "FILE", .help = "the server's key, the keys of tickets, and admin tokens"),
    OPTION("audience", TEXT, audience, "NAME", .help = "the \"aud\" that a ticket must have"),
    OPTION("allow_guests", SWITCH, allow_guests, .help = "admit anyone without a ticket, on any address"),
    OPTION("upload_hz", COUNT, room.rates.upload_hz, "N", "poses a second from each client", .min = 1,
           .max = PLAZA_MAX_UPLOAD_HZ),
    OPTION("snapshot_hz", COUNT, room.rates.snapshot_hz, "N", "snapshots a second to each client", .min = 1,
           .max = PLAZA_MAX_SNAPSHOT_HZ),
    OPTION("max_clients", COUNT, room.max_clients, "N", "places, in all of its rooms", .min = 1,
           .max = PLAZA_MAX_CLIENTS),
    OPTION("max_visible", COUNT, room.rates.max_visible, "N", "avatars that each client sees", .min = 1,
           .max = PLAZA_MAX_VISIBLE),
    OPTION("view_radius", COUNT, room.view_radius, "METRES", "how far each client sees", .min = 1, .max = 2000),
    OPTION("max_bytes_per_s", COUNT, room.max_bytes_per_s, "N",
           "snapshot bytes to each client (default: what the view needs)", .max = 10000000),
    OPTION("timeout_s", COUNT, room.timeout_s, "N", "silence after which a session ends", .min = 3, .max = 3600),
    OPTION("handshakes_per_tick", COUNT, handshakes_per_tick, "N", "key exchanges in each 20 ms", .min = 1,
           .max = 1000),
    OPTION("overload_percent", COUNT, overload_percent, "N", "of its time at work, above which the server sheds load",
           .min = 1, .max = 100),
    OPTION("fleet", SWITCH, fleet, .help = "share people and rooms with the other servers on the Redis of --store"),
    OPTION("advertise", TEXT, advertise, "HOST:PORT",
           .help = "in a fleet, where clients reach this server (default: as it listens)"),
    OPTION("parks", PATH, parks, "FOLDER", .help = "more parks: each file there, with NAME.lua as its rules"),
    OPTION("room_size", COUNT, room_size, "N",
           "the seats of a room (default: 1000 in a fleet, and otherwise all the places)", .min = 1,
           .max = PLAZA_MAX_CLIENTS),
    OPTION("private_room_size", COUNT, private_room_size, "N", "likewise, of one that is joined by a code", .min = 1,
           .max = PLAZA_MAX_CLIENTS),
    OPTION("drain_s", COUNT, drain_s, "N", "the longest that saving or moving rooms on SIGTERM may take", .min = 1,
           .max = 3600),
    OPTION("log_level", CHOICE, log_level, "debug|info|warn|error", .help = "debug adds every join and leave"),
    OPTION("log_format", CHOICE, log_format, "text|json", .help = "json is one object on each line"),
    OPTION("stats_interval_s", COUNT, stats_interval_s, "N", "between lines of statistics; 0 for none", .max = 86400),
    OPTION("fresh_room", SWITCH, fresh_room, .help = "start without the saved room, and replace it; accounts stay",
           .flag_only = true),
    OPTION("check", SWITCH, check, .help = "load the settings, the park and its rules, describe them and exit",
           .flag_only = true),
    OPTION("generate_keys", PATH, generate_keys, "FILE", "write a new file for --keys and exit", .flag_only = true),
    OPTION("mint_ticket", TEXT, mint_ticket, "ACCOUNT", "print a ticket that is good for an hour and exit",
           .flag_only = true),
    OPTION("claims", TEXT, claims, "JSON", "more claims for that ticket", .flag_only = true),
    OPTION("version", SWITCH, version, .help = "print the version and exit", .flag_only = true),
    OPTION("help", SWITCH, help, .help = "print this and exit", .flag_only = true),
};

const plaza_settings plaza_default_settings = {.listen = "127.0.0.1:7777",
                                               .audience = PLAZA_DEFAULT_AUDIENCE,
                                               .store = PLAZA_DEFAULT_STORE,
                                               .guest_keep_days = PLAZA_GUEST_KEEP_DAYS,
                                               .script = PLAZA_SCRIPT_DEFAULTS,
                                               .room = PLAZA_ROOM_DEFAULTS,
                                               .handshakes_per_tick = PLAZA_HANDSHAKES_PER_TICK,
                                               .overload_percent = PLAZA_OVERLOAD_PERCENT,
                                               .log_level = PLAZA_LOG_INFO,
                                               .stats_interval_s = 60,
                                               .private_room_size = 50,
                                               .drain_s = 25};

static void find_config_variable(plaza_settings *settings, char *const *environment) {
    static const char prefix[] = "PLAZA_CONFIG=";
    for (; *environment && !*settings->config; environment++) {
        if (strncmp(*environment, prefix, sizeof prefix - 1) != 0) continue;
        plaza_text_copy(settings->config, sizeof settings->config, *environment + sizeof prefix - 1);
    }
}

static plaza_status check_fleet(plaza_settings *settings, plaza_error *error) {
    if (!settings->fleet && *settings->advertise) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "advertise: is for a fleet; add --fleet");
    }
    if (settings->fleet && settings->fresh_room) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG,
                          "fresh_room: is for a single server; a fleet's room closes once it is empty");
    }
    if (settings->fleet && !*settings->keys) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "fleet: needs the same --keys on every server; see --generate-keys");
    }
    return PLAZA_OK;
}

plaza_status plaza_settings_load(plaza_settings *settings, int count, char *const *arguments, char *const *environment,
                                 FILE *warnings, plaza_error *error) {
    *settings = plaza_default_settings;
    plaza_options options = {.table = table, .count = PLAZA_COUNT(table), .values = settings};
    /* The flags are read twice: first because they name the file, and last because they override it. */
    plaza_status status = plaza_options_from_flags(&options, count, arguments, error);
    if (status != PLAZA_OK || settings->help || settings->version) return status;
    find_config_variable(settings, environment);
    if (*settings->config) status = plaza_options_from_file(&options, settings->config, error);
    if (status == PLAZA_OK) status = plaza_options_from_environment(&options, environment, warnings, error);
    if (status == PLAZA_OK) status = plaza_options_from_flags(&options, count, arguments, error);
    if (status == PLAZA_OK) status = check_fleet(settings, error);
    return status == PLAZA_OK ? plaza_check_rates(&settings->room, settings->room.rates, error) : status;
}

void plaza_settings_print_help(FILE *out) {
    plaza_settings settings = plaza_default_settings;
    fputs("Usage: plaza-server [OPTION]...\nRuns a park until SIGTERM or SIGINT. SIGHUP reloads it, and SIGUSR1 logs "
          "statistics.\n\n",
          out);
    plaza_options_print_help(&(plaza_options){.table = table, .count = PLAZA_COUNT(table), .values = &settings}, out);
    fputs(
        "\nA setting such as --max-visible can also be the variable PLAZA_MAX_VISIBLE, or the key \"max_visible\" in\n"
        "the config file. Flags override variables, which override the file.\n",
        out);
}
