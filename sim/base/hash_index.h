/* Finds the indices in a caller's array whose keys have a given hash. The caller keeps the keys, and compares them. */
#ifndef PLAZA_HASH_INDEX_H
#define PLAZA_HASH_INDEX_H

#include <stdbool.h>
#include <string.h>

#include <plaza/base.h>

#include "sim/base/bit_ops.h"

/* Zeroed, it is empty. */
typedef struct plaza_hash_index {
    struct plaza_hash_entry *entries;
    uint32_t count, capacity;
} plaza_hash_index;

/* Any number of values may have one hash. Returns false when out of memory. */
bool plaza_hash_index_add(plaza_hash_index *index, const plaza_allocator *allocator, uint64_t hash, uint32_t value);

/* Gives the values with this hash one by one, the newest first. `*cursor` starts at 0. */
bool plaza_hash_index_next(const plaza_hash_index *index, uint64_t hash, uint32_t *cursor, uint32_t *value);

/* Leaves the index empty. */
void plaza_hash_index_release(plaza_hash_index *index, const plaza_allocator *allocator);

static inline uint64_t plaza_hash_text(const char *text) {
    return plaza_hash(text, strlen(text));
}

#endif
