#include "loadtest/report/page.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "loadtest/report/chart.h"

static const char style[] = {
#include <page.css.inc>
    0};

static void write_text(FILE *out, const char *text) {
    for (; *text; text++) fprintf(out, *text == '<' || *text == '&' ? "&#%d;" : "%c", *text);
}

static void write_summary(const plaza_report *report, FILE *out) {
    char summary[4096] = "";
    FILE *memory = fmemopen(summary, sizeof summary - 1, "w");
    if (memory) plaza_report_print_summary(report, memory);
    if (memory) fclose(memory);
    fputs(plaza_report_passed(report) ? "<pre>" : "<pre class=failed>", out);
    write_text(out, summary);
    fputs("</pre>\n", out);
}

static void write_charts(const plaza_recording *recording, FILE *out) {
    static const char *const titles[PLAZA_SERIES] = {[PLAZA_SERIES_INSIDE] = "People in the park",
                                                     [PLAZA_SERIES_VISIBLE] = "Avatars that each draws",
                                                     [PLAZA_SERIES_ERROR_CM] = "Mean error of near avatars, cm",
                                                     [PLAZA_SERIES_DELAY_MS] = "Delay, ms",
                                                     [PLAZA_SERIES_RECEIVED_PERCENT] = "Snapshots received, %",
                                                     [PLAZA_SERIES_DOWN_KB_PER_S] = "Down for each, KB/s",
                                                     [PLAZA_SERIES_UP_KB_PER_S] = "Up for each, KB/s",
                                                     [PLAZA_SERIES_SERVER_CORES] = "Server, cores"};
    fputs("<h2>Over time</h2><section>\n", out);
    for (size_t i = 0; i < PLAZA_SERIES; i++) {
        plaza_chart_series(out, titles[i], recording->series[i], recording->step_s);
    }
    fputs("</section><h2>Error and density</h2><section>\n", out);
    plaza_chart_errors(out, &recording->error_cm, &recording->far_error_cm);
    plaza_chart_density(out, recording);
    fputs("</section><h2>Paths, from above and in metres</h2><section>\n", out);
    for (size_t i = 0; i < PLAZA_TRACKS; i++) plaza_chart_track(out, &recording->tracks[i]);
    fputs("</section>\n", out);
}

static void write_figures(const plaza_report *report, FILE *out) {
    fputs("<h2>Figures</h2><dl>\n", out);
    for (const plaza_figure_key *key = plaza_figure_keys; key < plaza_figure_keys + PLAZA_FIGURES; key++) {
        double value = *plaza_report_figure(report, key);
        if (!isnan(value)) fprintf(out, "<div><dt>%s<dd>%.10g</div>\n", key->name, round(value * 1000) / 1000);
    }
    fputs("</dl>\n", out);
}

static bool write_data(const plaza_report *report, FILE *out) {
    json_t *data = plaza_report_to_json(report);
    bool whole = json_object_set_new(data, "recording", plaza_recording_to_json(&report->recording)) == 0;
    char *text = whole ? json_dumps(data, JSON_COMPACT | JSON_REAL_PRECISION(9)) : NULL;
    json_decref(data);
    if (!text) return false;
    fputs(PLAZA_PAGE_DATA, out);
    for (const char *at = text; *at; at++) fprintf(out, *at == '<' ? "\\u%04x" : "%c", *at);
    fputs("</script>\n", out);
    free(text);
    return true;
}

plaza_status plaza_page_write(const plaza_report *report, const char *path, plaza_error *error) {
    FILE *out = fopen(path, "w");
    if (!out) return PLAZA_FAIL(error, PLAZA_ERR_FILE, "%s: cannot be written: %s", path, strerror(errno));
    fprintf(out,
            "<!doctype html>\n<html lang=en><meta charset=utf-8><meta name=viewport content='width=device-width'>\n"
            "<title>Plaza load report</title><style>\n%s</style>\n<h1>%.0f people in ",
            style, fmax(report->clients_connected, 0));
    write_text(out, *report->park ? report->park : "no park");
    fputs("</h1>\n", out);
    write_summary(report, out);
    if (report->recording.step_s > 0) write_charts(&report->recording, out);
    write_figures(report, out);
    bool whole = write_data(report, out) && !ferror(out);
    if (fclose(out) == 0 && whole) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_FILE, "%s: cannot be written: %s", path, strerror(errno));
}
