#include "loadtest/load/metrics.h"

#include <uv.h>

enum { LATE_STEP_US = 20000 };
#define TOLERATED_LATENESS 0.02 /* Of the measured time. */

static plaza_totals take_totals(const plaza_load_metrics *metrics) {
    const plaza_score *score = metrics->score;
    return (plaza_totals){.seconds = (double)(metrics->now_us - metrics->start_us) * 1e-6,
                          .client_seconds = metrics->client_seconds,
                          .snapshots = (double)metrics->population->tally.snapshots,
                          .down_bytes = (double)plaza_bot_threads_bytes(metrics->bots, PLAZA_DOWN),
                          .up_bytes = (double)plaza_bot_threads_bytes(metrics->bots, PLAZA_UP),
                          .server_cpu_s = plaza_target_cpu_seconds(metrics->target),
                          .bots_late_s = plaza_bot_threads_late_seconds(metrics->bots),
                          .visible = score->visible,
                          .error_cm = {score->error_cm.sum, (double)score->error_cm.count},
                          .delay_ms = score->delay_ms};
}

static plaza_ratio since(plaza_ratio now, plaza_ratio before) {
    return (plaza_ratio){now.part - before.part, now.whole - before.whole};
}

/* Computes each series over the time between two totals. */
static void compare(const plaza_load_metrics *metrics, const plaza_totals *now, const plaza_totals *before,
                    plaza_ratio values[PLAZA_SERIES]) {
    double seconds = now->seconds - before->seconds, client_seconds = now->client_seconds - before->client_seconds;
    values[PLAZA_SERIES_INSIDE] = (plaza_ratio){client_seconds / seconds, 1};
    values[PLAZA_SERIES_VISIBLE] = since(now->visible, before->visible);
    values[PLAZA_SERIES_ERROR_CM] = since(now->error_cm, before->error_cm);
    values[PLAZA_SERIES_DELAY_MS] = since(now->delay_ms, before->delay_ms);
    values[PLAZA_SERIES_RECEIVED_PERCENT] =
        (plaza_ratio){100 * (now->snapshots - before->snapshots),
                      client_seconds * 1000 / PLAZA_MAX(metrics->population->server.snapshot_interval_ms, 1)};
    values[PLAZA_SERIES_DOWN_KB_PER_S] = (plaza_ratio){(now->down_bytes - before->down_bytes) / 1000, client_seconds};
    values[PLAZA_SERIES_UP_KB_PER_S] = (plaza_ratio){(now->up_bytes - before->up_bytes) / 1000, client_seconds};
    values[PLAZA_SERIES_SERVER_CORES] =
        isnan(now->server_cpu_s) ? (plaza_ratio){0} : (plaza_ratio){now->server_cpu_s - before->server_cpu_s, seconds};
}

void plaza_load_metrics_begin(plaza_load_metrics *metrics, double duration_s, int64_t now_us) {
    *metrics->score = (plaza_score){.tracks = metrics->report->recording.tracks};
    metrics->report->recording.step_s = ceil(duration_s / PLAZA_MOMENTS + 1e-9);
    metrics->population->tally.replies = (plaza_reply_counts){0};
    metrics->start_us = metrics->now_us = now_us;
    metrics->start_cpu = clock();
    plaza_target_begin_measuring(metrics->target);
    metrics->first = metrics->latest = take_totals(metrics);
}

static size_t cell_of(float at, float low, float high) {
    return (size_t)plaza_clampf((at - low) / (high - low) * PLAZA_MAP_SIDE, 0, PLAZA_MAP_SIDE - 1);
}

static void record_moment(plaza_load_metrics *metrics) {
    const plaza_population *population = metrics->population;
    plaza_recording *recording = &metrics->report->recording;
    plaza_totals now = take_totals(metrics);
    plaza_ratio values[PLAZA_SERIES];
    compare(metrics, &now, &metrics->latest, values);
    for (size_t i = 0; i < PLAZA_SERIES; i++) recording->series[i][metrics->moments] = values[i];
    metrics->latest = now;
    metrics->moments++;
    for (const plaza_person *person = population->people; person < population->people + population->capacity;
         person++) {
        if (!plaza_person_is_present(person, metrics->now_us)) continue;
        plaza_vec3 at = plaza_route_at(&person->route, metrics->now_us).pose.position;
        recording->people[cell_of(at.z, population->park.min.z, population->park.max.z)]
                         [cell_of(at.x, population->park.min.x, population->park.max.x)]++;
    }
}

double plaza_load_metrics_step(plaza_load_metrics *metrics) {
    const plaza_target *target = metrics->target;
    metrics->client_seconds += metrics->population->tally.inside * (double)(target->now_us - metrics->now_us) * 1e-6;
    metrics->now_us = target->now_us;
    if (target->late_us > LATE_STEP_US) metrics->late_seconds += (double)target->late_us * 1e-6;
    double seconds = (double)(metrics->now_us - metrics->start_us) * 1e-6;
    if (metrics->moments < PLAZA_MOMENTS && seconds >= (metrics->moments + 1) * metrics->report->recording.step_s) {
        record_moment(metrics);
    }
    return seconds;
}

static void report_motion(const plaza_load_metrics *metrics) {
    const plaza_score *score = metrics->score;
    plaza_report *report = metrics->report;
    report->frames = (double)score->frames;
    if (score->frames == 0) return;
    report->visible_mean = plaza_ratio_value(score->visible);
    report->in_range_mean = plaza_ratio_value(score->in_range);
    report->missing_percent = fmax(100 * plaza_ratio_value(score->missing), 0);
    report->named_percent = 100 * plaza_ratio_value(score->named);
    report->named_in_1s_percent = 100 * plaza_ratio_value(score->named_in_time);
    report->live_error_cm_mean = plaza_ratio_value(score->live_error_cm);
    report->near_kept_percent = 100 * plaza_ratio_value(score->kept);
    report->performer_seen_percent = 100 * plaza_ratio_value(score->performer_seen);
    report->far_crowd_error_percent = 100 * plaza_ratio_value(score->crowd_error);
    report->far_crowd_bytes_per_s = plaza_ratio_value(score->crowd_bytes);
    report->pops = (double)score->pops;
    report->late_frames_percent = 100 * (double)score->late_frames / (double)score->frames;
    if (!report->is_virtual) report->update_us_mean = plaza_ratio_value(score->update_us);
    report->recording.error_cm = score->error_cm;
    report->recording.far_error_cm = score->far_error_cm;
    if (metrics->population->plan->playback == PLAZA_PLAYBACK_LIVE) return;
    plaza_report_take_percentiles(report);
    report->path_error_cm_mean = plaza_histogram_mean(&score->error_cm);
    report->delay_ms_mean = plaza_ratio_value(score->delay_ms);
    report->close_delay_ms_mean = plaza_ratio_value(score->close_delay_ms);
    report->stalled_percent = 100 * plaza_ratio_value(score->stalled);
}

static void report_bodies(const plaza_score *score, plaza_report *report) {
    report->bodies_awake_mean = plaza_ratio_value(score->bodies_awake);
    report->body_error_cm_p95 = plaza_histogram_quantile(&score->body_error_cm, 0.95);
    report->body_rest_error_cm_max = score->bodies_at_rest ? score->body_rest_error_cm : NAN;
    report->drive_correction_cm_p95 = plaza_histogram_quantile(&score->drive_correction_cm, 0.95);
    report->contact_gap_ms_p95 = plaza_histogram_quantile(&score->contact_gap_ms, 0.95);
    report->kicks_seen = (double)score->contact_gap_ms.count;
}

static void report_replies(const plaza_reply_counts *replies, plaza_report *report) {
    report->requests = (double)replies->requests;
    report->refused_requests = (double)replies->refused;
    report->failed_requests = (double)replies->failed;
    report->greetings = (double)replies->completed[PLAZA_ACTIVITY_GREET];
    report->chests_opened = (double)replies->completed[PLAZA_ACTIVITY_CHEST];
    report->cards_stuck = (double)replies->completed[PLAZA_ACTIVITY_STICK];
    report->swaps = (double)replies->completed[PLAZA_ACTIVITY_SWAP];
    report->prizes = (double)replies->completed[PLAZA_ACTIVITY_PRIZE];
    report->swaps_per_s = report->swaps / report->duration_s;
}

static void finish_map(const plaza_load_metrics *metrics) {
    plaza_recording *recording = &metrics->report->recording;
    const plaza_park_info *park = &metrics->population->park;
    recording->map[0] = (plaza_spot){park->min.x, park->min.z};
    recording->map[1] = (plaza_spot){park->max.x, park->max.z};
    for (size_t row = 0; row < PLAZA_MAP_SIDE; row++) {
        for (size_t column = 0; column < PLAZA_MAP_SIDE; column++) {
            recording->people[row][column] /= PLAZA_MAX(metrics->moments, 1);
        }
    }
}

double plaza_load_metrics_end(plaza_load_metrics *metrics) {
    const plaza_plan *plan = metrics->population->plan;
    plaza_report *report = metrics->report;
    const plaza_totals last = take_totals(metrics);
    plaza_ratio values[PLAZA_SERIES];
    compare(metrics, &last, &metrics->first, values);
    double seconds = report->duration_s = last.seconds;
    if (!plan->is_virtual) report->generator_cores = (double)(clock() - metrics->start_cpu) / CLOCKS_PER_SEC / seconds;
    double late_seconds = fmax(metrics->late_seconds, last.bots_late_s - metrics->first.bots_late_s);
    report->generator_saturated = late_seconds > TOLERATED_LATENESS * fmax(seconds, 10) ||
                                  report->generator_cores > 0.95 * uv_available_parallelism();
    *(plan->is_virtual ? &report->virtual_server_cores : &report->server_cores) =
        plaza_ratio_value(values[PLAZA_SERIES_SERVER_CORES]);
    plaza_server_cost cost = plaza_target_end_measuring(metrics->target);
    report->server_rss_mb = cost.rss_mb;
    report->tick_ms_p99 = cost.tick_ms_p99;
    report->down_bytes_per_s = 1000 * plaza_ratio_value(values[PLAZA_SERIES_DOWN_KB_PER_S]);
    report->up_bytes_per_s = 1000 * plaza_ratio_value(values[PLAZA_SERIES_UP_KB_PER_S]);
    report->snapshots_received_percent = plaza_ratio_value(values[PLAZA_SERIES_RECEIVED_PERCENT]);
    report_motion(metrics);
    if (plaza_plan_has_gameplay(plan)) report_replies(&metrics->population->tally.replies, report);
    if (*metrics->target->body_trace) report_bodies(metrics->score, report);
    finish_map(metrics);

    /* Faults that were asked for may cost any share of the snapshots, and so may room moves and a trace's short
     * sessions. A short run has too few snapshots to judge by. */
    bool faultless = plan->loss_percent == 0 && plan->jitter_ms == 0 && !plan->bandwidth && !*plan->outage &&
                     !*plan->trace && !metrics->population->tally.moves;
    double expected = values[PLAZA_SERIES_RECEIVED_PERCENT].whole;
    if (faultless && expected >= 1000 && seconds >= 5) return 99;
    return expected >= 2 * fmax(metrics->population->tally.peak_inside, 1);
}
