/* Performers, parties and the park's clock. */
#include "tests/support/game.h"

static bool performs(const actor *viewer, const actor *other) {
    return actor_can_see(viewer, other) && (actor_sees(viewer, other).flags & PLAZA_AVATAR_PERFORMER);
}

TEST(a_performer_is_seen_at_any_distance_and_in_any_crowd_until_the_rules_end_it) {
    game_open(NULL);
    actor *viewer = game_join("Viewer", -100, 0), *star = game_join("Star", 100, 0);
    stage_server()->fleet.wanted_rates.max_visible = 2;
    plaza_rooms_apply_rates(&stage_server()->fleet);
    for (int i = 1; i <= 4; i++) game_join("Fan", -100, (float)i);
    assert_false(actor_can_see(viewer, star));

    assert_ok(command("feature", "{'account': '%s'}", star->account));
    actor_follow(star, circling);
    stage_run(3);
    viewing seen = stage_watch(viewer, star, 8);
    assert_true(seen.drawn == seen.frames && performs(viewer, star));
    assert_between(seen.worst_error, 0, 0.02);
    assert_string_equal(plaza_client_avatar_name(viewer->client, star->id), "Star");
    assert_int_equal(plaza_client_get_avatars(star->client, NULL, 0, 0), 0);

    assert_ok(command("feature", "{'account': '%s', 'off': true}", star->account));
    stage_run(3);
    assert_false(actor_can_see(viewer, star));
}

TEST(everyone_draws_a_performer_at_the_same_moment_of_the_parks_clock) {
    stage *scene = game_open(NULL);
    scene->links[1].latency_us = 90000;
    actor *near = game_join("Near", 0, 0), *far = game_join("Far", -100, 0), *star = game_join("Star", 2, 0);
    assert_ok(command("feature", "{'account': '%s'}", star->account));
    actor_follow(star, circling);
    stage_run(8);
    assert_near(stage_watch(near, star, 2).mean_delay_ms, actor_info(near).stage_delay_ms, 2);
    assert_near(stage_watch(far, star, 2).mean_delay_ms, actor_info(near).stage_delay_ms, 2);
}

static void assert_clocks_agree(const actor *self) {
    stage_frame(self);
    int64_t client_us = actor_info(self).park_time_us, before_us = plaza_network_now_us();
    assert_ok(command("clock", "{}"));
    assert_int_equal(plaza_network_now_us(), before_us);
    assert_near((double)strtoll(strchr(command_result, ':') + 1, NULL, 10), (double)client_us / 1000, 4);
    assert_near((double)client_us / 1e6, (double)plaza_virtual_server_unix_s() + 0.5, 0.51);
}

TEST(clients_and_rules_share_a_clock_to_milliseconds) {
    stage *scene = game_open(NULL);
    scene->links[1].latency_us = 150000;
    actor *ada = game_join("Ada", 0, 0), *ben = game_join("Ben", 0, 0);
    stage_run(10);
    assert_clocks_agree(ada);
    assert_clocks_agree(ben);
}

TEST(performers_may_be_named_before_they_come_and_outlast_a_restart) {
    game_open(NULL);
    actor *viewer = game_join("Viewer", -100, 0);
    assert_ok(command("feature", "{'npc': 'Host'}"));
    assert_ok(command("npc", "{'name': 'Host', 'route': [[100, 0, 0]]}"));
    for (int restarts = 0; restarts < 2; restarts++) {
        stage_run(6);
        if (actor_info(viewer).state == PLAZA_CLIENT_READY) actor_enter(viewer, &(plaza_vec3){-100, 0, 0});
        stage_run(2);
        plaza_avatar host;
        assert_int_equal(plaza_client_get_avatars(viewer->client, &host, 1, sizeof host), 1);
        assert_int_equal(host.flags, PLAZA_AVATAR_NPC | PLAZA_AVATAR_PERFORMER);
        stage_restart_server();
    }
}

TEST(a_party_sees_each_other_anywhere_and_nobody_else_does) {
    game_open(NULL);
    actor *ada = game_join("Ada", -100, 0), *ben = game_join("Ben", 100, 0), *cy = game_join("Cy", 0, 100);
    actor *stranger = game_join("Stranger", 0, -100);
    assert_ok(command("party", "{'account': '%s', 'members': ['%s', '%s']}", ada->account, ben->account, cy->account));
    stage_run(2);
    assert_true(actor_can_see(ada, ben) && actor_can_see(ben, cy) && actor_can_see(cy, ada) && !performs(ada, ben));
    assert_false(actor_can_see(stranger, ada) || actor_can_see(ada, stranger));

    assert_ok(command("party", "{'account': '%s'}", ada->account));
    stage_run(3);
    assert_true(actor_can_see(ben, cy) && !actor_can_see(ada, ben) && !actor_can_see(cy, ada));

    plaza_client_disconnect(ben->client);
    stage_run(5);
    actor *heir = game_join("Heir", 100, 0); /* Of Ben's seat and slot. */
    stage_run(2);
    assert_false(actor_can_see(cy, heir) || actor_can_see(heir, cy));
}

TEST(mistakes_are_refused_with_their_cause) {
    game_open(NULL);
    actor *ada = game_join("Ada", 0, 0);
    assert_status(command("feature", "{}"), PLAZA_ERR_CONFIG);
    assert_contains(game_error.message, "needs one of");
    assert_status(command("party", "{'account': '%s', 'members': ['nobody']}", ada->account), PLAZA_ERR_STALE_ID);
    assert_contains(game_error.message, "nobody");
    assert_int_not_equal(command("party", "{'account': 'a', 'members': ['b', 'c', 'd', 'e', 'f', 'g', 'h', 'i']}"),
                         PLAZA_OK);
    assert_contains(game_error.message, "7");
    for (int i = 0; i < PLAZA_MAX_PERFORMERS; i++) assert_ok(command("feature", "{'account': 'star%d'}", i));
    assert_ok(command("feature", "{'account': 'star0'}"));
    assert_status(command("feature", "{'account': 'one more'}"), PLAZA_ERR_LIMIT);
}

TEST(an_npc_that_is_removed_gives_up_its_place_among_the_performers) {
    game_open(NULL);
    for (int i = 0; i <= PLAZA_MAX_PERFORMERS; i++) {
        assert_ok(command("npc", "{'name': 'Act %d', 'route': [[0, 0, 0]]}", i));
        assert_ok(command("feature", "{'npc': 'Act %d'}", i));
        assert_ok(command("remove", "{'npc': 'Act %d'}", i));
    }
}

TEST(a_reload_hears_that_a_member_of_its_party_is_absent) {
    game_open("");
    char rules[256];
    snprintf(rules, sizeof rules,
             "function on.start() assert(plaza.party { account = '%s', members = { 'ghost' } }) end",
             game_join("Ada", 0, 0)->account);
    assert_int_not_equal(reload_rules(rules), PLAZA_OK);
    assert_contains(game_error.message, "ghost");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_performer_is_seen_at_any_distance_and_in_any_crowd_until_the_rules_end_it),
        STAGE_TEST(everyone_draws_a_performer_at_the_same_moment_of_the_parks_clock),
        STAGE_TEST(clients_and_rules_share_a_clock_to_milliseconds),
        STAGE_TEST(performers_may_be_named_before_they_come_and_outlast_a_restart),
        STAGE_TEST(a_party_sees_each_other_anywhere_and_nobody_else_does),
        STAGE_TEST(mistakes_are_refused_with_their_cause),
        STAGE_TEST(an_npc_that_is_removed_gives_up_its_place_among_the_performers),
        STAGE_TEST(a_reload_hears_that_a_member_of_its_party_is_absent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
