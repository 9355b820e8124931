/* Judges the bodies that observers draw against the server's trace of them. docs/load-testing.md defines each measure.
 */
#ifndef PLAZA_LOAD_BODY_SCORE_H
#define PLAZA_LOAD_BODY_SCORE_H

#include <stdio.h>

#include "loadtest/load/score.h"
#include "sim/play/terms.h"

enum { PLAZA_OPEN_KICKS = 256 };

/* The last seconds of the trace. Zeroed, it has none and scores nothing. */
typedef struct plaza_body_truth {
    FILE *file;
    struct plaza_true_body *bodies[PLAZA_BODY_SLOTS];
    int64_t step;
    uint64_t kick_count;
    struct plaza_true_kick {
        plaza_id body, kicker;
        int64_t step, made_us; /* The first step in which the body moves, and when the kicker reached it. */
    } kicks[PLAZA_OPEN_KICKS];
} plaza_body_truth;

/* What one observer remembers. */
typedef struct plaza_body_scorer {
    int64_t met_us; /* When its kart last met something that moves. */
    struct plaza_seen_kick {
        uint64_t number; /* From 1. */
        bool is_settled;
        int64_t reached_us, left_us; /* When it drew the kicker and the body there, or 0. */
    } kicks[PLAZA_OPEN_KICKS];
} plaza_body_scorer;

plaza_status plaza_body_truth_open(plaza_body_truth *truth, const char *path, plaza_error *error);
void plaza_body_truth_close(plaza_body_truth *truth);

/* Reads what the server has written since, and counts the bodies that were awake. */
plaza_status plaza_body_truth_follow(plaza_body_truth *truth, plaza_score *score, plaza_error *error);

void plaza_score_bodies(plaza_score *score, plaza_body_scorer *scorer, const plaza_body_truth *truth,
                        const plaza_drawing *drawing);

#endif
