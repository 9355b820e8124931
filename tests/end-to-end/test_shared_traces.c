/* Recorded people, from the folder that PLAZA_SHARED_DIR names. Skipped where there is none. */
#include <unistd.h>

#include "tests/support/load.h"

static const char *trace_path(const char *name) {
    static char path[4096];
    const char *folder = getenv("PLAZA_SHARED_DIR");
    snprintf(path, sizeof path, "%s/traces/%s", folder ? folder : PLAZA_SOURCE_DIR "/../shared", name);
    return path;
}

static void replay(const char *name) {
    plaza_report report;
    assert_ok(RUN_LOAD(&report, NULL, "--trace", trace_path(name), CLEAN_LINK));
    assert_faithful(&report);
    assert_ok(RUN_LOAD(&report, NULL, "--trace", trace_path(name), BAD_LINK));
    assert_sound(&report);
    assert_between(report.missing_percent, 0, 1);
}

TEST(people_in_a_corridor) {
    replay("corridor.csv");
}

TEST(football_players) {
    replay("football.csv");
}

TEST(avatars_on_joysticks) {
    replay("joystick.csv");
}

int main(void) {
    if (access(trace_path(""), R_OK) != 0) {
        printf("skipped: there is no %s\n", trace_path(""));
        return 77;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(people_in_a_corridor), cmocka_unit_test(football_players),
                                       cmocka_unit_test(avatars_on_joysticks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
