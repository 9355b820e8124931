#include "loadtest/network/stream.h"

#include <stdlib.h>
#include <string.h>

#include "loadtest/network/network.h"
#include "sim/base/status.h"
#include "sim/base/vec.h"

enum {
    TCP_BEYOND_UDP = 24, /* Bytes of header, with timestamps. */
    TLS_RECORD = 22,
    LEAST_TIMEOUT_US = 200000, /* Linux adds this to the round trip, and doubles the sum with each try. */
    MOST_DOUBLINGS = 5,
    LONGEST_GAP_US = 20000,
};

typedef struct message {
    struct message *next;
    int32_t kind; /* Going up, its channel. Coming down, what `receive` returns for it. */
    bool arrives; /* At due_us. Otherwise it is sent again then. */
    uint32_t tries, size;
    int64_t due_us;
    uint8_t data[];
} message;

typedef struct stream {
    plaza_transport inner;
    plaza_link link;
    bool has_tls;
    struct queue {
        message *first, **end;
        int64_t polled_us;
    } queues[PLAZA_DIRECTIONS];
    message *received;
} stream;

static void transmit(stream *self, plaza_direction direction, message *sent, int64_t time_us) {
    size_t frame =
        (sent->size < 126 ? 2U : 4U) + (direction == PLAZA_UP ? 4U : 0U); /* A client's frames have a mask. */
    size_t size = sent->size + frame + TCP_BEYOND_UDP + (self->has_tls ? TLS_RECORD : 0);
    sent->arrives = plaza_network_carry(&self->link, direction, size, time_us, &sent->due_us);
    if (sent->arrives) return;
    sent->due_us = time_us + ((LEAST_TIMEOUT_US + 2 * self->link.latency_us) << PLAZA_MIN(sent->tries, MOST_DOUBLINGS));
    sent->tries++;
}

static void push(stream *self, plaza_direction direction, int32_t kind, const void *data, uint32_t size,
                 int64_t time_us) {
    message *next = malloc(sizeof *next + size);
    if (!next) return;
    *next = (message){.kind = kind, .size = size};
    if (size) memcpy(next->data, data, size);
    transmit(self, direction, next, time_us);
    *self->queues[direction].end = next;
    self->queues[direction].end = &next->next;
}

/* The oldest message if it has arrived by then, for the caller to free. Once a gap is filled, TCP sends all that
 * it finds missing behind it at once. */
static message *pop(stream *self, plaza_direction direction, int64_t by_us) {
    struct queue *queue = &self->queues[direction];
    message *first = queue->first;
    while (first && !first->arrives && first->due_us <= by_us) {
        int64_t time_us = first->due_us;
        transmit(self, direction, first, time_us);
        for (message *later = first->next; later && first->arrives; later = later->next) {
            if (!later->arrives) transmit(self, direction, later, time_us);
        }
    }
    if (!first || first->due_us > by_us) return NULL;
    queue->first = first->next;
    if (!queue->first) queue->end = &queue->first;
    return first;
}

static void clear(struct queue *queue) {
    while (queue->first) {
        message *dropped = queue->first;
        queue->first = dropped->next;
        free(dropped);
    }
    queue->end = &queue->first;
}

/* Half the time since the last poll. What happens between polls is dated midway, so that polling biases no clock. */
static int64_t poll_slack_us(struct queue *queue) {
    int64_t gap_us = PLAZA_MIN(plaza_network_now_us() - queue->polled_us, LONGEST_GAP_US);
    queue->polled_us = plaza_network_now_us();
    return gap_us / 2;
}

static int32_t receive_next(void *context, const uint8_t **data, uint32_t *size, plaza_error *error) {
    stream *self = context;
    int64_t now_us = plaza_network_now_us();
    free(self->received);
    self->received = pop(self, PLAZA_DOWN, now_us);
    int64_t read_us = self->received ? 0 : now_us - poll_slack_us(&self->queues[PLAZA_DOWN]);
    while (!self->received) {
        plaza_error why;
        int32_t found = self->inner.receive(self->inner.context, data, size, &why);
        if (found == PLAZA_TRANSPORT_IDLE) return found;
        if (found == PLAZA_TRANSPORT_OPENED) { /* What was under way belongs to the last connection. */
            clear(&self->queues[PLAZA_UP]);
            clear(&self->queues[PLAZA_DOWN]);
            return found;
        }
        bool closes = found == PLAZA_TRANSPORT_CLOSED;
        push(self, PLAZA_DOWN, found, closes ? (const void *)&why : *data, closes ? sizeof why : *size, read_us);
        self->received = pop(self, PLAZA_DOWN, now_us);
    }
    if (self->received->kind == PLAZA_TRANSPORT_CLOSED && error) memcpy(error, self->received->data, sizeof *error);
    *data = self->received->data;
    *size = self->received->size;
    return self->received->kind;
}

static void send_message(void *context, uint32_t channel, const uint8_t *data, uint32_t size) {
    push(context, PLAZA_UP, (int32_t)channel, data, size, plaza_network_now_us());
}

static void flush(void *context) {
    stream *self = context;
    int64_t by_us = plaza_network_now_us() + poll_slack_us(&self->queues[PLAZA_UP]);
    bool has_sent = false;
    for (message *next; (next = pop(self, PLAZA_UP, by_us)); has_sent = true) {
        self->inner.send(self->inner.context, (uint32_t)next->kind, next->data, next->size);
        free(next);
    }
    if (has_sent) self->inner.flush(self->inner.context);
}

static void redial(void *context, const char *address, uint32_t flags) {
    stream *self = context;
    for (size_t i = 0; i < PLAZA_DIRECTIONS && (flags & PLAZA_REDIAL_HANG_UP); i++) clear(&self->queues[i]);
    self->inner.redial(self->inner.context, address, flags);
}

static void close_transport(void *context) {
    stream *self = context;
    self->inner.close(self->inner.context);
    for (size_t i = 0; i < PLAZA_DIRECTIONS; i++) clear(&self->queues[i]);
    free(self->received);
    free(self);
}

plaza_status plaza_stream_wrap(plaza_transport *transport, bool has_tls, plaza_error *error) {
    stream *self = malloc(sizeof *self);
    if (!self) {
        transport->close(transport->context);
        return PLAZA_OUT_OF_MEMORY(error);
    }
    *self = (stream){*transport, plaza_network_default_link(), .has_tls = has_tls};
    for (size_t i = 0; i < PLAZA_DIRECTIONS; i++) clear(&self->queues[i]);
    *transport = (plaza_transport){
        sizeof *transport, 0, self, transport->address, receive_next, send_message, flush, close_transport, redial};
    return PLAZA_OK;
}
