/* What must hold for an avatar that is given one steady input, wherever it is. */
#ifndef PLAZA_TEST_WALKS_H
#define PLAZA_TEST_WALKS_H

#include "sim/base/random.h"
#include "sim/park/park.h"

typedef struct steady_walk {
    plaza_vec3 start, velocity;
    int rate;       /* Frames a second. */
    bool is_traced; /* Each frame is printed. */
} steady_walk;

/* A walk toward `goal`, at a random speed and frame rate. */
steady_walk random_walk(plaza_random *random, plaza_vec3 start, plaza_vec3 goal);

/* NULL if the avatar comes to rest or keeps moving, stands and can jump wherever it rests, and is never refused by the
 * validator. Otherwise what is wrong. */
const char *try_walk(const plaza_park *park, steady_walk walk);

#endif
