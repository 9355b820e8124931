#ifndef PLAZA_STATUS_H
#define PLAZA_STATUS_H

#include <plaza/base.h>
#include <stddef.h>

#if defined(__MINGW32__) && !defined(__clang__) /* In MinGW "printf" means Microsoft's old one, which has no %zu. */
#define PLAZA_PRINTF(format_index) __attribute__((format(gnu_printf, format_index, (format_index) + 1)))
#define PLAZA_VPRINTF(format_index) __attribute__((format(gnu_printf, format_index, 0)))
#elif defined(__GNUC__)
#define PLAZA_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define PLAZA_VPRINTF(format_index) __attribute__((format(printf, format_index, 0)))
#else
#define PLAZA_PRINTF(format_index)
#define PLAZA_VPRINTF(format_index)
#endif

PLAZA_PRINTF(3) void plaza_error_set(plaza_error *error, plaza_status status, const char *format, ...);

/* Fills `error`, which may be NULL, and yields `status`. A macro, so that analysers see that the call failed. */
#define PLAZA_FAIL(error, status, ...) (plaza_error_set(error, status, __VA_ARGS__), (status))

#define PLAZA_OUT_OF_MEMORY(error) PLAZA_FAIL(error, PLAZA_ERR_MEMORY, "out of memory")

typedef struct plaza_allowed {
    const char *name;
    float value, low, high;
} plaza_allowed;

/* Fails with `status` at the first value that is out of its range or is NaN. */
plaza_status plaza_check_ranges(const plaza_allowed *ranges, size_t count, plaza_status status, plaza_error *error);

/* Puts "place: " before the message. */
void plaza_error_prefix(plaza_error *error, const char *place);

#endif
