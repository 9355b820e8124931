/* Each server is built from its flags as plaza-server is, except for the sockets, the signals and the timer. */
#include <sys/mman.h>
#include <unistd.h>

#include "server/app/server.h"
#include "tests/simulation/fleet/fleet.h"

#define PARKS PLAZA_SOURCE_DIR "/tests/simulation/fleet/parks"

static long number_of(const fleet_server *self) {
    return self - fleet.servers;
}

/* ---- With --tell, a server's log is captured, and printed with the server's number and the virtual time */

static int log_file, standard_error;

static void enter(fleet_server *self) {
    running_server = self;
    if (!fleet.tells) return;
    if (!log_file) {
        log_file = memfd_create("log", 0);
        standard_error = dup(STDERR_FILENO);
    }
    self->hosted.core.runtime.logger =
        (plaza_logger){.level = PLAZA_LOG_DEBUG}; /* Resets the logger, whose rate limits use the real clock. */
    dup2(log_file, STDERR_FILENO);
}

static void leave(const fleet_server *self) {
    static char text[65536];
    running_server = NULL;
    if (!fleet.tells) return;
    dup2(standard_error, STDERR_FILENO);
    ssize_t size = pread(log_file, text, sizeof text - 1, 0);
    if (size <= 0) return;
    text[size] = '\0';
    for (char *rest = text, *line; (line = strsep(&rest, "\n")) && *line;) {
        tell("server %ld:%s", number_of(self), line + strcspn(line, " "));
    }
    REQUIRE(ftruncate(log_file, 0) == 0 && lseek(log_file, 0, SEEK_SET) == 0);
}

/* ---- Starting and stopping */

static void load_settings(const fleet_server *self, plaza_settings *settings) {
    char redis[32];
    snprintf(redis, sizeof redis, "redis://127.0.0.1:%d", fleet.redis_port);
    const char *flags[] = {
        "--fleet",       "--keys=unread",         "--allow-guests",  "--store",         redis,   "--events",
        redis,           "--advertise",           self->address,     "--parks",         (PARKS), "--max-clients=16",
        "--room-size=4", "--private-room-size=3", "--snapshot-hz=2", "--max-visible=16"};
    assert_ok(plaza_settings_load(settings, PLAZA_COUNT(flags), (char *const *)flags, (char *[]){NULL}, stderr, NULL));
    settings->log_level = fleet.tells ? PLAZA_LOG_DEBUG : PLAZA_LOG_OFF;
}

static plaza_status start(fleet_server *self, plaza_error *error) {
    plaza_server *server = &self->hosted.core;
    plaza_settings settings;
    load_settings(self, &settings);
    plaza_status status = plaza_virtual_server_listen(
        &self->hosted, &(plaza_virtual_setup){&settings, .keyring = &fleet.keyring}, self->address, error);
    if (status != PLAZA_OK) return status;
    for (plaza_catalog_entry *at = server->catalog->list; at < server->catalog->list + server->catalog->count; at++) {
        free(at->rules);
        at->rules = strdup(PARKS "/rules.lua");
    }
    status = plaza_open_stores(server->settings, server->id.text, &server->stores, error);
    return status == PLAZA_OK ? plaza_server_start(server, error) : status;
}

void server_start(fleet_server *self) {
    if (fleet.redis_is_down || fleet.redis_is_stalled) return;
    tell("server %ld starts", number_of(self));
    self->path.fault = REDIS_WELL;
    self->paused = false;
    plaza_error error;
    enter(self);
    plaza_status status = start(self, &error);
    leave(self);
    if (status != PLAZA_OK) testing_fail(__FILE__, __LINE__, "%s", error.message);
    self->running = true;
    self->generation++;
}

static void stop(fleet_server *self) {
    enter(self);
    plaza_virtual_server_stop(&self->hosted);
    leave(self);
    self->running = false;
}

void server_crash(fleet_server *self) {
    self->path.fault = REDIS_REFUSES; /* A crashed server must not reach Redis during teardown. */
    stop(self);
}

void server_drain(fleet_server *self) {
    self->shutdown = plaza_shutdown_begin(&self->hosted.core, self->hosted.settings.drain_s);
}

/* ---- Running */

void server_advance(fleet_server *self) {
    if (!self->running || self->paused) return;
    const plaza_server *server = &self->hosted.core;
    enter(self);
    bool ticked = plaza_virtual_server_advance(&self->hosted);
    threads_run();
    leave(self);
    if (!ticked) return;
    fleet.outcome.ticks++;
    const plaza_counters counters = server->runtime.counters;
    REQUIRE(counters.script_errors == 0 && counters.bad_messages == 0);
    if (server->fleet.is_stopping && plaza_shutdown_advance(&self->shutdown)) {
        tell("server %ld exits", number_of(self));
        stop(self);
    }
}

bool server_is_in_touch(const fleet_server *self) {
    return self->running && !self->paused && self->path.fault == REDIS_WELL && !fleet.redis_is_down &&
           !fleet.redis_is_stalled;
}

/* ---- The admin API */

void admin_send(admin_call *call, fleet_server *server, const char *path, json_t *body) {
    if (!server) server = &fleet.servers[below(SERVERS)];
    char *text = body ? json_dumps(body, JSON_COMPACT) : NULL;
    json_decref(body);
    if (server->running && !server->paused) {
        if (text) tell("the operator sends server %ld %s %s", number_of(server), path, text);
        const plaza_http_request request = {.method = text ? "POST" : "GET",
                                            .path = path,
                                            .authorization = "Bearer " ADMIN_TOKEN,
                                            .account = "",
                                            .cursor = "",
                                            .body = text ? text : "",
                                            .body_size = text ? strlen(text) : 0,
                                            .from = "the simulation",
                                            .room = ""};
        enter(server);
        *call = (admin_call){server, server->generation, plaza_network_now_us(),
                             plaza_route(&server->hosted.core.fleet, &request)};
        leave(server);
    }
    free(text);
}

unsigned admin_receive(admin_call *call, json_t **answer) {
    enum { PATIENCE_US = 45 * SECOND_US }; /* Longer than any fault, so that no abandoned order overtakes the next. */
    const fleet_server *server = call->server;
    if (!server || (server->running && server->paused)) return 0;
    bool is_gone = !server->running || server->generation != call->generation;
    plaza_http_response_advance(&call->response, is_gone || plaza_network_now_us() - call->sent_us > PATIENCE_US);
    if (call->response.promise) return 0;
    if (answer) *answer = json_loadb(call->response.body, call->response.size, 0, NULL);
    free(call->response.body);
    call->server = NULL;
    return call->response.status;
}
