/* Checks a peer's datagram before ENet reads it, and drops what no client sends and what would cost memory.
 *
 * ENet bounds the payloads that wait for a peer, but not its own records of them: it keeps tens of thousands of empty
 * reliable messages that arrive out of order, and 128 KB for a message that claims a million fragments. */
#ifndef PLAZA_NET_ENET_PACKET_FILTER_H
#define PLAZA_NET_ENET_PACKET_FILTER_H

#include "protocol/enet/host.h"

enum { PLAZA_MAX_AHEAD = 64, PLAZA_MAX_FRAGMENTS = 32 };

typedef enum { PLAZA_FILTER_DROP, PLAZA_FILTER_PASS, PLAZA_FILTER_DISCONNECT } plaza_filter_verdict;

/* `delivered` is the sequence number up to which the peer's reliable channel is complete. */
plaza_filter_verdict plaza_filter_datagram(const uint8_t *datagram, size_t size, uint16_t delivered);

/* Whether the datagram is a CONNECT and nothing else. */
bool plaza_read_connect(const uint8_t *datagram, size_t size, ENetProtocolConnect *connect);

#endif
