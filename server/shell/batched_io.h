/* Fewer system calls beneath ENet, which makes one for every datagram.
 *
 * A program that links this defines enet_socket_send, enet_socket_receive and enet_time_get itself, and a shared ENet
 * calls those. If it does not, it falls back on its own, which are slower. They take no context, so their state is
 * global. */
#ifndef PLAZA_BATCHED_IO_H
#define PLAZA_BATCHED_IO_H

#include "server/shell/gate.h"

/* From now on, the gate's tick sends what has been held back, and the peers that a batch of datagrams is for are
 * fetched before ENet needs them. */
void plaza_batched_io_serve(plaza_gate *gate);

/* Whether ENet has called these functions yet, as any enet_host_service does. */
bool plaza_batched_io_is_used(void);

#endif
