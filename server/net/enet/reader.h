/* Reads a host's socket ahead of ENet, on any worker. Nearly every datagram is one sealed upload, which is opened there
 * and then. The others wait until ENet is serviced on the tick's own thread. */
#ifndef PLAZA_NET_ENET_READER_H
#define PLAZA_NET_ENET_READER_H

#include "server/net/enet/state.h"

/* These two return NULL when out of memory. Free them with free. */
plaza_host_inbox *plaza_host_inboxes_create(uint32_t hosts);
plaza_read_batch *plaza_read_batches_create(uint32_t workers);

/* Empties the host's inbox and fills it again. It changes nothing but the inbox, and the host's peers with their seals.
 */
void plaza_host_read(plaza_enet_transport *transport, uint32_t host, uint32_t worker);

/* Gives ENet the inbox's next datagram, as a plaza_udp_feed. */
ssize_t plaza_host_inbox_feed(void *inbox, struct msghdr *message);

#endif
