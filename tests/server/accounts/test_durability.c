/* What a real server keeps across kills, outages and upgrades. The same tests run against each store. */
#include <sodium.h>

#include "tests/support/jobs.h"
#include "tests/support/visitors.h"

#define FIXTURE(name) (PLAZA_SOURCE_DIR "/tests/fixtures/store-1/" name)

static test_redis redis, stream; /* The first is zeroed while it is SQLite's turn. */
static const char *store;

static int open_empty(void **state) {
    (void)state;
    if (redis.port) assert_string_equal(test_redis_ask(&redis, "FLUSHALL"), "OK");
    store = redis.port ? redis.url : fresh_database("plaza.db");
    return 0;
}

static int stop(void **state) {
    visitors_vanish();
    fleet_stop();
    test_redis_stop(&stream);
    return release_all(state);
}

#define SERVER(...) MEMBER(NULL, "--store", store, __VA_ARGS__)

static void end(const member *server, int signal) {
    plaza_child_signal(server->child, signal);
    FLEET_AWAIT(!plaza_child_is_running(server->child));
}

static void grant(const member *server, const char *account, const char *key) {
    char body[320];
    snprintf(body, sizeof body, "{'account': '%s', 'items': {'gem': 1}, 'key': '%s'}", account, key);
    admin(server, body, "/v1/grant");
    assert_int_equal(admin_status, 200);
}

static const char *events(void) {
    return test_redis_ask(&stream, "XRANGE plaza:events - +");
}

TEST(a_second_server_on_one_store_is_refused_until_the_first_has_gone) {
    const member *first = SERVER("--max-clients=1");
    assert_exits(START("plaza-server", "--listen=127.0.0.1:0", "--store", store), 1, "is in use by");
    assert_exits(START("plaza-server", "--check", "--store", store), 0, "");
    end(first, SIGKILL);
    grant(SERVER("--max-clients=1"), "ada", "first");
}

static void lose_the_stream_and_end(int signal) {
    test_redis_start(&stream, NULL);
    const member *server = SERVER("--events", stream.url);
    test_redis_kill(&stream);
    arrive(server, "ada", "{}");
    grant(server, "ada", "during-the-outage");
    FLEET_AWAIT(metric(server, "plaza_outbox_events") == 1);
    plaza_child_signal(server->child, signal);
    if (signal == SIGTERM) assert_contains(await(server->child, "events lost: "), "before the stream took them");
    FLEET_AWAIT(!plaza_child_is_running(server->child));
    assert_int_not_equal(server->child->exit_code, 0);

    test_redis_restart(&stream);
    server = SERVER("--events", stream.url);
    FLEET_AWAIT(strstr(events(), "during-the-outage") && metric(server, "plaza_outbox_events") == 0);
    assert_int_equal(metric(server, "plaza_recovered_events_total"), 1);
}

TEST(the_event_of_a_stored_transaction_outlives_a_kill) {
    lose_the_stream_and_end(SIGKILL);
}

TEST(a_stop_during_an_outage_keeps_that_event_and_counts_the_others) {
    lose_the_stream_and_end(SIGTERM);
}

static const member *start_with_stream(void) {
    test_redis_start(&stream, NULL);
    const member *server = SERVER("--events", stream.url);
    grant(server, "ada", "welcome");
    FLEET_AWAIT(strstr(events(), "welcome") && metric(server, "plaza_unpublished_events") == 0);
    return server;
}

/* A repeated transaction commits nothing, so its event is not in the outbox. */
static void cause_event_in_memory(const member *server) {
    grant(server, "ada", "welcome");
}

static int64_t rows_in_outbox(void) {
    if (!redis.port) return query(store, "SELECT count(*) FROM outbox WHERE id NOT LIKE 'backlog-%'");
    return strtoll(test_redis_ask(&redis, "ZCARD plaza:outbox"), NULL, 10);
}

static int64_t backlog_records(void) {
    if (!redis.port) return query(store, "SELECT count(*) FROM outbox WHERE id LIKE 'backlog-%'");
    return strtoll(test_redis_ask(&redis, "ZCARD plaza:backlogs"), NULL, 10);
}

TEST(the_next_server_reports_a_gap_after_a_kill_even_if_the_stream_was_keeping_up) {
    const member *server = start_with_stream();
    FLEET_AWAIT(rows_in_outbox() == 0);
    test_redis_pause(&stream);
    cause_event_in_memory(server);
    end(server, SIGKILL);
    test_redis_restart(&stream);
    server = SERVER("--events", stream.url);
    await(server->child, "gap");
    assert_int_equal(metric(server, "plaza_stream_gaps_total"), 1);
    end(server, SIGTERM);
    assert_int_equal(backlog_records(), 0);
}

/* Of the only server. */
static int64_t recorded_backlog(void) {
    if (!redis.port) return query(store, "SELECT CAST(event AS INTEGER) FROM outbox WHERE id LIKE 'backlog-%'");
    static const char script[] = "return redis.call('GET', 'plaza:outbox/' .. redis.call('ZRANGE', KEYS[1], 0, 0)[1])";
    return strtoll(test_redis_ask(&redis, "EVAL %s 1 plaza:backlogs", script), NULL, 10);
}

static const member *fall_behind_by_three_events(void) {
    const member *server = start_with_stream();
    FLEET_AWAIT(rows_in_outbox() == 0);
    test_redis_kill(&stream);
    for (int i = 0; i < 3; i++) cause_event_in_memory(server);
    FLEET_AWAIT(recorded_backlog() == 3 && metric(server, "plaza_outbox_events") == 0);
    return server;
}

TEST(the_next_server_counts_the_events_that_a_kill_has_taken_during_an_outage) {
    end(fall_behind_by_three_events(), SIGKILL);
    test_redis_restart(&stream);
    const member *server = SERVER("--events", stream.url);
    FLEET_AWAIT(metric(server, "plaza_dropped_events_total") && backlog_records() == 1);
    assert_int_equal(metric(server, "plaza_dropped_events_total"), 3);
    assert_int_equal(metric(server, "plaza_recovered_events_total"), 0);
    assert_null(strstr(events(), "backlog"));
}

TEST(a_server_that_catches_up_with_the_stream_leaves_no_loss_to_count) {
    const member *server = fall_behind_by_three_events();
    test_redis_restart(&stream);
    FLEET_AWAIT(metric(server, "plaza_unpublished_events") == 0 && rows_in_outbox() == 0);
    assert_int_equal(metric(server, "plaza_dropped_events_total"), 0);
    end(server, SIGTERM);
    assert_int_equal(backlog_records(), 0);
}

TEST(a_stop_does_not_report_as_lost_what_the_stream_takes_at_the_last_moment) {
    const member *server = start_with_stream();
    assert_string_equal(test_redis_ask(&stream, "CLIENT PAUSE 1500"), "OK");
    cause_event_in_memory(server);
    fleet_run(0.1);
    plaza_child_signal(server->child, SIGTERM);
    await(server->child, "stopping on");
    plaza_child_signal(server->child, SIGTERM); /* A second signal does not wait for the stream. */
    finish(server->child);
    assert_contains(events(), "\"repeated\":true");
    assert_null(strstr(output, "events"));
}

TEST(a_stop_saves_the_room_as_it_is_at_that_moment) {
    const char *rules =
        scratch_text("tally.lua", "plaza.define { requests = { ask = { fields = { what = 'text' } } } }\n"
                                  "function on.request(e)\n"
                                  "  state.all = (state.all or '') .. e.fields.what\n"
                                  "  state.weight = ('x'):rep(900000)\n"
                                  "  return { all = state.all }\n"
                                  "end");
    const member *server = SERVER("--rules", rules);
    visitor *ada = arrive(server, "ada", "{}");
    for (int i = 0; i < 3; i++) assert_ok(ask_rules(ada, "a"));
    end(server, SIGTERM);
    assert_int_equal(server->child->exit_code, 0);
    visitor *ben = arrive(SERVER("--rules", rules), "ben", "{}");
    assert_ok(ask_rules(ben, "b"));
    assert_string_equal(ben->texts[PLAZA_EVENT_REPLY], "aaab");
}

TEST(a_fresh_room_replaces_a_save_that_cannot_be_opened_and_keeps_the_accounts) {
    const char *rules = scratch_text("hoard.lua", "function on.start() state.hoard = {}\n"
                                                  "  for i = 1, 6 do state.hoard[i] = tostring(i):rep(900000) end\n"
                                                  "end");
    const member *server = SERVER("--rules", rules, "--script-instructions=100000000");
    grant(server, "ada", "welcome");
    end(server, SIGTERM);
    rules = scratch_text("hoard.lua", "");
    assert_exits(
        START("plaza-server", "--listen=127.0.0.1:0", "--store", store, "--rules", rules, "--script-memory-mb=1"), 1,
        "--fresh-room starts without it");
    end(SERVER("--rules", rules, "--script-memory-mb=1", "--fresh-room"), SIGTERM);
    server = SERVER("--rules", rules, "--script-memory-mb=1");
    const json_t *items = json_object_get(admin(server, "{'account': 'ada'}", "/v1/read"), "items");
    assert_int_equal(json_integer_value(json_object_get(items, "gem")), 1);
}

static int64_t seconds_left(const char *account) {
    if (redis.port) return strtoll(test_redis_ask(&redis, "TTL plaza:doc/account/%s", account), NULL, 10);
    char sql[128];
    snprintf(sql, sizeof sql, "SELECT expires FROM documents WHERE key = 'account/%s'", account);
    return query(store, sql) - plaza_unix_s();
}

TEST(a_guests_account_is_kept_for_months_from_the_last_session) {
    const member *server = SERVER("--allow-guests", "--guest-keep-days=2");
    const visitor *guest = visitor_connect_with(server, "Guest", "");
    FLEET_AWAIT(guest->settled);
    char account[PLAZA_MAX_ACCOUNT + 1];
    const json_t *people = json_object_get(admin(server, NULL, "/v1/people"), "people");
    snprintf(account, sizeof account, "%s", json_string_value(json_object_get(json_array_get(people, 0), "account")));
    grant(server, account, "welcome");
    assert_near(seconds_left(account), 2 * 86400, 600);
    end(server, SIGTERM);

    visitor_dial(guest, SERVER("--allow-guests"));
    FLEET_AWAIT(guest->settled && seconds_left(account) > 179 * 86400);
}

/* ---- A store that version 0.1.0 wrote, by carrying out transactions.json under rules.lua */

/* Each line has a key, its seconds to live or 0, and its value in hexadecimal. */
static void load_redis_fixture(void) {
    FILE *dump = fopen(FIXTURE("redis.txt"), "r");
    REQUIRE(dump);
    for (char key[128], seconds[16], hex[1024]; fscanf(dump, "%127s %15s %1023s", key, seconds, hex) == 3;) {
        uint8_t value[sizeof hex / 2];
        size_t size = 0;
        REQUIRE(sodium_hex2bin(value, sizeof value, hex, strlen(hex), NULL, &size, NULL) == 0);
        test_redis_ask(&redis, "SET %s %b", key, value, size);
        if (strcmp(seconds, "0") != 0) test_redis_ask(&redis, "EXPIRE %s %s", key, seconds);
    }
    fclose(dump);
}

static void load_sqlite_fixture(void) {
    static uint8_t bytes[65536];
    FILE *file = fopen(FIXTURE("plaza.db"), "rb");
    REQUIRE(file);
    scratch_file("plaza.db", bytes, fread(bytes, 1, sizeof bytes, file));
    fclose(file);
    query(store,
          "UPDATE documents SET expires = unixepoch() + 86400 WHERE expires IS NOT NULL"); /* As if it were new. */
}

static void assert_account(const member *server, const char *account, const char *expected) {
    char body[64];
    snprintf(body, sizeof body, "{'account': '%s'}", account);
    json_t *found = admin(server, body, "/v1/read"), *wanted = json_loads(json(expected), 0, NULL);
    REQUIRE(wanted);
    for (void *at = json_object_iter(wanted); at; at = json_object_iter_next(wanted, at)) {
        if (json_equal(json_object_get(found, json_object_iter_key(at)), json_object_iter_value(at))) continue;
        testing_fail(__FILE__, __LINE__, "%s differ in %s", json_object_iter_key(at), output);
    }
    json_decref(wanted);
}

TEST(a_store_of_version_0_1_0_opens_whole_and_its_keys_still_count) {
    (redis.port ? load_redis_fixture : load_sqlite_fixture)();
    const member *server = SERVER("--rules", FIXTURE("rules.lua"));
    json_t *transactions = json_load_file(FIXTURE("transactions.json"), 0, NULL);
    assert_int_equal(json_array_size(transactions), 5);
    for (size_t i = 0; i < json_array_size(transactions); i++) {
        const json_t *transaction = json_array_get(transactions, i);
        char *body = json_dumps(json_object_get(transaction, "arguments"), 0);
        json_t *answer = admin(server, body, "/v1/%s", json_string_value(json_object_get(transaction, "command")));
        REQUIRE(admin_status == 200 && json_is_true(json_object_get(answer, "repeated")));
        free(body);
    }
    json_decref(transactions);
    admin(server, "{'account': 'ada', 'items': {'fox': 1}, 'key': 'gift'}", "/v1/grant");
    assert_int_equal(admin_status, 409);

    assert_account(
        server, "ada",
        "{'items': {'fox': 2, 'koi': 1}, 'counters': {'points': 9007199254740991, 'fox': 5},"
        " 'attributes': {'member': true, 'level': -12, 'luck': 0.625, 'motto': '一期一会',"
        " 'home': [1.5, 0.0, -20.0], 'name': 'Ada', 'outfit.0': 'yukata'},"
        " 'relations': {'ben': {'relation': 'pinned', 'name': 'ben'}, 'cy': {'relation': 'blocked', 'name': 'cy'}}}");
    assert_account(server, "ben", "{'items': {'fox': 1}}");
    assert_account(server, "guest:0123456789abcdef", "{'counters': {'points': 60}}");
}

#define STORE_TEST(name) cmocka_unit_test_setup_teardown(name, open_empty, stop)

int main(void) {
    const struct CMUnitTest tests[] = {
        STORE_TEST(a_second_server_on_one_store_is_refused_until_the_first_has_gone),
        STORE_TEST(the_event_of_a_stored_transaction_outlives_a_kill),
        STORE_TEST(a_stop_during_an_outage_keeps_that_event_and_counts_the_others),
        STORE_TEST(the_next_server_reports_a_gap_after_a_kill_even_if_the_stream_was_keeping_up),
        STORE_TEST(the_next_server_counts_the_events_that_a_kill_has_taken_during_an_outage),
        STORE_TEST(a_server_that_catches_up_with_the_stream_leaves_no_loss_to_count),
        STORE_TEST(a_stop_does_not_report_as_lost_what_the_stream_takes_at_the_last_moment),
        STORE_TEST(a_stop_saves_the_room_as_it_is_at_that_moment),
        STORE_TEST(a_fresh_room_replaces_a_save_that_cannot_be_opened_and_keeps_the_accounts),
        STORE_TEST(a_guests_account_is_kept_for_months_from_the_last_session),
        STORE_TEST(a_store_of_version_0_1_0_opens_whole_and_its_keys_still_count),
    };
    int failures = cmocka_run_group_tests_name("SQLite", tests, NULL, NULL);
    test_redis_start(&redis, NULL);
    failures += cmocka_run_group_tests_name("Redis", tests, NULL, NULL);
    test_redis_stop(&redis);
    return failures;
}
