/* The lists of solids, zones and models that a JSON park, a venue and a platform each have, and the first two's bodies.
 */
#ifndef PLAZA_CONTENTS_JSON_H
#define PLAZA_CONTENTS_JSON_H

#include "sim/level/carries.h"
#include "sim/level/level.h"
#include "sim/level/materials_json.h"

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
    plaza_material_names materials;
} plaza_contents_reader;

/* `frame` gives the owner's transform, venue and platform, and the name for a zone that has none of its own. */
void plaza_read_contents(plaza_contents_reader *reader, const plaza_json *owner, const plaza_fixture_spec *frame);

void plaza_contents_reader_release(plaza_contents_reader *reader);

#endif
