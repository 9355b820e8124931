#include "server/accounts/store/redis_connection.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

enum { REDIS_PORT = 6379, SENTINEL_PORT = 26379 };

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

/* Returns what is wrong, or NULL, as do read_sentinels and read_url. */
static const char *read_address(const char **at, int usual_port, plaza_redis_address *config) {
    bool bracketed = **at == '[';
    const char *end = *at + strcspn(*at, bracketed ? "]" : ":/?,");
    if (!decode(config->host, sizeof config->host, *at + bracketed, end) || !*config->host || (bracketed && !*end)) {
        return "it needs a host";
    }
    *at = end + bracketed;
    config->port = usual_port;
    return read_number(at, ':', UINT16_MAX, &config->port) && config->port ? NULL : "the port must be from 1 to 65535";
}

static const char *read_sentinels(const char **at, plaza_redis_url *url) {
    for (bool more = true; more; *at += more) {
        if (url->sentinel_count == PLAZA_MAX_SENTINELS) return "it may have 8 sentinels";
        const char *fault = read_address(at, SENTINEL_PORT, &url->sentinels[url->sentinel_count++]);
        if (fault) return fault;
        more = **at == ',';
    }
    const char *name = *at + (**at == '/');
    bool has_name = name > *at;
    *at = name + strcspn(name, "/?");
    has_name &= decode(url->master, sizeof url->master, name, *at) && *url->master;
    return has_name ? NULL : "the sentinels must be followed by /MASTER, the name under which they watch Redis";
}

static const char *read_url(const char *at, bool has_sentinels, plaza_redis_url *url) {
    const char *host = strrchr(at, '@');
    if (host) {
        const char *colon = memchr(at, ':', (size_t)(host - at));
        if (!colon || memchr(at, '?', (size_t)(host - at)) || !decode(url->user, sizeof url->user, at, colon) ||
            !decode(url->password, sizeof url->password, colon + 1, host)) {
            return "what comes before the @ must be [USER]:PASSWORD, with % written as %25 and ? as %3F";
        }
        at = host + 1;
    }
    const char *fault = has_sentinels ? read_sentinels(&at, url) : read_address(&at, REDIS_PORT, &url->server);
    if (fault) return fault;
    if (!read_number(&at, '/', UINT16_MAX, &url->database)) return "the number of the database is too high";
    if (!*at) return NULL;
    static const char option[] = "?prefix=";
    bool has_prefix = strncmp(at, option, sizeof option - 1) == 0 && !strchr(at, '&') &&
                      decode(url->prefix, sizeof url->prefix, at + sizeof option - 1, at + strlen(at));
    return has_prefix ? NULL : "after the host there may only be :PORT, /DATABASE and ?prefix=TEXT";
}

static bool skip(const char **text, const char *scheme) {
    bool has_it = strncasecmp(*text, scheme, strlen(scheme)) == 0;
    if (has_it) *text += strlen(scheme);
    return has_it;
}

plaza_status plaza_redis_url_parse(const char *text, plaza_redis_url *url, plaza_error *error) {
    *url = (plaza_redis_url){.prefix = "plaza:"};
    if (skip(&text, "rediss://") || skip(&text, "rediss+sentinel://")) {
        return PLAZA_FAIL(
            error, PLAZA_ERR_CONFIG,
            "rediss:// is refused, because this hiredis has no TLS; use redis:// through a tunnel such as stunnel");
    }
    bool has_sentinels = skip(&text, "redis+sentinel://");
    const char *fault = has_sentinels || skip(&text, "redis://") ? read_url(text, has_sentinels, url)
                                                                 : "it must begin with redis:// or redis+sentinel://";
    return fault ? PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "the URL is wrong: %s", fault) : PLAZA_OK;
}
