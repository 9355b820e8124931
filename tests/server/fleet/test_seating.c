/* Who lands in which room. */
#include "tests/server/fleet/fixture.h"

static size_t count_rooms(const member *server) {
    return json_object_size(json_object_get(fleet_view(server), "rooms"));
}

TEST(rooms_fill_before_more_open_and_close_when_they_are_empty) {
    const member *servers[] = {SERVER("--room-size=2", "--max-clients=4"), SERVER("--room-size=2", "--max-clients=4")};
    visitor *people[5];
    for (size_t i = 0; i < 5; i++) people[i] = arrive(servers[i % 2], (char[]){(char)('a' + i), '\0'}, "{}");
    REQUIRE(people[0]->info.room == people[1]->info.room && people[2]->info.room == people[3]->info.room);
    REQUIRE(people[1]->info.room != people[2]->info.room && count_rooms(servers[0]) == 3);
    REQUIRE(home_of(servers[0], people[0]) != home_of(servers[0], people[2]));
    FLEET_AWAIT(people[0]->counts[PLAZA_EVENT_AVATAR_ENTERED] == 2); /* With the guide. */
    assert_int_equal(metric(servers[0], "plaza_fleet_rooms") + metric(servers[1], "plaza_fleet_rooms"), 3);
    plaza_client_disconnect(people[4]->client);
    FLEET_AWAIT(metric(servers[0], "plaza_fleet_rooms") + metric(servers[1], "plaza_fleet_rooms") == 2);
    REQUIRE(count_rooms(servers[1]) == 2 &&
            metric(servers[0], "plaza_joins_total") + metric(servers[1], "plaza_joins_total") == 5);
}

TEST(a_party_a_friend_and_a_code_each_lead_to_one_room) {
    const member *first = SERVER("--room-size=4", "--private-room-size=2"), *second = SERVER("--room-size=4");
    const visitor *ada = arrive(first, "ada", "{}"), *ben = arrive(first, "ben", "{}");
    const visitor *cyd = arrive(second, "cyd", "{'party': 'trio', 'party_size': 3}");
    REQUIRE(ada->info.room == ben->info.room && cyd->info.room != ada->info.room);
    /* The party's room is the fuller, but its other two seats are spoken for. */
    REQUIRE(arrive(first, "dee", "{}")->info.room == cyd->info.room);
    REQUIRE(arrive(first, "eve", "{}")->info.room == ada->info.room);
    REQUIRE(arrive(first, "fay", "{'party': 'trio', 'party_size': 3}")->info.room == cyd->info.room);
    REQUIRE(arrive(second, "gus", "{'party': 'trio', 'party_size': 3}")->info.room == cyd->info.room);

    const visitor *hal = arrive(first, "hal", "{'room_code': 'tea'}");
    REQUIRE(hal->info.room != ada->info.room && hal->info.room != cyd->info.room);
    REQUIRE(arrive(second, "ivy", "{'friend': 'hal'}")->info.room == hal->info.room);
    REQUIRE(arrive(second, "jo", "{'room_code': 'cake'}")->info.room != hal->info.room);
    REQUIRE(arrive(second, "kit", "{'friend': 'nobody'}")->info.room == ada->info.room);
}

TEST(a_full_fleet_has_a_queue_that_keeps_its_order) {
    const member *server = SERVER("--max-clients=1");
    const visitor *ada = arrive(server, "ada", "{}"), *ben = visitor_connect(server, "ben", "{}");
    FLEET_AWAIT(ben->info.queue_position == 1);
    const visitor *cyd = visitor_connect(server, "cyd", "{}");
    FLEET_AWAIT(cyd->last[PLAZA_EVENT_QUEUED].number == 2);
    plaza_client_disconnect(ada->client);
    FLEET_AWAIT(ben->settled && cyd->last[PLAZA_EVENT_QUEUED].number == 1);
    REQUIRE(ben->info.queue_position == 0 && cyd->counts[PLAZA_EVENT_QUEUED] == 2);

    SERVER("--max-clients=1");
    FLEET_AWAIT(cyd->settled);
}

static int64_t count_queued(const member *server) {
    return json_integer_value(json_object_get(json_object_get(fleet_view(server), "queued"), "Field"));
}

TEST(a_freed_seat_goes_to_who_waits_for_that_room_and_other_waiters_hold_up_nobody) {
    const member *server = SERVER("--max-clients=4", "--room-size=2");
    arrive(server, "ada", "{}");
    const visitor *ben = arrive(server, "ben", "{}"), *cyd = arrive(server, "cyd", "{}");
    const visitor *friend = visitor_connect(server, "dee", "{'friend': 'ada'}"),
                  *recluse = visitor_connect(server, "eve", "{'room_code': 'x'}");
    FLEET_AWAIT(friend->info.queue_position == 1 && recluse->info.queue_position == 1);
    REQUIRE(arrive(server, "fay", "{}")->info.room == cyd->info.room);
    const visitor *stranger = visitor_connect(server, "gus", "{}");
    FLEET_AWAIT(stranger->info.queue_position == 1);
    plaza_client_disconnect(ben->client);
    FLEET_AWAIT(friend->settled || stranger->settled);
    REQUIRE(friend->settled && count_queued(server) == 2);
    plaza_client_disconnect(recluse->client);
    plaza_client_disconnect(stranger->client);
    FLEET_AWAIT((fleet_run(0.2), count_queued(server) == 0));
}

TEST(a_ticket_is_spent_and_an_account_replaced_throughout_the_fleet) {
    const member *first = SERVER("--max-clients=1"), *second = SERVER("--max-clients=1");
    const visitor *phone = arrive(first, "ada", "{}");
    assert_sent_away(visitor_connect_with(second, "ada", phone->ticket), PLAZA_ERR_TICKET, "used already");
    const visitor *laptop = arrive(second, "ada", "{'room_code': 'elsewhere'}");
    assert_sent_away(phone, PLAZA_ERR_REPLACED, "somewhere else");
    REQUIRE(laptop->settled && people_in(fleet_view(first)) == 1);
    assert_sent_away(visitor_connect(first, "ben", "{'park': 'Moon'}"), PLAZA_ERR_REFUSED,
                     "no server has the park \"Moon\"");
    assert_sent_away(visitor_connect(first, "ben", "{'party_size': 0}"), PLAZA_ERR_TICKET, "party_size");
}

TEST(a_portal_takes_attributes_and_items_to_another_park_on_another_server) {
    const member *first = SERVER("--max-clients=2"), *second = SERVER("--max-clients=2");
    visitor *ada = arrive(first, "ada", "{}");
    const member *former = home_of(first, ada);
    set_mood(ada, "curious");
    assert_ok(ask_rules(ada, "coin"));
    assert_ok(ask_rules(ada, "portal"));
    FLEET_AWAIT(ada->counts[PLAZA_EVENT_ACCOUNT_READY] == 2);
    assert_int_equal(ada->last[PLAZA_EVENT_RESTARTED].reason, PLAZA_RESTART_PORTAL);
    assert_at(position_of(ada), vec3(5, 0, 5), 0.1);
    assert_string_equal(attribute_of(ada, ada->info.avatar, "mood").text, "curious");
    REQUIRE(coins_of(ada) == 1 && home_of(second, ada) != former);
    assert_contains(output, "\"park\":\"Cave\"");
}

TEST(a_wrong_set_up_is_named) {
    const char *keys = scratch_text("own-keys.json", json(TEST_KEYS));
    assert_exits(START("plaza-server", "--fleet"), 1, "fleet: needs the same --keys");
    assert_exits(START("plaza-server", "--fleet", "--keys", keys, "--check"), 1, "store: must be a Redis");
    assert_exits(START("plaza-server", "--fleet", "--keys", keys, "--listen=0.0.0.0:0", "--check"), 1,
                 "advertise: is needed");
    assert_exits(START("plaza-server", "--fleet", "--keys", keys, "--advertise=a:b"), 1, "advertise: ");
    assert_exits(START("plaza-server", "--parks=."), 1, "parks: .: has no .json");
    assert_exits(START("plaza-server", "--fleet", "--keys", keys, "--parks=/nowhere"), 1, "/nowhere: No such file");
    assert_exits(START("plaza-server", "--fleet", "--keys", keys, "--store", redis.url, "--check",
                       ("--parks=" PLAZA_SOURCE_DIR "/tests/server/fleet/parks")),
                 0, "Also      \"Field\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FLEET_TEST(rooms_fill_before_more_open_and_close_when_they_are_empty),
        FLEET_TEST(a_party_a_friend_and_a_code_each_lead_to_one_room),
        FLEET_TEST(a_full_fleet_has_a_queue_that_keeps_its_order),
        FLEET_TEST(a_freed_seat_goes_to_who_waits_for_that_room_and_other_waiters_hold_up_nobody),
        FLEET_TEST(a_ticket_is_spent_and_an_account_replaced_throughout_the_fleet),
        FLEET_TEST(a_portal_takes_attributes_and_items_to_another_park_on_another_server),
        FLEET_TEST(a_wrong_set_up_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
