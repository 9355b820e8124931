#ifndef PLAZA_ADDRESS_H
#define PLAZA_ADDRESS_H

#include <stdbool.h>

#include <plaza/base.h>

enum { PLAZA_DEFAULT_PORT = 7777 };

typedef struct plaza_address {
    char host[254];
    uint16_t port;
} plaza_address;

/* Splits "HOST:PORT" or "HOST". It looks nothing up. */
plaza_status plaza_address_parse(const char *text, plaza_address *address, plaza_error *error);

/* Likewise, but the host may be IPv6 in brackets, and more may follow. Returns that, or NULL if it is malformed. */
const char *plaza_authority_parse(const char *text, uint16_t usual_port, plaza_address *address);

/* By its text alone. */
bool plaza_host_is_loopback(const char *host);

typedef struct plaza_url {
    bool secure;
    plaza_address address;
    char path[256];
} plaza_url;

/* "wss://HOST[:PORT][/PATH]", or "ws://" to loopback. */
plaza_status plaza_url_parse(const char *text, plaza_url *url, plaza_error *error);

#endif
