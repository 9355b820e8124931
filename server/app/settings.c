#include "server/app/settings.h"

#include <assert.h>
#include <string.h>

#include "server/accounts/accounts.h"
#include "server/app/load_shedder.h"
#include "server/session/session.h"
#include "sim/base/alloc.h"
#include "sim/base/text.h"

#define OPTION(...) PLAZA_OPTION(plaza_settings, __VA_ARGS__)
#define COUNT(name, field, least, most, text) OPTION(name, COUNT, field, "N", text, .min = (least), .max = (most))

static const plaza_option table[] = {
    OPTION("config", PATH, config, "FILE", "a JSON file of settings; also PLAZA_CONFIG", .flag_only = true),
    OPTION("park", PATH, park, "FILE", .help = "the park: JSON, glTF or GLB (default: a built-in empty field)"),
    OPTION("rules", PATH, rules, "FILE", .help = "the park's Lua script"),
    OPTION("body_trace", PATH, body_trace, "FILE", .help = "write the main room's bodies in each step, as CSV"),
    OPTION("store", PATH, store, "FILE|URL", .help = "where accounts are kept: an SQLite file, or redis://HOST:PORT"),
    COUNT("store_replicas", store_replicas, 0, 16, "of Redis that must have a change before it is acknowledged"),
    OPTION("store_accept_risks", TEXT, store_accept_risks, "SETTING,...",
           .help = "settings of Redis that may lose acknowledged writes, such as appendfsync"),
    COUNT("guest_keep_days", guest_keep_days, 1, 3660, "after its last visit, that a guest's account is kept"),
    OPTION("events", TEXT, events, "URL", .help = "the Redis whose stream gets the park's events, for a backend"),
    COUNT("script_memory_mb", script.memory_mb, 1, 1024, "that the script may hold"),
    COUNT("script_instructions", script.instructions, 1000, 100000000, "that one handler may run"),
    OPTION("listen", TEXT, listen, "HOST:PORT", .help = "the UDP address; port 0 takes any free port"),
    OPTION("http_listen", TEXT, http_listen, "HOST:PORT|off",
           .help = "for health, metrics and the admin API (default: the same port on 127.0.0.1)"),
    OPTION("websocket_listen", TEXT, websocket.listen, "HOST:PORT",
           .help = "the TCP address for browsers; [::]:443 takes IPv6 too (default: none)"),
    OPTION("tls_cert", PATH, websocket.tls_cert, "FILE", .help = "the WebSocket certificate chain, in PEM"),
    OPTION("tls_key", PATH, websocket.tls_key, "FILE", .help = "the certificate's private key"),
    OPTION("trusted_proxies", TEXT, websocket.trusted_proxies, "ADDRESS[/BITS],...",
           .help = "whose X-Forwarded-For gives a WebSocket client's address"),
    OPTION("origins", TEXT, websocket.origins, "URL,...",
           .help = "whose pages may connect (default: its own, and localhost's)"),
    OPTION("web_root", PATH, websocket.web_root, "FOLDER", .help = "files to serve on the same port"),
    OPTION("advertise_websocket", TEXT, websocket.advertise, "URL",
           .help = "where browsers reach this server, through a proxy or in a fleet"),
    OPTION("keys", PATH, keys, "FILE", .help = "the server's key, the keys of tickets, and admin tokens"),
    OPTION("audience", TEXT, audience, "NAME", .help = "the \"aud\" that a ticket must have"),
    OPTION("allow_guests", SWITCH, allow_guests, .help = "admit anyone without a ticket, on any address"),
    COUNT("upload_hz", room.rates.upload_hz, 1, PLAZA_MAX_UPLOAD_HZ, "poses a second from each client"),
    COUNT("snapshot_hz", room.rates.snapshot_hz, 1, PLAZA_MAX_SNAPSHOT_HZ, "snapshots a second to each client"),
    COUNT("near_hz", room.near_hz, 0, PLAZA_MAX_NEAR_HZ, "poses a second between close neighbours; 0 turns that off"),
    COUNT("max_clients", room.max_clients, 1, PLAZA_MAX_CLIENTS, "places, in all of its rooms"),
    COUNT("max_visible", room.rates.max_visible, 1, PLAZA_MAX_VISIBLE, "avatars that each client sees"),
    OPTION("view_radius", COUNT, room.view_radius, "METRES", "how far each client sees", .min = 1, .max = 2000),
    OPTION("no_far_crowd", SWITCH, room.no_far_crowd,
           .help = "tell nobody where people are out of view, even anonymously"),
    COUNT("max_bytes_per_s", room.max_bytes_per_s, 0, 10000000,
          "snapshot bytes to each client (default: what the view needs)"),
    COUNT("timeout_s", room.timeout_s, 3, 3600, "silence after which a session ends"),
    COUNT("threads", threads, 0, PLAZA_MAX_THREADS, "that share the work of a tick (default: one for each core)"),
    COUNT("handshakes_per_tick", handshakes_per_tick, 1, 1000, "key exchanges in each 20 ms"),
    COUNT("overload_percent", overload_percent, 1, 100, "of its time at work, above which the server sheds load"),
    OPTION("fleet", SWITCH, fleet, .help = "share people and rooms with the other servers on the Redis of --store"),
    OPTION("advertise", TEXT, advertise, "HOST:PORT",
           .help = "in a fleet, where clients reach this server (default: as it listens)"),
    OPTION("parks", PATH, parks, "FOLDER", .help = "more parks: each file there, with NAME.lua as its rules"),
    COUNT("room_size", room_size, 1, PLAZA_MAX_CLIENTS,
          "the seats of a room (default: 1000 in a fleet, and otherwise all the places)"),
    COUNT("private_room_size", private_room_size, 1, PLAZA_MAX_CLIENTS, "the seats of a room that is joined by a code"),
    COUNT("drain_s", drain_s, 1, 3600, "the longest that saving or moving rooms on SIGTERM may take"),
    OPTION("log_level", CHOICE, log_level, "debug|info|warn|error", .help = "debug adds every join and leave"),
    OPTION("log_format", CHOICE, log_format, "text|json", .help = "json is one object on each line"),
    COUNT("stats_interval_s", stats_interval_s, 0, 86400, "between lines of statistics; 0 for none"),
    OPTION("fresh_room", SWITCH, fresh_room, .help = "start without the saved rooms, and replace them; accounts stay",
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
static_assert(PLAZA_COUNT(table) <= PLAZA_MAX_OPTIONS, "raise PLAZA_MAX_OPTIONS");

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
    fputs("\nA setting such as --max-visible can also be the variable PLAZA_MAX_VISIBLE, or the key \"max_visible\" "
          "in\nthe config file. Flags override variables, which override the file.\n",
          out);
}
