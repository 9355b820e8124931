#ifndef PLAZA_ADDRESS_H
#define PLAZA_ADDRESS_H

#include <stdbool.h>

#include <plaza/base.h>

enum { PLAZA_DEFAULT_PORT = 7777 };

typedef struct plaza_address {
    char host[254];
    uint16_t port;
} plaza_address;

/* Splits "HOST:PORT" or "HOST". No name is resolved. */
plaza_status plaza_address_parse(const char *text, plaza_address *address, plaza_error *error);

/* Splits the "HOST[:PORT]" at the start of the text, where the host may be IPv6 in brackets. Returns the rest of the
 * text, or NULL if the address is malformed. */
const char *plaza_authority_parse(const char *text, uint16_t usual_port, plaza_address *address);

/* Judges by the host's text alone, without resolving it. */
bool plaza_host_is_loopback(const char *host);

typedef struct plaza_url {
    bool secure;
    plaza_address address;
    char path[256];
} plaza_url;

/* "wss://HOST[:PORT][/PATH]", or "ws://" to loopback. */
plaza_status plaza_url_parse(const char *text, plaza_url *url, plaza_error *error);

#endif
