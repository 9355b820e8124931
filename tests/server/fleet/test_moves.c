/* Servers that stop, die or stall, and a Redis that does. */
#include <plaza/play.h>

#include "tests/server/fleet/fixture.h"

static void walk_to(const visitor *self, float x) {
    assert_ok(plaza_client_set_input(self->client, &(plaza_input){.velocity.x = 5}, sizeof(plaza_input), NULL));
    FLEET_AWAIT(position_of(self).x >= x);
    assert_ok(plaza_client_set_input(self->client, &(plaza_input){0}, sizeof(plaza_input), NULL));
    fleet_run(0.5);
}

static void await_move(const visitor *self, uint32_t count, plaza_vec3 place) {
    FLEET_AWAIT(self->counts[PLAZA_EVENT_RESTARTED] == count && self->settled);
    assert_int_equal(self->last[PLAZA_EVENT_RESTARTED].reason, PLAZA_RESTART_MOVED);
    assert_at(position_of(self), place, 0.02);
    assert_int_equal(self->counts[PLAZA_EVENT_PLACED], 0);
}

TEST(a_drained_room_takes_its_people_props_timers_and_state_along) {
    const member *old = SERVER("--max-clients=2");
    visitor *ada = arrive(old, "ada", "{}");
    const uint64_t room = ada->info.room;
    set_mood(ada, "calm");
    assert_ok(ask_rules(ada, "coin"));
    walk_to(ada, 4);
    const member *new = SERVER("--max-clients=2");
    assert_ok(ask_rules(ada, "open"));
    const plaza_vec3 place = position_of(ada);
    plaza_child_signal(old->child, SIGTERM);
    await_move(ada, 1, place);
    FLEET_AWAIT(!plaza_child_is_running(old->child) && ada->counts[PLAZA_EVENT_PROP_ADDED] == 2);
    REQUIRE(old->child->exit_code == 0 && ada->info.room == room && home_of(new, ada) == new &&coins_of(ada) == 1);
    assert_string_equal(attribute_of(ada, ada->info.avatar, "mood").text, "calm");
    REQUIRE(attribute_of(ada, ada->last[PLAZA_EVENT_PROP_ADDED].subject, "open").integer);
    admin(new, "{'npc': 'Guide'}", "/v1/get?room=%016llx", (unsigned long long)room);
    assert_int_equal(admin_status, 200);
    plaza_venue_state lawn = {0};
    FLEET_AWAIT(plaza_client_get_venue_state(ada->client, 0, &lawn, sizeof lawn) && lawn.occupancy == 1 &&
                lawn.capacity == 77);
    while (assert_ok(ask_rules(ada, "diary")), !strstr(ada->texts[PLAZA_EVENT_REPLY], "ring")) fleet_run(0.25);
    assert_contains(ada->texts[PLAZA_EVENT_REPLY], "join in out depart again ");
    assert_contains(ada->texts[PLAZA_EVENT_REPLY], "arrive in ");

    plaza_child_signal(new->child, SIGTERM);
    assert_sent_away(ada, PLAZA_ERR_SERVER_STOPPED, "shutting down");
}

static plaza_stance own_stance(const visitor *self) {
    plaza_stance stance = {0};
    plaza_client_get_stance(self->client, self->info.avatar, &stance, sizeof stance);
    return stance;
}

TEST(a_drained_room_takes_its_bodies_seats_gates_and_grants_along) {
    static const char *const commands[][2] = {
        {"solid", "{'name': 'door', 'center': [0, 2, 9], 'size': [2, 4, 0.2], 'key': 'gold'}"},
        {"body", "{'name': 'kart', 'shape': 'kart', 'center': [6, 0, 6]}"},
        {"body", "{'name': 'ball', 'shape': 'sphere', 'radius': 0.2, 'center': [3, 0.2, 0]}"},
        {"seat", "{'account': 'ada', 'body': 'kart', 'seat': 2}"},
        {"hand", "{'account': 'ben', 'body': 'ball'}"},
        {"movement", "{'account': 'ben', 'keys': ['gold'], 'scale': 0.5}"}};
    const member *old = SERVER("--max-clients=2");
    const visitor *ada = arrive(old, "ada", "{}"), *ben = arrive(old, "ben", "{}");
    FLEET_AWAIT(ada->counts[PLAZA_EVENT_AVATAR_ENTERED] && ben->counts[PLAZA_EVENT_AVATAR_ENTERED]);
    for (size_t i = 0; i < PLAZA_COUNT(commands); i++) {
        admin(old, commands[i][1], "/v1/%s?room=%016llx", commands[i][0], (unsigned long long)ada->info.room);
        assert_int_equal(admin_status, 200);
    }
    SERVER("--max-clients=2");
    FLEET_AWAIT(own_stance(ada).seat_of && own_stance(ben).held && metric(old, "plaza_fleet_servers") == 2);
    plaza_child_signal(old->child, SIGTERM);
    FLEET_AWAIT(ada->counts[PLAZA_EVENT_RESTARTED] && ben->counts[PLAZA_EVENT_RESTARTED] && own_stance(ada).seat_of &&
                own_stance(ben).held);
    plaza_movement movement;
    plaza_client_get_movement(ben->client, &movement, sizeof movement);
    REQUIRE(movement.keys == 1U << 1 && movement.scale == 0.5F && own_stance(ada).seat == 1);
    FLEET_AWAIT(vec3_distance(position_of(ada), vec3(6, 0.4F, 5.4F)) < 0.1F);
    assert_int_equal(plaza_client_get_bodies(ben->client, NULL, 0, sizeof(plaza_shown_body)), 2);
}

TEST(people_whose_room_fits_nowhere_are_seated_one_by_one) {
    const member *old = SERVER("--max-clients=3", "--drain-s=4");
    const visitor *ada = arrive(old, "ada", "{}"), *ben = arrive(old, "ben", "{}");
    const member *small = SERVER("--max-clients=1");
    FLEET_AWAIT(metric(old, "plaza_fleet_servers") == 2);
    plaza_child_signal(old->child, SIGTERM);
    FLEET_AWAIT(ada->counts[PLAZA_EVENT_ACCOUNT_READY] + ben->counts[PLAZA_EVENT_ACCOUNT_READY] == 3 &&
                ada->info.queue_position + ben->info.queue_position == 1);
    assert_int_equal(people_in(fleet_view(small)), 1);
}

TEST(a_server_that_has_stalled_loses_its_people_and_its_right_to_write_and_comes_back_empty) {
    const member *stalled = SERVER("--max-clients=2");
    visitor *ada = arrive(stalled, "ada", "{}");
    const member *other = SERVER("--max-clients=2");
    walk_to(ada, 8); /* Meanwhile she hears of the other. */
    const plaza_vec3 place = position_of(ada);
    plaza_child_signal(stalled->child, SIGSTOP);
    await_move(ada, 1, place);
    REQUIRE(home_of(other, ada) == other);
    assert_string_equal(test_redis_ask(&redis, "EXISTS plaza:fleet/dead/%s", stalled->id), "1");
    plaza_child_signal(stalled->child, SIGCONT);
    FLEET_AWAIT(json_object_size(json_object_get(fleet_view(other), "servers")) == 2);
    assert_ok(ask_rules(ada, "coin"));
    REQUIRE(metric(stalled, "plaza_clients") == 0 && people_in(fleet_view(stalled)) == 1 &&
            ada->counts[PLAZA_EVENT_RESTARTED] == 1);
}

TEST(one_who_walks_while_a_dead_servers_lease_runs_out_goes_on_from_there) {
    const member *dead = SERVER("--max-clients=2");
    visitor *ada = arrive(dead, "ada", "{}");
    SERVER("--max-clients=2");
    walk_to(ada, 8);
    assert_ok(plaza_client_set_input(ada->client, &(plaza_input){.velocity.z = 2}, sizeof(plaza_input), NULL));
    plaza_child_signal(dead->child, SIGKILL);
    plaza_vec3 reached = position_of(ada);
    FLEET_AWAIT(ada->counts[PLAZA_EVENT_RESTARTED] || (reached = position_of(ada), false));
    assert_between(vec3_distance(position_of(ada), reached), 0, 3);
    FLEET_AWAIT(ada->settled);
    assert_ok(plaza_client_enter(ada->client, NULL, NULL)); /* As a host does that was slow to build its scene. */
}

TEST(one_who_waits_outlasts_a_slow_redis_and_the_death_of_its_server) {
    const member *full = SERVER("--max-clients=1");
    const visitor *ada = arrive(full, "ada", "{}");
    const member *entry_server = MEMBER(redis.url, "--park=" PLAZA_SOURCE_DIR "/tests/server/fleet/parks/cave.json");
    test_redis_pause(&redis);
    const visitor *ben = visitor_connect(entry_server, "ben", "{}");
    fleet_run(6); /* Clients that hear nothing dial again after 4 to 8 s. */
    test_redis_resume(&redis);
    FLEET_AWAIT(ben->info.queue_position == 1 || ben->counts[PLAZA_EVENT_TICKET_NEEDED]);
    plaza_child_signal(entry_server->child, SIGKILL);
    plaza_client_disconnect(ada->client);
    FLEET_AWAIT(ben->settled || ben->counts[PLAZA_EVENT_DISCONNECTED]);
    REQUIRE(ben->settled);
}

TEST(a_stream_that_is_down_keeps_no_room_from_closing_and_gets_its_events_later) {
    static test_redis stream;
    test_redis_start(&stream, NULL);
    const member *server = SERVER("--events", stream.url);
    test_redis_kill(&stream);
    const visitor *ada = arrive(server, "ada", "{}");
    plaza_client_disconnect(ada->client);
    FLEET_AWAIT((fleet_run(0.2), metric(server, "plaza_fleet_rooms") == 0));
    test_redis_restart(&stream);
    FLEET_AWAIT(strstr(test_redis_ask(&stream, "XRANGE plaza:events - +"), "\"leave\""));
    test_redis_stop(&stream);
}

TEST(rooms_carry_on_without_redis_and_fill_an_empty_one_again) {
    const member *server = SERVER("--max-clients=4");
    visitor *ada = arrive(server, "ada", "{}");
    test_redis_kill(&redis);
    assert_status(ask_rules(ada, "coin"), PLAZA_ERR_STORE);
    assert_ok(ask_rules(ada, "diary"));
    const visitor *ben = visitor_connect(server, "ben", "{}");
    FLEET_AWAIT(metric(server, "plaza_fleet_waiting") == 1 && metric(server, "plaza_fleet_up") == 0);
    fleet_view(server);
    assert_int_equal(admin_status, 503);
    test_redis_restart(&redis);
    FLEET_AWAIT(ben->settled);
    assert_ok(ask_rules(ada, "coin"));

    test_redis_ask(&redis, "FLUSHALL");
    FLEET_AWAIT(people_in(fleet_view(server)) == 2);
    REQUIRE(arrive(server, "cyd", "{}")->info.room == ada->info.room && ada->counts[PLAZA_EVENT_RESTARTED] == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FLEET_TEST(a_drained_room_takes_its_people_props_timers_and_state_along),
        FLEET_TEST(a_drained_room_takes_its_bodies_seats_gates_and_grants_along),
        FLEET_TEST(people_whose_room_fits_nowhere_are_seated_one_by_one),
        FLEET_TEST(a_server_that_has_stalled_loses_its_people_and_its_right_to_write_and_comes_back_empty),
        FLEET_TEST(one_who_walks_while_a_dead_servers_lease_runs_out_goes_on_from_there),
        FLEET_TEST(one_who_waits_outlasts_a_slow_redis_and_the_death_of_its_server),
        FLEET_TEST(a_stream_that_is_down_keeps_no_room_from_closing_and_gets_its_events_later),
        FLEET_TEST(rooms_carry_on_without_redis_and_fill_an_empty_one_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
