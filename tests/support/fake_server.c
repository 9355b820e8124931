#include "tests/support/fake_server.h"

fake_server fake;

void queue_bytes(const void *data, size_t size) {
    size_t at = fake.tail++ % PLAZA_COUNT(fake.sizes);
    fake.sizes[at] = size;
    memcpy(fake.queue[at], data, size);
}

void queue(const Plaza__ServerMessage *message) {
    uint8_t bytes[2048];
    queue_bytes(bytes, plaza__server_message__pack(message, bytes));
}

static int32_t fake_receive(void *context, const uint8_t **data, uint32_t *size, plaza_error *error) {
    (void)context;
    (void)error;
    if (!fake.opened) {
        fake.opened = true;
        return PLAZA_TRANSPORT_OPENED;
    }
    if (fake.head == fake.tail) return PLAZA_TRANSPORT_IDLE;
    size_t at = fake.head++ % PLAZA_COUNT(fake.sizes);
    *data = fake.queue[at];
    *size = (uint32_t)fake.sizes[at];
    return PLAZA_TRANSPORT_MESSAGE;
}

static void fake_send(void *context, uint32_t channel, const uint8_t *data, uint32_t size) {
    (void)context;
    Plaza__ClientMessage *message = plaza__client_message__unpack(NULL, size, data);
    REQUIRE(message && !fake.closed);
    if (message->kind_case == PLAZA__CLIENT_MESSAGE__KIND_HELLO) {
        assert_int_equal(channel, PLAZA_CHANNEL_RELIABLE);
        Plaza__Rates rates = {PROTOBUF_C_MESSAGE_INIT(&plaza__rates__descriptor), 100, 200, 2};
        Plaza__Welcome welcome = {PROTOBUF_C_MESSAGE_INIT(&plaza__welcome__descriptor),
                                  .avatar_id = 16,
                                  .slot_bits = 4,
                                  .rates = &rates,
                                  .path_step_ms = 100,
                                  .max_visible = 2,
                                  .park_hash = fake.content.park_hash,
                                  .park_size = fake.content.park_size,
                                  .content_size = fake.content.size,
                                  .chunk_size = 2000};
        queue(&PLAZA_TO_CLIENT(WELCOME, welcome, &welcome));
    } else if (message->kind_case == PLAZA__CLIENT_MESSAGE__KIND_FETCH) {
        Plaza__Chunk chunk = {
            PROTOBUF_C_MESSAGE_INIT(&plaza__chunk__descriptor), 0, {fake.content.size, fake.content.bytes}};
        queue(&PLAZA_TO_CLIENT(CHUNK, chunk, &chunk));
    } else if (message->kind_case == PLAZA__CLIENT_MESSAGE__KIND_PING) {
        Plaza__Pong pong = {PROTOBUF_C_MESSAGE_INIT(&plaza__pong__descriptor), message->ping->client_time_us,
                            fake.now_us + 5000000, false};
        queue(&PLAZA_TO_CLIENT(PONG, pong, &pong));
    }
    plaza__client_message__free_unpacked(message, NULL);
}

static void fake_flush(void *context) {
    (void)context;
}

static void fake_close(void *context) {
    (void)context;
    fake.closed = true;
}

const plaza_transport transport = {sizeof transport, 0,          NULL,       "fake", fake_receive,
                                   fake_send,        fake_flush, fake_close, NULL};

uint32_t run(int frames) {
    for (int i = 0; i < frames; i++) plaza_client_update(fake.client, fake.now_us += 16667);
    plaza_client_info info;
    plaza_client_get_info(fake.client, &info, sizeof info);
    return info.state;
}

int clean_up(void **state) {
    (void)state;
    plaza_client_destroy(fake.client);
    free(fake.content.bytes);
    memset(&fake, 0, sizeof fake);
    return 0;
}

plaza_status start(const plaza_allocator *allocator) {
    clean_up(NULL);
    plaza_park *park = park_with("'solids': [{'center': [5, 1, 0], 'size': [2, 2, 2]}],"
                                 "'zones': [{'name': 'Z', 'center': [0, 1, 0], 'size': [2, 2, 2]}]");
    fake.content = plaza_encode_park(NULL, park);
    plaza_park_destroy(park);
    plaza_status status = plaza_client_create(NULL, allocator, &fake.client, NULL);
    return status == PLAZA_OK ? plaza_client_connect(fake.client, &transport, NULL) : status;
}

void get_inside(void) {
    assert_ok(start(NULL));
    assert_int_equal(run(30), PLAZA_CLIENT_READY);
    assert_ok(plaza_client_enter(fake.client, NULL, NULL));
    assert_int_equal(run(1), PLAZA_CLIENT_INSIDE);
}
