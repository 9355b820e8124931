#include "tests/support/redis.h"

#include <arpa/inet.h>
#include <errno.h>

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <hiredis.h>

#include "server/base/file.h"

enum { PATIENCE_S = 60, MAX_ARGUMENTS = 48 };

/* Binds the port without listening. Redis can still listen on it, and no other process gets it while Redis is down. */
static void reserve_port(test_redis *redis) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    redis->reservation = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    REQUIRE(setsockopt(redis->reservation, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0);
    REQUIRE(bind(redis->reservation, (struct sockaddr *)&address, sizeof address) == 0);
    REQUIRE(getsockname(redis->reservation, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0);
    redis->port = ntohs(address.sin_port);
    snprintf(redis->url, sizeof redis->url, "redis://127.0.0.1:%d", redis->port);
}

/* The redis-tools binary on Debian acts as the server when it is run under the name redis-server. */
static int exec_redis(void *arguments) {
    execvp("redis-server", arguments);
    execvp("redis-check-rdb", arguments);
    fprintf(stderr, "cannot run redis-server, which scripts/test installs: %s\n", strerror(errno));
    return 127;
}

static void await_readiness(test_redis *redis, const char *words) {
    char last[256] = "";
    for (const char *line; (line = plaza_child_read_line(&redis->child, PATIENCE_S * 1000));) {
        if (strstr(line, words)) return;
        snprintf(last, sizeof last, "%s", line);
    }
    testing_fail(__FILE__, __LINE__, "Redis did not start: %s", last);
}

void test_redis_restart(test_redis *redis) {
    test_redis_kill(redis);
    char port[8];
    snprintf(port, sizeof port, "%d", redis->port);
    const char *arguments[MAX_ARGUMENTS] = {
        "redis-server", "--bind", "127.0.0.1",     "--port", port,     "--dir", redis->folder,
        "--appendonly", "yes",    "--appendfsync", "always", "--save", ""};
    size_t count = 0;
    while (arguments[count]) count++;
    for (const char *const *extra = redis->arguments; extra && *extra; extra++) {
        REQUIRE(count < MAX_ARGUMENTS - 1);
        arguments[count++] = *extra;
    }
    assert_ok(plaza_child_start(&redis->child, exec_redis, arguments, NULL));
    await_readiness(redis, "Ready to accept connections");
}

static void prepare(test_redis *redis, const char *const *arguments) {
    *redis = (test_redis){.arguments = arguments};
    const char *parent = getenv("TMPDIR");
    snprintf(redis->folder, sizeof redis->folder, "%s/plaza-redis-XXXXXX", parent ? parent : "/tmp");
    REQUIRE(mkdtemp(redis->folder));
    reserve_port(redis);
}

void test_redis_start(test_redis *redis, const char *const *arguments) {
    prepare(redis, arguments);
    test_redis_restart(redis);
}

void test_sentinel_start(test_redis *sentinel, const test_redis *master) {
    prepare(sentinel, NULL);
    char path[sizeof sentinel->folder + 16];
    snprintf(path, sizeof path, "%s/sentinel.conf", sentinel->folder);
    FILE *config = fopen(path, "w");
    REQUIRE(config);
    fprintf(
        config,
        "bind 127.0.0.1\nport %d\nsentinel monitor plaza 127.0.0.1 %d 2\nsentinel down-after-milliseconds plaza 1000\n"
        "sentinel failover-timeout plaza 5000\n",
        sentinel->port, master->port);
    fclose(config);
    assert_ok(plaza_child_start(&sentinel->child, exec_redis,
                                (const char *[]){"redis-server", path, "--sentinel", NULL}, NULL));
    await_readiness(sentinel, "+monitor");
}

void test_redis_kill(test_redis *redis) {
    plaza_child_signal(&redis->child, SIGKILL);
    plaza_child_stop(&redis->child);
}

void test_redis_stop(test_redis *redis) {
    if (!redis->port) return;
    test_redis_kill(redis);
    close(redis->reservation);
    plaza_remove_folder(redis->folder);
    *redis = (test_redis){0};
}

void test_redis_pause(test_redis *redis) {
    plaza_child_signal(&redis->child, SIGSTOP);
    REQUIRE(waitid(P_PID, (id_t)redis->child.pid, &(siginfo_t){0}, WSTOPPED | WNOWAIT) == 0);
}

void test_redis_resume(test_redis *redis) {
    plaza_child_signal(&redis->child, SIGCONT);
}

static void print_reply(FILE *text, const redisReply *reply) {
    if (reply->type == REDIS_REPLY_INTEGER) fprintf(text, "%lld", reply->integer);
    if (reply->str) fputs(reply->str, text);
    for (size_t i = 0; i < reply->elements; i++) {
        print_reply(text, reply->element[i]);
        if (reply->element[i]->type != REDIS_REPLY_ARRAY) fputc(' ', text);
    }
}

const char *test_redis_ask(const test_redis *redis, const char *format, ...) {
    static char answer[65536];
    const struct timeval patience = {PATIENCE_S, 0};
    redisContext *connection = redisConnectWithTimeout("127.0.0.1", redis->port, patience);
    REQUIRE(connection && !connection->err && redisSetTimeout(connection, patience) == REDIS_OK);
    va_list arguments;
    va_start(arguments, format);
    redisReply *reply = redisvCommand(connection, format, arguments);
    va_end(arguments);
    answer[0] = '\0';
    FILE *text = fmemopen(answer, sizeof answer, "w");
    REQUIRE(reply && text);
    print_reply(text, reply);
    fclose(text);
    freeReplyObject(reply);
    redisFree(connection);
    return answer;
}
