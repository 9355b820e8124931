/* Measures a run from its first step to its last, and fills in the report's figures and recording. */
#ifndef PLAZA_LOAD_METRICS_H
#define PLAZA_LOAD_METRICS_H

#include <time.h>

#include "loadtest/load/bot_threads.h"
#include "loadtest/load/score.h"
#include "loadtest/report/report.h"

/* The run's cumulative counters at one time. */
typedef struct plaza_totals {
    double seconds, client_seconds, snapshots, down_bytes, up_bytes, server_cpu_s, bots_late_s;
    plaza_ratio visible, error_cm, delay_ms;
} plaza_totals;

typedef struct plaza_load_metrics {
    plaza_population *population;
    plaza_target *target;
    const plaza_bot_threads *bots;
    plaza_score *score;
    plaza_report *report;
    int64_t start_us, now_us;
    clock_t start_cpu;
    double client_seconds, late_seconds;
    uint32_t moments;
    plaza_totals first, latest; /* At the start, and at the last moment. */
} plaza_load_metrics;

/* The first five fields of `metrics` must be set. Resets the score and the counts of replies. */
void plaza_load_metrics_begin(plaza_load_metrics *metrics, double duration_s, int64_t now_us);

/* Call it after each step. Returns the seconds so far. */
double plaza_load_metrics_step(plaza_load_metrics *metrics);

/* Returns the least share of snapshots, in percent, that must have arrived for the run to count. */
double plaza_load_metrics_end(plaza_load_metrics *metrics);

#endif
