#include "tests/support/game.h"

static const char rules[] =
    "plaza.define { interactions = { swap = { consent = true, fields = { give = 'text', take = 'text' } }, open = {} } "
    "}\n"
    "function on.interaction(e)\n"
    "  if e.name == 'open' then\n"
    "    plaza.grant { account = e.account, items = { gem = 1 }, key = e.target.prop, request = e.request }\n"
    "    return\n"
    "  end\n"
    "  plaza.swap { account = e.account, with = e.target.account, gives = { [e.fields.give] = 1 },\n"
    "               takes = { [e.fields.take] = 1 }, request = e.request }\n"
    "end";
static stage *scene;
static actor *ada, *ben;

static actor *trader(const char *name, const char *item) {
    actor *self = game_join(name, (float)scene->actor_count / 4, 0);
    assert_ok(command("grant", "{'account': '%s', 'items': {'%s': 1}, 'key': '%s'}", self->account, item, name));
    stage_run(2);
    return self;
}

static void meet(void) {
    scene = game_open(rules);
    ada = trader("Ada", "fox");
    ben = trader("Ben", "koi");
}

static uint64_t offer_fox(const actor *to, const char *take) {
    uint64_t request =
        ASK(ada, interact, to->id, "swap", FIELDS(plaza_field_text("give", "fox"), plaza_field_text("take", take)));
    stage_run(0.2);
    return request;
}

static uint64_t accept_offer(const actor *self) {
    return ASK(self, answer, last_event(self, PLAZA_EVENT_OFFER).number, 1);
}

static int64_t stored(const actor *self, const char *item) {
    return stored_count(&scene->store, self->account, item, false);
}

/* Returns whether both items have moved. Otherwise neither has. */
static bool has_swapped(void) {
    int64_t moved = stored(ada, "koi");
    REQUIRE(stored(ben, "fox") == moved && stored(ada, "fox") == 1 - moved && stored(ben, "koi") == 1 - moved);
    return moved;
}

TEST(a_swap_is_stored_and_shown_before_it_is_acknowledged) {
    meet();
    uint64_t request = offer_fox(ben, "koi");
    assert_reply(ben, accept_offer(ben), PLAZA_OK, "");
    REQUIRE(has_swapped() && items_of(ben, "fox") == 1 && items_of(ben, "koi") == 0);
    assert_reply(ada, request, PLAZA_OK, "");
    plaza_holding holding;
    assert_int_equal(plaza_client_get_holdings(ada->client, &holding, 1, sizeof holding), 1);
    REQUIRE(strcmp(holding.name, "koi") == 0 && holding.count == 1 && holding.kind == PLAZA_HOLDING_ITEM);
    assert_int_equal(count_events(ada, PLAZA_EVENT_HOLDING_CHANGED), 3);
}

TEST(one_card_that_two_people_accept_at_once_is_swapped_once) {
    meet();
    actor *cy = trader("Cy", "moon");
    offer_fox(ben, "koi");
    offer_fox(cy, "moon");
    uint64_t first = accept_offer(ben), second = accept_offer(cy);
    plaza_status outcomes[] = {await_reply(ben, first)->event.reason, await_reply(cy, second)->event.reason};
    REQUIRE(outcomes[0] + outcomes[1] == PLAZA_ERR_LACKING && outcomes[0] * outcomes[1] == PLAZA_OK);
    REQUIRE(stored(ben, "fox") + stored(cy, "fox") == 1 && stored(ada, "koi") + stored(ada, "moon") == 1);
    REQUIRE(stored(ben, "fox") + stored(ben, "koi") == 1 && stored(cy, "fox") + stored(cy, "moon") == 1);
}

/* At every moment from before the acceptance arrives to after it is stored. */
TEST(whenever_one_leaves_or_the_server_dies_both_items_move_or_neither) {
    int swapped[2] = {0};
    for (int try = 0; try < 40; try++) {
        meet();
        offer_fox(ben, "koi");
        ben->link->latency_us = 40000;
        uint64_t request = accept_offer(ben);
        stage_run(0.001 + floor(try / 2.0) * 0.007);
        if (try % 2) {
            stage_restart_server();
        } else {
            plaza_client_disconnect(ada->client);
        }
        plaza_status told = await_reply(ben, request)->event.reason;
        swapped[try % 2] += has_swapped();
        REQUIRE(told == PLAZA_ERR_TIMEOUT || has_swapped() == (told == PLAZA_OK));
        stage_close(NULL);
    }
    assert_between(swapped[0], 1, 19);
    assert_between(swapped[1], 1, 19);
}

TEST(a_chest_that_a_hundred_open_in_one_tick_and_again_is_granted_once) {
    scene = game_open(rules);
    assert_ok(command("prop", "{'name': 'chest', 'position': [0, 0, 0]}"));
    for (int i = 0; i < 100; i++) stage_connect("Guest");
    for (int i = 0; i < 100; i++) actor_enter(scene->actors[i], &(plaza_vec3){1, 0, 0});
    stage_run(2);
    for (int round = 0; round < 2; round++) {
        uint64_t requests[100];
        scene->server_stalled = true;
        for (int i = 0; i < 100; i++) {
            requests[i] = ASK(scene->actors[i], interact, prop_named(scene->actors[i], "chest").id, "open", NO_FIELDS);
        }
        stage_run(0.1);
        scene->server_stalled = false;
        int64_t gems = 0;
        for (int i = 0; i < 100; i++) {
            plaza_status status = await_reply(scene->actors[i], requests[i])->event.reason;
            assert_status(status, items_of(scene->actors[i], "gem") ? PLAZA_OK : PLAZA_ERR_CONFLICT);
            gems += stored(scene->actors[i], "gem");
        }
        assert_int_equal(gems, 1);
    }
}

TEST(while_the_store_is_down_people_move_and_trades_fail_with_the_reason) {
    meet();
    scene->store.mood = STORE_DOWN;
    offer_fox(ben, "koi");
    assert_reply(ben, accept_offer(ben), PLAZA_ERR_STORE, "store is down, slow or full, so nothing has changed");
    stage_server()->context.authenticator.admits_guests = true; /* A ticket cannot be spent while the store is down. */
    actor *cy = stage_add_actor("Cy");
    actor_dial(cy, NULL, NULL);
    actor_enter(cy, &(plaza_vec3){0, 0, 1});
    actor_follow(cy, circling);
    stage_run(2);
    assert_between(stage_watch(ada, cy, 2).worst_error, 1e-6, 0.03);
    assert_reply(cy, ASK(cy, say, PLAZA_SAY_NEARBY, 0, "hello"), PLAZA_ERR_STORE, "yet to give this account");
    scene->store.mood = STORE_WELL;
    stage_run(3);
    REQUIRE(count_events(cy, PLAZA_EVENT_ACCOUNT_READY) == 1 && !has_swapped());
}

TEST(a_trade_in_doubt_finishes_later_exactly_once) {
    for (store_mood mood = STORE_LOSES_BATCHES; mood <= STORE_LOSES_REPLIES; mood++) {
        meet();
        scene->store.mood = mood;
        offer_fox(ben, "koi");
        assert_reply(ben, accept_offer(ben), PLAZA_ERR_TIMEOUT, "once or not at all");
        assert_status(command("give", "{'from': 'account-0', 'to': 'x', 'items': {'koi': 1}, 'key': 'k'}"),
                      PLAZA_ERR_STORE);
        assert_int_equal(items_of(ben, "koi"), 1);
        scene->store.mood = STORE_WELL;
        stage_run(1);
        REQUIRE(has_swapped() && items_of(ben, "fox") == 1 && items_of(ada, "koi") == 1);
        stage_close(NULL);
    }
}

TEST(a_key_makes_a_transaction_count_once_even_across_a_crash) {
    meet();
    static const char gift[] =
        "{'from': 'account-0', 'to': 'absent', 'items': {'fox': 1}, 'key': 'gift', 'keep_s': 60}";
    assert_ok(command("give", gift));
    assert_string_equal(command_result, "{'repeated':false}");
    stage_restart_server();
    assert_ok(command("give", gift));
    assert_string_equal(command_result, "{'repeated':true}");
    assert_status(command("grant", "{'account': 'absent', 'items': {'fox': 1}, 'key': 'gift'}"), PLAZA_ERR_CONFLICT);
    assert_ok(command("read", "{'account': 'absent'}"));
    assert_string_equal(command_result, "{'attributes':{},'counters':{},'items':{'fox':1},'relations':{}}");
    stage_run(61);
    assert_status(command("give", gift), PLAZA_ERR_LACKING);
    assert_string_equal(game_error.message, "account-0: there is not enough of \"fox\"");
}

TEST(a_key_covers_every_value_of_its_transaction) {
    game_open("plaza.define { attributes = { flag = { type = 'flag', stored = true }, "
              "integer = { type = 'integer', stored = true }, number = { type = 'number', stored = true }, "
              "text = { type = 'text', stored = true }, vector = { type = 'vector', stored = true } } }");
    static const char *const differing[][2] = {
        {"'attributes': {'flag': true}", "'attributes': {'flag': false}"},
        {"'attributes': {'flag': false}", "'unset': ['flag']"},
        {"'attributes': {'integer': 1}", "'attributes': {'integer': 2}"},
        {"'attributes': {'number': 0.5}", "'attributes': {'number': 0.25}"},
        {"'attributes': {'text': 'a'}", "'attributes': {'text': 'b'}"},
        {"'attributes': {'vector': [1, 2, 3]}", "'attributes': {'vector': [1, 2, 4]}"},
        {"'items': {'fox': 1}", "'items': {'fox': 2}"},
        {"'items': {'fox': 1}", "'items': {'koi': 1}"},
        {"'items': {'fox': 1}", "'counters': {'fox': 1}"},
        {"'items': {'fox': 1}, 'most': {'fox': 100}", "'items': {'fox': 1}, 'most': {'fox': 101}"},
        {"'attributes': {'text': 'a'}}, {'account': 'x', 'attributes': {'text': 'b'}",
         "'attributes': {'text': 'b'}}, {'account': 'x', 'attributes': {'text': 'a'}"},
    };
    for (size_t i = 0; i < PLAZA_COUNT(differing); i++) {
        static const char form[] = "{'changes': [{'account': 'x', %s}], 'key': '%zu'}";
        assert_ok(command("transact", form, differing[i][0], i));
        assert_status(command("transact", form, differing[i][1], i), PLAZA_ERR_CONFLICT);
        assert_ok(command("transact", form, differing[i][0], i));
        assert_string_equal(command_result, "{'repeated':true}");
    }
}

TEST(the_same_changes_in_another_order_are_a_repeat) {
    game_open(NULL);
    assert_ok(command("transact", "{'changes': [{'account': 'x', 'items': {'a': 1, 'b': 2}}, {'account': 'y', "
                                  "'items': {'a': 3}}, {'account': 'x', 'items': {'a': 4}}], 'key': 'k', 'tag': 1}"));
    assert_ok(command("transact", "{'changes': [{'account': 'y', 'items': {'a': 3}}, {'account': 'x', "
                                  "'items': {'b': 2, 'a': 4}}, {'account': 'x', 'items': {'a': 1}}], 'key': 'k'}"));
    assert_string_equal(command_result, "{'repeated':true}");
}

TEST(a_read_gives_an_accounts_relations) {
    meet();
    const actor *cy = trader("Cy", "moon");
    assert_reply(ada, ASK(ada, relate, ben->id, PLAZA_RELATION_BLOCKED), PLAZA_OK, "");
    assert_reply(ada, ASK(ada, relate, cy->id, PLAZA_RELATION_PINNED), PLAZA_OK, "");
    assert_ok(command("read", "{'account': '%s'}", ada->account));
    assert_contains(command_result, "'relations':{'account-1':{'name':'Ben','relation':'blocked'},"
                                    "'account-2':{'name':'Cy','relation':'pinned'}}");
}

TEST(thirty_rooms_that_grant_to_one_account_as_they_start_are_all_applied) {
    static const char source[] = "function on.start() plaza.grant { account = 'bank', items = { gem = 1 } } end";
    enum { ROOMS = 30 };
    scene = game_open(NULL);
    plaza_catalog_entry *hosted = stage_server()->catalog->list;
    hosted->rules = (char *)scratch_text("rules.lua", source);
    for (uint64_t i = 1; i <= ROOMS; i++) {
        const plaza_hex id = plaza_hex_of(i);
        const plaza_room_spec spec = {hosted, id.text, .size = 1};
        assert_ok(plaza_rooms_open(&stage_server()->fleet, &spec, &(plaza_room *){0}, NULL));
    }
    stage_run(2);
    assert_int_equal(stored_count(&scene->store, "bank", "gem", false), ROOMS);
}

TEST(a_transaction_that_fails_anywhere_changes_nothing) {
    meet();
    static const struct {
        const char *command, *arguments;
        plaza_status status;
        const char *why;
    } cases[] = {
        {"spend", "'account': 'account-0', 'items': {'fox': 1}, 'counters': {'fox': 1}", PLAZA_ERR_LACKING,
         "not enough"},
        {"swap", "'account': 'account-0', 'with': 'account-1', 'gives': {'koi': 1}, 'takes': {'koi': 1}",
         PLAZA_ERR_LACKING, "account-0"},
        {"transact",
         "'changes': [{'account': 'account-0', 'items': {'fox': -1}}, {'account': 'account-1', 'items': {'koi': 1}, "
         "'most': {'koi': 1}}]",
         PLAZA_ERR_LIMIT, "may not exceed 1"},
        {"grant", "'account': 'account-0', 'items': {'fox': 9007199254740991}", PLAZA_ERR_LIMIT, "may not exceed"},
        {"grant", "'account': 'account-0', 'items': {'fox': 1}, 'most': {'fix': 1}", PLAZA_ERR_CONFIG,
         "most.fix: is not among"},
        {"give", "'from': 'account-0', 'to': 'account-1', 'items': {'koi': -1}", PLAZA_ERR_CONFIG,
         "items.koi: must be from 1"},
        {"give", "'from': 'account-0', 'to': 'account-0', 'items': {'fox': 1}", PLAZA_ERR_CONFIG, "two different"},
        {"spend", "'account': 'account-0', 'items': {'fox': 0.5}", PLAZA_ERR_CONFIG, "must be from 1"},
        {"grant", "'account': 'account-0', 'item': {'fox': 1}", PLAZA_ERR_CONFIG, "did you mean \"items\""},
        {"grant", "'account': 'account-0'", PLAZA_ERR_CONFIG, "nothing to change"},
    };
    for (size_t i = 0; i < PLAZA_COUNT(cases); i++) {
        assert_status(command(cases[i].command, "{%s, 'key': 'unused'}", cases[i].arguments), cases[i].status);
        assert_contains(game_error.message, cases[i].why);
        REQUIRE(!has_swapped());
    }
    assert_status(command("grant", "{'account': 'account-0', 'items': {'fox': 1}}"), PLAZA_ERR_CONFIG);
    assert_contains(game_error.message, "\"key\" is missing");
}

TEST(the_fullest_account_reaches_its_client) {
    scene = game_open(rules);
    for (int i = 0; i < PLAZA_MAX_HOLDINGS; i++) {
        assert_ok(
            command("grant", "{'account': 'account-0', 'items': {'%031d': 9007199254740991}, 'key': '%d'}", i, i));
    }
    assert_status(command("grant", "{'account': 'account-0', 'items': {'more': 1}, 'key': 'more'}"), PLAZA_ERR_LIMIT);
    ada = game_join("Ada", 0, 0);
    assert_ok(command(
        "transact",
        "{'changes': [{'account': 'account-0', 'items': {'new': 1, '%031d': -9007199254740991}}], 'key': 'k'}", 7));
    stage_run(0.1);
    assert_int_equal(plaza_client_get_holdings(ada->client, NULL, 0, sizeof(plaza_holding)), PLAZA_MAX_HOLDINGS);
    assert_int_equal(items_of(ada, "new"), 1);
}

TEST(what_another_process_has_written_is_not_overwritten) {
    meet();
    plaza_store_driver other = shaky_store_driver(&scene->store);
    plaza_job *job = plaza_job_create(PLAZA_JOB_COMMIT, 1, NULL);
    REQUIRE(job);
    job->documents[0] = (plaza_document){.key = "account/account-0", .version = 1};
    assert_ok(other.run(other.context, job, &game_error) + job->outcome.status);
    offer_fox(ben, "koi");
    assert_reply(ben, accept_offer(ben), PLAZA_ERR_LACKING, "not enough of \"fox\"");
    stage_run(0.1);
    REQUIRE(items_of(ada, "fox") == 0 && stored(ben, "koi") == 1);
    job->documents->data = (uint8_t *)strdup("\377 damage");
    job->documents->size = 8;
    assert_ok(other.run(other.context, job, &game_error) + job->outcome.status);
    plaza_job_destroy(job);
    assert_status(command("grant", "{'account': 'account-0', 'items': {'fox': 1}, 'key': 'k'}"), PLAZA_ERR_STORE);
    assert_contains(game_error.message, "damaged, and is left as it is");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_swap_is_stored_and_shown_before_it_is_acknowledged),
        STAGE_TEST(one_card_that_two_people_accept_at_once_is_swapped_once),
        STAGE_TEST(whenever_one_leaves_or_the_server_dies_both_items_move_or_neither),
        STAGE_TEST(a_chest_that_a_hundred_open_in_one_tick_and_again_is_granted_once),
        STAGE_TEST(while_the_store_is_down_people_move_and_trades_fail_with_the_reason),
        STAGE_TEST(a_trade_in_doubt_finishes_later_exactly_once),
        STAGE_TEST(a_key_makes_a_transaction_count_once_even_across_a_crash),
        STAGE_TEST(a_key_covers_every_value_of_its_transaction),
        STAGE_TEST(the_same_changes_in_another_order_are_a_repeat),
        STAGE_TEST(a_read_gives_an_accounts_relations),
        STAGE_TEST(thirty_rooms_that_grant_to_one_account_as_they_start_are_all_applied),
        STAGE_TEST(a_transaction_that_fails_anywhere_changes_nothing),
        STAGE_TEST(the_fullest_account_reaches_its_client),
        STAGE_TEST(what_another_process_has_written_is_not_overwritten),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
