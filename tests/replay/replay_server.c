#include "tests/replay/replay_server.h"

static struct {
    plaza_room *room;
    raw_client *visitors[REPLAY_VISITORS];
    replay_server_listener *listener;
} replay_server;

static void overhear(raw_client *self, const uint8_t *data, size_t size) {
    for (uint32_t i = 0; i < REPLAY_VISITORS; i++) {
        if (replay_server.visitors[i] == self) replay_server.listener(i, data, size);
    }
}

void replay_server_open(replay_server_listener *listener) {
    replay_server.room = wire_open_with_rules(park_file(REPLAY_FOLDER "/park.json"), 16, REPLAY_FOLDER "/rules.lua");
    REQUIRE(replay_server.room);
    replay_server.listener = listener;
    for (uint32_t i = 0; i < REPLAY_VISITORS; i++) {
        replay_server.visitors[i] = wire_dial(PLAZA_MAX_DATAGRAM);
        replay_server.visitors[i]->overhear = overhear;
    }
}

int replay_server_close(void **state) {
    if (replay_server.room) assert_int_equal(replay_server.room->fleet->runtime->counters.script_errors, 0);
    memset(&replay_server, 0, sizeof replay_server);
    return wire_close(state);
}

raw_client *replay_server_visitor(uint32_t visitor) {
    REQUIRE(visitor < REPLAY_VISITORS);
    return replay_server.visitors[visitor];
}
