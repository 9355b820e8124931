/* Reads a peer's datagram before ENet does, to keep from it what no client sends and what would cost memory.
 *
 * ENet bounds the payloads that wait for a peer, but not its own records of them: it keeps tens of thousands of empty
 * reliable messages that are ahead of their turn, and 128 KB for a fragment that claims a million siblings. */
#ifndef PLAZA_NET_ENET_PACKET_FILTER_H
#define PLAZA_NET_ENET_PACKET_FILTER_H

#include "protocol/enet/host.h"

enum { PLAZA_MOST_AHEAD = 64, PLAZA_MOST_FRAGMENTS = 32 };

typedef enum plaza_filter_verdict {
    PLAZA_DATAGRAM_UNFIT,
    PLAZA_DATAGRAM_FIT,
    PLAZA_DATAGRAM_HANGS_UP
} plaza_filter_verdict;

/* `delivered` is the sequence number up to which the peer's reliable channel is complete. */
plaza_filter_verdict plaza_filter_datagram(const uint8_t *datagram, size_t size, uint16_t delivered);

/* Whether the datagram is a CONNECT and nothing else. */
bool plaza_read_connect(const uint8_t *datagram, size_t size, ENetProtocolConnect *connect);

#endif
