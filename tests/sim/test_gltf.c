#include <sys/stat.h>
#include <unistd.h>

#include <plaza/query.h>

#include "server/base/file.h"
#include "server/world/park_file.h"
#include "sim/gltf/geometry.h"
#include "tests/support/testing.h"

/* Every test file has this one buffer. */
static const struct {
    float square[4][3];    /* At 0: a strip of 2 x 2 m about the origin. */
    uint8_t indices[8];    /* At 48: the same as two triangles, and one index too far. */
    int16_t strided[4][4]; /* At 56: the same square as normalised shorts. */
    uint16_t places[2];    /* At 88: the corners that a sparse accessor replaces, */
    float raised[2][3];    /* at 92: and with what. */
} data = {{{-1, 0, -1}, {1, 0, -1}, {-1, 0, 1}, {1, 0, 1}},
          {0, 1, 2, 2, 1, 3, 4},
          {{-32767, 0, -32767, 9}, {32767, 0, -32767, 9}, {-32767, 0, 32767, 9}, {32767, 0, 32767, 9}},
          {1, 3},
          {{1, 2, -1}, {1, 2, 1}}};

#define ASSET "'asset': {'version': '2.0'}"
#define VIEWS                                                                                                          \
    "'bufferViews': [{'buffer': 0, 'byteLength': 116}, {'buffer': 0, 'byteOffset': 56, 'byteLength': 32, "             \
    "'byteStride': 8}]"
#define SQUARE "{'bufferView': 0, 'componentType': 5126, 'type': 'VEC3', 'count': 4}"
#define STRIP "{'attributes': {'POSITION': 0}, 'mode': 5}"
#define INDICES(count)                                                                                                 \
    "{'bufferView': 0, 'byteOffset': 48, 'componentType': 5121, 'type': 'SCALAR', 'count': " #count "}"
#define SPARSE(count)                                                                                                  \
    "{'bufferView': 0, 'componentType': 5126, 'type': 'VEC3', 'count': " #count ", 'sparse': {'count': 2, 'indices': " \
    "{'bufferView': 0, 'byteOffset': 88, 'componentType': 5123}, 'values': {'bufferView': 0, 'byteOffset': 92}}}"
#define MODEL(nodes, primitive, accessors, more)                                                                       \
    "{" ASSET ", " VIEWS ", 'nodes': [" nodes "], 'meshes': [{'primitives': [" primitive                               \
    "]}], 'accessors': [" accessors "]" more "}"
#define EMBEDDED ", 'buffers': [{'byteLength': 116}]"
#define GLB(nodes, primitive, accessors) MODEL(nodes, primitive, accessors, EMBEDDED)
#define SQUARES(nodes) GLB(nodes, STRIP, SQUARE)
#define WITH_BUFFER(uri) MODEL("{'mesh': 0}", STRIP, SQUARE, ", 'buffers': [{'byteLength': 116, 'uri': '" uri "'}]")

static plaza_park *park;

static const char *glb(const char *text) {
    return scratch_glb("model.glb", text, &data, sizeof data);
}

static void load(const char *path) {
    plaza_park_destroy(park);
    park = NULL;
    park = park_file(path);
}

static void assert_refused(const char *path, const char *why) {
    plaza_park *refused = NULL;
    plaza_error error = {0};
    plaza_load_park(path, &refused, &error);
    assert_contains(error.message, why);
    assert_contains(error.message, path);
    assert_null(refused);
}

/* Of the highest solid there, or -99. */
static float height_at(float x, float z) {
    plaza_probe ray = plaza_probe_point(vec3(x, 50, z));
    plaza_hit hit = {.point.y = -99};
    plaza_world_cast(park->world, &ray, vec3(0, -100, 0), NULL, &hit);
    return hit.point.y;
}

/* As "+Floor ?Door": its solids and zones. */
static const char *contents(void) {
    static char text[512];
    size_t length = 0;
    text[0] = '\0';
    plaza_fixture fixture;
    for (uint32_t i = 0; plaza_park_get_fixture(park, i, &fixture, sizeof fixture); i++) {
        length += (size_t)snprintf(text + length, sizeof text - length, "%s%c%s", i ? " " : "", " +?"[fixture.kind],
                                   fixture.name);
    }
    return text;
}

TEST(triangles_strips_fans_and_quantised_strided_or_sparse_positions_give_the_same_ground) {
    const char *const models[] = {
        SQUARES("{'mesh': 0}"),
        GLB("{'mesh': 0}", "{'attributes': {'POSITION': 0}, 'indices': 1}", SQUARE "," INDICES(6)),
        GLB("{'mesh': 0}", "{'attributes': {'POSITION': 0}, 'mode': 6}, {'attributes': {'POSITION': 0}, 'mode': 1}",
            SQUARE),
        MODEL("{'mesh': 0}", STRIP,
              "{'bufferView': 1, 'componentType': 5122, 'normalized': true, 'type': 'VEC3', 'count': 4}",
              EMBEDDED ", 'extensionsRequired': ['KHR_mesh_quantization', 'KHR_texture_basisu']"),
    };
    for (size_t i = 0; i < PLAZA_COUNT(models); i++) {
        load(glb(models[i]));
        assert_near(height_at(0.8F, 0.9F), 0, 1e-6);
        assert_near(height_at(1.1F, 0.9F), -99, 0);
        assert_near(height_at(0.9F, 0), i == 2 ? -99 : 0, 1e-6); /* A fan of these corners has a notch. */
    }
    load(glb(GLB("{'mesh': 0}", STRIP, SPARSE(4))));
    assert_near(height_at(0.5F, 0), 1.5, 1e-6);
}

TEST(nested_mirrored_sheared_and_flattened_nodes_are_where_they_are_drawn) {
    load(glb(MODEL(
        "{'translation': [10, 0, 0], 'scale': [-2, 1, 1], 'children': [1]}, {'mesh': 0, 'translation': [1, 1, 0]},"
        "{'mesh': 0, 'matrix': [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, -10, 0, 0, 1]},"
        "{'mesh': 0, 'scale': [1, 0, 1], 'translation': [0, 5, 10]}, {'mesh': 0, 'scale': [0, 0, 0]},"
        "{'mesh': 0, 'rotation': [0, 0.7071068, 0, 0.7071068], 'translation': [0, 0, -10]}, {'mesh': 0}",
        STRIP, SPARSE(4), EMBEDDED ", 'scene': 1, 'scenes': [{'nodes': [6]}, {'nodes': [0, 2, 3, 4, 5]}]")));
    assert_near(height_at(7, 0), 2.5, 1e-5);
    assert_near(height_at(-8, 0), 1.5, 1e-5);
    assert_near(height_at(0.5F, 10), 5, 1e-3);
    assert_near(height_at(0, -10.5F), 1.5, 1e-5);
    assert_near(height_at(0, 0), -99, 0);
    assert_int_equal(park->triangle_count, 2); /* They are instances. */
}

TEST(suffixes_mark_colliders_triggers_and_spawns_and_names_become_ids) {
    load(glb(
        SQUARES("{'name': 'Floor', 'mesh': 0}, {'name': 'Leaves-nocol', 'children': [2]}, {'name': 'Leaf', 'mesh': 0},"
                "{'name': 'Porch-trigger.001', 'translation': [5, 1, 0]},"
                "{'name': 'Start-spawn', 'translation': [0, 0, 0.5], 'rotation': [0, 1, 0, 0], 'mesh': 0}")));
    assert_string_equal(contents(), "+Floor ?Porch.001");
    assert_at(park->fixtures[1].reach.max, vec3(6, 2, 1), 1e-5);
    assert_at(park->spawns->position, vec3(0, 0, 0.5F), 0);
    assert_near(fabsf(park->spawns->yaw), PLAZA_PI, 1e-5);

    load(glb(GLB(
        "{'name': 'Looks', 'mesh': 0}, {'name': 'House-COL', 'children': [2], 'translation': [10, 0, 0]}, {'mesh': 0},"
        "{'name': 'Crate-boxcol', 'mesh': 0, 'translation': [20, 0, 0]}, {'name': 'Rock-convcolonly', 'mesh': 0, "
        "'translation': [30, 0, 0]},"
        "{'name': 'Hall-trigger', 'children': [6, 7]}, {'mesh': 0}, {'mesh': 0, 'translation': [0, 0, 9]}",
        STRIP, SPARSE(4))));
    assert_string_equal(contents(), "+House +Crate +Rock ?Hall");
    assert_near(height_at(10, 0), 1, 1e-5);
    assert_near(height_at(20, 0), 2, 1e-4);
    assert_int_equal(park->shapes[park->fixtures[2].spec.shape].shape->kind, PLAZA_HULL);
    assert_near(park->fixtures[3].reach.max.z, 10, 1e-5);
}

#define BODY(name, x, body)                                                                                            \
    "{'name': '" name "', 'translation': [" #x ", 0, 0], 'extensions': {'OMI_physics_body': " body "}"
#define PHYSICS(nodes, shapes)                                                                                         \
    MODEL(nodes, STRIP, SPARSE(4), EMBEDDED ", 'extensions': {'OMI_physics_shape': {'shapes': [" shapes "]}}")

TEST(omi_physics_shapes_have_their_sizes_and_defaults) {
    const struct {
        const char *shape;
        float top;
    } cases[] = {{"{'type': 'box'}", 0.5F},
                 {"{'type': 'box', 'box': {'size': [1, 5, 1]}}", 2.5F},
                 {"{'type': 'sphere', 'sphere': {'radius': 3}}", 3},
                 {"{'type': 'capsule'}", 1},
                 {"{'type': 'capsule', 'capsule': {'height': 3, 'radius': 1}}", 1.5F},
                 {"{'type': 'capsule', 'capsule': {'height': 3, 'radiusTop': 1}}", 2.5F},
                 {"{'type': 'cylinder'}", 1},
                 {"{'type': 'cylinder', 'cylinder': {'radiusTop': 0, 'height': 4}}", 2},
                 {"{'type': 'convex', 'convex': {'mesh': 0}}", 1},
                 {"{'type': 'trimesh', 'trimesh': {'mesh': 0}}", 1}};
    for (size_t i = 0; i < PLAZA_COUNT(cases); i++) {
        char text[2048];
        snprintf(text, sizeof text, PHYSICS("{'mesh': 0}, " BODY("It", 9, "{'collider': {'shape': 0}}") "}", "%s"),
                 cases[i].shape);
        load(glb(text));
        assert_string_equal(contents(), "+It");
        assert_near(height_at(9, 0), cases[i].top, 0.03);
    }
    load(glb(PHYSICS(
        BODY("L", 0, "{'trigger': {'nodes': [1, 2]}}") ", 'children': [1, 2, 3]}," BODY(
            "a", 1, "{'trigger': {'shape': 0}}") "}," BODY("b", 2,
                                                           "{'trigger': {'shape': 0}}") "}," BODY("Own", 9,
                                                                                                  "{'trigger': "
                                                                                                  "{'shape': 0}}") "}",
        "{'type': 'box'}")));
    assert_string_equal(contents(), "?Own ?L");
    assert_at(aabb_size(park->fixtures[1].reach), vec3(2, 1, 1), 1e-5);
}

#define WITH(name, x, extension, keys)                                                                                 \
    "{'name': '" name "', 'translation': [" #x ", 0, 0], 'extensions': {'" extension "': " keys "}"
#define KHR(name, x, keys) WITH(name, x, "KHR_physics_rigid_bodies", keys)
#define EXTENDED(nodes, extensions) MODEL(nodes, STRIP, SPARSE(4), EMBEDDED ", 'extensions': {" extensions "}")
#define SHAPES(shapes) "'KHR_implicit_shapes': {'shapes': [" shapes "]}"
#define FIRST_SHAPE "{'geometry': {'shape': 0}}"

TEST(every_dialect_of_physics_gives_its_shape) {
    const struct {
        const char *extension, *keys, *library;
        float top;
    } cases[] = {
        {"KHR_physics_rigid_bodies", "{'collider': " FIRST_SHAPE "}", SHAPES("{'type': 'capsule'}"), 0.5F},
        {"KHR_physics_rigid_bodies", "{'collider': " FIRST_SHAPE "}", SHAPES("{'type': 'cylinder'}"), 0.25F},
        {"KHR_physics_rigid_bodies", "{'collider': " FIRST_SHAPE "}",
         SHAPES("{'type': 'plane', 'plane': {'sizeX': 2}}"), 0},
        {"KHR_physics_rigid_bodies", "{'collider': {'geometry': {'node': 0}}}", "", 1},
        {"KHR_physics_rigid_bodies", "{'collider': {'geometry': {'mesh': 0, 'convexHull': true}}}", "", 1},
        {"KHR_physics_rigid_bodies", "{'collider': {'shape': 0}}",
         "'KHR_collision_shapes': {'shapes': [{'type': 'mesh', 'mesh': {'mesh': 0}}]}", 1},
        {"KHR_rigid_bodies", "{'collider': {'geometry': 0}}", "'KHR_geometry': {'geometries': [{'type': 'sphere'}]}",
         0.5F},
        {"MSFT_rigid_bodies", "{'collider': 0}",
         "'MSFT_collision_primitives': {'colliders': [{'capsule': {'height': 2, 'radius': 1}}]}", 2},
        {"OMI_collider", "{'collider': 0}", "'OMI_collider': {'colliders': [{'type': 'capsule', 'height': 3}]}", 1.5F},
        {"OMI_collider", "{'type': 'box', 'extents': [1, 2, 1]}", "", 2},
        {"OMI_collider", "{'type': 'capsule', 'height': 3}", "", 2},
        {"OMI_collider", "{'type': 'mesh', 'mesh': 0}", "", 1},
        {"OMI_physics_shape", "{'shape': 0}", "'OMI_physics_shape': {'shapes': [{'type': 'box', 'size': [1, 5, 1]}]}",
         2.5F}};
    for (size_t i = 0; i < PLAZA_COUNT(cases); i++) {
        char text[2048];
        snprintf(text, sizeof text,
                 EXTENDED("{'mesh': 0, 'translation': [0, 0, 30]}, " WITH("It", 9, "%s", "%s") "}", "%s"),
                 cases[i].extension, cases[i].keys, cases[i].library);
        load(glb(text));
        assert_string_equal(contents(), "+It");
        assert_near(height_at(9, 0), cases[i].top, 0.03);
    }
}

TEST(a_node_as_geometry_includes_its_children_and_an_endless_plane_reaches_under_everything) {
    load(glb(EXTENDED(
        KHR("Floor", 0, "{'collider': " FIRST_SHAPE "}") "}, " KHR(
            "Pair", 40,
            "{'collider': {'geometry': {'node': 2, 'convexHull': true}}}") "}, {'mesh': 0, 'children': [3]}, {'mesh': "
                                                                           "0, 'translation': [0, 0, 10]}",
        SHAPES("{'type': 'plane'}"))));
    assert_string_equal(contents(), "+Floor +Pair");
    assert_near(height_at(40, 5), 1, 0.001);
    assert_near(height_at(45, 15), 0, 0.001);
}

TEST(a_trigger_is_never_a_solid_too) {
    const char *const models[] = {
        EXTENDED("{'name': 'Floor', 'mesh': 0}, " KHR("Pool", 5,
                                                      "{'trigger': " FIRST_SHAPE "}") ", 'mesh': 0, 'children': [2]},"
                                                                                      "{'name': 'Water', 'mesh': 0}",
                 SHAPES("{'type': 'box'}")),
        EXTENDED(
            "{'name': 'Floor', 'mesh': 0}, " KHR("Pool", 5, "{'trigger': {'geometry': {'node': 2}}}") "}, {'mesh': 0}",
            ""),
        EXTENDED(
            "{'name': 'Floor-col', 'mesh': 0, 'children': [1]}, " KHR(
                "Pool", 5,
                "{'trigger': {'nodes': [2, 3]}}") ", 'mesh': 0, 'children': [2, 3]}, " KHR("a", 1,
                                                                                           "{'trigger': " FIRST_SHAPE
                                                                                           "}") "}, " KHR("b", 2,
                                                                                                          "{'trigger':"
                                                                                                          " " FIRST_SHAPE
                                                                                                          "}") "}",
            SHAPES("{'type': 'box'}")),
        EXTENDED("{'name': 'Floor', 'mesh': 0}, " BODY("Pool", 5, "{'type': 'trigger'}") ", 'children': [2, 3]}, " WITH(
                     "a", 1, "OMI_physics_shape", "{'type': 'box'}") "}, {'mesh': 0}",
                 "")};
    for (size_t i = 0; i < PLAZA_COUNT(models); i++) {
        load(glb(models[i]));
        assert_string_equal(contents(), "+Floor ?Pool");
    }
    load(glb(SQUARES("{'name': 'Floor', 'mesh': 0}, " WITH(
        "Pool", 5, "OMI_collider",
        "{'type': 'compound', 'isTrigger': true}") ", 'children': [2]}, " WITH("a", 1, "OMI_collider",
                                                                               "{'type': 'box'}") "}, " WITH("Bell", 9,
                                                                                                             "HUBS_"
                                                                                                             "component"
                                                                                                             "s",
                                                                                                             "{'"
                                                                                                             "trigger-"
                                                                                                             "volume': "
                                                                                                             "{}}") ", "
                                                                                                                    "'m"
                                                                                                                    "es"
                                                                                                                    "h'"
                                                                                                                    ": "
                                                                                                                    "0"
                                                                                                                    "}")));
    assert_string_equal(contents(), "+Floor ?Pool");
}

TEST(godots_suffixes_count_in_every_spelling) {
    const char *const cases[][2] = {{"Wall_col", "+Wall"},
                                    {"Wall$col east", "+Wall east"},
                                    {"Wall-COL2", "+Wall2"},
                                    {"Wall_convcolonly_01 ", "+Wall_01 "},
                                    {"Crate-rigid", "+Floor +Crate"},
                                    {"Wall-occ", "+Floor +Wall-occ"},
                                    {"Wall-occonly", "+Floor"},
                                    {"Nav_navmesh.001", "+Floor"},
                                    {"Guide-noimp", "+Floor"},
                                    {"Protocol", "+Floor +Protocol"},
                                    {"gun_trigger", "+Floor +gun_trigger"}};
    for (size_t i = 0; i < PLAZA_COUNT(cases); i++) {
        char text[2048];
        snprintf(
            text, sizeof text,
            GLB("{'name': 'Floor', 'mesh': 0}, {'name': '%s', 'mesh': 0}, {'name': 'spine_col'}", STRIP, SPARSE(4)),
            cases[i][0]);
        load(glb(text));
        assert_string_equal(contents(), cases[i][1]);
    }
    load(glb(
        SQUARES("{'name': 'Floor', 'mesh': 0}, {'name': 'Old-noimp', 'children': [2]}, {'name': 'A-col', 'mesh': 0},"
                "{'name': 'Nav-navmesh', 'children': [4, 5]}, {'mesh': 0}, {'name': 'Lamp', 'mesh': 0}")));
    assert_string_equal(contents(), "+Floor +Lamp");
    load(glb("{" ASSET ", " VIEWS EMBEDDED ", 'accessors': [" SQUARE
             "], 'nodes': [{'name': 'Looks', 'mesh': 0}, {'name': 'Wall', 'mesh': 1}],"
             "'meshes': [{'primitives': [" STRIP "]}, {'name': 'Cube-col', 'primitives': [" STRIP "]}]}"));
    assert_string_equal(contents(), "+Wall");
}

TEST(a_mark_on_a_node_comes_before_the_name_of_a_mesh_and_a_collider) {
    load(glb("{" ASSET ", " VIEWS EMBEDDED ", 'accessors': [" SPARSE(
        4) "], 'nodes': [{'name': 'Floor', 'mesh': 0},"
           "{'name': 'Pool-trigger', 'children': [2]}, {'mesh': 1}, {'name': 'spine_col', 'children': [4]}, {'name': "
           "'Arm', 'mesh': 0}," WITH("Door-trigger", 5, "OMI_collider",
                                     "{'type': 'box'}") "}],"
                                                        "'meshes': [{'primitives': [" STRIP
                                                        "]}, {'name': 'Cube-col', 'primitives': [" STRIP "]}]}"));
    assert_string_equal(contents(), "+Floor ?Pool +Arm ?Door");
    assert_refused(glb(SQUARES("{'name': 'Leaves-nocol', 'mesh': 0}")),
                   "no solid and no zone. Decoration  by -nocol: 1 (Leaves)");
}

TEST(only_the_files_own_scene_counts_and_the_notes_say_so) {
    load(glb(MODEL(
        "{'name': 'Floor', 'name': 'Yard', 'mesh': 0, 'extras': '\\u0000'}, {'name': 'Prop-col', 'mesh': 0}", STRIP,
        SQUARE,
        EMBEDDED ", 'scenes': [{'nodes': [0]}, {'nodes': [1]}], 'extensionsUsed': ['ACME_wobble', 'KHR_audio_emitter'],"
                 "'extensionsRequired': ['KHR_audio_emitter', 'EXT_property_animation', 'VRMC_materials_mtoon']")));
    assert_string_equal(contents(), "+Yard");
    assert_contains(park->notes.text, "Solid       meshes, since the scene marks no solid: 1 (Yard)");
    assert_contains(park->notes.text, "not in the file's scene: 1 (Prop-col)");
    assert_contains(park->notes.text, "does not know: 1 (ACME_wobble)");
}

#define INSTANCES(attributes)                                                                                          \
    "{'name': 'Tile', 'mesh': 0, 'scale': [5, 1, 5], 'extensions': {'EXT_mesh_gpu_instancing': {'attributes': "        \
    "{" attributes "}}}}"

TEST(instances_are_placed_within_their_node) {
    load(glb(GLB(INSTANCES("'TRANSLATION': 1"), STRIP, SQUARE "," SPARSE(4))));
    assert_string_equal(contents(), "+Tile +Tile +Tile +Tile");
    assert_near(height_at(9, -9), 2, 1e-5);
    assert_near(height_at(-9, -9), 0, 1e-5);
    assert_int_equal(park->triangle_count, 2);
    assert_refused(glb(GLB(INSTANCES("'SCALE': 1"), STRIP,
                           SQUARE ", {'componentType': 5126, 'type': 'VEC3', 'count': 4000000000}")),
                   "a file may place its meshes 2000000 times");
}

#define SLAB(x, y, size) "{'name': 'Slab-boxcol', 'translation': [" #x ", " #y ", 0], 'scale': [" #size ", 0.5, 10]}"
#define WAYPOINT(x, flag) WITH("Start", x, "MOZ_hubs_components", "{'waypoint': {'canBeSpawnPoint': " #flag "}}") "}"

TEST(people_start_at_the_spawn_points_of_omi_and_hubs_or_on_the_largest_ground) {
    load(glb(SQUARES(SLAB(0, -0.5, 20) "," SLAB(-9, 0.5, 1) "," WITH("Start", 7, "OMI_spawn_point", "{}") "}," WAYPOINT(
        3, true) "," WAYPOINT(4, false) "," WAYPOINT(-9, true))));
    REQUIRE(park->spawn_count == 2 && park->spawns[0].position.x == 7 && park->spawns[1].position.x == 3);
    assert_contains(park->notes.text,
                    "nodes[5], a model's spawn point: an avatar at [-9, 0, 0] would be inside a solid");
    load(scratch_text("own.json",
                      json("{'name': 'O', 'spawns': [{'position': [1, 0, 0]}], 'models': [{'file': 'model.glb'}]}")));
    assert_int_equal(park->spawn_count, 1);

    /* A ravine in the middle, a terrace on one side, and on the other a street of two slabs with a kerb between them.
     */
    load(glb(SQUARES(SLAB(0, -5, 4) "," SLAB(-14, 3, 10) "," SLAB(10, 0, 6) "," SLAB(22, 0.2, 6))));
    assert_between(park->spawns->position.x, 14, 18);
    assert_between(park->spawns->position.y, 0.49, 0.71);

    /* The bottom is wide in both. In the first, a prop has lowered it. In the second, a house stands on it. */
    load(glb(SQUARES(SLAB(0, 0, 10) "," SLAB(200, -20, 1))));
    assert_near(park->spawns->position.y, 0.5, 0.01);
    load(glb(SQUARES("{'name': 'House-boxcol', 'scale': [4, 4, 4]}," SLAB(30, -3.5, 0.1))));
    assert_near(park->spawns->position.y, -4, 0.01);
}

TEST(a_json_park_places_instances_and_puts_their_nodes_on_platforms) {
    glb(SQUARES("{'name': 'Tile', 'mesh': 0}, {'name': 'Hatch', 'mesh': 0, 'translation': [0, 1, 0]}"));
    load(scratch_text(
        "tiles.json",
        json("{'name': 'Tiles', 'spawns': [{'position': [0, -0.2, 0]}], 'models': [{'file': 'model.glb', 'scale': 10},"
             " {'file': 'model.glb', 'name': 'East', 'position': [30, -2, 0], 'scale': [5, 3, 1], 'yaw_degrees': 90}],"
             " 'platforms': [{'name': 'P', 'position': [0, 0, 0], 'carries': ['East/Hatch'], 'path': [{'time_s': 0}, "
             "{'time_s': 1}]}]}")));
    assert_string_equal(contents(), "+Tile +Hatch +East/Tile +East/Hatch");
    assert_near(height_at(30, 4.5F), 1, 1e-5);
    assert_int_equal(park->fixtures[3].spec.platform, 1);
    assert_int_equal(park->triangle_count, 2);
    assert_at(park->info.min, vec3(-10, -2, -10), 1e-4);
    assert_near(park->spawns->position.y, 0, 0.001); /* It was lifted out of the ground. */

    assert_refused(scratch_text("tiles.json", json("{'name': 'T', 'models': [{'file': 'model.glb'}]}")),
                   "\"spawns\" is missing");
    assert_refused(scratch_text("tiles.json", json("{'name': 'T', 'models': [{'file': 'gone.glb'}]}")),
                   "models[0]: gone.glb: cannot be opened");
}

TEST(a_large_mesh_is_cut_into_compact_pieces) {
    load(scratch_hills("hills.glb", 100));
    assert_int_equal(park->triangle_count, 20000);
    for (uint32_t i = 0; i < park->info.fixture_count; i++) {
        assert_between(park->shapes[park->fixtures[i].spec.shape].shape->count, 256, PLAZA_PIECE_TRIANGLES);
        assert_between(vec3_length(aabb_size(park->fixtures[i].reach)), 10, 40);
    }
    assert_true(plaza_park_has_room(park, park->spawns->position));
}

TEST(buffers_come_from_data_uris_and_from_files_in_the_parks_folder_only) {
    load(scratch_text(
        "inline.gltf",
        json("{" ASSET ", 'nodes': [{'mesh': 0}], 'meshes': [{'primitives': [" STRIP "]}],"
             "'accessors': [{'bufferView': 0, 'componentType': 5120, 'type': 'VEC3', 'count': 3}], 'bufferViews': "
             "[{'buffer': 0, 'byteLength': 9}],"
             "'buffers': [{'byteLength': 9, 'uri': 'data:application/octet-stream;base64,/wL/BQL//wIF'}]}")));
    assert_near(height_at(0, 0), 2, 1e-6);

    const char *buffer = scratch_file("my data.bin", &data, sizeof data);
    load(scratch_text("beside.GLTF", json(WITH_BUFFER("./my%20data.bin"))));
    assert_near(height_at(0, 0), 0, 1e-6);

    char folder[1024], inner[1100], link[1100];
    snprintf(folder, sizeof folder, "%s.d", buffer);
    snprintf(inner, sizeof inner, "%s/inner.gltf", folder);
    snprintf(link, sizeof link, "%s/link.bin", folder);
    REQUIRE(mkdir(folder, 0700) == 0 && symlink(buffer, link) == 0);
    const char *const escapes[] = {WITH_BUFFER("../my data.bin"), WITH_BUFFER("%2e%2e%2fmy data.bin"),
                                   WITH_BUFFER("..\\\\gone.bin"), WITH_BUFFER("link.bin"),
                                   WITH_BUFFER("/no/such.bin"),   WITH_BUFFER("file:link.bin")};
    for (size_t i = 0; i < PLAZA_COUNT(escapes); i++) {
        REQUIRE(rename(scratch_text("inner.gltf", json(escapes[i])), inner) == 0);
        assert_refused(inner, "outside the park's folder");
    }
    REQUIRE(rename(scratch_text("inner.gltf", json(escapes[0])), inner) == 0);
    load(scratch_text(
        "outer.json",
        json("{'name': 'O', 'spawns': [{'position': [0, 0, 0]}], 'models': [{'file': 'my data.bin.d/inner.gltf'}]}")));
    REQUIRE(remove(inner) == 0 && remove(link) == 0 && remove(folder) == 0);
}

TEST(a_broken_model_is_refused_with_its_place_and_cause) {
    const char *const cases[][2] = {
        {"{}", "the key \"asset\" is missing"},
        {"{'asset': {'version': '1.0'}}", "asset.version: glTF 1.0 is not supported"},
        {"{" ASSET ", 'extensionsRequired': ['KHR_node_visibility', 'CESIUM_RTC']}",
         "extensionsRequired[1]: the extension CESIUM_RTC could change collision"},
        {SQUARES("{'mesh': 1}"), "nodes[0].mesh: index 1 is out of range: there are 1 meshes"},
        {SQUARES("{}"), "its scene has no solid and no zone"},
        {SQUARES("{'mesh': 0, 'extensions': {'EXT_mesh_gpu_instancing': {}}}"),
         "nodes[0].extensions.EXT_mesh_gpu_instancing: the key \"attributes\" is missing"},
        {SQUARES("{'name': 'A-boxcol', 'scale': [3, 3, 3]}, {'name': 'B-spawn'}"),
         "nodes[1], a model's spawn point: an avatar at [0, 0, 0] would be inside"},
        {SQUARES("{'mesh': 0.5}"), "nodes[0].mesh: must be a whole number"},
        {SQUARES("{'children': [7]}"), "nodes[0].children[0]: index 7 is out of range"},
        {SQUARES("{'children': [0]}"), "nodes[0]: it is its own ancestor: the nodes form a cycle"},
        {SQUARES("{'children': [1]}, {'children': [2]}, {'children': [1]}"),
         "nodes[2].children[0]: nodes[1] is a child of nodes[0] already"},
        {SQUARES("{'mesh': 0, 'translation': [1e30, 0, 0]}"), "nodes[0]: its transform is not finite, is vast"},
        {SQUARES("{'mesh': 0, 'rotation': [0, 0, 1]}"), "nodes[0].rotation: must be 4 numbers"},
        {GLB("{'mesh': 0}", "{'attributes': {'POSITION': 0}, 'indices': 1, 'mode': 5}", SQUARE "," INDICES(7)),
         "meshes[0].primitives[0]: index 4 is out of range: there are 4 vertices"},
        {GLB("{'mesh': 0}", STRIP, "{'bufferView': 0, 'componentType': 5126, 'type': 'VEC3', 'count': 10}"),
         "accessors[0]: its 10 elements run past"},
        {GLB("{'mesh': 0}", STRIP, "{'bufferView': 1, 'componentType': 5126, 'type': 'VEC3', 'count': 2}"),
         "bufferViews[1]: its byteStride of 8"},
        {GLB("{'mesh': 0}", STRIP, "{'componentType': 5126, 'type': 'VEC3', 'count': 4000000000}"),
         "at most 4000000 triangles"},
        {GLB("{'mesh': 0}", STRIP, INDICES(6)), "accessors[0].type: must be VEC3"},
        {GLB("{'mesh': 0}", STRIP, SPARSE(3)), "accessors[0].sparse.indices: index 3 is out of order, or out of range"},
        {MODEL("{'mesh': 0}", STRIP, SQUARE, ", 'buffers': [{'byteLength': 100}]"),
         "bufferViews[0]: it ends at byte 116 of a buffer of 100"},
        {MODEL("{'mesh': 0}", STRIP, SQUARE, ", 'buffers': [{'byteLength': 200}]"), "buffers[0]: truncated"},
        {MODEL("{'mesh': 0}", STRIP, SQUARE, ""), "bufferViews[0].buffer: index 0 is out of range"},
        {WITH_BUFFER("gone.bin"), "buffers[0].uri: the buffer \"gone.bin\" is missing"},
        {WITH_BUFFER("data:;base64,AA*A"), "character 16 is not base64"},
        {PHYSICS(BODY("It", 0, "{'collider': {'shape': 1}}") "}", "{'type': 'box'}"),
         "index 1 is out of range: there are 1 shapes"},
        {PHYSICS(BODY("It", 0, "{'collider': {'shape': 0}}") "}", "{'type': 'torus'}"),
         "shapes[0].type: \"torus\" is not"},
    };
    for (size_t i = 0; i < PLAZA_COUNT(cases); i++) assert_refused(glb(cases[i][0]), cases[i][1]);

    char chain[8000] = "{" ASSET ", 'nodes': [";
    for (int i = 1; i <= 300; i++) {
        snprintf(chain + strlen(chain), sizeof chain - strlen(chain), i < 300 ? "{'children': [%d]}," : "{'n': %d}]}",
                 i);
    }
    assert_refused(glb(chain), "nodes nest at most 256 deep");
}

TEST(every_truncation_is_refused_and_no_damaged_byte_does_harm) {
    uint8_t whole[4096];
    FILE *file = fopen(glb(PHYSICS("{'name': 'A-col', 'mesh': 0, 'children': [1], 'scale': [1, 2, 3]}," BODY(
                                       "B", 3, "{'trigger': {'shape': 0}}") "}",
                                   "{'type': 'convex', 'convex': {'mesh': 0}}")),
                       "rb");
    REQUIRE(file);
    size_t size = fread(whole, 1, sizeof whole, file), loaded = 0;
    fclose(file);
    for (size_t length = 4; length < size; length += 7) {
        assert_refused(scratch_file("cut.glb", whole, length), "truncated");
    }

    plaza_random random = {1};
    for (int trial = 0; trial < 1500; trial++) {
        uint8_t *at = &whole[plaza_random_below(&random, (uint32_t)size)], before = *at;
        *at = (uint8_t)(before >= '0' && before <= '9' ? '0' + plaza_random_below(&random, 10)
                                                       : plaza_random_below(&random, 256));
        plaza_park *damaged = NULL;
        plaza_error error = {0};
        loaded += plaza_load_park(scratch_file("damaged.glb", whole, size), &damaged, &error) == PLAZA_OK;
        assert_true(damaged || strstr(error.message, "damaged.glb: "));
        plaza_park_destroy(damaged);
        *at = before;
    }
    assert_between(loaded, 50, 1000);
    plaza_park_destroy(park);
    park = NULL;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(triangles_strips_fans_and_quantised_strided_or_sparse_positions_give_the_same_ground),
        cmocka_unit_test(nested_mirrored_sheared_and_flattened_nodes_are_where_they_are_drawn),
        cmocka_unit_test(suffixes_mark_colliders_triggers_and_spawns_and_names_become_ids),
        cmocka_unit_test(omi_physics_shapes_have_their_sizes_and_defaults),
        cmocka_unit_test(every_dialect_of_physics_gives_its_shape),
        cmocka_unit_test(a_node_as_geometry_includes_its_children_and_an_endless_plane_reaches_under_everything),
        cmocka_unit_test(a_trigger_is_never_a_solid_too),
        cmocka_unit_test(godots_suffixes_count_in_every_spelling),
        cmocka_unit_test(a_mark_on_a_node_comes_before_the_name_of_a_mesh_and_a_collider),
        cmocka_unit_test(only_the_files_own_scene_counts_and_the_notes_say_so),
        cmocka_unit_test(instances_are_placed_within_their_node),
        cmocka_unit_test(people_start_at_the_spawn_points_of_omi_and_hubs_or_on_the_largest_ground),
        cmocka_unit_test(a_json_park_places_instances_and_puts_their_nodes_on_platforms),
        cmocka_unit_test(a_large_mesh_is_cut_into_compact_pieces),
        cmocka_unit_test(buffers_come_from_data_uris_and_from_files_in_the_parks_folder_only),
        cmocka_unit_test(a_broken_model_is_refused_with_its_place_and_cause),
        cmocka_unit_test(every_truncation_is_refused_and_no_damaged_byte_does_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
