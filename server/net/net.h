/* The half of the gate that rooms and the lobby call: it sends and hangs up. */
#ifndef PLAZA_NET_NET_H
#define PLAZA_NET_NET_H

#include "server/net/enet/transport.h"

/* Messages for one peer in a row can share a datagram, so they leave when it is the turn of another, or of NULL. */
void plaza_usher_turn_to(plaza_gate *gate, ENetPeer *peer);

#endif
