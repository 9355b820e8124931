#include "server/net/workers.h"

#include "sim/base/alloc.h"

typedef struct plaza_deferred_message {
    plaza_connection *connection;
    uint32_t order, size; /* `order` is the first item of the batch. */
    uint8_t data[PLAZA_MAX_STREAM_PART];
} deferred_message;

static void defer(plaza_connection *connection, plaza_batch batch, const uint8_t *data, size_t size) {
    plaza_deferred_queue *queue = &connection->transport->net->deferred[batch.worker];
    deferred_message *list = plaza_reserve(NULL, queue->list, &queue->capacity, queue->count + 1, sizeof *list);
    queue->dropped += !list;
    if (!list) return;
    queue->list = list;
    deferred_message *message = &list[queue->count++];
    message->connection = connection;
    message->order = batch.first;
    message->size = (uint32_t)size;
    memcpy(message->data, data, size);
}

void plaza_connection_send_in_batch(plaza_connection *connection, plaza_batch batch, const uint8_t *data, size_t size) {
    const plaza_server_transport *transport = connection->transport;
    if (!plaza_connection_is_open(connection) || connection->is_released) return;
    if (transport->ops->send_from_worker && transport->ops->send_from_worker(connection, batch.worker, data, size)) {
        return;
    }
    if (plaza_pool_size(transport->net->runtime->pool) > 1) {
        defer(connection, batch, data, size);
    } else {
        transport->ops->send(connection, PLAZA_UNRELIABLE, data, size);
    }
}

void plaza_net_end_batch(plaza_net *net, plaza_batch batch) {
    for (size_t kind = 0; kind < PLAZA_TRANSPORT_KINDS; kind++) {
        plaza_server_transport *transport = net->transports[kind];
        if (transport && transport->ops->flush_worker) transport->ops->flush_worker(transport, batch.worker);
    }
}

/* The queue whose next message is of the earliest batch, or NULL if all have been sent. */
static plaza_deferred_queue *earliest_queue(plaza_deferred_queue *queues, uint32_t count) {
    plaza_deferred_queue *earliest = NULL;
    for (plaza_deferred_queue *queue = queues; queue < queues + count; queue++) {
        if (queue->sent == queue->count) continue;
        if (!earliest || queue->list[queue->sent].order < earliest->list[earliest->sent].order) earliest = queue;
    }
    return earliest;
}

void plaza_net_end_loop(plaza_net *net) {
    uint32_t workers = plaza_pool_size(net->runtime->pool);
    for (plaza_deferred_queue *queue; (queue = earliest_queue(net->deferred, workers));) {
        const deferred_message *message = &queue->list[queue->sent++];
        plaza_connection_send(message->connection, PLAZA_UNRELIABLE, message->data, message->size);
    }
    for (plaza_deferred_queue *queue = net->deferred; queue < net->deferred + workers; queue++) {
        net->runtime->counters.overflowed_messages += queue->dropped;
        queue->count = queue->sent = queue->dropped = 0;
    }
}
