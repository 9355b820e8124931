/* Judges an observer's far crowd against where everyone truly is. */
#ifndef PLAZA_LOAD_CROWD_SCORE_H
#define PLAZA_LOAD_CROWD_SCORE_H

#include "loadtest/load/score.h"

/* Adds the frame to the score's crowd_error. Returns false when out of memory. */
bool plaza_score_crowd(plaza_score *score, const plaza_population *population, const plaza_drawing *drawing);

#endif
