#include "server/store/redis_link.h"

#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { DEFAULT_PORT = 6379, PATIENCE_S = 2 };

/* ---- URLs */

/* Undoes percent-encoding. Returns false if it is malformed or too long. */
static bool decode(char *to, size_t capacity, const char *from, const char *end) {
    for (; from < end && capacity > 1; capacity--, to++) {
        *to = *from++;
        if (*to != '%') continue;
        if (end - from < 2 || !isxdigit((unsigned char)from[0]) || !isxdigit((unsigned char)from[1])) return false;
        *to = (char)strtol((char[]){from[0], from[1], '\0'}, NULL, 16);
        if (!*to) return false;
        from += 2;
    }
    *to = '\0';
    return from == end;
}

/* Reads the digits after `mark`, if the text goes on with that. */
static bool read_number(const char **at, char mark, int most, int *number) {
    if (**at != mark) return true;
    size_t digits = strspn(++*at, "0123456789");
    long value = digits ? strtol(*at, NULL, 10) : *number;
    *at += digits;
    *number = (int)value;
    return value <= most;
}

/* The fault, or NULL. */
static const char *read_url(const char *at, plaza_redis_url *url) {
    const char *host = strrchr(at, '@');
    if (host) {
        const char *colon = memchr(at, ':', (size_t)(host - at));
        if (!colon || memchr(at, '?', (size_t)(host - at)) || !decode(url->user, sizeof url->user, at, colon) ||
            !decode(url->password, sizeof url->password, colon + 1, host)) {
            return "what comes before the @ must be [USER]:PASSWORD, with % written as %25 and ? as %3F";
        }
        at = host + 1;
    }
    bool bracketed = *at == '[';
    const char *end = at + strcspn(at, bracketed ? "]" : ":/?");
    if (!decode(url->host, sizeof url->host, at + bracketed, end) || !*url->host || (bracketed && !*end)) {
        return "it needs a host";
    }
    at = end + bracketed;
    if (!read_number(&at, ':', UINT16_MAX, &url->port) || url->port == 0) return "the port must be from 1 to 65535";
    if (!read_number(&at, '/', UINT16_MAX, &url->database)) return "the number of the database is too high";
    if (!*at) return NULL;
    static const char option[] = "?prefix=";
    bool has_prefix = strncmp(at, option, sizeof option - 1) == 0 && !strchr(at, '&') &&
                      decode(url->prefix, sizeof url->prefix, at + sizeof option - 1, at + strlen(at));
    return has_prefix ? NULL : "after the host there may only be :PORT, /DATABASE and ?prefix=TEXT";
}

plaza_status plaza_redis_url_parse(const char *text, plaza_redis_url *url, plaza_error *error) {
    static const char scheme[] = "redis://";
    *url = (plaza_redis_url){.port = DEFAULT_PORT, .prefix = "plaza:"};
    if (strncasecmp(text, "rediss://", sizeof scheme) == 0) {
        return PLAZA_FAIL(
            error, PLAZA_ERR_CONFIG,
            "rediss:// is refused, because this hiredis has no TLS; use redis:// through a tunnel such as stunnel");
    }
    const char *fault = strncasecmp(text, scheme, sizeof scheme - 1) == 0 ? read_url(text + sizeof scheme - 1, url)
                                                                          : "it must begin with redis://";
    return fault ? PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "the URL is wrong: %s", fault) : PLAZA_OK;
}

/* ---- The connection */

plaza_status plaza_redis_fail(const plaza_redis_link *link, plaza_error *error, plaza_status status, const char *format,
                              ...) {
    char cause[200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return PLAZA_FAIL(error, status, "Redis at %s:%d: %s", link->url.host, link->url.port, cause);
}

void plaza_redis_hang_up(plaza_redis_link *link) {
    if (link->connection) redisFree(link->connection);
    link->connection = NULL;
}

plaza_status plaza_redis_command(plaza_redis_link *link, size_t count, const char **arguments, const size_t *sizes,
                                 redisReply **reply, plaza_error *error) {
    redisReply *answer = redisCommandArgv(link->connection, (int)count, arguments, sizes);
    plaza_status status = PLAZA_OK;
    if (!answer) {
        bool silent = link->connection->err != REDIS_ERR_EOF && errno == EAGAIN;
        status = PLAZA_ERR_TIMEOUT;
        plaza_redis_fail(link, error, status, "%s", silent ? "it does not answer" : link->connection->errstr);
        plaza_redis_hang_up(link);
    } else if (answer->type == REDIS_REPLY_ERROR) {
        status = plaza_redis_fail(link, error, PLAZA_ERR_STORE, "%s", answer->str);
    }
    if (reply) {
        *reply = answer;
    } else {
        freeReplyObject(answer);
    }
    return status;
}

static plaza_status greet(plaza_redis_link *link, plaza_error *error) {
    const plaza_redis_url *url = &link->url;
    const char *auth[] = {"AUTH", *url->user ? url->user : url->password, url->password};
    if (*url->user || *url->password) {
        redisReply *reply = NULL;
        plaza_status status = plaza_redis_command(link, *url->user ? 3 : 2, auth, NULL, &reply, error);
        /* Only the first word, since the complaint of an unknown command quotes its arguments. */
        if (status == PLAZA_ERR_STORE) {
            plaza_redis_fail(link, error, status, "it refuses the user or the password (%.*s)",
                             (int)strcspn(reply->str, " "), reply->str);
        }
        freeReplyObject(reply);
        if (status != PLAZA_OK) return status;
    }
    char database[16];
    snprintf(database, sizeof database, "%d", url->database);
    return url->database ? plaza_redis_command(link, 2, (const char *[]){"SELECT", database}, NULL, NULL, error)
                         : PLAZA_OK;
}

plaza_status plaza_redis_connect(plaza_redis_link *link, plaza_error *error) {
    /* Nothing is ever due on an idle connection but its end. */
    if (link->connection && poll(&(struct pollfd){link->connection->fd, POLLIN, 0}, 1, 0) == 0) return PLAZA_OK;
    plaza_redis_hang_up(link);
    const struct timeval patience = {PATIENCE_S, 0};
    link->connection = redisConnectWithTimeout(link->url.host, link->url.port, patience);
    if (!link->connection) return plaza_redis_fail(link, error, PLAZA_ERR_STORE, "out of memory");
    /* Keep-alives expose a peer that has vanished without a word, before a batch is entrusted to it. */
    bool ready = !link->connection->err && redisSetTimeout(link->connection, patience) == REDIS_OK &&
                 redisEnableKeepAlive(link->connection) == REDIS_OK;
    plaza_status status =
        !ready ? plaza_redis_fail(link, error, PLAZA_ERR_STORE, "%s", link->connection->errstr) : greet(link, error);
    if (status == PLAZA_OK) return PLAZA_OK;
    plaza_redis_hang_up(link);
    if (error) error->status = PLAZA_ERR_STORE;
    return PLAZA_ERR_STORE;
}
