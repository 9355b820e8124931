#include "tests/support/wire.h"

static struct {
    plaza_park *park;
    plaza_room *room;
    int64_t now_us;
    size_t count;
    caller callers[400];
} wire;

static void hear(caller *self, const Plaza__ServerMessage *message) {
    switch (message->kind_case) {
    case PLAZA__SERVER_MESSAGE__KIND_GOODBYE:
        self->goodbye = message->goodbye->reason;
        snprintf(self->why, sizeof self->why, "%s", message->goodbye->message);
        break;
    case PLAZA__SERVER_MESSAGE__KIND_WELCOME:
        self->id = message->welcome->avatar_id;
        self->codec = plaza_codec_make(plaza_park_boundary(wire.park), message->welcome->slot_bits,
                                       message->welcome->path_step_ms);
        break;
    case PLAZA__SERVER_MESSAGE__KIND_PLACEMENT:
        self->placements++;
        self->epoch = message->placement->epoch;
        self->placed_for = message->placement->reason;
        self->placed_at = plaza_vec3_from_wire(message->placement->position);
        break;
    case PLAZA__SERVER_MESSAGE__KIND_SNAPSHOT:
        self->snapshot = message->snapshot->sequence;
        self->datagrams++;
        self->profiles += (uint32_t)message->snapshot->n_profiles;
        break;
    case PLAZA__SERVER_MESSAGE__KIND_PONG: self->crowded = message->pong->crowded; break;
    case PLAZA__SERVER_MESSAGE__KIND_CHUNK: self->chunks++; break;
    default: break;
    }
}

static void on_send(void *context, void *peer, plaza_channel channel, const uint8_t *data, size_t size) {
    (void)context;
    caller *self = peer;
    assert_false(self->closed);
    if (channel == PLAZA_UNRELIABLE) self->largest_datagram = PLAZA_MAX(self->largest_datagram, size);
    if (self->overhear) self->overhear(self, data, size);
    plaza_decoder decoder;
    const Plaza__ServerMessage *message = plaza_decode(&decoder, NULL, &plaza__server_message__descriptor, data, size);
    REQUIRE(message);
    hear(self, message);
    plaza_decoder_release(&decoder);
}

static void on_close(void *context, void *peer) {
    (void)context;
    ((caller *)peer)->closed = true;
}

static void on_log(void *context, void *peer, const plaza_identity *identity, plaza_log_level level, const char *text) {
    (void)context;
    (void)identity;
    (void)peer;
    (void)level;
    assert_null(strpbrk(text, "\n\033"));
}

/* Everyone is who they say, and nobody resumes. */
static plaza_status identify(void *context, void *peer, const Plaza__Hello *hello, plaza_claim *claim,
                             plaza_error *error) {
    (void)context;
    (void)hello;
    (void)error;
    snprintf(claim->identity.account, sizeof claim->identity.account, "%s", ((caller *)peer)->account);
    return PLAZA_OK;
}

static void admit(void *context, void *peer) {
    (void)context;
    (void)peer;
}

static size_t vouch(void *context, const plaza_identity *identity, uint8_t token[PLAZA_MAX_TOKEN]) {
    (void)context;
    (void)identity;
    *token = 0;
    return 1;
}

static void depart(void *context, const plaza_identity *identity, plaza_status reason, const char *why) {
    (void)context;
    (void)identity;
    (void)reason;
    (void)why;
}

plaza_room *wire_open(plaza_park *park, uint32_t max_clients, const plaza_allocator *allocator) {
    plaza_room_config config = PLAZA_ROOM_DEFAULTS;
    config.max_clients = max_clients;
    memset(&wire, 0, sizeof wire);
    wire.park = park;
    wire.now_us = 1000000000;
    plaza_room_create(allocator, &config, park,
                      &(plaza_room_sink){NULL, on_send, on_close, on_log, identify, admit, vouch, depart}, &wire.room,
                      NULL);
    return wire.room;
}

int wire_close(void **state) {
    (void)state;
    plaza_room_destroy(wire.room);
    plaza_park_destroy(wire.park);
    memset(&wire, 0, sizeof wire);
    return 0;
}

int64_t wire_now_ms(void) {
    return wire.now_us / 1000;
}

void wire_run(int64_t milliseconds) {
    for (int64_t end_us = wire.now_us + milliseconds * 1000; wire.now_us < end_us;) {
        wire.now_us = PLAZA_MIN(wire.now_us + PLAZA_TICK_US, end_us);
        plaza_room_advance(wire.room, wire.now_us);
    }
}

caller *wire_dial(uint32_t max_datagram) {
    REQUIRE(wire.count < PLAZA_COUNT(wire.callers));
    caller *self = &wire.callers[wire.count++];
    snprintf(self->account, sizeof self->account, "caller-%zu", wire.count);
    self->connection = plaza_room_open(wire.room, self, max_datagram, wire.now_us);
    return self;
}

void wire_say_bytes(caller *self, const void *data, size_t size) {
    if (self->closed) return;
    plaza_room_expect(wire.room, &self->connection, 1);
    plaza_room_receive(wire.room, self->connection, data, size, wire.now_us);
}

void wire_say(caller *self, const Plaza__ClientMessage *message) {
    uint8_t bytes[PLAZA_MAX_CLIENT_MESSAGE];
    wire_say_bytes(self, bytes, plaza__client_message__pack(message, bytes));
}

void wire_hello(caller *self, uint32_t version, const char *name) {
    Plaza__Hello hello = PLAZA__HELLO__INIT;
    hello.protocol_version = version;
    hello.name = (char *)name;
    wire_say(self, &PLAZA_TO_SERVER(HELLO, hello, &hello));
}

static ProtobufCBinaryData encode(const caller *self, plaza_vec3 position, int64_t time_ms, uint8_t *bytes) {
    plaza_sample sample = plaza_codec_sample(&self->codec, &(plaza_pose){.position = position}, time_ms);
    return (ProtobufCBinaryData){plaza_write_upload(&self->codec, &sample, 1, bytes, PLAZA_PATH_MIN_SIZE).size, bytes};
}

void wire_confirm(caller *self, uint32_t revision) {
    Plaza__ParkKnown known = PLAZA__PARK_KNOWN__INIT;
    known.revision = revision;
    known.time_ms = wire_now_ms();
    wire_say(self, &PLAZA_TO_SERVER(PARK_KNOWN, park_known, &known));
}

void wire_enter(caller *self, plaza_vec3 position) {
    wire_confirm(self, 0);
    uint8_t bytes[PLAZA_PATH_MIN_SIZE];
    Plaza__Enter enter = PLAZA__ENTER__INIT;
    enter.path = encode(self, position, wire_now_ms(), bytes);
    wire_say(self, &PLAZA_TO_SERVER(ENTER, enter, &enter));
}

caller *wire_join(plaza_vec3 position) {
    caller *self = wire_dial(PLAZA_MAX_DATAGRAM);
    wire_hello(self, PLAZA_PROTOCOL_VERSION, "Caller");
    wire_enter(self, position);
    return self;
}

void wire_move(caller *self, plaza_vec3 position, int64_t time_ms) {
    uint8_t bytes[PLAZA_PATH_MIN_SIZE];
    Plaza__Upload upload = PLAZA__UPLOAD__INIT;
    upload.sequence = ++self->upload;
    upload.epoch = self->epoch;
    upload.snapshot = self->snapshot;
    upload.path = encode(self, position, time_ms, bytes);
    wire_say(self, &PLAZA_TO_SERVER(UPLOAD, upload, &upload));
}
