/* Any number of threads gives the same result. scripts/test-sanitizers runs this under ThreadSanitizer too. */
#include "loadtest/bench/room.h"
#include "tests/support/load.h"

static plaza_room_bench_result run_room(uint32_t threads, uint32_t seed) {
    plaza_room_bench_config config = {PLAZA_ROOM_DEFAULTS, threads, seed, 0.2};
    config.room.max_clients = 1500;
    config.room.rates = (plaza_rates){40, 1, 16}; /* So that each stage has several batches. */
    plaza_room_bench_result result;
    assert_ok(plaza_room_bench_run(&config, &result, NULL));
    return result;
}

TEST(every_client_is_sent_the_same_bytes) {
    plaza_room_bench_result one = run_room(1, 1);
    assert_int_equal(run_room(3, 1).digest, one.digest);
    assert_int_not_equal(run_room(1, 2).digest, one.digest);
    assert_between(one.down_bytes_per_s, 100, 5000);
}

static json_t *run_festival(const char *threads) {
    static plaza_report report;
    assert_ok(RUN_LOAD(&report, NULL, threads, "--scenario=festival", "--clients=80", "--duration=2", "--far-crowd",
                       "--snapshot-hz=20", MOBILE_LINK));
    assert_sound(&report);
    report.virtual_server_cores = 0;
    return plaza_report_to_json(&report);
}

TEST(a_lossy_festival_has_the_same_figures) {
    json_t *one = run_festival("--threads=1"), *three = run_festival("--threads=3");
    assert_true(json_equal(one, three));
    json_decref(one);
    json_decref(three);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_client_is_sent_the_same_bytes),
        cmocka_unit_test(a_lossy_festival_has_the_same_figures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
