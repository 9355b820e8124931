#include "server/net/websocket/accept_queue.h"

#include <unistd.h>

#include "sim/base/alloc.h"
#include "sim/base/vec.h"

bool plaza_accept_queue_init(plaza_accept_queue *queue, uint32_t capacity, const plaza_proxies *proxies,
                             plaza_connection_limits *limits) {
    *queue = (plaza_accept_queue){plaza_alloc(NULL, capacity, sizeof *queue->waiting), 0, capacity, proxies, limits};
    return queue->waiting != NULL;
}

void plaza_accept_queue_release(plaza_accept_queue *queue) {
    for (uint32_t i = 0; i < queue->count; i++) close(queue->waiting[i].socket);
    plaza_free(NULL, queue->waiting);
}

void plaza_accept_queue_add(plaza_accept_queue *queue, int socket, plaza_ip from, uint32_t served, int64_t now_us) {
    uint32_t *unsettled = &queue->limits->unsettled[plaza_address_bucket(queue->limits, from)];
    if (plaza_proxies_include(queue->proxies, from)) unsettled = NULL;
    uint32_t free_slots = queue->capacity - PLAZA_MIN(served + queue->count, queue->capacity);
    if (!plaza_may_take_slot(unsettled ? *unsettled : 0, free_slots, queue->capacity)) {
        close(socket);
        return;
    }
    if (unsettled) ++*unsettled;
    queue->waiting[queue->count++] = (plaza_accept_queue_entry){socket, unsettled, now_us + PLAZA_HELLO_TIMEOUT_US};
}

void plaza_accept_queue_advance(plaza_accept_queue *queue, uint32_t most, int64_t now_us,
                                void (*serve)(void *, plaza_accept_queue_entry), void *context) {
    for (int pass = 0; pass < 2; pass++) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < queue->count; i++) {
            const plaza_accept_queue_entry next = queue->waiting[i];
            if (now_us >= next.deadline_us) {
                plaza_accept_queue_finish(next.unsettled);
                close(next.socket);
            } else if (most > 0 && (pass > 0 || !next.unsettled || *next.unsettled <= PLAZA_FEW_PER_ADDRESS)) {
                most--;
                serve(context, next);
            } else {
                queue->waiting[kept++] = next;
            }
        }
        queue->count = kept;
    }
}
