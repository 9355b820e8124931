/* The client address of a TCP connection: its peer's, or the address that a trusted proxy forwards. */
#ifndef PLAZA_NET_WEBSOCKET_PROXIES_H
#define PLAZA_NET_WEBSOCKET_PROXIES_H

#include "server/net/address.h"

enum { PLAZA_MAX_PROXIES = 64 };

typedef struct plaza_proxies {
    uint32_t count;
    struct plaza_subnet {
        plaza_ip address;
        uint32_t bits;
    } list[PLAZA_MAX_PROXIES];
} plaza_proxies;

/* Reads the setting trusted_proxies. */
plaza_status plaza_proxies_parse(const char *text, plaza_proxies *proxies, plaza_error *error);

bool plaza_proxies_include(const plaza_proxies *proxies, plaza_ip ip);

/* Each proxy appends its peer to X-Forwarded-For, so the client is the last entry that is not a trusted proxy. Earlier
 * entries are the client's own claims. */
plaza_ip plaza_find_client(const plaza_proxies *proxies, plaza_ip peer, const char *forwarded_for);

#endif
