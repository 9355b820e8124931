#include "sim/bvh/bvh.h"
#include "tests/support/testing.h"

enum { COUNT = 5000 };

static bool found[COUNT];

static float note(void *context, uint32_t proxy) {
    assert_false(found[proxy]);
    found[proxy] = true;
    ++*(uint32_t *)context;
    return 1;
}

static uint32_t sweep(const plaza_bvh *bvh, plaza_aabb bounds, plaza_vec3 delta) {
    uint32_t count = 0;
    memset(found, 0, sizeof found);
    plaza_bvh_sweep(bvh, bounds, delta, note, &count);
    return count;
}

static plaza_aabb random_box(plaza_random *random) {
    plaza_vec3 center = random_point(random, 50);
    return aabb_around(center, vec3_add(random_point(random, 2), vec3(2.1F, 2.1F, 2.1F)));
}

/* The share of the sweep for which the boxes touch, in double precision; negative if they never do. */
static double contact(plaza_aabb moving, plaza_vec3 delta, plaza_aabb box) {
    double begins = 0, ends = 1;
    for (int axis = 0; axis < 3; axis++) {
        double low = (double)vec3_axis(box.min, axis) - vec3_axis(moving.max, axis);
        double high = (double)vec3_axis(box.max, axis) - vec3_axis(moving.min, axis), step = vec3_axis(delta, axis);
        if (step == 0 && (low > 0 || high < 0)) return -1;
        if (step == 0) continue;
        begins = fmax(begins, fmin(low / step, high / step));
        ends = fmin(ends, fmax(low / step, high / step));
    }
    return ends - begins;
}

TEST(queries_agree_with_brute_force_through_random_changes) {
    enum { PROXIES = 600 };
    plaza_random random = {1};
    plaza_bvh *bvh = plaza_bvh_create(NULL, PROXIES);
    plaza_aabb boxes[PROXIES];
    bool present[PROXIES] = {0};
    uint32_t hits = 0;
    for (uint32_t change = 0; change < 20000; change++) {
        uint32_t proxy = plaza_random_below(&random, PROXIES), emptying = change / 2500 % 2;
        boxes[proxy] = random_box(&random);
        if (!present[proxy]) {
            present[proxy] = !emptying;
            if (present[proxy]) plaza_bvh_insert(bvh, proxy, boxes[proxy]);
        } else if (emptying || plaza_random_below(&random, 3) == 0) {
            present[proxy] = false;
            plaza_bvh_remove(bvh, proxy);
        } else {
            plaza_bvh_move(bvh, proxy, boxes[proxy]);
        }
        if (change % 7) continue;
        plaza_aabb query = random_box(&random);
        plaza_vec3 delta = change % 2 ? random_point(&random, 40) : vec3(0, 0, 0);
        hits += sweep(bvh, query, delta);
        for (uint32_t i = 0; i < PROXIES; i++) {
            double share = present[i] ? contact(query, delta, boxes[i]) : -1;
            if (fabs(share) > 1e-5) assert_int_equal(found[i], share > 0);
        }
    }
    assert_true(hits > 1000);
    plaza_bvh_destroy(bvh);
}

TEST(sorted_identical_and_nested_boxes_are_all_found_in_a_low_tree) {
    for (int kind = 0; kind < 3; kind++) {
        plaza_bvh *bvh = plaza_bvh_create(NULL, COUNT);
        for (uint32_t i = 0; i < COUNT; i++) {
            float half = kind == 2 ? 1 + (float)i : 0.4F;
            plaza_bvh_insert(bvh, i, aabb_around(vec3(kind == 0 ? (float)i : 0, 0, 0), vec3(half, half, half)));
            if (i % 50 == 0) assert_between(plaza_bvh_height(bvh), 1, 14);
        }
        assert_int_equal(sweep(bvh, aabb_around(vec3(-1, 0, 0), vec3(0.1F, 0.1F, 0.1F)), vec3(COUNT + 1, 0, 0)), COUNT);
        plaza_bvh_destroy(bvh);
    }
}

TEST(the_cost_stays_near_a_fresh_builds_while_everything_moves) {
    enum { PROXIES = 2000 };
    static plaza_vec3 centers[PROXIES];
    plaza_random random = {2};
    plaza_bvh *bvh = plaza_bvh_create(NULL, PROXIES);
    for (uint32_t i = 0; i < PROXIES; i++) {
        centers[i] = random_point(&random, 100);
        plaza_bvh_insert(bvh, i, aabb_around(centers[i], vec3(1, 1, 1)));
    }
    for (uint32_t move = 0; move < 100 * PROXIES; move++) {
        uint32_t i = move % PROXIES;
        centers[i] = vec3_add(centers[i], random_point(&random, 3));
        plaza_bvh_move(bvh, i, aabb_around(centers[i], vec3(1, 1, 1)));
    }
    float kept = plaza_bvh_cost(bvh);
    plaza_bvh_rebuild(bvh);
    assert_between(kept / plaza_bvh_cost(bvh), 0.9, 1.25);
    plaza_bvh_destroy(bvh);
}

TEST(a_query_that_is_not_finite_finds_nothing) {
    plaza_bvh *bvh = plaza_bvh_create(NULL, 1);
    plaza_aabb box = aabb_around(vec3(0, 0, 0), vec3(1, 1, 1));
    plaza_bvh_insert(bvh, 0, box);
    assert_int_equal(sweep(bvh, box, vec3(NAN, 0, 0)), 0);
    assert_int_equal(sweep(bvh, aabb_around(vec3(INFINITY, 0, 0), vec3(1, 1, 1)), vec3(0, 0, 0)), 0);
    assert_int_equal(sweep(bvh, box, vec3(0, 0, 0)), 1);
    plaza_bvh_destroy(bvh);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(queries_agree_with_brute_force_through_random_changes),
        cmocka_unit_test(sorted_identical_and_nested_boxes_are_all_found_in_a_low_tree),
        cmocka_unit_test(the_cost_stays_near_a_fresh_builds_while_everything_moves),
        cmocka_unit_test(a_query_that_is_not_finite_finds_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
