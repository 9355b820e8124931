/* A small seeded generator (SplitMix64) with the same sequence on every platform. Not for secrets. */
#ifndef PLAZA_RANDOM_H
#define PLAZA_RANDOM_H

#include <stdint.h>

typedef struct plaza_random {
    uint64_t state; /* Any value is a good seed. */
} plaza_random;

static inline uint64_t plaza_random_next(plaza_random *random) {
    uint64_t bits = random->state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

/* From 0 to bound - 1. */
static inline uint32_t plaza_random_below(plaza_random *random, uint32_t bound) {
    return (uint32_t)((plaza_random_next(random) >> 32) * bound >> 32);
}

static inline float plaza_random_range(plaza_random *random, float low, float high) {
    return low + (high - low) * ((float)(plaza_random_next(random) >> 40) * 0x1p-24F);
}

#endif
