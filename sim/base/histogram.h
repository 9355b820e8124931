/* A distribution of non-negative values in fixed memory. A zeroed histogram is empty. */
#ifndef PLAZA_HISTOGRAM_H
#define PLAZA_HISTOGRAM_H

#include <stdint.h>

enum { PLAZA_HISTOGRAM_OCTAVES = 32, PLAZA_HISTOGRAM_STEPS = 128 };

typedef struct plaza_histogram {
    uint64_t count;
    double sum, max;
    uint64_t bins[PLAZA_HISTOGRAM_OCTAVES * PLAZA_HISTOGRAM_STEPS];
} plaza_histogram;

void plaza_histogram_add(plaza_histogram *histogram, double value);

/* NaN when empty. */
double plaza_histogram_mean(const plaza_histogram *histogram);

/* Never below the true quantile, and at most 0.8% above it for values from 0.001 to 4,000,000. NaN when empty. */
double plaza_histogram_quantile(const plaza_histogram *histogram, double fraction);

#endif
