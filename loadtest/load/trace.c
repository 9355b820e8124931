#include "loadtest/load/trace.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "loadtest/load/csv.h"
#include "server/base/file.h"
#include "sim/base/alloc.h"
#include "sim/base/status.h"
#include "sim/base/text.h"

enum { ID, T, X, Y, Z, YAW, COLUMNS, REQUIRED = YAW };
static const char *const column_names[COLUMNS] = {"id", "t", "x", "y", "z", "yaw"};

enum { MAX_TRACE_SIZE = 1000000000, MAX_PREAMBLE_LINES = 20, MAX_SECONDS = 604800 };
#define ABSENT SIZE_MAX

typedef struct layout {
    char separator;
    size_t field_count, field_of[COLUMNS];
} layout;

typedef struct row {
    const char *id;
    size_t line;
    double values[COLUMNS];
} row;

typedef struct reader {
    char *rest;
    size_t line;
    layout layout;
    row *rows;
    size_t count;
    plaza_error *error;
} reader;

/* How many of the required columns the line names, or 0 if it names one twice. */
static size_t try_header(const char *line, char separator, layout *found) {
    char copy[4096];
    plaza_csv_row fields;
    plaza_text_copy(copy, sizeof copy, line);
    *found = (layout){.separator = separator};
    for (size_t column = 0; column < COLUMNS; column++) found->field_of[column] = ABSENT;
    if (!plaza_csv_split(copy, separator, &fields)) return 0;
    found->field_count = fields.count;
    size_t named = 0;
    for (size_t field = 0; field < fields.count; field++) {
        for (size_t column = 0; column < COLUMNS; column++) {
            if (strcasecmp(fields.fields[field], column_names[column]) != 0) continue;
            if (found->field_of[column] != ABSENT) return 0;
            found->field_of[column] = field;
            named += column < REQUIRED;
        }
    }
    return named;
}

/* A title, or a spreadsheet's "sep=;", may come before the header. */
static plaza_status read_header(reader *in) {
    size_t best = 0, best_line = 0;
    for (char *line; in->line < MAX_PREAMBLE_LINES && (line = plaza_csv_next_line(&in->rest));) {
        in->line++;
        for (const char *separator = ",;\t|"; *separator; separator++) {
            layout found;
            size_t named = try_header(line, *separator, &found);
            if (named <= best) continue;
            best = named;
            best_line = in->line;
            in->layout = found;
        }
        if (best == REQUIRED) return PLAZA_OK;
    }
    if (best < 2) {
        return PLAZA_FAIL(in->error, PLAZA_ERR_CONFIG,
                          "found no header line that names each of id, t, x, y and z once");
    }
    size_t missing = 0;
    while (in->layout.field_of[missing] != ABSENT) missing++;
    return PLAZA_FAIL(in->error, PLAZA_ERR_CONFIG,
                      "line %zu: the header has no column \"%s\"; a trace needs id, t, x, y and z", best_line,
                      column_names[missing]);
}

/* A decimal comma is taken as a point. Coordinates are never written with thousands separators, so "1,234" is clear. */
static bool read_number(const char *text, double *value) {
    char copy[64], *end = NULL;
    bool typographic_minus = strncmp(text, "\xE2\x88\x92", 3) == 0;
    if (strlen(text) >= sizeof copy) return false;
    plaza_text_copy(copy, sizeof copy, text + (typographic_minus ? 2 : 0));
    if (typographic_minus) copy[0] = '-';
    char *comma = strchr(copy, ',');
    if (comma) *comma = '.';
    *value = strtod(copy, &end);
    return end != copy && !*end && !strpbrk(copy, "xX") && fabs(*value) < 1e15;
}

static plaza_status read_row(reader *in, const plaza_csv_row *fields, row *out) {
    if (fields->count > in->layout.field_count) {
        return PLAZA_FAIL(in->error, PLAZA_ERR_CONFIG, "line %zu: has %zu fields, but the header has %zu", in->line,
                          fields->count, in->layout.field_count);
    }
    *out = (row){.line = in->line, .values[YAW] = NAN};
    for (size_t column = 0; column < COLUMNS; column++) {
        size_t field = in->layout.field_of[column];
        const char *text = field < fields->count ? fields->fields[field] : "";
        if (column == ID) out->id = text;
        if (!*text && column < REQUIRED) {
            return PLAZA_FAIL(in->error, PLAZA_ERR_CONFIG, "line %zu: %s is empty", in->line, column_names[column]);
        }
        if (*text && column != ID && !read_number(text, &out->values[column])) {
            return PLAZA_FAIL(in->error, PLAZA_ERR_CONFIG, "line %zu: %s is \"%s\", which is not a finite number",
                              in->line, column_names[column], text);
        }
    }
    return PLAZA_OK;
}

static plaza_status read_rows(reader *in) {
    size_t lines = 1;
    for (const char *at = in->rest; *at; at++) lines += *at == '\n' || (*at == '\r' && at[1] != '\n');
    in->rows = plaza_alloc(NULL, lines, sizeof *in->rows);
    if (!in->rows) return PLAZA_OUT_OF_MEMORY(in->error);
    for (char *line; (line = plaza_csv_next_line(&in->rest));) {
        in->line++;
        bool has_separator = strchr(line, in->layout.separator) != NULL;
        if ((*line == '#' || *line == '\x1A') && !has_separator) continue; /* A comment, or an old end-of-file mark. */
        plaza_csv_row fields;
        if (!plaza_csv_split(line, in->layout.separator, &fields)) {
            return PLAZA_FAIL(in->error, PLAZA_ERR_CONFIG,
                              "line %zu: has a quote that is never closed, or too many fields", in->line);
        }
        size_t time_field = in->layout.field_of[T];
        bool repeats_header = time_field < fields.count && strcasecmp(fields.fields[time_field], column_names[T]) == 0;
        if (fields.count == 0 || repeats_header) continue;
        plaza_status status = read_row(in, &fields, &in->rows[in->count++]);
        if (status != PLAZA_OK) return status;
    }
    return in->count ? PLAZA_OK : PLAZA_FAIL(in->error, PLAZA_ERR_CONFIG, "has a header but no rows");
}

static int compare_rows(const void *a, const void *b) {
    const row *first = a, *second = b;
    int order = strcmp(first->id, second->id);
    if (order == 0) order = (first->values[T] > second->values[T]) - (first->values[T] < second->values[T]);
    return order ? order : (first->line > second->line) - (first->line < second->line);
}

static int compare_people(const void *a, const void *b) {
    const plaza_waypoint *first = ((const plaza_traced *)a)->waypoints, *second = ((const plaza_traced *)b)->waypoints;
    if (first->time_us != second->time_us) return first->time_us < second->time_us ? -1 : 1;
    return (first > second) - (first < second);
}

/* Where the file gives no yaw, people face the way that they go. */
static void fill_yaws(plaza_waypoint *waypoints, uint32_t count) {
    float yaw = 0;
    for (uint32_t i = 0; i < count; i++) {
        plaza_vec3 step = vec3_flat(vec3_sub(waypoints[i + (i + 1 < count)].position, waypoints[i].position));
        if (vec3_length(step) > 0.005F) yaw = atan2f(step.x, step.z);
        if (isnan(waypoints[i].yaw)) waypoints[i].yaw = yaw;
        yaw = waypoints[i].yaw;
    }
}

/* Takes the rows of one id, from `*next` on. */
static plaza_status collect_person(const reader *in, const row **next, double start, plaza_waypoint *out,
                                   plaza_traced *person) {
    const char *id = (*next)->id;
    *person = (plaza_traced){.waypoints = out};
    plaza_text_copy(person->id, sizeof person->id, id);
    for (; *next < in->rows + in->count && strcmp((*next)->id, id) == 0; ++*next) {
        const double *values = (*next)->values;
        if (values[T] - start > MAX_SECONDS) {
            return PLAZA_FAIL(in->error, PLAZA_ERR_CONFIG,
                              "line %zu: t is over a week after the start; it must be in seconds", (*next)->line);
        }
        plaza_waypoint point = {llround((values[T] - start) * 1e6),
                                vec3((float)values[X], (float)values[Y], (float)values[Z]), (float)values[YAW], 0,
                                false};
        const plaza_waypoint *last = person->count ? &out[person->count - 1] : NULL;
        if (!last || last->time_us != point.time_us) {
            out[person->count++] = point;
        } else if (!vec3_equal(last->position, point.position)) {
            return PLAZA_FAIL(in->error, PLAZA_ERR_CONFIG,
                              "line %zu: id %s is somewhere else at the same time on line %zu", (*next)->line, id,
                              (*next)[-1].line);
        }
    }
    fill_yaws(out, person->count);
    return PLAZA_OK;
}

static plaza_status collect(reader *in, plaza_trace *trace) {
    qsort(in->rows, in->count, sizeof *in->rows, compare_rows);
    double start = INFINITY;
    size_t people = 0;
    for (size_t i = 0; i < in->count; i++) {
        start = fmin(start, in->rows[i].values[T]);
        people += i == 0 || strcmp(in->rows[i].id, in->rows[i - 1].id) != 0;
    }
    trace->people = plaza_alloc(NULL, people, sizeof *trace->people);
    trace->waypoints = plaza_alloc(NULL, in->count, sizeof *trace->waypoints);
    if (!trace->people || !trace->waypoints) return PLAZA_OUT_OF_MEMORY(in->error);
    plaza_waypoint *out = trace->waypoints;
    for (const row *next = in->rows; next < in->rows + in->count;) {
        plaza_traced *person = &trace->people[trace->count++];
        plaza_status status = collect_person(in, &next, start, out, person);
        if (status != PLAZA_OK) return status;
        out += person->count;
        trace->duration_us = PLAZA_MAX(trace->duration_us, out[-1].time_us);
    }
    qsort(trace->people, trace->count, sizeof *trace->people, compare_people);
    return trace->duration_us ? PLAZA_OK : PLAZA_FAIL(in->error, PLAZA_ERR_CONFIG, "every row has the same t");
}

plaza_status plaza_trace_parse(char *text, plaza_trace *trace, plaza_error *error) {
    *trace = (plaza_trace){0};
    reader in = {.error = error};
    in.rest = text;
    plaza_status status = read_header(&in);
    if (status == PLAZA_OK) status = read_rows(&in);
    if (status == PLAZA_OK) status = collect(&in, trace);
    plaza_free(NULL, in.rows);
    if (status != PLAZA_OK) plaza_trace_release(trace);
    return status;
}

plaza_status plaza_trace_load(const char *path, plaza_trace *trace, plaza_error *error) {
    plaza_text_file file;
    plaza_status status = plaza_read_text_file(path, MAX_TRACE_SIZE, &file, error);
    if (status != PLAZA_OK) return status;
    status = plaza_trace_parse(file.text, trace, error);
    free(file.text);
    if (status != PLAZA_OK) plaza_error_prefix(error, path);
    return status;
}

void plaza_trace_release(plaza_trace *trace) {
    plaza_free(NULL, trace->people);
    plaza_free(NULL, trace->waypoints);
    *trace = (plaza_trace){0};
}
