/* The outcome of a run, for programs and for people. docs/load-testing.md defines each figure. */
#ifndef PLAZA_REPORT_H
#define PLAZA_REPORT_H

#include <stdio.h>

#include "loadtest/report/recording.h"

/* Each figure, and how those of several generators are merged. One that is unknown, or does not apply, is NaN here and
 * null in JSON. */
/* clang-format off */
#define PLAZA_REPORT_FIGURES(X) \
    X(clients_connected, SUM) X(joins, SUM) X(failed_joins, SUM) X(disconnects, SUM) X(interruptions, SUM) \
    X(corrections, SUM) X(falls_through, SUM) X(trigger_events, SUM) X(unpaired_trigger_events, SUM) \
    X(visible_mean, BY_FRAMES) X(in_range_mean, BY_FRAMES) X(missing_percent, BY_FRAMES) X(named_percent, BY_FRAMES) \
    X(named_in_1s_percent, BY_FRAMES) X(path_error_cm_mean, BY_FRAMES) X(path_error_cm_p95, MOST) \
    X(path_error_cm_p99, MOST) X(far_path_error_cm_p95, MOST) X(live_error_cm_mean, BY_FRAMES) \
    X(delay_ms_mean, BY_FRAMES) X(pops, SUM) X(stalled_percent, BY_FRAMES) X(update_us_mean, BY_FRAMES) \
    X(frames, SUM) X(late_frames_percent, BY_FRAMES) X(snapshots_received_percent, BY_CLIENTS) \
    X(down_bytes_per_s, BY_CLIENTS) X(up_bytes_per_s, BY_CLIENTS) X(server_cores, MOST) X(server_rss_mb, MOST) \
    X(tick_ms_p99, MOST) X(virtual_server_cores, MOST) X(generator_cores, MOST) X(upload_hz, MOST) \
    X(snapshot_hz, MOST) X(duration_s, MOST) X(requests, SUM) X(refused_requests, SUM) X(failed_requests, SUM) \
    X(greetings, SUM) X(chests_opened, SUM) X(cards_stuck, SUM) X(swaps, SUM) X(prizes, SUM) X(swaps_per_s, SUM) \
    X(moves, SUM) X(move_error_m_max, MOST) X(snapshot_gap_ms_max, MOST) X(joining_s, MOST) \
    X(close_delay_ms_mean, BY_FRAMES) X(near_kept_percent, BY_FRAMES) X(performer_seen_percent, BY_FRAMES) \
    X(far_crowd_error_percent, BY_FRAMES) X(far_crowd_bytes_per_s, BY_FRAMES) \
    X(bodies_awake_mean, MOST) X(body_error_cm_p95, MOST) X(body_rest_error_cm_max, MOST) \
    X(drive_correction_cm_p95, MOST) X(contact_gap_ms_p95, MOST) X(kicks_seen, SUM)
/* clang-format on */

typedef struct plaza_report {
#define PLAZA_FIELD(name, merging) double name;
    PLAZA_REPORT_FIGURES(PLAZA_FIELD)
#undef PLAZA_FIELD
    bool generator_saturated, interrupted, is_virtual;
    char park[64];
    char remark[640];    /* For people: a last line of the summary, or "". */
    plaza_error failure; /* The first reason for which the run does not count, if there is one. */
    plaza_recording recording;
} plaza_report;

typedef enum plaza_merging {
    PLAZA_MERGE_SUM,
    PLAZA_MERGE_MOST,
    PLAZA_MERGE_BY_CLIENTS,
    PLAZA_MERGE_BY_FRAMES
} plaza_merging;

typedef struct plaza_figure_key {
    const char *name;
    size_t offset;
    plaza_merging merging;
} plaza_figure_key;

#define PLAZA_INDEX(name, merging) PLAZA_FIGURE_##name,
enum { PLAZA_REPORT_FIGURES(PLAZA_INDEX) PLAZA_FIGURES };
#undef PLAZA_INDEX
extern const plaza_figure_key plaza_figure_keys[PLAZA_FIGURES];

static inline double *plaza_report_figure(const plaza_report *report, const plaza_figure_key *key) {
    return (double *)((char *)report + key->offset);
}

/* Makes every figure unknown. */
void plaza_report_clear(plaza_report *report);

/* Fails the report. Only the first reason is kept. */
PLAZA_PRINTF(2) void plaza_report_fail(plaza_report *report, const char *format, ...);

static inline bool plaza_report_passed(const plaza_report *report) {
    return report->failure.status == PLAZA_OK;
}

/* Sets the figures that are taken from the recording. */
void plaza_report_take_percentiles(plaza_report *report);

/* One flat object, without the recording. NULL when out of memory. */
json_t *plaza_report_to_json(const plaza_report *report);
void plaza_report_from_json(plaza_report *report, const plaza_json *node);

void plaza_report_print_summary(const plaza_report *report, FILE *out);

#endif
