/* What a tester does with reports: limits, pages, merging and the search for a capacity. */
#include "loadtest/load/capacity.h"
#include "loadtest/report/limits.h"
#include "loadtest/report/merge.h"
#include "loadtest/report/page.h"
#include "server/base/file.h"
#include "tests/support/load.h"

static plaza_report report, other, both;
static plaza_error error;

static const char *verdict(const char *limits) {
    plaza_report_clear(&report);
    report.pops = 2;
    report.delay_ms_mean = 700;
    return plaza_limits_apply(limits, &report, &error) == PLAZA_OK ? report.failure.message : error.message;
}

TEST(a_limit_fails_a_report_that_breaks_it_or_lacks_its_figure) {
    assert_string_equal(verdict("pops<=2, pops >= 2,delay_ms_mean<7.5e2,pops>-1,"), "");
    assert_string_equal(verdict("delay_ms_mean<800,pops<2,pops<1"), "pops is 2, and must be below 2");
    assert_string_equal(verdict("delay_ms_mean>=701"), "delay_ms_mean is 700, and must be at least 701");
    assert_contains(verdict("server_cores<1"), "did not measure it");
    assert_contains(verdict("pops<1,delay_ms_man<1"), "did you mean delay_ms_mean?");
    assert_true(plaza_report_passed(&report));
    const char *const malformed[] = {"pops", "pops=1", "pops<", "pops<1x", "pops<nan", ","};
    for (size_t i = 0; i < PLAZA_COUNT(malformed); i++) assert_contains(verdict(malformed[i]), "must be a figure");
}

static const char *save(const plaza_report *saved, const char *name) {
    if (strstr(name, ".html")) {
        const char *path = scratch_text(name, "");
        assert_ok(plaza_page_write(saved, path, NULL));
        return path;
    }
    json_t *object = plaza_report_to_json(saved);
    char *text = json_dumps(object, 0);
    const char *path = scratch_text(name, text);
    free(text);
    json_decref(object);
    return path;
}

static plaza_status merge(const char *first, const char *second) {
    char paths[8192];
    snprintf(paths, sizeof paths, "%s,%s", save(&report, first), save(&other, second));
    return plaza_report_merge(&both, paths, &error);
}

TEST(merged_reports_add_counts_weigh_means_and_take_percentiles_from_pages) {
    assert_ok(RUN_LOAD(&report, NULL, "--clients=90", "--observers=9", "--duration=5", CLEAN_LINK));
    assert_ok(RUN_LOAD(&other, NULL, "--clients=10", "--observers=1", "--duration=5", BAD_LINK));
    assert_ok(merge("a.json", "b.html"));
    assert_true(both.clients_connected == 100 && isnan(both.server_cores) && plaza_report_passed(&both));
    assert_near(both.down_bytes_per_s, 0.9 * report.down_bytes_per_s + 0.1 * other.down_bytes_per_s, 0.01);
    assert_near(both.delay_ms_mean, 0.9 * report.delay_ms_mean + 0.1 * other.delay_ms_mean, 0.5);
    assert_near(both.path_error_cm_p95, other.path_error_cm_p95, 1e-3);

    assert_ok(merge("a.html", "b.html"));
    assert_true(both.path_error_cm_p95 >= report.path_error_cm_p95 && both.path_error_cm_p95 < other.path_error_cm_p95);
    assert_int_equal(both.recording.error_cm.count, report.recording.error_cm.count + other.recording.error_cm.count);
    assert_near(plaza_ratio_value(both.recording.series[PLAZA_SERIES_INSIDE][3]), 100, 1e-3);
    double people = 0;
    for (size_t i = 0; i < PLAZA_MAP_SIDE * PLAZA_MAP_SIDE; i++) {
        people += both.recording.people[i / PLAZA_MAP_SIDE][i % PLAZA_MAP_SIDE];
    }
    assert_near(people, 100, 1e-3);

    plaza_report_fail(&other, "too slow");
    assert_ok(merge("a.json", "b.json"));
    assert_contains(both.failure.message, "b.json: too slow");
    other.delay_ms_mean = NAN;
    assert_status(merge("a.json", "b.json"), PLAZA_ERR_CONFIG);
    assert_contains(error.message, "another --playback");
    other.snapshot_hz = 5;
    assert_status(merge("a.json", "b.json"), PLAZA_ERR_CONFIG);
    assert_contains(error.message, "other rates");
    snprintf(other.park, sizeof other.park, "Other");
    assert_status(merge("a.json", "b.json"), PLAZA_ERR_CONFIG);
    assert_status(plaza_report_merge(&both, FESTIVAL, &error), PLAZA_ERR_CONFIG);
    assert_contains(error.message, "festival.json: is no report of plaza-load");
}

TEST(a_page_has_its_plots_needs_nothing_else_and_keeps_a_name_as_text) {
    assert_ok(RUN_LOAD(&report, NULL, "--clients=200", "--duration=8", MOBILE_LINK));
    snprintf(report.park, sizeof report.park, "</script><img src=x>");
    plaza_text_file page;
    assert_ok(plaza_read_text_file(save(&report, "page.html"), 1000000, &page, NULL));
    size_t plots = 0;
    for (const char *at = page.text; (at = strstr(at, "<svg")); at++) plots++;
    assert_int_equal(plots, PLAZA_SERIES + 2 + PLAZA_TRACKS);
    assert_true(!strstr(page.text, "<img") && !strstr(page.text, "href") && !strstr(page.text, "nan"));
    free(page.text);
    assert_ok(plaza_report_load(&other, save(&report, "page.html"), NULL));
    assert_string_equal(other.park, report.park);
}

TEST(the_capacity_is_where_the_first_limit_breaks) {
    static plaza_plan plan;
    static const volatile sig_atomic_t never;
    const char *flags[] = {"--virtual",       "--quiet",      "--find-capacity",
                           "--clients=640",   "--duration=1", "--require=joins<=100",
                           "--require=pops<1"};
    assert_ok(plaza_plan_read(&plan, PLAZA_COUNT(flags), (char *const *)flags, NULL));
    plaza_capacity capacity;
    assert_ok(plaza_find_capacity(&plan, &never, stdout, &capacity, &report, NULL));
    assert_true(capacity.fit == 100 && capacity.too_many == 105 && report.clients_connected == 100);
    assert_string_equal(capacity.broke.message, "joins is 105, and must be at most 100");
    assert_contains(report.remark, "100 people fit. What broke first, with 105");

    flags[5] = "--require=joins<=3"; /* Fewer than the first run has. */
    assert_ok(plaza_plan_read(&plan, PLAZA_COUNT(flags), (char *const *)flags, NULL));
    assert_ok(plaza_find_capacity(&plan, &never, stdout, &capacity, &report, NULL));
    assert_int_equal(capacity.fit, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_limit_fails_a_report_that_breaks_it_or_lacks_its_figure),
        cmocka_unit_test(merged_reports_add_counts_weigh_means_and_take_percentiles_from_pages),
        cmocka_unit_test(a_page_has_its_plots_needs_nothing_else_and_keeps_a_name_as_text),
        cmocka_unit_test(the_capacity_is_where_the_first_limit_breaks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
