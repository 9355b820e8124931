/* Several servers' copies of the bans, on one store. */
#include "server/app/server.h"
#include "server/session/ban_store.h"
#include "sim/base/random.h"
#include "tests/support/testing.h"

enum { SERVERS = 3, NOW_S = 1800000000 };

static plaza_store *store;
static plaza_ban_store copies[SERVERS];
static int64_t now_us;

static int64_t unix_s(void) {
    return NOW_S;
}

static int open_store(void **state) {
    (void)state;
    assert_ok(plaza_open_scratch_store(unix_s, &store, NULL));
    for (size_t i = 0; i < SERVERS; i++) plaza_ban_store_init(&copies[i], store);
    return 0;
}

static int close_store(void **state) {
    (void)state;
    for (size_t i = 0; i < SERVERS; i++) plaza_ban_store_release(&copies[i]);
    plaza_store_destroy(store);
    return 0;
}

static void run_ticks(int count) {
    for (; count > 0; count--) {
        now_us += PLAZA_TICK_US;
        plaza_job_destroy(plaza_store_exchange(store, now_us));
        for (size_t i = 0; i < SERVERS; i++) plaza_ban_store_advance(&copies[i], now_us, NOW_S);
    }
}

static plaza_ban_edit ban_of(uint32_t number) {
    plaza_ban_edit edit = {.ban = {.message = "no", .until_s = PLAZA_FOR_EVER}};
    snprintf(edit.ban.whom, sizeof edit.ban.whom, "account-%u", number);
    return edit;
}

static void await(const plaza_ban_edit *edit) {
    for (int ticks = 0; !edit->done; ticks++, run_ticks(1)) REQUIRE(ticks < 2000);
}

TEST(bans_that_several_servers_make_at_once_all_reach_every_server) {
    static plaza_ban_edit edits[600];
    plaza_random random = {1};
    for (uint32_t i = 0; i < PLAZA_COUNT(edits); i++) {
        edits[i] = ban_of(i);
        plaza_ban_store_submit(&copies[plaza_random_below(&random, SERVERS)], &edits[i]);
        run_ticks(plaza_random_below(&random, 4) == 0);
    }
    for (uint32_t i = 0; i < PLAZA_COUNT(edits); i++) {
        await(&edits[i]);
        assert_ok(edits[i].outcome.status);
    }
    run_ticks(PLAZA_BAN_POLL_US / PLAZA_TICK_US + 5);
    for (size_t server = 0; server < SERVERS; server++) {
        assert_int_equal(copies[server].bans.count, PLAZA_COUNT(edits));
        for (uint32_t i = 0; i < PLAZA_COUNT(edits); i++) {
            assert_non_null(plaza_bans_find(&copies[server].bans, PLAZA_BAN_ACCOUNT, edits[i].ban.whom, NOW_S));
        }
    }
}

TEST(a_server_can_lift_a_ban_that_it_has_yet_to_hear_of) {
    run_ticks(3);
    plaza_ban_edit ban = ban_of(1), lifting = ban_of(1), again = ban_of(1);
    lifting.lifts = again.lifts = true;
    plaza_ban_store_submit(&copies[0], &ban);
    await(&ban);
    assert_int_equal(copies[1].bans.count, 0);
    plaza_ban_store_submit(&copies[1], &lifting);
    await(&lifting);
    assert_ok(lifting.outcome.status);
    plaza_ban_store_submit(&copies[0], &again);
    await(&again);
    assert_status(again.outcome.status, PLAZA_ERR_STALE_ID);
}

TEST(a_damaged_list_is_named_and_is_neither_taken_for_empty_nor_written_over) {
    plaza_job *job = plaza_job_create(PLAZA_JOB_COMMIT, 1, NULL);
    REQUIRE(job);
    job->documents[0] = (plaza_document){"bans/index", .data = (uint8_t *)strdup("[1,"), .size = 3};
    plaza_store_submit(store, job, now_us);
    plaza_ban_edit ban = ban_of(1);
    plaza_ban_store_submit(&copies[0], &ban);
    await(&ban);
    assert_status(ban.outcome.status, PLAZA_ERR_STORE);
    assert_contains(ban.outcome.message, "\"bans/index\" is damaged");
    run_ticks(50);
    assert_false(copies[0].loaded);
}

#define STORE_TEST(name) cmocka_unit_test_setup_teardown(name, open_store, close_store)

TEST(a_ban_of_an_address_covers_every_way_to_be_there) {
    static const char *const cases[][3] = {{"2001:db8::7", "2001:db8:0:0:a:b:c:d", "2001:db8:0:1::7"},
                                           {"2001:db8::/64", "2001:db8::1", "2001:db9::"},
                                           {"::ffff:192.0.2.1", "192.0.2.1", "192.0.2.2"}};
    plaza_ban ban = {PLAZA_BAN_ADDRESS, .until_s = PLAZA_FOR_EVER};
    for (size_t i = 0; i < PLAZA_COUNT(cases); i++) {
        REQUIRE(plaza_ban_spell_address(cases[i][0], ban.whom));
        assert_status(plaza_bans_check(&(plaza_bans){&ban, 1, 1}, cases[i][1], "ada", 0, NULL), PLAZA_ERR_BANNED);
        assert_ok(plaza_bans_check(&(plaza_bans){&ban, 1, 1}, cases[i][2], "ada", 0, NULL));
    }
    REQUIRE(!plaza_ban_spell_address("192.0.2.0/24", ban.whom) && !plaza_ban_spell_address("::1/48", ban.whom));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ban_of_an_address_covers_every_way_to_be_there),
        STORE_TEST(bans_that_several_servers_make_at_once_all_reach_every_server),
        STORE_TEST(a_server_can_lift_a_ban_that_it_has_yet_to_hear_of),
        STORE_TEST(a_damaged_list_is_named_and_is_neither_taken_for_empty_nor_written_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
