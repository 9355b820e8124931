/* Recorded people, from the folder that PLAZA_SHARED_DIR names. Skipped where there is none. */
#include "tests/support/load.h"

static void replay(const char *name) {
    plaza_report report;
    assert_ok(RUN_LOAD(&report, NULL, "--trace", shared_file(name), CLEAN_LINK));
    assert_faithful(&report);
    assert_ok(RUN_LOAD(&report, NULL, "--trace", shared_file(name), BAD_LINK));
    assert_sound(&report);
    assert_between(report.missing_percent, 0, 1);
}

TEST(people_in_a_corridor) {
    replay("traces/corridor.csv");
}

TEST(football_players) {
    replay("traces/football.csv");
}

TEST(avatars_on_joysticks) {
    replay("traces/joystick.csv");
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
