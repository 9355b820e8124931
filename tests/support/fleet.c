#include "tests/support/fleet.h"

#include <stdarg.h>
#include <unistd.h>

enum { STEP_US = 2000, MAX_ARGUMENTS = 24 };

static member members[16];
static size_t member_count;
static test_cluster *running_cluster;
static json_t *answer;
int admin_status;
void (*each_step)(void);

/* The other servers and the clients keep running during the wait. */
static const char *await_line(plaza_child *child, const char *part) {
    const char *line = NULL;
    FLEET_AWAIT(((line = plaza_child_read_line(child, 0)) && strstr(line, part)) || !plaza_child_is_running(child));
    if (!line || !strstr(line, part)) testing_fail(__FILE__, __LINE__, "the server has ended: %s", line ? line : "");
    return strstr(line, part) + strlen(part);
}

member *member_start(const char *store, const char *const *arguments) {
    const char *keys = member_count ? scratch_path("keys.json") : scratch_text("keys.json", json(TEST_KEYS));
    const char *all[MAX_ARGUMENTS] = {
        (PLAZA_BIN_DIR "/plaza-server"), "--listen=127.0.0.1:0", "--keys", keys, store ? "--store" : NULL, store,
        store ? "--fleet" : NULL};
    size_t count = 0;
    while (all[count]) count++;
    while (*arguments && count < MAX_ARGUMENTS - 1) all[count++] = *arguments++;
    REQUIRE(!*arguments && member_count < PLAZA_COUNT(members));
    member *self = &members[member_count];
    *self = (member){.child = start(all)};
    assert_ok(plaza_resolve(await_line(self->child, "serving HTTP on "), &self->http, NULL));
    const char *next = await_line(self->child, " on ");
    if (strstr(next, "://")) {
        snprintf(self->url, sizeof self->url, "%s", next);
        next = await_line(self->child, "listening on ");
    }
    snprintf(self->address, sizeof self->address, "%s", next);
    if (store) REQUIRE(sscanf(await_line(self->child, "in the fleet as "), "%23s", self->id) == 1);
    http_aim(self->http);
    member_count++;
    return self;
}

member *member_named(const char *id) {
    for (member *at = members; at < members + member_count; at++) {
        if (id && strcmp(at->id, id) == 0) return at;
    }
    testing_fail(__FILE__, __LINE__, "no server has the id %s", id ? id : "NULL");
}

json_t *admin(const member *server, const char *body, const char *path_format, ...) {
    char path[256];
    va_list arguments;
    va_start(arguments, path_format);
    vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);
    http_aim(server->http);
    admin_status = http(path, ADMIN_TOKEN, body);
    json_decref(answer);
    return answer = admin_status ? json_loads(strstr(output, "\r\n\r\n"), 0, NULL) : NULL;
}

json_t *fleet_view(const member *server) {
    return admin(server, NULL, "/v1/fleet");
}

int64_t people_in(json_t *view) {
    json_t *rooms = json_object_get(view, "rooms");
    int64_t people = 0;
    for (void *at = json_object_iter(rooms); at; at = json_object_iter_next(rooms, at)) {
        people += json_integer_value(json_object_get(json_object_iter_value(at), "people"));
    }
    return people;
}

int64_t metric(const member *server, const char *name) {
    char key[96];
    snprintf(key, sizeof key, "\n%s ", name);
    admin(server, NULL, "/metrics");
    return (int64_t)figure(key);
}

static void read_log(plaza_child *child, const char *name) {
    for (const char *line; child->pid && (line = plaza_child_read_line(child, 0));) {
        if (getenv("FLEET_LOG")) fprintf(stderr, "%s: %s\n", name, line);
    }
}

void fleet_step(void) {
    for (const member *at = members; at < members + member_count; at++) read_log(at->child, at->address);
    for (size_t i = 0; running_cluster && i < PLAZA_COUNT(running_cluster->nodes); i++) {
        read_log(&running_cluster->nodes[i].child, "redis");
        read_log(&running_cluster->sentinels[i].child, "sentinel");
    }
    if (each_step) each_step();
    usleep(STEP_US);
}

void fleet_run(double seconds) {
    for (int64_t until_us = plaza_now_us() + (int64_t)(seconds * 1e6); plaza_now_us() < until_us;) fleet_step();
}

void fleet_stop(void) {
    int worst = 0;
    for (const member *at = members; at < members + member_count; at++) {
        if (!plaza_child_is_running(at->child)) continue;
        plaza_child_signal(at->child, SIGCONT);
        plaza_child_signal(at->child, SIGTERM);
        FLEET_AWAIT(!plaza_child_is_running(at->child));
        worst = PLAZA_MAX(worst, at->child->exit_code);
    }
    member_count = 0;
    stop_all(NULL);
    json_decref(answer);
    answer = NULL;
    assert_int_equal(worst, 0);
}

/* ---- Sentinel */

void cluster_start(test_cluster *cluster) {
    static const char *const eager[] = {"--repl-diskless-sync-delay", "0", NULL};
    running_cluster = cluster;
    for (size_t i = 0; i < PLAZA_COUNT(cluster->nodes); i++) {
        test_redis_start(&cluster->nodes[i], eager);
        if (i) test_redis_ask(&cluster->nodes[i], "REPLICAOF 127.0.0.1 %d", cluster->nodes->port);
    }
    /* Sentinels ask the master for its replicas only every ten seconds after the first time. */
    test_redis_ask(cluster->nodes, "SET ready 1");
    FLEET_AWAIT(*test_redis_ask(&cluster->nodes[1], "GET ready") && *test_redis_ask(&cluster->nodes[2], "GET ready"));
    for (size_t i = 0; i < PLAZA_COUNT(cluster->sentinels); i++) {
        test_sentinel_start(&cluster->sentinels[i], cluster->nodes);
    }
    for (size_t i = 0; i < PLAZA_COUNT(cluster->sentinels); i++) {
        FLEET_AWAIT(strstr(test_redis_ask(&cluster->sentinels[i], "SENTINEL MASTER plaza"),
                           "num-slaves 2 num-other-sentinels 2"));
    }
    snprintf(cluster->url, sizeof cluster->url, "redis+sentinel://127.0.0.1:%d,127.0.0.1:%d,127.0.0.1:%d/plaza",
             cluster->sentinels[0].port, cluster->sentinels[1].port, cluster->sentinels[2].port);
}

void cluster_stop(test_cluster *cluster) {
    running_cluster = NULL;
    for (size_t i = 0; i < PLAZA_COUNT(cluster->nodes); i++) {
        test_redis_stop(&cluster->sentinels[i]);
        test_redis_stop(&cluster->nodes[i]);
    }
}
