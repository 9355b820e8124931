/* The kernels in plain C, one chain at a time. */
#include "sim/secondary/kernels.h"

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

#include "sim/secondary/kernels/all.h"

const plaza_kernels plaza_kernels_scalar = KERNELS("scalar");
