/* Bans, spent tickets and revocations, across restarts of a single server and outages of its store. */
#include "tests/support/admin.h"

static stage *scene;

static void open_field(uint32_t places) {
    plaza_room_config config = stage_config();
    config.max_clients = places;
    scene = stage_open(park_with(""), config);
}

static actor *dial_with(const char *ticket) {
    actor *self = stage_add_actor("Ada");
    self->has_no_backend = true;
    actor_dial(self, ticket, NULL);
    return self;
}

static void assert_inside(const actor *self) {
    assert_int_equal(actor_info(self).state, PLAZA_CLIENT_INSIDE);
}

TEST(a_ban_outlasts_a_restart_and_so_does_its_lifting) {
    open_field(10);
    actor *ada = stage_join("Ada", vec3(0, 0, 0)), *ben = stage_add_actor("Ben");
    ben->link->address = 5;
    assert_answers("/v1/ban", "{'account': 'account-0', 'message': 'spam'}", 200, "{'expelled':1}");
    assert_answers("/v1/ban", "{'address': '127.0.0.5', 'seconds': 600}", 200, "{'expelled':0}");
    stage_run(1);
    stage_restart_server();
    actor_reconnect(ada);
    actor_reconnect(ben);
    stage_run(1);
    assert_ended(ada, PLAZA_ERR_BANNED, "spam");
    assert_ended(ben, PLAZA_ERR_BANNED, "banned");
    assert_answers("/v1/bans", NULL, 200, "[{'account':'account-0','message':'spam'},{'address':'127.0.0.5'");

    assert_answers("/v1/unban", "{'account': 'account-0'}", 200, "{}");
    stage_restart_server();
    actor_reconnect(ada);
    actor_enter(ada, NULL);
}

TEST(nobody_gets_in_before_the_bans_have_been_read) {
    open_field(10);
    assert_answers("/v1/ban", "{'address': '127.0.0.5'}", 200, "expelled");
    scene->store.mood = STORE_DOWN;
    stage_restart_server();
    stage_server()->context.authenticator.admits_guests = true;
    actor *guest = stage_add_actor("Guest");
    guest->link->address = 5;
    actor_dial(guest, NULL, NULL);
    stage_run(3);
    assert_int_equal(actor_info(guest).state, PLAZA_CLIENT_CONNECTING);
    assert_answers("/v1/bans", NULL, 503, "have yet to be read");
    scene->store.mood = STORE_WELL;
    stage_run(2);
    assert_ended(guest, PLAZA_ERR_BANNED, "banned");
}

TEST(a_ban_that_cannot_be_stored_is_not_acknowledged_and_changes_nothing) {
    open_field(10);
    const actor *ada = stage_join("Ada", vec3(0, 0, 0));
    scene->store.mood = STORE_DOWN;
    assert_answers("/v1/ban", "{'account': 'account-0'}", 503, "PLAZA_ERR_STORE");
    scene->store.mood = STORE_WELL;
    stage_run(1);
    assert_inside(ada);
    assert_answers("/v1/bans", NULL, 200, "{'bans':[]");
}

TEST(a_ticket_stays_spent_across_restarts_for_as_long_as_it_would_be_good) {
    open_field(10);
    char ticket[PLAZA_MAX_TICKET + 1];
    snprintf(ticket, sizeof ticket, "%s", stage_ticket("ada"));
    actor *first = dial_with(ticket);
    actor_enter(first, NULL);
    first->suspended = true;
    actor *thief = stage_add_actor("Thief");
    for (int elapsed_s = 0; elapsed_s < 160; elapsed_s++) {
        if (elapsed_s % 40 == 0) stage_restart_server();
        actor_dial(thief, ticket, NULL);
        stage_run(1);
        assert_ended(thief, PLAZA_ERR_TICKET, elapsed_s < 140 ? "used already" : "ticket");
    }
    assert_ended(thief, PLAZA_ERR_TICKET, "expired");
}

TEST(of_two_who_show_one_ticket_at_once_one_gets_in) {
    open_field(10);
    char ticket[PLAZA_MAX_TICKET + 1];
    snprintf(ticket, sizeof ticket, "%s", stage_ticket("ada"));
    stage_run(0.5);
    scene->store.mood = STORE_LOSES_REPLIES;
    const actor *first = dial_with(ticket), *second = dial_with(ticket);
    stage_run(1);
    scene->store.mood = STORE_WELL;
    stage_run(1);
    bool first_is_in = actor_info(first).state == PLAZA_CLIENT_READY;
    assert_int_equal(actor_info(first_is_in ? first : second).state, PLAZA_CLIENT_READY);
    assert_ended(first_is_in ? second : first, PLAZA_ERR_TICKET, "used already");
}

TEST(a_rush_for_the_last_place_spends_only_the_winners_ticket) {
    open_field(1);
    char tickets[2][PLAZA_MAX_TICKET + 1];
    snprintf(tickets[0], sizeof *tickets, "%s", stage_ticket("ada"));
    snprintf(tickets[1], sizeof *tickets, "%s", stage_ticket("ben"));
    stage_run(0.5);
    scene->store.mood = STORE_LOSES_BATCHES;
    actor *ada = dial_with(tickets[0]);
    stage_run(0.5);
    actor *ben = dial_with(tickets[1]);
    stage_run(0.5);
    scene->store.mood = STORE_WELL;
    actor_enter(ada, NULL);
    assert_ended(ben, PLAZA_ERR_SERVER_FULL, "full");
    plaza_client_disconnect(ada->client);
    stage_run(1);
    actor_dial(ben, tickets[1], NULL);
    actor_enter(ben, NULL);
}

TEST(a_kick_and_its_message_reach_someone_who_comes_back_after_a_restart) {
    open_field(10);
    actor *ada = stage_join("Ada", vec3(0, 0, 0));
    ada->link->loss = 1;
    assert_answers("/v1/kick", "{'account': 'account-0', 'message': 'cool off'}", 200, "{'expelled':1}");
    stage_restart_server();
    ada->link->loss = 0;
    stage_run(15);
    assert_ended(ada, PLAZA_ERR_KICKED, "cool off");
    actor_reconnect(ada);
    actor_enter(ada, NULL);
    stage_restart_server();
    stage_run(15);
    assert_int_equal(stage_clients(), 1);
}

TEST(the_token_of_a_replaced_session_is_void_after_a_restart) {
    open_field(10);
    actor *phone = stage_join("Ada", vec3(0, 0, 0));
    phone->link->loss = 1;
    actor *tablet = dial_with(stage_ticket(phone->account));
    actor_enter(tablet, NULL);
    tablet->suspended = true;
    stage_restart_server();
    phone->link->loss = 0;
    stage_run(15);
    assert_ended(phone, PLAZA_ERR_REPLACED, "somewhere else");
}

TEST(a_kick_takes_effect_while_the_store_is_down_and_is_stored_once_it_is_back) {
    open_field(10);
    actor *ada = stage_join("Ada", vec3(0, 0, 0));
    ada->link->loss = 1;
    scene->store.mood = STORE_DOWN;
    assert_answers("/v1/kick", "{'account': 'account-0', 'message': 'cool off'}", 504, "PLAZA_ERR_TIMEOUT");
    assert_int_equal(stage_clients(), 0);
    assert_answers("/metrics", NULL, 200, "\nplaza_unstored_revocations 2\n");
    scene->store.mood = STORE_WELL;
    stage_run(1);
    assert_answers("/metrics", NULL, 200, "\nplaza_unstored_revocations 0\n");
    stage_restart_server();
    ada->link->loss = 0;
    stage_run(15);
    assert_ended(ada, PLAZA_ERR_KICKED, "cool off");
}

TEST(while_the_store_is_down_people_get_their_connections_back_and_a_newcomer_keeps_the_ticket) {
    open_field(10);
    actor *ada = stage_join("Ada", vec3(0, 0, 0));
    char ticket[PLAZA_MAX_TICKET + 1];
    snprintf(ticket, sizeof ticket, "%s", stage_ticket("ben"));
    scene->store.mood = STORE_DOWN;
    ada->link->address = 7;
    actor *ben = dial_with(ticket);
    stage_run(12);
    assert_inside(ada);
    assert_int_equal(stage_counters().resumes, 1);
    assert_ended(ben, PLAZA_ERR_SERVER_BUSY, "cannot reach its store");
    scene->store.mood = STORE_WELL;
    actor_dial(ben, ticket, NULL);
    actor_enter(ben, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_ban_outlasts_a_restart_and_so_does_its_lifting),
        STAGE_TEST(nobody_gets_in_before_the_bans_have_been_read),
        STAGE_TEST(a_ban_that_cannot_be_stored_is_not_acknowledged_and_changes_nothing),
        STAGE_TEST(a_ticket_stays_spent_across_restarts_for_as_long_as_it_would_be_good),
        STAGE_TEST(of_two_who_show_one_ticket_at_once_one_gets_in),
        STAGE_TEST(a_rush_for_the_last_place_spends_only_the_winners_ticket),
        STAGE_TEST(a_kick_and_its_message_reach_someone_who_comes_back_after_a_restart),
        STAGE_TEST(the_token_of_a_replaced_session_is_void_after_a_restart),
        STAGE_TEST(a_kick_takes_effect_while_the_store_is_down_and_is_stored_once_it_is_back),
        STAGE_TEST(while_the_store_is_down_people_get_their_connections_back_and_a_newcomer_keeps_the_ticket),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
