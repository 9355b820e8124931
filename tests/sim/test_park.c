#include "server/world/park_file.h"
#include "sim/level/level.h"
#include "tests/support/testing.h"

#define BOUNDARY "'boundary': {'min': [-10, 0, -10], 'max': [10, 5, 10]}"
#define PARK "'name': 'P', " BOUNDARY ", 'spawns': [{'position': [0, 0, 0]}]"
#define LIFT "'name': 'Lift', 'position': [5, 0, 5]"
#define BOX "'center': [5, 1, 5], 'size': [1, 1, 1]"

TEST(a_venues_boxes_are_written_in_its_own_frame) {
    plaza_park *park = park_with("'venues': [{'name': 'Stall', 'position': [10, 0, 20], 'yaw_degrees': 90,"
                                 " 'solids': [{'center': [0, 1, 3], 'size': [4, 2, 1]}],"
                                 " 'zones': [{" BOX "}, {'name': 'Queue', " BOX "}]}]");
    plaza_fixture fixture;
    assert_true(plaza_park_get_fixture(park, 0, &fixture, sizeof fixture));
    assert_at(fixture.min, vec3(12.5F, 0, 18), 1e-5);
    assert_at(fixture.max, vec3(13.5F, 2, 22), 1e-5);
    assert_true(fixture.kind == PLAZA_FIXTURE_SOLID && fixture.venue == 0);
    assert_true(plaza_park_get_fixture(park, 1, &fixture, sizeof fixture));
    assert_string_equal(fixture.name, "Stall");
    assert_true(plaza_park_get_fixture(park, 2, &fixture, sizeof fixture));
    assert_string_equal(fixture.name, "Queue");
    assert_int_equal(fixture.kind, PLAZA_FIXTURE_ZONE);
    assert_false(plaza_park_get_fixture(park, 3, &fixture, sizeof fixture));
    assert_false(plaza_park_has_room(park, vec3(13, 0, 21.9F)));
    assert_true(plaza_park_has_room(park, vec3(14.9F, 0, 20)));
    plaza_park_destroy(park);
}

TEST(each_shape_has_the_size_and_the_tilt_that_it_is_given) {
    plaza_park *park = park_with(
        "'solids': [{'shape': 'sphere', 'center': [0, 0, 0], 'radius': 2},"
        "{'shape': 'capsule', 'center': [0, 0, 0], 'radius': 0.5, 'height': 4, 'pitch_degrees': 90},"
        "{'shape': 'cylinder', 'center': [0, 0, 0], 'radius': 3, 'height': 4, 'roll_degrees': 90, 'yaw_degrees': 90},"
        "{'shape': 'hull', 'center': [1, 1, 1], 'points': [[0, 0, 0], [1, 0, 0], [0, 2, 0]], 'roll_degrees': 90}]");
    const plaza_vec3 corners[] = {{2, 2, 2}, {0.5F, 0.5F, 2}, {3, 3, 2}, {1, 2, 1}};
    plaza_fixture fixture;
    for (uint32_t i = 0; i < PLAZA_COUNT(corners); i++) {
        assert_true(plaza_park_get_fixture(park, i, &fixture, sizeof fixture));
        assert_at(fixture.max, corners[i], 1e-5);
    }
    plaza_park_destroy(park);
}

TEST(a_platform_moves_what_it_holds_and_what_it_carries_by_name) {
    plaza_park *park = park_with("'solids': [{'name': 'Flag', " BOX "}], 'platforms': [{" LIFT ", 'yaw_degrees': 90,"
                                 " 'carries': ['Flag'], 'solids': [{'center': [0, 0, 0], 'size': [1, 1, 1]}],"
                                 " 'path': [{'time_s': 0}, {'time_s': 2, 'offset': [0, 0, 8]}, {'time_s': 4}]}]");
    plaza_platform platform;
    plaza_fixture flag;
    plaza_transform place;
    assert_false(plaza_park_get_platform(park, 0, &platform, sizeof platform));
    assert_true(plaza_park_get_platform(park, 1, &platform, sizeof platform));
    assert_true(plaza_world_locate(plaza_park_world(park), platform.group, 1000000, &place));
    assert_at(place.position, vec3(4, 0, 0), 1e-5); /* Its path is written in its own frame too. */
    assert_true(plaza_park_get_fixture(park, 0, &flag, sizeof flag));
    assert_true(plaza_world_locate(plaza_park_world(park), flag.collider, 2000000, &place));
    assert_at(place.position, vec3(13, 1, 5), 1e-5);
    plaza_park_destroy(park);
}

TEST(comments_and_trailing_commas_are_allowed_but_strings_are_left_alone) {
    plaza_park *park = park_from("// A park.\r\n{ /* with 'quotes', } */ 'name': 'a // b /* c */ \\',]', " BOUNDARY
                                 ", 'spawns': [{'position': [0, 0, 0,], }, /* the last */ ], // end\n}");
    assert_string_equal(park->info.name, "a // b /* c */ \",]");
    plaza_park_destroy(park);
}

TEST(a_broken_park_is_refused_with_its_place_and_cause) {
    static const char *const cases[][2] = {
        {"", "the file is empty"},
        {"[]", "top level: must be an object, not an array"},
        {"// one\n/* two\n*/ {'name': 'P'\n 'boundary': 1}", "line 4, column"},
        {"{\n/* never closed", "line 2: this comment is never closed"},
        {"{" PARK ", 'name': 'Q'}", "duplicate object key"},
        {"{" PARK ", 'solids': [,]}", "line 1"},
        {"{" PARK ", 'format': 2, 'novelty': 1}", "format: this version of Plaza reads format 1, not 2"},
        {"{'name': 'P', " BOUNDARY "}", "top level: the key \"spawns\" is missing"},
        {"{'name': 'P', " BOUNDARY ", 'spawns': []}", "spawns: a park needs at least one"},
        {"{" PARK ", 'solid': []}", "solid: unknown key; did you mean \"solids\"?"},
        {"{" PARK ", 'solids': {}}", "solids: must be an array, not an object"},
        {"{" PARK ", 'solids': [{" BOX ", 'colour': 1}]}", "solids[0].colour: unknown key; the keys here are center,"},
        {"{" PARK ", 'solids': [{" BOX "}, {'center': [1, 2], 'size': [1, 1, 1]}]}",
         "solids[1].center: must be 3 numbers"},
        {"{" PARK ", 'solids': [{'center': [1, '2', 3], 'size': [1, 1, 1]}]}",
         "center[1]: must be a number, not a string"},
        {"{" PARK ", 'solids': [{'center': [1, 2, 3], 'size': [1, -1, 1]}]}", "solids[0].size[1]: must be from 0.001"},
        {"{" PARK ", 'solids': [{'center': [1e300, 2, 3], 'size': [1, 1, 1]}]}", "solids[0].center[0]: must be from"},
        {"{" PARK ", 'solids': [{'center': [0, 1, 0], 'size': [1, 1, 1]}]}",
         "spawns[0].position: an avatar at [0, 0, 0] would be inside a solid"},
        {"{'name': 'P', " BOUNDARY ", 'spawns': [{'position': [11, 0, 0]}]}", "would be outside the boundary"},
        {"{'name': 'P', 'boundary': {'min': [1, 0, 0], 'max': [0, 5, 5]}, 'spawns': [{'position': [0, 0, 0]}]}",
         "boundary: max minus min is -1"},
        {"{" PARK ", 'venues': [{'name': 'V', 'position': [20, 0, 0]}]}", "venues[0].position: [20, 0, 0] is outside"},
        {"{" PARK ", 'solids': [{'shape': 'cone', " BOX "}]}",
         "solids[0].shape: must be box, sphere, capsule, cylinder or hull"},
        {"{" PARK ", 'solids': [{'shape': 'sphere', " BOX "}]}", "solids[0].size: unknown key"},
        {"{" PARK ", 'solids': [{'shape': 'capsule', 'center': [5, 1, 5], 'radius': 1, 'height': 1}]}",
         "solids[0].height: must be from 1.9"},
        {"{" PARK ", 'platforms': [{" LIFT ", 'path': [{'time_s': 0}]}]}", "platforms[0].path: a motion needs"},
        {"{" PARK ", 'platforms': [{" LIFT ", 'path': [{'time_s': 0}, {'time_s': 0}]}]}",
         "path: keyframe 1: it must be later"},
        {"{" PARK ", 'platforms': [{" LIFT ", 'path': [{'time_s': 0}, {'time_s': 1, 'offset': [0, 1, 0]}]}]}",
         "keyframe 1: the last must"},
        {"{" PARK ", 'platforms': [{" LIFT ", 'path': [{'time_s': 0}, {'time_s': 1}], 'carries': ['Door']}]}",
         "carries[0]: no solid, zone, model or node is named \"Door\""},
        {"{" PARK ", 'avatar': {'slope_limit_degrees': 90}}",
         "avatar.slope_limit_degrees: must be from 5 to 80, not 90"},
        {"{" PARK ", 'avatar': {'max_speed': 0}}", "avatar.max_speed: must be from 0.1"},
        {"{" PARK ", 'zones': [{" BOX "}]}", "zones[0]: the key \"name\" is missing"},
        {"{" PARK ", 'zones': [{'name': 'a\\nb', " BOX "}]}", "zones[0].name: must be 1 to 63 bytes"},
        {"{" PARK ", 'zones': [{'name': 'Z', " BOX "}, {'name': 'Z', " BOX "}]}", "zones[1]: another zone"},
        {"{" PARK ", 'venues': [{'name': 'V', 'position': [0, 0, 0]}, {'name': 'V', 'position': [0, 0, 0]}]}",
         "venues[1].name: venues[0] is named \"V\" too"},
        {"{" PARK ", 'venues': [{'name': 'V', 'position': [0, 0, 0], 'zones': [{'centre': 1}]}]}",
         "venues[0].zones[0].centre: unknown key; did you mean \"center\"?"},
    };
    for (size_t i = 0; i < PLAZA_COUNT(cases); i++) {
        const char *text = json(cases[i][0]);
        plaza_park *park = NULL;
        plaza_error error;
        assert_status(plaza_park_from_json(NULL, text, strlen(text), NULL, &park, &error), PLAZA_ERR_CONFIG);
        assert_contains(error.message, cases[i][1]);
        assert_null(park);
    }
}

TEST(a_park_file_may_have_a_byte_order_mark_or_be_utf16) {
    char marked[256], wide[512] = "\xFF\xFE";
    const char *text = json("{" PARK "}");
    snprintf(marked, sizeof marked, "\xEF\xBB\xBF%s", text);
    for (size_t i = 0; text[i]; i++) wide[2 + 2 * i] = text[i];
    const char *paths[] = {scratch_text("marked.json", marked), scratch_file("wide.json", wide, 2 + 2 * strlen(text))};
    for (size_t i = 0; i < PLAZA_COUNT(paths); i++) {
        plaza_park *park = NULL;
        assert_ok(plaza_load_park(paths[i], &park, NULL));
        assert_string_equal(park->info.name, "P");
        plaza_park_destroy(park);
    }
}

TEST(an_error_names_the_file) {
    plaza_park *park = NULL;
    plaza_error error;
    assert_status(plaza_load_park(scratch_text("broken.json", "{\n\n nope"), &park, &error), PLAZA_ERR_CONFIG);
    assert_contains(error.message, "broken.json: line 3");
    assert_status(plaza_load_park("no/such.json", &park, &error), PLAZA_ERR_FILE);
    assert_contains(error.message, "no/such.json: cannot be opened");
    assert_status(plaza_load_park(scratch_file("binary.json", "{\0}", 3), &park, &error), PLAZA_ERR_FILE);
    assert_contains(error.message, "binary.json: is not UTF-8 text");
}

TEST(each_of_the_festivals_thirty_venues_has_a_zone_with_room_in_it) {
    plaza_park *park = NULL;
    assert_ok(plaza_load_park(FESTIVAL, &park, NULL));
    assert_int_equal(park->info.venue_count, 30);
    uint32_t usable = 0;
    for (uint32_t i = 0; i < park->info.fixture_count; i++) {
        const plaza_fixture_spec *zone = &park->fixtures[i].spec;
        if (zone->kind != PLAZA_FIXTURE_ZONE || zone->venue == PLAZA_NO_VENUE) continue;
        if (plaza_park_has_room(park, vec3_flat(transform_point(&zone->transform, vec3_splat(0.4F))))) {
            usable |= 1U << zone->venue;
        }
    }
    assert_int_equal(usable, (1U << 30) - 1);
    plaza_park_destroy(park);
}

/* The fixtures are as version 0.1.0 gave them. */
TEST(a_park_of_format_1_opens_whole) {
    static const struct {
        const char *name;
        uint32_t kind, venue, platform;
        plaza_vec3 min, max;
    } expected[] = {
        {"Ramp", PLAZA_FIXTURE_SOLID, PLAZA_NO_VENUE, 0, {9, -2, -2}, {11, 4, 2}},
        {"Ball", PLAZA_FIXTURE_SOLID, PLAZA_NO_VENUE, 1, {19, 0, -1}, {21, 2, 1}},
        {"Post", PLAZA_FIXTURE_SOLID, PLAZA_NO_VENUE, 0, {29.5F, 0, -0.5F}, {30.5F, 4, 0.5F}},
        {"Well", PLAZA_FIXTURE_SOLID, PLAZA_NO_VENUE, 0, {38, 0.5F, -2}, {42, 1.5F, 2}},
        {"Rock", PLAZA_FIXTURE_SOLID, PLAZA_NO_VENUE, 0, {-10, 0, 0}, {-8, 3, 4}},
        {"Lawn", PLAZA_FIXTURE_ZONE, PLAZA_NO_VENUE, 0, {-4, 0, 6}, {4, 2, 14}},
        {"Awning", PLAZA_FIXTURE_SOLID, PLAZA_NO_VENUE, 0, {-36, 4, -36}, {-20, 5.5F, -20}},
        {"Counter", PLAZA_FIXTURE_SOLID, 0, 0, {19.5F, 0, 18}, {20.5F, 1, 22}},
        {"Tea Tent", PLAZA_FIXTURE_ZONE, 0, 0, {16.5F, 0, 18}, {19.5F, 2, 22}},
        {"Cabin", PLAZA_FIXTURE_SOLID, PLAZA_NO_VENUE, 1, {18, 0, -17}, {22, 0.1F, -13}},
    };
    plaza_park *park = park_file(PLAZA_SOURCE_DIR "/tests/fixtures/park-1/park.json");
    const plaza_park_info *info = &park->info;
    assert_int_equal(info->fixture_count, PLAZA_COUNT(expected));
    for (uint32_t i = 0; i < info->fixture_count; i++) {
        plaza_fixture found;
        assert_true(plaza_park_get_fixture(park, i, &found, sizeof found));
        assert_string_equal(found.name, expected[i].name);
        REQUIRE(found.kind == expected[i].kind && found.venue == expected[i].venue &&
                found.platform == expected[i].platform);
        assert_at(found.min, expected[i].min, 1e-3);
        assert_at(found.max, expected[i].max, 1e-3);
    }
    assert_string_equal(info->name, "Green");
    REQUIRE(vec3_equal(info->min, vec3(-50, -1, -40)) && vec3_equal(info->max, vec3(50, 20, 40)));
    REQUIRE(info->max_speed == 6 && info->jump_height == 1.5F && info->gravity == 12 && info->step_height == 0.4F);
    REQUIRE(info->avatar_radius == 0.25F && info->avatar_height == 1.6F && info->can_fly && info->enter_anywhere);
    assert_near(info->slope_limit, 50 * PLAZA_PI / 180, 1e-6);
    REQUIRE(park->spawn_count == 1 && park->spawns->radius == 3 && vec3_equal(park->spawns->position, vec3(0, -1, 30)));
    const plaza_pose rider = {.position = {21, 0, -15}, .platform = 1};
    assert_at(plaza_park_pose_in_motion(park, rider, 4000000).position, vec3(19, 5, -15), 1e-3);
    plaza_park_destroy(park);
}

/* The text never ends, so only a refusal that comes before parsing can name the limit. */
TEST(too_many_solids_are_refused_before_the_file_is_parsed) {
    static char text[3 * PLAZA_PARK_MAX_FIXTURES + 100];
    char *at = stpcpy(text, json("{'zones': [{'name': '[{'}], 'venues': [{'solids': ["));
    for (int i = 0; i < PLAZA_PARK_MAX_FIXTURES; i++) at = stpcpy(at, "{},");
    plaza_park *park = NULL;
    plaza_error error;
    assert_status(plaza_park_from_json(NULL, text, strlen(text), NULL, &park, &error), PLAZA_ERR_CONFIG);
    assert_contains(error.message, "over 200000 solids and zones");
    assert_status(plaza_park_from_json(NULL, text, strlen(text) - 3, NULL, &park, &error), PLAZA_ERR_CONFIG);
    assert_contains(error.message, "line 1, column");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_venues_boxes_are_written_in_its_own_frame),
        cmocka_unit_test(each_shape_has_the_size_and_the_tilt_that_it_is_given),
        cmocka_unit_test(a_platform_moves_what_it_holds_and_what_it_carries_by_name),
        cmocka_unit_test(comments_and_trailing_commas_are_allowed_but_strings_are_left_alone),
        cmocka_unit_test(a_broken_park_is_refused_with_its_place_and_cause),
        cmocka_unit_test(a_park_file_may_have_a_byte_order_mark_or_be_utf16),
        cmocka_unit_test(an_error_names_the_file),
        cmocka_unit_test(a_park_of_format_1_opens_whole),
        cmocka_unit_test(too_many_solids_are_refused_before_the_file_is_parsed),
        cmocka_unit_test(each_of_the_festivals_thirty_venues_has_a_zone_with_room_in_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
