/* Unreliable messages that pass ENet's queues by.
 *
 * Nearly every datagram holds one unsequenced message and nothing else. ENet would make three allocations for each, and
 * walk it through two lists. These functions read and write that one layout in place, so the other end sees only
 * ENet. */
#ifndef PLAZA_ENET_FAST_PATH_H
#define PLAZA_ENET_FAST_PATH_H

#include "protocol/enet/handshake.h"

enum { PLAZA_FAST_PATH_HEADER = sizeof(enet_uint16) + sizeof(ENetProtocolSendUnsequenced) };

/* Seals and sends at once. Returns false, having done nothing, if that would overtake what ENet holds for the peer. */
bool plaza_fast_path_send(ENetPeer *peer, plaza_seal *seal, const uint8_t *data, size_t size);

/* Writes the datagram that plaza_fast_path_send would send, and returns its size or 0. It leaves the host alone. */
size_t plaza_fast_path_write(ENetPeer *peer, plaza_seal *seal, const uint8_t *data, size_t size, uint8_t *datagram);

/* For a datagram from the peer's address. Returns true if it holds exactly one new message, which follows the header;
 * ENet must then not read the datagram. Any other datagram, a duplicate included, is left to ENet. */
bool plaza_fast_path_accept(ENetPeer *peer, const uint8_t *datagram, size_t size);

/* As enet_host_flush, without its walk over all the other peers. */
void plaza_fast_path_flush(ENetPeer *peer);

#endif
