#include "sim/base/histogram.h"

#include <math.h>

#include "sim/base/alloc.h"

enum { LOWEST_EXPONENT = -9 };

void plaza_histogram_add(plaza_histogram *histogram, double value) {
    int exponent = 0;
    double mantissa = frexp(value, &exponent); /* From 0.5 to 1. */
    int octave = exponent - LOWEST_EXPONENT;
    size_t bin = 0;
    if (!isfinite(value) || octave >= PLAZA_HISTOGRAM_OCTAVES) {
        bin = PLAZA_COUNT(histogram->bins) - 1;
    } else if (value > 0 && octave >= 0) {
        bin = (size_t)octave * PLAZA_HISTOGRAM_STEPS + (size_t)((mantissa * 2 - 1) * PLAZA_HISTOGRAM_STEPS);
    }
    histogram->bins[bin]++;
    histogram->count++;
    histogram->sum += value;
    histogram->max = fmax(histogram->max, value);
}

double plaza_histogram_mean(const plaza_histogram *histogram) {
    return histogram->count ? histogram->sum / (double)histogram->count : (double)NAN;
}

double plaza_histogram_quantile(const plaza_histogram *histogram, double fraction) {
    if (histogram->count == 0) return (double)NAN;
    uint64_t wanted = (uint64_t)ceil(fraction * (double)histogram->count), seen = 0;
    for (size_t bin = 0; bin + 1 < PLAZA_COUNT(histogram->bins); bin++) {
        seen += histogram->bins[bin];
        if (seen < wanted) continue;
        double mantissa = 0.5 + 0.5 * (double)(bin % PLAZA_HISTOGRAM_STEPS + 1) / PLAZA_HISTOGRAM_STEPS;
        return fmin(ldexp(mantissa, (int)(bin / PLAZA_HISTOGRAM_STEPS) + LOWEST_EXPONENT), histogram->max);
    }
    return histogram->max;
}
