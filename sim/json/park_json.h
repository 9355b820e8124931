#ifndef PLAZA_PARK_JSON_H
#define PLAZA_PARK_JSON_H

#include <stddef.h>

#include "sim/park/park.h"

/* Reads the format of docs/park-format.md from UTF-8 text. An error names a line or a path, but no file. */
plaza_status plaza_park_from_json(const plaza_allocator *allocator, const char *text, size_t size, plaza_park **out,
                                  plaza_error *error);

#endif
