/* TCP connections from their arrival until they are upgraded. They are taken from the kernel at once and wait here,
 * where one address with many of them cannot hold up the others. */
#ifndef PLAZA_WEB_INTAKE_H
#define PLAZA_WEB_INTAKE_H

#include <sodium.h>

#include "server/shell/porch.h"
#include "server/web/peers.h"

typedef struct plaza_intake_entry {
    int socket;
    uint32_t *unfinished; /* The count of its address, or NULL for a trusted proxy, which speaks for many. */
    int64_t deadline_us;
} plaza_intake_entry;

typedef struct plaza_intake {
    plaza_intake_entry *waiting; /* Oldest first. */
    uint32_t count, capacity;
    const plaza_proxies *proxies;
    uint8_t secret[crypto_shorthash_KEYBYTES];
    uint32_t unfinished[PLAZA_ADDRESS_BUCKETS];
} plaza_intake;

/* `capacity` is for all sockets, those that have been served too. Returns false when out of memory. */
bool plaza_intake_init(plaza_intake *intake, uint32_t capacity, const plaza_proxies *proxies);

/* Closes those that wait. */
void plaza_intake_release(plaza_intake *intake);

/* Takes over the socket. `served` is how many are open beyond it. The last places are kept from addresses with
 * many unfinished, whose sockets are closed then. */
void plaza_intake_join(plaza_intake *intake, int socket, plaza_ip from, uint32_t served, int64_t now_us);

/* Hands over up to `ration`, those of addresses with few unfinished first, and closes those that have waited too long.
 * `serve` must see that plaza_intake_finish is called once the socket has been upgraded or closed. */
void plaza_intake_advance(plaza_intake *intake, uint32_t ration, int64_t now_us,
                          void (*serve)(void *, plaza_intake_entry), void *context);

static inline void plaza_intake_finish(uint32_t *unfinished) {
    if (unfinished) --*unfinished;
}

#endif
