/* The server's UDP driver. ENet makes a system call for every datagram, and this turns those into recvmmsg and
 * sendmmsg. It also prefetches the peers that a batch of datagrams is for. */
#ifndef PLAZA_NET_ENET_BATCHED_IO_H
#define PLAZA_NET_ENET_BATCHED_IO_H

#include "server/net/enet/listener.h"

/* Takes over the listener's sockets on the calling thread. */
void plaza_batched_io_install(const plaza_listener *listener);

/* Does nothing unless the driver is installed for this listener. */
void plaza_batched_io_uninstall(const plaza_listener *listener);

#endif
