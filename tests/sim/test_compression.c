/* Levels whose geometry is compressed. Each reaches 1 m from the origin. */
#include <meshoptimizer.h>

#include "server/base/file.h"
#include "server/world/park_file.h"
#include "tests/support/testing.h"

#define LEVEL(primitive, accessors, views, buffers)                                                                    \
    "{'asset': {'version': '2.0'}, 'nodes': [{'mesh': 0}], 'meshes': [{'primitives': [" primitive "]}],"               \
    "'accessors': [" accessors "], 'bufferViews': [" views "], 'buffers': [" buffers "]}"
#define POSITIONS(more) "{'componentType': 5126, 'type': 'VEC3', " more "}"
#define INDICES(more) "{'componentType': 5123, 'type': 'SCALAR', " more "}"

static plaza_error error;

/* Returns its triangles, or 0 if it is refused. */
static uint32_t load(const char *text, const void *data, size_t size) {
    plaza_park *park = NULL;
    if (plaza_load_park(scratch_glb("level.glb", text, data, size), &park, &error) != PLAZA_OK) return 0;
    uint32_t triangles = park->triangle_count;
    assert_near(park->fixtures->reach.max.x, 1, 0.001);
    assert_near(park->fixtures->reach.min.z, -1, 0.001);
    plaza_park_destroy(park);
    return triangles;
}

/* ---- meshopt */

#define PACKED(offset, more)                                                                                           \
    "{'buffer': 1, 'byteLength': 1, 'extensions': {'EXT_meshopt_compression': {'buffer': 0, 'byteOffset': " #offset    \
    ", 'byteLength': %zu, " more "}}}"

static uint32_t load_meshopt(const char *index_mode, const char *vertex_keys, uint8_t damage) {
    static const float square[4][3] = {{-1, 0, -1}, {1, 0, -1}, {-1, 0, 1}, {1, 0, 1}};
    static const unsigned indices[] = {0, 1, 2, 2, 1, 3};
    float filtered[4][3];
    uint8_t data[1024] = {0};
    meshopt_encodeFilterExp(filtered, 4, sizeof *square, 15, *square);
    meshopt_encodeIndexVersion(1);
    size_t vertex_size = meshopt_encodeVertexBuffer(data, 512, filtered, 4, sizeof *square);
    size_t index_size = strcmp(index_mode, "TRIANGLES") == 0 ? meshopt_encodeIndexBuffer(data + 512, 512, indices, 6)
                                                             : meshopt_encodeIndexSequence(data + 512, 512, indices, 6);
    data[0] ^= damage;
    char text[2048];
    snprintf(text, sizeof text,
             LEVEL("{'attributes': {'POSITION': 0}, 'indices': 1}",
                   POSITIONS("'bufferView': 0, 'count': 4") "," INDICES("'bufferView': 1, 'count': 6"),
                   PACKED(0, "'mode': 'ATTRIBUTES', 'filter': 'EXPONENTIAL', %s") "," PACKED(
                       512, "'mode': '%s', 'count': 6, 'byteStride': 2"),
                   "{'byteLength': 1024}, {'byteLength': 4000000000, 'uri': 'unshipped.bin', 'extensions': "
                   "{'EXT_meshopt_compression': {'fallback': true}}}"),
             vertex_size, vertex_keys, index_size, index_mode);
    return load(text, data, sizeof data);
}

TEST(meshopt_gives_triangles_in_each_mode_and_names_what_is_wrong) {
    assert_int_equal(load_meshopt("TRIANGLES", "'count': 4, 'byteStride': 12", 0), 2);
    assert_int_equal(load_meshopt("INDICES", "'count': 4, 'byteStride': 12", 0), 2);
    const char *const cases[][2] = {{"'count': 4000000000, 'byteStride': 12", "may come to 400 MB"},
                                    {"'count': 30000000, 'byteStride': 12", "is not 30000000 elements"},
                                    {"'count': 4, 'byteStride': 13", "no mode ATTRIBUTES for 4 elements of 13 bytes"},
                                    {"'count': 4, 'byteStride': 12, 'filter': 'QUATERNION'", "no filter QUATERNION"}};
    for (size_t i = 0; i < PLAZA_COUNT(cases); i++) {
        assert_int_equal(load_meshopt("TRIANGLES", cases[i][0], 0), 0);
        assert_contains(error.message, "bufferViews[0].extensions.EXT_meshopt_compression: ");
        assert_contains(error.message, cases[i][1]);
    }
    assert_int_equal(load_meshopt("TRIANGLES", "'count': 4, 'byteStride': 12", 0x0F), 0);
    assert_contains(error.message, "too new for meshoptimizer");
}

/* ---- Draco */

static uint32_t load_draco(const void *data, size_t size, uint32_t indices) {
    char text[1024];
    snprintf(text, sizeof text,
             LEVEL("{'attributes': {'POSITION': 0}, 'indices': 1, 'extensions': {'KHR_draco_mesh_compression': "
                   "{'bufferView': 0, 'attributes': {'POSITION': 0}}}}",
                   POSITIONS("'count': 8") "," INDICES("'count': %u"), "{'buffer': 0, 'byteLength': %zu}",
                   "{'byteLength': %zu}"),
             indices, size, size);
    return load(text, data, size);
}

TEST(draco_gives_triangles_and_names_what_is_wrong) {
    plaza_text_file cube;
    assert_ok(plaza_read_file(PLAZA_SOURCE_DIR "/tests/fuzz/seeds/cube.drc", 1000, &cube, NULL));
    assert_int_equal(load_draco(cube.text, cube.size, 36), 12);
    assert_int_equal(load_draco(cube.text, cube.size, 33), 0);
    assert_contains(error.message, "KHR_draco_mesh_compression: its data has more triangles than its accessors say");
    assert_int_equal(load_draco(cube.text, cube.size, 4000000000), 0);
    assert_contains(error.message, "at most 4000000 triangles");
    for (size_t size = 1; size < cube.size; size++) assert_int_equal(load_draco(cube.text, size, 36), 0);
    free(cube.text);
}

/* After the header: 2^27 vertices and 2^28 faces, each as a varint, no attribute, and a symbol for each face. */
TEST(draco_gets_no_more_memory_than_the_accessors_call_for) {
    static const char bomb[64] = "DRACO\2\2\1\1\0\0\0"
                                 "\x80\x80\x80\x40"
                                 "\x80\x80\x80\x80\1"
                                 "\0"
                                 "\x80\x80\x80\x80\1";
    assert_int_equal(load_draco(bomb, sizeof bomb, 36), 0);
    assert_contains(error.message, "claims more memory than 12 triangles may take");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(meshopt_gives_triangles_in_each_mode_and_names_what_is_wrong),
        cmocka_unit_test(draco_gives_triangles_and_names_what_is_wrong),
        cmocka_unit_test(draco_gets_no_more_memory_than_the_accessors_call_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
