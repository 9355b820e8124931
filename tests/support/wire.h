/* A server with an in-memory transport and no SDK, for sending what no honest client would. There is one at a time. */
#ifndef PLAZA_WIRE_H
#define PLAZA_WIRE_H

#include "protocol/codec.h"
#include "server/fleet/rooms.h"
#include "tests/support/testing.h"

/* A guest, and what the server has told it. */
typedef struct raw_client {
    plaza_connection *connection;
    bool closed, crowded; /* `crowded` comes from the last Pong. */
    Plaza__Goodbye__Reason goodbye;
    char why[256];
    uint64_t id;
    plaza_codec codec;
    uint32_t upload, epoch, snapshot;
    uint32_t placements, datagrams, profiles, chunks;
    Plaza__Placement__Reason placed_for;
    plaza_vec3 placed_at;
    size_t largest_datagram;
    void (*overhear)(struct raw_client *self, const uint8_t *data, size_t size); /* Optional. */
} raw_client;

/* Takes ownership of the park. Returns NULL if the allocator fails. */
plaza_room *wire_open(plaza_park *park, uint32_t max_clients, const plaza_allocator *allocator);
plaza_room *wire_open_with_rules(plaza_park *park, uint32_t max_clients, const char *rules);
int wire_close(void **state);
#define WIRE_TEST(name) cmocka_unit_test_teardown(name, wire_close)

int64_t wire_now_ms(void);
void wire_tick(void); /* Does not advance the clock. */
void wire_run(int64_t milliseconds);

/* The client is closed if the server has no connection for it. */
raw_client *wire_dial(uint32_t max_datagram);
/* Queues a message for the next tick. */
void wire_queue(raw_client *self, const void *data, size_t size);

/* Each of these runs a tick without advancing the clock. */
void wire_say(raw_client *self, const Plaza__ClientMessage *message);
void wire_say_bytes(raw_client *self, const void *data, size_t size);
void wire_hello(raw_client *self, uint32_t version, const char *name);
void wire_confirm(raw_client *self, uint32_t revision);
void wire_enter(raw_client *self, plaza_vec3 position);
raw_client *wire_join(plaza_vec3 position);

/* Uploads one sample in the client's current epoch, and acknowledges its latest snapshot. */
void wire_move(raw_client *self, plaza_vec3 position, int64_t time_ms);

#endif
