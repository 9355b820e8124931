/* A park as it goes to clients. */
#ifndef PLAZA_WORLD_PARK_MESSAGE_H
#define PLAZA_WORLD_PARK_MESSAGE_H

#include "protocol/park/changes.h"

/* Free the bytes with plaza_free. They are NULL when out of memory. */
plaza_content plaza_encode_park(const plaza_allocator *allocator, const plaza_park *park);

/* Fills park->content, unless the content has the park's present revision already. Millions of triangles take a tenth
 * of a second, so a server does this before it listens. */
plaza_status plaza_prepare_content(plaza_park *park, plaza_error *error);

#endif
