/* The parks that a server can open rooms of. */
#ifndef PLAZA_FLEET_CATALOG_H
#define PLAZA_FLEET_CATALOG_H

#include <jansson.h>

#include "server/world/level.h"

enum { PLAZA_MAX_PARKS = 64 };

typedef struct plaza_catalog_entry {
    plaza_level level;
    char *path, *rules; /* Each may be "". */
} plaza_catalog_entry;

typedef struct plaza_catalog {
    uint32_t count;
    plaza_catalog_entry list[PLAZA_MAX_PARKS];
} plaza_catalog;

/* Loads the park of --park with --rules, which guests get, and then those of --parks in the order of their names.
 * Whatever this returns, plaza_catalog_release must follow. */
plaza_status plaza_catalog_load(plaza_catalog *catalog, const char *park, const char *rules, const char *folder,
                                plaza_error *error);
void plaza_catalog_release(plaza_catalog *catalog);

/* NULL if there is none. */
plaza_catalog_entry *plaza_catalog_find(plaza_catalog *catalog, const char *name);

/* Reads a park's rules, as plaza_script_create makes them. */
plaza_status plaza_read_script(const char *path, json_t **script, plaza_error *error);

#endif
