#include "server/web/intake.h"

#include <unistd.h>

#include "sim/base/alloc.h"

enum { RESERVED_ONE_IN = 10, SITE_BYTES = 8 };

bool plaza_intake_init(plaza_intake *intake, uint32_t capacity) {
    *intake = (plaza_intake){plaza_alloc(NULL, capacity, sizeof *intake->waiting), .capacity = capacity};
    crypto_shorthash_keygen(intake->secret);
    return intake->waiting != NULL;
}

void plaza_intake_release(plaza_intake *intake) {
    for (uint32_t i = 0; i < intake->count; i++) close(intake->waiting[i].socket);
    plaza_free(NULL, intake->waiting);
}

/* Whoever has one address of IPv6 has its whole /64. */
static uint32_t *count_of(plaza_intake *intake, const plaza_endpoint *from) {
    const struct in6_addr *six = &from->v6.sin6_addr;
    uint8_t site[SITE_BYTES] = {0}, hash[crypto_shorthash_BYTES];
    if (from->any.sa_family == AF_INET) {
        memcpy(site, &from->v4.sin_addr, sizeof from->v4.sin_addr);
    } else if (IN6_IS_ADDR_V4MAPPED(six)) {
        memcpy(site, &six->s6_addr[12], sizeof from->v4.sin_addr);
    } else {
        memcpy(site, six->s6_addr, sizeof site);
    }
    crypto_shorthash(hash, site, sizeof site, intake->secret);
    return &intake->unfinished[(hash[0] << 8 | hash[1]) % PLAZA_ADDRESS_BUCKETS];
}

void plaza_intake_join(plaza_intake *intake, int socket, const plaza_endpoint *from, uint32_t served, int64_t now_us) {
    uint32_t *unfinished = count_of(intake, from);
    uint32_t reserved = *unfinished < PLAZA_FEW_PER_ADDRESS ? 0 : intake->capacity / RESERVED_ONE_IN;
    if (served + intake->count + reserved >= intake->capacity) {
        close(socket);
        return;
    }
    ++*unfinished;
    intake->waiting[intake->count++] = (plaza_intake_entry){socket, unfinished, now_us + PLAZA_HELLO_TIMEOUT_US};
}

void plaza_intake_advance(plaza_intake *intake, uint32_t ration, int64_t now_us,
                          void (*serve)(void *, plaza_intake_entry), void *context) {
    for (int pass = 0; pass < 2; pass++) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < intake->count; i++) {
            const plaza_intake_entry next = intake->waiting[i];
            if (now_us >= next.deadline_us) {
                --*next.unfinished;
                close(next.socket);
            } else if (ration > 0 && (pass > 0 || *next.unfinished <= PLAZA_FEW_PER_ADDRESS)) {
                ration--;
                serve(context, next);
            } else {
                intake->waiting[kept++] = next;
            }
        }
        intake->count = kept;
    }
}
