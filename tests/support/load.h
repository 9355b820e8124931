#ifndef PLAZA_TESTING_LOAD_H
#define PLAZA_TESTING_LOAD_H

#include "loadtest/load/run.h"
#include "tests/support/testing.h"

#define CLEAN_LINK "--latency-ms=20"
#define MOBILE_LINK "--loss=2", "--latency-ms=50", "--jitter-ms=20"
#define BAD_LINK "--loss=10", "--latency-ms=150", "--jitter-ms=50"

/* Runs the load tool with these flags on the virtual network, at 2 Hz down. */
#define RUN_LOAD(report, error, ...)                                                                                   \
    run_load(report, error, (const char *const[]){"--virtual", "--quiet", "--snapshot-hz=2", __VA_ARGS__, NULL})

static inline plaza_status run_load(plaza_report *report, plaza_error *error, const char *const *arguments) {
    static plaza_plan plan;
    static const volatile sig_atomic_t never;
    int count = 0;
    while (arguments[count]) count++;
    plaza_status status = plaza_plan_read(&plan, count, (char *const *)arguments, error);
    *report = (plaza_report){0};
    return status == PLAZA_OK ? plaza_run(&plan, &never, report, error) : status;
}

static inline void assert_sound(const plaza_report *report) {
    if (!plaza_report_passed(report)) testing_fail(__FILE__, __LINE__, "%s", report->failure.message);
    assert_near(report->pops, 0, 0);
}

/* Checks the accuracy that every trace must reach on the clean link. */
static inline void assert_faithful(const plaza_report *report) {
    assert_sound(report);
    assert_between(report->path_error_cm_p99, 0.1, 3);
    assert_between(report->delay_ms_mean, 500, 750);
    assert_near(report->missing_percent, 0, 0);
    assert_near(report->visible_mean / report->in_range_mean, 1, 0.05);
}

#endif
