/* A single server is a fleet of one: it hosts several rooms without Redis. */
#include "tests/support/admin.h"

#define PARKS PLAZA_SOURCE_DIR "/tests/server/fleet/parks"

static stage *scene;

static void open_server(uint32_t places) {
    static const char *const flags[] = {
        "--park",        PARKS "/field.json",     "--rules", PARKS "/field.lua", "--parks", PARKS,
        "--room-size=3", "--private-room-size=2", NULL};
    plaza_room_config config = stage_config();
    config.max_clients = places;
    scene = stage_open(park_file(PARKS "/field.json"), config);
    scene->flags = flags;
    stage_restart_server();
}

/* `claims` are further members of its ticket. */
static actor *dial_as(actor *self, const char *park, const char *claims) {
    static int serial;
    char payload[256], ticket[PLAZA_MAX_TICKET + 1];
    snprintf(payload, sizeof payload, "{'sub': '%s', 'park': '%s', 'aud': 'plaza', 'jti': '%d', 'exp': 1800000600%s%s}",
             self->account, park, ++serial, *claims ? ", " : "", claims);
    REQUIRE(plaza_ticket_sign(scene->keyring.ticket_keys, "{\"alg\":\"HS256\"}", json(payload), ticket));
    actor_dial(self, ticket, NULL);
    return self;
}

static actor *dial(const char *park, const char *claims) {
    return dial_as(stage_add_actor("Someone"), park, claims);
}

static actor *join(const char *park, const char *claims) {
    actor *self = dial(park, claims);
    actor_enter(self, NULL);
    stage_run(0.5);
    return self;
}

static void assert_refused(const char *park, const char *claims, plaza_status status, const char *why) {
    const actor *self = dial(park, claims);
    stage_run(1);
    assert_ended(self, status, why);
}

static uint64_t room_of(const actor *self) {
    return actor_info(self).room;
}

static void ask_rules(const actor *self, const char *what) {
    const plaza_field field = plaza_field_text("what", what);
    assert_ok(plaza_client_request(self->client, "ask", &field, 1, NULL, NULL));
    stage_run(1);
}

static size_t count_rooms(void) {
    size_t count = 0;
    FOR_EACH_ROOM(room, &stage_server()->fleet) count++;
    return count;
}

static bool sees_open_chest(const actor *self) {
    plaza_prop chest;
    plaza_field open = {0};
    REQUIRE(plaza_client_get_props(self->client, &chest, 1, sizeof chest) == 1);
    plaza_client_get_attribute(self->client, chest.id, "open", &open);
    return open.integer;
}

TEST(a_full_room_overflows_into_another_which_closes_once_it_is_empty) {
    open_server(5);
    actor *people[5];
    for (size_t i = 0; i < 5; i++) people[i] = join("Field", "");
    stage_run(2);
    assert_true(room_of(people[2]) == 0 && room_of(people[3]) != 0 && room_of(people[4]) == room_of(people[3]));
    assert_int_equal(count_events(people[0], PLAZA_EVENT_AVATAR_ENTERED), 3); /* With the NPC. */
    assert_int_equal(count_events(people[3], PLAZA_EVENT_AVATAR_ENTERED), 2);
    assert_refused("Cave", "", PLAZA_ERR_SERVER_FULL, "all 5 places");
    assert_answers("/v1/fleet", NULL, 200, "'size':3,'people':2");

    assert_int_equal(count_rooms(), 3);
    plaza_client_disconnect(people[3]->client);
    plaza_client_disconnect(people[4]->client);
    stage_run(12);
    assert_int_equal(count_rooms(), 2);
}

TEST(a_ticket_chooses_the_park_a_private_room_or_a_friends) {
    open_server(20);
    const actor *ada = join("Cave", ""), *ben = join("Field", "'room_code': 'tea'");
    assert_at(actor_position(ada), vec3(5, 0, 5), 0.1);
    assert_int_equal(room_of(join("Field", "")), 0);
    assert_true(room_of(ben) != 0 && room_of(ben) != room_of(ada));
    assert_int_equal(room_of(join("Field", "'friend': 'account-1'")), room_of(ben));
    assert_int_not_equal(room_of(join("Cave", "'room_code': 'tea'")), room_of(ben));
    assert_refused("Moon", "", PLAZA_ERR_REFUSED, "no server has the park \"Moon\"");
}

TEST(a_rush_and_a_portal_wait_in_order_for_the_seats_of_a_full_room) {
    open_server(20);
    actor *walker = join("Field", ""), *rush[3];
    for (size_t i = 0; i < 3; i++) rush[i] = dial("Cave", "'room_code': 'tea'");
    stage_run(1);
    for (size_t i = 0; i < 2; i++) { /* The last to arrive goes last. */
        actor *self = rush[i];
        if (!actor_info(self).queue_position) continue;
        rush[i] = rush[2];
        rush[2] = self;
    }
    assert_answers("/v1/portal", "{'account': 'account-0', 'park': 'Cave', 'room_code': 'tea'}", 200, "");
    stage_run(20);
    assert_int_equal(actor_info(rush[2]).queue_position, 1);
    assert_int_equal(actor_info(walker).queue_position, 2);
    assert_answers("/v1/fleet", NULL, 200, "'Cave':2");
    uint64_t room = room_of(rush[0]);
    plaza_client_disconnect(rush[0]->client);
    stage_run(1);
    assert_true(room_of(rush[2]) == room && actor_info(walker).queue_position == 1);
    plaza_client_disconnect(rush[1]->client);
    stage_run(1);
    assert_true(room_of(walker) == room && last_event(walker, PLAZA_EVENT_RESTARTED).reason == PLAZA_RESTART_PORTAL);
}

TEST(a_party_gets_a_room_with_seats_for_all_and_strangers_do_not_take_them) {
    open_server(20);
    join("Field", "");
    actor *first = join("Field", "'party': 'p', 'party_size': 3");
    actor *again = stage_add_actor("Again");
    memcpy(again->account, first->account, sizeof again->account);
    first = dial_as(again, "Field", "'party': 'p', 'party_size': 3");
    stage_run(1);
    assert_answers("/v1/fleet", NULL, 200, "'people':1,'reserved':2");
    for (int i = 0; i < 3; i++) assert_int_not_equal(room_of(join("Field", "")), room_of(first));
    for (int i = 0; i < 2; i++) {
        assert_int_equal(room_of(join("Field", "'party': 'p', 'party_size': 3")), room_of(first));
    }
}

TEST(a_portal_takes_attributes_and_items_to_another_park) {
    open_server(20);
    actor *ada = join("Field", "");
    const plaza_field mood = plaza_field_text("mood", "curious");
    assert_ok(plaza_client_set_attributes(ada->client, &mood, 1, NULL, NULL));
    ask_rules(ada, "coin");
    ask_rules(ada, "portal");
    assert_int_equal(last_event(ada, PLAZA_EVENT_RESTARTED).reason, PLAZA_RESTART_PORTAL);
    actor_enter(ada, NULL);
    stage_run(1);
    plaza_field carried = {0};
    plaza_client_get_attribute(ada->client, ada->id, "mood", &carried);
    assert_string_equal(carried.text, "curious");
    assert_int_equal(plaza_client_count(ada->client, PLAZA_HOLDING_ITEM, "coin"), 1);
    assert_at(actor_position(ada), vec3(5, 0, 5), 0.1);
    assert_answers("/v1/presence?account=account-0", NULL, 200, "'park':'Cave'");
    assert_int_equal(stage_clients(), 1);
}

/* Fills a private room, and returns someone in another park who has an attribute to carry. */
static actor *prepare_portal(actor *occupants[2]) {
    open_server(20);
    actor *ada = join("Field", "");
    for (size_t i = 0; i < 2; i++) occupants[i] = join("Cave", "'room_code': 'tea'");
    const plaza_field mood = plaza_field_text("mood", "curious");
    assert_ok(plaza_client_set_attributes(ada->client, &mood, 1, NULL, NULL));
    stage_run(1);
    return ada;
}

static void send_through_portal(void) {
    assert_answers("/v1/portal", "{'account': 'account-0', 'park': 'Cave', 'room_code': 'tea'}", 200, "");
}

static void assert_arrives_after_a_crash(actor *ada, actor *occupants[2]) {
    uint64_t room = room_of(occupants[0]);
    occupants[0]->suspended = occupants[1]->suspended = true;
    stage_restart_server();
    stage_run(15);
    assert_int_equal(room_of(ada), room);
    assert_int_equal(last_event(ada, PLAZA_EVENT_RESTARTED).reason, PLAZA_RESTART_PORTAL);
    actor_enter(ada, NULL);
    stage_run(1);
    plaza_field carried = {0};
    assert_true(plaza_client_get_attribute(ada->client, ada->id, "mood", &carried));
    assert_string_equal(carried.text, "curious");
}

TEST(a_pending_portal_outlives_a_crash_and_is_taken_once) {
    actor *occupants[2], *ada = prepare_portal(occupants);
    ada->suspended = true;
    send_through_portal();
    stage_run(0.2);
    ada->suspended = false;
    assert_arrives_after_a_crash(ada, occupants);

    stage_restart_server();
    stage_run(15);
    assert_int_equal(count_events(ada, PLAZA_EVENT_RESTARTED), 2);
    assert_int_not_equal(last_event(ada, PLAZA_EVENT_RESTARTED).reason, PLAZA_RESTART_PORTAL);
}

TEST(a_portal_is_stored_once_the_store_works_again) {
    actor *occupants[2], *ada = prepare_portal(occupants);
    scene->store.mood = STORE_DOWN;
    send_through_portal();
    stage_run(2);
    scene->store.mood = STORE_WELL;
    stage_run(1);
    assert_arrives_after_a_crash(ada, occupants);
}

TEST(a_portal_lasts_for_as_long_as_the_wait_for_a_seat) {
    actor *occupants[2], *ada = prepare_portal(occupants);
    send_through_portal();
    stage_run(1.5 * PLAZA_TOKEN_LIFETIME_S);
    assert_int_equal(actor_info(ada).queue_position, 1);
    assert_arrives_after_a_crash(ada, occupants);
}

TEST(a_new_login_ends_the_session_in_another_room) {
    open_server(20);
    const actor *first = join("Cave", "");
    actor *second = stage_add_actor("Again");
    memcpy(second->account, first->account, sizeof second->account);
    actor_reconnect(second);
    stage_run(1);
    assert_ended(first, PLAZA_ERR_REPLACED, "");
    assert_true(actor_info(second).state == PLAZA_CLIENT_READY && stage_clients() == 1);
}

TEST(commands_go_to_the_named_room_or_to_that_of_their_account) {
    open_server(20);
    const actor *ada = join("Field", ""), *ben = join("Field", "'room_code': 'tea'");
    char path[64];
    snprintf(path, sizeof path, "/v1/set?room=%s", plaza_hex_of(room_of(ben)).text);
    assert_answers(path, "{'prop': 'chest', 'attributes': {'open': true}}", 200, "");
    assert_answers("/v1/teleport", "{'account': 'account-1', 'position': [20, 0, 0]}", 200, "");
    assert_answers("/v1/announce", "{'text': 'Fireworks'}", 200, "");
    assert_answers("/v1/park?room=12", "{}", 404, "no such room");
    stage_run(2);
    assert_true(sees_open_chest(ben) && !sees_open_chest(ada));
    assert_at(actor_position(ben), vec3(20, 0, 0), 0.1);
    assert_true(strcmp(ada->announcement, "Fireworks") == 0 && strcmp(ben->announcement, "Fireworks") == 0);
}

TEST(after_a_crash_people_return_to_their_own_rooms_as_those_were_saved) {
    open_server(20);
    actor *people[] = {join("Field", ""), join("Cave", ""), join("Field", "'room_code': 'tea'")};
    uint64_t rooms[3];
    for (size_t i = 0; i < 3; i++) rooms[i] = room_of(people[i]);
    ask_rules(people[2], "open");
    stage_run(15);
    stage_restart_server();
    stage_run(15);
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(count_events(people[i], PLAZA_EVENT_RESTARTED), 1);
        assert_int_equal(room_of(people[i]), rooms[i]);
        actor_enter(people[i], NULL);
    }
    stage_run(2);
    assert_true(sees_open_chest(people[2]) && !sees_open_chest(people[0]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_full_room_overflows_into_another_which_closes_once_it_is_empty),
        STAGE_TEST(a_ticket_chooses_the_park_a_private_room_or_a_friends),
        STAGE_TEST(a_rush_and_a_portal_wait_in_order_for_the_seats_of_a_full_room),
        STAGE_TEST(a_party_gets_a_room_with_seats_for_all_and_strangers_do_not_take_them),
        STAGE_TEST(a_portal_takes_attributes_and_items_to_another_park),
        STAGE_TEST(a_pending_portal_outlives_a_crash_and_is_taken_once),
        STAGE_TEST(a_portal_is_stored_once_the_store_works_again),
        STAGE_TEST(a_portal_lasts_for_as_long_as_the_wait_for_a_seat),
        STAGE_TEST(a_new_login_ends_the_session_in_another_room),
        STAGE_TEST(commands_go_to_the_named_room_or_to_that_of_their_account),
        STAGE_TEST(after_a_crash_people_return_to_their_own_rooms_as_those_were_saved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
