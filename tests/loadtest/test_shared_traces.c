/* Recorded people, from the folder that PLAZA_SHARED_DIR names. Skipped where there is none. */
#include "tests/support/load.h"

#define REPLAY(report, trace, ...) judge(RUN_LOAD(report, NULL, "--trace", shared_file(trace), __VA_ARGS__), report)

static void judge(plaza_status status, const plaza_report *report) {
    assert_ok(status);
    assert_sound(report);
    assert_between(report->missing_percent, 0, 1);
}

static void replay(const char *trace, double live_error_cm) {
    static plaza_report report;
    REPLAY(&report, trace, CLEAN_LINK);
    assert_faithful(&report);
    REPLAY(&report, trace, MOBILE_LINK);
    assert_true(report.path_error_cm_p95 <= 2 && report.delay_ms_mean <= 800 && report.stalled_percent <= 0.1);
    REPLAY(&report, trace, BAD_LINK);
    assert_true(report.path_error_cm_mean <= 4 && report.delay_ms_mean <= 1300 && report.stalled_percent <= 0.5);
    REPLAY(&report, trace, MOBILE_LINK, "--playback=live");
    assert_between(report.live_error_cm_mean, 1, live_error_cm);
}

TEST(people_in_a_corridor) {
    replay("traces/corridor.csv", 11);
}

TEST(football_players) {
    replay("traces/football.csv", 25);
}

TEST(avatars_on_joysticks) {
    replay("traces/joystick.csv", 50);
}

int main(void) {
    if (!shared_file("traces")) {
        puts("skipped: PLAZA_SHARED_DIR has no traces");
        return 77;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(people_in_a_corridor), cmocka_unit_test(football_players),
                                       cmocka_unit_test(avatars_on_joysticks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
