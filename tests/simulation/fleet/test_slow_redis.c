/* Simulated servers whose Redis is slow. */
#include <plaza/enet.h>

#include "tests/simulation/fleet/fleet.h"
#include "tests/support/redis.h"

enum { CLIENTS = 2 };

static test_redis redis;
static plaza_client *clients[CLIENTS];

static int open_fleet(void **state) {
    (void)state;
    test_redis_start(&redis, NULL);
    fleet_open(1, redis.port);
    for (size_t i = 0; i < CLIENTS; i++) assert_ok(plaza_client_create(NULL, NULL, &clients[i], NULL));
    return 0;
}

static int close_fleet(void **state) {
    (void)state;
    for (size_t i = 0; i < CLIENTS; i++) plaza_client_destroy(clients[i]);
    fleet_close();
    memset(&fleet, 0, sizeof fleet);
    test_redis_stop(&redis);
    return 0;
}

static void run_for(int64_t duration_us) {
    for (int64_t end_us = plaza_network_now_us() + duration_us; plaza_network_now_us() < end_us;) {
        fleet_advance();
        for (size_t i = 0; i < CLIENTS; i++) plaza_client_update(clients[i], plaza_network_now_us());
    }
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

/* With a NULL account, the client is a guest. */
static void dial(plaza_client *client, const fleet_server *server, const char *account) {
    if (account) {
        const plaza_ticket_terms terms = {PLAZA_DEFAULT_AUDIENCE, "Yard", plaza_virtual_server_unix_s()};
        char ticket[PLAZA_MAX_TICKET + 1];
        assert_ok(plaza_ticket_mint(&fleet.keyring, &terms, account, 120, ticket, NULL));
        assert_ok(plaza_client_set_ticket(client, ticket, NULL));
    }
    plaza_transport transport;
    assert_ok(plaza_enet_open(server->address, NULL, &transport, sizeof transport, NULL));
    assert_ok(plaza_client_connect(client, &transport, NULL));
}

static uint32_t state_of(const plaza_client *client) {
    plaza_client_info info;
    plaza_client_get_info(client, &info, sizeof info);
    return info.state;
}

static void overtake_a_login(const char *account) {
    fleet_server *quick = &fleet.servers[0], *slow = &fleet.servers[1];
    plaza_client *earlier = clients[0], *later = clients[1];
    server_start(quick);
    run_for(SECOND_US);
    dial(later, quick, account); /* This visit opens a room on the quick server, and gives a guest its credential. */
    run_for(SECOND_US);
    if (!account) assert_ok(plaza_client_set_credential(earlier, plaza_client_credential(later), NULL));
    plaza_client_disconnect(later);
    server_start(slow);
    run_for(SECOND_US);

    slow->path.latency_us = 980000;
    dial(earlier, slow, account);
    const plaza_fleet *joins = &slow->hosted.core.fleet;
    for (int i = 0; joins->waiting == joins->authenticating; i++) { /* Until it asks the directory for a seat. */
        REQUIRE(i < 10000);
        run_for(1);
    }
    dial(later, quick, account);
    run_for(SECOND_US / 2);
    assert_int_equal(state_of(later), PLAZA_CLIENT_READY);
    run_for(5 * SECOND_US);
    assert_int_equal(state_of(later), PLAZA_CLIENT_READY);
    assert_status(plaza_client_disconnect_reason(earlier)->status, PLAZA_ERR_REPLACED);
}

TEST(a_login_that_is_slow_to_reach_the_directory_does_not_displace_a_later_one) {
    overtake_a_login("ada");
}

TEST(a_guests_login_that_is_slow_to_reach_the_directory_does_not_displace_a_later_one) {
    overtake_a_login(NULL);
}

#define FLEET_TEST(name) cmocka_unit_test_setup_teardown(name, open_fleet, close_fleet)

int main(void) {
    const struct CMUnitTest tests[] = {
        FLEET_TEST(a_call_that_gives_up_does_not_take_the_answer_of_the_one_before),
        FLEET_TEST(a_login_that_is_slow_to_reach_the_directory_does_not_displace_a_later_one),
        FLEET_TEST(a_guests_login_that_is_slow_to_reach_the_directory_does_not_displace_a_later_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
