#include "server/web/line.h"

#include <unistd.h>

#include "sim/base/alloc.h"

enum { RESERVED_ONE_IN = 10, SITE_BYTES = 8 };

bool plaza_line_init(plaza_line *line, uint32_t capacity) {
    *line = (plaza_line){plaza_alloc(NULL, capacity, sizeof *line->waiting), .capacity = capacity};
    crypto_shorthash_keygen(line->secret);
    return line->waiting != NULL;
}

void plaza_line_release(plaza_line *line) {
    for (uint32_t i = 0; i < line->count; i++) close(line->waiting[i].socket);
    plaza_free(NULL, line->waiting);
}

/* Whoever has one address of IPv6 has its whole /64. */
static uint32_t *count_of(plaza_line *line, const plaza_endpoint *from) {
    const struct in6_addr *six = &from->v6.sin6_addr;
    uint8_t site[SITE_BYTES] = {0}, hash[crypto_shorthash_BYTES];
    if (from->any.sa_family == AF_INET) {
        memcpy(site, &from->v4.sin_addr, sizeof from->v4.sin_addr);
    } else if (IN6_IS_ADDR_V4MAPPED(six)) {
        memcpy(site, &six->s6_addr[12], sizeof from->v4.sin_addr);
    } else {
        memcpy(site, six->s6_addr, sizeof site);
    }
    crypto_shorthash(hash, site, sizeof site, line->secret);
    return &line->unfinished[(hash[0] << 8 | hash[1]) % PLAZA_ADDRESS_BUCKETS];
}

void plaza_line_join(plaza_line *line, int socket, const plaza_endpoint *from, uint32_t served, int64_t now_us) {
    uint32_t *unfinished = count_of(line, from);
    uint32_t reserved = *unfinished < PLAZA_FEW_PER_ADDRESS ? 0 : line->capacity / RESERVED_ONE_IN;
    if (served + line->count + reserved >= line->capacity) {
        close(socket);
        return;
    }
    ++*unfinished;
    line->waiting[line->count++] = (plaza_caller){socket, unfinished, now_us + PLAZA_HELLO_TIMEOUT_US};
}

void plaza_line_advance(plaza_line *line, uint32_t ration, int64_t now_us, void (*serve)(void *, plaza_caller),
                        void *context) {
    for (int pass = 0; pass < 2; pass++) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < line->count; i++) {
            const plaza_caller next = line->waiting[i];
            if (now_us >= next.deadline_us) {
                --*next.unfinished;
                close(next.socket);
            } else if (ration > 0 && (pass > 0 || *next.unfinished <= PLAZA_FEW_PER_ADDRESS)) {
                ration--;
                serve(context, next);
            } else {
                line->waiting[kept++] = next;
            }
        }
        line->count = kept;
    }
}
