#include "server/app/settings.h"
#include "tests/support/testing.h"

#define LIST(...) ((char *const *)(const char *const[]){__VA_ARGS__, NULL})
#define NOTHING LIST(NULL)

static plaza_settings settings;
static plaza_error error;

static plaza_status load_with(char *const *arguments, char *const *environment, FILE *warnings) {
    int count = 0;
    while (arguments[count]) count++;
    return plaza_settings_load(&settings, count, arguments, environment, warnings, &error);
}

static void assert_refused(char *const *arguments, char *const *environment, const char *why) {
    assert_int_not_equal(load_with(arguments, environment, NULL), PLAZA_OK);
    assert_contains(error.message, why);
}

TEST(the_default_rates_are_10_and_5_hz) {
    assert_ok(load_with(NOTHING, NOTHING, NULL));
    assert_true(settings.room.rates.upload_hz == 10 && settings.room.rates.snapshot_hz == 5);
}

TEST(flags_override_variables_which_override_the_file) {
    const char *path =
        scratch_text("all.json", json("{'upload_hz': 20, 'snapshot_hz': 3, 'max_visible': 64, // why not\n"
                                      " 'allow_guests': true, 'log_level': 'warn', 'park': 'parks/a.json'}"));
    assert_ok(load_with(LIST("--upload-hz=30", "--config", path),
                        LIST("PLAZA_UPLOAD_HZ=25", "PLAZA_SNAPSHOT_HZ=4", "PLAZA_LISTEN="), NULL));
    assert_int_equal(settings.room.rates.upload_hz, 30);
    assert_int_equal(settings.room.rates.snapshot_hz, 4);
    assert_int_equal(settings.room.rates.max_visible, 64);
    assert_true(settings.allow_guests && settings.log_level == PLAZA_LOG_WARN);
    assert_string_equal(settings.listen, "127.0.0.1:7777");
    char expected[700];
    snprintf(expected, sizeof expected, "%.*s/parks/a.json", (int)(strrchr(path, '/') - path), path);
    assert_string_equal(settings.park, expected);

    snprintf(expected, sizeof expected, "PLAZA_CONFIG=%s", path);
    assert_ok(load_with(NOTHING, LIST(expected), NULL));
    assert_int_equal(settings.room.rates.upload_hz, 20);
}

TEST(a_bad_flag_or_variable_is_named) {
    assert_refused(LIST("--snapshot-hx", "2"), NOTHING, "unknown option --snapshot-hx; did you mean --snapshot-hz?");
    assert_refused(LIST("festival.json"), NOTHING, "\"festival.json\" needs an option before it");
    assert_refused(LIST("--park", "--check"), NOTHING, "--park needs a value");
    assert_refused(LIST("--upload-hz", "0"), NOTHING, "--upload-hz: must be a whole number from 1 to 60, not \"0\"");
    assert_refused(LIST("--upload-hz", "2.5"), NOTHING, "whole number");
    assert_refused(LIST("--upload-hz", "nan"), NOTHING, "whole number");
    assert_refused(LIST("--max-bytes-per-s", "100"), NOTHING, "need at least 1250");
    assert_refused(NOTHING, LIST("PLAZA_LOG_LEVEL=loud"), "PLAZA_LOG_LEVEL: must be one of debug|info|warn|error");
}

TEST(a_bad_file_is_named_with_the_place_in_it) {
    static const char *const cases[][2] = {
        {"{'snapshot_hs': 2}", "bad.json: snapshot_hs: unknown key; did you mean \"snapshot_hz\"?"},
        {"{'upload_hz': '10'}", "bad.json: upload_hz: must be a number, not a string"},
        {"{'upload_hz': 1000}", "bad.json: upload_hz: must be from 1 to 60, not 1000"},
        {"{'check': true}", "bad.json: check: unknown key"},
        {"{\n'upload_hz' 10}", "bad.json: line 2"},
    };
    for (size_t i = 0; i < PLAZA_COUNT(cases); i++) {
        assert_refused(LIST("--config", scratch_text("bad.json", json(cases[i][0]))), NOTHING, cases[i][1]);
    }
    assert_refused(LIST("--config", "no/such.json"), NOTHING, "no/such.json: cannot be opened");
}

TEST(a_misspelt_variable_is_reported_and_other_peoples_are_not) {
    char said[512] = "";
    FILE *warnings = fmemopen(said, sizeof said, "w");
    assert_ok(load_with(NOTHING, LIST("PLAZA_SHARED_DIR=x", "PLAZA_PORT=udp://x", "PLAZA_UPLAOD_HZ=3"), warnings));
    fclose(warnings);
    assert_string_equal(said, "warning: PLAZA_UPLAOD_HZ is no setting and is ignored; did you mean PLAZA_UPLOAD_HZ?\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_rates_are_10_and_5_hz),
        cmocka_unit_test(flags_override_variables_which_override_the_file),
        cmocka_unit_test(a_bad_flag_or_variable_is_named),
        cmocka_unit_test(a_bad_file_is_named_with_the_place_in_it),
        cmocka_unit_test(a_misspelt_variable_is_reported_and_other_peoples_are_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
