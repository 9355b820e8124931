#include "tests/support/wire.h"

#include "server/app/server.h"
#include "tests/support/keys.h"

static struct {
    plaza_settings settings;
    plaza_catalog catalog;
    plaza_server server;
    plaza_server_transport transport;
    plaza_park *park;
    int64_t now_us;
    size_t count;
    raw_client clients[400];
} wire;

static void hear(raw_client *self, const Plaza__ServerMessage *message) {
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

/* ---- The transport */

static raw_client **client_of(plaza_connection *connection) {
    return (void *)connection->transport_state;
}

static void send_to_client(plaza_connection *connection, plaza_channel channel, const uint8_t *data, size_t size) {
    raw_client *self = *client_of(connection);
    assert_false(self->closed);
    if (channel == PLAZA_UNRELIABLE) self->largest_datagram = PLAZA_MAX(self->largest_datagram, size);
    if (self->overhear) self->overhear(self, data, size);
    plaza_decoder decoder;
    const Plaza__ServerMessage *message = plaza_decode(&decoder, NULL, &plaza__server_message__descriptor, data, size);
    REQUIRE(message);
    hear(self, message);
    plaza_decoder_release(&decoder);
}

static void close_client(plaza_connection *connection) {
    (*client_of(connection))->closed = true;
}

static void abort_client(plaza_connection *connection) {
    close_client(connection);
    plaza_net_release_connection(connection);
}

static void do_nothing(plaza_server_transport *transport) {
    (void)transport;
}

static bool release_if_closed(plaza_connection *connection) {
    if (!connection->is_released && connection->state == PLAZA_CONNECTION_CLOSING) {
        plaza_net_release_connection(connection);
    }
    return false;
}

static const plaza_transport_ops in_memory = {.poll = do_nothing,
                                              .flush = do_nothing,
                                              .handshake = do_nothing,
                                              .send = send_to_client,
                                              .close = close_client,
                                              .abort = abort_client,
                                              .maintain = release_if_closed,
                                              .destroy = do_nothing};

/* ---- The server */

static int64_t steady_us(void) {
    return wire.now_us;
}

static int64_t unix_s(void) {
    return 1800000000 + wire.now_us / 1000000;
}

static plaza_room *start(plaza_park *park, uint32_t max_clients, const char *rules, const plaza_allocator *allocator) {
    memset(&wire, 0, sizeof wire);
    wire.park = park;
    wire.now_us = 1000000000;
    wire.settings = plaza_default_settings;
    wire.settings.room.max_clients = max_clients;
    wire.settings.allow_guests = true;
    wire.catalog = (plaza_catalog){1, {{.path = wire.settings.park, .rules = (char *)rules}}};
    plaza_server *server = &wire.server;
    const plaza_keyring keyring = keyring_from(TEST_KEYS);
    const plaza_runtime runtime = {steady_us, unix_s, allocator, .logger.level = PLAZA_LOG_ERROR};
    assert_ok(plaza_level_init(&wire.catalog.list->level, park, NULL));
    assert_ok(plaza_server_open(server, &wire.settings, &wire.catalog, &keyring, runtime, NULL));
    assert_ok(plaza_open_scratch_store(unix_s, &server->stores.store, NULL));
    wire.transport = (plaza_server_transport){&in_memory, PLAZA_ENET, .net = &server->net};
    server->net.transports[PLAZA_ENET] = &wire.transport;
    if (plaza_server_start(server, NULL) != PLAZA_OK) return NULL;
    while (!server->context.bans.loaded) plaza_server_tick(server);
    return server->fleet.rooms;
}

plaza_room *wire_open(plaza_park *park, uint32_t max_clients, const plaza_allocator *allocator) {
    return start(park, max_clients, "", allocator);
}

plaza_room *wire_open_with_rules(plaza_park *park, uint32_t max_clients, const char *rules) {
    return start(park, max_clients, rules, NULL);
}

int wire_close(void **state) {
    (void)state;
    plaza_server_close(&wire.server);
    plaza_level_release(&wire.catalog.list->level);
    plaza_park_destroy(wire.park);
    memset(&wire, 0, sizeof wire);
    return 0;
}

int64_t wire_now_ms(void) {
    return wire.now_us / 1000;
}

void wire_tick(void) {
    plaza_server_tick(&wire.server);
}

void wire_run(int64_t milliseconds) {
    for (int64_t end_us = wire.now_us + milliseconds * 1000; wire.now_us < end_us;) {
        wire.now_us = PLAZA_MIN(wire.now_us + PLAZA_TICK_US, end_us);
        plaza_server_tick(&wire.server);
    }
}

raw_client *wire_dial(uint32_t max_datagram) {
    REQUIRE(wire.count < PLAZA_COUNT(wire.clients));
    raw_client *self = &wire.clients[wire.count++];
    const plaza_endpoint from = {.v4 = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK + (uint32_t)wire.count)}}};
    self->connection = plaza_net_accept(&wire.transport, &from);
    self->closed = !self->connection;
    if (self->closed) return self;
    *client_of(self->connection) = self;
    plaza_net_open(self->connection, max_datagram);
    return self;
}

void wire_queue(raw_client *self, const void *data, size_t size) {
    if (!self->closed) plaza_net_deliver(self->connection, PLAZA_RELIABLE, data, size);
}

void wire_say_bytes(raw_client *self, const void *data, size_t size) {
    wire_queue(self, data, size);
    plaza_server_tick(&wire.server);
}

void wire_say(raw_client *self, const Plaza__ClientMessage *message) {
    uint8_t bytes[PLAZA_MAX_CLIENT_MESSAGE];
    wire_say_bytes(self, bytes, plaza__client_message__pack(message, bytes));
}

void wire_hello(raw_client *self, uint32_t version, const char *name) {
    Plaza__Hello hello = PLAZA__HELLO__INIT;
    hello.protocol_version = version;
    hello.name = (char *)name;
    wire_say(self, &PLAZA_TO_SERVER(HELLO, hello, &hello));
}

static ProtobufCBinaryData encode(const raw_client *self, plaza_vec3 position, int64_t time_ms, uint8_t *bytes) {
    plaza_sample sample = plaza_codec_sample(&self->codec, &(plaza_pose){.position = position}, time_ms);
    return (ProtobufCBinaryData){plaza_write_upload(&self->codec, &sample, 1, bytes, PLAZA_PATH_MIN_SIZE).size, bytes};
}

void wire_confirm(raw_client *self, uint32_t revision) {
    Plaza__ParkKnown known = PLAZA__PARK_KNOWN__INIT;
    known.revision = revision;
    known.time_ms = wire_now_ms();
    wire_say(self, &PLAZA_TO_SERVER(PARK_KNOWN, park_known, &known));
}

void wire_enter(raw_client *self, plaza_vec3 position) {
    wire_confirm(self, 0);
    uint8_t bytes[PLAZA_PATH_MIN_SIZE];
    Plaza__Enter enter = PLAZA__ENTER__INIT;
    enter.path = encode(self, position, wire_now_ms(), bytes);
    wire_say(self, &PLAZA_TO_SERVER(ENTER, enter, &enter));
}

raw_client *wire_join(plaza_vec3 position) {
    raw_client *self = wire_dial(PLAZA_MAX_DATAGRAM);
    wire_hello(self, PLAZA_PROTOCOL_VERSION, "Caller");
    wire_enter(self, position);
    return self;
}

void wire_move(raw_client *self, plaza_vec3 position, int64_t time_ms) {
    uint8_t bytes[PLAZA_PATH_MIN_SIZE];
    Plaza__Upload upload = PLAZA__UPLOAD__INIT;
    upload.sequence = ++self->upload;
    upload.epoch = self->epoch;
    upload.snapshot = self->snapshot;
    upload.path = encode(self, position, time_ms, bytes);
    wire_say(self, &PLAZA_TO_SERVER(UPLOAD, upload, &upload));
}
