/* Kicks, bans and spent tickets in a fleet, whose servers come and go. */
#include "tests/server/fleet/fixture.h"

TEST(a_kick_on_the_way_to_another_server_keeps_its_message) {
    const member *doomed = SERVER("--max-clients=2");
    const visitor *ada = arrive(doomed, "ada", "{}");
    const member *heir = SERVER("--max-clients=2");
    fleet_run(2); /* For Ada to hear of the heir. */
    plaza_child_signal(doomed->child, SIGKILL);
    admin(heir, "{'account': 'ada', 'message': 'home time'}", "/v1/kick");
    assert_int_equal(admin_status, 200);
    assert_sent_away(ada, PLAZA_ERR_KICKED, "home time");
}

TEST(one_who_is_kicked_in_a_queue_does_not_get_the_next_seat) {
    const member *server = SERVER("--max-clients=1");
    const visitor *ada = arrive(server, "ada", "{}"), *ben = visitor_connect(server, "ben", "{}");
    FLEET_AWAIT(ben->info.queue_position == 1);
    admin(server, "{'account': 'ben', 'message': 'not today'}", "/v1/kick");
    plaza_client_disconnect(ada->client);
    assert_sent_away(ben, PLAZA_ERR_KICKED, "not today");
    arrive(server, "cy", "{}");
}

TEST(a_single_server_on_the_same_store_obeys_a_fleets_bans_and_spent_tickets) {
    const member *server = SERVER("--max-clients=2");
    const visitor *ada = arrive(server, "ada", "{}");
    admin(server, "{'account': 'ben', 'message': 'spam'}", "/v1/ban");
    plaza_child_signal(server->child, SIGTERM);
    FLEET_AWAIT(!plaza_child_is_running(server->child));
    char store[64];
    snprintf(store, sizeof store, "--store=%s", redis.url);
    const member *single = MEMBER(NULL, store, "--park=" PLAZA_SOURCE_DIR "/tests/server/fleet/parks/field.json");
    assert_sent_away(visitor_connect_with(single, "ada", ada->ticket), PLAZA_ERR_TICKET, "used already");
    assert_sent_away(visitor_connect(single, "ben", "{}"), PLAZA_ERR_BANNED, "spam");
}

/* The values are as release 0.1.0 wrote them. */
TEST(bans_and_spent_tickets_of_format_1_still_count) {
    test_redis_ask(&redis, "HSET plaza:fleet/bans account/ada %s address/192.0.2.1 %s account/cy %s",
                   json("{'is_address':false,'whom':'ada','message':'spam','until_s':9223372036854775807}"),
                   "{\"is_address\":true,\"whom\":\"192.0.2.1\",\"message\":\"no\",\"until_s\":9000000000}",
                   "{\"is_address\":false,\"whom\":\"cy\",\"message\":\"over\",\"until_s\":1700000000}");
    test_redis_ask(&redis, "SET plaza:fleet/ticket/ben/old 00000000000000aa EX 3600");
    const member *first = SERVER("--max-clients=2");
    assert_sent_away(visitor_connect(first, "ada", "{}"), PLAZA_ERR_BANNED, "spam");
    assert_sent_away(visitor_connect(first, "ben", "{'jti': 'old'}"), PLAZA_ERR_TICKET, "used already");
    arrive(first, "cy", "{}");
    FLEET_AWAIT(strcmp(test_redis_ask(&redis, "EXISTS plaza:fleet/bans"), "0") == 0);

    const member *second = SERVER("--max-clients=2");
    FLEET_AWAIT(json_array_size(json_object_get(admin(second, NULL, "/v1/bans"), "bans")) == 2);
    assert_contains(output,
                    json("{'account':'ada','message':'spam'},{'address':'192.0.2.1','message':'no','seconds':"));
    admin(second, "{'account': 'ada'}", "/v1/unban");
    arrive(second, "ada", "{}");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FLEET_TEST(a_kick_on_the_way_to_another_server_keeps_its_message),
        FLEET_TEST(one_who_is_kicked_in_a_queue_does_not_get_the_next_seat),
        FLEET_TEST(a_single_server_on_the_same_store_obeys_a_fleets_bans_and_spent_tickets),
        FLEET_TEST(bans_and_spent_tickets_of_format_1_still_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
