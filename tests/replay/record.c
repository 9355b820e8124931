/* Takes two clients of today's SDK through a session, and prints the conversation as replay_server.h describes it.
 *
 *     plaza-record > tests/replay/recordings/VERSION.txt
 */
#include <plaza/life.h>

#include "tests/replay/facts.h"

enum { ADA, BEN, INBOX = 64, PATIENCE_FRAMES = 500 };

typedef struct visitor {
    plaza_client *client;
    bool opened;
    uint32_t events[64]; /* How many there have been of each kind. */
    size_t head, tail, sizes[INBOX];
    uint8_t inbox[INBOX][2048];
} visitor;

static visitor visitors[REPLAY_VISITORS];
static int64_t start_ms;

static void transcribe(uint32_t index, char direction, const uint8_t *data, size_t size) {
    printf("%d %u %c ", (int)(wire_now_ms() - start_ms), index, direction);
    for (size_t i = 0; i < size; i++) printf("%02x", data[i]);
    putchar('\n');
}

static void on_answer(uint32_t index, const uint8_t *data, size_t size) {
    visitor *self = &visitors[index];
    transcribe(index, '<', data, size);
    facts_hear(index, data, size);
    REQUIRE(self->tail - self->head < INBOX && size <= sizeof *self->inbox);
    self->sizes[self->tail % INBOX] = size;
    memcpy(self->inbox[self->tail++ % INBOX], data, size);
}

static int32_t on_receive(void *context, const uint8_t **data, uint32_t *size, plaza_error *error) {
    (void)error;
    visitor *self = context;
    if (!self->opened) {
        self->opened = true;
        return PLAZA_TRANSPORT_OPENED;
    }
    if (self->head == self->tail) return PLAZA_TRANSPORT_IDLE;
    *size = (uint32_t)self->sizes[self->head % INBOX];
    *data = self->inbox[self->head++ % INBOX];
    return PLAZA_TRANSPORT_MESSAGE;
}

static void on_send(void *context, uint32_t channel, const uint8_t *data, uint32_t size) {
    (void)channel;
    uint32_t index = (uint32_t)((visitor *)context - visitors);
    transcribe(index, '>', data, size);
    wire_say_bytes(replay_server_visitor(index), data, size);
}

static void do_nothing(void *context) {
    (void)context;
}

static void run(int milliseconds) {
    for (; milliseconds > 0; milliseconds -= REPLAY_FRAME_MS) {
        wire_run(REPLAY_FRAME_MS);
        for (visitor *self = visitors; self < visitors + REPLAY_VISITORS; self++) {
            plaza_client_update(self->client, (wire_now_ms() - start_ms) * 1000);
            for (plaza_event event; plaza_client_poll(self->client, &event, sizeof event);) {
                if (event.kind < PLAZA_COUNT(self->events)) self->events[event.kind]++;
            }
        }
    }
}

static void await(uint32_t index, uint32_t kind, uint32_t count) {
    for (int frames = 0; visitors[index].events[kind] < count; frames++) {
        if (frames == PATIENCE_FRAMES) testing_fail(__FILE__, __LINE__, "visitor %u lacks event %u", index, kind);
        run(REPLAY_FRAME_MS);
    }
}

static plaza_client *dial(uint32_t index, const char *name, const char *hat) {
    visitor *self = &visitors[index];
    const plaza_transport transport = {sizeof transport, 0,          self, "the replay server", on_receive, on_send,
                                       do_nothing,       do_nothing, NULL};
    assert_ok(plaza_client_create(NULL, NULL, &self->client, NULL));
    assert_ok(plaza_client_set_profile(self->client, name, &hat, 1, NULL));
    assert_ok(plaza_client_connect(self->client, &transport, NULL));
    return self->client;
}

static void enter(uint32_t index, plaza_vec3 position) {
    await(index, PLAZA_EVENT_PARK_COMPLETE, 1);
    assert_ok(plaza_client_enter(visitors[index].client, &(plaza_pose){.position = position}, NULL));
    await(index, PLAZA_EVENT_ACCOUNT_READY, 1);
}

static void walk_to_the_stall(plaza_client *client) {
    for (int ms = 0; ms <= 2000; ms += REPLAY_FRAME_MS) {
        const plaza_pose pose = {.position = {0, 0, (float)ms / 500}, .yaw = 1.5F, .user = 7};
        assert_ok(plaza_client_set_pose(client, &pose, NULL));
        run(REPLAY_FRAME_MS);
    }
}

static void ask_things(plaza_client *client) {
    const plaza_field noodles[] = {plaza_field_text("dish", "noodles"), plaza_field_integer("count", 2)};
    const plaza_field eel[] = {plaza_field_text("dish", "eel"), plaza_field_integer("count", 1)};
    const plaza_field mood = plaza_field_text("mood", "hungry");
    const plaza_action wave = {.name = "wave", .duration_ms = 1500};
    assert_ok(plaza_client_request(client, "order", noodles, 2, NULL, NULL));
    assert_ok(plaza_client_request(client, "order", eel, 2, NULL, NULL));
    assert_ok(plaza_client_set_attributes(client, &mood, 1, NULL, NULL));
    assert_ok(plaza_client_act(client, &wave, sizeof wave, NULL, NULL));
    assert_ok(plaza_client_say(client, PLAZA_SAY_NEARBY, 0, "Over here", NULL, NULL));
}

static void leave(uint32_t index) {
    plaza_client_disconnect(visitors[index].client);
    await(index, PLAZA_EVENT_DISCONNECTED, 1);
    assert_ok(plaza_client_disconnect_reason(visitors[index].client)->status);
}

int main(void) {
    replay_server_open(on_answer);
    start_ms = wire_now_ms();
    plaza_client *ada = dial(ADA, "Ada", "hats/straw"), *ben = dial(BEN, "Ben", "hats/paper");
    enter(ADA, vec3(0, 0, 0));
    enter(BEN, vec3(4, 0, 0));
    /* The pauses leave a later server time to say, on a schedule of its own, all that this one says. */
    run(1500);
    walk_to_the_stall(ada);
    await(ADA, PLAZA_EVENT_ZONE_ENTERED, 1);
    ask_things(ada);
    await(ADA, PLAZA_EVENT_REPLY, 5);
    assert_ok(plaza_client_set_pose(ben, &(plaza_pose){.position = {6, 0, 0}}, NULL)); /* Through the wall. */
    await(BEN, PLAZA_EVENT_PLACED, 1);
    run(1500);
    leave(ADA);
    await(BEN, PLAZA_EVENT_AVATAR_LEFT, 1);
    run(500);
    leave(BEN);
    facts_print(stdout);
    plaza_client_destroy(ada);
    plaza_client_destroy(ben);
    return replay_server_close(NULL);
}
