/* Tickets, pinned keys, and sessions that outlive their connections. */
#include <plaza/enet.h>

#include "tests/support/stage.h"

#define YARD "'zones': [{'name': 'Yard', 'center': [0, 2, 0], 'size': [2, 4, 2]}]"

static const plaza_link mobile = {.loss = 0.02, .latency_us = 50000, .jitter_us = 20000};

static void assert_undisturbed(const actor *self, const actor *viewer) {
    assert_int_equal(count_events(self, PLAZA_EVENT_INTERRUPTED), count_events(self, PLAZA_EVENT_RESUMED));
    assert_int_equal(count_events(self, PLAZA_EVENT_DISCONNECTED) + count_events(self, PLAZA_EVENT_RESTARTED), 0);
    assert_int_equal(count_events(self, PLAZA_EVENT_TICKET_NEEDED) + stage_counters().corrections, 0);
    assert_true(actor_info(self).avatar == self->id && actor_can_see(viewer, self));
    assert_int_equal(count_events(viewer, PLAZA_EVENT_AVATAR_LEFT) + count_events(self, PLAZA_EVENT_AVATAR_LEFT), 0);
}

TEST(a_ticket_admits_once_and_a_full_server_does_not_spend_it) {
    plaza_room_config config = stage_config();
    config.max_clients = 1;
    stage_open(park_with(""), config);
    actor *ada = stage_join("Ada", vec3(0, 0, 0)), *ben = stage_add_actor("Ben");
    char ticket[PLAZA_MAX_TICKET + 2];
    snprintf(ticket, sizeof ticket, "%s\n", stage_ticket(ben->account));
    static const struct {
        plaza_status status;
        const char *why;
    } outcomes[] = {{PLAZA_ERR_SERVER_FULL, "full"}, {PLAZA_OK, ""}, {PLAZA_ERR_TICKET, "has been used already"}};
    for (size_t i = 0; i < PLAZA_COUNT(outcomes); i++) {
        actor_dial(ben, ticket, NULL);
        stage_run(1);
        plaza_client_disconnect(ben->client);
        plaza_client_disconnect(ada->client);
        stage_run(1);
        assert_ended(ben, outcomes[i].status, outcomes[i].why);
    }
    actor_dial(ben, NULL, NULL);
    stage_run(1);
    assert_ended(ben, PLAZA_ERR_TICKET, "this server needs a ticket");
}

TEST(a_ticket_that_was_spent_on_a_lost_welcome_is_asked_for_again) {
    stage_open(park_with(""), stage_config());
    actor *ada = stage_connect("Ada");
    while (stage_counters().joins == 0) stage_run(0.001);
    ada->link->address = 1;
    actor_enter(ada, NULL);
    assert_true(count_events(ada, PLAZA_EVENT_TICKET_NEEDED) == 1 && stage_clients() == 1);
}

TEST(a_first_join_whose_connection_is_closed_under_it_dials_again) {
    stage_open(park_with(""), stage_config());
    actor *ada = stage_connect("Ada");
    const plaza_net *net = &stage_server()->net;
    while (net->unsettled_count == 0 || stage_enet_host()->connectedPeers == 0) stage_run(0.001);
    plaza_connection_close(net->unsettled[0]);
    actor_enter(ada, NULL);
    assert_int_equal(stage_clients(), 1);
}

TEST(a_name_in_the_ticket_overrules_the_clients_own) {
    stage *scene = stage_open(park_with(""), stage_config());
    actor *viewer = stage_join("Viewer", vec3(0, 0, 0)), *eve = stage_add_actor("Admin");
    char claims[256], ticket[PLAZA_MAX_TICKET + 1];
    snprintf(claims, sizeof claims,
             "{'sub': 'e', 'name': 'Eve', 'park': '%s', 'aud': 'plaza', 'jti': '1', 'exp': 1800000600}",
             scene->park->info.name);
    REQUIRE(plaza_ticket_sign(scene->keyring.ticket_keys, "{\"alg\":\"HS256\"}", json(claims), ticket));
    actor_dial(eve, ticket, NULL);
    actor_enter(eve, &(plaza_vec3){1, 0, 0});
    stage_run(3);
    assert_string_equal(plaza_client_avatar_name(viewer->client, eve->id), "Eve");
}

TEST(a_client_tells_its_ticket_only_to_a_server_whose_key_it_pins) {
    stage_open(park_with(""), stage_config());
    actor *ada = stage_add_actor("Ada");
    const char *ticket = stage_ticket(ada->account);
    actor_dial(ada, ticket, public_key_of(OTHER_SECRET).text);
    stage_run(1);
    assert_ended(ada, PLAZA_ERR_SERVER_KEY, public_key_of(SERVER_SECRET).text);
    assert_int_equal(stage_counters().joins + stage_counters().refusals, 0);
    char both[128];
    snprintf(both, sizeof both, "%s, %s", public_key_of(OTHER_SECRET).text, public_key_of(SERVER_SECRET).text);
    actor_dial(ada, ticket, both);
    actor_enter(ada, NULL);

    plaza_transport transport;
    assert_status(plaza_enet_open("192.0.2.1", NULL, &transport, sizeof transport, NULL), PLAZA_ERR_SERVER_KEY);
}

TEST(after_a_change_of_address_the_same_avatar_carries_on_within_three_seconds) {
    stage_open(park_with(""), stage_config());
    actor *ada = stage_join("Ada", vec3(0, 0, 0)), *viewer = stage_join("Viewer", vec3(0, 0, 9));
    *ada->link = mobile;
    ada->link->address = 1;
    actor_follow(ada, circling);
    for (uint32_t move = 1; move <= 30; move++) {
        stage_run(7.03);
        uint64_t resumes = stage_counters().resumes;
        ada->link->address++;
        stage_run(3);
        assert_true(stage_counters().resumes == resumes + 1 && !actor_info(ada).interrupted);
        assert_undisturbed(ada, viewer);
    }
    stage_run(5);
    assert_between(stage_watch(viewer, ada, 2).worst_error, 0, 0.05);
    stage_run(60); /* Any of the old connections would have timed out by now. */
    assert_undisturbed(ada, viewer);
    assert_int_equal(stage_counters().joins, 2);
}

TEST(an_outage_on_the_same_address_costs_no_handshake) {
    stage_open(park_with(""), stage_config());
    actor *ada = stage_join("Ada", vec3(0, 0, 0)), *viewer = stage_join("Viewer", vec3(0, 0, 9));
    actor_follow(ada, circling);
    ada->link->loss = 1;
    stage_run(6);
    assert_true(actor_info(ada).interrupted && actor_info(ada).state == PLAZA_CLIENT_INSIDE);
    ada->link->loss = 0;
    stage_run(0.5);
    assert_undisturbed(ada, viewer);
    assert_int_equal(stage_counters().handshakes, 2);
}

TEST(events_that_were_on_their_way_when_a_connection_died_arrive_once_and_in_order) {
    stage_open(park_with(YARD), stage_config());
    actor *ada = stage_join("Ada", vec3(-3, 0, 0)), *viewer = stage_join("Viewer", vec3(0, 0, 9));
    stage_run(2);
    ada->link->cut[PLAZA_DOWN] = true;
    actor_walk(ada, vec3(3, 0, 0));
    stage_run(2);
    stage_teleport(ada, vec3(0, 0, 0));
    assert_ok(plaza_sessions_announce(&stage_room()->sessions, "Last call", NULL));
    actor_walk(ada, vec3(0, 0, 0));
    stage_run(1);
    *ada->link = (plaza_link){.latency_us = 20000, .address = 9};
    stage_run(3);
    assert_true(count_events(ada, PLAZA_EVENT_ZONE_ENTERED) == 2 && count_events(ada, PLAZA_EVENT_ZONE_EXITED) == 1);
    assert_true(count_events(ada, PLAZA_EVENT_PLACED) == 1 && count_events(ada, PLAZA_EVENT_ANNOUNCEMENT) == 1);
    assert_at(actor_position(ada), vec3(0, 0, 0), 0.01);
    assert_undisturbed(ada, viewer);
}

TEST(an_enter_and_a_leave_that_went_on_a_dead_connection_are_sent_again) {
    stage_open(park_with(""), stage_config());
    actor *ada = stage_connect("Ada"), *viewer = stage_join("Viewer", vec3(0, 0, 9));
    stage_run(1);
    ada->link->address = 1;
    actor_enter(ada, &(plaza_vec3){0, 0, 0});
    stage_run(4);
    assert_undisturbed(ada, viewer);
    ada->link->address = 2;
    plaza_client_disconnect(ada->client);
    stage_run(2.5);
    assert_ended(ada, PLAZA_OK, "");
    assert_int_equal(stage_clients(), 1);
}

TEST(a_client_that_is_destroyed_leaves_at_once) {
    stage_open(park_with(""), stage_config());
    actor *ada = stage_join("Ada", vec3(0, 0, 0));
    stage_run(1);
    plaza_client_destroy(ada->client);
    assert_ok(plaza_client_create(NULL, NULL, &ada->client, NULL));
    stage_run(0.1);
    assert_int_equal(stage_clients(), 0);
}

TEST(a_second_login_replaces_the_first_which_is_told_why_even_if_it_was_away) {
    for (int away = 0; away < 2; away++) {
        stage_open(park_with(YARD), stage_config());
        actor *phone = stage_join("Phone", vec3(0, 0, 0)), *laptop = stage_add_actor("Laptop"),
              *viewer = stage_join("Viewer", vec3(0, 0, 9));
        stage_run(2);
        phone->link->loss = away;
        actor_dial(laptop, stage_ticket(phone->account), NULL);
        actor_enter(laptop, &(plaza_vec3){5, 0, 0});
        stage_run(8);
        phone->link->loss = 0;
        stage_run(3);
        assert_ended(phone, PLAZA_ERR_REPLACED, "has joined from somewhere else");
        assert_true(stage_clients() == 2 && actor_can_see(viewer, laptop) && !actor_can_see(viewer, phone));
        assert_int_equal(count_events(laptop, PLAZA_EVENT_INTERRUPTED), 0);
        stage_close(NULL);
    }
}

TEST(one_who_is_kicked_while_away_cannot_resume) {
    stage_open(park_with(""), stage_config());
    actor *ada = stage_join("Ada", vec3(0, 0, 0));
    ada->link->address = 1;
    stage_kick(ada->account, "cool off");
    stage_run(3);
    assert_ended(ada, PLAZA_ERR_KICKED, "cool off");
}

static void assert_restarted(actor *self, size_t times, size_t tickets) {
    assert_int_equal(count_events(self, PLAZA_EVENT_RESTARTED), times);
    assert_int_equal(count_events(self, PLAZA_EVENT_TICKET_NEEDED), tickets);
    assert_int_equal(count_events(self, PLAZA_EVENT_READY), times + 1);
    assert_int_equal(count_events(self, PLAZA_EVENT_ZONE_ENTERED), count_events(self, PLAZA_EVENT_ZONE_EXITED));
    actor_enter(self, &(plaza_vec3){0, 0, 0});
    stage_run(1);
}

TEST(a_lost_session_begins_again_and_asks_for_a_ticket_only_when_its_token_is_no_good) {
    stage *scene = stage_open(park_with(YARD), stage_config());
    actor *ada = stage_join("Ada", vec3(0, 0, 0));
    stage_run(3 * PLAZA_TOKEN_LIFETIME_S);
    ada->link->loss = 1; /* For longer than the server waits. */
    stage_run(45);
    ada->link->loss = 0;
    stage_run(2);
    assert_restarted(ada, 1, 0);

    stage_restart_server();
    stage_run(3);
    assert_restarted(ada, 2, 0);

    ada->suspended = true;
    stage_run(PLAZA_TOKEN_LIFETIME_S);
    ada->suspended = false;
    stage_run(4);
    assert_restarted(ada, 3, 1);

    scene->keyring = keyring_from(KEYS_WITH(OTHER_SECRET, HS256_KEY));
    stage_restart_server();
    ada->has_no_backend = true;
    stage_run(62);
    assert_ended(ada, PLAZA_ERR_TICKET, "not made with this server's keys");
}

TEST(a_busy_server_lets_its_people_resume_and_others_back_off_at_different_times) {
    enum { CROWD = 20 };
    stage *scene = stage_open(park_with(""), stage_config());
    for (int i = 0; i < CROWD; i++) stage_join("Ada", vec3(0, 0, 0));
    stage_set_busy(true);
    actor *late = stage_connect("Late");
    scene->actors[0]->link->address = 1;
    stage_run(3);
    assert_ended(late, PLAZA_ERR_SERVER_BUSY, "overloaded");
    assert_int_equal(stage_counters().resumes, 1);

    stage_restart_server();
    stage_set_busy(true);
    stage_run(20);
    assert_between(stage_counters().refusals, 4 * CROWD, 8 * CROWD);
    stage_set_busy(false);
    for (int tenth = 0; tenth < 125; tenth++) {
        uint64_t joins = stage_counters().joins;
        stage_run(0.1);
        assert_between(stage_counters().joins - joins, 0, CROWD / 4.0);
    }
    assert_int_equal(stage_clients(), CROWD);
}

TEST(a_message_that_is_lost_after_a_suspension_is_soon_sent_again) {
    stage_open(park_with(""), stage_config());
    actor *ada = stage_connect("Ada");
    stage_run(3);
    ada->suspended = true;
    for (int i = 0; i < 4; i++) assert_ok(plaza_sessions_announce(&stage_room()->sessions, "Unheard", NULL));
    stage_run(25);
    ada->suspended = false;
    stage_run(0.2);
    ada->link->cut[PLAZA_DOWN] = true;
    assert_ok(plaza_sessions_announce(&stage_room()->sessions, "Lost", NULL));
    stage_run(0.1);
    ada->link->cut[PLAZA_DOWN] = false;
    stage_run(5);
    assert_string_equal(ada->announcement, "Lost");
}

TEST(a_client_that_acknowledges_nothing_cannot_pile_up_messages) {
    stage_open(park_with(YARD), stage_config());
    actor *deaf = stage_join("Deaf", vec3(0, 0, 0));
    stage_run(1);
    deaf->link->cut[PLAZA_DOWN] = true;
    for (int i = 0; i < 3000; i++) {
        stage_teleport(deaf, vec3((float)(i % 2 * 9), 0, 0));
        if (i % 100 == 0) stage_run(0.05);
    }
    stage_run(2);
    assert_null(stage_session(deaf->account)->connection);
    deaf->link->cut[PLAZA_DOWN] = false;
    stage_run(3);
    assert_restarted(deaf, 1, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_ticket_admits_once_and_a_full_server_does_not_spend_it),
        STAGE_TEST(a_ticket_that_was_spent_on_a_lost_welcome_is_asked_for_again),
        STAGE_TEST(a_first_join_whose_connection_is_closed_under_it_dials_again),
        STAGE_TEST(a_name_in_the_ticket_overrules_the_clients_own),
        STAGE_TEST(a_client_tells_its_ticket_only_to_a_server_whose_key_it_pins),
        STAGE_TEST(after_a_change_of_address_the_same_avatar_carries_on_within_three_seconds),
        STAGE_TEST(an_outage_on_the_same_address_costs_no_handshake),
        STAGE_TEST(events_that_were_on_their_way_when_a_connection_died_arrive_once_and_in_order),
        STAGE_TEST(an_enter_and_a_leave_that_went_on_a_dead_connection_are_sent_again),
        STAGE_TEST(a_client_that_is_destroyed_leaves_at_once),
        STAGE_TEST(a_second_login_replaces_the_first_which_is_told_why_even_if_it_was_away),
        STAGE_TEST(one_who_is_kicked_while_away_cannot_resume),
        STAGE_TEST(a_lost_session_begins_again_and_asks_for_a_ticket_only_when_its_token_is_no_good),
        STAGE_TEST(a_busy_server_lets_its_people_resume_and_others_back_off_at_different_times),
        STAGE_TEST(a_message_that_is_lost_after_a_suspension_is_soon_sent_again),
        STAGE_TEST(a_client_that_acknowledges_nothing_cannot_pile_up_messages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
