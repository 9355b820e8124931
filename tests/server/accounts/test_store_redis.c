#include <unistd.h>

#include "server/accounts/store/redis_connection.h"
#include "tests/support/jobs.h"
#include "tests/support/redis.h"

static test_redis redis;

static plaza_store_driver *start_and_open(void) {
    test_redis_start(&redis, NULL);
    return open_driver(redis.url);
}

static int stop(void **state) {
    test_redis_stop(&redis);
    return release_all(state);
}

static const char *url_with(const char *login, const char *tail) {
    static char url[256];
    snprintf(url, sizeof url, "redis://%s127.0.0.1:%d%s", login, redis.port, tail);
    return url;
}

static void tell(const char *command) {
    assert_string_equal(test_redis_ask(&redis, command), "OK");
}

TEST(a_url_is_taken_apart_and_decoded) {
    plaza_redis_url url;
    assert_ok(plaza_redis_url_parse("redis://ada:p%40s/s@[::1]:7000/3?prefix=a%20b:", &url, NULL));
    assert_string_equal(url.user, "ada");
    assert_string_equal(url.password, "p@s/s");
    assert_string_equal(url.server.host, "::1");
    assert_string_equal(url.prefix, "a b:");
    assert_true(url.server.port == 7000 && url.database == 3);
    assert_ok(plaza_redis_url_parse("redis://localhost", &url, NULL));
    assert_true(url.server.port == 6379 && url.database == 0);
    assert_string_equal(url.prefix, "plaza:");
}

TEST(a_wrong_url_is_refused_without_quoting_its_password) {
    static const char *const cases[][2] = {
        {"rediss://:secret@localhost", "no TLS"},
        {"http://:secret@localhost", "must begin with redis://"},
        {"redis://secret@localhost", "[USER]:PASSWORD"},
        {"redis://:secret%2@localhost", "%25"},
        {"redis://localhost:7000?prefix=secret@localhost", "%3F"},
        {"redis://:secret@", "needs a host"},
        {"redis://:secret@[::1", "needs a host"},
        {"redis://:secret@localhost:65536", "the port"},
        {"redis://ada:secret", "after the host"},
        {"redis://localhost?password=secret", "after the host"},
    };
    for (size_t i = 0; i < PLAZA_COUNT(cases); i++) {
        assert_status(plaza_redis_url_parse(cases[i][0], &(plaza_redis_url){0}, &trouble), PLAZA_ERR_CONFIG);
        assert_contains(trouble.message, cases[i][1]);
        assert_null(strstr(trouble.message, "secret"));
    }
    assert_refused("redis:/:secret@localhost", PLAZA_ERR_CONFIG, "must begin with redis://");
}

TEST(it_logs_in_with_or_without_a_user_and_never_quotes_a_password) {
    static const char *const arguments[] = {"--requirepass", "secret@", "--user", "ada", "on",
                                            ">secret2",      "~*",      "+@all",  NULL};
    test_redis_start(&redis, arguments);
    assert_refused(redis.url, PLAZA_ERR_STORE, "NOAUTH");
    assert_refused(url_with(":secret3@", ""), PLAZA_ERR_STORE, "refuses the user or the password");
    assert_null(strstr(trouble.message, "secret"));
    assert_commits(open_driver(url_with(":secret%40@", "")), COMMIT({"ada", 0, "hat"}));
    assert_stored(open_driver(url_with("ada:secret2@", "")), "ada", 1, "hat");
    assert_null(strstr(notes.name, "secret"));
}

TEST(a_url_may_name_sentinels) {
    plaza_redis_url url;
    assert_ok(plaza_redis_url_parse("redis+sentinel://:pw@a,[::1]:7/main/2?prefix=x", &url, NULL));
    assert_true(url.sentinel_count == 2 && url.sentinels[0].port == 26379 && url.sentinels[1].port == 7 &&
                url.database == 2);
    assert_string_equal(url.master, "main");
    assert_status(plaza_redis_url_parse("redis+sentinel://a,b", &url, &trouble), PLAZA_ERR_CONFIG);
    assert_contains(trouble.message, "/MASTER");
}

TEST(a_server_without_its_lease_can_read_but_not_write) {
    const plaza_store_driver *other = start_and_open(),
                             *own = open_place((plaza_store_config){redis.url, .server_id = "me"});
    assert_commits(own, COMMIT({"ada", 0, "hat"}));
    tell("SET plaza:fleet/dead/me 1");
    plaza_job *late = COMMIT({"ada", 1, "cap"});
    assert_ok(run(own, BATCH(late)));
    assert_status(late->outcome.status, PLAZA_ERR_STORE);
    assert_contains(late->outcome.message, "lost its lease");
    assert_stored(own, "ada", 1, "hat");
    assert_commits(other, COMMIT({"ada", 1, "crown"}));
}

TEST(a_server_without_its_lease_can_still_commit_what_is_unfenced) {
    test_redis_start(&redis, NULL);
    const plaza_store_driver *own = open_place((plaza_store_config){redis.url, .server_id = "me"});
    tell("SET plaza:fleet/dead/me 1");
    plaza_job *kick = COMMIT({"session/ada", 0, "kicked"});
    kick->unfenced = true;
    assert_commits(own, kick);
    assert_stored(own, "session/ada", 1, "kicked");
}

TEST(a_write_is_in_doubt_until_a_replica_has_it) {
    static test_redis replica;
    test_redis_start(&redis, (const char *const[]){"--repl-diskless-sync-delay", "0", NULL});
    const plaza_store_driver *driver = open_place((plaza_store_config){redis.url, .replicas = 1});
    plaza_job *job = BATCH(COMMIT({"ada", 0, "hat"}));
    assert_fails(driver, job, PLAZA_ERR_TIMEOUT, "0 replicas have the last write");
    test_redis_start(&replica, NULL);
    test_redis_ask(&replica, "REPLICAOF 127.0.0.1 %d", redis.port);
    for (int tries = 0; run(driver, job) != PLAZA_OK; tries++) REQUIRE(tries < 60);
    assert_ok(job->outcome.status);
    assert_string_equal(test_redis_ask(&replica, "GET plaza:doc/ada"), "1 hat");
    test_redis_stop(&replica);
}

TEST(under_sentinel_a_write_waits_for_a_replica_unless_a_failover_is_accepted) {
    static test_redis sentinel;
    char url[64];
    test_redis_start(&redis, NULL);
    test_sentinel_start(&sentinel, &redis);
    snprintf(url, sizeof url, "redis+sentinel://127.0.0.1:%d/plaza", sentinel.port);
    assert_fails(open_driver(url), COMMIT({"ada", 0, "hat"}), PLAZA_ERR_TIMEOUT, "0 replicas have the last write");
    assert_commits(open_place((plaza_store_config){url, .accepted_risks = "failover"}), COMMIT({"ben", 0, "cap"}));
    test_redis_stop(&sentinel);
}

TEST(prefixes_and_databases_keep_stores_apart) {
    assert_commits(start_and_open(), COMMIT({"ada", 0, "hat"}));
    assert_commits(open_driver(url_with("", "/1")), COMMIT({"ada", 0, "cap"}));
    assert_commits(open_driver(url_with("", "?prefix=other:")), COMMIT({"ada", 0, "fez"}));
    assert_string_equal(test_redis_ask(&redis, "MGET plaza:format plaza:doc/ada other:doc/ada"), "1 1 hat 1 fez ");
}

TEST(a_setting_that_can_lose_writes_is_refused_unless_it_is_accepted_by_name) {
    static const char *const cases[][3] = {{"maxmemory-policy", "volatile-lru", "noeviction"},
                                           {"appendfsync", "everysec", "always"},
                                           {"no-appendfsync-on-rewrite", "yes", "no"},
                                           {"appendonly", "no", "yes"}};
    test_redis_start(&redis, NULL);
    for (size_t i = 0; i < PLAZA_COUNT(cases); i++) {
        char finding[64];
        snprintf(finding, sizeof finding, "%s %s", cases[i][0], cases[i][1]);
        test_redis_ask(&redis, "CONFIG SET %s %s", cases[i][0], cases[i][1]);
        assert_refused(redis.url, PLAZA_ERR_CONFIG, finding);
        open_place((plaza_store_config){redis.url, .accepted_risks = cases[i][0]});
        assert_contains(notes.warning, finding);
        test_redis_ask(&redis, "CONFIG SET %s %s", cases[i][0], cases[i][2]);
    }
}

TEST(where_config_is_hidden_info_tells_what_it_can) {
    test_redis_start(
        &redis, (const char *const[]){"--maxmemory-policy", "volatile-lru", "--rename-command", "CONFIG", "", NULL});
    assert_refused(redis.url, PLAZA_ERR_CONFIG, "maxmemory-policy volatile-lru");
    open_place((plaza_store_config){redis.url, .accepted_risks = "maxmemory-policy"});
    assert_contains(notes.warning, "appendfsync is unknown");
    tell("ACL SETUSER default -info");
    assert_refused(redis.url, PLAZA_ERR_CONFIG, "Allow INFO");
}

TEST(a_replica_and_a_node_of_a_cluster_are_refused_by_name) {
    static test_redis replica;
    char bus[8];
    test_redis_start(&replica, NULL);
    test_redis_ask(&replica, "REPLICAOF 127.0.0.1 %d", replica.port);
    assert_refused(replica.url, PLAZA_ERR_CONFIG, "a replica");
    test_redis_kill(&replica); /* Its port stays reserved, for the cluster's bus. */
    snprintf(bus, sizeof bus, "%d", replica.port);
    test_redis_start(&redis, (const char *const[]){"--cluster-enabled", "yes", "--cluster-port", bus, NULL});
    assert_refused(redis.url, PLAZA_ERR_CONFIG, "a node of a cluster");
    test_redis_stop(&replica);
}

TEST(a_server_without_its_lease_publishes_nothing_wherever_the_stream_is) {
    static test_redis stream;
    test_redis_start(&redis, NULL);
    test_redis_start(&stream, NULL);
    const plaza_store_driver *drivers[] = {
        open_place((plaza_store_config){redis.url, .server_id = "me"}),
        open_place((plaza_store_config){stream.url, .server_id = "me", .fleet_address = redis.url})};
    for (size_t i = 0; i < 2; i++) assert_commits(drivers[i], PUBLISH("e1", "waved"));
    tell("SET plaza:fleet/dead/me 1");
    for (size_t i = 0; i < 2; i++) {
        plaza_job *late = PUBLISH("e2", "bowed");
        assert_ok(run(drivers[i], late));
        REQUIRE(late->fenced);
        assert_string_equal(test_redis_ask(i ? &stream : &redis, "XLEN plaza:events"), "1");
    }
    test_redis_stop(&stream);
}

TEST(an_event_goes_to_the_stream) {
    assert_commits(start_and_open(), PUBLISH("e1", "waved"));
    assert_contains(test_redis_ask(&redis, "XRANGE plaza:events - +"), " id e1 event waved ");
}

TEST(reading_writes_nothing) {
    assert_stored(start_and_open(), "ada", 0, "");
    assert_string_equal(test_redis_ask(&redis, "DBSIZE"), "0");
}

TEST(a_full_redis_refuses_writes_for_certain_and_serves_reads) {
    plaza_store_driver *store = start_and_open();
    assert_commits(store, COMMIT({"ada", 0, "hat"}));
    tell("CONFIG SET maxmemory 1");
    assert_fails(store, COMMIT({"ada", 1, "cap"}), PLAZA_ERR_STORE, "OOM");
    assert_stored(open_driver(redis.url), "ada", 1, "hat");
    tell("CONFIG SET maxmemory 0");
    assert_commits(store, COMMIT({"ada", 1, "cap"}));
}

TEST(a_batch_whose_last_write_would_fail_writes_nothing) {
    plaza_store_driver *store = start_and_open();
    plaza_job *batch = BATCH(COMMIT({"ada", 0, "hat"}), PUBLISH("e1", "waved"));
    tell("SET plaza:events text");
    assert_fails(store, batch, PLAZA_ERR_STORE, "WRONGTYPE");
    tell("FLUSHALL");
    tell("ACL SETUSER default -xadd");
    assert_fails(store, batch, PLAZA_ERR_STORE, "XADD");
    assert_string_equal(test_redis_ask(&redis, "DBSIZE"), "0");
}

TEST(a_format_that_changes_under_it_stops_every_batch) {
    plaza_store_driver *store = start_and_open();
    tell("SET plaza:format 2");
    assert_fails(store, COMMIT({"ada", 0, "hat"}), PLAZA_ERR_STORE, "has format 2");
    assert_fails(store, READ("ada"), PLAZA_ERR_STORE, "has format 2");
    assert_string_equal(test_redis_ask(&redis, "DBSIZE"), "1");
}

TEST(a_death_between_batches_puts_nothing_in_doubt) {
    plaza_store_driver *store = start_and_open();
    test_redis_restart(&redis);
    assert_commits(store, COMMIT({"ada", 0, "hat"}));
    test_redis_kill(&redis);
    assert_fails(store, COMMIT({"ada", 1, "fez"}), PLAZA_ERR_STORE, "refused");
    assert_refused(redis.url, PLAZA_ERR_STORE, "Redis at 127.0.0.1:");
    test_redis_restart(&redis);
    assert_commits(store, COMMIT({"ada", 1, "cap"}));
}

/* Leaves Redis paused, with the batch unread in its socket. */
static plaza_job *batch_in_doubt(const plaza_store_driver *store) {
    plaza_job *batch = BATCH(COMMIT({"ada", 0, "hat"}), COMMIT({"ada", 0, "cap"}), PUBLISH("e1", "waved"));
    test_redis_pause(&redis);
    assert_fails(store, batch, PLAZA_ERR_TIMEOUT, "does not answer");
    return batch;
}

static void assert_applied_once(const plaza_store_driver *store, plaza_job *batch) {
    assert_commits(store, batch);
    assert_document(batch->documents, 1, "hat");
    assert_status(batch->next->outcome.status, PLAZA_ERR_CONFLICT);
    assert_document(batch->next->documents, 1, "hat");
    assert_stored(store, "ada", 1, "hat");
    assert_string_equal(test_redis_ask(&redis, "XLEN plaza:events"), "1");
}

TEST(a_batch_whose_reply_was_lost_is_answered_again_even_after_a_crash) {
    plaza_store_driver *store = start_and_open();
    plaza_job *batch = batch_in_doubt(store);
    test_redis_resume(&redis);
    while (!*test_redis_ask(&redis, "GET plaza:doc/ada")) usleep(1000);
    test_redis_restart(&redis);
    assert_applied_once(store, batch);
}

TEST(a_batch_that_died_with_redis_stays_in_doubt_until_it_is_applied) {
    plaza_store_driver *store = start_and_open();
    plaza_job *batch = batch_in_doubt(store);
    test_redis_kill(&redis);
    assert_fails(store, batch, PLAZA_ERR_TIMEOUT, "refused");
    test_redis_restart(&redis);
    tell("CONFIG SET maxmemory 1");
    assert_fails(store, batch, PLAZA_ERR_TIMEOUT, "OOM");
    tell("CONFIG SET maxmemory 0");
    assert_applied_once(store, batch);
}

TEST(a_batch_that_arrives_after_a_later_one_is_ignored) {
    plaza_store_driver *store = start_and_open();
    assert_commits(store, COMMIT({"ada", 0, "hat"}));
    assert_string_equal(test_redis_ask(&redis, "EVAL %s 0",
                                       "return redis.call('SET', redis.call('KEYS', 'plaza:writer/*')[1], '99 1')"),
                        "OK");
    assert_fails(store, COMMIT({"ada", 1, "cap"}), PLAZA_ERR_STORE, "overtaken");
    assert_string_equal(test_redis_ask(&redis, "GET plaza:doc/ada"), "1 hat");
}

#define REDIS_TEST(name) cmocka_unit_test_teardown(name, stop)

int main(void) {
    const struct CMUnitTest tests[] = {
        REDIS_TEST(a_url_is_taken_apart_and_decoded),
        REDIS_TEST(a_wrong_url_is_refused_without_quoting_its_password),
        REDIS_TEST(it_logs_in_with_or_without_a_user_and_never_quotes_a_password),
        REDIS_TEST(a_url_may_name_sentinels),
        REDIS_TEST(a_server_without_its_lease_can_read_but_not_write),
        REDIS_TEST(a_server_without_its_lease_can_still_commit_what_is_unfenced),
        REDIS_TEST(a_write_is_in_doubt_until_a_replica_has_it),
        REDIS_TEST(under_sentinel_a_write_waits_for_a_replica_unless_a_failover_is_accepted),
        REDIS_TEST(prefixes_and_databases_keep_stores_apart),
        REDIS_TEST(a_setting_that_can_lose_writes_is_refused_unless_it_is_accepted_by_name),
        REDIS_TEST(where_config_is_hidden_info_tells_what_it_can),
        REDIS_TEST(a_replica_and_a_node_of_a_cluster_are_refused_by_name),
        REDIS_TEST(a_server_without_its_lease_publishes_nothing_wherever_the_stream_is),
        REDIS_TEST(an_event_goes_to_the_stream),
        REDIS_TEST(reading_writes_nothing),
        REDIS_TEST(a_full_redis_refuses_writes_for_certain_and_serves_reads),
        REDIS_TEST(a_batch_whose_last_write_would_fail_writes_nothing),
        REDIS_TEST(a_format_that_changes_under_it_stops_every_batch),
        REDIS_TEST(a_death_between_batches_puts_nothing_in_doubt),
        REDIS_TEST(a_batch_whose_reply_was_lost_is_answered_again_even_after_a_crash),
        REDIS_TEST(a_batch_that_died_with_redis_stays_in_doubt_until_it_is_applied),
        REDIS_TEST(a_batch_that_arrives_after_a_later_one_is_ignored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
