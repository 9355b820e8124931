/* Real levels, from the folder that PLAZA_SHARED_DIR names. Skipped where there is none. */
#include <glob.h>

#include "tests/support/load.h"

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
    REQUIRE(glob(pattern, 0, NULL, &found) == 0 && found.gl_pathc >= 19);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        /* These two folders are examples of extensions and markup that Plaza does not read. */
        if (strstr(found.gl_pathv[i], "/gltf/compressed/") || strstr(found.gl_pathv[i], "/gltf/small/")) continue;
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

static void walk(const char *park) {
    plaza_report report;
    assert_ok(RUN_LOAD(&report, NULL, "--park", park, "--clients=60", "--observers=2", "--duration=40", BAD_LINK));
    if (!plaza_report_passed(&report)) fail_msg("%s", report.failure.message);
    assert_between(report.path_error_cm_mean, 0.1, 4);
}

TEST(bots_walk_truck_town_on_the_bad_link_without_corrections_or_falling_through) {
    walk(shared_file(TRUCK_TOWN));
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
        cmocka_unit_test(bots_walk_truck_town_on_the_bad_link_without_corrections_or_falling_through),
        cmocka_unit_test(bots_walk_a_city_of_scaled_tiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
