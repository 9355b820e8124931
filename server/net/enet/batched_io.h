/* Sends datagrams with one system call for many. Each worker has a batch, and ENet's own datagrams join worker 0's. */
#ifndef PLAZA_NET_ENET_BATCHED_IO_H
#define PLAZA_NET_ENET_BATCHED_IO_H

#include "server/net/enet/listener.h"

typedef struct plaza_send_batch plaza_send_batch;

/* Makes the batches, and becomes the calling thread's UDP driver. NULL when out of memory. */
plaza_send_batch *plaza_batched_io_install(const plaza_listener *listener, uint32_t workers);

/* Accepts NULL. */
void plaza_batched_io_uninstall(plaza_send_batch *batches);

/* Space for the worker's next datagram, of up to ENET_PROTOCOL_MAXIMUM_MTU bytes. */
uint8_t *plaza_batched_io_reserve(plaza_send_batch *batches, uint32_t worker);
void plaza_batched_io_commit(plaza_send_batch *batches, uint32_t worker, const ENetAddress *to, size_t size);
void plaza_batched_io_flush(plaza_send_batch *batches, uint32_t worker);

/* The bytes that have been committed to the worker's batch since the last call. */
uint64_t plaza_batched_io_take_bytes(plaza_send_batch *batches, uint32_t worker);

#endif
