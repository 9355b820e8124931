/* The protobuf messages, their limits, and decoding them without allocating. */
#ifndef PLAZA_MESSAGES_H
#define PLAZA_MESSAGES_H

#include <assert.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include <plaza.pb-c.h>

#include "sim/base/status.h"

enum {
    PLAZA_PROTOCOL_VERSION = 1,

    /* The server reads and sends about 49 times a second. Each tick starts with cold caches and walks all of ENet's
     * slots, so 100 ticks a second would cost a quarter more. The period is odd on purpose: a client sees the server's
     * clock only through ticks, and the phases of 1 to 10 Hz messages and of 60 Hz frames spread evenly over this one.
     * A period that locks with them biases the client's clock by milliseconds. */
    PLAZA_TICK_US = 20564,

    /* The largest UDP payload that crosses any IPv6 link whole, and so any phone network. */
    PLAZA_MTU = 1232,
    PLAZA_SEAL_OVERHEAD = 18,
    PLAZA_MAX_DATAGRAM = PLAZA_MTU - 28 - PLAZA_SEAL_OVERHEAD, /* ENet would send a longer message reliably. */
    PLAZA_MAX_STREAM_PART = 2400, /* Of a snapshot on a stream, where each message costs a system call. */
    PLAZA_MAX_CLIENT_MESSAGE = 4096,
    PLAZA_MAX_SERVER_MESSAGE = 65536, /* Far above any message of this version, to leave room for later versions. */
    PLAZA_MAX_CONTENT = 1 << 30,      /* Holds the largest park with its meshes. */
    PLAZA_MAX_FETCH = 40,             /* Chunks that one Fetch asks for. */
    PLAZA_TRANSFORM_FLOATS = 12,

    PLAZA_MAX_NAME = 47, /* Bytes. */
    PLAZA_MAX_ACCOUNT = 127,
    PLAZA_MAX_TICKET = 2047,
    PLAZA_MAX_TOKEN = 512,
    PLAZA_CREDENTIAL_SIZE = 32,
    PLAZA_MAX_ADDRESS = 127,
    PLAZA_MAX_ADDRESSES = 4,
    PLAZA_MAX_TEXT = 500, /* Of an announcement or a message. */
    PLAZA_MAX_OUTFIT_SLOTS = 8,
    PLAZA_MAX_STRING = 95,
    PLAZA_MAX_VISIBLE = 1024,
    PLAZA_MAX_PARTS = 32,   /* Datagrams of one snapshot. */
    PLAZA_MAX_LOOKUPS = 48, /* The most profiles, and the most strings, that one snapshot answers with. */
    /* Bytes of an encoded Profile or Post, which must fit a datagram of the narrowest connection. */
    PLAZA_MAX_SNAPSHOT_ITEM = 456,

    PLAZA_MAX_ASKS = 16, /* The most Asks of one client that await a Reply. */
    PLAZA_PROP_BITS = 10,
    PLAZA_MAX_PROPS = 1 << PLAZA_PROP_BITS,
    PLAZA_MAX_HOLDINGS = 256,  /* Kinds of item, and counters, in one account. */
    PLAZA_MAX_RELATIONS = 128, /* The most people that one person can have pinned or blocked. */
    PLAZA_MAX_PINNED = 8,
    PLAZA_MAX_PERFORMERS = 16,
    PLAZA_MAX_PARTY_MEMBERS = 8,
    PLAZA_MAX_CLOSE = 6,
    /* How much faster or slower than real time an avatar is played while it changes tiers. The server keeps its
     * Motions coming for as long as that takes. */
    PLAZA_TIER_SLEW_PERCENT = 15,
    /* Performers are drawn this much later than the two rates need: for a mobile link at both ends, and a loss. */
    PLAZA_STAGE_MARGIN_MS = 400,
};

/* Keeps arithmetic on a peer's times from overflowing. It is over a century. */
#define PLAZA_MAX_TIME_US (INT64_C(1) << 52)

/* How near an avatar must be to interact with another, until a Post says otherwise. */
#define PLAZA_DEFAULT_REACH 2.5F

/* Unreliable messages have a channel of their own, so that they never wait behind a lost reliable one. */
typedef enum plaza_channel { PLAZA_RELIABLE, PLAZA_UNRELIABLE, PLAZA_CHANNELS } plaza_channel;

/* Memory for one decoded message. An ordinary message fits in `space`; a park spills over into the allocator. */
typedef struct plaza_decoder {
    const plaza_allocator *allocator;
    char *next;
    size_t left;
    void *spilled;
    alignas(max_align_t) char space[16384];
} plaza_decoder;

/* The message, or NULL if it is malformed. Either way, plaza_decoder_release must follow. */
void *plaza_decode(plaza_decoder *decoder, const plaza_allocator *allocator,
                   const ProtobufCMessageDescriptor *descriptor, const uint8_t *data, size_t size);
void plaza_decoder_release(plaza_decoder *decoder);

/* plaza_decode in two steps, for many messages that must last together. `space` is aligned as malloc's is. */
void plaza_decoder_start(plaza_decoder *decoder, const plaza_allocator *allocator, void *space, size_t size);
void *plaza_decoder_unpack(plaza_decoder *decoder, const ProtobufCMessageDescriptor *descriptor, const uint8_t *data,
                           size_t size);

/* Checks a name and an outfit against their limits. `status` is what a failure is reported as. */
plaza_status plaza_check_profile(const char *name, const char *const *outfit, size_t slots, plaza_status status,
                                 plaza_error *error);

/* Checks a Hello's version, name and outfit, and the size of its credential. */
plaza_status plaza_check_hello(const Plaza__Hello *hello, plaza_error *error);

static inline plaza_status plaza_check_message_size(size_t size, plaza_error *error) {
    if (size <= PLAZA_MAX_CLIENT_MESSAGE) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "a message of %zu bytes, where the limit is %d", size,
                      PLAZA_MAX_CLIENT_MESSAGE);
}

#define PLAZA_GUEST_PREFIX "guest:" /* Begins the name of each account that the server makes up for a guest. */

static inline bool plaza_is_guest(const char *account) {
    return strncmp(account, PLAZA_GUEST_PREFIX, strlen(PLAZA_GUEST_PREFIX)) == 0;
}

/* These convert the reason for a session's end between a status and the wire. A status that the wire has no name for
 * becomes OTHER, and a reason that has no status becomes PLAZA_ERR_REFUSED. */
Plaza__Goodbye__Reason plaza_goodbye_reason(plaza_status status);
plaza_status plaza_goodbye_status(Plaza__Goodbye__Reason reason);

static inline Plaza__Vec3 plaza_vec3_to_wire(plaza_vec3 value) {
    Plaza__Vec3 wire = PLAZA__VEC3__INIT;
    wire.x = value.x;
    wire.y = value.y;
    wire.z = value.z;
    return wire;
}

static inline plaza_vec3 plaza_vec3_from_wire(const Plaza__Vec3 *wire) {
    return wire ? (plaza_vec3){wire->x, wire->y, wire->z} : (plaza_vec3){0};
}

/* The wire's runs of floats have the layout of the vectors and transforms that they hold. */
static inline float *plaza_floats_of(const void *vectors) {
    static_assert(sizeof(plaza_vec3) == 3 * sizeof(float) && sizeof(plaza_transform) == 4 * sizeof(plaza_vec3),
                  "packed");
    return (float *)vectors;
}

/* Initialisers for an envelope around one message: PLAZA_TO_SERVER(PING, ping, &ping). */
#define PLAZA_TO_SERVER(KIND, field, value)                                                                            \
    ((Plaza__ClientMessage){.base = PROTOBUF_C_MESSAGE_INIT(&plaza__client_message__descriptor),                       \
                            .kind_case = PLAZA__CLIENT_MESSAGE__KIND_##KIND,                                           \
                            .field = (value)})
#define PLAZA_ASK(KIND, field, value)                                                                                  \
    ((Plaza__Ask){.base = PROTOBUF_C_MESSAGE_INIT(&plaza__ask__descriptor),                                            \
                  .kind_case = PLAZA__ASK__KIND_##KIND,                                                                \
                  .field = (value)})
#define PLAZA_TO_CLIENT(KIND, field, value)                                                                            \
    ((Plaza__ServerMessage){.base = PROTOBUF_C_MESSAGE_INIT(&plaza__server_message__descriptor),                       \
                            .kind_case = PLAZA__SERVER_MESSAGE__KIND_##KIND,                                           \
                            .field = (value)})

/* Whether an encoded ServerMessage is a Snapshot, a Motion or a CrowdMap, which later ones make worthless. */
static inline bool plaza_is_perishable(const uint8_t *data, size_t size) {
    uint32_t tag = size < 2 ? 0 : data[0] < 0x80 ? data[0] : (data[0] & 0x7FU) | (uint32_t)data[1] << 7;
    return tag >> 3 == PLAZA__SERVER_MESSAGE__KIND_SNAPSHOT || tag >> 3 == PLAZA__SERVER_MESSAGE__KIND_MOTION ||
           tag >> 3 == PLAZA__SERVER_MESSAGE__KIND_CROWD_MAP || tag >> 3 == PLAZA__SERVER_MESSAGE__KIND_BODIES;
}

/* Reads the avatar_id of an encoded Profile without decoding the rest, or gives 0 if the bytes do not begin with one.
 * protobuf-c writes fields in the order of their numbers, and this varint is field 1. */
static inline uint64_t plaza_encoded_profile_id(ProtobufCBinaryData profile) {
    enum { TAG = 1 << 3, LONGEST_VARINT = 10 };
    if (profile.len == 0 || profile.data[0] != TAG) return 0;
    uint64_t id = 0;
    for (size_t i = 1; i < profile.len && i <= LONGEST_VARINT; i++) {
        id |= (uint64_t)(profile.data[i] & 0x7F) << 7 * (i - 1);
        if (profile.data[i] < 0x80) return id;
    }
    return 0;
}

#endif
