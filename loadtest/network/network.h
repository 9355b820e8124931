/* The network beneath ENet, for the load tool and the tests: real UDP or a virtual one, with seeded faults either way.
 *
 * It is installed as the UDP driver of the thread that starts it. So the real ENet, the SDK's own transport and the
 * server's all run unchanged, and on the virtual network in virtual time. The process has one network, and
 * may add more on real sockets for other threads. Each function acts on the one that its thread has selected. */
#ifndef PLAZA_NETWORK_H
#define PLAZA_NETWORK_H

#include <enet/enet.h>
#include <plaza/base.h>

#include "loadtest/network/link.h"

/* Every client's socket gets a copy of `link`. A socket that is bound is a server's, and must be virtual; servers
 * differ by their ports. While the network is virtual, the order of Lua's tables and libsodium's random numbers follow
 * the seed too, so no key that is made then is secret. */
plaza_status plaza_network_start(bool is_virtual, const plaza_link *link, uint64_t seed, plaza_error *error);
void plaza_network_stop(void);

typedef struct plaza_network plaza_network;

/* Another network with the same link and a seed of its own. Only one thread at a time may use a network. */
plaza_status plaza_network_add(plaza_network **out, plaza_error *error);
void plaza_network_remove(plaza_network *added);

/* NULL selects the first, which every thread starts with. */
void plaza_network_select(plaza_network *added);

/* Sets the time, and delivers what has arrived by then. */
void plaza_network_advance(int64_t now_us);
int64_t plaza_network_now_us(void);

/* Sends the batch of datagrams that real sockets are holding. plaza_network_advance does so too. */
void plaza_network_flush(void);

/* Client sockets that are opened from now on share this link, as those of one device do. The link must outlive them.
 * With NULL, each socket gets its own copy of the default link again. */
void plaza_network_use_link(plaza_link *link);

/* During an outage, every datagram is dropped. */
void plaza_network_set_outage(bool outage);

/* For a transport that is not ENet: as plaza_link_carry, with this network's seed, outage and count of bytes. */
plaza_link plaza_network_default_link(void);
bool plaza_network_carry(plaza_link *link, plaza_direction direction, size_t size, int64_t sent_us,
                         int64_t *arrival_us);

/* The bytes offered to all links so far, with headers. */
uint64_t plaza_network_bytes(plaza_direction direction);

#endif
