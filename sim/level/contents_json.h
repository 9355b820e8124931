/* The lists of solids, zones and models that a JSON park, a venue and a platform each have. */
#ifndef PLAZA_CONTENTS_JSON_H
#define PLAZA_CONTENTS_JSON_H

#include "sim/level/carries.h"
#include "sim/level/level.h"

/* A reader that is zeroed, apart from its first two members, has read no model yet. */
typedef struct plaza_contents_reader {
    plaza_park *park;
    const plaza_files *files;
    struct plaza_known_model {
        const char *path;
        plaza_model model;
    } * models;
    uint32_t model_count, model_capacity;
    plaza_hash_index model_paths;
    plaza_fixture_names fixture_names;
} plaza_contents_reader;

/* `frame` gives the owner's transform, venue and platform, and the name for a zone that has none of its own. */
void plaza_read_contents(plaza_contents_reader *reader, const plaza_json *owner, const plaza_fixture_spec *frame);

void plaza_contents_reader_release(plaza_contents_reader *reader);

/* ---- Values that all parts of a park have */

plaza_vec3 plaza_read_point(const plaza_json *node);
float plaza_read_degrees(const plaza_json *object, const char *key);
void plaza_read_name(const plaza_json *node, const char *fallback, char name[PLAZA_PARK_NAME_MAX + 1]);

#endif
