#include "server/shell/park_file.h"
#include "sim/json/park_json.h"
#include "tests/support/testing.h"

#define BOUNDARY "'boundary': {'min': [-10, 0, -10], 'max': [10, 5, 10]}"
#define PARK "'name': 'P', " BOUNDARY ", 'spawns': [{'position': [0, 0, 0]}]"
#define BOX "'center': [5, 1, 5], 'size': [1, 1, 1]"

TEST(a_venues_boxes_are_written_in_its_own_frame) {
    plaza_park *park = park_with("'venues': [{'name': 'Stall', 'position': [10, 0, 20], 'yaw_degrees': 90,"
                                 " 'solids': [{'center': [0, 1, 3], 'size': [4, 2, 1]}],"
                                 " 'zones': [{" BOX "}, {'name': 'Queue', " BOX "}]}]");
    plaza_solid solid;
    plaza_zone zone;
    assert_true(plaza_park_get_solid(park, 0, &solid, sizeof solid));
    assert_at(solid.box.center, vec3(13, 1, 20), 1e-5);
    assert_near(solid.box.yaw, M_PI / 2, 1e-6);
    assert_int_equal(solid.venue, 0);
    assert_true(plaza_park_get_zone(park, 0, &zone, sizeof zone));
    assert_string_equal(zone.name, "Stall");
    assert_true(plaza_park_get_zone(park, 1, &zone, sizeof zone));
    assert_string_equal(zone.name, "Queue");
    assert_false(plaza_park_get_zone(park, 2, &zone, sizeof zone));
    assert_false(plaza_park_has_room(park, vec3(13, 0, 21.9F)));
    assert_true(plaza_park_has_room(park, vec3(14.9F, 0, 20)));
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
        {"{" PARK ", 'solids': [{" BOX "}, {'center': [1, 2], 'size': [1, 1, 1]}]}", "solids[1].center: must be three"},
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
        assert_status(plaza_park_from_json(NULL, text, strlen(text), &park, &error), PLAZA_ERR_CONFIG);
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
    for (const plaza_zone *zone = park->zones; zone < park->zones + park->info.zone_count; zone++) {
        plaza_vec3 inner = vec3_turn(vec3_scale(zone->box.size, 0.4F), sinf(zone->box.yaw), cosf(zone->box.yaw));
        if (zone->venue != PLAZA_NO_VENUE && plaza_park_has_room(park, vec3_flat(vec3_add(zone->box.center, inner)))) {
            usable |= 1U << zone->venue;
        }
    }
    assert_int_equal(usable, (1U << 30) - 1);
    plaza_park_destroy(park);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_venues_boxes_are_written_in_its_own_frame),
        cmocka_unit_test(comments_and_trailing_commas_are_allowed_but_strings_are_left_alone),
        cmocka_unit_test(a_broken_park_is_refused_with_its_place_and_cause),
        cmocka_unit_test(a_park_file_may_have_a_byte_order_mark_or_be_utf16),
        cmocka_unit_test(an_error_names_the_file),
        cmocka_unit_test(each_of_the_festivals_thirty_venues_has_a_zone_with_room_in_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
