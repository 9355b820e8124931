/* The limits on connections, which are the same for every transport.
 *
 * A connection is unsettled until it has a session, and again while it closes. One address may have many unsettled
 * connections, as a school or a carrier's NAT does, but then its handshakes wait behind those of other addresses, and
 * it gets none of the last tenth of any table. */
#ifndef PLAZA_NET_LIMITS_H
#define PLAZA_NET_LIMITS_H

#include <sodium.h>

#include "server/net/address.h"

enum {
    PLAZA_HELLO_TIMEOUT_US = 15000000, /* From a connection's first packet to its Hello. */
    PLAZA_CLOSE_TIMEOUT_US = 5000000,
    PLAZA_HANDSHAKES_PER_TICK = 32, /* By default: about a third of a tick, and 1,500 a second. */
    PLAZA_FEW_PER_ADDRESS = 16,
    PLAZA_ADDRESS_BUCKETS = 4096,
};

typedef struct plaza_connection_limits {
    uint32_t capacity, handshakes_per_tick;
    uint8_t secret[crypto_shorthash_KEYBYTES];
    uint32_t unsettled[PLAZA_ADDRESS_BUCKETS];
} plaza_connection_limits;

/* More than max_clients, so that a full server can say so. */
static inline uint32_t plaza_connection_capacity(uint32_t max_clients) {
    return max_clients + max_clients / 4 + 64;
}

/* The index in `unsettled`. An IPv6 address counts as its /64, since whoever has one address there has them all. */
static inline uint16_t plaza_address_bucket(const plaza_connection_limits *limits, plaza_ip ip) {
    uint8_t hash[crypto_shorthash_BYTES];
    crypto_shorthash(hash, ip.s6_addr, IN6_IS_ADDR_V4MAPPED(&ip) ? sizeof ip : sizeof ip / 2, limits->secret);
    return (uint16_t)((hash[0] << 8 | hash[1]) % PLAZA_ADDRESS_BUCKETS);
}

/* Whether an address that has `unsettled` connections may take one of a table's free slots. */
static inline bool plaza_may_take_slot(uint32_t unsettled, size_t free_slots, size_t capacity) {
    return free_slots > (unsettled < PLAZA_FEW_PER_ADDRESS ? 0 : capacity / 10);
}

#endif
