/* Solids, zones and platforms that the rules add and change, and the movement that they grant. */
#include "tests/support/play.h"

static const char grounds[] =
    "'solids': [{'name': 'door', 'center': [5, 2, 0], 'size': [0.2, 4, 6]},"
    "  {'name': 'turnstile', 'center': [5, 2, 20], 'size': [1, 4, 6], 'key': 'ticket'},"
    "  {'name': 'lintel', 'center': [8, 2.4, 40], 'size': [6, 3, 6]},"
    "  {'name': 'tower', 'center': [7, 3, 60], 'size': [4, 6, 4]},"
    "  {'name': 'rim', 'center': [10, 1.5, 80], 'size': [6, 3, 8]}],"
    "'zones': [{'name': 'ladder', 'center': [4.8, 3.1, 60], 'size': [0.5, 6.2, 1], 'movement': {'mode': 'climb', "
    "'max_speed': 3}},"
    "  {'name': 'pool', 'center': [0, 1.4, 80], 'size': [14, 2.8, 8], 'movement': {'mode': 'swim', 'max_speed': 2}},"
    "  {'name': 'spring', 'center': [4, 0.1, 100], 'size': [2, 0.2, 2], 'movement': {'launch': [12, 14, 0]}},"
    "  {'name': 'mud', 'center': [20, 1, 120], 'size': [60, 2, 8], 'movement': {'max_speed': 1}}],"
    "'platforms': [{'name': 'lift', 'position': [0, 0, -20], 'solids': [{'center': [0, 0.1, 0], 'size': [4, 0.2, 4]}],"
    "    'path': [{'time_s': 0}, {'time_s': 4, 'offset': [12, 4, 0]}, {'time_s': 8}]},"
    "  {'name': 'gondola', 'position': [0, 0, -40], 'hub': [0, 7, -40], 'axis': [0, 0, 1],"
    "    'solids': [{'center': [0, 0.1, 0], 'size': [3, 0.2, 3]}],"
    "    'path': [{'time_s': 0}, {'time_s': 16, 'turn_degrees': 360}]},"
    "  {'name': 'seesaw', 'position': [0, 1, -60], 'axis': [0, 0, 1], 'solids': [{'center': [0, 0, 0], 'size': [8, "
    "0.2, 3]}],"
    "    'path': [{'time_s': 0}, {'time_s': 2, 'turn_degrees': 15, 'ease': true}, {'time_s': 4, 'ease': true}]}]";

static actor *open_with_ada(float x, float z) {
    stage_open(park_with(grounds), stage_config());
    return game_join("Ada", x, z);
}

static void press(actor *self, plaza_vec3 velocity, bool jump, double seconds) {
    assert_ok(plaza_client_set_input(self->client, &(plaza_input){velocity, .jump = jump}, sizeof(plaza_input), NULL));
    stage_run(seconds);
}

static void assert_never_corrected(void) {
    stage_run(7);
    assert_int_equal(stage_counters().corrections, 0);
}

static void assert_corrected(actor *self, plaza_vec3 velocity, double seconds) {
    uint64_t before = stage_counters().corrections;
    self->home = actor_position(self);
    self->velocity = velocity;
    actor_follow(self, straight);
    stage_run(seconds);
    actor_follow(self, NULL);
    REQUIRE(stage_counters().corrections > before);
}

TEST(a_door_opens_and_shuts_and_a_latecomer_finds_it_as_it_is) {
    actor *ada = open_with_ada(0, 0);
    press(ada, vec3(4, 0, 0), false, 2);
    assert_between(actor_position(ada).x, 4.5, 4.7);
    assert_ok(command("solid", "{'name': 'door', 'enabled': false}"));
    assert_ok(command("solid", "{'name': 'post', 'shape': 'cylinder', 'center': [9, 1, 0], 'radius': 1, 'height': 2}"));
    assert_ok(command("solid", "{'name': 'post', 'shape': 'box', 'size': [2, 2, 8]}"));
    stage_run(2);
    assert_between(actor_position(ada).x, 7.6, 7.7);
    assert_ok(command("solid", "{'name': 'door', 'enabled': true, 'offset': [-2, 0, 0]}"));
    assert_ok(command("remove", "{'solid': 'post'}"));
    actor *ben = game_join("Ben", 0, 0);
    press(ada, vec3(0, 0, 0), false, 0);
    press(ben, vec3(4, 0, 0), false, 2);
    assert_between(actor_position(ben).x, 2.5, 2.7);
    assert_never_corrected();
    assert_int_equal(stage_server()->catalog->list->level.park->info.revision, 0);
}

TEST(a_zone_of_the_rules_has_paired_events_and_leaves_the_others_alone) {
    actor *ada = open_with_ada(0, 120);
    stage_run(1);
    assert_ok(command("zone", "{'name': 'spot', 'center': [0, 1, 120], 'size': [2, 2, 2]}"));
    stage_run(1);
    assert_int_equal(count_events(ada, PLAZA_EVENT_ZONE_ENTERED), 2);
    assert_int_equal(count_events(ada, PLAZA_EVENT_ZONE_EXITED), 0);
    assert_ok(command("zone", "{'name': 'spot', 'center': [9, 1, 120]}"));
    stage_run(1);
    assert_int_equal(count_events(ada, PLAZA_EVENT_ZONE_EXITED), 1);
}

TEST(mistakes_are_named_and_change_nothing) {
    open_with_ada(0, 0);
    static const char *const mistakes[][3] = {
        {"solid", "{'name': 'dor', 'enabled': false}", "no solid is named \"dor\""},
        {"solid", "{'name': 'door', 'center': [0, 0, 0]}", "move it with \"offset\""},
        {"solid", "{'name': 'new', 'center': [0, 0, 0]}", "size"},
        {"solid", "{'name': 'new', 'center': [0, 0, 0], 'shape': 'hull'}", "in the park's file"},
        {"zone", "{'name': 'mud', 'movement': {'mode': 'run'}}", "movement.mode: must be walk"},
        {"zone", "{'name': 'mud', 'key': 'ticket'}", "key"},
        {"platform", "{'name': 'lift', 'to_s': 9}", "to_s"},
        {"platform", "{'name': 'lit'}", "no platform is named"},
        {"movement", "{'account': 'account-0', 'keys': ['tiket']}", "keys[0]"},
        {"movement", "{'account': 'account-0', 'scale': 0}", "scale"},
        {"remove", "{'zone': 'none'}", "no zone is named"}};
    for (size_t i = 0; i < PLAZA_COUNT(mistakes); i++) {
        REQUIRE(command(mistakes[i][0], "%s", mistakes[i][1]) != PLAZA_OK);
        assert_contains(game_error.message, mistakes[i][2]);
    }
    assert_int_equal(stage_game()->world->park->info.revision, 0);
    for (int i = 0; i < PLAZA_RULE_FIXTURES; i++) {
        assert_ok(command("solid", "{'name': 's%d', 'center': [%d, 1, -90], 'size': [1, 1, 1]}", i, i % 100));
    }
    assert_status(command("zone", "{'name': 'more', 'center': [0, 0, 0], 'size': [1, 1, 1]}"), PLAZA_ERR_LIMIT);
}

TEST(a_gate_lets_only_those_with_its_key_through) {
    actor *ada = open_with_ada(0, 20), *ben = game_join("Ben", 0, 21);
    assert_ok(command("movement", "{'account': 'account-0', 'keys': ['ticket']}"));
    actor_walk(ben, vec3(4, 0, 0));
    press(ada, vec3(4, 0, 0), false, 3);
    REQUIRE(actor_position(ada).x > 10 && actor_position(ben).x < 4.5F);
    assert_never_corrected();
    assert_corrected(ben, vec3(4, 0, 0), 1);
}

TEST(a_ladder_a_pool_and_a_spring_work_on_every_link) {
    for (size_t i = 0; i < LINK_KINDS; i++) {
        actor *ada = open_with_ada(2, 60), *ben = game_join("Ben", 0, 80), *cy = game_join("Cy", 0, 100);
        set_link(ada, i);
        set_link(ben, i);
        set_link(cy, i);
        press(ada, vec3(2, 0, 0), false, 2.5);
        press(ada, vec3(0, 0, 0), false, 8);
        assert_between(actor_position(ada).y, 2, 3);
        press(ada, vec3(2, 0, 0), false, 2.6);
        press(ada, vec3(0, 0, 0), false, 1);
        assert_between(actor_position(ada).y, 5.99, 6.01);

        press(ben, vec3(0, 0, 0), false, 8);
        assert_between(actor_position(ben).y, 1.5, 1.6);
        press(ben, vec3(9, 0, 0), false, 4.6);
        press(ben, vec3(0, 0, 0), false, 1);
        assert_between(actor_position(ben).y, 2.99, 3.01);

        press(cy, vec3(4, 0, 0), false, 2.1);
        assert_between(actor_position(cy).y, 9.5, 10.5);
        assert_int_equal(count_events(cy, PLAZA_EVENT_LAUNCHED), 1);
        press(cy, vec3(0, 0, 0), false, 0);
        assert_never_corrected();
        stage_close(NULL);
    }
}

TEST(a_launch_waits_for_a_suspended_app_and_a_teleport_ends_it) {
    actor *ada = open_with_ada(-20, 0);
    press(ada, vec3(0, 0, 0), false, 1);
    assert_ok(command("launch", "{'account': 'account-0', 'velocity': [5, 12, 0]}"));
    while (!count_events(ada, PLAZA_EVENT_LAUNCHED)) stage_frame(ada);
    ada->suspended = true;
    stage_run(1.5);
    ada->suspended = false;
    stage_run(0.8);
    REQUIRE(actor_position(ada).y > 5);
    stage_run(3);
    assert_ok(command("launch", "{'account': 'account-0', 'velocity': [5, 12, 0]}"));
    stage_teleport(ada, vec3(-30, 0, 0));
    assert_never_corrected();
    assert_at(actor_position(ada), vec3(-30, 0, 0), 0.02);
}

TEST(a_client_that_helps_itself_is_corrected) {
    actor *ada = open_with_ada(0, 120);
    assert_corrected(ada, vec3(3, 0, 0), 2);
    stage_teleport(ada, vec3(2, 0, 63));
    stage_run(1);
    assert_corrected(ada, vec3(0, 2, 0), 3);
    stage_teleport(ada, vec3(3, 0, 40));
    stage_run(1);
    assert_corrected(ada, vec3(3, 0, 0), 2);

    static const struct {
        const char *grant;
        plaza_vec3 velocity;
    } taken[] = {{"'max_speed': 30", {-25, 0, 0}},
                 {"'mode': 'fly'", {0, 3, 0}},
                 {"'gravity': 0.5, 'jump_height': 15", {0, 2, 0}}};
    for (size_t i = 0; i < PLAZA_COUNT(taken); i++) {
        stage_teleport(ada, vec3(0, 0, 0));
        assert_ok(command("movement", "{'account': 'account-0', %s}", taken[i].grant));
        stage_run(1);
        assert_ok(command("movement", "{'account': 'account-0', 'reset': true}"));
        stage_run(1);
        assert_corrected(ada, taken[i].velocity, 3);
    }
    assert_ok(command("movement", "{'account': 'account-0', 'mode': 'still'}"));
    stage_run(1);
    assert_corrected(ada, vec3(0, 0, 1), 2);
}

TEST(whoever_hovers_on_after_flying_is_brought_down) {
    actor *ada = open_with_ada(0, 0);
    assert_ok(command("movement", "{'account': 'account-0', 'mode': 'fly'}"));
    press(ada, vec3(0, 5, 0), false, 2);
    plaza_pose pose = {actor_position(ada), .yaw = 0};
    assert_ok(plaza_client_set_pose(ada->client, &pose, NULL));
    assert_never_corrected();
    assert_ok(command("movement", "{'account': 'account-0', 'reset': true}"));
    stage_run(15);
    assert_between(actor_position(ada).y, 0, 0.12);
}

TEST(someone_small_passes_under_a_lintel_and_grows_only_beyond_it) {
    actor *ada = open_with_ada(3, 40);
    assert_ok(command("movement", "{'account': 'account-0', 'scale': 0.4}"));
    press(ada, vec3(2, 0, 0), false, 2);
    assert_ok(command("movement", "{'account': 'account-0', 'reset': true}"));
    plaza_movement movement;
    stage_run(1);
    plaza_client_get_movement(ada->client, &movement, sizeof movement);
    assert_between(movement.scale, 0.399, 0.401);
    stage_run(2);
    plaza_client_get_movement(ada->client, &movement, sizeof movement);
    REQUIRE(movement.scale == 1);
    assert_never_corrected();
}

TEST(platforms_stop_go_where_they_are_sent_and_turn_about_any_axis) {
    stage_open(park_with(grounds), stage_config());
    assert_ok(command("platform", "{'name': 'lift', 'at_s': 0}"));
    assert_ok(command("platform", "{'name': 'gondola', 'at_s': 0}"));
    actor *ada = game_join("Ada", -4, -20), *ben = game_join("Ben", -3, -40), *cy = game_join("Cy", 3, -55);
    stage_run(0.5);
    stage_teleport(cy, vec3(3, 3, -60));
    actor_walk(cy, vec3(0, 0, 0));
    actor_walk(ben, vec3(3, 0, 0));
    press(ada, vec3(4, 0, 0), false, 1);
    actor_walk(ada, vec3(0, 0, 0));
    actor_walk(ben, vec3(0, 0, 0));
    assert_ok(command("platform", "{'name': 'lift', 'to_s': 4}"));
    assert_ok(command("platform", "{'name': 'gondola', 'to_s': 8, 'speed': 2}"));
    stage_run(6);
    REQUIRE(vec3_distance(actor_position(ada), vec3(12, 4.2F, -20)) < 0.2F);
    REQUIRE(vec3_distance(actor_position(ben), vec3(0, 14.2F, -40)) < 0.2F);
    REQUIRE(vec3_distance(actor_sees(ada, ben).pose.position, actor_position(ben)) < 0.02F);
    assert_between(actor_position(cy).y, 1.05, 2.1);
    assert_ok(command("platform", "{'name': 'lift'}"));
    assert_string_equal(command_result, "{'at_s':4.0,'speed':0.0}");
    assert_never_corrected();
}

static void change_something(plaza_random *random, const actor *self) {
    static const char *const grants[] = {"'max_speed': 30", "'max_speed': 1",  "'jump_height': 8", "'gravity': 1",
                                         "'gravity': 40",   "'scale': 0.3",    "'scale': 2.5",     "'mode': 'fly'",
                                         "'mode': 'swim'",  "'mode': 'still'", "'mode': 'walk'",   "'keys': ['ticket']",
                                         "'keys': []",      "'reset': true",   "'reset': true"};
    const char *grant = grants[plaza_random_below(random, PLAZA_COUNT(grants))];
    plaza_vec3 at = actor_position(self);
    switch (plaza_random_below(random, 6)) {
    case 0:
        assert_ok(command("launch", "{'account': '%s', 'velocity': [%g, %g, 0]}", self->account,
                          plaza_random_range(random, -20, 20), plaza_random_range(random, 0, 15)));
        break;
    case 1:
        if (strstr(grant, "keys") || strstr(grant, "reset")) grant = "'launch': [5, 9, 5]";
        assert_ok(command("zone", "{'name': 'spell', 'center': [%g, %g, %g], 'size': [6, 6, 6], 'movement': {%s}}",
                          at.x, at.y, at.z, grant));
        break;
    case 2:
        assert_ok(command("platform", "{'name': '%s', 'speed': %g}", plaza_random_below(random, 2) ? "lift" : "gondola",
                          plaza_random_range(random, -2, 2)));
        break;
    default: assert_ok(command("movement", "{'account': '%s', %s}", self->account, grant));
    }
}

TEST(an_honest_client_is_never_corrected_whatever_is_granted_and_taken_away) {
    static const plaza_vec3 homes[] = {{5, 0, 20}, {8, 0, 40}, {5, 0, 60}, {5, 0, 80}, {3, 0, -20}, {0, 0, -40}};
    for (uint64_t seed = 1; seed <= 12; seed++) {
        stage_open_seeded(park_with(grounds), stage_config(), seed);
        plaza_random random = {seed};
        actor *actors[PLAZA_COUNT(homes)];
        for (size_t i = 0; i < PLAZA_COUNT(homes); i++) {
            actors[i] = game_join((char[]){(char)('A' + i), 0}, -8, homes[i].z);
            set_link(actors[i], (seed + i) % LINK_KINDS);
        }
        for (int round = 0; round < 600; round++) {
            size_t i = plaza_random_below(&random, PLAZA_COUNT(homes));
            plaza_vec3 stray = vec3(plaza_random_range(&random, -4, 4), plaza_random_range(&random, -3, 5),
                                    plaza_random_range(&random, -2, 2));
            if (plaza_random_below(&random, 2)) change_something(&random, actors[i]);
            press(actors[i], vec3_scale(vec3_sub(vec3_add(homes[i], stray), actor_position(actors[i])), 2),
                  plaza_random_below(&random, 3) == 0, 0.1);
            if (stage_counters().corrections) fail_msg("seed %d, round %d", (int)seed, round);
        }
        stage_close(NULL);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_door_opens_and_shuts_and_a_latecomer_finds_it_as_it_is),
        STAGE_TEST(a_zone_of_the_rules_has_paired_events_and_leaves_the_others_alone),
        STAGE_TEST(mistakes_are_named_and_change_nothing),
        STAGE_TEST(a_gate_lets_only_those_with_its_key_through),
        STAGE_TEST(a_ladder_a_pool_and_a_spring_work_on_every_link),
        STAGE_TEST(a_launch_waits_for_a_suspended_app_and_a_teleport_ends_it),
        STAGE_TEST(a_client_that_helps_itself_is_corrected),
        STAGE_TEST(whoever_hovers_on_after_flying_is_brought_down),
        STAGE_TEST(someone_small_passes_under_a_lintel_and_grows_only_beyond_it),
        STAGE_TEST(platforms_stop_go_where_they_are_sent_and_turn_about_any_axis),
        STAGE_TEST(an_honest_client_is_never_corrected_whatever_is_granted_and_taken_away),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
