/* Parks and files for tests. */
#ifndef PLAZA_TESTING_H
#define PLAZA_TESTING_H

#include "sim/park/clearance.h"
#include "tests/support/checks.h"

#define FESTIVAL (PLAZA_SOURCE_DIR "/server/parks/festival.json")
#define FESTIVAL_RULES (PLAZA_SOURCE_DIR "/server/parks/festival.lua")
#define PLAYGROUND (PLAZA_SOURCE_DIR "/server/parks/playground.json")

/* Single quotes stand for double ones, so that JSON stays readable in C. The result is valid until the next call. */
const char *json(const char *text);

/* A park of 400 x 400 m about the origin, with a speed of 10 m/s, that can be entered anywhere. `keys` adds to its
 * JSON, as in "'solids': [...]". */
plaza_park *park_with(const char *keys);
plaza_park *park_from(const char *text);

/* These return a path in a temporary folder. The folder and the path last until the program ends. All but scratch_path
 * also write the file. */
const char *scratch_path(const char *name);
const char *scratch_file(const char *name, const void *data, size_t size);
const char *scratch_text(const char *name, const char *text);

/* Writes a GLB from JSON with single quotes, as json() expects, and a binary chunk. */
const char *scratch_glb(const char *name, const char *text, const void *binary, size_t size);

/* A GLB of rolling hills, `cells` metres square from the origin, in two triangles a square metre. */
const char *scratch_hills(const char *name, uint32_t cells);

plaza_park *park_file(const char *path);

/* The index of the first fixture with this name. Fails the test if there is none. */
uint32_t fixture_named(const plaza_park *park, const char *name);

/* The path of a file of the shared data, or NULL if it is missing. The path is valid until the next call. */
const char *shared_file(const char *name);

#endif
