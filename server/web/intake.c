#include "server/web/intake.h"

#include <unistd.h>

#include "sim/base/alloc.h"

enum { RESERVED_ONE_IN = 10 };

bool plaza_intake_init(plaza_intake *intake, uint32_t capacity, const plaza_proxies *proxies) {
    *intake =
        (plaza_intake){plaza_alloc(NULL, capacity, sizeof *intake->waiting), .capacity = capacity, .proxies = proxies};
    crypto_shorthash_keygen(intake->secret);
    return intake->waiting != NULL;
}

void plaza_intake_release(plaza_intake *intake) {
    for (uint32_t i = 0; i < intake->count; i++) close(intake->waiting[i].socket);
    plaza_free(NULL, intake->waiting);
}

static uint32_t *count_of(plaza_intake *intake, plaza_ip from) {
    if (plaza_proxies_include(intake->proxies, from)) return NULL;
    const plaza_ip site = plaza_ip_site(from);
    uint8_t hash[crypto_shorthash_BYTES];
    crypto_shorthash(hash, site.s6_addr, sizeof site, intake->secret);
    return &intake->unfinished[(hash[0] << 8 | hash[1]) % PLAZA_ADDRESS_BUCKETS];
}

void plaza_intake_join(plaza_intake *intake, int socket, plaza_ip from, uint32_t served, int64_t now_us) {
    uint32_t *unfinished = count_of(intake, from);
    uint32_t reserved = !unfinished || *unfinished < PLAZA_FEW_PER_ADDRESS ? 0 : intake->capacity / RESERVED_ONE_IN;
    if (served + intake->count + reserved >= intake->capacity) {
        close(socket);
        return;
    }
    if (unfinished) ++*unfinished;
    intake->waiting[intake->count++] = (plaza_intake_entry){socket, unfinished, now_us + PLAZA_HELLO_TIMEOUT_US};
}

void plaza_intake_advance(plaza_intake *intake, uint32_t ration, int64_t now_us,
                          void (*serve)(void *, plaza_intake_entry), void *context) {
    for (int pass = 0; pass < 2; pass++) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < intake->count; i++) {
            const plaza_intake_entry next = intake->waiting[i];
            if (now_us >= next.deadline_us) {
                plaza_intake_finish(next.unfinished);
                close(next.socket);
            } else if (ration > 0 && (pass > 0 || !next.unfinished || *next.unfinished <= PLAZA_FEW_PER_ADDRESS)) {
                ration--;
                serve(context, next);
            } else {
                intake->waiting[kept++] = next;
            }
        }
        intake->count = kept;
    }
}
