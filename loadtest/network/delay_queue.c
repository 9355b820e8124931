#include "loadtest/network/delay_queue.h"

#include <stdlib.h>

static bool is_earlier(const plaza_datagram *a, const plaza_datagram *b) {
    return a->arrival_us != b->arrival_us ? a->arrival_us < b->arrival_us : a->order < b->order;
}

bool plaza_delay_queue_push(plaza_delay_queue *queue, plaza_datagram *datagram) {
    if (queue->count == queue->capacity) {
        size_t capacity = queue->capacity * 2 + 64;
        plaza_datagram **grown = realloc(queue->heap, capacity * sizeof(void *));
        if (!grown) return false;
        queue->heap = grown;
        queue->capacity = capacity;
    }
    datagram->order = queue->pushed++;
    size_t at = queue->count++;
    for (; at > 0 && is_earlier(datagram, queue->heap[(at - 1) / 2]); at = (at - 1) / 2) {
        queue->heap[at] = queue->heap[(at - 1) / 2];
    }
    queue->heap[at] = datagram;
    return true;
}

plaza_datagram *plaza_delay_queue_pop(plaza_delay_queue *queue, int64_t now_us) {
    if (queue->count == 0 || queue->heap[0]->arrival_us > now_us) return NULL;
    plaza_datagram *first = queue->heap[0], *last = queue->heap[--queue->count];
    size_t at = 0;
    for (size_t child = 1; child < queue->count; child = 2 * at + 1) {
        child += child + 1 < queue->count && is_earlier(queue->heap[child + 1], queue->heap[child]);
        if (!is_earlier(queue->heap[child], last)) break;
        queue->heap[at] = queue->heap[child];
        at = child;
    }
    queue->heap[at] = last;
    return first;
}

void plaza_delay_queue_release(plaza_delay_queue *queue) {
    for (size_t i = 0; i < queue->count; i++) free(queue->heap[i]);
    free(queue->heap);
    *queue = (plaza_delay_queue){0};
}
