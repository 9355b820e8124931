/* One suite that both drivers must pass, and then how each fails. */
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include <sqlite3.h>

#include "server/cli/file.h"
#include "server/store/drivers.h"
#include "server/store/redis_link.h"
#include "tests/support/redis.h"

static char address[700];
static plaza_store *store;
static int64_t now_us, now_s = 1800000000;
static plaza_job *last;
static plaza_error error;
static plaza_store_notes notes;

static int64_t unix_s(void) {
    return now_s;
}

static bool on_redis(void) {
    return strncmp(address, "redis:", 6) == 0;
}

static plaza_status open_at(const char *where, bool lazy, plaza_store **out) {
    plaza_store_driver driver;
    plaza_status status = plaza_store_open_driver(&(plaza_store_place){where, lazy, unix_s}, &driver, &notes, &error);
    return status == PLAZA_OK ? plaza_store_create(&driver, true, out, &error) : status;
}

static void close_store(void) {
    plaza_store_destroy(store);
    store = NULL;
}

static int with_sqlite(void **state) {
    (void)state;
    plaza_remove_folder(scratch_path("sqlite"));
    REQUIRE(mkdir(scratch_path("sqlite"), 0700) == 0);
    snprintf(address, sizeof address, "%s/plaza.db", scratch_path("sqlite"));
    return open_at(address, false, &store);
}

static int with_redis(void **state) {
    (void)state;
    snprintf(address, sizeof address, "%s", redis_start());
    return open_at(address, false, &store);
}

static int tidy_up(void **state) {
    redis_stop(state);
    close_store();
    plaza_job_destroy(last);
    last = NULL;
    return 0;
}

typedef struct entry {
    const char *key;
    uint64_t version;
    const char *text;
    uint32_t keep_s;
} entry;

#define ENTRIES(...) (const entry[]){__VA_ARGS__}, PLAZA_COUNT(((const entry[]){__VA_ARGS__}))
#define WRITE(key, version, text)                                                                                      \
    { key, version, text, 0 }

static plaza_job *make(plaza_job_kind kind, const entry *entries, size_t count) {
    plaza_job *job = plaza_job_create(kind, (uint32_t)count, NULL);
    REQUIRE(job);
    for (size_t i = 0; i < count; i++) {
        plaza_document *document = &job->documents[i];
        *document = (plaza_document){
            .version = entries[i].version, .size = strlen(entries[i].text), .keep_s = entries[i].keep_s};
        snprintf(document->key, sizeof document->key, "%s", entries[i].key);
        if (document->size) document->data = (uint8_t *)strdup(entries[i].text);
    }
    return job;
}

/* The store's clock stands still meanwhile, so no job runs out of patience on a slow machine. */
static plaza_job *await_jobs(plaza_store *from) {
    plaza_job *finished = NULL;
    for (int waited = 0; !(finished = plaza_store_exchange(from, now_us)); waited++) {
        REQUIRE(waited < 60000);
        usleep(1000);
    }
    return finished;
}

static void await_trouble(plaza_status status) {
    for (int waited = 0; plaza_store_get_stats(store)->trouble.status != status; waited++) {
        REQUIRE(waited < 60000 && !plaza_store_exchange(store, now_us));
        usleep(1000);
    }
}

static plaza_status finish(plaza_store *from) {
    plaza_job_destroy(last);
    last = await_jobs(from);
    REQUIRE(!last->next);
    return last->outcome.status;
}

static plaza_status run(plaza_job *job) {
    plaza_store_submit(store, job, now_us);
    return finish(store);
}

static plaza_status commit(const entry *entries, size_t count) {
    return run(make(PLAZA_JOB_COMMIT, entries, count));
}

static void assert_document(const plaza_document *document, uint64_t version, const char *text) {
    assert_int_equal(document->version, version);
    assert_int_equal(document->size, strlen(text));
    REQUIRE(!document->size || memcmp(document->data, text, document->size) == 0);
}

static void assert_stored(const char *key, uint64_t version, const char *text) {
    assert_ok(run(make(PLAZA_JOB_READ, ENTRIES(WRITE(key, 77, "stale")))));
    assert_document(last->documents, version, text);
}

static void sql(const char *statements) {
    sqlite3 *db = NULL;
    REQUIRE(sqlite3_open(address, &db) == SQLITE_OK && sqlite3_exec(db, statements, NULL, NULL, NULL) == SQLITE_OK);
    sqlite3_close(db);
}

/* ---- Both */

TEST(a_document_counts_its_writes) {
    assert_stored("a", 0, "");
    assert_ok(commit(ENTRIES(WRITE("a", 0, "one"))));
    assert_document(last->documents, 1, "one");
    assert_ok(commit(ENTRIES(WRITE("a", 1, ""))));
    assert_stored("a", 2, "");
}

TEST(one_stale_version_stops_all_the_writes_and_shows_what_is_stored) {
    assert_ok(commit(ENTRIES(WRITE("a", 0, "one"), WRITE("b", 0, "two"))));
    assert_status(commit(ENTRIES(WRITE("a", 1, "x"), WRITE("b", 2, "y"), WRITE("c", 0, "z"))), PLAZA_ERR_CONFLICT);
    assert_document(&last->documents[0], 1, "one");
    assert_document(&last->documents[1], 1, "two");
    assert_document(&last->documents[2], 0, "");
    assert_stored("a", 1, "one");
    assert_stored("c", 0, "");
}

TEST(of_a_thousand_with_one_idempotency_key_the_first_is_written) {
    for (int i = 0; i < 1000; i++) {
        char own[16];
        snprintf(own, sizeof own, "own/%d", i);
        plaza_store_submit(store, make(PLAZA_JOB_COMMIT, ENTRIES(WRITE(own, 0, "won"), WRITE("key", 0, own))), now_us);
    }
    for (int count = 0; count < 1000;) {
        for (plaza_job *job = await_jobs(store), *next; job; job = next, count++) {
            next = job->next;
            assert_status(job->outcome.status, count ? PLAZA_ERR_CONFLICT : PLAZA_OK);
            assert_document(&job->documents[1], 1, "own/0");
            plaza_job_destroy(job);
        }
    }
    assert_between(plaza_store_get_stats(store)->batches, 1, 3);
    assert_stored("own/999", 0, "");
}

TEST(any_bytes_outlast_reopening) {
    plaza_job *job = make(PLAZA_JOB_COMMIT, ENTRIES(WRITE("née 1 %s\"", 0, "1 x2")));
    job->documents->data[2] = '\0';
    assert_ok(run(job));
    close_store();
    if (on_redis()) redis_kill(), redis_restart();
    assert_ok(open_at(address, false, &store));
    assert_ok(run(make(PLAZA_JOB_READ, ENTRIES(WRITE("née 1 %s\"", 0, "")))));
    REQUIRE(last->documents->size == 4 && memcmp(last->documents->data, "1 \0002", 4) == 0 && !*notes.warning);
}

TEST(a_document_expires_unless_it_is_written_again_for_good) {
    assert_ok(commit(ENTRIES({"brief", 0, "x", 100}, {"kept", 0, "y", 100})));
    assert_ok(commit(ENTRIES(WRITE("kept", 1, "z"))));
    assert_stored("brief", 1, "x");
    now_s += 100;
    if (on_redis()) {
        assert_between(strtol(redis_say("TTL plaza:brief"), NULL, 10), 1, 100);
        assert_string_equal(redis_say("TTL plaza:kept"), "-1");
        redis_say("EXPIRE plaza:brief 0");
    }
    assert_stored("brief", 0, "");
    assert_stored("kept", 2, "z");
    assert_ok(commit(ENTRIES(WRITE("brief", 0, "again"))));
}

TEST(two_writers_see_each_other) {
    plaza_store *other = NULL;
    assert_ok(open_at(address, false, &other));
    plaza_store_submit(other, make(PLAZA_JOB_COMMIT, ENTRIES(WRITE("a", 0, "theirs"))), now_us);
    assert_ok(finish(other));
    plaza_store_destroy(other);
    assert_status(commit(ENTRIES(WRITE("a", 0, "ours"))), PLAZA_ERR_CONFLICT);
    assert_document(last->documents, 1, "theirs");
}

static uint64_t fingerprint(void) {
    if (on_redis()) return strtoull(strstr(redis_say("INFO persistence"), "aof_current_size:") + 17, NULL, 10);
    plaza_text_file file;
    assert_ok(plaza_read_file(address, 1000000, &file, NULL));
    uint64_t sum = 0;
    for (size_t i = 0; i < file.size; i++) sum = sum * 31 + (uint8_t)file.text[i];
    free(file.text);
    return sum;
}

TEST(a_newer_format_is_refused_untouched) {
    assert_ok(commit(ENTRIES(WRITE("a", 0, "one"))));
    close_store();
    on_redis() ? (void)redis_say("SET plaza:format 2") : sql("PRAGMA journal_mode = DELETE; PRAGMA user_version = 2");
    uint64_t before = fingerprint();
    assert_status(open_at(address, false, &store), PLAZA_ERR_VERSION);
    assert_contains(error.message, "has format 2, and this version of Plaza reads format 1");
    assert_int_equal(fingerprint(), before);
}

static void set_full(bool full) {
    if (on_redis()) {
        redis_say(full ? "CONFIG SET maxmemory 1" : "CONFIG SET maxmemory 0");
        return;
    }
    signal(SIGXFSZ, SIG_IGN);
    REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){full ? 1 : RLIM_INFINITY, RLIM_INFINITY}) == 0);
}

TEST(a_full_store_refuses_writes_answers_reads_and_recovers) {
    assert_ok(commit(ENTRIES(WRITE("a", 0, "one"))));
    set_full(true);
    plaza_status status = commit(ENTRIES(WRITE("a", 1, "two"), WRITE("b", 0, "new")));
    error = last->outcome;
    plaza_status read = run(make(PLAZA_JOB_READ, ENTRIES(WRITE("a", 0, ""))));
    set_full(false);
    assert_status(status, PLAZA_ERR_STORE);
    assert_contains(error.message, on_redis() ? "OOM" : "plaza.db: disk I/O error");
    assert_ok(read);
    assert_stored("b", 0, "");
    assert_ok(commit(ENTRIES(WRITE("a", 1, "two"))));
}

/* ---- SQLite */

TEST(files_that_are_not_ours_are_refused) {
    close_store();
    sql("PRAGMA application_id = 0");
    assert_status(open_at(address, false, &store), PLAZA_ERR_CONFIG);
    assert_contains(error.message, "another program");
    assert_status(open_at(scratch_text("notes.txt", "This is no database, though it is long enough."), false, &store),
                  PLAZA_ERR_STORE);
    assert_contains(error.message, "notes.txt: file is not a database");
    assert_status(open_at(scratch_path("nowhere/plaza.db"), false, &store), PLAZA_ERR_STORE);
    assert_contains(error.message, "No such file");
}

TEST(a_lazy_file_is_made_by_the_first_write) {
    close_store();
    REQUIRE(remove(address) == 0);
    assert_ok(open_at(address, true, &store));
    assert_stored("a", 0, "");
    REQUIRE(access(address, F_OK) != 0);
    assert_ok(commit(ENTRIES(WRITE("a", 0, "one"))));
    REQUIRE(access(address, F_OK) == 0);
}

TEST(a_lock_that_another_holds_fails_the_write_and_passes) {
    sqlite3 *db = NULL;
    REQUIRE(sqlite3_open(address, &db) == SQLITE_OK &&
            sqlite3_exec(db, "BEGIN IMMEDIATE", NULL, NULL, NULL) == SQLITE_OK);
    assert_status(commit(ENTRIES(WRITE("a", 0, "one"))), PLAZA_ERR_STORE);
    assert_contains(last->outcome.message, "locked");
    sqlite3_close(db);
    assert_ok(commit(ENTRIES(WRITE("a", 0, "one"))));
}

/* ---- Redis */

TEST(while_redis_is_down_jobs_fail_for_certain) {
    redis_kill();
    assert_status(commit(ENTRIES(WRITE("a", 0, "one"))), PLAZA_ERR_STORE);
    assert_contains(last->outcome.message, "Connection refused");
    redis_restart();
    assert_ok(commit(ENTRIES(WRITE("a", 0, "one"))));
}

/* A stopped Redis has the first sending in its socket, and runs it when it wakes. The second must not count again. */
TEST(a_batch_whose_reply_is_lost_counts_once_and_those_behind_it_give_up) {
    redis_signal(SIGSTOP);
    plaza_store_submit(store, make(PLAZA_JOB_COMMIT, ENTRIES(WRITE("a", 0, "one"))), now_us);
    await_trouble(PLAZA_ERR_TIMEOUT);
    plaza_store_submit(store, make(PLAZA_JOB_COMMIT, ENTRIES(WRITE("b", 0, "two"))), now_us);
    now_us += PLAZA_STORE_PATIENCE_US + 1;
    assert_status(finish(store), PLAZA_ERR_STORE);
    assert_contains(last->outcome.message, "does not answer");
    redis_signal(SIGCONT);
    assert_ok(finish(store));
    assert_document(last->documents, 1, "one");
    assert_stored("a", 1, "one");
    assert_stored("b", 0, "");
}

TEST(a_batch_that_dies_with_redis_stays_in_doubt_until_it_is_back) {
    redis_signal(SIGSTOP);
    plaza_store_submit(store, make(PLAZA_JOB_PUBLISH, ENTRIES(WRITE("e-1", 0, "{}"), WRITE("e-2", 0, "{}"))), now_us);
    await_trouble(PLAZA_ERR_TIMEOUT);
    redis_kill();
    while (!strstr(plaza_store_get_stats(store)->trouble.message, "refused"))
        REQUIRE(!plaza_store_exchange(store, now_us));
    redis_restart();
    assert_ok(finish(store));
    assert_string_equal(redis_say("XLEN plaza:events"), "2");
}

TEST(a_key_of_the_wrong_type_fails_the_batch_before_it_writes) {
    redis_say("LPUSH plaza:b x");
    plaza_store_submit(store, make(PLAZA_JOB_COMMIT, ENTRIES(WRITE("a", 0, "one"))), now_us);
    plaza_store_submit(store, make(PLAZA_JOB_COMMIT, ENTRIES(WRITE("b", 0, "two"))), now_us);
    plaza_job *first = await_jobs(store);
    assert_contains(first->outcome.message, "WRONGTYPE");
    plaza_job_destroy(first->next);
    plaza_job_destroy(first);
    assert_stored("a", 0, "");
}

TEST(a_user_a_password_a_database_and_a_prefix_are_honoured) {
    char url[128];
    close_store();
    redis_say("ACL SETUSER park on >p@ss% ~fair:* +@all");
    redis_say("CONFIG SET appendfsync everysec");
    snprintf(url, sizeof url, "redis://park:wr0ng@127.0.0.1:%d", redis_port());
    assert_status(open_at(url, false, &store), PLAZA_ERR_STORE);
    REQUIRE(strstr(error.message, "refuses the user or the password") && !strstr(error.message, "wr0ng"));
    snprintf(url, sizeof url, "redis://park:p@ss%%25@127.0.0.1:%d/3?prefix=fair:", redis_port());
    assert_ok(open_at(url, false, &store));
    assert_contains(notes.warning, "appendfsync everysec");
    assert_ok(commit(ENTRIES(WRITE("a", 0, "one"))));
    assert_contains(redis_say("INFO keyspace"), "db3:keys=3");
}

TEST(a_wrong_url_is_named_without_its_password) {
    static const char *const cases[][2] = {{"rediss://:secret@127.0.0.1", "rediss:// is refused"},
                                           {"postgres://me:secret@127.0.0.1", "begin with redis://"},
                                           {"redis://secret@127.0.0.1", "[USER]:PASSWORD"},
                                           {"redis://:secret%@127.0.0.1", "%25"},
                                           {"redis://:secret@", "needs a host"},
                                           {"redis://:secret@127.0.0.1:70000", "the port"},
                                           {"redis://127.0.0.1?password=secret", "?prefix=TEXT"}};
    plaza_redis_url url;
    for (size_t i = 0; i < PLAZA_COUNT(cases); i++) {
        assert_status(plaza_redis_url_parse(cases[i][0], &url, &error), PLAZA_ERR_CONFIG);
        assert_contains(error.message, cases[i][1]);
        REQUIRE(!strstr(error.message, "secret"));
    }
    assert_ok(plaza_redis_url_parse("redis://[::1]/", &url, NULL));
    REQUIRE(strcmp(url.host, "::1") == 0 && url.port == 6379 && url.database == 0);
}

#define ON(driver, name)                                                                                               \
    { #name " on " #driver, name, with_##driver, tidy_up, NULL }
#define ON_BOTH(name) ON(sqlite, name), ON(redis, name)

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(a_document_counts_its_writes),
        ON_BOTH(one_stale_version_stops_all_the_writes_and_shows_what_is_stored),
        ON_BOTH(of_a_thousand_with_one_idempotency_key_the_first_is_written),
        ON_BOTH(any_bytes_outlast_reopening),
        ON_BOTH(a_document_expires_unless_it_is_written_again_for_good),
        ON_BOTH(two_writers_see_each_other),
        ON_BOTH(a_newer_format_is_refused_untouched),
        ON_BOTH(a_full_store_refuses_writes_answers_reads_and_recovers),
        ON(sqlite, files_that_are_not_ours_are_refused),
        ON(sqlite, a_lazy_file_is_made_by_the_first_write),
        ON(sqlite, a_lock_that_another_holds_fails_the_write_and_passes),
        ON(redis, while_redis_is_down_jobs_fail_for_certain),
        ON(redis, a_batch_whose_reply_is_lost_counts_once_and_those_behind_it_give_up),
        ON(redis, a_batch_that_dies_with_redis_stays_in_doubt_until_it_is_back),
        ON(redis, a_key_of_the_wrong_type_fails_the_batch_before_it_writes),
        ON(redis, a_user_a_password_a_database_and_a_prefix_are_honoured),
        cmocka_unit_test(a_wrong_url_is_named_without_its_password),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
