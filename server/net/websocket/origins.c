#include "server/net/websocket/origins.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "protocol/address.h"
#include "server/base/options.h"
#include "sim/base/status.h"

/* Takes the next origin from a comma-separated list. Returns false at its end. */
static bool next_origin(const char **list, char origin[sizeof(plaza_option_text)]) {
    *list += strspn(*list, ", ");
    size_t length = strcspn(*list, ", ");
    snprintf(origin, sizeof(plaza_option_text), "%.*s", (int)length, *list);
    *list += length;
    return length > 0;
}

/* False unless the text is nothing but an origin. The port is 0 if it names none. */
static bool read_origin(const char *origin, plaza_address *address) {
    const char *authority = strstr(origin, "://");
    const char *rest = authority ? plaza_authority_parse(authority + 3, 0, address) : NULL;
    return rest && !*rest;
}

static bool starts_with(const char *origin, const char *scheme) {
    return strncasecmp(origin, scheme, strlen(scheme)) == 0;
}

static const char *find_fault(const char *origin) {
    plaza_address address;
    if (!read_origin(origin, &address)) return "must be like https://park.example.org, without a path";
    if (strchr(origin, '*')) return "has a wildcard; list each origin, or give * alone for any";
    if (starts_with(origin, "ws://") || starts_with(origin, "wss://")) {
        return "must be where the page comes from, such as https://park.example.org";
    }
    bool is_usual = (starts_with(origin, "https://") && address.port == 443) ||
                    (starts_with(origin, "http://") && address.port == 80);
    return is_usual ? "must leave out the usual port, as browsers do" : NULL;
}

plaza_status plaza_origins_check(const char *origins, plaza_error *error) {
    plaza_option_text origin;
    while (next_origin(&origins, origin)) {
        const char *fault = strcmp(origin, "*") == 0 ? NULL : find_fault(origin);
        if (fault) return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "origins: \"%.200s\" %s", origin, fault);
    }
    return PLAZA_OK;
}

/* Only with https, since without a certificate anyone can point a domain of their own at this server. */
static bool is_own(const char *origin, const char *host) {
    return starts_with(origin, "https://") && strcasecmp(origin + strlen("https://"), host) == 0;
}

bool plaza_origin_is_allowed(const char *origins, const char *origin, const char *host) {
    plaza_address address;
    if (!*origins) {
        return read_origin(origin, &address) && (plaza_host_is_loopback(address.host) || is_own(origin, host));
    }
    plaza_option_text allowed;
    while (next_origin(&origins, allowed)) {
        if (strcmp(allowed, "*") == 0 || strcasecmp(allowed, origin) == 0) return true;
    }
    return false;
}
