/* cmocka, and the assertions that all tests share. Only cmocka is needed, so the tests of `sim` can be
 * cross-compiled. */
#ifndef PLAZA_CHECKS_H
#define PLAZA_CHECKS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "sim/base/alloc.h"
#include "sim/base/random.h"
#include "sim/base/status.h"
#include "sim/base/transform.h"

/* An assertion that static analysers know to be fatal. They assume that cmocka's own assertions return. */
#define REQUIRE(condition) ((condition) ? (void)0 : testing_fail(__FILE__, __LINE__, "%s is false", #condition))
#define assert_ok(status) testing_status(status, PLAZA_OK, __FILE__, __LINE__)
#define assert_status(status, expected) testing_status(status, expected, __FILE__, __LINE__)
#define assert_between(value, low, high)                                                                               \
    testing_between((double)(value), (double)(low), (double)(high), #value, __FILE__, __LINE__)
#define assert_near(value, expected, tolerance)                                                                        \
    assert_between(value, (expected) - (tolerance), (expected) + (tolerance))
#define assert_at(position, expected, tolerance) assert_between(vec3_distance(position, expected), 0, tolerance)
#define assert_contains(text, part) testing_contains(text, part, __FILE__, __LINE__)

/* Declares a test. Most have no use for cmocka's state. */
#define TEST(name) static void name(__attribute__((unused)) void **state)

PLAZA_PRINTF(3) _Noreturn void testing_fail(const char *file, int line, const char *format, ...);
void testing_status(plaza_status status, plaza_status expected, const char *file, int line);
void testing_between(double value, double low, double high, const char *what, const char *file, int line);
void testing_contains(const char *text, const char *part, const char *file, int line);

/* Counts blocks, and fails the allocation with a given number. */
typedef struct counting_allocator {
    plaza_allocator allocator;
    int64_t calls, live, fail_at;
    uint64_t bytes; /* The total ever requested. */
} counting_allocator;

/* `fail_at` counts from 1; 0 never fails. */
void counting_allocator_init(counting_allocator *counter, int64_t fail_at);

plaza_vec3 random_point(plaza_random *random, float reach);

#endif
