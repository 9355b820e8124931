/* A session from beginning to end: joining, zones, corrections, and every way of leaving. */
#include "tests/support/stage.h"

#define GATE                                                                                                           \
    "'zones': [{'name': 'Gate', 'center': [5, 2, 0], 'size': [0.1, 4, 4]}, {'name': 'Yard', 'center': [0, 2, 0], "     \
    "'size': [2, 4, 2]}]"

TEST(running_flat_out_through_a_long_outage_is_not_speeding) {
    stage_open(park_with(""), stage_config());
    actor *ada = stage_join("Ada", vec3(-190, 0, 0));
    actor_walk(ada, vec3(10, 0, 0));
    stage_run(3);
    ada->link->loss = 1;
    stage_run(25);
    ada->link->loss = 0;
    stage_run(3);
    assert_int_equal(count_events(ada, PLAZA_EVENT_PLACED) + count_events(ada, PLAZA_EVENT_DISCONNECTED), 0);
}

TEST(names_and_outfits_arrive_even_on_a_bad_link) {
    stage_open(park_with(""), stage_config());
    actor *zoe = stage_join("Zoë 桜", vec3(0, 0, 0)), *ben = stage_join("Ben", vec3(3, 0, 0));
    ben->link->loss = 0.3;
    assert_null(plaza_client_avatar_name(ben->client, zoe->id));
    stage_run(10);
    assert_int_equal(count_events(ben, PLAZA_EVENT_AVATAR_PROFILE), 1);
    assert_string_equal(plaza_client_avatar_name(ben->client, zoe->id), "Zoë 桜");
    const char *outfit[PLAZA_OUTFIT_SLOTS] = {"hats/straw", "", "badges/Zoë 桜", "", "", "", "", ""};
    for (uint32_t i = 0; i < PLAZA_OUTFIT_SLOTS; i++) {
        assert_string_equal(plaza_client_avatar_outfit(ben->client, zoe->id, i), outfit[i]);
    }
    assert_null(plaza_client_avatar_outfit(ben->client, zoe->id, PLAZA_OUTFIT_SLOTS));
}

TEST(a_thin_gate_at_full_speed_gives_one_enter_and_one_exit_to_that_client_alone) {
    stage_open(park_with(GATE), stage_config());
    actor *runner = stage_join("Runner", vec3(2, 0, 0)), *watcher = stage_join("Watcher", vec3(2, 0, 9));
    actor_walk(runner, vec3(10, 0, 0));
    stage_run(2);
    assert_int_equal(count_events(runner, PLAZA_EVENT_ZONE_ENTERED), 1);
    assert_int_equal(count_events(runner, PLAZA_EVENT_ZONE_EXITED), 1);
    plaza_event enter = last_event(runner, PLAZA_EVENT_ZONE_ENTERED),
                exit = last_event(runner, PLAZA_EVENT_ZONE_EXITED);
    assert_true(enter.fixture == 0 && exit.fixture == 0 && enter.reason == PLAZA_ZONE_MOVED);
    assert_near(exit.time_us - enter.time_us, 70000, 3000); /* 0.7 m, with the avatar's own width. */
    assert_int_equal(count_events(watcher, PLAZA_EVENT_ZONE_ENTERED), 0);
}

TEST(a_teleport_over_a_zone_does_not_enter_it) {
    stage_open(park_with(GATE), stage_config());
    actor *ada = stage_join("Ada", vec3(0, 0, 0));
    stage_run(1);
    stage_teleport(ada, vec3(10, 0, 0));
    stage_run(1);
    assert_int_equal(count_events(ada, PLAZA_EVENT_ZONE_ENTERED), 1);
    plaza_event exit = last_event(ada, PLAZA_EVENT_ZONE_EXITED);
    assert_true(exit.fixture == 1 && exit.reason == PLAZA_ZONE_PLACED);
}

TEST(a_host_that_walks_through_a_wall_is_corrected_once_and_never_seen_beyond_it) {
    stage_open(park_with(GATE ", 'solids': [{'center': [4, 2, 0], 'size': [0.1, 4, 20]}]"), stage_config());
    actor *ghost = stage_join("Ghost", vec3(0, 0, 0)), *viewer = stage_join("Viewer", vec3(0, 0, 9));
    stage_run(2);
    ghost->velocity = vec3(5, 0, 0);
    actor_follow(ghost, straight);
    while (count_events(ghost, PLAZA_EVENT_PLACED) == 0) stage_frame(ghost);
    ghost->script = NULL;
    for (int frame = 0; frame < 200; frame++) {
        stage_frame(viewer);
        assert_between(actor_sees(viewer, ghost).pose.position.x, 0, 3.7);
    }
    assert_int_equal(count_events(ghost, PLAZA_EVENT_PLACED), 1);
    assert_int_equal(last_event(ghost, PLAZA_EVENT_PLACED).reason, PLAZA_PLACED_BLOCKED);
    assert_at(actor_sees(viewer, ghost).pose.position, actor_position(ghost), 0.001);
    assert_int_equal(count_events(ghost, PLAZA_EVENT_ZONE_ENTERED), 1);
    assert_int_equal(count_events(viewer, PLAZA_EVENT_AVATAR_JUMPED), 0);
}

/* They charge at venues, slide around corners and jump onto things, at several frame rates, on a bad link that also
 * fails outright now and then. */
TEST(honest_clients_are_never_corrected) {
    enum { RUNNERS = 6 };
    stage *scene = stage_open(park_file(FESTIVAL), stage_config());
    plaza_random random = {13};
    plaza_vec3 goals[RUNNERS] = {0};
    for (int i = 0; i < RUNNERS; i++) {
        actor *runner = stage_connect("Runner");
        *runner->link = (plaza_link){.loss = 0.1, .latency_us = 150000, .jitter_us = 50000};
        runner->frame_us = 4000 << i;
        actor_enter(runner, NULL);
    }
    for (int turn = 0; turn < 3000; turn++) {
        plaza_network_set_outage(turn % 400 >= 380);
        for (int i = 0; i < RUNNERS; i++) {
            if (turn % 100 == 0) goals[i] = scene->park->venues[plaza_random_below(&random, 30)].position;
            plaza_vec3 wish = vec3_add(vec3_sub(goals[i], actor_position(scene->actors[i])), random_point(&random, 12));
            plaza_input input = {.velocity = vec3_scale(wish, 3), .jump = plaza_random_below(&random, 8) == 0};
            assert_ok(plaza_client_set_input(scene->actors[i]->client, &input, sizeof input, NULL));
        }
        stage_run(0.2);
    }
    plaza_counters stats = stage_counters();
    assert_int_equal(stats.corrections, 0);
    assert_true(stats.zone_events > 500 && stage_clients() == RUNNERS);
}

static plaza_pose around_a_pillar(const actor *self, double seconds) {
    (void)self;
    return (plaza_pose){.position = {(float)cos(seconds), 0, (float)sin(seconds)}};
}

TEST(a_long_outage_near_a_corner_is_made_good_without_a_correction) {
    stage_open(park_with("'solids': [{'center': [0, 2, 0], 'size': [0.95, 4, 0.95]}]"), stage_config());
    actor *ada = stage_join("Ada", vec3(1, 0, 0)), *viewer = stage_join("Viewer", vec3(0, 0, 9));
    actor_follow(ada, around_a_pillar);
    stage_run(2);
    ada->link->cut[PLAZA_UP] = true;
    stage_run(25);
    ada->link->cut[PLAZA_UP] = false;
    stage_run(2);
    assert_int_equal(count_events(ada, PLAZA_EVENT_PLACED), 0);
    assert_between(stage_watch(viewer, ada, 1).worst_error, 0, 0.02);
}

TEST(one_who_leaves_is_shown_to_their_last_step_and_exits_their_zones) {
    stage_open(park_with(GATE), stage_config());
    actor *ada = stage_join("Ada", vec3(-6, 0, 0)), *viewer = stage_join("Viewer", vec3(0, 0, 9));
    actor_walk(ada, vec3(2, 0, 0));
    stage_run(3);
    plaza_vec3 end = actor_position(ada), last_drawn = {0};
    plaza_client_disconnect(ada->client);
    for (int frame = 0; frame < 120; frame++) {
        if (actor_can_see(viewer, ada)) last_drawn = actor_sees(viewer, ada).pose.position;
        stage_frame(viewer);
    }
    assert_between(last_drawn.x, end.x, end.x + 0.11);
    assert_int_equal(count_events(viewer, PLAZA_EVENT_AVATAR_LEFT), 1);
    assert_ended(ada, PLAZA_OK, "");
    assert_int_equal(last_event(ada, PLAZA_EVENT_ZONE_EXITED).reason, PLAZA_ZONE_AVATAR_LEFT);
}

TEST(an_event_held_up_by_an_outage_arrives_soon_after_it) {
    stage_open(park_with(GATE), stage_config());
    actor *ada = stage_join("Ada", vec3(-3, 0, 0));
    stage_run(1);
    ada->link->cut[PLAZA_DOWN] = true;
    actor_walk(ada, vec3(2, 0, 0));
    stage_run(1.5);
    actor_walk(ada, vec3(0, 0, 0));
    stage_run(0.5);
    ada->link->cut[PLAZA_UP] = true;
    stage_run(18);
    ada->link->cut[PLAZA_UP] = ada->link->cut[PLAZA_DOWN] = false;
    stage_run(1.5);
    assert_int_equal(count_events(ada, PLAZA_EVENT_ZONE_ENTERED), 1);
}

TEST(a_lost_departure_is_repeated) {
    stage_open(park_with(""), stage_config());
    actor *ada = stage_join("Ada", vec3(0, 0, 0)), *viewer = stage_join("Viewer", vec3(0, 0, 9));
    stage_run(2);
    viewer->link->cut[PLAZA_DOWN] = true;
    plaza_client_disconnect(ada->client);
    stage_run(5);
    actor *ben = stage_join("Ben", vec3(1, 0, 0)); /* In Ada's slot. */
    assert_true(actor_can_see(viewer, ada));
    viewer->link->cut[PLAZA_DOWN] = false;
    stage_run(4);
    assert_false(actor_can_see(viewer, ada));
    assert_string_equal(plaza_client_avatar_name(viewer->client, ben->id), "Ben");
}

TEST(a_dead_connection_times_out_on_both_ends) {
    stage_open(park_with(GATE), stage_config());
    actor *ada = stage_join("Ada", vec3(0, 0, 0)), *viewer = stage_join("Viewer", vec3(0, 0, 9));
    stage_run(2);
    ada->link->loss = 1;
    stage_run(33);
    assert_false(actor_can_see(viewer, ada));
    stage_run(28);
    assert_ended(ada, PLAZA_ERR_TIMEOUT, "127.0.0.1:7777: the server has been silent for 60 s");
    assert_int_equal(last_event(ada, PLAZA_EVENT_ZONE_EXITED).reason, PLAZA_ZONE_CONNECTION_LOST);
    assert_int_equal(stage_clients(), 1);
}

TEST(a_join_needs_no_retransmission) {
    stage_open(park_file(FESTIVAL), stage_config());
    actor_enter(stage_connect("Ada"), NULL);
    assert_between(plaza_network_now_us(), 0, 600000);
}

TEST(a_client_may_take_its_time_before_entering) {
    stage_open(park_with(""), stage_config());
    actor *slow = stage_connect("Slow"), *viewer = stage_join("Viewer", vec3(-150, 0, -149));
    stage_run(120);
    assert_int_equal(plaza_client_get_avatars(viewer->client, NULL, 0, 0), 0);
    actor_enter(slow, NULL);
    stage_run(2);
    assert_true(actor_can_see(viewer, slow));
}

TEST(nobody_answering_is_a_time_out_that_names_the_address) {
    stage_open(park_with(""), stage_config());
    actor *ada = stage_connect("Ada");
    ada->link->loss = 1;
    stage_run(15.1);
    assert_ended(ada, PLAZA_ERR_TIMEOUT, "127.0.0.1:7777: no server has answered for 15 s");
}

TEST(a_full_server_says_so_and_admits_the_next_once_there_is_room) {
    plaza_room_config config = stage_config();
    config.max_clients = 1;
    stage_open(park_with(""), config);
    actor *ada = stage_join("Ada", vec3(0, 0, 0)), *ben = stage_connect("Ben");
    stage_run(0.5);
    assert_ended(ben, PLAZA_ERR_SERVER_FULL, "the server is full");
    plaza_client_disconnect(ada->client);
    stage_run(0.5);
    actor_reconnect(ben);
    actor_enter(ben, NULL);
}

TEST(a_stopping_server_exits_every_zone_and_says_why) {
    stage_open(park_with(GATE), stage_config());
    actor *ada = stage_join("Ada", vec3(0, 0, 0));
    stage_join("Ben", vec3(0, 0, 9));
    stage_run(2);
    ada->link->loss = 0.3;
    plaza_fleet_stop(&stage_server()->fleet);
    actor *late = stage_connect("Late");
    stage_run(2);
    assert_ended(ada, PLAZA_ERR_SERVER_STOPPED, "shutting down");
    assert_int_equal(last_event(ada, PLAZA_EVENT_ZONE_EXITED).reason, PLAZA_ZONE_AVATAR_LEFT);
    assert_ended(late, PLAZA_ERR_SERVER_STOPPED, "stopping");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(running_flat_out_through_a_long_outage_is_not_speeding),
        STAGE_TEST(names_and_outfits_arrive_even_on_a_bad_link),
        STAGE_TEST(a_thin_gate_at_full_speed_gives_one_enter_and_one_exit_to_that_client_alone),
        STAGE_TEST(a_teleport_over_a_zone_does_not_enter_it),
        STAGE_TEST(a_host_that_walks_through_a_wall_is_corrected_once_and_never_seen_beyond_it),
        STAGE_TEST(honest_clients_are_never_corrected),
        STAGE_TEST(a_long_outage_near_a_corner_is_made_good_without_a_correction),
        STAGE_TEST(one_who_leaves_is_shown_to_their_last_step_and_exits_their_zones),
        STAGE_TEST(an_event_held_up_by_an_outage_arrives_soon_after_it),
        STAGE_TEST(a_lost_departure_is_repeated),
        STAGE_TEST(a_dead_connection_times_out_on_both_ends),
        STAGE_TEST(a_join_needs_no_retransmission),
        STAGE_TEST(a_client_may_take_its_time_before_entering),
        STAGE_TEST(nobody_answering_is_a_time_out_that_names_the_address),
        STAGE_TEST(a_full_server_says_so_and_admits_the_next_once_there_is_room),
        STAGE_TEST(a_stopping_server_exits_every_zone_and_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
