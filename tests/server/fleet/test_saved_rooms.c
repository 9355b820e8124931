/* What a single server's room keeps across a crash, and what a failed reload leaves as it was. */
#include "server/app/shutdown.h"
#include "tests/support/game.h"

#define RULES(more)                                                                                                    \
    "plaza.define { attributes = { open = 'flag' }, requests = { ask = { fields = { what = 'text' } } } }\n"           \
    "local function note(word) state.diary = (state.diary or '') .. word .. ' ' end\n"                                 \
    "function on.start(e)\n"                                                                                           \
    "  note(e.reloaded and 'again' or 'new')\n"                                                                        \
    "  if e.reloaded then return end\n"                                                                                \
    "  plaza.prop { name = 'chest', position = { 3, 0, 3 }, attributes = { open = false } }\n" more "end\n"            \
    "function on.join() note('join') end\n"                                                                            \
    "function on.leave() note('leave') end\n"                                                                          \
    "function on.timer() note('ring') end\n"                                                                           \
    "function on.request(e)\n"                                                                                         \
    "  if e.fields.what ~= 'open' then return { diary = state.diary } end\n"                                           \
    "  plaza.set { prop = 'chest', attributes = { open = true } }\n"                                                   \
    "  plaza.timer { name = 'bell', seconds = 30 }\n"                                                                  \
    "end"

static stage *scene;

static const received_event *ask(const actor *self, const char *what) {
    return await_reply(self, ASK(self, request, "ask", FIELDS(plaza_field_text("what", what))));
}

static void crash_and_start_with(const char *rules) {
    scene->rules = scratch_text("rules.lua", rules);
    stage_restart_server();
}

static actor *open_the_chest(void) {
    scene = game_open(NULL);
    crash_and_start_with(RULES(""));
    actor *ada = game_join("Ada", 0, 0);
    assert_ok(ask(ada, "open")->event.reason);
    stage_run(2);
    return ada;
}

static void assert_chest(const char *attributes) {
    assert_ok(command("get", "{'prop': 'chest'}"));
    assert_contains(command_result, attributes);
}

TEST(state_props_and_timers_outlive_a_crash_and_the_script_hears_everyone_leave) {
    open_the_chest()->suspended = true;
    crash_and_start_with(RULES(""));
    assert_chest("'open':true");
    stage_run(30);
    assert_string_equal(field_of(ask(game_join("Ben", 0, 0), "diary"), "diary").text,
                        "new join again leave ring join ");
}

TEST(edited_rules_get_the_state_and_set_the_park_up_anew) {
    open_the_chest()->suspended = true;
    crash_and_start_with(RULES("plaza.prop { name = 'bench', position = { 5, 0, 3 } }\n"));
    assert_chest("'open':false");
    assert_ok(command("get", "{'prop': 'bench'}"));
    assert_string_equal(field_of(ask(game_join("Ben", 0, 0), "diary"), "diary").text, "new join new leave join ");
}

TEST(what_a_backend_has_set_up_outlives_a_crash) {
    scene = game_open(NULL);
    assert_ok(command("prop", "{'name': 'chest', 'position': [3, 0, 3]}"));
    stage_run(1);
    stage_restart_server();
    assert_ok(command("get", "{'prop': 'chest'}"));
}

TEST(a_checkpoint_waits_out_an_outage_of_the_store) {
    actor *ada = open_the_chest();
    scene->store.mood = STORE_DOWN;
    assert_ok(command("set", "{'prop': 'chest', 'attributes': {'open': false}}"));
    stage_run(20);
    scene->store.mood = STORE_WELL;
    stage_run(1);
    ada->suspended = true;
    crash_and_start_with(RULES(""));
    assert_chest("'open':false");
}

TEST(a_reload_that_fails_carries_out_none_of_its_commands) {
    actor *ada = open_the_chest();
    size_t events = ada->event_count;
    assert_status(reload_rules("function on.start()\n"
                               "  plaza.set { prop = 'chest', attributes = { open = false } }\n"
                               "  assert(plaza.get { prop = 'chest' }.attributes.open == false)\n"
                               "  plaza.prop { name = 'bench', position = { 5, 0, 3 } }\n"
                               "  plaza.grant { account = 'account-0', items = { gem = 1 } }\n"
                               "  plaza.teleport { account = 'account-0', position = { 9, 0, 9 } }\n"
                               "  plaza.kick { account = 'account-0' }\n"
                               "  error('too late')\n"
                               "end"),
                  PLAZA_ERR_CONFIG);
    assert_contains(game_error.message, "too late");
    stage_run(2);
    assert_chest("'open':true");
    assert_status(command("get", "{'prop': 'bench'}"), PLAZA_ERR_STALE_ID);
    REQUIRE(items_of(ada, "gem") == 0 && ada->event_count == events);
}

/* ---- What runs a second time after a crash */

#define PAYING_RULES                                                                                                   \
    "plaza.define { requests = { ask = { fields = { what = 'text' } } } }\n"                                           \
    "local function pay(what, tag) plaza.grant { account = 'bank', counters = { [what] = 1 }, tag = tag } end\n"       \
    "function on.start() state.ballast = string.rep('x', 900000) end\n" /* So checkpoints are 3.6 s apart. */          \
    "function on.request() plaza.timer { name = 'first', seconds = 1.5 } end\n"                                        \
    "function on.timer(e)\n"                                                                                           \
    "  pay(e.name, e.name) pay(e.name)\n"                                                                              \
    "  if e.name == 'first' then plaza.timer { name = 'second', seconds = 0.1 } end\n"                                 \
    "end\n"                                                                                                            \
    "function on.stored(e) if e.tag == 'first' then pay('bonus') end end\n"                                            \
    "function on.exit() pay('exits') end\n"                                                                            \
    "function on.leave() pay('leaves') end"

static uint64_t saves(void) {
    return stage_counters().room_saves;
}

static void await_checkpoint(void) {
    for (uint64_t before = saves(), ticks = 0; saves() == before; ticks++) {
        REQUIRE(ticks < 500);
        stage_run(0.02);
    }
}

TEST(timers_and_departures_pay_once_although_a_crash_repeats_them) {
    static const char paid[] = "'counters':{'bonus':1,'exits':1,'first':2,'leaves':1,'second':2}";
    scene = game_open(NULL);
    crash_and_start_with(PAYING_RULES);
    actor *ada = game_join("Ada", 0, 20);
    await_checkpoint();
    stage_run(3);
    assert_ok(ask(ada, "")->event.reason);
    await_checkpoint();
    uint64_t saves_before = saves();
    plaza_client_disconnect(ada->client);
    stage_run(2);
    assert_ok(command("read", "{'account': 'bank'}"));
    assert_contains(command_result, paid);
    assert_int_equal(saves(), saves_before);

    crash_and_start_with(PAYING_RULES);
    stage_run(3);
    assert_int_equal(stage_counters().transactions, 7);
    assert_ok(command("read", "{'account': 'bank'}"));
    assert_contains(command_result, paid);
}

TEST(a_repeating_timer_pays_at_each_firing) {
    scene = game_open("function on.start() plaza.timer { name = 'wage', seconds = 1, repeats = true } end\n"
                      "function on.timer() plaza.grant { account = 'bank', counters = { wages = 1 } } end");
    stage_run(5.5);
    assert_ok(command("read", "{'account': 'bank'}"));
    assert_contains(command_result, "'wages':5");
}

/* ---- Edits */

TEST(an_edit_that_was_reloaded_sets_the_park_up_at_the_next_start) {
    static const char edited[] = RULES("plaza.prop { name = 'bench', position = { 5, 0, 3 } }\n");
    open_the_chest()->suspended = true;
    assert_ok(reload_rules(edited));
    stage_run(2);
    assert_status(command("get", "{'prop': 'bench'}"), PLAZA_ERR_STALE_ID);
    crash_and_start_with(edited);
    assert_ok(command("get", "{'prop': 'bench'}"));
}

TEST(a_moved_spawn_sets_the_park_up_anew) {
    open_the_chest()->suspended = true;
    scene->park->spawns->position.x += 1;
    crash_and_start_with(RULES(""));
    assert_chest("'open':false");
}

TEST(versions_of_attributes_outlive_a_crash) {
    open_the_chest()->suspended = true;
    assert_ok(command("set", "{'prop': 'chest', 'attributes': {'open': false}}"));
    assert_chest("'version':3");
    stage_run(2);
    crash_and_start_with(RULES(""));
    assert_chest("'version':3");
}

/* ---- Stopping */

static plaza_status stop(uint32_t drain_s) {
    plaza_shutdown shutdown = plaza_shutdown_begin(stage_server(), drain_s);
    while (!plaza_shutdown_advance(&shutdown)) stage_run(0.02);
    return plaza_shutdown_check(&shutdown, &game_error);
}

static void queue_up_at_the_bank(void) {
    static const char rules[] =
        "plaza.define { requests = { ask = { fields = { what = 'text' } } } }\n"
        "function on.request() return { heard = state.heard } end\n"
        "function on.stored() state.heard = (state.heard or 0) + 1 end\n"
        "function on.leave() for i = 1, 120 do plaza.grant { account = 'bank', counters = { visits = 1 } } end end";
    scene = game_open(NULL);
    crash_and_start_with(rules);
    game_join("Ada", 0, 0);
    stage_run(1);
}

TEST(a_stop_waits_for_transactions_and_for_the_script_to_hear_of_them) {
    queue_up_at_the_bank();
    assert_ok(stop(25));
    stage_restart_server();
    assert_int_equal(field_of(ask(game_join("Ben", 0, 0), ""), "heard").integer, 120);
    assert_ok(command("read", "{'account': 'bank'}"));
    assert_contains(command_result, "'visits':120");
}

TEST(a_stop_that_cannot_wait_says_what_it_loses) {
    queue_up_at_the_bank();
    assert_status(stop(1), PLAZA_ERR_STORE);
    assert_contains(game_error.message, "transactions that the store has not taken");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(state_props_and_timers_outlive_a_crash_and_the_script_hears_everyone_leave),
        STAGE_TEST(edited_rules_get_the_state_and_set_the_park_up_anew),
        STAGE_TEST(what_a_backend_has_set_up_outlives_a_crash),
        STAGE_TEST(a_checkpoint_waits_out_an_outage_of_the_store),
        STAGE_TEST(a_reload_that_fails_carries_out_none_of_its_commands),
        STAGE_TEST(timers_and_departures_pay_once_although_a_crash_repeats_them),
        STAGE_TEST(a_repeating_timer_pays_at_each_firing),
        STAGE_TEST(an_edit_that_was_reloaded_sets_the_park_up_at_the_next_start),
        STAGE_TEST(a_moved_spawn_sets_the_park_up_anew),
        STAGE_TEST(versions_of_attributes_outlive_a_crash),
        STAGE_TEST(a_stop_waits_for_transactions_and_for_the_script_to_hear_of_them),
        STAGE_TEST(a_stop_that_cannot_wait_says_what_it_loses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
