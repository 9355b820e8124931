/* What a run looked like, beyond its figures. It has a fixed size, and two can be added up. Zeroed, it is empty. */
#ifndef PLAZA_RECORDING_H
#define PLAZA_RECORDING_H

#include <stdbool.h>

#include "sim/base/histogram.h"
#include "sim/json/reader.h"

enum { PLAZA_MOMENTS = 400, PLAZA_MAP_SIDE = 50, PLAZA_TRACKS = 4, PLAZA_TRACK_POINTS = 360 };

typedef struct plaza_ratio {
    double part, whole;
} plaza_ratio;

/* NaN if `whole` is 0. */
double plaza_ratio_value(plaza_ratio ratio);

typedef enum plaza_series {
    PLAZA_SERIES_INSIDE,
    PLAZA_SERIES_VISIBLE,
    PLAZA_SERIES_ERROR_CM,
    PLAZA_SERIES_DELAY_MS,
    PLAZA_SERIES_RECEIVED_PERCENT,
    PLAZA_SERIES_DOWN_KB_PER_S,
    PLAZA_SERIES_UP_KB_PER_S,
    PLAZA_SERIES_SERVER_CORES,
    PLAZA_SERIES
} plaza_series;

typedef struct plaza_spot {
    double x, z;
} plaza_spot;

/* One avatar as one observer drew it, frame by frame. */
typedef struct plaza_track {
    double count;
    plaza_spot truth[PLAZA_TRACK_POINTS], drawn[PLAZA_TRACK_POINTS];
} plaza_track;

typedef struct plaza_recording {
    double step_s; /* Between moments. */
    plaza_ratio series[PLAZA_SERIES][PLAZA_MOMENTS];
    plaza_spot map[2];                             /* The map's lowest and highest corners. */
    double people[PLAZA_MAP_SIDE][PLAZA_MAP_SIDE]; /* The mean number of people in each cell, by z and then x. */
    plaza_track tracks[PLAZA_TRACKS];
    plaza_histogram error_cm, far_error_cm; /* In live playback, against where people are now. */
} plaza_recording;

/* Adds the recording of another generator, with the same step and map. */
void plaza_recording_add(plaza_recording *recording, const plaza_recording *other);

/* NULL when out of memory. */
json_t *plaza_recording_to_json(const plaza_recording *recording);
void plaza_recording_from_json(plaza_recording *recording, const plaza_json *node);

#endif
