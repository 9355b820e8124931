/* Kills the server and Redis in the middle of trading, and audits the accounts after each time.
 *
 *     plaza-drill-trades KILLS
 */
#include <unistd.h>

#include "server/base/ticker.h"
#include "tests/drills/traders.h"
#include "tests/support/programs.h"
#include "tests/support/redis.h"

enum { PATIENCE_US = 60000000, STEP_US = 2000 };

static plaza_child *server;
static test_redis redis;
static plaza_random dice = {2};

static void step(bool offering) {
    traders_step(offering);
    while (plaza_child_read_line(server, 0)) continue;
    usleep(STEP_US);
}

#define STEP_UNTIL(offering, condition)                                                                                \
    for (int64_t until_us = plaza_now_us() + PATIENCE_US; !(condition); step(offering))                                \
    REQUIRE(plaza_now_us() < until_us)

static const char *start_server(const char *store) {
    stop_all(NULL);
    server = START("plaza-server", "--listen=127.0.0.1:0", "--max-clients=64", "--keys",
                   scratch_text("keys.json", json(TEST_KEYS)), "--rules", TRADERS_RULES, "--store", store);
    return address_of(server);
}

static void trade_for(uint32_t most_us) {
    int64_t end_us = plaza_now_us() + plaza_random_below(&dice, most_us);
    STEP_UNTIL(true, plaza_now_us() >= end_us && traders_waiting() > 0);
}

static void trade_until_the_blow(void) {
    uint64_t before = trades.acknowledged;
    STEP_UNTIL(true, traders_ready() == TRADERS && trades.acknowledged > before);
    trade_for(200000);
}

static void kill_server(const char *store) {
    trade_until_the_blow();
    plaza_child_signal(server, SIGKILL);
    traders_step(false); /* Collects the acknowledgements that arrived at the last moment. */
    traders_vanish();
    const char *address = start_server(store);
    traders_audit();
    traders_connect(address);
}

static void kill_redis(void) {
    trade_until_the_blow();
    /* Half of the time Redis is paused first, so that it dies with a batch in flight. */
    if (plaza_random_below(&dice, 2)) {
        test_redis_pause(&redis);
        trade_for(60000);
    }
    test_redis_kill(&redis);
    trade_for(200000);
    test_redis_restart(&redis);
    STEP_UNTIL(false, traders_waiting() == 0);
    traders_audit();
}

static void open_market(const char *store) {
    traders_vanish();
    const char *address = start_server(store);
    traders_endow();
    traders_connect(address);
}

int main(int argc, char **argv) {
    long kills = argc == 2 ? strtol(argv[1], NULL, 10) : 0, third = kills / 3;
    if (third <= 0) {
        fputs("Usage: plaza-drill-trades KILLS    of which there must be at least 3\n", stderr);
        return 2;
    }
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    open_market(scratch_path("plaza.db"));
    for (long i = 0; i < kills - 2 * third; i++) kill_server(scratch_path("plaza.db"));
    test_redis_start(&redis, NULL);
    open_market(redis.url);
    for (long i = 0; i < third; i++) {
        kill_server(redis.url);
        kill_redis();
    }
    traders_vanish();
    stop_all(NULL);
    test_redis_stop(&redis);
    printf("%ld kills: %ld of a server on SQLite, %ld of a server on Redis, and %ld of Redis\n", kills,
           kills - 2 * third, third, third);
    printf("%llu acknowledgements of swaps, all stored; %llu requests cut off, of which %llu had been stored\n",
           (unsigned long long)trades.acknowledged, (unsigned long long)trades.in_doubt,
           (unsigned long long)trades.stored_in_doubt);
    printf("After every kill, each of the %d items was in exactly one account\n", TRADERS * ITEMS_EACH);
    return EXIT_SUCCESS;
}
