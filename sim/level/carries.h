/* Puts on a platform the fixtures that its "carries" names. */
#ifndef PLAZA_CARRIES_H
#define PLAZA_CARRIES_H

#include "sim/json/reader.h"
#include "sim/park/park.h"

/* Finds a fixture by its name, and by each prefix of the name that ends before a slash. A zeroed index is empty. */
typedef struct plaza_fixture_names {
    plaza_hash_index index;
    uint32_t fixture_count;
} plaza_fixture_names;

/* For the park's newest platform. A name is a fixture's, or that of the model instance which the fixture came from. */
void plaza_read_carries(plaza_fixture_names *names, plaza_park *park, const plaza_json *list);

void plaza_fixture_names_release(plaza_fixture_names *names);

#endif
