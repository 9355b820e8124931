/* Taylor series in doubles. They use only operations that IEEE 754 rounds one way. */
#include "sim/base/trig.h"

#include <math.h>

#define HALF_PI 1.57079632679489661923

/* 1 - x^2 / (n (n + 1)) + ..., which from n = 1 is the cosine, and from n = 2 the sine over x. */
static double alternating_series(double squared, int first) {
    static const double reciprocals[] = {1.0 / 2,  1.0 / 6,  1.0 / 12, 1.0 / 20,  1.0 / 30,  1.0 / 42,
                                         1.0 / 56, 1.0 / 72, 1.0 / 90, 1.0 / 110, 1.0 / 132, 1.0 / 156};
    double sum = 1;
    for (int n = first + 10; n >= first; n -= 2) sum = 1 - squared * reciprocals[n - 1] * sum;
    return sum;
}

plaza_sine_cosine plaza_sincos(float angle) {
    if (!isfinite(angle)) return (plaza_sine_cosine){NAN, NAN};
    double turned = fabsf(angle) < 1e6F ? angle : fmod(angle, 4 * HALF_PI);
    double quarters = floor(turned / HALF_PI + 0.5), rest = turned - quarters * HALF_PI;
    float sine = (float)(rest * alternating_series(rest * rest, 2)), cosine = (float)alternating_series(rest * rest, 1);
    switch ((unsigned)(int)quarters % 4) {
    case 0: return (plaza_sine_cosine){sine, cosine};
    case 1: return (plaza_sine_cosine){cosine, -sine};
    case 2: return (plaza_sine_cosine){-sine, -cosine};
    default: return (plaza_sine_cosine){-cosine, sine};
    }
}

float plaza_atan2(float y, float x) {
    double up = fabsf(y), along = fabsf(x);
    if (up == 0 && along == 0) return 0;
    double tangent = up > along ? along / up : up / along, sum = 0;
    /* The series converges quickly for a quarter of the angle. */
    for (int i = 0; i < 2; i++) tangent /= 1 + sqrt(1 + tangent * tangent);
    for (int n = 15; n > 0; n -= 2) sum = 1.0 / n - tangent * tangent * sum;
    double angle = up > along ? HALF_PI - 4 * tangent * sum : 4 * tangent * sum;
    if (x < 0) angle = 2 * HALF_PI - angle;
    return (float)(y < 0 ? -angle : angle);
}
