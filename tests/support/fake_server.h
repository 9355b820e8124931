/* An SDK client on a mock transport, through which a test plays a server that may misbehave. There is one such client
 * at a time. */
#ifndef PLAZA_FAKE_SERVER_H
#define PLAZA_FAKE_SERVER_H

#include <plaza/client.h>

#include "server/world/park_message.h"
#include "tests/support/testing.h"

typedef struct fake_server {
    plaza_client *client;
    plaza_content content;
    int64_t now_us;
    bool opened, closed;
    size_t head, tail, sizes[16];
    uint8_t queue[16][2048];
} fake_server;

extern fake_server fake;
extern const plaza_transport transport;

plaza_status start(const plaza_allocator *allocator);
void get_inside(void);
int clean_up(void **state);
#define FAKE_TEST(name) cmocka_unit_test_teardown(name, clean_up)

/* Queues a message for the client to receive. */
void queue_bytes(const void *data, size_t size);
void queue(const Plaza__ServerMessage *message);

/* Returns the client's state. */
uint32_t run(int frames);

#endif
