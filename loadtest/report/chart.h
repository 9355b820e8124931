/* Small SVG figures, which the page's style sheet colours. Their texts are trusted. */
#ifndef PLAZA_CHART_H
#define PLAZA_CHART_H

#include <stdio.h>

#include "loadtest/report/recording.h"

/* Draws nothing if no value is known. */
void plaza_chart_series(FILE *out, const char *title, const plaza_ratio values[PLAZA_MOMENTS], double step_s);

/* For each error, the share of frames that were no worse. */
void plaza_chart_errors(FILE *out, const plaza_histogram *near, const plaza_histogram *far);

void plaza_chart_density(FILE *out, const plaza_recording *recording);
void plaza_chart_track(FILE *out, const plaza_track *track);

#endif
