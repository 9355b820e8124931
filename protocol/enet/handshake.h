/* What stands between ENet and Plaza's messages, for both ends: the cookie, the handshake's framing and sealed packets.
 * docs/protocol.md gives the layouts. */
#ifndef PLAZA_ENET_HANDSHAKE_H
#define PLAZA_ENET_HANDSHAKE_H

#include "protocol/enet/host.h"
#include "protocol/secure/noise.h"

/* The byte before a greeting, which names the cipher suite. */
enum { PLAZA_SUITE = 1 };

/* The data of a DISCONNECT that comes in place of the handshake's answer. */
enum { PLAZA_DISCONNECT_UNKNOWN_SUITE = 1 };

/* The server's reply to a CONNECT for which it has taken no slot. It is no ENet datagram, and ENet would drop it. */
typedef struct plaza_connect_reply {
    uint8_t mark[3], kind;
    enet_uint32 connect_id, cookie; /* In the byte order in which a CONNECT holds them. */
} plaza_connect_reply;

enum { PLAZA_CONNECT_REPLY_COOKIE = 1, PLAZA_CONNECT_REPLY_FULL = 2 };
enum { PLAZA_CONNECT_SIZE = sizeof(ENetProtocolHeader) + sizeof(ENetProtocolConnect) };
static_assert(sizeof(plaza_connect_reply) == 12 && sizeof(plaza_connect_reply) < PLAZA_CONNECT_SIZE,
              "a notice amplifies nothing");

static inline plaza_connect_reply plaza_connect_reply_make(uint8_t kind, enet_uint32 connect_id, enet_uint32 cookie) {
    return (plaza_connect_reply){{0xFF, 0xFF, 'P'}, kind, connect_id, cookie};
}

static inline void plaza_enet_send_sealed(ENetPeer *peer, plaza_seal *seal, plaza_channel channel, const uint8_t *data,
                                          size_t size) {
    ENetPacket *packet = plaza_enet_packet(channel, NULL, size + plaza_seal_overhead(channel));
    if (packet) {
        plaza_seal_wrap(seal, channel, data, size, packet->data);
    } else {
        /* The other end notices a gap in reliable messages, and the session moves to a new connection. */
        seal->out[channel]++;
    }
    plaza_enet_send(peer, channel, packet);
}

#endif
