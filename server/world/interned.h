/* Outfit strings, stored once for a room and sent as small numbers. An id is never used for another string. */
#ifndef PLAZA_WORLD_INTERNED_H
#define PLAZA_WORLD_INTERNED_H

#include <plaza/base.h>

typedef struct plaza_strings plaza_strings;

/* Returns NULL when out of memory. */
plaza_strings *plaza_strings_create(const plaza_allocator *allocator, uint32_t capacity);
void plaza_strings_destroy(plaza_strings *strings);

/* Takes a reference to text of at most PLAZA_MAX_STRING bytes. The caller holds no more references than the table's
 * capacity. The empty string is always 0. */
uint64_t plaza_strings_intern(plaza_strings *strings, const char *text);
void plaza_strings_release(plaza_strings *strings, uint64_t id);

/* NULL if no such string is held. */
const char *plaza_strings_text(const plaza_strings *strings, uint64_t id);

#endif
