/* How true hair and cloth are, with the default settings and at 60 frames a second. It is all measured from what a host
 * reads back, and the same on every run. docs/benchmarks.md has the methods. */
#ifndef PLAZA_TRIALS_H
#define PLAZA_TRIALS_H

#include "loadtest/cloth/mocap.h"

/* The sag of the cantilever's tip at rest, in metres. */
plaza_status plaza_trial_sag(uint32_t substep_hz, float *sag, plaza_error *error);

typedef struct plaza_tangle_result {
    uint32_t crossed_at_start; /* Segments and links that pass through another layer. */
    float seconds;             /* Until the last crossing, within ten seconds. */
} plaza_tangle_result;

plaza_status plaza_trial_tangle(plaza_tangle_result *result, plaza_error *error);

typedef struct plaza_wear_result {
    double rod_stretch, sheet_stretch; /* The most that a segment or an edge was too long, as a share of its length. */
    double penetration_p99, penetration_max; /* In metres. */
    double touching_p99;                     /* The penetration among only the points that touch a collider. */
} plaza_wear_result;

/* Takes the example outfit through a recorded motion. */
plaza_status plaza_trial_wear(const plaza_mocap *mocap, plaza_wear_result *result, plaza_error *error);

#endif
