#include "tests/replay/booth.h"

#include "server/app/stores.h"
#include "server/game/game.h"

static struct {
    plaza_store *store;
    plaza_game *life;
    caller *visitors[BOOTH_VISITORS];
    booth_listener *listener;
} booth;

static int64_t steady_us(void) {
    return wire_now_ms() * 1000;
}

static int64_t unix_s(void) {
    return 1800000000 + wire_now_ms() / 1000;
}

static void on_log(void *context, plaza_log_level level, const char *text) {
    (void)context;
    if (level >= PLAZA_LOG_WARN) testing_fail(__FILE__, __LINE__, "the rules logged: %s", text);
}

static void overhear(caller *self, const uint8_t *data, size_t size) {
    for (uint32_t i = 0; i < BOOTH_VISITORS; i++) {
        if (booth.visitors[i] == self) booth.listener(i, data, size);
    }
}

void booth_open(booth_listener *listener) {
    plaza_room *room = wire_open(park_file(BOOTH_FOLDER "/park.json"), 16, NULL);
    assert_ok(plaza_open_scratch_store(unix_s, &booth.store, NULL));
    const plaza_game_config config = {
        .store = booth.store, .limits = PLAZA_SCRIPT_DEFAULTS, .steady_us = steady_us, .unix_s = unix_s, .log = on_log};
    assert_ok(plaza_game_create(room, &config, &booth.life, NULL));
    plaza_game_open(booth.life);
    assert_ok(plaza_load_rules(booth.life, BOOTH_FOLDER "/rules.lua", NULL));
    booth.listener = listener;
    for (uint32_t i = 0; i < BOOTH_VISITORS; i++) {
        booth.visitors[i] = wire_dial(PLAZA_MAX_DATAGRAM);
        booth.visitors[i]->overhear = overhear;
    }
}

int booth_close(void **state) {
    plaza_game_destroy(booth.life);
    plaza_store_destroy(booth.store);
    memset(&booth, 0, sizeof booth);
    return wire_close(state);
}

caller *booth_visitor(uint32_t visitor) {
    REQUIRE(visitor < BOOTH_VISITORS);
    return booth.visitors[visitor];
}
