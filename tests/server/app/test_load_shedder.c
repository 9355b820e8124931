#include "protocol/messages.h"
#include "server/app/load_shedder.h"
#include "server/replication/scheduler.h"
#include "tests/support/testing.h"

static plaza_load_shedder shedder;
static plaza_rates wanted;
static int64_t now_us;

/* A server whose work is this share of its time at the rates that are wanted, and falls with each of them. Returns the
 * number of steps that were taken. */
static int run(double seconds, double full_load) {
    int steps = 0;
    for (int64_t end_us = now_us + (int64_t)(seconds * 1e6); now_us < end_us;) {
        plaza_rates rates = plaza_shed_rates(wanted, shedder.level);
        double load =
            full_load * (0.4 * rates.upload_hz / 10 + 0.6 * rates.snapshot_hz / 4 * (0.5 + rates.max_visible / 256.0));
        int64_t worked_us = (int64_t)(load * PLAZA_TICK_US);
        now_us += PLAZA_MAX(worked_us, PLAZA_TICK_US);
        steps += plaza_load_shedder_count(&shedder, worked_us, now_us);
    }
    return steps;
}

static void begin(void) {
    wanted = (plaza_rates){10, 4, 128};
    shedder = plaza_load_shedder_make(90, now_us);
}

static void assert_rates(uint32_t upload_hz, uint32_t snapshot_hz, uint32_t max_visible) {
    plaza_rates rates = plaza_shed_rates(wanted, shedder.level);
    assert_memory_equal(&rates, (&(plaza_rates){upload_hz, snapshot_hz, max_visible}), sizeof rates);
}

TEST(overload_lowers_the_snapshot_rate_then_the_number_visible_then_refuses_joins_and_all_comes_back) {
    begin();
    run(3.5, 5);
    assert_rates(10, 2, 128);
    run(3.2, 5);
    assert_rates(10, 2, 64);
    run(3.2, 5);
    assert_int_equal(shedder.level, PLAZA_NO_JOINS);
    assert_int_equal(run(600, 5), 1);
    assert_rates(5, 1, 64);
    assert_int_equal(run(45, 0.2), 4);
    assert_rates(10, 4, 128);
}

TEST(the_close_tier_gets_only_spare_capacity_and_goes_first) {
    begin();
    run(60, 0.3);
    assert_near(shedder.close_share, 1, 0);
    run(2.1, 0.6);
    assert_between(shedder.close_share, 0.3, 0.7);
    assert_int_equal(run(2.1, 1.5), 0);
    assert_near(shedder.close_share, 0, 0);
    run(30, 0.3);
    assert_near(shedder.close_share, 1, 0);
}

TEST(a_stall_is_no_overload_and_nor_is_a_steady_load_below_the_limit) {
    begin();
    assert_int_equal(run(1.5, 50) + run(600, 0.85), 0);
}

TEST(a_load_that_one_step_would_throw_back_and_forth_is_tried_ever_more_rarely) {
    begin();
    wanted.upload_hz = 1;
    assert_between(run(3600, 1.5), 3, 35); /* Without patience it would be over 500. */
}

TEST(a_snapshot_that_is_overdue_because_the_server_was_late_is_not_repaired) {
    for (int64_t late_us = 10000; late_us <= 100000; late_us *= 10) {
        plaza_send_scheduler scheduler;
        plaza_turn turn;
        plaza_scheduler_start(&scheduler, (plaza_send_rates){500, 100, 4000, 0.9}, 0);
        assert_true(plaza_scheduler_take_turn(&scheduler, true, 0, &turn));
        plaza_scheduler_acknowledge(&scheduler, turn.sequence, false, 50000);
        int64_t sent_us = plaza_scheduler_due_us(&scheduler) + late_us;
        assert_true(plaza_scheduler_take_turn(&scheduler, true, sent_us, &turn));
        plaza_scheduler_acknowledge(&scheduler, turn.sequence - 1, true, sent_us + 50000);
        assert_int_equal(plaza_scheduler_due_us(&scheduler) <= sent_us, late_us == 10000);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            overload_lowers_the_snapshot_rate_then_the_number_visible_then_refuses_joins_and_all_comes_back),
        cmocka_unit_test(the_close_tier_gets_only_spare_capacity_and_goes_first),
        cmocka_unit_test(a_stall_is_no_overload_and_nor_is_a_steady_load_below_the_limit),
        cmocka_unit_test(a_load_that_one_step_would_throw_back_and_forth_is_tried_ever_more_rarely),
        cmocka_unit_test(a_snapshot_that_is_overdue_because_the_server_was_late_is_not_repaired),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
