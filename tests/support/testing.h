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

/* 400 x 400 m about the origin, 10 m/s, entered anywhere, with these further keys, such as "'solids': [...]". */
plaza_park *park_with(const char *keys);
plaza_park *park_from(const char *text);

/* In a folder that is removed when the program ends. The path is valid until then. The others write the file. */
const char *scratch_path(const char *name);
const char *scratch_file(const char *name, const void *data, size_t size);
const char *scratch_text(const char *name, const char *text);

/* A GLB of this JSON, written as for json(), and this binary chunk. */
const char *scratch_glb(const char *name, const char *text, const void *binary, size_t size);

/* A GLB of rolling hills, `cells` metres square from the origin, in two triangles a square metre. */
const char *scratch_hills(const char *name, uint32_t cells);

plaza_park *park_file(const char *path);

/* The index of the first fixture with this name. Fails the test if there is none. */
uint32_t fixture_named(const plaza_park *park, const char *name);

/* A file of the shared data, or NULL if that is not there. The path is valid until the next call. */
const char *shared_file(const char *name);

#endif
