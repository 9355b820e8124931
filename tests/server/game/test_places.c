/* Props, NPCs, venues, and what is in reach. */
#include "tests/support/game.h"

static const char rules[] = "plaza.define { attributes = { open = 'flag' }, interactions = { poke = {} } }";

static uint64_t poke(const actor *self, plaza_id target) {
    return ASK(self, interact, target, "poke", NO_FIELDS);
}

TEST(a_latecomer_gets_every_prop_as_it_is_now) {
    game_open(rules);
    actor *ada = game_join("Ada", 0, 0);
    for (int i = 0; i < PLAZA_MAX_PROPS; i++) {
        assert_ok(command("prop", "{'name': 'p%d', 'position': [%d, 0, -50]}", i, i % 100));
    }
    assert_status(command("prop", "{'name': 'more', 'position': [0, 0, 0]}"), PLAZA_ERR_LIMIT);
    stage_run(25);
    plaza_id former = prop_named(ada, "p5").id;
    assert_ok(command("remove", "{'prop': 'p5'}"));
    assert_ok(command("remove", "{'prop': 'p6'}"));
    assert_ok(command("prop", "{'name': 'chest', 'model': 'props/chest', 'position': [1, 0, 0]}"));
    assert_ok(command("prop", "{'name': 'p7', 'yaw': 1, 'attributes': {'open': true}}"));
    actor *ben = game_join("Ben", 5, 0);
    ben->link->loss = 0.1;
    stage_run(60);
    for (const actor *viewer = ada; viewer; viewer = viewer == ada ? ben : NULL) {
        assert_int_equal(plaza_client_get_props(viewer->client, NULL, 0, sizeof(plaza_prop)), PLAZA_MAX_PROPS - 1);
        assert_string_equal(prop_named(viewer, "chest").model, "props/chest");
        REQUIRE(prop_named(viewer, "p7").yaw == 1 && attribute_of(viewer, prop_named(viewer, "p7").id, "open").integer);
    }
    assert_int_equal(count_events(ada, PLAZA_EVENT_PROP_REMOVED), 2);
    assert_int_equal(count_events(ada, PLAZA_EVENT_PROP_CHANGED), 1);
    assert_int_equal(count_events(ben, PLAZA_EVENT_PROP_ADDED), PLAZA_MAX_PROPS - 1);
    assert_reply(ada, poke(ada, former), PLAZA_ERR_STALE_ID, "not here"); /* The chest has its place now. */
}

enum { GROUP = 16 };

/* Props in a row away from the viewer, in an order that has nothing to do with their distance. */
static int place_in_row(int prop, int count) {
    return prop * 37 % count;
}

/* For 40 s, every prop's yaw tells the second in which it last changed. Gives the mean lag of the nearest and of the
 * farthest props over the second half, and returns the worst lag of any. */
static int watch_busy_props(const actor *viewer, int count, int bursts_per_s, double *near_lag, double *far_lag) {
    static plaza_prop props[PLAZA_MAX_PROPS];
    enum { SECONDS = 40 };
    int worst = 0;
    *near_lag = *far_lag = 0;
    for (int second = 1; second <= SECONDS; second++) {
        for (int i = 0; i < count; i++) {
            assert_ok(command("prop", "{'name': 'p%d', 'position': [0, 0, %g], 'yaw': %g, 'reach': 0}", i,
                              -0.125 * place_in_row(i, count), second / 8.0));
            if ((i + 1) % (count / bursts_per_s) == 0) stage_run(1.0 / bursts_per_s);
        }
        if (second <= SECONDS / 2) continue;
        assert_int_equal(plaza_client_get_props(viewer->client, props, PLAZA_MAX_PROPS, sizeof *props), count);
        for (int i = 0; i < count; i++) {
            int lag = second - (int)(props[i].yaw * 8), place = (int)(props[i].position.z * -8);
            worst = PLAZA_MAX(worst, lag);
            if (place < GROUP) *near_lag += lag / (GROUP * SECONDS / 2.0);
            if (place >= count - GROUP) *far_lag += lag / (GROUP * SECONDS / 2.0);
        }
    }
    return worst;
}

TEST(props_that_change_faster_than_snapshots_can_tell_lag_alike_and_the_nearest_least) {
    /* The budget carries over 100 of these updates a second, and at least half of that goes to all props in turn. */
    const struct {
        int count, bursts_per_s, worst_lag;
    } cases[] = {{256, 1, 5}, {256, 8, 5}, {PLAZA_MAX_PROPS, 1, 20}, {PLAZA_MAX_PROPS, 8, 20}};
    for (size_t i = 0; i < PLAZA_COUNT(cases); i++) {
        stage_close(NULL);
        game_open(NULL);
        double near_lag, far_lag;
        int worst =
            watch_busy_props(game_join("Ada", 0, 0), cases[i].count, cases[i].bursts_per_s, &near_lag, &far_lag);
        assert_between(worst, 0, cases[i].worst_lag);
        assert_between(near_lag, 0, PLAZA_MIN(far_lag / 2, 0.5));
    }
}

TEST(busy_props_keep_nothing_else_from_a_viewer_on_a_lossy_link_and_all_settle) {
    static plaza_prop props[PLAZA_MAX_PROPS];
    game_open(rules);
    actor *ada = game_join("Ada", 0, 0);
    *ada->link = (plaza_link){.latency_us = 150000, .loss = 0.1};
    for (int round = 1; round <= 80; round++) {
        for (int i = 0; i < 256; i++) {
            assert_ok(
                command("prop", "{'name': 'p%d', 'position': [0, 0, -1], 'yaw': %g, 'reach': 0}", i, round / 16.0));
        }
        assert_ok(command("venue", "{'name': 'Hall', 'capacity': %d}", round));
        assert_ok(command("set", "{'park': true, 'attributes': {'open': true}}"));
        stage_run(0.5);
    }
    plaza_venue_state hall = {0};
    REQUIRE(plaza_client_get_venue_state(ada->client, 0, &hall, sizeof hall));
    assert_between(hall.capacity, 40, 80);
    REQUIRE(attribute_of(ada, PLAZA_PARK_ID, "open").integer);
    stage_run(40);
    assert_int_equal(plaza_client_get_props(ada->client, props, PLAZA_MAX_PROPS, sizeof *props), 256);
    for (int i = 0; i < 256; i++) REQUIRE(props[i].yaw == 5);
}

TEST(reach_begins_and_ends_once_and_lists_the_nearest_first) {
    game_open(rules);
    assert_ok(command("prop", "{'name': 'chest', 'position': [0, 0, -5], 'reach': 1.5}"));
    assert_ok(command("prop", "{'name': 'statue', 'position': [0, 0, -4], 'reach': 0}"));
    actor *ada = game_join("Ada", 0, 0), *ben = game_join("Ben", 2, -4);
    stage_run(2);
    assert_int_equal(count_events(ada, PLAZA_EVENT_REACH_ENTERED), 0);
    assert_reply(ada, poke(ada, ben->id), PLAZA_ERR_OUT_OF_REACH, "out of reach");
    actor_walk(ada, vec3(0, 0, -2));
    stage_run(2);
    plaza_id ids[2] = {0};
    assert_int_equal(plaza_client_get_reachable(ada->client, ids, 1), 2);
    REQUIRE(ids[0] == prop_named(ada, "chest").id && ids[1] == 0);
    assert_reply(ada, poke(ada, ids[0]), PLAZA_OK, "");
    assert_reply(ada, poke(ada, prop_named(ada, "statue").id), PLAZA_ERR_OUT_OF_REACH, "");
    stage_run(3);
    assert_int_equal(count_events(ada, PLAZA_EVENT_REACH_ENTERED), 2);
    assert_int_equal(count_events(ada, PLAZA_EVENT_REACH_LEFT), 2);
}

TEST(nobody_reaches_through_a_wall) {
    game_open(rules);
    actor *ada = game_join("Ada", 19.3F, 0), *ben = game_join("Ben", 20.7F, 0);
    stage_run(2);
    assert_int_equal(plaza_client_get_reachable(ada->client, NULL, 0), 0);
    assert_reply(ada, poke(ada, ben->id), PLAZA_ERR_OUT_OF_REACH, "");
}

TEST(what_a_viewer_sees_in_reach_the_server_allows_though_the_runner_is_long_gone) {
    game_open(rules);
    actor *ada = game_join("Ada", 0, 0), *ben = game_join("Ben", -30, 1);
    *ada->link = (plaza_link){.latency_us = 150000};
    stage_run(5);
    actor_walk(ben, vec3(7, 0, 0));
    while (count_events(ada, PLAZA_EVENT_REACH_ENTERED) == 0) stage_frame(ada);
    while (actor_sees(ada, ben).pose.position.x < 2) stage_frame(ada);
    assert_between(actor_position(ben).x, 7, 20);
    assert_reply(ada, poke(ada, ben->id), PLAZA_OK, "");
    stage_run(1);
    assert_reply(ada, poke(ada, ben->id), PLAZA_ERR_OUT_OF_REACH, "");
}

TEST(a_guide_walks_its_route_and_stops_to_be_spoken_to) {
    game_open(rules);
    assert_status(command("npc", "{'name': 'Guide', 'route': [[15, 0, 0], [25, 0, 0]]}"), PLAZA_ERR_CONFIG);
    assert_contains(game_error.message, "route[0]: a solid is in the way");
    assert_ok(command(
        "npc", "{'name': 'Guide', 'route': [[-10, 0, 1], [10, 0, 1]], 'speed': 2, 'attributes': {'outfit.0': 'cap'}}"));
    actor *ada = game_join("Ada", 0, 0);
    while (count_events(ada, PLAZA_EVENT_REACH_ENTERED) == 0) stage_frame(ada);
    plaza_avatar guide;
    assert_int_equal(plaza_client_get_avatars(ada->client, &guide, 1, sizeof guide), 1);
    assert_at(guide.velocity, vec3(2, 0, 0), 0.1);
    REQUIRE(guide.flags & PLAZA_AVATAR_NPC);
    assert_string_equal(plaza_client_avatar_outfit(ada->client, guide.id, 0), "cap");
    assert_reply(ada, poke(ada, guide.id), PLAZA_OK, "");
    assert_ok(command("act", "{'npc': 'Guide', 'name': 'talk', 'seconds': 3, 'still': true}"));
    stage_run(2);
    plaza_client_get_avatars(ada->client, &guide, 1, sizeof guide);
    REQUIRE(vec3_length(guide.velocity) == 0);
    stage_run(10);
    plaza_client_get_avatars(ada->client, &guide, 1, sizeof guide);
    assert_at(guide.velocity, vec3(-2, 0, 0), 0.1);
    assert_ok(command("remove", "{'npc': 'Guide'}"));
    stage_run(3);
    REQUIRE(count_events(ada, PLAZA_EVENT_AVATAR_LEFT) == 1 && count_events(ada, PLAZA_EVENT_AVATAR_JUMPED) == 0);
}

TEST(a_full_venue_turns_walkers_and_travellers_away) {
    game_open("function on.enter(e) plaza.notify { account = e.account, name = e.venue } end");
    assert_ok(command("venue", "{'name': 'Hall', 'capacity': 1, 'teleport': true}"));
    actor *ada = game_join("Ada", 0, 20), *ben = game_join("Ben", 0, 14);
    actor_walk(ben, vec3(0, 0, 3));
    stage_run(5);
    plaza_venue_state hall = {0};
    REQUIRE(plaza_client_get_venue_state(ben->client, 0, &hall, sizeof hall));
    REQUIRE(hall.occupancy == 1 && hall.capacity == 1 && hall.teleport);
    assert_int_equal(last_event(ben, PLAZA_EVENT_PLACED).reason, PLAZA_PLACED_VENUE_FULL);
    assert_between(actor_position(ben).z, 16, 17.5);
    assert_reply(ben, ASK(ben, travel, 0), PLAZA_ERR_LIMIT, "\"Hall\" is full");
    assert_int_equal(count_events(ben, PLAZA_EVENT_NOTICE), 0);
    plaza_client_disconnect(ada->client);
    stage_run(1);
    assert_string_equal(last_received(ben, PLAZA_EVENT_NOTICE)->name, "Hall");
    stage_run(5);
    REQUIRE(plaza_client_get_venue_state(ben->client, 0, &hall, sizeof hall) && hall.occupancy == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_latecomer_gets_every_prop_as_it_is_now),
        STAGE_TEST(props_that_change_faster_than_snapshots_can_tell_lag_alike_and_the_nearest_least),
        STAGE_TEST(busy_props_keep_nothing_else_from_a_viewer_on_a_lossy_link_and_all_settle),
        STAGE_TEST(reach_begins_and_ends_once_and_lists_the_nearest_first),
        STAGE_TEST(nobody_reaches_through_a_wall),
        STAGE_TEST(what_a_viewer_sees_in_reach_the_server_allows_though_the_runner_is_long_gone),
        STAGE_TEST(a_guide_walks_its_route_and_stops_to_be_spoken_to),
        STAGE_TEST(a_full_venue_turns_walkers_and_travellers_away),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
