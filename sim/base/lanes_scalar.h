/* One lane for wide.h, in plain C. */
#ifndef PLAZA_BASE_LANES_SCALAR_H
#define PLAZA_BASE_LANES_SCALAR_H

#include "sim/base/vec.h"

enum { WIDTH = 1 };

typedef float lanes;

#define lanes_read(from) (*(from))
#define lanes_write(to, value) (*(to) = (value))
#define splat(value) (value)
#define lanes_sqrt sqrtf

static inline lanes lanes_min(lanes a, lanes b) {
    return PLAZA_MIN(a, b);
}

static inline lanes lanes_max(lanes a, lanes b) {
    return PLAZA_MAX(a, b);
}

static inline uint32_t lanes_at_most(lanes a, lanes b) {
    return a <= b;
}

static inline lanes lanes_choose(uint32_t bits, lanes set, lanes clear) {
    return bits & 1 ? set : clear;
}

static inline lanes lanes_if_less(lanes a, lanes b, lanes then, lanes otherwise) {
    return a < b ? then : otherwise;
}

static inline void lanes_gather(float *const from[WIDTH], uint32_t offset, lanes out[4]) {
    for (uint32_t i = 0; i < 4; i++) out[i] = from[0][offset + i];
}

static inline void lanes_scatter(float *const to[WIDTH], uint32_t offset, const lanes in[4]) {
    for (uint32_t i = 0; i < 4; i++) to[0][offset + i] = in[i];
}

#endif
