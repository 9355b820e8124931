/* A server with an in-memory transport and no SDK, for sending what no honest client would. There is one at a time. */
#ifndef PLAZA_WIRE_H
#define PLAZA_WIRE_H

#include "protocol/codec.h"
#include "server/fleet/rooms.h"
#include "tests/support/testing.h"

/* A guest, and what the server has told it. */
typedef struct caller {
    plaza_connection *connection;
    bool closed, crowded; /* The latter is as the last Pong said. */
    Plaza__Goodbye__Reason goodbye;
    char why[256];
    uint64_t id;
    plaza_codec codec;
    uint32_t upload, epoch, snapshot;
    uint32_t placements, datagrams, profiles, chunks;
    Plaza__Placement__Reason placed_for;
    plaza_vec3 placed_at;
    size_t largest_datagram;
    void (*overhear)(struct caller *self, const uint8_t *data, size_t size); /* Optional. */
} caller;

/* Takes over the park. Returns NULL if the allocator fails. */
plaza_room *wire_open(plaza_park *park, uint32_t max_clients, const plaza_allocator *allocator);
plaza_room *wire_open_with_rules(plaza_park *park, uint32_t max_clients, const char *rules);
int wire_close(void **state);
#define WIRE_TEST(name) cmocka_unit_test_teardown(name, wire_close)

int64_t wire_now_ms(void);
void wire_tick(void); /* In no time. */
void wire_run(int64_t milliseconds);

/* The caller is closed if the server has no connection for it. */
caller *wire_dial(uint32_t max_datagram);
/* For the next tick. */
void wire_queue(caller *self, const void *data, size_t size);

/* These each run a tick, in no time. */
void wire_say(caller *self, const Plaza__ClientMessage *message);
void wire_say_bytes(caller *self, const void *data, size_t size);
void wire_hello(caller *self, uint32_t version, const char *name);
void wire_confirm(caller *self, uint32_t revision);
void wire_enter(caller *self, plaza_vec3 position);
caller *wire_join(plaza_vec3 position);

/* Uploads one sample in the caller's present epoch, and acknowledges its latest snapshot. */
void wire_move(caller *self, plaza_vec3 position, int64_t time_ms);

#endif
