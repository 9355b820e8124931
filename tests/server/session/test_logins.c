/* A guest and a ticket holder each stay the same account, whatever happens between two joins. */
#include <plaza/enet.h>

#include "tests/support/game.h"

#define RULES                                                                                                          \
    "plaza.define { attributes = { account = 'text' } }\n"                                                             \
    "function on.join(e)\n"                                                                                            \
    "  plaza.set { account = e.account, attributes = { account = e.account } }\n"                                      \
    "  plaza.grant { account = e.account, items = { joins = 1 } }\n"                                                   \
    "end"

typedef struct text {
    char text[PLAZA_CREDENTIAL_MAX + 1];
} text;

static stage *scene;

static void restart_with(const char *keys) {
    scene->keyring = keyring_from(keys);
    stage_restart_server();
    stage_server()->context.authenticator.admits_guests = true;
}

static void open_park(void) {
    scene = game_open(RULES);
    restart_with(TEST_KEYS);
}

/* Says nothing about who the client is. `name` is the server's address as the client's login sees it. */
static void dial_as(actor *self, const char *name) {
    plaza_transport transport;
    plaza_network_use_link(self->link);
    assert_ok(plaza_enet_open(PLAZA_VIRTUAL_ADDRESS, NULL, &transport, sizeof transport, NULL));
    transport.address = name;
    assert_ok(plaza_client_connect(self->client, &transport, NULL));
    plaza_network_use_link(NULL);
}

static void dial(actor *self) {
    dial_as(self, PLAZA_VIRTUAL_ADDRESS);
}

/* Enters, and returns the account that the rules have seen. */
static text settle(actor *self) {
    text account;
    actor_enter(self, NULL);
    stage_run(1);
    snprintf(account.text, sizeof account.text, "%s", attribute_of(self, self->id, "account").text);
    REQUIRE(*account.text);
    return account;
}

static text join(actor *self) {
    dial(self);
    return settle(self);
}

static void leave(actor *self) {
    plaza_client_disconnect(self->client);
    stage_run(1);
}

static void stop_server(void) {
    plaza_fleet_stop(&stage_server()->fleet);
    stage_run(1);
}

static actor *cast_twin_of(const actor *other) {
    actor *twin = stage_add_actor("Twin");
    assert_ok(plaza_client_set_credential(twin->client, plaza_client_credential(other->client), NULL));
    return twin;
}

TEST(a_guest_who_connects_again_has_the_same_account_name_and_outfit) {
    open_park();
    actor *ada = stage_add_actor("Ada");
    assert_string_equal(plaza_client_credential(ada->client), "");
    const text account = join(ada);
    assert_reply(ada, ASK(ada, set_attributes, FIELDS(plaza_field_text("outfit.0", "hats/top"))), PLAZA_OK, "");
    assert_ok(command("set", "{'account': '%s', 'attributes': {'outfit.1': 'costumes/ghost'}}", account.text));
    stage_run(1);
    leave(ada);

    assert_string_equal(join(ada).text, account.text);
    assert_true(items_of(ada, "joins") == 2 && count_events(ada, PLAZA_EVENT_CREDENTIAL) == 1);
    assert_string_equal(plaza_client_avatar_name(ada->client, ada->id), "Ada");
    assert_string_equal(plaza_client_avatar_outfit(ada->client, ada->id, 0), "hats/top");
    assert_string_equal(plaza_client_avatar_outfit(ada->client, ada->id, 1), "");
    assert_string_not_equal(join(stage_add_actor("Ada")).text, account.text);
}

TEST(a_guest_outlasts_a_crash_and_a_stop_of_a_server_whose_key_is_new_each_time) {
    open_park();
    actor *ada = stage_add_actor("Ada");
    const text account = join(ada);
    restart_with(KEYS_WITH(OTHER_SECRET, ""));
    stage_run(4);
    assert_string_equal(settle(ada).text, account.text);

    stop_server();
    assert_ended(ada, PLAZA_ERR_SERVER_STOPPED, "shutting down");
    restart_with(KEYS_WITH(SERVER_SECRET, ""));
    assert_string_equal(join(ada).text, account.text);
    assert_int_equal(items_of(ada, "joins"), 3);
}

/* The expected name is from Python's hashlib.blake2b, with digest_size=16 and person=b"PlazaGuest". */
TEST(a_saved_credential_names_the_same_account_in_every_version) {
    open_park();
    actor *ada = stage_add_actor("Ada");
    const char *saved = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f\n";
    assert_ok(plaza_client_set_credential(ada->client, saved, NULL));
    assert_string_equal(join(ada).text, "guest:ff205f63b39037f0364b778bbd9dad63");
    assert_status(plaza_client_set_credential(ada->client, NULL, NULL), PLAZA_ERR_STATE);
    leave(ada);
    assert_status(plaza_client_set_credential(ada->client, saved + 1, NULL), PLAZA_ERR_ARGUMENT);
    assert_status(plaza_client_set_credential(ada->client, "guest:1", NULL), PLAZA_ERR_ARGUMENT);
    assert_ok(plaza_client_set_credential(ada->client, NULL, NULL));
    join(ada);
    assert_true(items_of(ada, "joins") == 1 && count_events(ada, PLAZA_EVENT_CREDENTIAL) == 1);
}

TEST(a_credential_of_the_wrong_size_is_refused) {
    Plaza__Credential credential = PLAZA__CREDENTIAL__INIT;
    credential.secret = (ProtobufCBinaryData){3, (uint8_t[3]){0}};
    Plaza__Hello hello = PLAZA__HELLO__INIT;
    hello.protocol_version = PLAZA_PROTOCOL_VERSION;
    hello.name = (char[]){"Ada"};
    hello.credential = &credential;
    plaza_error error;
    assert_status(plaza_check_hello(&hello, &error), PLAZA_ERR_PROTOCOL);
    assert_contains(error.message, "credential has 32 bytes, not 3");
}

TEST(a_credential_is_shown_only_to_the_host_that_gave_it) {
    open_park();
    actor *ada = stage_add_actor("Ada");
    static const struct {
        const char *address;
        int64_t joins;
    } logins[] = {{"park.example:7777", 1},
                  {"other.example:7777", 1},
                  {"wss://Park.Example/plaza", 2},
                  {"wss://other.example/park.example", 2},
                  {"wss://park.example:1@third.example", 1},
                  {"park.example", 3}};
    for (size_t i = 0; i < PLAZA_COUNT(logins); i++) {
        dial_as(ada, logins[i].address);
        settle(ada);
        assert_int_equal(items_of(ada, "joins"), logins[i].joins);
        leave(ada);
    }
}

TEST(the_later_of_two_clients_with_one_credential_stays) {
    for (int away = 0; away < 2; away++) {
        open_park();
        actor *first = stage_add_actor("Ada");
        const text account = join(first);
        actor *second = cast_twin_of(first);
        first->link->loss = away;
        assert_string_equal(join(second).text, account.text);
        first->link->loss = 0;
        stage_run(20);
        assert_ended(first, PLAZA_ERR_REPLACED, "somewhere else");
        assert_true(actor_info(second).avatar == second->id && !count_events(second, PLAZA_EVENT_INTERRUPTED));
        stage_close(NULL);
    }
}

TEST(a_guest_whose_own_earlier_hello_arrives_late_is_not_sent_away) {
    open_park();
    actor *ada = stage_add_actor("Ada");
    const text account = join(ada);
    leave(ada);
    dial(ada);
    while (stage_counters().joins < 2) stage_run(0.001);
    ada->link->address = 1;
    settle(ada);

    /* To the server, a Hello that was held up on the first connection is the same as this one. */
    actor *stray = cast_twin_of(ada);
    dial(stray);
    while (stage_counters().joins < 4) stage_run(0.001);
    stray->suspended = true;
    stage_run(3);
    assert_int_equal(count_events(ada, PLAZA_EVENT_RESTARTED), 1);
    assert_string_equal(settle(ada).text, account.text);
}

TEST(a_kicked_guest_can_join_again_and_then_resume) {
    open_park();
    actor *ada = stage_add_actor("Ada");
    const text account = join(ada);
    stage_kick(account.text, "cool off");
    stage_run(1);
    assert_ended(ada, PLAZA_ERR_KICKED, "cool off");
    assert_string_equal(join(ada).text, account.text);
    ada->link->address = 1;
    stage_run(4);
    assert_int_equal(count_events(ada, PLAZA_EVENT_RESUMED), 1);
}

TEST(a_server_for_tickets_refuses_a_credential_and_the_guest_keeps_it) {
    open_park();
    actor *ada = stage_add_actor("Ada");
    const text account = join(ada);
    leave(ada);
    stage_restart_server();
    dial(ada);
    stage_run(1);
    assert_ended(ada, PLAZA_ERR_TICKET, "needs a ticket");
    restart_with(TEST_KEYS);
    assert_string_equal(join(ada).text, account.text);
}

TEST(a_ticket_holder_who_connects_again_after_a_stop_is_the_same_account) {
    open_park();
    actor *ada = stage_connect("Ada");
    settle(ada);
    stop_server();
    dial(ada); /* Too early, which must not cost it the token. */
    stage_run(20);
    restart_with(TEST_KEYS);
    assert_string_equal(join(ada).text, ada->account);
    assert_int_equal(count_events(ada, PLAZA_EVENT_TICKET_NEEDED), 0);
}

TEST(a_ticket_holder_without_a_good_token_is_asked_for_a_ticket_and_never_made_a_guest) {
    enum { LEFT, KICKED, NEW_KEY, ELSEWHERE, CASES };
    for (int why = 0; why < CASES; why++) {
        open_park();
        actor *ada = stage_connect("Ada");
        settle(ada);
        if (why == LEFT) leave(ada);
        if (why == KICKED) stage_kick(ada->account, "");
        stop_server();
        restart_with(why == NEW_KEY ? KEYS_WITH(OTHER_SECRET, HS256_KEY) : TEST_KEYS);
        ada->has_no_backend = true;
        dial_as(ada, why == ELSEWHERE ? "other.example" : PLAZA_VIRTUAL_ADDRESS);
        stage_run(16);
        assert_ended(ada, PLAZA_ERR_TICKET, "");
        assert_true(count_events(ada, PLAZA_EVENT_TICKET_NEEDED) == 1 && !stage_counters().joins);

        dial(ada);
        stage_run(2); /* The connection is open by now, and waits. */
        assert_ok(plaza_client_set_ticket(ada->client, stage_ticket(ada->account), NULL));
        stage_run(0.2);
        assert_int_equal(stage_counters().joins, 1);
        assert_string_equal(settle(ada).text, ada->account);
        stage_close(NULL);
    }
}

TEST(a_ticket_holder_becomes_the_guest_that_it_was_only_by_asking) {
    open_park();
    actor *ada = stage_add_actor("Ada");
    const text guest = join(ada);
    leave(ada);
    actor_reconnect(ada);
    assert_string_equal(settle(ada).text, ada->account);
    stop_server();
    restart_with(TEST_KEYS);
    assert_ok(plaza_client_set_ticket(ada->client, NULL, NULL));
    assert_string_equal(join(ada).text, guest.text);
}

TEST(a_ticket_that_met_a_full_server_admits_at_the_next_connect) {
    scene = game_open(RULES);
    scene->config.max_clients = 1;
    restart_with(TEST_KEYS);
    actor *first = stage_connect("First");
    settle(first);
    actor *ada = stage_connect("Ada");
    stage_run(1);
    assert_ended(ada, PLAZA_ERR_SERVER_FULL, "full");
    leave(first);
    assert_string_equal(join(ada).text, ada->account);
    assert_int_equal(count_events(ada, PLAZA_EVENT_TICKET_NEEDED), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_guest_who_connects_again_has_the_same_account_name_and_outfit),
        STAGE_TEST(a_guest_outlasts_a_crash_and_a_stop_of_a_server_whose_key_is_new_each_time),
        STAGE_TEST(a_saved_credential_names_the_same_account_in_every_version),
        STAGE_TEST(a_credential_of_the_wrong_size_is_refused),
        STAGE_TEST(a_credential_is_shown_only_to_the_host_that_gave_it),
        STAGE_TEST(the_later_of_two_clients_with_one_credential_stays),
        STAGE_TEST(a_guest_whose_own_earlier_hello_arrives_late_is_not_sent_away),
        STAGE_TEST(a_kicked_guest_can_join_again_and_then_resume),
        STAGE_TEST(a_server_for_tickets_refuses_a_credential_and_the_guest_keeps_it),
        STAGE_TEST(a_ticket_holder_who_connects_again_after_a_stop_is_the_same_account),
        STAGE_TEST(a_ticket_holder_without_a_good_token_is_asked_for_a_ticket_and_never_made_a_guest),
        STAGE_TEST(a_ticket_holder_becomes_the_guest_that_it_was_only_by_asking),
        STAGE_TEST(a_ticket_that_met_a_full_server_admits_at_the_next_connect),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
