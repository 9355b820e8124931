#include "tests/support/game.h"

static const char rules[] = "plaza.define { attributes = {"
                            "  mood = { type = 'text', owner = 'client', choices = { 'blush', 'sweat' } },"
                            "  height = { type = 'number', owner = 'client', min = 1, max = 2 },"
                            "  note = { type = 'text', owner = 'client', private = true },"
                            "  title = { type = 'text', stored = true }, a = 'text', b = 'text', c = 'text',"
                            "  ['outfit.0'] = { stored = true }, ['outfit.2'] = { owner = 'server' } } }";

static void set(const actor *self, plaza_field field, plaza_status status, const char *why) {
    assert_reply(self, ASK(self, set_attributes, &field, 1), status, why);
}

TEST(viewers_get_the_public_ones_and_the_owner_gets_all) {
    game_open(rules);
    actor *ada = game_join("Ada", 0, 0), *ben = game_join("Ben", 5, 0);
    assert_reply(ada,
                 ASK(ada, set_attributes,
                     FIELDS(plaza_field_text("mood", "blush"), plaza_field_integer("height", 2),
                            plaza_field_text("note", "secret"))),
                 PLAZA_OK, "");
    assert_string_equal(attribute_of(ada, ada->id, "note").text, "secret");
    stage_run(2);
    actor *late = game_join("Cy", 0, 5);
    stage_run(2);
    for (const actor *viewer = ben; viewer; viewer = viewer == ben ? late : NULL) {
        assert_string_equal(attribute_of(viewer, ada->id, "mood").text, "blush");
        assert_int_equal(attribute_of(viewer, ada->id, "height").type, PLAZA_FIELD_NUMBER);
        assert_int_equal(plaza_client_get_attributes(viewer->client, ada->id, NULL, 0), 2);
        assert_int_equal(plaza_client_attributes_version(viewer->client, ada->id), 1);
        assert_int_equal(count_events(viewer, PLAZA_EVENT_ATTRIBUTES_CHANGED), 1);
    }
    set(ada, plaza_field_none("mood"), PLAZA_OK, "");
    stage_run(1);
    assert_int_equal(attribute_of(ben, ada->id, "mood").type, PLAZA_FIELD_NONE);
}

TEST(types_bounds_and_owners_are_held_to) {
    game_open(rules);
    actor *ada = game_join("Ada", 0, 0);
    set(ada, plaza_field_text("mood", "fury"), PLAZA_ERR_ARGUMENT, "\"fury\" is not among the choices for \"mood\"");
    set(ada, plaza_field_number("height", 2.5), PLAZA_ERR_ARGUMENT, "\"height\" must be from 1 to 2, not 2.5");
    set(ada, plaza_field_flag("height", 1), PLAZA_ERR_ARGUMENT, "of the type number, not flag");
    set(ada, plaza_field_text("hat", "x"), PLAZA_ERR_ARGUMENT, "defines no attribute \"hat\"");
    set(ada, plaza_field_text("title", "Queen"), PLAZA_ERR_REFUSED, "only the server sets \"title\"");
    set(ada, plaza_field_text("name", "Admin"), PLAZA_ERR_REFUSED, "only the server");
    assert_string_equal(plaza_client_avatar_outfit(ada->client, ada->id, 2), ""); /* Its Hello had filled that slot. */
    assert_status(
        command("set", "{'account': 'account-0', 'attributes': {'a': '%090d', 'b': '%090d', 'c': '%090d'}}", 0, 0, 0),
        PLAZA_ERR_LIMIT);
    assert_contains(game_error.message, "the public attributes: the fields take 291 bytes, where the limit is 240");
    assert_status(command("set", "{'park': true, 'attributes': {'name': 'x'}}"), PLAZA_ERR_ARGUMENT);
    assert_int_equal(plaza_client_attributes_version(ada->client, ada->id), 0);
    assert_ok(command("set", "{'account': 'account-0', 'attributes': {'a': 'x'}, 'version': 0}"));
    assert_status(command("set", "{'account': 'account-0', 'unset': ['a'], 'version': 0}"), PLAZA_ERR_CONFLICT);
}

TEST(a_change_made_out_of_view_is_not_hidden_by_the_cache) {
    game_open(rules);
    actor *ada = game_join("Ada", 0, 0), *ben = game_join("Ben", 5, 0);
    stage_run(2);
    stage_teleport(ada, vec3(-150, 0, 0));
    stage_run(8);
    REQUIRE(!actor_can_see(ben, ada));
    set(ada, plaza_field_text("outfit.1", "capes/red"), PLAZA_OK, "");
    assert_ok(command("set", "{'account': 'account-0', 'attributes': {'name': 'Lady Ada'}}"));
    stage_run(3);
    stage_teleport(ada, vec3(0, 0, 0));
    for (int frame = 0; frame < 200; frame++) {
        stage_frame(ben);
        const char *name = plaza_client_avatar_name(ben->client, ada->id);
        REQUIRE(!name || strcmp(name, "Lady Ada") == 0);
    }
    assert_string_equal(plaza_client_avatar_outfit(ben->client, ada->id, 1), "capes/red");
    assert_string_equal(plaza_client_avatar_name(ada->client, ada->id), "Lady Ada");
}

TEST(the_last_of_many_changes_arrives_over_a_bad_link) {
    game_open(rules);
    actor *ada = game_join("Ada", 0, 0), *ben = game_join("Ben", 5, 0);
    *ben->link = (plaza_link){.loss = 0.3, .latency_us = 150000, .jitter_us = 50000};
    for (int i = 0; i < 40; i++) {
        assert_ok(command("set", "{'account': 'account-0', 'attributes': {'a': '%d', 'outfit.3': 'shoes/%d'}}", i, i));
        assert_ok(command("set", "{'park': true, 'attributes': {'b': '%d'}}", i));
        assert_ok(command("set", "{'venue': 'Hall', 'attributes': {'c': '%d'}}", i));
        stage_run(0.17);
    }
    stage_run(15);
    assert_string_equal(attribute_of(ben, ada->id, "a").text, "39");
    assert_string_equal(plaza_client_avatar_outfit(ben->client, ada->id, 3), "shoes/39");
    assert_string_equal(attribute_of(ben, PLAZA_PARK_ID, "b").text, "39");
    assert_string_equal(attribute_of(ben, PLAZA_VENUE_ID(0), "c").text, "39");
}

TEST(stored_ones_show_once_stored_and_outlast_a_crash) {
    stage *scene = game_open(rules);
    actor *ada = game_join("Ada", 0, 0);
    scene->store.mood = STORE_DOWN;
    set(ada, plaza_field_text("outfit.0", "hats/top"), PLAZA_ERR_STORE, "nothing has changed");
    assert_string_equal(plaza_client_avatar_outfit(ada->client, ada->id, 0), "hats/straw");
    scene->store.mood = STORE_WELL;
    set(ada, plaza_field_text("outfit.0", "hats/top"), PLAZA_OK, "");
    assert_ok(command("set", "{'account': 'account-0', 'attributes': {'title': 'Queen', 'a': 'passing'}}"));
    stage_restart_server();
    while (count_events(ada, PLAZA_EVENT_READY) < 2) stage_frame(ada);
    actor_enter(ada, NULL);
    assert_string_equal(plaza_client_avatar_outfit(ada->client, ada->id, 0), "hats/top");
    assert_string_equal(attribute_of(ada, ada->id, "title").text, "Queen");
    assert_int_equal(attribute_of(ada, ada->id, "a").type, PLAZA_FIELD_NONE);
}

TEST(a_new_definition_hides_or_drops_what_it_no_longer_shows) {
    game_open(rules);
    actor *ada = game_join("Ada", 0, 0), *ben = game_join("Ben", 5, 0);
    assert_ok(command("set", "{'account': 'account-0', 'attributes': {'a': 'x', 'b': 'y', 'c': 'z'}}"));
    stage_run(2);
    assert_ok(reload_rules(
        "plaza.define { attributes = { a = { type = 'text', private = true }, b = 'integer', c = 'text' } }"));
    stage_run(1);
    assert_int_equal(plaza_client_get_attributes(ben->client, ada->id, NULL, 0), 1);
    assert_int_equal(plaza_client_get_attributes(ada->client, ada->id, NULL, 0), 2);
}

TEST(changes_that_everyone_must_be_sent_are_rate_limited) {
    game_open(rules);
    actor *ada = game_join("Ada", 0, 0);
    for (int i = 0; i < 8; i++) ASK(ada, set_attributes, FIELDS(plaza_field_number("height", 1 + i / 10.0)));
    set(ada, plaza_field_number("height", 2), PLAZA_ERR_LIMIT, "the limit is 2 a second");
    stage_run(0.5);
    set(ada, plaza_field_number("height", 2), PLAZA_OK, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(viewers_get_the_public_ones_and_the_owner_gets_all),
        STAGE_TEST(types_bounds_and_owners_are_held_to),
        STAGE_TEST(a_change_made_out_of_view_is_not_hidden_by_the_cache),
        STAGE_TEST(the_last_of_many_changes_arrives_over_a_bad_link),
        STAGE_TEST(stored_ones_show_once_stored_and_outlast_a_crash),
        STAGE_TEST(a_new_definition_hides_or_drops_what_it_no_longer_shows),
        STAGE_TEST(changes_that_everyone_must_be_sent_are_rate_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
