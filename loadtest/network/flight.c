#include "loadtest/network/flight.h"

#include <stdlib.h>

static bool is_earlier(const plaza_datagram *a, const plaza_datagram *b) {
    return a->arrival_us != b->arrival_us ? a->arrival_us < b->arrival_us : a->order < b->order;
}

bool plaza_flight_push(plaza_flight *flight, plaza_datagram *datagram) {
    if (flight->count == flight->capacity) {
        size_t capacity = flight->capacity * 2 + 64;
        plaza_datagram **grown = realloc(flight->heap, capacity * sizeof(void *));
        if (!grown) return false;
        flight->heap = grown;
        flight->capacity = capacity;
    }
    datagram->order = flight->pushed++;
    size_t at = flight->count++;
    for (; at > 0 && is_earlier(datagram, flight->heap[(at - 1) / 2]); at = (at - 1) / 2) {
        flight->heap[at] = flight->heap[(at - 1) / 2];
    }
    flight->heap[at] = datagram;
    return true;
}

plaza_datagram *plaza_flight_pop(plaza_flight *flight, int64_t now_us) {
    if (flight->count == 0 || flight->heap[0]->arrival_us > now_us) return NULL;
    plaza_datagram *first = flight->heap[0], *last = flight->heap[--flight->count];
    size_t at = 0;
    for (size_t child = 1; child < flight->count; child = 2 * at + 1) {
        child += child + 1 < flight->count && is_earlier(flight->heap[child + 1], flight->heap[child]);
        if (!is_earlier(flight->heap[child], last)) break;
        flight->heap[at] = flight->heap[child];
        at = child;
    }
    flight->heap[at] = last;
    return first;
}

void plaza_flight_release(plaza_flight *flight) {
    for (size_t i = 0; i < flight->count; i++) free(flight->heap[i]);
    free(flight->heap);
    *flight = (plaza_flight){0};
}
