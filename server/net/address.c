#include "server/net/address.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>

#include "protocol/address.h"
#include "sim/base/status.h"

plaza_endpoint_text plaza_describe_endpoint(const plaza_endpoint *endpoint) {
    plaza_endpoint_text text = {"", ""};
    const struct in6_addr *six = &endpoint->v6.sin6_addr;
    bool is_four = endpoint->any.sa_family == AF_INET, is_mapped = !is_four && IN6_IS_ADDR_V4MAPPED(six);
    const void *bytes = is_four ? (const void *)&endpoint->v4.sin_addr : &six->s6_addr[is_mapped ? 12 : 0];
    bool bare = is_four || is_mapped;
    inet_ntop(bare ? AF_INET : AF_INET6, bytes, text.host, sizeof text.host);
    snprintf(text.whole, sizeof text.whole, bare ? "%s:%u" : "[%s]:%u", text.host, ntohs(endpoint->v4.sin_port));
    return text;
}

plaza_ip plaza_ip_of(const plaza_endpoint *endpoint) {
    if (endpoint->any.sa_family != AF_INET) return endpoint->v6.sin6_addr;
    plaza_ip ip = {.s6_addr = {[10] = 0xFF, [11] = 0xFF}};
    memcpy(&ip.s6_addr[12], &endpoint->v4.sin_addr, sizeof endpoint->v4.sin_addr);
    return ip;
}

bool plaza_ip_parse(const char *text, plaza_ip *ip) {
    plaza_endpoint four = {.any.sa_family = AF_INET};
    if (inet_pton(AF_INET, text, &four.v4.sin_addr) != 1) return inet_pton(AF_INET6, text, ip) == 1;
    *ip = plaza_ip_of(&four);
    return true;
}

plaza_status plaza_resolve(const char *text, plaza_endpoint *endpoint, plaza_error *error) {
    plaza_address parsed;
    plaza_status status = plaza_address_parse(text, &parsed, error);
    if (status != PLAZA_OK) return status;
    struct addrinfo *found = NULL;
    if (getaddrinfo(parsed.host, NULL, &(struct addrinfo){.ai_family = AF_INET}, &found) != 0) {
        return PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "no IPv4 address was found for \"%s\"", parsed.host);
    }
    memcpy(endpoint, found->ai_addr, sizeof endpoint->v4);
    endpoint->v4.sin_port = htons(parsed.port);
    freeaddrinfo(found);
    return PLAZA_OK;
}

plaza_status plaza_cannot_listen(const plaza_endpoint *endpoint, int cause, plaza_error *error) {
    plaza_status status = cause == EADDRINUSE ? PLAZA_ERR_ADDRESS_IN_USE : PLAZA_ERR_NETWORK;
    plaza_error_set(error, status, "cannot listen on %s: %s", plaza_describe_endpoint(endpoint).whole, strerror(cause));
    if (error) error->cause = cause;
    return status;
}

plaza_status plaza_listen_tcp(plaza_endpoint *endpoint, int backlog, int *listener, plaza_error *error) {
    int number = *listener = socket(endpoint->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (number < 0) return plaza_cannot_listen(endpoint, errno, error);
    setsockopt(number, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (endpoint->any.sa_family == AF_INET6) setsockopt(number, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    bool listens = bind(number, &endpoint->any, sizeof *endpoint) == 0 && listen(number, backlog) == 0 &&
                   getsockname(number, &endpoint->any, &(socklen_t){sizeof *endpoint}) == 0;
    return listens ? PLAZA_OK : plaza_cannot_listen(endpoint, errno, error);
}
