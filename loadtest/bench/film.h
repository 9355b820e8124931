/* Pictures of a scene as it moves, drawn with the world's own ray casts. */
#ifndef PLAZA_BENCH_FILM_H
#define PLAZA_BENCH_FILM_H

#include "loadtest/bench/scenes.h"
#include "sim/base/status.h"

/* Writes a picture to FOLDER/NAME-STEP.ppm. */
plaza_status plaza_film_scene(const plaza_own_scene *own, const char *folder, const char *name, uint32_t step,
                              plaza_error *error);

#endif
