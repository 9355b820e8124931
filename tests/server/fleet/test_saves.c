/* What a room of a fleet keeps when its server dies, stops alone, or cannot save it. */
#include "tests/server/fleet/fixture.h"

static const char *diary_of(visitor *self) {
    assert_ok(ask_rules(self, "diary"));
    return self->texts[PLAZA_EVENT_REPLY];
}

static void await_exit(const member *server, int code, const char *why) {
    plaza_child_signal(server->child, SIGTERM);
    assert_exits(server->child, code, why);
}

#define HOARDER() SERVER("--max-clients=2", "--script-instructions=100000000")

TEST(a_large_state_outlives_a_drain_and_then_a_crash) {
    const member *first = HOARDER();
    visitor *ada = arrive(first, "ada", "{}");
    assert_ok(ask_rules(ada, "hoard"));
    const member *second = HOARDER();
    plaza_child_signal(first->child, SIGTERM);
    FLEET_AWAIT(!plaza_child_is_running(first->child) && ada->counts[PLAZA_EVENT_RESTARTED] == 1 && ada->settled);
    assert_int_equal(first->child->exit_code, 0);
    assert_ok(ask_rules(ada, "check the hoard"));

    HOARDER();
    FLEET_AWAIT(metric(second, "plaza_room_saves_total") > 0);
    fleet_run(0.5); /* She hears of the third server. */
    plaza_child_signal(second->child, SIGKILL);
    FLEET_AWAIT(ada->counts[PLAZA_EVENT_RESTARTED] == 2 && ada->settled);
    assert_ok(ask_rules(ada, "check the hoard"));
}

TEST(a_room_waits_in_the_store_while_no_server_runs_and_is_erased_when_it_closes) {
    const member *last = SERVER("--max-clients=2");
    arrive(last, "ada", "{'room_code': 'tea'}");
    await_exit(last, 0, "waits in the store");
    const member *next = SERVER("--max-clients=4", "--room-size=2", "--private-room-size=2");
    visitor *ben = arrive(next, "ben", "{'room_code': 'tea'}");
    assert_contains(diary_of(ben), "depart again join");
    REQUIRE(arrive(next, "cyd", "{}")->info.room != ben->info.room);
    const unsigned long long room = ben->info.room;
    plaza_client_disconnect(ben->client);
    FLEET_AWAIT(!*test_redis_ask(&redis, "KEYS plaza:doc/room/%016llx*", room));
}

TEST(a_drain_that_cannot_reach_redis_says_so_and_fails) {
    const member *server = SERVER("--drain-s=2");
    arrive(server, "ada", "{}");
    test_redis_kill(&redis);
    await_exit(server, 1, "rooms that go back to their last checkpoint: 1");
}

TEST(a_drain_of_a_state_that_cannot_be_saved_says_so_and_fails) {
    const member *server = SERVER("--max-clients=2");
    assert_ok(ask_rules(arrive(server, "ada", "{}"), "keep a function"));
    await_exit(server, 1, "rooms that go back to their last checkpoint: 1");
}

TEST(a_room_whose_save_cannot_be_read_for_now_goes_back_to_the_shelf) {
    test_redis_ask(&redis, "LPUSH plaza:doc/room/00000000000000aa unreadable");
    test_redis_ask(&redis, "LPUSH plaza:fleet/shelved/Field 00000000000000aa");
    const visitor *ada = visitor_connect(SERVER("--max-clients=2"), "ada", "{}");
    FLEET_AWAIT(*test_redis_ask(&redis, "KEYS plaza:fleet/room/00000000000000aa"));
    plaza_client_disconnect(ada->client);
    fleet_run(0.5);
    test_redis_ask(&redis, "DEL plaza:fleet/seats/00000000000000aa"); /* As when her reservation lapses. */
    FLEET_AWAIT(*test_redis_ask(&redis, "KEYS plaza:fleet/shelved/Field"));
}

/* The fixture is what version 0.1.0 left in the directory when it drained a room of these rules. */
TEST(a_room_that_version_0_1_0_has_drained_arrives_whole) {
    static char saved[4096];
    FILE *file = fopen(PLAZA_SOURCE_DIR "/tests/fixtures/store-1/drained-room.json", "r");
    REQUIRE(file && fgets(saved, sizeof saved, file));
    fclose(file);
    test_redis_ask(&redis, "SET plaza:fleet/state/00000000000000aa %s", saved);
    test_redis_ask(&redis, "LPUSH plaza:fleet/shelved/Field 00000000000000aa");
    visitor *ada = arrive(SERVER("--max-clients=2"), "ada", "{}");
    assert_contains(diary_of(ada), "join in out depart again join");
    FLEET_AWAIT(ada->counts[PLAZA_EVENT_PROP_ADDED] == 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FLEET_TEST(a_large_state_outlives_a_drain_and_then_a_crash),
        FLEET_TEST(a_room_waits_in_the_store_while_no_server_runs_and_is_erased_when_it_closes),
        FLEET_TEST(a_drain_that_cannot_reach_redis_says_so_and_fails),
        FLEET_TEST(a_drain_of_a_state_that_cannot_be_saved_says_so_and_fails),
        FLEET_TEST(a_room_whose_save_cannot_be_read_for_now_goes_back_to_the_shelf),
        FLEET_TEST(a_room_that_version_0_1_0_has_drained_arrives_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
