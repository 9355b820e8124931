/* The outcome of a run, for programs and for people. docs/benchmarks.md defines each figure. */
#ifndef PLAZA_REPORT_H
#define PLAZA_REPORT_H

#include "loadtest/load/cast.h"

/* A figure that is unknown, or does not apply, is NaN here and null in JSON. */
/* clang-format off */
#define PLAZA_REPORT_FIGURES(X) \
    X(clients_connected) X(joins) X(failed_joins) X(disconnects) X(corrections) X(trigger_events) \
    X(unpaired_trigger_events) X(visible_mean) X(in_range_mean) X(missing_percent) X(named_percent) \
    X(path_error_cm_mean) X(path_error_cm_p95) X(path_error_cm_p99) X(far_path_error_cm_p95) X(live_error_cm_mean) \
    X(delay_ms_mean) X(pops) X(stalled_percent) X(snapshots_received_percent) X(down_bytes_per_s) \
    X(up_bytes_per_s) X(server_cores) X(server_rss_mb) X(tick_ms_p99) X(generator_cores) X(late_frames_percent) \
    X(duration_s) X(falls_through) X(interruptions)
/* clang-format on */

typedef struct plaza_report {
#define PLAZA_FIELD(name) double name;
    PLAZA_REPORT_FIGURES(PLAZA_FIELD)
#undef PLAZA_FIELD
    bool generator_saturated, interrupted;
    double least_received_percent; /* Of snapshots, for the run to count. */
    plaza_client_info server;
    plaza_park_info park;
    plaza_error first_failure;
    plaza_error trouble; /* What cut the run short, if anything did. */
} plaza_report;

/* Whether the run was sound. If not, `why` gets the first reason. */
bool plaza_report_passed(const plaza_report *report, plaza_error *why);

void plaza_report_print_json(const plaza_report *report, FILE *out);
void plaza_report_print_summary(const plaza_report *report, const plaza_plan *plan, FILE *out);

#endif
