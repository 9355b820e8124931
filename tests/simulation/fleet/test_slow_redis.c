/* The admin API of a simulated server whose Redis is slow. */
#include "tests/simulation/fleet/fleet.h"
#include "tests/support/redis.h"

static test_redis redis;

static int open_fleet(void **state) {
    (void)state;
    test_redis_start(&redis, NULL);
    fleet_open(1, redis.port);
    return 0;
}

static int close_fleet(void **state) {
    (void)state;
    fleet_close();
    test_redis_stop(&redis);
    return 0;
}

static void run_for(int64_t duration_us) {
    for (int64_t end_us = plaza_network_now_us() + duration_us; plaza_network_now_us() < end_us;) fleet_advance();
}

/* With its script flushed, Redis takes two round trips of 3 s for the first call. The second call times out
 * meanwhile. */
TEST(a_call_that_gives_up_does_not_take_the_answer_of_the_one_before) {
    fleet_server *server = fleet.servers;
    admin_call survey, announcement;
    server_start(server);
    run_for(SECOND_US + 100000); /* Half-way between two heartbeats. */
    server->path.latency_us = 1500000;
    freeReplyObject(virtual_redis_ask("SCRIPT FLUSH"));
    admin_send(&survey, server, "/v1/fleet", NULL);
    run_for(50000);
    admin_send(&announcement, server, "/v1/announce", json_pack("{ss}", "text", "closing time"));

    run_for(5500000);
    assert_int_equal(admin_receive(&survey, NULL), 0);
    assert_int_equal(admin_receive(&announcement, NULL), 503);
    run_for(SECOND_US);
    json_t *answer = NULL;
    assert_int_equal(admin_receive(&survey, &answer), 200);
    assert_int_equal(json_object_size(json_object_get(answer, "servers")), 1);
    json_decref(answer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_that_gives_up_does_not_take_the_answer_of_the_one_before),
    };
    return cmocka_run_group_tests(tests, open_fleet, close_fleet);
}
