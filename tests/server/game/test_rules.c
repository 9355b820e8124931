/* The script and the backend. */
#include "tests/support/game.h"

#define DEFINE                                                                                                         \
    "plaza.define { requests = { ask = { timeout_s = 3, fields = { what = 'text', n = { type = 'integer', optional = " \
    "true } } } } }\n"

static uint64_t ask(const actor *self, const char *what) {
    return ASK(self, request, "ask", FIELDS(plaza_field_text("what", what)));
}

static const char *answer_to(const actor *self, const char *what) {
    const received_event *reply = await_reply(self, ask(self, what));
    check_reply(reply, PLAZA_OK, "", __FILE__, __LINE__);
    return reply->fields.list->text;
}

static const char diary[] = DEFINE
    "state.log = state.log or ''\n"
    "local function note(word) return function(e) state.log = state.log .. word .. (e.venue or '') .. ' ' end end\n"
    "on.join, on.leave, on.enter, on.exit = note('join'), note('leave'), note('enter'), note('exit')\n"
    "function on.request() return { log = state.log } end";

TEST(the_script_hears_of_a_session_in_order_even_if_the_account_is_late) {
    stage *scene = game_open(diary);
    actor *ada = game_join("Ada", 0, 0);
    scene->store.mood = STORE_DOWN;
    stage_server()->context.authenticator.admits_guests = true; /* A ticket cannot be spent while the store is down. */
    actor *ben = stage_add_actor("Ben");
    actor_dial(ben, NULL, NULL);
    actor_enter(ben, &(plaza_vec3){0, 0, 20});
    stage_run(1);
    assert_string_equal(answer_to(ada, ""), "join ");
    scene->store.mood = STORE_WELL;
    stage_run(3);
    plaza_client_disconnect(ben->client);
    stage_run(1);
    assert_string_equal(answer_to(ada, ""), "join join enterHall exitHall leave ");
}

TEST(requests_are_typed_and_each_gets_one_reply) {
    game_open(DEFINE
              "function on.request(e)\n"
              "  local what = e.fields.what\n"
              "  if what == 'sum' then return { n = e.fields.n + 1, half = 0.5, at = { 1, 2, 3 }, yes = true } end\n"
              "  if what == 'no' then return false, 'not today' end\n"
              "  if what == 'slow' then plaza.timer { name = 't', seconds = 1, data = e.request } end\n"
              "  if what == 'odd' then return { nested = { a = 1 } } end\n"
              "  if what == 'spin' then while true do end end\n"
              "  return 'later'\n"
              "end\n"
              "function on.timer(e) plaza.reply { request = e.data, fields = { done = 'at last' } } end");
    actor *ada = game_join("Ada", 0, 0);
    const received_event *sum =
        await_reply(ada, ASK(ada, request, "ask", FIELDS(plaza_field_text("what", "sum"), plaza_field_number("n", 2))));
    REQUIRE(field_of(sum, "n").integer == 3 && field_of(sum, "half").number == 0.5 &&
            field_of(sum, "at").vector.z == 3);
    assert_reply(ada, ASK(ada, request, "ask", NO_FIELDS), PLAZA_ERR_ARGUMENT, "\"ask\" needs the field \"what\"");
    assert_reply(ada, ASK(ada, request, "ask", FIELDS(plaza_field_flag("what", 1))), PLAZA_ERR_ARGUMENT,
                 "type text, not flag");
    assert_reply(ada, ASK(ada, request, "ask", FIELDS(plaza_field_flag("x", 1))), PLAZA_ERR_ARGUMENT,
                 "has no field \"x\"");
    assert_reply(ada, ASK(ada, request, "beg", NO_FIELDS), PLAZA_ERR_ARGUMENT, "defines no request \"beg\"");
    assert_reply(ada, ask(ada, "no"), PLAZA_ERR_REFUSED, "not today");
    assert_reply(ada, ask(ada, "odd"), PLAZA_ERR_REFUSED, "rules have failed");
    assert_reply(ada, ask(ada, "spin"), PLAZA_ERR_REFUSED, "rules have failed");
    assert_reply(ada, ask(ada, "never"), PLAZA_ERR_TIMEOUT, "did not answer in time");
    assert_string_equal(answer_to(ada, "slow"), "at last");
    assert_int_equal(count_events(ada, PLAZA_EVENT_REPLY), 10);
    assert_int_equal(stage_counters().script_errors, 2);
}

TEST(requests_outlast_a_short_outage_and_are_not_begun_after_a_long_one) {
    game_open(DEFINE "function on.request() state.n = (state.n or 0) + 1 return { n = tostring(state.n) } end");
    actor *ada = game_join("Ada", 0, 0);
    char longest[PLAZA_FIELD_TEXT_MAX + 1] = "";
    memset(longest, 'x', PLAZA_FIELD_TEXT_MAX);
    for (int outage_s = 3; outage_s <= 15; outage_s += 12) {
        ada->link->cut[PLAZA_UP] = ada->link->cut[PLAZA_DOWN] = true;
        for (int i = 0; i < PLAZA_MAX_ASKS; i++) ask(ada, longest);
        assert_status(plaza_client_request(ada->client, "ask", NO_FIELDS, NULL, NULL), PLAZA_ERR_LIMIT);
        stage_run(outage_s);
        ada->link->cut[PLAZA_UP] = ada->link->cut[PLAZA_DOWN] = false;
        ada->link->address = (uint32_t)outage_s;
        assert_reply(ada, last_request, outage_s == 3 ? PLAZA_OK : PLAZA_ERR_TIMEOUT, "");
        stage_run(13);
    }
    assert_string_equal(answer_to(ada, ""), "17");
    REQUIRE(count_events(ada, PLAZA_EVENT_REPLY) == 33 && count_events(ada, PLAZA_EVENT_RESTARTED) == 0);
}

#define COUNTER(word)                                                                                                  \
    DEFINE "function on.start(e) if not e.reloaded then state.n = 0 plaza.timer { name = 'beat', seconds = 1, "        \
           "repeats = true } end end\n"                                                                                \
           "function on.timer() state.n = state.n + 1 end\nfunction on.request() return { text = '" word               \
           " ' .. state.n } end\n"

TEST(a_reload_keeps_people_state_and_timers_and_a_broken_one_keeps_the_rules) {
    game_open(COUNTER("old"));
    actor *ada = game_join("Ada", 0, 0);
    stage_run(2.2 - (double)plaza_network_now_us() * 1e-6);
    static const char *const broken[][2] = {
        {COUNTER("new") "x = = 1", "rules.lua:5: unexpected symbol"},
        {COUNTER("new") "state.n = 99 error('no')", "rules.lua:5: no"},
        {COUNTER("new") "plaza.announce { text = 'hi' }", "rules.lua:5: plaza.announce: outside a handler"},
        {"plaza.define { attributes = { a = 'txet' } }",
         "rules.lua:1: plaza.define: attributes.a: must be flag, integer"},
        {"plaza.define {}\nfunction on.start() state.n = 99 plaza.set { venue = 'Hell' } end",
         "rules.lua:2: plaza.set: venue: the park has no venue"}};
    for (size_t i = 0; i < PLAZA_COUNT(broken); i++) {
        assert_status(reload_rules(broken[i][0]), PLAZA_ERR_CONFIG);
        assert_contains(game_error.message, broken[i][1]);
        assert_string_equal(answer_to(ada, ""), "old 2");
    }
    assert_ok(reload_rules(COUNTER("new")));
    stage_run(1);
    assert_string_equal(answer_to(ada, ""), "new 3");
    assert_int_equal(count_events(ada, PLAZA_EVENT_INTERRUPTED), 0);
}

TEST(a_handler_may_end_the_session_that_it_is_about) {
    game_open(DEFINE "function on.request(e) plaza.kick { account = e.account, message = 'out' } return { a = 1 } end\n"
                     "function on.leave(e) assert(not plaza.notify { account = e.account, name = 'x' }) end");
    actor *ada = game_join("Ada", 0, 20);
    ask(ada, "");
    assert_reply(ada, ask(ada, ""), PLAZA_ERR_TIMEOUT, "the session has ended");
    assert_ended(ada, PLAZA_ERR_KICKED, "out");
    assert_int_equal(stage_counters().script_errors, 0);
}

TEST(a_reply_never_contradicts_its_transaction) {
    game_open(DEFINE
              "function on.request(e)\n"
              "  local what, coin = e.fields.what, { account = e.account, items = { coin = 1 }, request = e.request }\n"
              "  if what == 'buy' then plaza.spend(coin) return { text = 'thanks' } end\n"
              "  plaza.grant(coin)\n"
              "  if what == 'twice' then plaza.grant(coin) end\n"
              "  return false, 'no'\n"
              "end");
    actor *ada = game_join("Ada", 0, 0);
    assert_reply(ada, ask(ada, "buy"), PLAZA_ERR_LACKING, "coin");
    assert_reply(ada, ask(ada, "refuse"), PLAZA_OK, "");
    assert_reply(ada, ask(ada, "twice"), PLAZA_OK, "");
    assert_string_equal(answer_to(ada, "buy"), "thanks");
    REQUIRE(items_of(ada, "coin") == 1 && stage_counters().script_errors == 2);
}

TEST(every_transaction_has_an_outcome_however_many_wait) {
    game_open(
        DEFINE
        "state.ok, state.failed = 0, 0\n"
        "function on.join() for _ = 1, 200 do plaza.grant { account = 'bank', items = { coin = 1 } } end end\n"
        "function on.stored(e) if e.ok then state.ok = state.ok + 1 else state.failed = state.failed + 1 end end\n"
        "function on.request() return { text = state.ok .. ' ' .. state.failed } end");
    actor *ada = game_join("Ada", 0, 0);
    stage_run(6);
    assert_string_equal(answer_to(ada, ""), "128 72");
}

TEST(a_key_covers_attributes_and_what_is_stored_can_be_shown) {
    game_open(
        "plaza.define { attributes = { a = { type = 'text', stored = true }, b = { type = 'text', stored = true }, "
        "c = { type = 'text', stored = true } } }");
    assert_ok(command("grant", "{'account': 'x', 'attributes': {'a': '%080d'}, 'key': 'a'}", 0));
    assert_ok(command("grant", "{'account': 'x', 'attributes': {'a': '%080d'}, 'key': 'a'}", 0));
    assert_status(command("grant", "{'account': 'y', 'attributes': {'a': '%080d'}, 'key': 'a'}", 0),
                  PLAZA_ERR_CONFLICT);
    assert_ok(command("grant", "{'account': 'x', 'attributes': {'b': '%080d'}, 'key': 'b'}", 0));
    assert_status(command("grant", "{'account': 'x', 'attributes': {'c': '%080d'}, 'key': 'c'}", 0), PLAZA_ERR_LIMIT);
    assert_status(command("define", "{}"), PLAZA_ERR_STATE);
}

TEST(timers_fire_in_order_and_a_cancelled_one_never) {
    game_open(DEFINE "state.log = ''\n"
                     "function on.start() for _, name in ipairs { 'a', 'b', 'c' } do plaza.timer { name = name, "
                     "seconds = 0 } end end\n"
                     "function on.timer(e) state.log = state.log .. e.name plaza.cancel { name = 'b' } end\n"
                     "function on.request() return { log = state.log } end");
    assert_string_equal(answer_to(game_join("Ada", 0, 0), ""), "ac");
}

TEST(a_failed_reload_shows_nothing_private_and_leaves_no_timer) {
    game_open("plaza.define { attributes = { secret = { type = 'text', private = true }, mood = 'text' } }\n"
              "function on.timer() error('fired') end");
    actor *ada = game_join("Ada", 0, 0), *ben = game_join("Ben", 1, 0);
    assert_ok(command("set", "{'account': 'account-0', 'attributes': {'secret': 'hush'}}"));
    assert_status(
        reload_rules("plaza.define { attributes = { secret = 'text', mood = 'text' } }\n"
                     "function on.start() plaza.set { account = 'account-0', attributes = { mood = 'sly' } }\n"
                     "  plaza.timer { name = 't', seconds = 0 } plaza.define {} end"),
        PLAZA_ERR_CONFIG);
    stage_run(3);
    REQUIRE(!attribute_of(ben, ada->id, "mood").type);
    REQUIRE(!attribute_of(ben, ada->id, "secret").type && stage_counters().script_errors == 0);
}

TEST(a_second_reload_gets_past_a_state_that_cannot_be_kept) {
    game_open("state.me = print");
    assert_status(reload_rules(COUNTER("new")), PLAZA_ERR_CONFIG);
    assert_contains(game_error.message, "reload again to start over");
    assert_ok(reload_rules(COUNTER("new")));
    assert_contains(answer_to(game_join("Ada", 0, 0), ""), "new ");
}

TEST(moderation_that_makes_no_sense_delivers_nothing) {
    game_open("function on.message(e) return table.unpack(({ { nil, 'rude' }, { { text = 'x' } }, { 'later' } "
              "})[#e.text], 1, 2) end");
    actor *ada = game_join("Ada", 0, 0), *ben = game_join("Ben", 1, 0);
    assert_reply(ada, ASK(ada, say, PLAZA_SAY_DIRECT, ben->id, "a"), PLAZA_ERR_REFUSED, "rude");
    assert_reply(ada, ASK(ada, say, PLAZA_SAY_DIRECT, ben->id, "ab"), PLAZA_ERR_REFUSED, "have failed");
    assert_reply(ada, ASK(ada, say, PLAZA_SAY_DIRECT, ben->id, "abc"), PLAZA_ERR_REFUSED, "have failed");
    assert_int_equal(count_events(ben, PLAZA_EVENT_MESSAGE), 0);
}

static const char *text_of(const json_t *event, const char *key) {
    return json_string_value(json_object_get(event, key));
}

TEST(a_backend_alone_runs_a_park_and_gets_each_event_once_through_an_outage) {
    stage *scene = game_open(NULL);
    scene->has_backend = true;
    stage_restart_server();
    assert_ok(command("define", "{'requests': {'ask': {'fields': {'what': 'text'}}}}"));
    scene->stream.mood = STORE_LOSES_REPLIES;
    actor *ada = game_join("Ada", 0, 20);
    stage_run(1);
    scene->stream.mood = STORE_DOWN;
    uint64_t request = ask(ada, "ticket");
    stage_run(1);
    scene->stream.mood = STORE_WELL;
    stage_run(2);
    const json_t *asked = json_array_get(scene->stream.events, 3);
    assert_string_equal(text_of(json_object_get(asked, "fields"), "what"), "ticket");
    assert_ok(command("grant", "{'account': '%s', 'items': {'ticket': 1}, 'key': '%s', 'request': %lld}",
                      text_of(asked, "account"), text_of(asked, "id"),
                      json_integer_value(json_object_get(asked, "request"))));
    assert_reply(ada, request, PLAZA_OK, "");
    assert_status(command("reply", "{'request': %lld}", json_integer_value(json_object_get(asked, "request"))),
                  PLAZA_ERR_STALE_ID);
    ASK(ada, say, PLAZA_SAY_VENUE, 0, "thanks");
    stage_run(1);
    static const char *const types[] = {"start", "join", "enter", "request", "stored", "message"};
    assert_int_equal(json_array_size(scene->stream.events), PLAZA_COUNT(types));
    for (size_t i = 0; i < PLAZA_COUNT(types); i++) {
        const json_t *event = json_array_get(scene->stream.events, i);
        assert_string_equal(text_of(event, "type"), types[i]);
        assert_int_equal(strtol(strchr(text_of(event, "id"), '-') + 1, NULL, 10), i + 1);
    }
    assert_string_equal(text_of(json_array_get(scene->stream.events, 5), "delivered"), "thanks");
    assert_ok(command("get", "{'account': 'account-0'}"));
    assert_contains(command_result, "'counters':{},'items':{'ticket':1},'position':[0.0,0.0,20.0]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(the_script_hears_of_a_session_in_order_even_if_the_account_is_late),
        STAGE_TEST(requests_are_typed_and_each_gets_one_reply),
        STAGE_TEST(requests_outlast_a_short_outage_and_are_not_begun_after_a_long_one),
        STAGE_TEST(a_reload_keeps_people_state_and_timers_and_a_broken_one_keeps_the_rules),
        STAGE_TEST(a_handler_may_end_the_session_that_it_is_about),
        STAGE_TEST(a_reply_never_contradicts_its_transaction),
        STAGE_TEST(every_transaction_has_an_outcome_however_many_wait),
        STAGE_TEST(a_key_covers_attributes_and_what_is_stored_can_be_shown),
        STAGE_TEST(timers_fire_in_order_and_a_cancelled_one_never),
        STAGE_TEST(a_failed_reload_shows_nothing_private_and_leaves_no_timer),
        STAGE_TEST(a_second_reload_gets_past_a_state_that_cannot_be_kept),
        STAGE_TEST(moderation_that_makes_no_sense_delivers_nothing),
        STAGE_TEST(a_backend_alone_runs_a_park_and_gets_each_event_once_through_an_outage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
