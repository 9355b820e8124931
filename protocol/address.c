#include "protocol/address.h"

#include <stdlib.h>
#include <string.h>

#include "sim/base/status.h"
#include "sim/base/text.h"

/* A resolver would take "7777" for an address. */
static bool is_a_host(const char *text, size_t length) {
    return strspn(text, "0123456789") < length && length < sizeof((plaza_address *)NULL)->host;
}

plaza_status plaza_address_parse(const char *text, plaza_address *address, plaza_error *error) {
    if (strstr(text, "://")) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "\"%s\" is a URL, where ENet needs HOST:PORT", text);
    }
    size_t length = strcspn(text, ":");
    const char *port = text[length] ? text + length + 1 : NULL;
    if (port && strchr(port, ':')) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "\"%s\" looks like IPv6, which ENet does not support", text);
    }
    if (*text == '-' || !is_a_host(text, length)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "\"%s\" names no host; write HOST:PORT, as in 127.0.0.1:%d", text,
                          PLAZA_DEFAULT_PORT);
    }
    unsigned long number = port ? strtoul(port, NULL, 10) : PLAZA_DEFAULT_PORT;
    if (port && (!*port || port[strspn(port, "0123456789")] || number > UINT16_MAX)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the port of \"%s\" must be a number up to 65535", text);
    }
    *address = (plaza_address){.port = (uint16_t)number};
    memcpy(address->host, text, length);
    return PLAZA_OK;
}

const char *plaza_authority_parse(const char *text, uint16_t usual_port, plaza_address *address) {
    bool bracketed = *text == '[';
    size_t length = strcspn(text + bracketed, bracketed ? "]" : ":/?#@ ");
    const char *rest = text + bracketed + length;
    if (!is_a_host(text + bracketed, length) || (bracketed && !*rest++)) return NULL;
    *address = (plaza_address){.port = usual_port};
    memcpy(address->host, text + bracketed, length);
    if (*rest != ':') return rest;
    size_t digits = strspn(++rest, "0123456789");
    unsigned long port = strtoul(rest, NULL, 10);
    address->port = (uint16_t)port;
    return digits && port <= UINT16_MAX ? rest + digits : NULL;
}

bool plaza_host_is_loopback(const char *host) {
    return strcmp(host, "localhost") == 0 || strcmp(host, "::1") == 0 ||
           (strncmp(host, "127.", 4) == 0 && !host[strspn(host, "0123456789.")]);
}

plaza_status plaza_url_parse(const char *text, plaza_url *url, plaza_error *error) {
    url->secure = strncmp(text, "wss://", 6) == 0;
    const char *path = url->secure || strncmp(text, "ws://", 5) == 0
                           ? plaza_authority_parse(text + 5 + url->secure, url->secure ? 443 : 80, &url->address)
                           : NULL;
    if (!path || (*path && *path != '/') || !plaza_text_is_plain(path, sizeof url->path - 1) ||
        url->address.port == 0) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "\"%.200s\" is no URL such as wss://park.example.org", text);
    }
    plaza_text_copy(url->path, sizeof url->path, *path ? path : "/");
    if (url->secure || plaza_host_is_loopback(url->address.host)) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "\"%.200s\" would show the ticket to the network; use wss://", text);
}
