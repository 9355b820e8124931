/* A client that does the handshake properly, and then says whatever a test wants. It runs on real sockets or virtual
 * ones. */
#ifndef PLAZA_ROGUE_H
#define PLAZA_ROGUE_H

#include "client-sdk/transports/enet/connection.h"
#include "tests/support/testing.h"

typedef struct rogue {
    ENetHost *host;
    ENetAddress server;
    plaza_client_connection line;
    bool opened, welcomed, closed;
    plaza_error ending; /* From a Goodbye, or else from the connection. */
    uint32_t pongs;
} rogue;

/* Starts to dial. rogue_release must follow. */
void rogue_dial(rogue *self, const char *address);
void rogue_release(rogue *self);

/* Sends what is queued, and takes in what has arrived. */
void rogue_pump(rogue *self);

void rogue_hello(rogue *self, const char *ticket);
void rogue_say(rogue *self, plaza_channel channel, const void *data, size_t size);

/* Seals one Ping and sends it this many times, with a bit flipped or not. */
void rogue_ping(rogue *self, int copies, bool damaged);

/* Sends these commands in a datagram with the connection's header, bypassing the client's own ENet. */
void rogue_forge(rogue *self, const void *commands, size_t size);

/* Sends a CONNECT, as in a client's first datagram. */
void rogue_connect(ENetSocket socket, const ENetAddress *server, uint32_t connect_id, uint32_t cookie);

#endif
