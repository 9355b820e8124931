#include "tests/support/testing.h"

#include <unistd.h>

#include "server/base/file.h"
#include "server/world/park_file.h"
#include "sim/level/level.h"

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
    if (plaza_park_from_json(NULL, converted, strlen(converted), NULL, &park, &error) != PLAZA_OK) {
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
    pid_t owner;
    size_t count;
    char paths[64][640];
} scratch;

static void remove_scratch(void) {
    if (getpid() == scratch.owner) plaza_remove_folder(scratch.folder);
}

const char *scratch_path(const char *name) {
    if (!*scratch.folder) {
        const char *parent = getenv("TMPDIR");
        snprintf(scratch.folder, sizeof scratch.folder, "%s/plaza-test-XXXXXX", parent ? parent : "/tmp");
        REQUIRE(mkdtemp(scratch.folder));
        scratch.owner = getpid();
        atexit(remove_scratch);
    }
    char path[sizeof *scratch.paths];
    snprintf(path, sizeof path, "%s/%s", scratch.folder, name);
    for (size_t i = 0; i < scratch.count; i++) {
        if (strcmp(scratch.paths[i], path) == 0) return scratch.paths[i];
    }
    REQUIRE(scratch.count < PLAZA_COUNT(scratch.paths));
    return memcpy(scratch.paths[scratch.count++], path, sizeof path);
}

const char *scratch_file(const char *name, const void *data, size_t size) {
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(data, 1, size, file) == size);
    fclose(file);
    return path;
}

const char *scratch_text(const char *name, const char *text) {
    return scratch_file(name, text, strlen(text));
}

const char *scratch_glb(const char *name, const char *text, const void *binary, size_t size) {
    text = json(text);
    uint32_t text_size = (uint32_t)(strlen(text) + 3) / 4 * 4, binary_size = (uint32_t)(size + 3) / 4 * 4;
    const uint32_t head[] = {0x46546C67, 2, 28 + text_size + binary_size, text_size, 0x4E4F534A};
    const uint32_t middle[] = {binary_size, 0x004E4942};
    char *bytes = calloc(head[2] + 1, 1);
    REQUIRE(bytes);
    memcpy(bytes, head, sizeof head);
    snprintf(bytes + sizeof head, text_size + 1, "%-*s", (int)text_size, text);
    memcpy(bytes + sizeof head + text_size, middle, sizeof middle);
    memcpy(bytes + sizeof head + text_size + sizeof middle, binary, size);
    const char *path = scratch_file(name, bytes, head[2]);
    free(bytes);
    return path;
}

const char *scratch_hills(const char *name, uint32_t cells) {
    uint32_t count = 6 * cells * cells;
    plaza_vec3 *corners = calloc(count, sizeof *corners);
    REQUIRE(corners);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t column = i / 6 % cells + (0x2C >> i % 6 & 1), row = i / 6 / cells + (0x32 >> i % 6 & 1);
        corners[i] = vec3((float)column, 2 * sinf((float)column / 5) * sinf((float)row / 7), (float)row);
    }
    char text[512];
    snprintf(text, sizeof text,
             "{'asset': {'version': '2.0'}, 'nodes': [{'mesh': 0}], 'meshes': [{'primitives': [{'attributes': "
             "{'POSITION': 0}}]}],"
             "'accessors': [{'bufferView': 0, 'componentType': 5126, 'type': 'VEC3', 'count': %u}],"
             "'bufferViews': [{'buffer': 0, 'byteLength': %u}], 'buffers': [{'byteLength': %u}]}",
             count, 12 * count, 12 * count);
    const char *path = scratch_glb(name, text, corners, count * sizeof *corners);
    free(corners);
    return path;
}

plaza_park *park_file(const char *path) {
    plaza_park *park = NULL;
    plaza_error error;
    if (plaza_load_park(path, &park, &error) != PLAZA_OK) testing_fail(__FILE__, __LINE__, "%s", error.message);
    return park;
}

uint32_t fixture_named(const plaza_park *park, const char *name) {
    for (uint32_t i = 0; i < park->info.fixture_count; i++) {
        if (strcmp(park->fixtures[i].spec.name, name) == 0) return i;
    }
    testing_fail(__FILE__, __LINE__, "no fixture is named \"%s\"", name);
}

const char *shared_file(const char *name) {
    static char path[4096];
    const char *folder = getenv("PLAZA_SHARED_DIR");
    snprintf(path, sizeof path, "%s/%s", folder ? folder : PLAZA_SOURCE_DIR "/../shared", name);
    return access(path, R_OK) == 0 ? path : NULL;
}
