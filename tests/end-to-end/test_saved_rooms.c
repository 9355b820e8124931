/* What a single server's room keeps across a crash, and what a failed reload leaves as it was. */
#include "tests/support/life.h"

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

static const parcel *ask(const actor *self, const char *what) {
    return await_reply(self, ASK(self, request, "ask", FIELDS(plaza_field_text("what", what))));
}

static void crash_and_start_with(const char *rules) {
    scene->rules = scratch_text("rules.lua", rules);
    stage_restart_server();
}

static actor *open_the_chest(void) {
    scene = life_open(NULL);
    crash_and_start_with(RULES(""));
    actor *ada = life_join("Ada", 0, 0);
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
    assert_string_equal(field_of(ask(life_join("Ben", 0, 0), "diary"), "diary").text,
                        "new join again leave ring join ");
}

TEST(edited_rules_get_the_state_and_set_the_park_up_anew) {
    open_the_chest()->suspended = true;
    crash_and_start_with(RULES("plaza.prop { name = 'bench', position = { 5, 0, 3 } }\n"));
    assert_chest("'open':false");
    assert_ok(command("get", "{'prop': 'bench'}"));
    assert_string_equal(field_of(ask(life_join("Ben", 0, 0), "diary"), "diary").text, "new join new leave join ");
}

TEST(what_a_backend_has_set_up_outlives_a_crash) {
    scene = life_open(NULL);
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
    assert_contains(life_error.message, "too late");
    stage_run(2);
    assert_chest("'open':true");
    assert_status(command("get", "{'prop': 'bench'}"), PLAZA_ERR_STALE_ID);
    REQUIRE(items_of(ada, "gem") == 0 && ada->event_count == events);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(state_props_and_timers_outlive_a_crash_and_the_script_hears_everyone_leave),
        STAGE_TEST(edited_rules_get_the_state_and_set_the_park_up_anew),
        STAGE_TEST(what_a_backend_has_set_up_outlives_a_crash),
        STAGE_TEST(a_checkpoint_waits_out_an_outage_of_the_store),
        STAGE_TEST(a_reload_that_fails_carries_out_none_of_its_commands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
