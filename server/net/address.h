/* IP addresses, and listening on one. */
#ifndef PLAZA_NET_ADDRESS_H
#define PLAZA_NET_ADDRESS_H

#include <arpa/inet.h>

#include <plaza/base.h>
#include <stdbool.h>

/* IPv4 addresses are mapped into IPv6, so that one ban or limit covers both ways of writing them. */
typedef struct in6_addr plaza_ip;

/* An address with a port. Both families have the port in the same place. */
typedef union plaza_endpoint {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} plaza_endpoint;

typedef struct plaza_endpoint_text {
    char host[INET6_ADDRSTRLEN], whole[INET6_ADDRSTRLEN + 8]; /* `whole` has the port, as in a URL. */
} plaza_endpoint_text;

plaza_endpoint_text plaza_describe_endpoint(const plaza_endpoint *endpoint);
plaza_ip plaza_ip_of(const plaza_endpoint *endpoint);
bool plaza_ip_parse(const char *text, plaza_ip *ip);

/* Resolves "HOST:PORT" to an IPv4 address. It may block. */
plaza_status plaza_resolve(const char *text, plaza_endpoint *endpoint, plaza_error *error);

/* Opens a non-blocking socket, which the caller closes unless it is -1. A port of 0 is replaced by the bound port. */
plaza_status plaza_listen_tcp(plaza_endpoint *endpoint, int backlog, int *listener, plaza_error *error);

/* Fills `error` from an errno, and returns its status. */
plaza_status plaza_cannot_listen(const plaza_endpoint *endpoint, int cause, plaza_error *error);

#endif
