#include "server/game/script/sandbox.h"
#include "tests/support/testing.h"

static const char *const handlers[] = {"try", "probe", NULL}, *const functions[] = {"echo", "refuse", NULL};
static plaza_sandbox *sandbox;
static plaza_error error;
static int64_t now_us, step_us;
static char printed[256], returned[1024];

static int64_t steady_us(void) {
    return now_us += step_us;
}

static plaza_status on_call(void *context, size_t index, json_t *argument, json_t **result, plaza_error *failure) {
    (void)context;
    if (index == 1) {
        return PLAZA_FAIL(failure, (plaza_status)json_integer_value(json_object_get(argument, "status")), "no");
    }
    *result = json_incref(argument);
    return PLAZA_OK;
}

static void on_print(void *context, const char *text) {
    (void)context;
    snprintf(printed, sizeof printed, "%s", text);
}

static plaza_status load(const char *source, const plaza_script_state *saved) {
    const plaza_sandbox_config config = {4000000, 1000000, 7, handlers, functions, NULL, on_call, on_print, steady_us};
    plaza_sandbox_destroy(sandbox);
    sandbox = NULL;
    return plaza_sandbox_create(&config, "test.lua", source, strlen(source), saved, &sandbox, &error);
}

static plaza_status handle(size_t index) {
    json_t *event = json_loads("{\"n\": 2, \"list\": [1.5, true, \"x\"], \"none\": null}", 0, NULL), *results[2];
    plaza_status status = plaza_sandbox_handle(sandbox, index, event, results, &error);
    returned[json_dumpb(results[0], returned, sizeof returned - 1, JSON_ENCODE_ANY | JSON_COMPACT | JSON_SORT_KEYS)] =
        '\0';
    json_decref(event);
    json_decref(results[0]);
    json_decref(results[1]);
    return status;
}

/* The body is line 2. */
static plaza_status try_with(const char *body, const plaza_script_state *saved) {
    char source[2048];
    snprintf(source, sizeof source, "function on.try(e)\n%s\nend function on.probe() return ('ok'):rep(2) end", body);
    assert_ok(load(source, saved));
    return handle(0);
}

static void assert_gives(const char *body, const char *expected) {
    if (try_with(body, NULL) != PLAZA_OK) fail_msg("%s: %s", body, error.message);
    assert_string_equal(returned, json(expected));
}

static void assert_fails(const char *body, const char *part) {
    if (try_with(body, NULL) == PLAZA_OK) fail_msg("%s succeeded", body);
    assert_contains(error.message, part);
    assert_ok(handle(1));
    assert_string_equal(returned, "\"okok\"");
}

static int tidy_up(void **state) {
    (void)state;
    plaza_sandbox_destroy(sandbox);
    return 0;
}

TEST(values_pass_both_ways) {
    assert_gives("return plaza.echo { e = e, half = e.n / 4, whole = e.n // 1, empty = {} }",
                 "{'e':{'list':[1.5,true,'x'],'n':2},'empty':{},'half':0.5,'whole':2}");
}

TEST(nothing_reaches_the_machine) {
    assert_gives(
        "return { io, os, debug, package, require, load, loadfile, dofile, coroutine, collectgarbage, string.dump }",
        "{}");
    assert_status(load("\033Lua", NULL), PLAZA_ERR_CONFIG);
    assert_contains(error.message, "binary chunk");
    assert_gives("print('a', 1, nil)", "");
    assert_string_equal(printed, "a 1 nil");
}

TEST(every_error_names_its_line) {
    assert_fails("return e.nothing.here", "test.lua:2: attempt to index a nil value (field 'nothing')");
    assert_fails("error({})", "test.lua:2: an error that is not a string");
    assert_fails("error('bare', 0)", "test.lua:2: bare");
    assert_fails("error(setmetatable({}, { __tostring = function() while true do end end }))", "test.lua:2: an error");
    assert_fails("plaza.ecko {}", "test.lua:2: there is no plaza.ecko; did you mean echo?");
    assert_fails("plaza.echo('x')", "test.lua:2: plaza.echo takes one table");
    assert_fails("plaza.refuse { status = 1 }", "test.lua:2: plaza.refuse: no");
    assert_fails("string.rep()", "test.lua:2: bad argument #1 to 'rep'");
    assert_fails("local function f() return 1 + f() end f()", "test.lua:2: ");
    assert_gives("return { select(2, plaza.refuse { status = 5 }) }", "['no','PLAZA_ERR_STALE_ID']");
    assert_gives("return { pcall(error, 'caught') }", "[false,'caught']");
}

TEST(a_script_that_cannot_start_says_why) {
    static const char *const cases[][2] = {{"#!/usr/bin/lua\r\n\r\nx = = 1", "test.lua:3: unexpected symbol"},
                                           {"function on.prob() end", "there is no on.prob; did you mean probe?"},
                                           {"on.try = 1", "on.try must be a function"},
                                           {"state = nil", "must stay tables"},
                                           {"\nwhile true do end", "test.lua:2: the script does more work"}};
    for (size_t i = 0; i < PLAZA_COUNT(cases); i++) {
        REQUIRE(load(cases[i][0], NULL) != PLAZA_OK);
        assert_contains(error.message, cases[i][1]);
    }
}

TEST(no_way_of_running_on_escapes_the_budget) {
    static const char *const bodies[] = {
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "local function f() while true do pcall(f) end end f()",
        "local x <close> = setmetatable({}, { __close = function() while true do end end }) while true do end",
        "local s, t = ('x'):rep(500000), {} for i = 1, 15000 do t[i] = s end table.sort(t)",
        "table.sort({ 3, 2, 1 }, function() while true do pcall(error) end end)",
        "(''):rep(1 << 60)",
        "table.move({}, 1, 1 << 40, 2)",
        "table.concat(setmetatable({}, { __index = table.concat }), '', 1, 1 << 40)",
        "local t = {} for i = 1, 20000 do t[i] = i end while true do table.insert(t, 1, table.remove(t, 1)) end",
        "('a'):rep(40):find(('a?'):rep(40) .. ('a'):rep(40) .. 'b')",
        "('a'):rep(5000):match('.-.-.-.-b')",
        "('a'):rep(5000):gsub('[%w_]*%a*[^b]+b', '')",
        "for _ in ('('):rep(100000):gmatch('%b()') do end",
        "('a'):rep(500000):find(('a'):rep(5000) .. 'b', 1, true)",
        "local s = ('a'):rep(500000) while true do s:upper() end",
        "while true do plaza.echo {} end",
        "local t = {} for _ = 1, 25 do t = { t, t } end plaza.echo { t = t }",
    };
    for (size_t i = 0; i < PLAZA_COUNT(bodies); i++) {
        assert_fails(bodies[i], "test.lua:2: the script does more work than script_instructions allows");
    }
    assert_fails("setmetatable({}, { __gc = function() while true do end end })", "__gc is not allowed");
    assert_fails("table.insert(setmetatable({}, { __len = function() return 1 << 50 end }), 1, 1)", "it has a __len");
    assert_fails("xpcall(error, error)", "global 'xpcall'");
}

TEST(slow_instructions_end_by_the_clock) {
    step_us = 10000;
    assert_fails("while true do end", "test.lua:2: the script runs for over a quarter of a second");
    step_us = 0;
}

TEST(everyday_patterns_pass_on_the_longest_message) {
    assert_gives(
        "local text, words = ('well, hello there '):rep(27), 0\n"
        "for word in text:lower():gmatch('%a+') do words = words + 1 end\n"
        "for i = 1, 200 do assert(not text:find('%f[%a]rude' .. i) and not text:find('bad' .. i, 1, true)) end\n"
        "local trimmed = text:match('^%s*(.-)%s*$'):gsub('%s+', ' ')\n"
        "return { words, #trimmed, (text:match('^(%w+),%s+(%w+)%s*(.*)$')) }",
        "[81,485,'well']");
    assert_gives("return ((' '):rep(499) .. 'x'):match('^%s*(.-)%s*$')", "'x'");
}

TEST(memory_is_bounded_and_garbage_is_not_held_against_later_handlers) {
    static const char *const bodies[] = {
        "local t, s = {}, ('x'):rep(50000) while true do t[#t + 1] = s .. #t end",
        "local t, s = {}, ('x'):rep(50000) while true do pcall(function() t[#t + 1] = s .. #t end) end",
        "local s = 'x' while true do pcall(function() s = s .. s end) end",
    };
    for (size_t i = 0; i < PLAZA_COUNT(bodies); i++) {
        assert_fails(bodies[i], "test.lua:2: the script needs more memory than script_memory_mb allows");
        assert_between(plaza_sandbox_memory(sandbox), 1, 5000000);
    }
    assert_status(try_with("local s = ('x'):rep(50000) while true do state[#state + 1] = s .. #state end", NULL),
                  PLAZA_ERR_LIMIT);
    assert_status(handle(1), PLAZA_ERR_LIMIT);
    assert_contains(error.message, "holds all the memory");
}

TEST(what_json_cannot_hold_is_named) {
    assert_fails("plaza.echo { items = { card = { 1, print } } }",
                 "plaza.echo.items.card[2]: must be a table, a string");
    assert_fails("plaza.echo { a = { 1, nil, 3 } }", "plaza.echo.a: must be a list without gaps");
    assert_fails("plaza.echo { a = { 1, x = 2 } }", "plaza.echo.a: must be a list without gaps");
    assert_fails("plaza.echo { a = 0 / 0 }", "plaza.echo.a: is not finite");
    assert_fails("plaza.echo { a = '\\xff' }", "plaza.echo.a: is not UTF-8");
    assert_fails("plaza.echo { ['\\xff'] = {} }", "has a key that is not UTF-8");
    assert_fails("plaza.echo { a = 'x\\0' }", "holds a NUL");
    assert_fails("local t = {} t.t = t return t", "holds itself");
}

static plaza_script_state save_a_mixture(void) {
    plaza_script_state saved;
    assert_gives(
        "state = { [7] = { 1, 2.0, false }, [true] = 'a\\0\\xff', [0.5] = math.mininteger, deep = { er = {} } } "
        "state.again = state.deep",
        "");
    assert_ok(plaza_sandbox_save(sandbox, &saved, &error));
    return saved;
}

TEST(state_comes_back_as_it_was) {
    plaza_script_state saved = save_a_mixture();
    assert_ok(
        try_with("return { state[7], state[true] == 'a\\0\\xff', state[0.5] == math.mininteger, state.deep }", &saved));
    assert_string_equal(returned, json("[[1,2.0,false],true,true,{'er':{}}]"));
    free(saved.data);
    assert_gives("state.chests = { { on_open = print } }", "");
    assert_status(plaza_sandbox_save(sandbox, &saved, &error), PLAZA_ERR_CONFIG);
    assert_contains(error.message, "state.chests[1].on_open: must be a table");
    assert_gives("for _ = 1, 300 do state = { state } end", "");
    assert_status(plaza_sandbox_save(sandbox, &saved, &error), PLAZA_ERR_CONFIG);
    assert_contains(error.message, "nested more than 200 deep");
}

static void assert_kept(const char *making, const char *checking) {
    plaza_script_state saved;
    assert_gives(making, "");
    assert_ok(plaza_sandbox_save(sandbox, &saved, &error));
    assert_ok(try_with(checking, &saved));
    assert_string_equal(returned, "true");
    free(saved.data);
}

TEST(a_state_that_fits_the_memory_can_be_saved_whatever_it_shares) {
    assert_kept("for _ = 1, 30 do state = { state, state } end", "return state[1] == state[2]");
    assert_kept("state.me = state", "return state.me == state");
    assert_kept("local text = ('x'):rep(100000) for i = 1, 100 do state[i] = text end", "return #state[100] == 100000");
    assert_kept("local name = ('x'):rep(40) for i = 1, 100000 do state[i] = name end", "return #state == 100000");
}

TEST(damaged_state_is_refused_or_harmless) {
    plaza_script_state saved = save_a_mixture();
    plaza_random random = {1};
    for (size_t size = 0; size < saved.size; size++) {
        assert_status(load("", &(plaza_script_state){saved.data, size}), PLAZA_ERR_CONFIG);
        uint8_t former = saved.data[size];
        saved.data[size] = (uint8_t)plaza_random_below(&random, 8);
        plaza_status status = load("", &saved);
        REQUIRE(status == PLAZA_OK || (status == PLAZA_ERR_CONFIG && *error.message));
        saved.data[size] = former;
    }
    free(saved.data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_pass_both_ways),
        cmocka_unit_test(nothing_reaches_the_machine),
        cmocka_unit_test(every_error_names_its_line),
        cmocka_unit_test(a_script_that_cannot_start_says_why),
        cmocka_unit_test(no_way_of_running_on_escapes_the_budget),
        cmocka_unit_test(slow_instructions_end_by_the_clock),
        cmocka_unit_test(everyday_patterns_pass_on_the_longest_message),
        cmocka_unit_test(memory_is_bounded_and_garbage_is_not_held_against_later_handlers),
        cmocka_unit_test(what_json_cannot_hold_is_named),
        cmocka_unit_test(state_comes_back_as_it_was),
        cmocka_unit_test(a_state_that_fits_the_memory_can_be_saved_whatever_it_shares),
        cmocka_unit_test(damaged_state_is_refused_or_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, tidy_up);
}
