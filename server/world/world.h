/* The server core: one instance of one park. It takes bytes and the time, and gives bytes to a sink.
 * It opens no socket or file, reads no clock and keeps no globals. Times are microseconds on any steady clock. */
#ifndef PLAZA_WORLD_WORLD_H
#define PLAZA_WORLD_WORLD_H

#include "protocol/messages.h"
#include "sim/park/park.h"

typedef struct plaza_room plaza_room;
typedef struct plaza_connection plaza_connection;

enum { PLAZA_MAX_UPLOAD_HZ = 60, PLAZA_MAX_SNAPSHOT_HZ = 30 };

/* From a link's first datagram to its Hello. */
enum { PLAZA_HELLO_TIMEOUT_US = 15000000 };

/* A token is good for this long, and a client that stays gets a new one after the other. */
enum { PLAZA_TOKEN_LIFETIME_S = 900, PLAZA_TOKEN_RENEWAL_S = 300 };

typedef struct plaza_rates {
    uint32_t upload_hz, snapshot_hz, max_visible;
} plaza_rates;

typedef struct plaza_room_config {
    uint32_t max_clients;
    plaza_rates rates;
    uint32_t view_radius;     /* Metres. */
    uint32_t max_bytes_per_s; /* Of snapshots to one client, with UDP and IP headers. 0 derives it from the rest. */
    uint32_t timeout_s;       /* Silence after which a stay ends. */
} plaza_room_config;

#define PLAZA_ROOM_DEFAULTS                                                                                            \
    {                                                                                                                  \
        .max_clients = 10000, .rates = {.upload_hz = 10, .snapshot_hz = 5, .max_visible = 128}, .view_radius = 50,     \
        .timeout_s = 30                                                                                                \
    }

/* How a client is linked, and so which of a server's addresses it can use. */
typedef enum plaza_transport_kind { PLAZA_ENET, PLAZA_WEBSOCKET, PLAZA_TRANSPORT_KINDS } plaza_transport_kind;

/* A server of a fleet. It has "" for a way that it does not offer. */
typedef struct plaza_server_address {
    char addresses[PLAZA_TRANSPORT_KINDS][PLAZA_MAX_ADDRESS + 1];
} plaza_server_address;

/* This server, and then some others. */
typedef struct plaza_server_list {
    uint32_t count;
    plaza_server_address list[PLAZA_MAX_ADDRESSES];
} plaza_server_list;

/* For a message: the addresses of those that offer this way. Returns how many they are. */
static inline size_t plaza_server_list_addresses(const plaza_server_list *sites, plaza_transport_kind way,
                                                 char *addresses[PLAZA_MAX_ADDRESSES]) {
    size_t count = 0;
    for (uint32_t i = 0; i < sites->count; i++) {
        addresses[count] = (char *)sites->list[i].addresses[way];
        count += *addresses[count] != '\0';
    }
    return count;
}

#define PLAZA_NO_WAY_WHY "the server that has the room takes no WebSocket clients"

typedef struct plaza_identity {
    uint64_t session_id; /* Random. It tells two logins of one account apart. */
    char account[PLAZA_MAX_ACCOUNT + 1];
    char name[PLAZA_MAX_NAME + 1];
    char park[PLAZA_PARK_NAME_MAX + 1];
} plaza_identity;

/* What a Hello has proved. */
typedef struct plaza_claim {
    plaza_identity identity; /* Without a name, if the client may choose it. */
    plaza_transport_kind way;
    Plaza__Welcome__Arrival arrival;
    plaza_pose spawn;    /* Of one whose room has moved. */
    bool is_new_account; /* It has been made for this Hello, so the store knows nothing of it. */
    bool is_reserved;    /* The room had a place for it, which holds even if the room is busy by now. */
    uint8_t credential[PLAZA_CREDENTIAL_SIZE]; /* Of a new account. */
} plaza_claim;

typedef enum plaza_log_level { PLAZA_LOG_DEBUG, PLAZA_LOG_INFO, PLAZA_LOG_WARN, PLAZA_LOG_ERROR } plaza_log_level;

/* Where the room's output goes, and who knows about keys. `peer` is what the shell passed to plaza_room_open.
 * None of these may call back into the room. */
typedef struct plaza_room_sink {
    void *context;
    void (*send)(void *context, void *peer, plaza_channel channel, const uint8_t *data, size_t size);
    /* The connection is gone from the room. The shell delivers what was sent, and then hangs up. */
    void (*close)(void *context, void *peer);
    /* The text completes a sentence about someone, whose peer or identity may be NULL. */
    void (*log)(void *context, void *peer, const plaza_identity *identity, plaza_log_level level, const char *text);

    /* Says whose Hello this is. */
    plaza_status (*identify)(void *context, void *peer, const Plaza__Hello *hello, plaza_claim *claim,
                             plaza_error *error);
    /* The peer is about to get its session. */
    void (*admit)(void *context, void *peer);
    /* Writes a resume token, and returns its size. */
    size_t (*vouch)(void *context, const plaza_identity *identity, uint8_t token[PLAZA_MAX_TOKEN]);
    /* The stay has ended, other than by a redirect. */
    void (*depart)(void *context, const plaza_identity *identity, plaza_status reason, const char *why);
} plaza_room_sink;

/* All but `clients` count from the room's creation. */
typedef struct plaza_room_stats {
    uint32_t clients;
    uint64_t joins, resumes, refusals, timeouts, expulsions, bad_messages, uploads, snapshots, repairs, corrections,
        zone_events;
} plaza_room_stats;

/* The connections that a shell must be able to hold: more than max_clients, so that a full room can say so. */
uint32_t plaza_room_connection_limit(const plaza_room_config *config);

/* The snapshot budget that is in force. */
uint32_t plaza_room_bytes_per_s(const plaza_room_config *config);

/* The park must be unchanged since it was finished, and must outlive the room. Only the room may change it. */
plaza_status plaza_room_create(const plaza_allocator *allocator, const plaza_room_config *config, plaza_park *park,
                               const plaza_room_sink *sink, plaza_room **out, plaza_error *error);
void plaza_room_destroy(plaza_room *room);

/* `max_datagram` is the longest unreliable message that the link carries whole. Returns NULL after refusing the peer
 * through the sink. */
plaza_connection *plaza_room_open(plaza_room *room, void *peer, uint32_t max_datagram, int64_t now_us);
void plaza_room_receive(plaza_room *room, plaza_connection *connection, const uint8_t *data, size_t size,
                        int64_t now_us);
/* Optional: says that messages from these connections are about to be received, which makes that faster. */
void plaza_room_expect(const plaza_room *room, plaza_connection *const *connections, size_t count);
/* The link is gone, and the sink hears no more of this peer. Its stay waits for another link until it times out. */
void plaza_room_lost(plaza_room *room, plaza_connection *connection, int64_t now_us);

/* Call it every PLAZA_TICK_US. It sends the snapshots that are due. */
void plaza_room_advance(plaza_room *room, int64_t now_us);

/* Adds, changes or removes a fixture; plaza_park_free_fixture gives the index for a new one. Clients hear of it with
 * the next advance. */
plaza_status plaza_room_set_fixture(plaza_room *room, uint32_t index, const plaza_fixture_spec *spec,
                                    plaza_error *error);

typedef struct plaza_revision_summary {
    uint32_t added, changed, removed;
} plaza_revision_summary;

/* Makes the room's solids, zones and spawn points those of another version of its park. If the two differ in anything
 * else, it says so and changes nothing. */
plaza_status plaza_room_revise(plaza_room *room, const plaza_park *version, plaza_revision_summary *summary,
                               plaza_error *error);

/* The same in two steps. The first is the long one and only reads, so it may run on another thread. `next` must outlive
 * the revision, and the room's park must not change between the steps. */
typedef struct plaza_revision plaza_revision;
plaza_status plaza_revision_create(const plaza_park *old, const plaza_park *next, plaza_revision **out,
                                   plaza_error *error);
plaza_status plaza_revision_apply(const plaza_revision *self, plaza_room *room, plaza_revision_summary *summary,
                                  plaza_error *error);
void plaza_revision_destroy(plaza_revision *self);

/* Sends everyone away with this explanation, and admits nobody afterwards. */
void plaza_room_stop(plaza_room *room, const char *why, int64_t now_us);

plaza_room_stats plaza_room_get_stats(const plaza_room *room);

#endif
