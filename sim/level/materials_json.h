/* A JSON park's list of materials, and the names by which its solids and bodies refer to them. */
#ifndef PLAZA_LEVEL_MATERIALS_JSON_H
#define PLAZA_LEVEL_MATERIALS_JSON_H

#include "sim/json/reader.h"
#include "sim/park/park.h"

/* Zeroed, it is empty. */
typedef struct plaza_material_names {
    const char **names; /* In the park's order. They belong to the document. */
    uint32_t count;
    plaza_hash_index index;
} plaza_material_names;

/* The park has no materials yet. */
void plaza_read_materials(plaza_material_names *names, plaza_park *park, const plaza_json *root);

/* The number of the material that this member names, or 0 if it is absent or wrong. */
uint32_t plaza_read_material_name(const plaza_material_names *names, const plaza_json *object, const char *key);

void plaza_material_names_release(plaza_material_names *names);

#endif
