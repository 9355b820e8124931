#include "loadtest/load/plan.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <uv.h>

#include "loadtest/report/limits.h"
#include "server/app/settings.h"
#include "server/session/authenticator.h"
#include "sim/base/alloc.h"

enum { DEFAULT_SECONDS = 20, CAPACITY_SECONDS = 10, CAPACITY_CLIENTS = 32000, MAX_SECONDS = 604800 };

#define OPTION(...) PLAZA_OPTION(plaza_plan, __VA_ARGS__)

static const plaza_option table[] = {
    OPTION("connect", TEXT, connect, "HOST:PORT",
           .help = "load a server that is already running; a ws:// or wss:// URL is reached by WebSocket"),
    OPTION("spawn", SWITCH, spawn, .help = "start a real server on loopback, and measure it too"),
    OPTION("virtual", SWITCH, is_virtual, .help = "run everything on the seeded virtual network, in virtual time"),
    OPTION("merge", LIST, merge, "FILE,...", .help = "or merge the reports of several generators, as JSON or as pages"),
    OPTION("websocket", SWITCH, websocket, .help = "reach a spawned server by WebSocket"),
    OPTION("tls_cert", PATH, tls_cert, "FILE",
           .help = "the certificate to trust, and a spawned server's, for localhost"),
    OPTION("tls_key", PATH, tls_key, "FILE", .help = "a spawned server's key for that"),
    OPTION("keys", PATH, keys, "FILE", .help = "the server's keys, to mint tickets with; --park must then be its park"),
    OPTION("audience", TEXT, audience, "NAME", .help = "of those tickets"),
    OPTION("server_key", TEXT, server_key, "KEY",
           .help = "to pin, without --keys; needed for a server on another machine"),
    OPTION("clients", COUNT, clients, "N", "people in the park; 0 with --trace", .max = PLAZA_MAX_CLIENTS / 2.0),
    OPTION("observers", COUNT, observers, "N", "those of them who are full SDK clients and score what they draw",
           .max = 1000),
    OPTION("bot_threads", COUNT, bot_threads, "N",
           "that drive the others on real sockets (default: one for each free core)", .max = PLAZA_MAX_THREADS),
    OPTION("duration", NUMBER, duration_s, "S", "seconds to measure (default 20, or the trace's length)", .min = 0.1,
           .max = MAX_SECONDS),
    OPTION("scenario", CHOICE, scenario, "stroll|hotspot|idle|churn|crush|festival|market|concert|fair",
           .help = "what people do"),
    OPTION("trace", PATH, trace, "FILE", .help = "replay a CSV of id,t,x,y,z[,yaw] with one observer for each id"),
    OPTION("playback", CHOICE, playback, "faithful|live", .help = "how observers show others"),
    OPTION("far_crowd", SWITCH, far_crowd, .help = "observers ask for the far crowd, as they do at a concert"),
    OPTION("park", PATH, park, "FILE", .help = "the server's park (default: the field, or the scenario's own)"),
    OPTION("rules", PATH, rules, "FILE", .help = "the server's script (default: none, or the scenario's own)"),
    OPTION("store", PATH, store, "FILE|URL",
           .help = "a spawned server's store (default: a file that is removed afterwards)"),
    OPTION("upload_hz", COUNT, upload_hz, "N", "the server's upload rate", .min = 1, .max = PLAZA_MAX_UPLOAD_HZ),
    OPTION("snapshot_hz", COUNT, snapshot_hz, "N", "the server's snapshot rate", .min = 1,
           .max = PLAZA_MAX_SNAPSHOT_HZ),
    OPTION("near_hz", COUNT, near_hz, "N", "the rate of the server's close tier; 0 turns it off",
           .max = PLAZA_MAX_NEAR_HZ),
    OPTION("threads", COUNT, threads, "N", "the server's threads", .min = 1, .max = PLAZA_MAX_THREADS),
    OPTION("max_visible", COUNT, max_visible, "N", "avatars that the server shows each client", .min = 1,
           .max = PLAZA_MAX_VISIBLE),
    OPTION("loss", NUMBER, loss_percent, "PERCENT", "datagrams lost, each way", .max = 100),
    OPTION("latency_ms", NUMBER, latency_ms, "N", "delay, each way", .max = 5000),
    OPTION("jitter_ms", NUMBER, jitter_ms, "N", "the delay varies by up to this, which may reorder", .max = 5000),
    OPTION("bandwidth", COUNT, bandwidth, "BYTES_PER_S", "the capacity of each client's link, each way", .max = 1e9),
    OPTION("outage", TEXT, outage, "START:SECONDS", .help = "cut every link, START seconds into the measurement"),
    OPTION("seed", COUNT, seed, "N", "for routes and faults", .max = UINT32_MAX),
    OPTION("require", LIST, require, "'KEY<=N',...",
           .help = "fail unless the report's figures keep to these; also <, > and >="),
    OPTION("find_capacity", SWITCH, find_capacity,
           .help = "run with ever more people, up to --clients (default 32000), until a run fails"),
    OPTION("report", PATH, report, "FILE.html", .help = "write the report as a page with plots"),
    OPTION("json", SWITCH, json, .help = "print the report as JSON, and the summary on standard error"),
    OPTION("quiet", SWITCH, quiet, .help = "show no progress"),
    OPTION("version", SWITCH, version, .help = "print the version and exit"),
    OPTION("help", SWITCH, help, .help = "print this and exit"),
};

static plaza_options with_defaults(plaza_plan *plan) {
    plaza_room_config room = PLAZA_ROOM_DEFAULTS;
    *plan = (plaza_plan){.audience = PLAZA_DEFAULT_AUDIENCE,
                         .clients = 100,
                         .observers = 4,
                         .upload_hz = room.rates.upload_hz,
                         .snapshot_hz = room.rates.snapshot_hz,
                         .near_hz = room.near_hz,
                         .max_visible = room.rates.max_visible,
                         .threads = 1,
                         .seed = 1};
    return (plaza_options){.table = table, .count = PLAZA_COUNT(table), .values = plan};
}

static plaza_status read_outage(plaza_plan *plan, plaza_error *error) {
    char *colon = NULL, *end = NULL;
    plan->outage_start_s = strtod(plan->outage, &colon);
    if (colon != plan->outage && *colon == ':') plan->outage_s = strtod(colon + 1, &end);
    bool in_range =
        plan->outage_start_s >= 0 && plan->outage_s > 0 && plan->outage_start_s + plan->outage_s <= MAX_SECONDS;
    if (plan->duration_s > 0 && plan->outage_start_s >= plan->duration_s) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "--outage: would start after the run has ended at %g s",
                          plan->duration_s);
    }
    if (end && !*end && in_range) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "--outage: must be START:SECONDS, as in 10:2, not \"%s\"", plan->outage);
}

void plaza_plan_resize(plaza_plan *plan, uint32_t clients) {
    plan->clients = clients;
    /* Only bots come and go, so under churn some must be left. */
    plan->observers = PLAZA_MIN(plan->observers, plan->scenario == PLAZA_CHURN ? clients / 2 : clients);
}

static bool is_listed(const struct stat *file, const char *paths) {
    plaza_option_text copy;
    snprintf(copy, sizeof copy, "%s", paths);
    struct stat listed;
    for (char *rest = copy, *path; (path = strsep(&rest, ","));) {
        if (stat(path, &listed) == 0 && listed.st_dev == file->st_dev && listed.st_ino == file->st_ino) return true;
    }
    return false;
}

/* Checks the outputs before the run, so that a mistake in them does not waste it. */
static plaza_status check_outputs(const plaza_plan *plan, plaza_error *error) {
    if (plan->find_capacity && (*plan->merge || *plan->trace)) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "--find-capacity: goes with neither --merge nor --trace");
    }
    if (plaza_limits_check(plan->require, error) != PLAZA_OK) {
        plaza_error_prefix(error, "--require");
        return PLAZA_ERR_CONFIG;
    }
    struct stat existing;
    bool exists = stat(plan->report, &existing) == 0;
    if (exists && (S_ISDIR(existing.st_mode) || is_listed(&existing, plan->merge))) {
        return PLAZA_FAIL(error, PLAZA_ERR_FILE, "--report: %s is %s", plan->report,
                          S_ISDIR(existing.st_mode) ? "a folder" : "an input of --merge");
    }
    plaza_option_text folder;
    snprintf(folder, sizeof folder, "%s", plan->report);
    if (!*plan->report || access(plan->report, W_OK) == 0 || (errno == ENOENT && access(dirname(folder), W_OK) == 0)) {
        return PLAZA_OK;
    }
    return PLAZA_FAIL(error, PLAZA_ERR_FILE, "--report: %s cannot be written: %s", plan->report, strerror(errno));
}

plaza_status plaza_beside_program(const char *name, plaza_option_text path, plaza_error *error) {
    size_t size = sizeof(plaza_option_text) - strlen(name);
    if (uv_exepath(path, &size) != 0) return PLAZA_FAIL(error, PLAZA_ERR_FILE, "cannot find this program's folder");
    memcpy(strrchr(path, '/') + 1, name, strlen(name) + 1);
    return PLAZA_OK;
}

static plaza_status choose_files(plaza_plan *plan, plaza_error *error) {
    if (plan->scenario == PLAZA_CONCERT && !*plan->rules) {
        return plaza_beside_program("../share/plaza/parks/concert.lua", plan->rules, error);
    }
    bool is_fair = plan->scenario == PLAZA_FAIR;
    if (!plaza_plan_has_gameplay(plan) && !is_fair) return PLAZA_OK;
    plaza_status status = *plan->park ? PLAZA_OK
                                      : plaza_beside_program(is_fair ? "../share/plaza/parks/fairground.json"
                                                                     : "../share/plaza/parks/festival.json",
                                                             plan->park, error);
    if (status != PLAZA_OK || *plan->rules) return status;
    return plaza_beside_program(is_fair ? "../share/plaza/parks/fairground.lua" : "../share/plaza/parks/festival.lua",
                                plan->rules, error);
}

static plaza_status check_network(plaza_plan *plan, plaza_error *error) {
    if (*plan->store && plan->is_virtual) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "--store: a virtual server keeps its accounts in memory");
    }
    plan->websocket |= strstr(plan->connect, "://") || *plan->tls_cert;
    if (plan->websocket && plan->is_virtual) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG,
                          "WebSocket clients have no virtual network, which lies beneath ENet");
    }
    return PLAZA_OK;
}

plaza_status plaza_plan_read(plaza_plan *plan, int count, char *const *arguments, plaza_error *error) {
    plaza_options options = with_defaults(plan);
    plaza_status status = plaza_options_from_flags(&options, count, arguments, error);
    if (status != PLAZA_OK || plan->help || plan->version) return status;
    if ((*plan->connect != '\0') + plan->spawn + plan->is_virtual + (*plan->merge != '\0') != 1) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG,
                          "choose one of --connect HOST:PORT, --spawn, --virtual and --merge; see --help");
    }
    status = check_outputs(plan, error);
    if (status != PLAZA_OK) return status;
    if (plan->find_capacity && !plaza_options_given(&options, "clients")) plan->clients = CAPACITY_CLIENTS;
    if (*plan->trace) {
        if (!plaza_options_given(&options, "clients")) plan->clients = 0;
        plan->observers = 0;
    } else {
        if (plan->clients == 0) {
            return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "--clients: must be at least 1 without --trace");
        }
        if (plan->duration_s == 0) plan->duration_s = plan->find_capacity ? CAPACITY_SECONDS : DEFAULT_SECONDS;
        plaza_plan_resize(plan, plan->clients);
    }
    plan->configures_server =
        (*plan->park && !*plan->keys) || *plan->rules || *plan->store || plaza_options_given(&options, "upload_hz") ||
        plaza_options_given(&options, "snapshot_hz") || plaza_options_given(&options, "max_visible") ||
        plaza_options_given(&options, "near_hz") || plaza_options_given(&options, "threads");
    plan->far_crowd |= plan->scenario == PLAZA_CONCERT;
    status = check_network(plan, error);
    if (status == PLAZA_OK) status = choose_files(plan, error);
    return status == PLAZA_OK && *plan->outage ? read_outage(plan, error) : status;
}

void plaza_plan_print_help(FILE *out) {
    plaza_plan plan;
    plaza_options options = with_defaults(&plan);
    fputs("Usage: plaza-load (--connect HOST:PORT | --spawn | --virtual | --merge FILE,...) [OPTION]...\n"
          "Fills a park with people, and reports what that costs and how their motion looks.\n\n",
          out);
    plaza_options_print_help(&options, out);
    fputs("\nThe exit status is 0 if the run was sound, 1 if it failed, and 2 if it could not be made.\n", out);
}
