#include "server/world/interned.h"
#include "server/world/nearest.h"
#include "tests/support/testing.h"

enum { POINTS = 3000, WANTED = 100 };

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static void check_search(plaza_nearest *nearest, const plaza_vec3 *points, plaza_vec3 center, float *hint) {
    float distances[POINTS];
    uint32_t in_range = 0;
    for (uint32_t i = 0; i < POINTS; i++) in_range += (distances[i] = vec3_distance(points[i], center)) <= 50;
    qsort(distances, POINTS, sizeof *distances, compare_floats);
    plaza_neighbour scratch[PLAZA_NEAREST_SCRATCH(WANTED)];
    plaza_neighbours found = plaza_nearest_find(nearest, scratch, center, 50, WANTED, hint);
    assert_int_equal(found.count, PLAZA_MIN(in_range, WANTED));
    bool listed[POINTS] = {0};
    for (uint32_t rank = 0; rank < found.count; rank++) {
        assert_false(listed[found.list[rank].id]);
        listed[found.list[rank].id] = true;
        assert_between(vec3_distance(points[found.list[rank].id], center), 0, distances[rank] * 1.035F + 0.04F);
    }
}

TEST(the_nearest_are_found_in_order_however_the_crowd_is_spread) {
    static plaza_vec3 points[POINTS];
    const float spreads[] = {1000, 100, 15, 1, 0};
    plaza_random random = {8};
    plaza_nearest *nearest = plaza_nearest_create(NULL, POINTS);
    float hint = 0; /* Carried from one search to an unrelated one, which must do no harm. */
    for (size_t kind = 0; kind < PLAZA_COUNT(spreads); kind++) {
        plaza_nearest_clear(nearest);
        for (uint32_t i = 0; i < POINTS; i++) {
            points[i] = vec3_flat(random_point(&random, i % 10 ? spreads[kind] : 100));
            plaza_nearest_add(nearest, i, points[i]);
        }
        plaza_nearest_build(nearest);
        for (uint32_t i = 0; i < 100; i++) check_search(nearest, points, points[i], &hint);
    }
    plaza_nearest_destroy(nearest);
}

TEST(an_interned_strings_id_is_shared_and_never_reused) {
    plaza_strings *strings = plaza_strings_create(NULL, 2);
    uint64_t hat = plaza_strings_intern(strings, "hat");
    assert_int_equal(plaza_strings_intern(strings, "hat"), hat);
    assert_int_equal(plaza_strings_intern(strings, ""), 0);
    plaza_strings_release(strings, hat);
    assert_string_equal(plaza_strings_text(strings, hat), "hat");
    plaza_strings_release(strings, hat);
    for (int round = 0; round < 10; round++) {
        uint64_t cap = plaza_strings_intern(strings, "cap"), bow = plaza_strings_intern(strings, "bow");
        assert_null(plaza_strings_text(strings, hat));
        assert_string_equal(plaza_strings_text(strings, cap), "cap");
        assert_string_equal(plaza_strings_text(strings, bow), "bow");
        plaza_strings_release(strings, cap);
        plaza_strings_release(strings, bow);
    }
    plaza_strings_destroy(strings);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_nearest_are_found_in_order_however_the_crowd_is_spread),
        cmocka_unit_test(an_interned_strings_id_is_shared_and_never_reused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
