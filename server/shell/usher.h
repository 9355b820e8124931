/* The half of the gate that rooms and the lobby call: it sends, hangs up, and asks the warden. */
#ifndef PLAZA_USHER_H
#define PLAZA_USHER_H

#include "server/shell/gate.h"

/* Messages for one peer in a row can share a datagram, so they leave when it is the turn of another, or of NULL. */
void plaza_usher_turn_to(plaza_gate *gate, ENetPeer *peer);

/* Gives a sealed berth a connection in this room, unless the room refuses it. */
void plaza_usher_open(plaza_gate *gate, plaza_berth *berth, plaza_room *room);

#endif
