#include "tests/support/redis.h"

#include <signal.h>

#include "server/cli/file.h"
#include "server/shell/listener.h"
#include "server/store/redis_link.h"

enum { PATIENCE_MS = 30000, TRIES = 5 };

static plaza_child server;
static char port[8];

static void choose_port(void) {
    ENetAddress address = {ENET_HOST_TO_NET_32(INADDR_LOOPBACK), 0};
    ENetSocket socket = enet_socket_create(ENET_SOCKET_TYPE_STREAM);
    REQUIRE(enet_socket_bind(socket, &address) == 0 && enet_socket_get_address(socket, &address) == 0);
    enet_socket_destroy(socket);
    snprintf(port, sizeof port, "%u", address.port);
}

static bool launch(void) {
    const char *arguments[] = {
        "/usr/bin/env", "redis-server", "--bind",        "127.0.0.1", "--port", port, "--dir", scratch_path("redis"),
        "--appendonly", "yes",          "--appendfsync", "always",    "--save", "",   NULL};
    assert_ok(plaza_child_start(&server, plaza_child_exec, arguments, NULL));
    for (const char *line; (line = plaza_child_read_line(&server, PATIENCE_MS));) {
        if (strstr(line, "Ready to accept connections")) return true;
    }
    plaza_child_stop(&server);
    return false;
}

const char *redis_start(void) {
    static char url[64];
    plaza_remove_folder(scratch_path("redis"));
    REQUIRE(mkdir(scratch_path("redis"), 0700) == 0);
    for (int try = 0; try < TRIES; try++) { /* Another program may take the port first. */
        choose_port();
        snprintf(url, sizeof url, "redis://127.0.0.1:%s", port);
        if (launch()) return url;
    }
    testing_fail(__FILE__, __LINE__, "redis-server does not start; scripts/test puts one on the path");
}

void redis_signal(int number) {
    plaza_child_signal(&server, number);
}

void redis_kill(void) {
    plaza_child_signal(&server, SIGKILL);
    plaza_child_stop(&server);
}

void redis_restart(void) {
    REQUIRE(launch());
}

int redis_stop(void **state) {
    (void)state;
    redis_kill();
    return 0;
}

int redis_port(void) {
    return (int)strtol(port, NULL, 10);
}

const char *redis_say(const char *command) {
    static char text[4096];
    plaza_redis_link link = {.url = {.host = "127.0.0.1", .port = redis_port()}};
    assert_ok(plaza_redis_connect(&link, NULL));
    const char *words[16];
    size_t count = 0;
    snprintf(text, sizeof text, "%s", command);
    for (char *rest = text; rest && count < 16;) words[count++] = strsep(&rest, " ");
    redisReply *reply = NULL;
    assert_ok(plaza_redis_command(&link, count, words, NULL, &reply, NULL));
    snprintf(text, sizeof text, "%lld", reply->integer);
    if (reply->type != REDIS_REPLY_INTEGER) snprintf(text, sizeof text, "%s", reply->str ? reply->str : "");
    freeReplyObject(reply);
    plaza_redis_hang_up(&link);
    return text;
}
