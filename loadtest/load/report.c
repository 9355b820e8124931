#include "loadtest/load/report.h"

static plaza_status find_fault(const plaza_report *report, plaza_error *why) {
    const plaza_error *first = &report->first_failure;
    if (report->trouble.status != PLAZA_OK) return PLAZA_FAIL(why, PLAZA_ERR_STATE, "%s", report->trouble.message);
    if (report->failed_joins > 0 || report->disconnects > 0) {
        return PLAZA_FAIL(why, PLAZA_ERR_NETWORK, "%.0f could not join and %.0f were disconnected; the first: %s (%s)",
                          report->failed_joins, report->disconnects, first->message, plaza_status_name(first->status));
    }
    if (report->generator_saturated) {
        return PLAZA_FAIL(why, PLAZA_ERR_LIMIT,
                          "this tool fell behind, so its figures are void; use fewer clients or observers");
    }
    if (report->corrections > 0) {
        return PLAZA_FAIL(why, PLAZA_ERR_STATE,
                          "the server corrected %.0f moves, and its log says why; the park allows %g m/s",
                          report->corrections, report->park.max_speed);
    }
    if (report->falls_through > 0) {
        return PLAZA_FAIL(why, PLAZA_ERR_STATE, "bots passed through a solid %.0f times", report->falls_through);
    }
    if (report->unpaired_trigger_events > 0) {
        return PLAZA_FAIL(why, PLAZA_ERR_STATE, "%.0f zone events were unpaired", report->unpaired_trigger_events);
    }
    if (report->snapshots_received_percent < report->least_received_percent) {
        return PLAZA_FAIL(why, PLAZA_ERR_STATE, "only %.1f%% of snapshots arrived", report->snapshots_received_percent);
    }
    return PLAZA_OK;
}

bool plaza_report_passed(const plaza_report *report, plaza_error *why) {
    return find_fault(report, why) == PLAZA_OK;
}

static void print_figure(const char *name, double value, FILE *out) {
    if (isfinite(value)) {
        fprintf(out, "\"%s\":%.12g,", name, round(value * 1e4) / 1e4);
    } else {
        fprintf(out, "\"%s\":null,", name);
    }
}

void plaza_report_print_json(const plaza_report *report, FILE *out) {
    fputc('{', out);
#define PRINT(name) print_figure(#name, report->name, out);
    PLAZA_REPORT_FIGURES(PRINT)
#undef PRINT
    fprintf(out, "\"interrupted\":%s,", report->interrupted ? "true" : "false");
    fprintf(out, "\"generator_saturated\":%s,\"passed\":%s}\n", report->generator_saturated ? "true" : "false",
            plaza_report_passed(report, NULL) ? "true" : "false");
}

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
}

static void print_measurements(const plaza_report *r, const plaza_plan *plan, FILE *out) {
    fprintf(out, "%.0f people in \"%s\" for %.1f s, at %.3g Hz up and %.3g Hz down, on %s\n", r->clients_connected,
            r->park.name, r->duration_s, round(1000.0 / r->server.upload_interval_ms),
            round(1000.0 / r->server.snapshot_interval_ms), plan->is_virtual ? "the virtual network" : "real sockets");
    fprintf(out,
            "  Clients   %.0f joins, %.0f disconnects, %.0f interruptions, %.0f corrections, %.0f zone events of which "
            "%.0f unpaired\n",
            r->joins, r->disconnects, r->interruptions, r->corrections, r->trigger_events, r->unpaired_trigger_events);
    if (isfinite(r->down_bytes_per_s)) {
        fprintf(out, "  Traffic   %.2f KB/s down and %.2f KB/s up for each client; %.1f%% of snapshots received\n",
                r->down_bytes_per_s / 1000, r->up_bytes_per_s / 1000, r->snapshots_received_percent);
    }
    print_motion(r, out);
    if (!isnan(r->server_cores)) {
        fprintf(out, "  Server    %.3f cores, %.1f MB (%.1f KB for each client), tick p99 %.2f ms\n", r->server_cores,
                r->server_rss_mb, r->server_rss_mb * 1000 / r->clients_connected, r->tick_ms_p99);
    }
    if (!isnan(r->generator_cores)) fprintf(out, "  This tool %.3f cores\n", r->generator_cores);
}

void plaza_report_print_summary(const plaza_report *report, const plaza_plan *plan, FILE *out) {
    if (report->clients_connected > 0) print_measurements(report, plan, out);
    plaza_error why;
    if (plaza_report_passed(report, &why)) {
        fputs(report->interrupted ? "Passed, as far as it ran before it was interrupted\n" : "Passed\n", out);
    } else {
        fprintf(out, "FAILED: %s\n", why.message);
    }
}
