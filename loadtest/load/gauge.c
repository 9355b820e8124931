#include "loadtest/load/gauge.h"

#include "loadtest/network/network.h"

enum { LATE_STEP_US = 20000 };
#define TOLERATED_LATENESS 0.02 /* Of the measured time. */

static plaza_totals take_totals(const plaza_gauge *gauge) {
    const plaza_score *score = gauge->score;
    return (plaza_totals){.seconds = (double)(gauge->now_us - gauge->start_us) * 1e-6,
                          .client_seconds = gauge->client_seconds,
                          .snapshots = (double)gauge->cast->tally.snapshots,
                          .down_bytes = (double)plaza_network_bytes(PLAZA_DOWN),
                          .up_bytes = (double)plaza_network_bytes(PLAZA_UP),
                          .server_cpu_s = plaza_target_cpu_seconds(gauge->target),
                          .visible = score->visible,
                          .error_cm = {score->error_cm.sum, (double)score->error_cm.count},
                          .delay_ms = score->delay_ms};
}

static plaza_ratio since(plaza_ratio now, plaza_ratio before) {
    return (plaza_ratio){now.part - before.part, now.whole - before.whole};
}

/* Each series over the time between two totals. */
static void compare(const plaza_gauge *gauge, const plaza_totals *now, const plaza_totals *before,
                    plaza_ratio values[PLAZA_SERIES]) {
    double seconds = now->seconds - before->seconds, client_seconds = now->client_seconds - before->client_seconds;
    values[PLAZA_SERIES_INSIDE] = (plaza_ratio){client_seconds / seconds, 1};
    values[PLAZA_SERIES_VISIBLE] = since(now->visible, before->visible);
    values[PLAZA_SERIES_ERROR_CM] = since(now->error_cm, before->error_cm);
    values[PLAZA_SERIES_DELAY_MS] = since(now->delay_ms, before->delay_ms);
    values[PLAZA_SERIES_RECEIVED_PERCENT] =
        (plaza_ratio){100 * (now->snapshots - before->snapshots),
                      client_seconds * 1000 / PLAZA_MAX(gauge->cast->server.snapshot_interval_ms, 1)};
    values[PLAZA_SERIES_DOWN_KB_PER_S] = (plaza_ratio){(now->down_bytes - before->down_bytes) / 1000, client_seconds};
    values[PLAZA_SERIES_UP_KB_PER_S] = (plaza_ratio){(now->up_bytes - before->up_bytes) / 1000, client_seconds};
    values[PLAZA_SERIES_SERVER_CORES] =
        isnan(now->server_cpu_s) ? (plaza_ratio){0} : (plaza_ratio){now->server_cpu_s - before->server_cpu_s, seconds};
}

void plaza_gauge_begin(plaza_gauge *gauge, double duration_s, int64_t now_us) {
    *gauge->score = (plaza_score){.tracks = gauge->report->recording.tracks};
    gauge->report->recording.step_s = ceil(duration_s / PLAZA_MOMENTS + 1e-9);
    gauge->cast->tally.doings = (plaza_doings){0};
    gauge->start_us = gauge->now_us = now_us;
    gauge->start_cpu = clock();
    plaza_target_begin_measuring(gauge->target);
    gauge->first = gauge->latest = take_totals(gauge);
}

static size_t cell_of(float at, float low, float high) {
    return (size_t)plaza_clampf((at - low) / (high - low) * PLAZA_MAP_SIDE, 0, PLAZA_MAP_SIDE - 1);
}

static void record_moment(plaza_gauge *gauge) {
    const plaza_cast *cast = gauge->cast;
    plaza_recording *recording = &gauge->report->recording;
    plaza_totals now = take_totals(gauge);
    plaza_ratio values[PLAZA_SERIES];
    compare(gauge, &now, &gauge->latest, values);
    for (size_t i = 0; i < PLAZA_SERIES; i++) recording->series[i][gauge->moments] = values[i];
    gauge->latest = now;
    gauge->moments++;
    for (const plaza_person *person = cast->people; person < cast->people + cast->capacity; person++) {
        if (!plaza_person_is_present(person, gauge->now_us)) continue;
        plaza_vec3 at = plaza_route_at(&person->route, gauge->now_us).pose.position;
        recording->people[cell_of(at.z, cast->park.min.z, cast->park.max.z)]
                         [cell_of(at.x, cast->park.min.x, cast->park.max.x)]++;
    }
}

double plaza_gauge_step(plaza_gauge *gauge) {
    const plaza_target *target = gauge->target;
    gauge->client_seconds += gauge->cast->tally.inside * (double)(target->now_us - gauge->now_us) * 1e-6;
    gauge->now_us = target->now_us;
    if (target->late_us > LATE_STEP_US) gauge->late_seconds += (double)target->late_us * 1e-6;
    double seconds = (double)(gauge->now_us - gauge->start_us) * 1e-6;
    if (gauge->moments < PLAZA_MOMENTS && seconds >= (gauge->moments + 1) * gauge->report->recording.step_s) {
        record_moment(gauge);
    }
    return seconds;
}

static void report_motion(const plaza_gauge *gauge) {
    const plaza_score *score = gauge->score;
    plaza_report *report = gauge->report;
    report->frames = (double)score->frames;
    if (score->frames == 0) return;
    report->visible_mean = plaza_ratio_value(score->visible);
    report->in_range_mean = plaza_ratio_value(score->in_range);
    report->missing_percent = fmax(100 * plaza_ratio_value(score->missing), 0);
    report->named_percent = 100 * plaza_ratio_value(score->named);
    report->named_in_1s_percent = 100 * plaza_ratio_value(score->named_in_time);
    report->live_error_cm_mean = plaza_ratio_value(score->live_error_cm);
    report->pops = (double)score->pops;
    report->late_frames_percent = 100 * (double)score->late_frames / (double)score->frames;
    if (!report->is_virtual) report->update_us_mean = plaza_ratio_value(score->update_us);
    report->recording.error_cm = score->error_cm;
    report->recording.far_error_cm = score->far_error_cm;
    if (gauge->cast->plan->playback == PLAZA_PLAYBACK_LIVE) return;
    plaza_report_take_percentiles(report);
    report->path_error_cm_mean = plaza_histogram_mean(&score->error_cm);
    report->delay_ms_mean = plaza_ratio_value(score->delay_ms);
    report->stalled_percent = 100 * plaza_ratio_value(score->stalled);
}

static void report_doings(const plaza_doings *doings, plaza_report *report) {
    report->requests = (double)doings->requests;
    report->refused_requests = (double)doings->refused;
    report->failed_requests = (double)doings->failed;
    report->greetings = (double)doings->deeds[PLAZA_DEED_GREET];
    report->chests_opened = (double)doings->deeds[PLAZA_DEED_CHEST];
    report->cards_stuck = (double)doings->deeds[PLAZA_DEED_STICK];
    report->swaps = (double)doings->deeds[PLAZA_DEED_SWAP];
    report->prizes = (double)doings->deeds[PLAZA_DEED_PRIZE];
    report->swaps_per_s = report->swaps / report->duration_s;
}

static void finish_map(const plaza_gauge *gauge) {
    plaza_recording *recording = &gauge->report->recording;
    const plaza_park_info *park = &gauge->cast->park;
    recording->map[0] = (plaza_spot){park->min.x, park->min.z};
    recording->map[1] = (plaza_spot){park->max.x, park->max.z};
    for (size_t row = 0; row < PLAZA_MAP_SIDE; row++) {
        for (size_t column = 0; column < PLAZA_MAP_SIDE; column++) {
            recording->people[row][column] /= PLAZA_MAX(gauge->moments, 1);
        }
    }
}

double plaza_gauge_end(plaza_gauge *gauge) {
    const plaza_plan *plan = gauge->cast->plan;
    plaza_report *report = gauge->report;
    const plaza_totals last = take_totals(gauge);
    plaza_ratio values[PLAZA_SERIES];
    compare(gauge, &last, &gauge->first, values);
    double seconds = report->duration_s = last.seconds;
    if (!plan->is_virtual) report->generator_cores = (double)(clock() - gauge->start_cpu) / CLOCKS_PER_SEC / seconds;
    report->generator_saturated =
        gauge->late_seconds > TOLERATED_LATENESS * fmax(seconds, 10) || report->generator_cores > 0.95;
    *(plan->is_virtual ? &report->virtual_server_cores : &report->server_cores) =
        plaza_ratio_value(values[PLAZA_SERIES_SERVER_CORES]);
    plaza_server_cost cost = plaza_target_end_measuring(gauge->target);
    report->server_rss_mb = cost.rss_mb;
    report->tick_ms_p99 = cost.tick_ms_p99;
    report->down_bytes_per_s = 1000 * plaza_ratio_value(values[PLAZA_SERIES_DOWN_KB_PER_S]);
    report->up_bytes_per_s = 1000 * plaza_ratio_value(values[PLAZA_SERIES_UP_KB_PER_S]);
    if (plan->websocket) report->down_bytes_per_s = report->up_bytes_per_s = NAN; /* They are counted beneath ENet. */
    report->snapshots_received_percent = plaza_ratio_value(values[PLAZA_SERIES_RECEIVED_PERCENT]);
    report_motion(gauge);
    if (plaza_plan_has_revels(plan)) report_doings(&gauge->cast->tally.doings, report);
    finish_map(gauge);

    /* Faults that were asked for may cost any share, and so may moves and a trace's short stays. A short run counts too
     * few. */
    bool faultless = plan->loss_percent == 0 && plan->jitter_ms == 0 && !plan->bandwidth && !*plan->outage &&
                     !*plan->trace && !gauge->cast->tally.moves;
    double expected = values[PLAZA_SERIES_RECEIVED_PERCENT].whole;
    if (faultless && expected >= 1000 && seconds >= 5) return 99;
    return expected >= 2 * fmax(gauge->cast->tally.peak_inside, 1);
}
