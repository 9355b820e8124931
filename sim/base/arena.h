/* Lays many arrays out in one block. Run the layout once on a zeroed arena to measure it, allocate, and run it again.
 */
#ifndef PLAZA_BASE_ARENA_H
#define PLAZA_BASE_ARENA_H

#include <stdbool.h>

#include "sim/base/alloc.h"
#include "sim/base/prefetch.h"

typedef struct plaza_arena {
    void *block; /* Free it with plaza_free. */
    uint64_t used;
} plaza_arena;

/* A zeroed array that starts on a cache line, or NULL while the arena is being measured. */
static inline void *plaza_arena_take(plaza_arena *arena, uint64_t count, size_t size) {
    uint64_t start = arena->used;
    arena->used += (count * size + PLAZA_CACHE_LINE - 1) / PLAZA_CACHE_LINE * PLAZA_CACHE_LINE;
    return arena->block ? (char *)arena->block + (0 - (uintptr_t)arena->block) % PLAZA_CACHE_LINE + start : NULL;
}

/* Returns whether there was the memory. */
static inline bool plaza_arena_allocate(plaza_arena *arena, const plaza_allocator *allocator) {
    uint64_t size = arena->used + PLAZA_CACHE_LINE;
    *arena = (plaza_arena){.block = size == (size_t)size ? plaza_alloc(allocator, 1, (size_t)size) : NULL};
    return arena->block != NULL;
}

#endif
