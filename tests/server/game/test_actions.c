#include "tests/support/game.h"

static uint64_t act(const actor *self, plaza_action action) {
    return ASK(self, act, &action, sizeof action);
}

static double seconds_now(void) {
    return (double)plaza_network_now_us() * 1e-6;
}

/* How long ago the moment was that the viewer shows. */
static double delay_of(const actor *viewer, const actor *other) {
    return seconds_now() - (seconds_shown(viewer, other) + (double)other->script_us * 1e-6);
}

TEST(someone_who_arrives_in_the_middle_of_a_dance_sees_it_at_the_right_phase) {
    game_open(NULL);
    actor *ada = game_join("Ada", 0, 0);
    double began_s = seconds_now();
    act(ada, (plaza_action){.name = "dance"});
    stage_run(100);
    actor *ben = game_join("Ben", 5, 0);
    stage_run(3);
    stage_frame(ben);
    assert_string_equal(action_of(ben, ada->id).name, "dance");
    assert_near(action_of(ben, ada->id).played_s, seconds_now() - began_s - delay_of(ben, ada), 0.01);
    assert_int_equal(count_events(ben, PLAZA_EVENT_ACTION_STARTED), 1);
}

TEST(an_action_is_seen_from_its_start_where_the_avatar_was_then) {
    game_open(NULL);
    actor *ada = game_join("Ada", -30, 0), *ben = game_join("Ben", -25, 0);
    actor_follow(ada, circling);
    for (int i = 0; i < 10; i++) {
        stage_run(2.13);
        stage_frame(ada);
        plaza_vec3 place = actor_position(ada);
        act(ada, (plaza_action){.name = "wave", .duration_ms = 300});
        while (!*action_of(ben, ada->id).name) stage_frame(ben);
        assert_between(action_of(ben, ada->id).played_s, 0, 0.02);
        assert_at(actor_sees(ben, ada).pose.position, place, 0.15);
    }
    stage_run(1);
    assert_int_equal(count_events(ben, PLAZA_EVENT_ACTION_ENDED), 10);
    assert_int_equal(last_event(ben, PLAZA_EVENT_ACTION_ENDED).reason, PLAZA_ACTION_FINISHED);
}

TEST(a_greeting_turns_first_and_then_plays_and_turns_back) {
    game_open(NULL);
    actor *ada = game_join("Ada", 0, 0), *ben = game_join("Ben", 2, 0);
    stage_run(2);
    assert_ok(command(
        "act",
        "{'account': 'account-0', 'name': 'bow', 'target': {'account': 'account-1'}, 'face': true, 'seconds': 1}"));
    float yaw = 0;
    while (!*action_of(ben, ada->id).name || action_of(ben, ada->id).played_s < 0) {
        stage_frame(ben);
        assert_between(actor_sees(ben, ada).pose.yaw - yaw, 0, 0.11);
        yaw = actor_sees(ben, ada).pose.yaw;
    }
    assert_near(yaw, M_PI / 2, 0.02);
    plaza_pose own;
    plaza_client_get_pose(ada->client, &own);
    assert_near(own.yaw, M_PI / 2, 0.02);
    assert_int_equal(action_of(ben, ada->id).target, ben->id);
    stage_run(2);
    assert_near(actor_sees(ben, ada).pose.yaw, 0, 0.01);
}

TEST(priorities_interrupt_and_queue_alike_for_the_actor_and_for_viewers) {
    game_open(NULL);
    actor *ada = game_join("Ada", 0, 0), *ben = game_join("Ben", 2, 0);
    stage_run(2);
    act(ada, (plaza_action){.name = "dance"});
    stage_frame(ada);
    assert_string_equal(action_of(ada, ada->id).name, "dance");
    stage_run(1);
    act(ada, (plaza_action){.name = "bow", .duration_ms = 2000, .priority = 5});
    act(ada, (plaza_action){.name = "wave", .duration_ms = 2000});
    for (const char *name = "bow"; name; name = *name == 'b' ? "wave" : NULL) {
        stage_run(*name == 'b' ? 1.5 : 2);
        assert_string_equal(action_of(ada, ada->id).name, name);
        assert_string_equal(action_of(ben, ada->id).name, name);
        assert_int_equal(last_event(ben, PLAZA_EVENT_ACTION_ENDED).reason,
                         *name == 'b' ? PLAZA_ACTION_INTERRUPTED : PLAZA_ACTION_FINISHED);
    }
    assert_int_equal(count_events(ada, PLAZA_EVENT_ACTION_STARTED), 3);
}

TEST(walking_away_interrupts_a_still_action) {
    game_open(NULL);
    actor *ada = game_join("Ada", 0, 0), *ben = game_join("Ben", 2, 0);
    act(ada, (plaza_action){.name = "sit", .flags = PLAZA_ACTION_STILL});
    stage_run(5);
    assert_string_equal(action_of(ben, ada->id).name, "sit");
    actor_walk(ada, vec3(0, 0, -2));
    while (*action_of(ben, ada->id).name && actor_position(ada).z > -10) stage_frame(ben);
    assert_between(actor_sees(ben, ada).pose.position.z, -1, 0);
    assert_string_equal(action_of(ada, ada->id).name, "");
}

TEST(an_action_that_the_server_refuses_is_taken_back) {
    game_open("plaza.define { actions = { 'wave' } }");
    actor *ada = game_join("Ada", 0, 0), *ben = game_join("Ben", 2, 0);
    assert_reply(ada, act(ada, (plaza_action){.name = "fly"}), PLAZA_ERR_REFUSED, "does not let clients play \"fly\"");
    stage_run(2);
    assert_int_equal(last_event(ada, PLAZA_EVENT_ACTION_ENDED).reason, PLAZA_ACTION_INTERRUPTED);
    assert_int_equal(count_events(ben, PLAZA_EVENT_ACTION_STARTED), 0);
    const plaza_action proud = {.name = "wave", .priority = PLAZA_CLIENT_PRIORITY_MAX + 1};
    assert_status(plaza_client_act(ada->client, &proud, sizeof proud, NULL, NULL), PLAZA_ERR_ARGUMENT);
}

TEST(travel_plays_its_action_and_then_jumps) {
    game_open(NULL);
    actor *ada = game_join("Ada", 0, 0), *ben = game_join("Ben", 2, 0);
    assert_reply(ada, ASK(ada, travel, 0), PLAZA_ERR_REFUSED, "there is no travel to \"Hall\"");
    assert_reply(ada, ASK(ada, travel, 7), PLAZA_ERR_ARGUMENT, "no venue 7");
    assert_ok(command("venue", "{'name': 'Hall', 'teleport': true}"));
    stage_run(2);
    assert_reply(ada, ASK(ada, travel, 0), PLAZA_OK, "");
    assert_at(actor_position(ada), vec3(0, 0, 20), 1.01);
    while (!*action_of(ben, ada->id).name) stage_frame(ben);
    assert_int_equal(action_of(ben, ada->id).target, 0); /* Onlookers are not told where she goes. */
    assert_int_equal(count_events(ben, PLAZA_EVENT_AVATAR_JUMPED), 0);
    stage_run(1);
    assert_int_equal(count_events(ben, PLAZA_EVENT_AVATAR_JUMPED), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(someone_who_arrives_in_the_middle_of_a_dance_sees_it_at_the_right_phase),
        STAGE_TEST(an_action_is_seen_from_its_start_where_the_avatar_was_then),
        STAGE_TEST(a_greeting_turns_first_and_then_plays_and_turns_back),
        STAGE_TEST(priorities_interrupt_and_queue_alike_for_the_actor_and_for_viewers),
        STAGE_TEST(walking_away_interrupts_a_still_action),
        STAGE_TEST(an_action_that_the_server_refuses_is_taken_back),
        STAGE_TEST(travel_plays_its_action_and_then_jumps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
