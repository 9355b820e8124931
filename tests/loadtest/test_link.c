#include "loadtest/network/link.h"
#include "tests/support/testing.h"

TEST(loss_and_jitter_are_as_asked_and_may_reorder) {
    plaza_link link = {.loss = 0.1, .latency_us = 50000, .jitter_us = 20000};
    plaza_random random = {11};
    int arrived = 0, overtaken = 0;
    int64_t previous_us = 0, quickest_us = INT64_MAX, slowest_us = 0, arrival_us;
    for (int64_t now_us = 0; now_us < 100000000; now_us += 10000) {
        if (!plaza_link_carry(&link, PLAZA_UP, 72, now_us, &random, &arrival_us)) continue;
        arrived++;
        overtaken += arrival_us < previous_us;
        previous_us = arrival_us;
        quickest_us = PLAZA_MIN(quickest_us, arrival_us - now_us);
        slowest_us = PLAZA_MAX(slowest_us, arrival_us - now_us);
    }
    assert_near(arrived, 9000, 100);
    assert_between(quickest_us, 30000, 30100);
    assert_between(slowest_us, 69900, 70000);
    assert_true(overtaken > 1000);
    assert_true(link.bytes[PLAZA_UP] == 10000 * 100 && link.bytes[PLAZA_DOWN] == 0);
}

TEST(a_narrow_link_queues_for_a_second_and_drops_the_rest) {
    plaza_link link = {.bytes_per_s = 1000};
    plaza_random random = {12};
    int64_t arrival_us = 0;
    int carried = 0;
    while (plaza_link_carry(&link, PLAZA_DOWN, 72, 0, &random, &arrival_us)) {
        assert_int_equal(arrival_us, ++carried * 100000);
    }
    assert_int_equal(carried, 11);
    assert_true(plaza_link_carry(&link, PLAZA_UP, 72, 0, &random, &arrival_us));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loss_and_jitter_are_as_asked_and_may_reorder),
        cmocka_unit_test(a_narrow_link_queues_for_a_second_and_drops_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
