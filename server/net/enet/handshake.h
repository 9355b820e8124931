/* Takes a newcomer from its first datagram to an open connection: the cookie, a slot and the key exchange.
 * A newcomer costs nothing until it has echoed a cookie, which proves that it receives at its address. */
#ifndef PLAZA_NET_ENET_HANDSHAKE_H
#define PLAZA_NET_ENET_HANDSHAKE_H

#include "server/net/enet/state.h"

/* For the CONNECT that a host has just read. Returns whether ENet may give it a slot. */
bool plaza_handshake_accept(plaza_enet_transport *transport, ENetHost *host, const ENetProtocolConnect *connect);

/* Takes over a connection's first reliable packet. */
void plaza_handshake_take_greeting(plaza_connection *connection, ENetPacket *packet);

/* Does as many key exchanges as a tick allows, and renews the rate limit on CONNECTs. */
void plaza_handshake_answer(plaza_enet_transport *transport);

#endif
