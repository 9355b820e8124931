#include "loadtest/report/report.h"

#include <math.h>
#include <stdarg.h>
#include <stddef.h>

#include "sim/base/text.h"

#define KEY(name, merging) {#name, offsetof(plaza_report, name), PLAZA_MERGE_##merging},
const plaza_figure_key plaza_figure_keys[PLAZA_FIGURES] = {PLAZA_REPORT_FIGURES(KEY)};

void plaza_report_clear(plaza_report *report) {
    *report = (plaza_report){0};
    for (size_t i = 0; i < PLAZA_FIGURES; i++) *plaza_report_figure(report, &plaza_figure_keys[i]) = NAN;
}

void plaza_report_fail(plaza_report *report, const char *format, ...) {
    char text[sizeof report->failure.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (plaza_report_passed(report)) plaza_error_set(&report->failure, PLAZA_ERR_STATE, "%s", text);
}

void plaza_report_take_percentiles(plaza_report *report) {
    report->path_error_cm_p95 = plaza_histogram_quantile(&report->recording.error_cm, 0.95);
    report->path_error_cm_p99 = plaza_histogram_quantile(&report->recording.error_cm, 0.99);
    report->far_path_error_cm_p95 = plaza_histogram_quantile(&report->recording.far_error_cm, 0.95);
}

/* ---- JSON */

static json_t *figure_to_json(double value) {
    if (!isfinite(value)) return json_null();
    value = round(value * 1e4) / 1e4;
    return value == floor(value) ? json_integer((json_int_t)value) : json_real(value);
}

json_t *plaza_report_to_json(const plaza_report *report) {
    json_t *object = json_object();
    for (const plaza_figure_key *key = plaza_figure_keys; key < plaza_figure_keys + PLAZA_FIGURES; key++) {
        json_object_set_new(object, key->name, figure_to_json(*plaza_report_figure(report, key)));
    }
    bool passed = plaza_report_passed(report);
    json_object_update_new(object, json_pack("{ss sb sb sb sb ss?}", "park", report->park, "virtual",
                                             report->is_virtual, "interrupted", report->interrupted,
                                             "generator_saturated", report->generator_saturated, "passed", passed,
                                             "failure", passed ? NULL : report->failure.message));
    return object;
}

static bool flag(const plaza_json *object, const char *key) {
    plaza_json node = plaza_json_required(object, key);
    return plaza_json_bool(&node, false);
}

void plaza_report_from_json(plaza_report *report, const plaza_json *node) {
    if (!plaza_json_is_object(node)) return;
    report->is_virtual = flag(node, "virtual");
    report->interrupted = flag(node, "interrupted");
    report->generator_saturated = flag(node, "generator_saturated");
    for (const plaza_figure_key *key = plaza_figure_keys; key < plaza_figure_keys + PLAZA_FIGURES; key++) {
        plaza_json figure = plaza_json_required(node, key->name);
        *plaza_report_figure(report, key) = json_is_null(figure.value) ? NAN : plaza_json_number(&figure, 0, 1e15, NAN);
    }
    plaza_json park = plaza_json_required(node, "park"), failure = plaza_json_optional(node, "failure");
    plaza_text_copy(report->park, sizeof report->park, plaza_json_string(&park, ""));
    plaza_text_clean(report->park);
    if (!flag(node, "passed")) plaza_report_fail(report, "%s", plaza_json_string(&failure, "it did not pass"));
}

/* ---- For people */

static void print_motion(const plaza_report *r, FILE *out) {
    if (isnan(r->visible_mean)) return;
    fprintf(out, "  View      %.1f avatars drawn of %.1f in range", r->visible_mean, r->in_range_mean);
    if (!isnan(r->missing_percent)) fprintf(out, "; of the nearest, %.2f%% missing", r->missing_percent);
    if (!isnan(r->named_percent)) fprintf(out, " and %.1f%% named", r->named_percent);
    if (!isnan(r->path_error_cm_mean)) {
        fprintf(out, "\n  Accuracy  %.2f cm from the true path on average, %.2f at p95, %.2f at p99",
                r->path_error_cm_mean, r->path_error_cm_p95, r->path_error_cm_p99);
    }
    if (!isnan(r->far_path_error_cm_p95)) fprintf(out, "; far avatars %.1f at p95", r->far_path_error_cm_p95);
    if (!isnan(r->live_error_cm_mean)) {
        fprintf(out, "\n  Motion    %.0f cm from where people are now, %.0f pops", r->live_error_cm_mean, r->pops);
    }
    if (!isnan(r->delay_ms_mean)) fprintf(out, ", shown %.0f ms late", r->delay_ms_mean);
    if (!isnan(r->stalled_percent)) fprintf(out, ", %.2f%% of frames stalled", r->stalled_percent);
    fputc('\n', out);
    if (!isnan(r->near_kept_percent)) {
        fprintf(out, "  Near      %.1f%% still drawn a second later", r->near_kept_percent);
        if (!isnan(r->close_delay_ms_mean)) fprintf(out, "; the closest shown %.0f ms late", r->close_delay_ms_mean);
        fputc('\n', out);
    }
    if (!isnan(r->performer_seen_percent)) {
        fprintf(out, "  Stage     the performer drawn in %.2f%% of frames\n", r->performer_seen_percent);
    }
    if (!isnan(r->far_crowd_error_percent)) {
        fprintf(out, "  Crowd     %.1f%% of people shown in the wrong square, for %.2f KB/s\n",
                r->far_crowd_error_percent, r->far_crowd_bytes_per_s / 1000);
    }
}

static void print_measurements(const plaza_report *r, FILE *out) {
    fprintf(out, "%.0f people in \"%s\" for %.1f s, at %.3g Hz up and %.3g Hz down, on %s\n", r->clients_connected,
            r->park, fmax(r->duration_s, 0), r->upload_hz, r->snapshot_hz,
            r->is_virtual ? "the virtual network" : "real sockets");
    fprintf(out,
            "  Clients   %.0f joins, %.0f disconnects, %.0f interruptions, %.0f corrections, %.0f zone events of which "
            "%.0f unpaired\n",
            r->joins, r->disconnects, r->interruptions, r->corrections, r->trigger_events, r->unpaired_trigger_events);
    if (isfinite(r->down_bytes_per_s)) {
        fprintf(out, "  Traffic   %.2f KB/s down and %.2f KB/s up for each client; %.1f%% of snapshots received\n",
                r->down_bytes_per_s / 1000, r->up_bytes_per_s / 1000, r->snapshots_received_percent);
    }
    print_motion(r, out);
    if (!isnan(r->bodies_awake_mean)) {
        fprintf(out, "  Bodies    %.1f awake, drawn %.1f cm off at p95 and at most %.2f cm at rest\n",
                r->bodies_awake_mean, r->body_error_cm_p95, r->body_rest_error_cm_max);
        fprintf(out, "  Play      karts corrected by %.1f cm, and %.0f kicks seen with a gap of %.0f ms, both at p95\n",
                r->drive_correction_cm_p95, r->kicks_seen, r->contact_gap_ms_p95);
    }
    if (!isnan(r->requests)) {
        fprintf(out,
                "  Festival  %.0f greetings, %.0f chests, %.0f cards stuck, %.0f swaps (%.0f a second), %.0f prizes\n",
                r->greetings, r->chests_opened, r->cards_stuck, r->swaps, r->swaps_per_s, r->prizes);
        fprintf(out, "  Requests  %.0f, of which %.0f were refused and %.0f failed\n", r->requests, r->refused_requests,
                r->failed_requests);
    }
    if (!isnan(r->server_cores)) {
        fprintf(out, "  Server    %.3f cores, %.1f MB (%.1f KB for each client), tick p99 %.2f ms\n", r->server_cores,
                r->server_rss_mb, r->server_rss_mb * 1000 / r->clients_connected, r->tick_ms_p99);
    }
    if (!isnan(r->update_us_mean)) fprintf(out, "  SDK       %.0f us for each update\n", r->update_us_mean);
    if (!isnan(r->generator_cores)) fprintf(out, "  This tool %.3f cores\n", r->generator_cores);
    if (r->moves > 0) {
        fprintf(out, "  Moves     %.0f to other servers, within %.2f m; at most %.0f ms without a snapshot\n", r->moves,
                r->move_error_m_max, r->snapshot_gap_ms_max);
    }
}

void plaza_report_print_summary(const plaza_report *report, FILE *out) {
    if (report->clients_connected > 0) print_measurements(report, out);
    if (plaza_report_passed(report)) {
        fputs(report->interrupted ? "Passed, as far as it ran before it was interrupted\n" : "Passed\n", out);
    } else {
        fprintf(out, "FAILED: %s\n", report->failure.message);
    }
    if (*report->remark) fprintf(out, "%s\n", report->remark);
}
