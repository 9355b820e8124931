/* The distinct surfaces that a shape touches or nearly touches. */
#ifndef PLAZA_CONTACTS_H
#define PLAZA_CONTACTS_H

#include "sim/collision/search.h"

enum { PLAZA_MAX_CONTACTS = 8 };

/* Nearest first. A hit's distance is the gap, which is negative for an overlap. */
typedef struct plaza_contacts {
    uint32_t count;
    plaza_hit list[PLAZA_MAX_CONTACTS];
} plaza_contacts;

/* A contact is left out if its point does not stand in front of a nearer one's surface. That removes the seams between
 * abutting boxes and triangles, whose normals belong to no real surface. */
void plaza_find_contacts(const plaza_scope *scope, const plaza_convex *shape, float within, plaza_contacts *contacts);

#endif
