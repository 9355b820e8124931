#include "loadtest/report/limits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/base/text.h"

typedef struct limit {
    const plaza_figure_key *key;
    bool is_upper, is_inclusive;
    double bound;
} limit;

static plaza_status find_key(const char *name, const plaza_figure_key **key, plaza_error *error) {
    const char *names[PLAZA_FIGURES];
    for (size_t i = 0; i < PLAZA_FIGURES; i++) {
        *key = &plaza_figure_keys[i];
        names[i] = (*key)->name;
        if (strcmp(name, names[i]) == 0) return PLAZA_OK;
    }
    const char *closest = plaza_text_closest(name, names, PLAZA_FIGURES);
    if (closest) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "the report has no figure \"%s\"; did you mean %s?", name, closest);
    }
    return PLAZA_FAIL(error, PLAZA_ERR_CONFIG,
                      "the report has no figure \"%s\"; a limit applies to the numbers that every run reports", name);
}

/* Reads one limit, and moves the text on to the next. */
static plaza_status read_limit(const char **text, limit *next, plaza_error *error) {
    const char *start = *text + strspn(*text, " "), *at = start + strcspn(start, "<>=, ");
    char name[48], *end = NULL;
    snprintf(name, sizeof name, "%.*s", (int)(at - start), start);
    at += strspn(at, " ");
    if (*at == '<' || *at == '>') {
        *next = (limit){.is_upper = *at == '<', .is_inclusive = at[1] == '='};
        at += 1 + next->is_inclusive;
        next->bound = strtod(at, &end);
    }
    if (!end || end == at || !isfinite(next->bound) || !strchr(",", *(end += strspn(end, " ")))) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG,
                          "\"%.*s\" must be a figure, one of < <= > >= and a number, as in 'pops<1'",
                          (int)strcspn(start, ","), start);
    }
    *text = end + (*end == ',');
    return find_key(name, &next->key, error);
}

static void judge(plaza_report *report, const limit *rule) {
    double value = *plaza_report_figure(report, rule->key);
    if (isnan(value)) {
        plaza_report_fail(report, "%s has a limit, but this run did not measure it", rule->key->name);
    } else if (value == rule->bound ? !rule->is_inclusive : (value < rule->bound) != rule->is_upper) {
        static const char *const words[2][2] = {{"above", "at least"}, {"below", "at most"}};
        plaza_report_fail(report, "%s is %.5g, and must be %s %g", rule->key->name, value,
                          words[rule->is_upper][rule->is_inclusive], rule->bound);
    }
}

plaza_status plaza_limits_apply(const char *text, plaza_report *report, plaza_error *error) {
    plaza_status status = report ? plaza_limits_check(text, error) : PLAZA_OK;
    while (status == PLAZA_OK && *text) {
        limit next = {0};
        status = read_limit(&text, &next, error);
        if (status == PLAZA_OK && report) judge(report, &next);
    }
    return status;
}
