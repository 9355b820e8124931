/* ENet's slots, from a stranger's first datagram until it is admitted, and again while it is being seen off.
 *
 * A stranger costs nothing until it has echoed a cookie, which proves that it receives at its address. Key exchanges
 * are rationed. One address may have many links here, as a school or a carrier's gateway does, but then it waits behind
 * the others, and gets none of a host's last slots. */
#ifndef PLAZA_NET_ENET_HANDSHAKE_H
#define PLAZA_NET_ENET_HANDSHAKE_H

#include "protocol/enet/handshake.h"
#include "server/net/enet/listener.h"
#include "server/world/world.h"

enum { PLAZA_ADDRESS_BUCKETS = 4096, PLAZA_FEW_PER_ADDRESS = 16 };

typedef enum plaza_berth_state {
    PLAZA_BERTH_FREE,
    PLAZA_BERTH_DIALLED,
    PLAZA_BERTH_GREETED, /* It waits for its turn at a key exchange. */
    PLAZA_BERTH_SEALED,  /* The room waits for its Hello. */
    PLAZA_BERTH_ADMITTED,
    PLAZA_BERTH_CLOSING
} plaza_berth_state;

/* Each ENetPeer's `data` is its berth, for good. A stream has a berth too, with a `host` for a peer, outside
 * the porch. */
typedef struct plaza_berth {
    plaza_connection *connection; /* While it is sealed or admitted. */
    ENetPeer *peer;
    plaza_room *room;  /* Of that connection. */
    uint32_t unsealed; /* Messages that did not open, less those that did. */
    plaza_seal seal;
    plaza_berth_state state;
    bool listed;
    uint16_t bucket; /* Of its address. */
    int64_t deadline_us;
    ENetPacket *greeting;
    const char *host;
    void *caller; /* The lobby's, while it is sealed and waits for a room. */
} plaza_berth;

typedef struct plaza_porch {
    uint32_t handshakes_per_tick;
    int64_t now_us;
    uint8_t secret[16];
    plaza_berth *berths, **list; /* The list has those that are on their way in or out, oldest first. */
    uint32_t list_count, connects_in_tick;
    struct plaza_bucket {
        uint32_t links, connects_in_tick;
    } buckets[PLAZA_ADDRESS_BUCKETS];
    uint64_t cookies, handshakes, deferred_connects;
} plaza_porch;

/* Returns false when out of memory. Either way, plaza_porch_release must follow. */
bool plaza_porch_init(plaza_porch *porch, const plaza_listener *listener, uint32_t handshakes_per_tick);
void plaza_porch_release(plaza_porch *porch);

/* Renews the rations, and frees the slots of those who have taken too long. */
void plaza_porch_begin_tick(plaza_porch *porch, int64_t now_us);

/* For the CONNECT that a host has just read. Returns whether ENet may give it a slot. */
bool plaza_porch_knock(plaza_porch *porch, ENetHost *host, const ENetProtocolConnect *connect);

/* Takes over the first packet of a berth that has been dialled. */
void plaza_porch_greet(plaza_porch *porch, plaza_berth *berth, ENetPacket *packet);

/* Does this tick's key exchanges, and calls back for each berth that it has sealed. */
void plaza_porch_answer(plaza_porch *porch, const plaza_key_pair *key,
                        void (*sealed)(void *context, plaza_berth *berth), void *context);

/* Delivers what has been sent, and then hangs up. */
void plaza_porch_hang_up(plaza_porch *porch, plaza_berth *berth, uint32_t data);

void plaza_porch_move(plaza_porch *porch, plaza_berth *berth, plaza_berth_state state);

#endif
