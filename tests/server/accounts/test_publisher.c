/* Backlog records, on each store and on a clock of the test's own. The stream is a real Redis. */
#include <unistd.h>

#include "server/accounts/store/publisher.h"
#include "tests/support/jobs.h"
#include "tests/support/redis.h"

enum { TICKS_PER_S = 10, SECOND_US = 1000000, LONG_ENOUGH_S = 12 };

typedef struct server {
    plaza_publisher *publisher;
    plaza_store *store, *stream;
    const plaza_store_driver *store_driver, *stream_driver;
    bool store_is_down, store_is_full, stream_is_down;
} server;

static test_redis redis, stream; /* The first is zeroed while it is SQLite's turn. */
static const char *address;
static server servers[3];
static size_t server_count;
static int64_t now_us = 60LL * SECOND_US;
static char logged[4096];

static plaza_status run_on_store(void *context, plaza_job *batch, plaza_error *error) {
    const server *self = context;
    bool commits = false;
    for (const plaza_job *job = batch; job; job = job->next) commits |= job->kind == PLAZA_JOB_COMMIT;
    if (self->store_is_down || (self->store_is_full && commits)) return PLAZA_FAIL(error, PLAZA_ERR_STORE, "refused");
    return self->store_driver->run(self->store_driver->context, batch, error);
}

static plaza_status run_on_stream(void *context, plaza_job *batch, plaza_error *error) {
    const server *self = context;
    if (self->stream_is_down) return PLAZA_FAIL(error, PLAZA_ERR_STORE, "refused");
    return self->stream_driver->run(self->stream_driver->context, batch, error);
}

static void leave_open(void *context) {
    (void)context;
}

static server *start(const char *id) {
    static const plaza_logger logger = {.level = PLAZA_LOG_ERROR};
    REQUIRE(server_count < PLAZA_COUNT(servers));
    server *self = &servers[server_count++];
    *self = (server){.store_driver = open_driver(address), .stream_driver = open_driver(stream.url)};
    assert_ok(plaza_store_create(&(plaza_store_driver){self, run_on_store, leave_open}, false, &self->store, NULL));
    assert_ok(plaza_store_create(&(plaza_store_driver){self, run_on_stream, leave_open}, false, &self->stream, NULL));
    self->publisher = plaza_publisher_create(self->store, self->stream, id, &logger);
    REQUIRE(self->publisher);
    return self;
}

static void stop(server *self) {
    plaza_publisher_destroy(self->publisher);
    plaza_store_destroy(self->store);
    plaza_store_destroy(self->stream);
    *self = (server){0};
}

static void crash(server *self) {
    self->store_is_down = self->stream_is_down = true;
    stop(self);
}

/* Redis's clock cannot be set, so each entry is made due a second sooner. */
static void age_outbox(void) {
    static const char script[] = "for _, set in ipairs({ 'plaza:outbox', 'plaza:backlogs' }) do"
                                 "  for _, id in ipairs(redis.call('ZRANGE', set, 0, -1)) do"
                                 "    redis.call('ZINCRBY', set, -1000000, id) end end";
    clock_s++;
    if (redis.port) assert_string_equal(test_redis_ask(&redis, "EVAL %s 0", script), "");
}

/* Leaves in `logged` what the servers have logged meanwhile. */
static void pass(int seconds) {
    FILE *log = tmpfile();
    int original = dup(STDERR_FILENO);
    REQUIRE(log && original >= 0 && dup2(fileno(log), STDERR_FILENO) >= 0);
    for (int tick = 1; tick <= seconds * TICKS_PER_S; tick++) {
        now_us += SECOND_US / TICKS_PER_S;
        for (server *at = servers; at < servers + server_count; at++) {
            if (!at->publisher) continue;
            plaza_store_advance(at->store, now_us);
            plaza_publisher_advance(at->publisher, now_us);
            plaza_store_advance(at->store, now_us);
        }
        if (tick % TICKS_PER_S == 0) age_outbox();
    }
    REQUIRE(dup2(original, STDERR_FILENO) >= 0 && close(original) == 0 && fseek(log, 0, SEEK_SET) == 0);
    logged[fread(logged, 1, sizeof logged - 1, log)] = '\0';
    fclose(log);
}

static void emit(const server *self, const char *id) {
    plaza_publisher_add(self->publisher, id, strdup("{}"), false);
}

static plaza_publisher_stats stats_of(const server *self) {
    return plaza_publisher_get_stats(self->publisher);
}

static server *start_and_publish(void) {
    server *self = start("old");
    emit(self, "run-1");
    emit(self, "run-2");
    pass(2);
    assert_int_equal(stats_of(self).published, 2);
    return self;
}

static void assert_next_server_counts(uint64_t gaps, uint64_t lost) {
    const server *next = start("next");
    pass(2 * LONG_ENOUGH_S);
    assert_int_equal(stats_of(next).gaps, gaps);
    assert_int_equal(stats_of(next).lost_by_others, lost);
    assert_int_equal(stats_of(next).published, 0);
}

TEST(a_kill_while_the_stream_keeps_up_is_one_gap_after_the_last_event_known_to_be_there) {
    server *old = start_and_publish();
    emit(old, "run-3");
    crash(old);
    assert_next_server_counts(1, 0);
    assert_contains(logged, "server old has gone without a clean stop, so the stream may have a gap after event run-2");
}

TEST(a_kill_before_anything_is_published_is_a_gap_from_the_start) {
    server *old = start("old");
    old->stream_is_down = true;
    emit(old, "run-1");
    pass(1);
    crash(old);
    assert_next_server_counts(1, 0);
    assert_contains(logged, "may have a gap from that server's start");
}

TEST(a_kill_while_the_stream_is_behind_is_counted_too) {
    server *old = start_and_publish();
    old->stream_is_down = true;
    emit(old, "run-3");
    emit(old, "run-4");
    pass(3);
    crash(old);
    assert_next_server_counts(1, 2);
    assert_contains(logged, "the gap is after event run-2");
}

TEST(a_stop_leaves_the_number_of_its_losses_however_fresh_they_are) {
    server *old = start_and_publish();
    emit(old, "run-3");
    stop(old);
    assert_next_server_counts(1, 1);
}

TEST(a_stop_without_losses_leaves_no_gap) {
    stop(start_and_publish());
    assert_next_server_counts(0, 0);
    assert_string_equal(logged, "");
}

TEST(a_record_with_only_a_number_is_counted) {
    plaza_job *job = COMMIT({"backlog-old", 0, "7"});
    job->documents->in_outbox = true;
    assert_commits(open_driver(address), job);
    assert_next_server_counts(1, 7);
}

TEST(living_servers_are_neither_gaps_nor_events_even_after_an_outage_of_the_store) {
    server *early = start("early"), *late = start("late");
    pass(LONG_ENOUGH_S);
    assert_int_equal(stats_of(early).outbox_size, 0);
    early->store_is_down = late->store_is_down = true;
    pass(LONG_ENOUGH_S);
    early->store_is_down = false;
    pass(1);
    late->store_is_down = false;
    pass(LONG_ENOUGH_S);
    assert_int_equal(stats_of(early).gaps + stats_of(late).gaps, 0);
    crash(late);
    pass(LONG_ENOUGH_S);
    assert_int_equal(stats_of(early).gaps, 1);
}

TEST(renewals_do_not_keep_a_full_store_from_emptying_its_outbox) {
    plaza_job *job = COMMIT({"run-1", 0, "{}"});
    job->documents->in_outbox = true;
    assert_commits(open_driver(address), job);
    server *next = start("next");
    next->store_is_full = true;
    pass(LONG_ENOUGH_S);
    assert_int_equal(stats_of(next).published, 1);
    assert_int_equal(stats_of(next).outbox_size, 0);
}

static int open_empty(void **state) {
    (void)state;
    if (redis.port) assert_string_equal(test_redis_ask(&redis, "FLUSHALL"), "OK");
    address = redis.port ? redis.url : fresh_database("plaza.db");
    return 0;
}

static int stop_all(void **state) {
    while (server_count) stop(&servers[--server_count]);
    return release_all(state);
}

#define STORE_TEST(name) cmocka_unit_test_setup_teardown(name, open_empty, stop_all)

int main(void) {
    const struct CMUnitTest tests[] = {
        STORE_TEST(a_kill_while_the_stream_keeps_up_is_one_gap_after_the_last_event_known_to_be_there),
        STORE_TEST(a_kill_before_anything_is_published_is_a_gap_from_the_start),
        STORE_TEST(a_kill_while_the_stream_is_behind_is_counted_too),
        STORE_TEST(a_stop_leaves_the_number_of_its_losses_however_fresh_they_are),
        STORE_TEST(a_stop_without_losses_leaves_no_gap),
        STORE_TEST(a_record_with_only_a_number_is_counted),
        STORE_TEST(living_servers_are_neither_gaps_nor_events_even_after_an_outage_of_the_store),
        STORE_TEST(renewals_do_not_keep_a_full_store_from_emptying_its_outbox),
    };
    test_redis_start(&stream, NULL);
    int failures = cmocka_run_group_tests_name("SQLite", tests, NULL, NULL);
    test_redis_start(&redis, NULL);
    failures += cmocka_run_group_tests_name("Redis", tests, NULL, NULL);
    test_redis_stop(&redis);
    test_redis_stop(&stream);
    return failures;
}
