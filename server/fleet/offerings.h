/* The parks that a server can open rooms of. */
#ifndef PLAZA_OFFERINGS_H
#define PLAZA_OFFERINGS_H

#include "server/shell/settings.h"

enum { PLAZA_MAX_PARKS = 64 };

typedef struct plaza_offering {
    plaza_park *park;
    char *path, *rules; /* Each may be "". */
} plaza_offering;

typedef struct plaza_offerings {
    uint32_t count;
    plaza_offering list[PLAZA_MAX_PARKS];
} plaza_offerings;

/* That of --park, which guests get, and then those of --parks in the order of their names. Whatever this returns,
 * plaza_offerings_release must follow. */
plaza_status plaza_offerings_load(plaza_offerings *offerings, const plaza_settings *settings, plaza_error *error);
void plaza_offerings_release(plaza_offerings *offerings);

/* NULL if there is none. */
const plaza_offering *plaza_offerings_find(const plaza_offerings *offerings, const char *name);

#endif
