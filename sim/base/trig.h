/* Sines and angles that are the same to the bit on every platform, which libm's are not. */
#ifndef PLAZA_BASE_TRIG_H
#define PLAZA_BASE_TRIG_H

typedef struct plaza_sine_cosine {
    float sine, cosine;
} plaza_sine_cosine;

plaza_sine_cosine plaza_sincos(float angle);

/* From -pi to pi. It is 0 at the origin. */
float plaza_atan2(float y, float x);

#endif
