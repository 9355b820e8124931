#include "loadtest/report/recording.h"

#include <math.h>
#include <stddef.h>

#include "sim/base/alloc.h"

#define LARGEST 1e18

double plaza_ratio_value(plaza_ratio ratio) {
    return ratio.whole > 0 ? ratio.part / ratio.whole : NAN;
}

static void add_histogram(plaza_histogram *to, const plaza_histogram *from) {
    to->count += from->count;
    to->sum += from->sum;
    to->max = fmax(to->max, from->max);
    for (size_t i = 0; i < PLAZA_COUNT(to->bins); i++) to->bins[i] += from->bins[i];
}

void plaza_recording_add(plaza_recording *recording, const plaza_recording *other) {
    for (plaza_series series = 0; series < PLAZA_SERIES; series++) {
        for (size_t i = 0; i < PLAZA_MOMENTS; i++) {
            plaza_ratio *to = &recording->series[series][i], from = other->series[series][i];
            /* People add up, and everything else is averaged. */
            *to = (plaza_ratio){to->part + from.part,
                                series == PLAZA_SERIES_INSIDE ? fmax(to->whole, from.whole) : to->whole + from.whole};
        }
    }
    for (size_t i = 0; i < PLAZA_MAP_SIDE * PLAZA_MAP_SIDE; i++) {
        recording->people[i / PLAZA_MAP_SIDE][i % PLAZA_MAP_SIDE] +=
            other->people[i / PLAZA_MAP_SIDE][i % PLAZA_MAP_SIDE];
    }
    for (size_t i = 0; i < PLAZA_TRACKS; i++) {
        if (other->tracks[i].count > recording->tracks[i].count) recording->tracks[i] = other->tracks[i];
    }
    add_histogram(&recording->error_cm, &other->error_cm);
    add_histogram(&recording->far_error_cm, &other->far_error_cm);
}

/* ---- As JSON, each member is a flat list of its numbers */

#define MEMBER(name)                                                                                                   \
    { #name, offsetof(plaza_recording, name), sizeof((plaza_recording){0}.name) }
static const struct member {
    const char *name;
    size_t offset, size;
} of_doubles[] = {MEMBER(step_s), MEMBER(series), MEMBER(map), MEMBER(people), MEMBER(tracks)};

static json_t *number(double value) {
    return value == floor(value) ? json_integer((json_int_t)value) : json_real(value);
}

static json_t *histogram_to_json(const plaza_histogram *histogram) {
    json_t *list = json_pack("[ff]", histogram->sum, histogram->max);
    for (size_t i = 0; i < PLAZA_COUNT(histogram->bins); i++) {
        json_array_append_new(list, number((double)histogram->bins[i]));
    }
    return list;
}

json_t *plaza_recording_to_json(const plaza_recording *recording) {
    json_t *object = json_pack("{soso}", "error_cm", histogram_to_json(&recording->error_cm), "far_error_cm",
                               histogram_to_json(&recording->far_error_cm));
    for (const struct member *member = of_doubles; member < of_doubles + PLAZA_COUNT(of_doubles); member++) {
        const double *values = (const double *)((const char *)recording + member->offset);
        json_t *list = json_array();
        for (size_t i = 0; i < member->size / sizeof(double); i++) json_array_append_new(list, number(values[i]));
        json_object_set_new(object, member->name, list);
    }
    return object;
}

static double number_at(const plaza_json *list, size_t index, size_t count, double least) {
    if (plaza_json_length(list) != count) plaza_json_fail(list, "must have %zu numbers", count);
    plaza_json element = plaza_json_element(list, index);
    return plaza_json_number(&element, least, LARGEST, 0);
}

static void histogram_from_json(plaza_histogram *histogram, const plaza_json *owner, const char *key) {
    const size_t count = 2 + PLAZA_COUNT(histogram->bins);
    plaza_json list = plaza_json_required(owner, key);
    *histogram = (plaza_histogram){.sum = number_at(&list, 0, count, 0), .max = number_at(&list, 1, count, 0)};
    for (size_t i = 2; i < count; i++) {
        histogram->count += histogram->bins[i - 2] = (uint64_t)number_at(&list, i, count, 0);
    }
}

void plaza_recording_from_json(plaza_recording *recording, const plaza_json *node) {
    for (const struct member *member = of_doubles; member < of_doubles + PLAZA_COUNT(of_doubles); member++) {
        plaza_json list = plaza_json_required(node, member->name);
        double *values = (double *)((char *)recording + member->offset);
        for (size_t i = 0; i < member->size / sizeof(double); i++) {
            values[i] = number_at(&list, i, member->size / sizeof(double), -LARGEST);
        }
    }
    for (size_t i = 0; i < PLAZA_TRACKS; i++) {
        recording->tracks[i].count = fmin(fmax(recording->tracks[i].count, 0), PLAZA_TRACK_POINTS);
    }
    histogram_from_json(&recording->error_cm, node, "error_cm");
    histogram_from_json(&recording->far_error_cm, node, "far_error_cm");
}
