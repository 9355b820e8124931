#include "tests/support/checks.h"

void testing_fail(const char *file, int line, const char *format, ...) {
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    print_error("%s\n", text);
    _fail(file, line);
    abort();
}

void testing_status(plaza_status status, plaza_status expected, const char *file, int line) {
    if (status != expected) {
        testing_fail(file, line, "%s, not %s", plaza_status_name(status), plaza_status_name(expected));
    }
}

void testing_between(double value, double low, double high, const char *what, const char *file, int line) {
    if (!(value >= low && value <= high)) {
        testing_fail(file, line, "%s is %.9g, not from %.9g to %.9g", what, value, low, high);
    }
}

void testing_contains(const char *text, const char *part, const char *file, int line) {
    if (!text || !strstr(text, part)) testing_fail(file, line, "\"%s\" is not in \"%s\"", part, text ? text : "(null)");
}

static void *counted_allocate(void *context, uint64_t size) {
    counting_allocator *counter = context;
    if (++counter->calls == counter->fail_at) return NULL;
    counter->live++;
    counter->bytes += size;
    return malloc(size);
}

static void counted_release(void *context, void *block) {
    ((counting_allocator *)context)->live--;
    free(block);
}

void counting_allocator_init(counting_allocator *counter, int64_t fail_at) {
    *counter = (counting_allocator){{counted_allocate, counted_release, counter}, .fail_at = fail_at};
}

plaza_vec3 random_point(plaza_random *random, float reach) {
    float x = plaza_random_range(random, -reach, reach), y = plaza_random_range(random, -reach, reach);
    return vec3(x, y, plaza_random_range(random, -reach, reach));
}
