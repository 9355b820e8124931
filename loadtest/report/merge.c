#include "loadtest/report/merge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "loadtest/report/page.h"
#include "server/base/file.h"
#include "sim/base/alloc.h"

enum { MAX_FILE = 16000000 };

plaza_status plaza_report_load(plaza_report *report, const char *path, plaza_error *error) {
    plaza_text_file file;
    plaza_status status = plaza_read_text_file(path, MAX_FILE, &file, error);
    if (status != PLAZA_OK) return status;
    const char *data = strstr(file.text, PLAZA_PAGE_DATA), *text = data ? data + strlen(PLAZA_PAGE_DATA) : file.text;
    if (!data && *text == '<') {
        free(file.text);
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG,
                          "%s: is no report of plaza-load, or is cut short: the page holds no data", path);
    }
    plaza_json_document document;
    plaza_json root = plaza_json_open(&document, text, strcspn(text, data ? "<" : ""), error);
    plaza_json recording = plaza_json_optional(&root, "recording");
    plaza_report_clear(report);
    plaza_report_from_json(report, &root);
    if (recording.value) plaza_recording_from_json(&report->recording, &recording);
    free(file.text);
    status = plaza_json_close(&document);
    if (status == PLAZA_OK) return status;
    plaza_error_prefix(error, "is no report of plaza-load");
    plaza_error_prefix(error, path);
    return status;
}

static double weight_of(const plaza_report *report, plaza_merging merging) {
    return fmax(merging == PLAZA_MERGE_BY_FRAMES ? report->frames : report->clients_connected, 0);
}

static double merged(const plaza_report *a, const plaza_report *b, const plaza_figure_key *key) {
    double first = *plaza_report_figure(a, key), second = *plaza_report_figure(b, key);
    if (key->merging == PLAZA_MERGE_MOST || isnan(first) || isnan(second)) return fmax(first, second);
    if (key->merging == PLAZA_MERGE_SUM) return first + second;
    double weights[] = {weight_of(a, key->merging), weight_of(b, key->merging)};
    return (first * weights[0] + second * weights[1]) / (weights[0] + weights[1]);
}

/* An unknown figure is not taken to differ from anything. */
static bool differ(double a, double b) {
    return a < b || a > b;
}

static plaza_status add(plaza_report *report, const plaza_report *other, const char *path, plaza_error *error) {
    if (strcmp(report->park, other->park) != 0) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "%s: is of the park \"%s\", and not \"%s\"", path, other->park,
                          report->park);
    }
    if (differ(report->upload_hz, other->upload_hz) || differ(report->snapshot_hz, other->snapshot_hz)) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "%s: is of a server with other rates", path);
    }
    if (!isnan(report->live_error_cm_mean + other->live_error_cm_mean) &&
        isnan(report->delay_ms_mean) != isnan(other->delay_ms_mean)) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "%s: was run with another --playback", path);
    }
    double steps[] = {report->recording.step_s, other->recording.step_s}, figures[PLAZA_FIGURES];
    if (steps[0] > 0 && steps[1] > 0 && steps[0] != steps[1]) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "%s: was run with another --duration, so its plots do not line up",
                          path);
    }
    for (size_t i = 0; i < PLAZA_FIGURES; i++) figures[i] = merged(report, other, &plaza_figure_keys[i]);
    for (size_t i = 0; i < PLAZA_FIGURES; i++) *plaza_report_figure(report, &plaza_figure_keys[i]) = figures[i];
    report->generator_saturated |= other->generator_saturated;
    report->interrupted |= other->interrupted;
    if (!plaza_report_passed(other)) plaza_report_fail(report, "%s: %s", path, other->failure.message);
    if (steps[0] != steps[1]) {
        report->recording = (plaza_recording){0};
        snprintf(report->remark, sizeof report->remark, "There are no plots, because not every input was a page.");
    }
    if (report->recording.step_s > 0) plaza_recording_add(&report->recording, &other->recording);
    if (report->recording.step_s > 0 && !isnan(report->path_error_cm_mean)) plaza_report_take_percentiles(report);
    return PLAZA_OK;
}

plaza_status plaza_report_merge(plaza_report *report, const char *paths, plaza_error *error) {
    plaza_report *other = plaza_alloc(NULL, 1, sizeof *other);
    plaza_status status = other ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(error);
    for (const char *at = paths; status == PLAZA_OK && *at;) {
        char path[4096];
        size_t length = strcspn(at, ",");
        snprintf(path, sizeof path, "%.*s", (int)length, at);
        status = plaza_report_load(at == paths ? report : other, path, error);
        if (status == PLAZA_OK && at != paths) status = add(report, other, path, error);
        if (status == PLAZA_OK && at == paths && !plaza_report_passed(report)) {
            plaza_error_prefix(&report->failure, path);
        }
        at += length + (at[length] == ',');
    }
    plaza_free(NULL, other);
    return status;
}
