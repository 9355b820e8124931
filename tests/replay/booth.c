#include "tests/replay/booth.h"

static struct {
    plaza_room *room;
    caller *visitors[BOOTH_VISITORS];
    booth_listener *listener;
} booth;

static void overhear(caller *self, const uint8_t *data, size_t size) {
    for (uint32_t i = 0; i < BOOTH_VISITORS; i++) {
        if (booth.visitors[i] == self) booth.listener(i, data, size);
    }
}

void booth_open(booth_listener *listener) {
    booth.room = wire_open_with_rules(park_file(BOOTH_FOLDER "/park.json"), 16, BOOTH_FOLDER "/rules.lua");
    REQUIRE(booth.room);
    booth.listener = listener;
    for (uint32_t i = 0; i < BOOTH_VISITORS; i++) {
        booth.visitors[i] = wire_dial(PLAZA_MAX_DATAGRAM);
        booth.visitors[i]->overhear = overhear;
    }
}

int booth_close(void **state) {
    if (booth.room) assert_int_equal(booth.room->fleet->runtime->counters.script_errors, 0);
    memset(&booth, 0, sizeof booth);
    return wire_close(state);
}

caller *booth_visitor(uint32_t visitor) {
    REQUIRE(visitor < BOOTH_VISITORS);
    return booth.visitors[visitor];
}
