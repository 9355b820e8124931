#include "loadtest/load/target.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <plaza/enet.h>
#include <plaza/websocket.h>

#include "loadtest/network/network.h"
#include "loadtest/network/stream.h"
#include "server/base/file.h"
#include "server/base/ticker.h"
#include "server/world/park_file.h"

enum { STEP_US = 1000, LISTEN_INTERVAL_US = 50000, ANSWER_MS = 20000, TICKET_S = 60 };

/* Prints the server's log lines that the tester should see, and returns what follows `marker` in the first line that
 * has it. */
static const char *read_log(plaza_target *target, const char *marker, int timeout_ms) {
    for (const char *line; (line = plaza_child_read_line(&target->child, timeout_ms));) {
        const char *found = marker ? strstr(line, marker) : NULL;
        if (found) return found + strlen(marker);
        if (!strstr(line, "Z INFO ") || strstr(line, "was corrected")) fprintf(stderr, "server: %s\n", line);
    }
    return NULL;
}

/* The server must be the one that the plan describes, whatever settings this shell has. */
static int run_server(void *arguments) {
    for (char **variable = environ; *variable;) {
        char name[64];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(*variable, "="), *variable);
        const char *before = *variable;
        if (strncmp(name, "PLAZA_", 6) == 0) unsetenv(name);
        variable += *variable == before;
    }
    return plaza_child_exec(arguments);
}

enum { MAX_ARGUMENTS = 24 };

typedef struct command {
    size_t count;
    const char *arguments[MAX_ARGUMENTS];
    char texts[MAX_ARGUMENTS][sizeof(plaza_option_text) + 32];
} command;

PLAZA_PRINTF(2) static void add_argument(command *line, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(line->texts[line->count], sizeof *line->texts, format, values);
    va_end(values);
    line->arguments[line->count] = line->texts[line->count];
    line->count++;
}

/* Makes a folder for the store and the trace of bodies. It is not in /tmp, which may be memory, where a sync would cost
 * nothing. */
static plaza_status make_scratch_folder(plaza_target *target, plaza_error *error) {
    const char *parent = getenv("TMPDIR");
    snprintf(target->scratch, sizeof target->scratch, "%s/plaza-load-XXXXXX", parent && *parent ? parent : "/var/tmp");
    if (mkdtemp(target->scratch)) return PLAZA_OK;
    plaza_error_set(error, PLAZA_ERR_FILE, "cannot make %s for the store: %s", target->scratch, strerror(errno));
    *target->scratch = '\0';
    return PLAZA_ERR_FILE;
}

/* Once for the whole run, so that no client waits for a name. */
static plaza_status set_address(plaza_target *target, const char *text, plaza_error *error) {
    plaza_endpoint resolved;
    plaza_status status = plaza_resolve(text, &resolved, error);
    if (status != PLAZA_OK) return status;
    snprintf(target->address, sizeof target->address, "%s", plaza_describe_endpoint(&resolved).whole);
    return PLAZA_OK;
}

static plaza_status spawn(plaza_target *target, const plaza_room_config *room, plaza_error *error) {
    const plaza_plan *plan = target->plan;
    plaza_option_text program;
    plaza_status status = plaza_beside_program("plaza-server", program, error);
    if (status != PLAZA_OK) return status;
    command line = {0};
    add_argument(&line, "%s", program);
    add_argument(&line, "--listen=127.0.0.1:0");
    add_argument(&line, "--stats-interval-s=0");
    add_argument(&line, "--max-clients=%u", room->max_clients);
    add_argument(&line, "--upload-hz=%u", room->rates.upload_hz);
    add_argument(&line, "--snapshot-hz=%u", room->rates.snapshot_hz);
    add_argument(&line, "--near-hz=%u", room->near_hz);
    add_argument(&line, "--threads=%u", plan->threads);
    add_argument(&line, "--max-visible=%u", room->rates.max_visible);
    add_argument(&line, "--audience=%s", plan->audience);
    if (*plan->park) add_argument(&line, "--park=%s", plan->park);
    if (*plan->keys) add_argument(&line, "--keys=%s", plan->keys);
    if (*plan->rules) add_argument(&line, "--rules=%s", plan->rules);
    if (*plan->store) add_argument(&line, "--store=%s", plan->store);
    if (!*plan->store) add_argument(&line, "--store=%s/plaza.db", target->scratch);
    if (*target->body_trace) add_argument(&line, "--body-trace=%s", target->body_trace);
    if (plan->websocket) add_argument(&line, "--websocket-listen=127.0.0.1:0");
    if (*plan->tls_cert) add_argument(&line, "--tls-cert=%s", plan->tls_cert);
    if (*plan->tls_key) add_argument(&line, "--tls-key=%s", plan->tls_key);
    status = plaza_child_start(&target->child, run_server, line.arguments, error);
    if (status != PLAZA_OK) return status;
    plaza_child_set_affinity(&target->child, plan->threads);
    const char *address = read_log(target, plan->websocket ? "serving WebSocket on " : "listening on ", ANSWER_MS);
    if (!address) return PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "the server did not start");
    if (!plan->websocket) return set_address(target, address, error);
    snprintf(target->url, sizeof target->url, "%s%s", *plan->tls_cert ? "wss://localhost" : "ws://127.0.0.1",
             strrchr(address, ':'));
    return PLAZA_OK;
}

static plaza_status start_network(plaza_target *target, plaza_error *error) {
    const plaza_plan *plan = target->plan;
    plaza_link link = {.loss = plan->loss_percent / 100,
                       .latency_us = (int64_t)(plan->latency_ms * 1000),
                       .jitter_us = (int64_t)(plan->jitter_ms * 1000),
                       .bytes_per_s = plan->bandwidth};
    plaza_status status = plaza_network_start(plan->is_virtual, &link, plan->seed, error);
    target->has_network = status == PLAZA_OK;
    target->epoch_us = plaza_now_us();
    return status;
}

static plaza_status load_keys(plaza_target *target, plaza_error *error) {
    const plaza_plan *plan = target->plan;
    plaza_status status = plaza_keyring_load(&target->keyring, plan->keys, error);
    snprintf(target->trusted_keys, sizeof target->trusted_keys, "%s",
             *plan->connect && !*plan->keys ? plan->server_key : "");
    for (uint32_t i = 0; *plan->keys && i < target->keyring.server_key_count; i++) {
        size_t length = strlen(target->trusted_keys);
        snprintf(target->trusted_keys + length, sizeof target->trusted_keys - length, "%s,",
                 plaza_key_spell(&target->keyring.server_keys[i].public).text);
    }
    return status;
}

plaza_status plaza_target_start(plaza_target *target, const plaza_plan *plan, uint32_t places, plaza_error *error) {
    *target = (plaza_target){.plan = plan};
    plaza_room_config room = PLAZA_ROOM_DEFAULTS;
    room.max_clients = places;
    room.near_hz = plan->near_hz;
    room.rates = (plaza_rates){plan->upload_hz, plan->snapshot_hz, plan->max_visible};

    plaza_status status =
        set_address(target, *plan->connect && !plan->websocket ? plan->connect : PLAZA_VIRTUAL_ADDRESS, error);
    if (plan->websocket) snprintf(target->url, sizeof target->url, "%s", plan->connect);
    /* Without --keys the server's key is random, and clients seed their waits from the tokens that it signs. */
    if (status == PLAZA_OK && plan->is_virtual) status = start_network(target, error);
    if (status == PLAZA_OK) status = load_keys(target, error);
    if (status == PLAZA_OK && (!*plan->connect || *plan->keys)) {
        status = plaza_load_park(plan->park, &target->park, error);
    }
    bool traces_bodies = plan->scenario == PLAZA_FAIR && !*plan->connect;
    if (status == PLAZA_OK && (traces_bodies || (plan->spawn && !*plan->store))) {
        status = make_scratch_folder(target, error);
    }
    if (status == PLAZA_OK && traces_bodies) {
        snprintf(target->body_trace, sizeof target->body_trace, "%.4000s/bodies.csv", target->scratch);
    }
    if (status == PLAZA_OK && plan->spawn) status = spawn(target, &room, error);
    if (status != PLAZA_OK) return status;
    if (!plan->is_virtual) return start_network(target, error);
    plaza_settings settings = plaza_default_settings;
    settings.room = room;
    settings.threads = plan->threads;
    memcpy(settings.audience, plan->audience, sizeof settings.audience);
    memcpy(settings.rules, plan->rules, sizeof settings.rules);
    memcpy(settings.body_trace, target->body_trace, sizeof settings.body_trace);
    const plaza_virtual_setup setup = {&settings, target->park, .keyring = &target->keyring};
    return plaza_virtual_server_start(&target->virtual_server, &setup, error);
}

plaza_status plaza_target_mint(const plaza_target *target, uint32_t serial, char ticket[PLAZA_MAX_TICKET + 1],
                               plaza_error *error) {
    *ticket = '\0';
    if (target->keyring.ticket_key_count == 0) return PLAZA_OK;
    char account[32];
    /* Several tools may load one real server, and must not share accounts. */
    snprintf(account, sizeof account, "load-%08x-%u", target->plan->is_virtual ? 0 : (unsigned)getpid(), serial);
    const plaza_ticket_terms terms = {target->plan->audience, target->park->info.name,
                                      target->plan->is_virtual ? plaza_virtual_server_unix_s() : time(NULL)};
    return plaza_ticket_mint(&target->keyring, &terms, account, TICKET_S, ticket, error);
}

plaza_status plaza_target_dial(const plaza_target *target, plaza_transport *transport, plaza_error *error) {
    const plaza_plan *plan = target->plan;
    if (!plan->websocket) {
        return plaza_enet_open(target->address, target->trusted_keys, transport, sizeof *transport, error);
    }
    plaza_status status =
        plaza_websocket_open(target->url, *plan->tls_cert ? plan->tls_cert : NULL, transport, sizeof *transport, error);
    return status == PLAZA_OK ? plaza_stream_wrap(transport, strncmp(target->url, "wss:", 4) == 0, error) : status;
}

plaza_status plaza_target_stop(plaza_target *target, plaza_error *error) {
    plaza_virtual_server_stop(&target->virtual_server);
    plaza_park_destroy(target->park);
    if (target->has_network) plaza_network_stop();
    if (target->child.pid) {
        plaza_child_signal(&target->child, SIGTERM);
        read_log(target, NULL, 5000);
    }
    int code = plaza_child_stop(&target->child);
    if (*target->scratch) plaza_remove_folder(target->scratch);
    return code == 0 ? PLAZA_OK : PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "the server ended with status %d", code);
}

void plaza_target_wait(plaza_target *target, int64_t idle_until_us) {
    target->planned_us = (target->now_us / STEP_US + 1) * STEP_US;
    if (target->plan->is_virtual) return;
    if (!plaza_plan_delays(target->plan)) target->planned_us = PLAZA_MAX(idle_until_us, target->now_us);
    plaza_network_flush();
    plaza_sleep_until(target->epoch_us + target->planned_us);
}

plaza_status plaza_target_step(plaza_target *target, plaza_error *error) {
    if (target->plan->is_virtual) {
        target->now_us = target->planned_us;
        plaza_network_advance(target->now_us);
        clock_t start = clock();
        if (plaza_virtual_server_advance(&target->virtual_server)) target->virtual_work += clock() - start;
        return PLAZA_OK;
    }
    target->now_us = plaza_now_us() - target->epoch_us;
    target->late_us = target->now_us - target->planned_us;
    plaza_network_advance(target->now_us);
    if (!target->plan->spawn || target->now_us - target->listened_us < LISTEN_INTERVAL_US) return PLAZA_OK;
    target->listened_us = target->now_us;
    read_log(target, NULL, 0);
    if (plaza_child_is_running(&target->child)) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "the server died with status %d", target->child.exit_code);
}

double plaza_target_cpu_seconds(const plaza_target *target) {
    if (target->plan->is_virtual) return (double)target->virtual_work / CLOCKS_PER_SEC;
    return target->plan->spawn ? plaza_child_cpu_seconds(&target->child) : NAN;
}

void plaza_target_begin_measuring(plaza_target *target) {
    plaza_child_signal(&target->child, SIGUSR1); /* The server's statistics start over. */
}

plaza_server_cost plaza_target_end_measuring(plaza_target *target) {
    if (!target->plan->spawn) return (plaza_server_cost){NAN, NAN};
    plaza_server_cost cost = {plaza_child_peak_mb(&target->child), NAN};
    read_log(target, NULL, 0);
    plaza_child_signal(&target->child, SIGUSR1);
    const char *figure = read_log(target, "tick_ms_p99=", ANSWER_MS);
    if (figure) cost.tick_ms_p99 = strtod(figure, NULL);
    return cost;
}
