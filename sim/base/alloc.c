#ifdef __linux__
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for madvise */
#include <sys/mman.h>
#endif

#include "sim/base/alloc.h"

#include <stdlib.h>
#include <string.h>

#include "sim/base/status.h"

/* A crowd's tables are read at random, and with small pages nearly every read also misses the TLB. The start of a table
 * keeps small pages, so that a table which is hardly used stays cheap. */
static void *prefer_huge_pages(char *block, size_t size) {
#ifdef MADV_HUGEPAGE
    const size_t huge = (size_t)2 << 20, skipped = huge / 4 + (0 - ((uintptr_t)block + huge / 4)) % huge;
    if (block && size >= skipped + huge) madvise(block + skipped, (size - skipped) / huge * huge, MADV_HUGEPAGE);
#else
    (void)size;
#endif
    return block;
}

void *plaza_alloc(const plaza_allocator *allocator, size_t count, size_t size) {
    if (count == 0 || size == 0) count = size = 1;
    if (count > SIZE_MAX / size) return NULL;
    /* calloc leaves large tables untouched, so capacity that is never used costs no resident memory. */
    if (!allocator || !allocator->allocate) return prefer_huge_pages(calloc(count, size), count * size);
    void *block = allocator->allocate(allocator->context, count * size);
    return block ? memset(block, 0, count * size) : NULL;
}

void plaza_free(const plaza_allocator *allocator, void *block) {
    if (!block) return;
    if (allocator && allocator->release) {
        allocator->release(allocator->context, block);
    } else {
        free(block);
    }
}

void *plaza_reserve(const plaza_allocator *allocator, void *array, uint32_t *capacity, size_t count, size_t size) {
    if (array && count <= *capacity) return array;
    size_t larger = count + count / 2 + 4;
    void *grown = larger <= UINT32_MAX ? plaza_alloc(allocator, larger, size) : NULL;
    if (!grown) return NULL;
    if (array) memcpy(grown, array, *capacity * size);
    plaza_free(allocator, array);
    *capacity = (uint32_t)larger;
    return grown;
}

void plaza_copy_struct(void *to, size_t to_size, const void *from, size_t from_size) {
    size_t common = to_size < from_size ? to_size : from_size;
    memcpy(to, from, common);
    memset((char *)to + common, 0, to_size - common);
}

void plaza_config_give(void *config, uint32_t size, const void *defaults, size_t defaults_size) {
    plaza_copy_struct(config, size, defaults, defaults_size);
    if (size >= sizeof size) memcpy(config, &size, sizeof size);
}

plaza_status plaza_config_take(void *config, uint32_t size, const void *given, const char *maker, plaza_error *error) {
    if (!given) return PLAZA_OK;
    uint32_t given_size;
    memcpy(&given_size, given, sizeof given_size);
    if (given_size < sizeof given_size || given_size > size) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG,
                          "config.size is %u, where this library knows up to %u; start from %s", given_size, size,
                          maker);
    }
    memcpy(config, given, given_size);
    return PLAZA_OK;
}
