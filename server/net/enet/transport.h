/* Joins rooms to ENet hosts, through the porch and the warden. It owns no loop and no clock, so it runs on the virtual
 * network as well. */
#ifndef PLAZA_NET_ENET_TRANSPORT_H
#define PLAZA_NET_ENET_TRANSPORT_H

#include "server/base/log.h"
#include "server/net/enet/handshake.h"
#include "server/session/authenticator.h"

/* About a third of a tick, and 1,500 a second. */
enum { PLAZA_HANDSHAKES_PER_TICK = 32 };

#define PLAZA_DEFAULT_AUDIENCE "plaza"

/* What it points to must outlive the gate, but for the keyring, which is copied. */
typedef struct plaza_gate_config {
    plaza_room_config room;
    plaza_park *park;
    const plaza_keyring *keyring;
    const char *audience;
    bool admits_guests;
    uint32_t handshakes_per_tick;
    plaza_logger *logger;
    int64_t (*steady_us)(void), (*unix_s)(void);
} plaza_gate_config;

/* Uploads wait in a tray, so that the state of all their senders can be fetched at once. */
enum { PLAZA_TRAY_LETTERS = 32 };

typedef struct plaza_letter {
    plaza_berth *berth;
    size_t size;
    uint8_t data[240];
} plaza_letter;

/* It takes each link's Hello, and shows the link into a room later. */
typedef struct plaza_lobby {
    void *context;
    void (*hello)(void *context, plaza_berth *berth, const uint8_t *data, size_t size);
    void (*depart)(void *context, const plaza_identity *identity, plaza_status reason, const char *why);
    void (*advance)(void *context); /* After the gate's own room. */
} plaza_lobby;

/* Links that are sealed by other means, as WebSocket's are by TLS. Their berths begin as sealed. */
typedef struct plaza_streams {
    void *context;
    void (*send)(void *context, plaza_berth *berth, plaza_channel channel, const uint8_t *data, size_t size);
    void (*hang_up)(void *context, plaza_berth *berth);      /* As plaza_porch_hang_up. */
    void (*receive)(void *context), (*flush)(void *context); /* Either may call plaza_gate_hear and plaza_room_lost. */
    uint32_t (*count)(const void *context);
} plaza_streams;

typedef struct plaza_gate {
    plaza_gate_config config;
    plaza_listener listener; /* The caller binds it. */
    plaza_room *room;
    plaza_lobby lobby;          /* The caller sets it before the first tick. */
    plaza_streams streams;      /* Likewise, if there are any. */
    const plaza_claim *vouched; /* While someone is being shown in. */
    plaza_authenticator authenticator;
    plaza_porch porch;
    ENetPeer *unflushed;
    size_t letters;
    plaza_letter tray[PLAZA_TRAY_LETTERS];
    uint64_t unfit_datagrams, unsealed_messages; /* The latter were forged, damaged or replayed. */
    uint64_t refusals, bad_hellos;               /* By the lobby. */
    int64_t exchange_us;                         /* Of the last tick, spent on key exchanges. */
} plaza_gate;

/* The gate must stay where it is. Whatever this returns, plaza_gate_close must follow. */
plaza_status plaza_gate_open(plaza_gate *gate, const plaza_gate_config *config, plaza_error *error);
void plaza_gate_close(plaza_gate *gate);

/* Receives, advances the room and sends. Call it every PLAZA_TICK_US. */
void plaza_gate_tick(plaza_gate *gate);

/* Another room, which the caller advances and destroys. */
plaza_status plaza_gate_make_room(plaza_gate *gate, const plaza_room_config *config, plaza_park *park, plaza_room **out,
                                  plaza_error *error);

/* A message of a stream. */
void plaza_gate_hear(plaza_gate *gate, plaza_berth *berth, const uint8_t *data, size_t size);

/* For the lobby's berths. The last three are the end of the lobby's part. */
void plaza_gate_tell(plaza_gate *gate, plaza_berth *berth, const Plaza__ServerMessage *message);
void plaza_gate_hang_up(plaza_gate *gate, plaza_berth *berth);
void plaza_gate_refuse(plaza_gate *gate, plaza_berth *berth, const plaza_error *error);
void plaza_gate_show_in(plaza_gate *gate, plaza_berth *berth, plaza_room *room, const plaza_claim *claim,
                        const uint8_t *hello, size_t size);

/* Whether any peer is connected, or still being said goodbye to. */
bool plaza_gate_is_busy(const plaza_gate *gate);

static inline plaza_transport_kind plaza_way_of(const plaza_berth *berth) {
    return berth->peer ? PLAZA_ENET : PLAZA_WEBSOCKET;
}

/* Of one of the room's peers, without its port. */
plaza_address_text plaza_gate_host_of(const void *peer);

#endif
