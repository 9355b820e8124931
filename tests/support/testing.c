#include "tests/support/testing.h"

#include <unistd.h>

#include "sim/json/park_json.h"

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

const char *json(const char *text) {
    static char converted[8192];
    snprintf(converted, sizeof converted, "%s", text);
    for (char *at = converted; (at = strchr(at, '\''));) *at = '"';
    return converted;
}

plaza_park *park_from(const char *text) {
    plaza_park *park = NULL;
    plaza_error error;
    const char *converted = json(text);
    if (plaza_park_from_json(NULL, converted, strlen(converted), &park, &error) != PLAZA_OK) {
        testing_fail(__FILE__, __LINE__, "%s", error.message);
    }
    return park;
}

plaza_park *park_with(const char *keys) {
    char text[8192];
    snprintf(text, sizeof text,
             "{'name': 'Test', 'boundary': {'min': [-200, 0, -200], 'max': [200, 20, 200]}, 'enter_anywhere': true,"
             " 'avatar': {'max_speed': 10, 'jump_height': 1.5}, 'spawns': [{'position': [-150, 0, -150]}], %s}",
             keys);
    return park_from(text);
}

static struct {
    char folder[512];
    size_t count;
    char paths[64][640];
} scratch;

static void remove_scratch(void) {
    for (size_t i = 0; i < scratch.count; i++) remove(scratch.paths[i]);
    rmdir(scratch.folder);
}

const char *scratch_file(const char *name, const void *data, size_t size) {
    if (!*scratch.folder) {
        const char *parent = getenv("TMPDIR");
        snprintf(scratch.folder, sizeof scratch.folder, "%s/plaza-test-XXXXXX", parent ? parent : "/tmp");
        REQUIRE(mkdtemp(scratch.folder));
        atexit(remove_scratch);
    }
    REQUIRE(scratch.count < PLAZA_COUNT(scratch.paths));
    char path[sizeof *scratch.paths];
    snprintf(path, sizeof path, "%s/%s", scratch.folder, name);
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(data, 1, size, file) == size);
    fclose(file);
    return memcpy(scratch.paths[scratch.count++], path, sizeof path);
}

const char *scratch_text(const char *name, const char *text) {
    return scratch_file(name, text, strlen(text));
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
