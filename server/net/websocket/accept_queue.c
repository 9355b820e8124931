#include "server/net/websocket/accept_queue.h"

#include <unistd.h>

#include "sim/base/alloc.h"

enum { RESERVED_ONE_IN = 10 };

bool plaza_accept_queue_init(plaza_accept_queue *queue, uint32_t capacity, const plaza_proxies *proxies) {
    *queue = (plaza_accept_queue){plaza_alloc(NULL, capacity, sizeof *queue->waiting), .capacity = capacity,
                                  .proxies = proxies};
    crypto_shorthash_keygen(queue->secret);
    return queue->waiting != NULL;
}

void plaza_accept_queue_release(plaza_accept_queue *queue) {
    for (uint32_t i = 0; i < queue->count; i++) close(queue->waiting[i].socket);
    plaza_free(NULL, queue->waiting);
}

static uint32_t *count_of(plaza_accept_queue *queue, plaza_ip from) {
    if (plaza_proxies_include(queue->proxies, from)) return NULL;
    const plaza_ip subnet = plaza_ip_subnet(from);
    uint8_t hash[crypto_shorthash_BYTES];
    crypto_shorthash(hash, subnet.s6_addr, sizeof subnet, queue->secret);
    return &queue->unfinished[(hash[0] << 8 | hash[1]) % PLAZA_ADDRESS_BUCKETS];
}

void plaza_accept_queue_join(plaza_accept_queue *queue, int socket, plaza_ip from, uint32_t served, int64_t now_us) {
    uint32_t *unfinished = count_of(queue, from);
    uint32_t reserved = !unfinished || *unfinished < PLAZA_FEW_PER_ADDRESS ? 0 : queue->capacity / RESERVED_ONE_IN;
    if (served + queue->count + reserved >= queue->capacity) {
        close(socket);
        return;
    }
    if (unfinished) ++*unfinished;
    queue->waiting[queue->count++] = (plaza_accept_queue_entry){socket, unfinished, now_us + PLAZA_HELLO_TIMEOUT_US};
}

void plaza_accept_queue_advance(plaza_accept_queue *queue, uint32_t ration, int64_t now_us,
                                void (*serve)(void *, plaza_accept_queue_entry), void *context) {
    for (int pass = 0; pass < 2; pass++) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < queue->count; i++) {
            const plaza_accept_queue_entry next = queue->waiting[i];
            if (now_us >= next.deadline_us) {
                plaza_accept_queue_finish(next.unfinished);
                close(next.socket);
            } else if (ration > 0 && (pass > 0 || !next.unfinished || *next.unfinished <= PLAZA_FEW_PER_ADDRESS)) {
                ration--;
                serve(context, next);
            } else {
                queue->waiting[kept++] = next;
            }
        }
        queue->count = kept;
    }
}
