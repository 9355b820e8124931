#include "server/accounts/store/redis_connection.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "sim/base/text.h"

static const struct timeval redis_timeout = {2, 0}, sentinel_timeout = {0, 400000};

plaza_status plaza_redis_fail(const plaza_redis_connection *redis, plaza_error *error, plaza_status status,
                              const char *format, ...) {
    char cause[200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return PLAZA_FAIL(error, status, "Redis at %s:%d: %s", redis->url.server.host, redis->url.server.port, cause);
}

void plaza_redis_disconnect(plaza_redis_connection *redis) {
    if (redis->connection) redisFree(redis->connection);
    redis->connection = NULL;
}

plaza_status plaza_redis_command(plaza_redis_connection *redis, size_t count, const char **arguments,
                                 const size_t *sizes, redisReply **reply, plaza_error *error) {
    redisReply *answer = redisCommandArgv(redis->connection, (int)count, arguments, sizes);
    plaza_status status = PLAZA_OK;
    if (!answer) {
        bool silent = redis->connection->err != REDIS_ERR_EOF && errno == EAGAIN;
        status = PLAZA_ERR_TIMEOUT;
        plaza_redis_fail(redis, error, status, "%s", silent ? "it does not answer" : redis->connection->errstr);
        plaza_redis_disconnect(redis);
    } else if (answer->type == REDIS_REPLY_ERROR) {
        status = plaza_redis_fail(redis, error, PLAZA_ERR_STORE, "%s", answer->str);
    }
    if (reply) {
        *reply = answer;
    } else {
        freeReplyObject(answer);
    }
    return status;
}

static plaza_status log_in(plaza_redis_connection *redis, plaza_error *error) {
    const plaza_redis_url *url = &redis->url;
    if (!*url->user && !*url->password) return PLAZA_OK;
    const char *auth[] = {"AUTH", *url->user ? url->user : url->password, url->password};
    redisReply *reply = NULL;
    plaza_status status = plaza_redis_command(redis, *url->user ? 3 : 2, auth, NULL, &reply, error);
    /* Only the first word, since the complaint of an unknown command quotes its arguments. */
    if (status == PLAZA_ERR_STORE) {
        plaza_redis_fail(redis, error, status, "it refuses the user or the password (%.*s)",
                         (int)strcspn(reply->str, " "), reply->str);
    }
    freeReplyObject(reply);
    return status;
}

static plaza_status dial(plaza_redis_connection *redis, struct timeval wait, plaza_error *error) {
    redis->connection = redisConnectWithTimeout(redis->url.server.host, redis->url.server.port, wait);
    if (!redis->connection) return plaza_redis_fail(redis, error, PLAZA_ERR_STORE, "out of memory");
    /* Keep-alives expose a peer that has vanished without a word, before a batch is entrusted to it. */
    bool ready = !redis->connection->err && redisSetTimeout(redis->connection, wait) == REDIS_OK &&
                 redisEnableKeepAlive(redis->connection) == REDIS_OK;
    return ready ? PLAZA_OK : plaza_redis_fail(redis, error, PLAZA_ERR_STORE, "%s", redis->connection->errstr);
}

/* ---- Sentinel */

/* A sentinel is sent the password only if it demands one. */
static plaza_status query_sentinel(const plaza_redis_url *url, int index, plaza_redis_address *master,
                                   plaza_error *error) {
    const char *query[] = {"SENTINEL", "get-master-addr-by-name", url->master};
    plaza_redis_connection sentinel = {.url = *url};
    redisReply *reply = NULL;
    sentinel.url.server = url->sentinels[index];
    plaza_status status = dial(&sentinel, sentinel_timeout, error);
    if (status == PLAZA_OK) status = plaza_redis_command(&sentinel, 3, query, NULL, &reply, error);
    if (plaza_redis_refuses_with(reply, "NOAUTH") && log_in(&sentinel, error) == PLAZA_OK) {
        freeReplyObject(reply);
        status = plaza_redis_command(&sentinel, 3, query, NULL, &reply, error);
    }
    if (status == PLAZA_OK && reply->elements == 2 && reply->element[0]->str && reply->element[1]->str) {
        plaza_text_copy(master->host, sizeof master->host, reply->element[0]->str);
        master->port = (int)strtol(reply->element[1]->str, NULL, 10);
    } else if (status == PLAZA_OK) {
        status = plaza_redis_fail(&sentinel, error, PLAZA_ERR_STORE, "this sentinel watches no \"%s\"", url->master);
    }
    freeReplyObject(reply);
    plaza_redis_disconnect(&sentinel);
    return status;
}

/* A master that has been deposed takes writes until it hears of that, so a working connection proves nothing. */
static plaza_status follow_master(plaza_redis_connection *redis, plaza_error *error) {
    plaza_redis_url *url = &redis->url;
    if (redis->connection && redis->located_s == time(NULL)) return PLAZA_OK;
    plaza_redis_address master = {0};
    int index = 0;
    while (index < url->sentinel_count && query_sentinel(url, index, &master, error) != PLAZA_OK) index++;
    redis->located_s = time(NULL);
    if (index == url->sentinel_count) return redis->connection ? PLAZA_OK : PLAZA_ERR_STORE;
    plaza_redis_address responder = url->sentinels[index];
    url->sentinels[index] = url->sentinels[0];
    url->sentinels[0] = responder;
    if (master.port != url->server.port || strcmp(master.host, url->server.host) != 0) plaza_redis_disconnect(redis);
    url->server = master;
    return PLAZA_OK;
}

/* A replica would answer reads with what is out of date. */
static plaza_status check_role(plaza_redis_connection *redis, plaza_error *error) {
    redisReply *reply = NULL;
    plaza_status status = plaza_redis_command(redis, 1, (const char *[]){"ROLE"}, NULL, &reply, error);
    const char *role = status == PLAZA_OK && reply->elements ? reply->element[0]->str : NULL;
    if (status == PLAZA_OK && (!role || strcmp(role, "master") != 0)) {
        status = plaza_redis_fail(redis, error, PLAZA_ERR_STORE, "it is no longer the master");
    }
    freeReplyObject(reply);
    return status;
}

/* ---- Connecting, and scripts */

static plaza_status open_connection(plaza_redis_connection *redis, plaza_error *error) {
    char database[16];
    snprintf(database, sizeof database, "%d", redis->url.database);
    plaza_status status = dial(redis, redis_timeout, error);
    if (status == PLAZA_OK) status = log_in(redis, error);
    if (status == PLAZA_OK && redis->url.sentinel_count) status = check_role(redis, error);
    if (status != PLAZA_OK || !redis->url.database) return status;
    return plaza_redis_command(redis, 2, (const char *[]){"SELECT", database}, NULL, NULL, error);
}

plaza_status plaza_redis_connect(plaza_redis_connection *redis, plaza_error *error) {
    /* An idle connection becomes readable only when it has been closed. */
    if (redis->connection && poll(&(struct pollfd){redis->connection->fd, POLLIN, 0}, 1, 0) != 0) {
        plaza_redis_disconnect(redis);
    }
    plaza_status status = redis->url.sentinel_count ? follow_master(redis, error) : PLAZA_OK;
    if (status == PLAZA_OK && !redis->connection) status = open_connection(redis, error);
    if (status == PLAZA_OK) return PLAZA_OK;
    plaza_redis_disconnect(redis);
    if (error) error->status = PLAZA_ERR_STORE;
    return PLAZA_ERR_STORE;
}

plaza_status plaza_redis_load(plaza_redis_connection *redis, plaza_redis_script *script, plaza_error *error) {
    redisReply *reply = NULL;
    const char *load[] = {"SCRIPT", "LOAD", script->text};
    plaza_status status = plaza_redis_connect(redis, error);
    if (status == PLAZA_OK) status = plaza_redis_command(redis, 3, load, NULL, &reply, error);
    if (status == PLAZA_OK) plaza_text_copy(script->digest, sizeof script->digest, reply->str ? reply->str : "");
    freeReplyObject(reply);
    return status;
}

static void set_head(const char **arguments, size_t *sizes, const char *command, const char *script) {
    arguments[0] = command;
    arguments[1] = script;
    for (size_t i = 0; sizes && i < 2; i++) sizes[i] = strlen(arguments[i]);
}

plaza_status plaza_redis_evaluate(plaza_redis_connection *redis, const plaza_redis_script *script, size_t count,
                                  const char **arguments, size_t *sizes, redisReply **reply, plaza_error *error) {
    set_head(arguments, sizes, "EVALSHA", script->digest);
    plaza_status status = plaza_redis_command(redis, count, arguments, sizes, reply, error);
    if (!plaza_redis_refuses_with(*reply, "NOSCRIPT")) return status;
    freeReplyObject(*reply);
    set_head(arguments, sizes, "EVAL", script->text);
    return plaza_redis_command(redis, count, arguments, sizes, reply, error);
}
