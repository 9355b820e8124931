#ifndef PLAZA_ALLOC_H
#define PLAZA_ALLOC_H

#include <stddef.h>

#include <plaza/base.h>

#define PLAZA_COUNT(array) (sizeof(array) / sizeof *(array))

/* A copy of the allocator to keep in an object. NULL gives the zeroed allocator, which stands for malloc and free. */
static inline plaza_allocator plaza_allocator_copy(const plaza_allocator *allocator) {
    return allocator ? *allocator : (plaza_allocator){0};
}

/* A zeroed array, or NULL on failure. A count of 0 succeeds. */
void *plaza_alloc(const plaza_allocator *allocator, size_t count, size_t size);

/* Accepts NULL. The allocator may lie inside the block. */
void plaza_free(const plaza_allocator *allocator, void *block);

/* Makes room for `count` elements in an array that has room for *capacity. Returns the array, which may have moved, or
 * NULL on failure, which leaves it as it was. New elements are zeroed. */
void *plaza_reserve(const plaza_allocator *allocator, void *array, uint32_t *capacity, size_t count, size_t size);

/* Copies between two versions of a struct that only grows at its end: what `from` lacks is zeroed in `to`. */
void plaza_copy_struct(void *to, size_t to_size, const void *from, size_t from_size);

/* Gives a caller the defaults of a config that begins with its size, as far as the caller knows the struct. */
void plaza_config_give(void *config, uint32_t size, const void *defaults, size_t defaults_size);

/* Lays a caller's config over the defaults that `config` holds. `given` begins with its size, and may be NULL or of an
 * older version. `maker` names the function that gives the defaults. */
plaza_status plaza_config_take(void *config, uint32_t size, const void *given, const char *maker, plaza_error *error);

#endif
