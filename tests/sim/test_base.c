#include "sim/base/histogram.h"
#include "sim/base/text.h"
#include "tests/support/testing.h"

TEST(plain_text_is_utf8_without_controls) {
    assert_true(plaza_text_is_plain("Zoë 桜 🎪", 32));
    assert_true(plaza_text_is_plain("four", 4));
    assert_false(plaza_text_is_plain("fives", 4));
    const char *bad[] = {"a\nb",         "\033[2J",          "\x7F",     "\xC2\x9B", "\xC0\xAF", "\xE0\x80\xAF",
                         "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE6\xA1", "\x80"};
    for (size_t i = 0; i < PLAZA_COUNT(bad); i++) assert_false(plaza_text_is_plain(bad[i], 32));
}

TEST(an_error_stays_plain_whatever_it_quotes) {
    char name[700] = "\033";
    for (size_t at = 1; at + 4 < sizeof name; at += 3) memcpy(name + at, "桜", 4);
    plaza_error error;
    plaza_error_set(&error, PLAZA_ERR_CONFIG, "%s", name);
    plaza_error_prefix(&error, "x");
    assert_true(plaza_text_is_plain(error.message, sizeof error.message - 1));
    assert_contains(error.message, "x: ?桜");
}

TEST(only_a_near_miss_gets_a_suggestion) {
    const char *keys[] = {"size", "center", "max_speed"};
    assert_string_equal(plaza_text_closest("centre", keys, 3), "center");
    assert_string_equal(plaza_text_closest("Max-Speed", keys, 3), "max_speed");
    assert_null(plaza_text_closest("colour", keys, 3));
}

TEST(every_status_has_its_name) {
    for (plaza_status status = PLAZA_OK; status <= PLAZA_ERR_REFUSED; status++) {
        assert_string_not_equal(plaza_status_name(status), "PLAZA_ERR_UNKNOWN");
    }
    assert_string_equal(plaza_status_name(PLAZA_ERR_SERVER_FULL), "PLAZA_ERR_SERVER_FULL");
    assert_string_equal(plaza_status_name(-1), "PLAZA_ERR_UNKNOWN");
}

TEST(a_quantile_is_never_too_low_and_barely_too_high) {
    static plaza_histogram histogram;
    assert_true(isnan(plaza_histogram_quantile(&histogram, 0.5)));
    for (int i = 1; i <= 1000; i++) plaza_histogram_add(&histogram, i * 0.01);
    assert_between(plaza_histogram_quantile(&histogram, 0.5), 5, 5.04);
    assert_between(plaza_histogram_quantile(&histogram, 0.99), 9.9, 9.98);
    assert_near(plaza_histogram_mean(&histogram), 5.005, 1e-9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_text_is_utf8_without_controls),
        cmocka_unit_test(an_error_stays_plain_whatever_it_quotes),
        cmocka_unit_test(only_a_near_miss_gets_a_suggestion),
        cmocka_unit_test(every_status_has_its_name),
        cmocka_unit_test(a_quantile_is_never_too_low_and_barely_too_high),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
