/* What every driver must do. The same tests run against each. */
#include <unistd.h>

#include "tests/support/jobs.h"
#include "tests/support/redis.h"

static test_redis redis; /* Zeroed while it is SQLite's turn. */
static const char *address;
static plaza_store_driver *store;

static int open_empty(void **state) {
    (void)state;
    if (redis.port) assert_string_equal(test_redis_ask(&redis, "FLUSHALL"), "OK");
    address = redis.port ? redis.url : fresh_database("plaza.db");
    store = open_driver(address);
    return 0;
}

TEST(a_missing_document_is_empty_at_version_0) {
    plaza_job *job = JOB(PLAZA_JOB_READ, {"ada", 7, "stale"});
    assert_ok(run(store, job));
    assert_document(job->documents, 0, "");
    assert_string_equal(notes.warning, "");
}

TEST(a_commit_writes_every_document_and_raises_its_version) {
    assert_commits(store, COMMIT({"ada", 0, "hat"}));
    plaza_job *trade = COMMIT({"ada", 1, "cap"}, {"ben", 0, "hat"});
    assert_commits(store, trade);
    assert_document(&trade->documents[0], 2, "cap");
    assert_document(&trade->documents[1], 1, "hat");
    assert_stored(store, "ada", 2, "cap");
    assert_stored(store, "ben", 1, "hat");
}

TEST(one_stale_version_stops_the_whole_commit_and_fills_it_in) {
    assert_commits(store, COMMIT({"ada", 0, "hat"}, {"ben", 0, "cap"}));
    plaza_job *trade = COMMIT({"ada", 1, "cap"}, {"ben", 2, "hat"}, {"cy", 0, "fez"});
    assert_ok(run(store, trade));
    assert_status(trade->outcome.status, PLAZA_ERR_CONFLICT);
    assert_document(&trade->documents[0], 1, "hat");
    assert_document(&trade->documents[1], 1, "cap");
    assert_document(&trade->documents[2], 0, "");
    assert_stored(store, "ada", 1, "hat");
    assert_stored(store, "cy", 0, "");
}

TEST(each_job_of_a_batch_sees_those_before_it) {
    plaza_job *before = READ("ada"), *between = READ("ada"), *loser = COMMIT({"ada", 0, "fez"});
    assert_ok(run(store, BATCH(before, COMMIT({"ada", 0, "hat"}), between, loser, COMMIT({"ada", 1, "cap"}))));
    assert_document(before->documents, 0, "");
    assert_document(between->documents, 1, "hat");
    assert_status(loser->outcome.status, PLAZA_ERR_CONFLICT);
    assert_stored(store, "ada", 2, "cap");
}

TEST(an_idempotency_key_stops_a_repeat_and_gives_the_first_answer) {
    assert_commits(store, COMMIT({"ada", 0, "10 coins"}, {"grant/1", 0, "first"}));
    plaza_job *repeat = COMMIT({"ada", 1, "20 coins"}, {"grant/1", 0, "second"});
    assert_ok(run(store, repeat));
    assert_status(repeat->outcome.status, PLAZA_ERR_CONFLICT);
    assert_document(&repeat->documents[1], 1, "first");
    assert_stored(store, "ada", 1, "10 coins");
}

TEST(data_may_be_any_bytes_or_none) {
    plaza_job *write = COMMIT({"bytes", 0, ""}, {"none", 0, ""}), *read = READ("bytes");
    plaza_document *bytes = write->documents;
    bytes->data = malloc(bytes->size = 100000);
    REQUIRE(bytes->data);
    for (size_t i = 0; i < bytes->size; i++) bytes->data[i] = (uint8_t)i;
    assert_commits(store, write);
    assert_ok(run(store, read));
    assert_int_equal(read->documents->size, bytes->size);
    assert_memory_equal(read->documents->data, bytes->data, bytes->size);
    assert_stored(store, "none", 1, "");
}

TEST(a_key_may_be_any_text) {
    char longest[PLAZA_MAX_DOCUMENT_KEY + 1] = "";
    memset(longest, 'k', PLAZA_MAX_DOCUMENT_KEY);
    const char *const keys[] = {"format", "events", "zoë %s '\r\n", longest};
    for (size_t i = 0; i < PLAZA_COUNT(keys); i++) assert_commits(store, COMMIT({keys[i], 0, keys[i]}));
    for (size_t i = 0; i < PLAZA_COUNT(keys); i++) assert_stored(store, keys[i], 1, keys[i]);
}

TEST(a_document_expires_unless_it_is_rewritten_for_good) {
    plaza_job *job = COMMIT({"kept", 0, "a"}, {"brief", 0, "b"}, {"long", 0, "c"});
    job->documents[0].keep_s = job->documents[1].keep_s = 1;
    job->documents[2].keep_s = UINT32_MAX;
    assert_ok(run(store, BATCH(job, COMMIT({"kept", 1, "d"}))));
    clock_s++;
    while (redis.port && *test_redis_ask(&redis, "GET plaza:doc/brief")) usleep(20000);
    assert_stored(store, "brief", 0, "");
    assert_stored(store, "long", 1, "c");
    assert_stored(store, "kept", 2, "d");
    assert_commits(store, COMMIT({"brief", 0, "anew"}));
}

TEST(reopening_keeps_everything) {
    assert_commits(store, COMMIT({"ada", 0, "hat"}));
    close_drivers();
    if (redis.port) test_redis_restart(&redis);
    assert_stored(open_driver(address), "ada", 1, "hat");
}

TEST(a_newer_format_is_refused_and_left_as_it_is) {
    assert_commits(store, COMMIT({"ada", 0, "hat"}));
    close_drivers();
    if (redis.port) test_redis_ask(&redis, "SET plaza:format 2");
    if (!redis.port) query(address, "PRAGMA user_version = 2");
    assert_refused(address, PLAZA_ERR_VERSION, "has format 2, and this version of Plaza reads format 1");
    assert_refused(address, PLAZA_ERR_VERSION, "has format 2");
}

TEST(of_two_writers_with_the_same_version_one_wins) {
    plaza_store_driver *other = open_driver(address);
    plaza_job *late = COMMIT({"ada", 0, "cap"});
    assert_commits(store, COMMIT({"ada", 0, "hat"}));
    assert_ok(run(other, late));
    assert_status(late->outcome.status, PLAZA_ERR_CONFLICT);
    assert_commits(other, COMMIT({"ada", 1, "cap"}));
    assert_stored(store, "ada", 2, "cap");
}

#define DRIVER_TEST(name) cmocka_unit_test_setup_teardown(name, open_empty, release_all)

int main(void) {
    const struct CMUnitTest tests[] = {
        DRIVER_TEST(a_missing_document_is_empty_at_version_0),
        DRIVER_TEST(a_commit_writes_every_document_and_raises_its_version),
        DRIVER_TEST(one_stale_version_stops_the_whole_commit_and_fills_it_in),
        DRIVER_TEST(each_job_of_a_batch_sees_those_before_it),
        DRIVER_TEST(an_idempotency_key_stops_a_repeat_and_gives_the_first_answer),
        DRIVER_TEST(data_may_be_any_bytes_or_none),
        DRIVER_TEST(a_key_may_be_any_text),
        DRIVER_TEST(a_document_expires_unless_it_is_rewritten_for_good),
        DRIVER_TEST(reopening_keeps_everything),
        DRIVER_TEST(a_newer_format_is_refused_and_left_as_it_is),
        DRIVER_TEST(of_two_writers_with_the_same_version_one_wins),
    };
    int failures = cmocka_run_group_tests_name("SQLite", tests, NULL, NULL);
    test_redis_start(&redis, NULL);
    failures += cmocka_run_group_tests_name("Redis", tests, NULL, NULL);
    test_redis_stop(&redis);
    return failures;
}
