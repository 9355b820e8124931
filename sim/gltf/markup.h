/* The naming convention: a suffix on a node's name says what the node is for. docs/park-format.md lists them. */
#ifndef PLAZA_GLTF_MARKUP_H
#define PLAZA_GLTF_MARKUP_H

#include <plaza/park.h>

typedef enum plaza_role {
    PLAZA_UNMARKED,
    PLAZA_ROLE_DECORATION,
    PLAZA_ROLE_SPAWN,
    PLAZA_ROLE_TRIGGER,
    PLAZA_ROLE_MESH, /* From here on they are solid. */
    PLAZA_ROLE_HULL,
    PLAZA_ROLE_BOX,
} plaza_role;

/* `id` gets the name without the suffix, made plain and cut to fit. */
plaza_role plaza_read_markup(const char *name, char id[PLAZA_PARK_NAME_MAX + 1]);

#endif
