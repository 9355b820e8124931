/* Takes a client from its first datagram to an open connection: the cookie, a peer slot and the key exchange. The
 * server keeps no state for a client until it has echoed a cookie, which proves that it receives at its address. */
#ifndef PLAZA_NET_ENET_HANDSHAKE_H
#define PLAZA_NET_ENET_HANDSHAKE_H

#include "server/net/enet/state.h"

/* Returns whether ENet may give a peer slot to the CONNECT that the host has just read. */
bool plaza_handshake_accept(plaza_enet_transport *transport, ENetHost *host, const ENetProtocolConnect *connect);

/* Takes over a connection's first reliable packet. */
void plaza_handshake_take_greeting(plaza_connection *connection, ENetPacket *packet);

/* Does as many key exchanges as a tick allows, and renews the rate limit on CONNECTs. */
void plaza_handshake_answer(plaza_enet_transport *transport);

#endif
