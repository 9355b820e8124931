#include "server/net/websocket/proxies.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/address.h"
#include "sim/base/status.h"

static bool parse_subnet(char *text, struct plaza_subnet *subnet) {
    uint32_t max_bits = strchr(text, ':') ? 128 : 32;
    char *length = text, *end = NULL;
    strsep(&length, "/");
    unsigned long bits = length ? strtoul(length, &end, 10) : max_bits;
    subnet->bits = 128 - max_bits + (uint32_t)bits;
    return plaza_ip_parse(text, &subnet->address) && bits <= max_bits && (!length || (end != length && !*end));
}

plaza_status plaza_proxies_parse(const char *text, plaza_proxies *proxies, plaza_error *error) {
    proxies->count = 0;
    for (int length; *(text += strspn(text, ", ")); text += length) {
        char entry[64];
        length = (int)strcspn(text, ", ");
        snprintf(entry, sizeof entry, "%.*s", length, text);
        if (proxies->count == PLAZA_MAX_PROXIES) {
            return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "trusted_proxies: may have %d entries", PLAZA_MAX_PROXIES);
        }
        if (parse_subnet(entry, &proxies->list[proxies->count++])) continue;
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG,
                          "trusted_proxies: \"%.*s\" is no address or subnet, such as 127.0.0.1 or 10.0.0.0/8", length,
                          text);
    }
    return PLAZA_OK;
}

static bool contains(const struct plaza_subnet *subnet, const plaza_ip *ip) {
    uint32_t whole = subnet->bits / 8, rest = subnet->bits % 8;
    return memcmp(&subnet->address, ip, whole) == 0 &&
           (rest == 0 || (subnet->address.s6_addr[whole] ^ ip->s6_addr[whole]) >> (8 - rest) == 0);
}

bool plaza_proxies_include(const plaza_proxies *proxies, plaza_ip ip) {
    for (uint32_t i = 0; i < proxies->count; i++) {
        if (contains(&proxies->list[i], &ip)) return true;
    }
    return false;
}

/* Some balancers add the port. */
static bool parse_hop(const char *text, size_t length, plaza_ip *ip) {
    char hop[64] = "";
    plaza_address address;
    if (length < sizeof hop) memcpy(hop, text, length);
    const char *rest = plaza_authority_parse(hop, PLAZA_DEFAULT_PORT, &address);
    return plaza_ip_parse(hop, ip) || (rest && !*rest && plaza_ip_parse(address.host, ip));
}

plaza_ip plaza_find_client(const plaza_proxies *proxies, plaza_ip peer, const char *forwarded_for) {
    for (size_t end = strlen(forwarded_for), start; plaza_proxies_include(proxies, peer); end = start) {
        while (end > 0 && strchr(", \t", forwarded_for[end - 1])) end--;
        for (start = end; start > 0 && !strchr(", \t", forwarded_for[start - 1]);) start--;
        plaza_ip hop;
        if (!parse_hop(forwarded_for + start, end - start, &hop)) break;
        peer = hop;
    }
    return peer;
}
