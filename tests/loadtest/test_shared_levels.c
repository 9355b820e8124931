/* Real levels, from the folder that PLAZA_SHARED_DIR names. Skipped where there is none. */
#include <glob.h>

#include "tests/support/load.h"
#include "tests/support/walks.h"

#define TRUCK_TOWN "gltf/godot-truck-town/truck_town.glb"

static plaza_aabb measure(const char *name, uint32_t *triangles) {
    plaza_park *park = park_file(shared_file(name));
    plaza_aabb bounds = aabb_empty();
    *triangles = 0;
    for (uint32_t i = 0; i < park->info.fixture_count; i++) {
        bounds = aabb_union(bounds, park->fixtures[i].reach);
        *triangles += park->shapes[park->fixtures[i].spec.shape].shape->count;
    }
    plaza_park_destroy(park);
    return bounds;
}

TEST(every_file_loads_and_has_something_in_it) {
    char pattern[4200];
    glob_t found;
    snprintf(pattern, sizeof pattern, "%s/*/*.gl*", shared_file("gltf"));
    REQUIRE(glob(pattern, 0, NULL, &found) == 0 && found.gl_pathc >= 36);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        plaza_park *park = park_file(found.gl_pathv[i]);
        assert_true(park->info.fixture_count > 0 && plaza_park_has_room(park, park->spawns->position));
        plaza_park_destroy(park);
    }
    globfree(&found);
}

TEST(levels_have_the_triangles_and_the_size_that_their_makers_give) {
    uint32_t triangles, quantised_triangles;
    assert_at(aabb_size(measure(TRUCK_TOWN, &triangles)), vec3(120, 18, 94), 0.9);
    assert_int_equal(triangles, 13316);
    plaza_aabb plain = measure("gltf/kenney-city/pavement-fountain.glb", &triangles);
    plaza_aabb quantised = measure("gltf/derived/pavement-fountain-quantized.glb", &quantised_triangles);
    assert_int_equal(quantised_triangles, triangles);
    assert_at(quantised.min, plain.min, 1e-4);
    assert_at(quantised.max, plain.max, 1e-4);
}

TEST(files_give_the_solids_zones_and_triangles_that_their_makers_meant) {
    static const struct {
        const char *name;
        uint32_t solids, zones, triangles; /* Of the first and the last, 0 is not checked. */
    } cases[] = {{"small/khr-physics.gltf", 2, 1, 0},
                 {"small/khr-physics-required.gltf", 2, 1, 0},
                 {"small/omi-collider.gltf", 2, 1, 0},
                 {"small/hidden-node.gltf", 1, 0, 12},
                 {"small/underscore-suffix.gltf", 2, 0, 24},
                 {"small/navmesh.gltf", 1, 0, 12},
                 {"small/other-scene.gltf", 2, 0, 24},
                 {"small/trigger-with-mesh.gltf", 1, 1, 12},
                 {"small/yard-draco.glb", 4, 0, 48},
                 {"small/yard-meshopt.glb", 4, 0, 48},
                 {"small/yard-instanced.glb", 4, 0, 48},
                 {"compressed/tower-meshopt.glb", 0, 0, 5214},
                 {"compressed/garden-meshopt.glb", 0, 0, 21883},
                 {"compressed/test-map-draco.glb", 0, 0, 12090}};
    uint32_t triangles;
    const plaza_aabb yard = measure("gltf/small/yard.glb", &triangles);
    for (size_t i = 0; i < PLAZA_COUNT(cases); i++) {
        char name[128];
        snprintf(name, sizeof name, "gltf/%s", cases[i].name);
        plaza_aabb bounds = measure(name, &triangles);
        if (cases[i].triangles) assert_int_equal(triangles, cases[i].triangles);
        if (strstr(name, "yard")) assert_at(aabb_size(bounds), aabb_size(yard), 0.01);
        plaza_park *park = park_file(shared_file(name));
        uint32_t zones = 0;
        for (uint32_t k = 0; k < park->info.fixture_count; k++) {
            zones += park->fixtures[k].spec.kind == PLAZA_FIXTURE_ZONE;
        }
        assert_int_equal(zones, cases[i].zones);
        if (cases[i].solids) assert_int_equal(park->info.fixture_count - zones, cases[i].solids);
        plaza_park_destroy(park);
    }
}

TEST(people_start_in_the_streets_of_truck_town) {
    plaza_park *park = park_file(shared_file(TRUCK_TOWN));
    assert_between(park->spawns->position.y, -0.5, 1);
    plaza_park_destroy(park);
}

/* SEEDS tries that many on each level, and SEED traces one. */
TEST(steady_walkers_neither_shake_nor_hang_on_real_levels) {
    const char *const levels[] = {TRUCK_TOWN, "gltf/compressed/tower-meshopt.glb", "gltf/compressed/garden-meshopt.glb",
                                  "gltf/compressed/test-map-draco.glb"};
    const char *one = getenv("SEED"), *many = getenv("SEEDS");
    uint64_t first = one ? strtoull(one, NULL, 10) : 1, count = many ? strtoull(many, NULL, 10) : 200;
    int failures = 0;
    for (size_t i = 0; i < PLAZA_COUNT(levels); i++) {
        plaza_park *park = park_file(shared_file(levels[i]));
        for (uint64_t seed = first; seed < first + (one ? 1 : count); seed++) {
            plaza_random random = {seed};
            plaza_aabb near = park->fixtures[plaza_random_below(&random, park->info.fixture_count)].reach;
            const plaza_transform within = transform_scaling(aabb_center(near), aabb_size(near));
            plaza_vec3 goal = transform_point(&within, random_point(&random, 0.5F));
            plaza_vec3 start = vec3_add(goal, random_point(&random, 3)), down = vec3(0, -1000, 0);
            start = vec3_clamp(vec3(start.x, INFINITY, start.z), park->walker.bounds.min, park->walker.bounds.max);
            plaza_walker_sweep(&park->walker, &start, &down, &(plaza_hit){0});
            steady_walk steady = random_walk(&random, start, goal);
            steady.is_traced = one != NULL;
            const char *fault = try_walk(park, steady);
            if (fault) printf("%s, seed %d, %d Hz: %s\n", levels[i], (int)seed, steady.rate, fault);
            failures += fault != NULL;
        }
        plaza_park_destroy(park);
    }
    assert_int_equal(failures, 0);
}

static void walk(const char *park) {
    plaza_report report;
    assert_ok(RUN_LOAD(&report, NULL, "--park", park, "--clients=60", "--observers=2", "--duration=40", BAD_LINK));
    if (!plaza_report_passed(&report)) fail_msg("%s", report.failure.message);
    assert_between(report.path_error_cm_mean, 0.1, 4);
}

TEST(bots_walk_truck_town_on_the_bad_link_without_corrections_or_falling_through) {
    walk(shared_file(TRUCK_TOWN));
}

TEST(bots_walk_the_compressed_levels) {
    walk(shared_file("gltf/compressed/tower-meshopt.glb"));
    walk(shared_file("gltf/compressed/garden-meshopt.glb"));
    walk(shared_file("gltf/compressed/test-map-draco.glb"));
}

TEST(bots_walk_a_city_of_scaled_tiles) {
    const char *const tiles[] = {"pavement", "building-small-a", "grass-trees", "pavement-fountain",
                                 "road-straight-lightposts"};
    char text[8000] = "{'name': 'City', 'enter_anywhere': true, 'spawns': [{'position': [0, 0.3, 0]}], 'models': [";
    char *folder = realpath(shared_file("gltf/kenney-city"), NULL);
    REQUIRE(folder);
    for (int i = 0; i < 16; i++) {
        snprintf(text + strlen(text), sizeof text - strlen(text),
                 "{'file': '%s/%s.glb', 'position': [%d, 0, %d], 'scale': [10, 5, 10], 'yaw_degrees': %d}%s", folder,
                 tiles[i % 5], i % 4 * 10, i / 4 * 10, i % 3 * 90, i < 15 ? "," : "]}");
    }
    free(folder);
    walk(scratch_text("city.json", json(text)));
}

int main(void) {
    if (!shared_file("gltf")) {
        puts("skipped: PLAZA_SHARED_DIR has no gltf");
        return 77;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_file_loads_and_has_something_in_it),
        cmocka_unit_test(levels_have_the_triangles_and_the_size_that_their_makers_give),
        cmocka_unit_test(steady_walkers_neither_shake_nor_hang_on_real_levels),
        cmocka_unit_test(bots_walk_truck_town_on_the_bad_link_without_corrections_or_falling_through),
        cmocka_unit_test(files_give_the_solids_zones_and_triangles_that_their_makers_meant),
        cmocka_unit_test(people_start_in_the_streets_of_truck_town),
        cmocka_unit_test(bots_walk_the_compressed_levels),
        cmocka_unit_test(bots_walk_a_city_of_scaled_tiles),
    };
    if (getenv("SEED") || getenv("SEEDS")) cmocka_set_test_filter("steady_*");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
