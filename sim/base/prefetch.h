/* A server sleeps between ticks and wakes to cold caches, and each client's state is touched only a few times a second.
 * So a tick's cost is mostly cache misses, and asking for memory early lets a dozen misses overlap. */
#ifndef PLAZA_BASE_PREFETCH_H
#define PLAZA_BASE_PREFETCH_H

#include <stddef.h>

enum { PLAZA_CACHE_LINE = 64 };

static inline void plaza_prefetch_line(const void *address) {
#ifdef __GNUC__
    __builtin_prefetch(address);
    __asm__ volatile(""); /* Without this, GCC may judge a loop of prefetches to have no effect, and remove it. */
#else
    (void)address;
#endif
}

static inline void plaza_prefetch(const void *start, size_t size) {
    for (size_t offset = 0; offset < size; offset += PLAZA_CACHE_LINE) {
        plaza_prefetch_line((const char *)start + offset);
    }
    if (size) plaza_prefetch_line((const char *)start + size - 1);
}

#endif
