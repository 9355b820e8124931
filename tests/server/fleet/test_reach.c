/* What reaches from one server to another. */
#include "tests/server/fleet/fixture.h"

static member *first, *second;
static visitor *ada, *ben;

/* Ada is on the first server, and Ben on the second. */
static void part(void) {
    first = SERVER("--max-clients=1");
    ada = arrive(first, "ada", "{}");
    second = SERVER("--max-clients=1");
    ben = arrive(first, "ben", "{}");
}

static plaza_relation friend_of(const visitor *self) {
    plaza_relation relation = {0};
    plaza_client_get_relations(self->client, &relation, 1, sizeof relation);
    return relation;
}

static void pin(const visitor *self, const visitor *other, uint32_t relation) {
    uint64_t request = 0;
    plaza_id target = friend_of(self).contact ? friend_of(self).contact : other->info.avatar;
    assert_ok(plaza_client_relate(self->client, target, relation, &request, NULL));
    assert_ok(await_request(self, request));
}

static plaza_status whisper(const visitor *self, const char *text) {
    uint64_t request = 0;
    assert_ok(plaza_client_say(self->client, PLAZA_SAY_DIRECT, friend_of(self).contact, text, &request, NULL));
    return await_request(self, request);
}

/* Ada is on the first server, and her friend Ben on the second. */
static void part_as_friends(void) {
    first = SERVER("--max-clients=2");
    ada = arrive(first, "ada", "{}");
    ben = arrive(first, "ben", "{}");
    pin(ada, ben, PLAZA_RELATION_PINNED);
    pin(ben, ada, PLAZA_RELATION_PINNED);
    plaza_client_disconnect(ben->client);
    FLEET_AWAIT(ben->counts[PLAZA_EVENT_DISCONNECTED] && ada->counts[PLAZA_EVENT_AVATAR_ENTERED] &&
                !friend_of(ada).online);
    assert_status(whisper(ada, "anyone?"), PLAZA_ERR_STALE_ID);
    second = SERVER("--max-clients=2");
    ben = arrive(first, "ben", "{'park': 'Cave'}");
    FLEET_AWAIT(friend_of(ada).online && friend_of(ben).online);
    REQUIRE(home_of(first, ben) == second && friend_of(ada).avatar == 0);
}

TEST(friends_see_each_other_online_and_write_to_each_other_across_servers) {
    part_as_friends();
    assert_ok(whisper(ada, "where are you?"));
    FLEET_AWAIT(ben->counts[PLAZA_EVENT_MESSAGE]);
    assert_string_equal(ben->texts[PLAZA_EVENT_MESSAGE], "where are you?");
    assert_int_equal(ben->last[PLAZA_EVENT_MESSAGE].subject, friend_of(ben).contact);

    pin(ben, ada, PLAZA_RELATION_BLOCKED);
    whisper(ada, "hello?");
    /* The message bus keeps order, so the message would have come before this. */
    admin(first, "{'account': 'ben', 'name': 'marker'}", "/v1/notify");
    FLEET_AWAIT(ben->counts[PLAZA_EVENT_NOTICE]);
    assert_int_equal(ben->counts[PLAZA_EVENT_MESSAGE], 1);
}

TEST(a_friend_whose_server_has_died_is_no_longer_online) {
    part_as_friends();
    plaza_child_signal(second->child, SIGKILL); /* No other server has Ben's park. */
    FLEET_AWAIT(!friend_of(ada).online);
    assert_status(whisper(ada, "anyone?"), PLAZA_ERR_STALE_ID);
}

TEST(announcements_kicks_and_bans_reach_every_server_and_later_ones) {
    part();
    admin(first, "{'text': 'fireworks'}", "/v1/announce");
    FLEET_AWAIT(ada->counts[PLAZA_EVENT_ANNOUNCEMENT] && ben->counts[PLAZA_EVENT_ANNOUNCEMENT]);
    assert_string_equal(ben->texts[PLAZA_EVENT_ANNOUNCEMENT], "fireworks");
    admin(first, "{'account': 'ben', 'message': 'home time'}", "/v1/kick");
    assert_contains(output, "{\"expelled\":1}");
    assert_sent_away(ben, PLAZA_ERR_KICKED, "home time");
    admin(second, "{'account': 'ada', 'message': 'not you'}", "/v1/ban");
    assert_sent_away(ada, PLAZA_ERR_BANNED, "not you");
    const member *third = SERVER("--max-clients=1");
    assert_sent_away(visitor_connect(third, "ada", "{}"), PLAZA_ERR_BANNED, "not you");
    REQUIRE(json_is_false(json_object_get(admin(third, NULL, "/v1/presence?account=ada"), "online")));
    admin(third, "{'account': 'nobody'}", "/v1/unban");
    assert_int_equal(admin_status, 404);
    for (int sent = 0; admin(third, "{'text': 'more'}", "/v1/announce"), admin_status != 429; sent++) {
        REQUIRE(sent < 200);
    }
    admin(third, "{'account': 'ada'}", "/v1/unban");
    FLEET_AWAIT(json_array_size(json_object_get(admin(first, NULL, "/v1/bans"), "bans")) == 0 &&
                json_array_size(json_object_get(admin(second, NULL, "/v1/bans"), "bans")) == 0);
    arrive(third, "ada", "{}");
}

TEST(any_server_takes_a_command_for_any_room_or_person) {
    part();
    admin(first, "{'account': 'ben', 'items': {'coin': 9007199254740991}, 'key': 'a'}", "/v1/grant");
    assert_int_equal(admin_status, 200);
    admin(first, "{'from': 'ben', 'to': 'ada', 'items': {'coin': 2}, 'key': 'b'}", "/v1/give");
    FLEET_AWAIT(coins_of(ada) == 2 && coins_of(ben) == 9007199254740989);
    admin(first, "{'account': 'absent', 'items': {'coin': 1}, 'key': 'c'}", "/v1/grant");
    admin(second, "{'account': 'absent'}", "/v1/read");
    assert_contains(output, "\"coin\":1");
    admin(first, "{'name': 'lamp', 'position': [1, 0, 1]}", "/v1/prop?room=%016llx",
          (unsigned long long)ben->info.room);
    FLEET_AWAIT(ben->counts[PLAZA_EVENT_PROP_ADDED] == 2);
    assert_int_equal(ada->counts[PLAZA_EVENT_PROP_ADDED], 1);

    static const struct {
        const char *path, *body, *why;
        int status;
    } refused[] = {{"prop", "{'name': 'lamp'}", "needs ?room=", 400},
                   {"prop?room=0", "{'name': 'lamp'}", "no such room", 404},
                   {"notify", "{'account': 'absent', 'name': 'x'}", "in no room", 404},
                   {"spend", "{'account': 'ben', 'items': {'gem': 1}, 'key': 'd'}", "not enough", 409},
                   {"teleport", "{'account': 'ben'}", "needs either", 400}};
    for (size_t i = 0; i < PLAZA_COUNT(refused); i++) {
        admin(first, refused[i].body, "/v1/%s", refused[i].path);
        assert_contains(output, refused[i].why);
        assert_int_equal(admin_status, refused[i].status);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FLEET_TEST(friends_see_each_other_online_and_write_to_each_other_across_servers),
        FLEET_TEST(a_friend_whose_server_has_died_is_no_longer_online),
        FLEET_TEST(announcements_kicks_and_bans_reach_every_server_and_later_ones),
        FLEET_TEST(any_server_takes_a_command_for_any_room_or_person),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
