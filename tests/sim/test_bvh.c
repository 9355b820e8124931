#include "sim/bvh/bvh.h"
#include "tests/support/checks.h"

enum { COUNT = 5000 };

static bool found[COUNT];

static float note(void *context, uint32_t proxy) {
    assert_false(found[proxy]);
    found[proxy] = true;
    ++*(uint32_t *)context;
    return 1;
}

static bool note_all(void *context, const uint32_t *proxies, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) note(context, proxies[i]);
    return true;
}

/* Without motion it is an overlap query. */
static uint32_t sweep(const plaza_bvh *bvh, plaza_aabb bounds, plaza_vec3 delta) {
    uint32_t count = 0;
    memset(found, 0, sizeof found);
    if (vec3_equal(delta, vec3(0, 0, 0))) {
        plaza_bvh_overlap(bvh, bounds, note_all, &count);
    } else {
        plaza_bvh_sweep(bvh, bounds, delta, note, &count);
    }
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

static void assert_found(plaza_aabb query, plaza_vec3 delta, const plaza_aabb *boxes, const bool *present,
                         uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        double share = !present || present[i] ? contact(query, delta, boxes[i]) : -1;
        if (fabs(share) > 1e-5) assert_int_equal(found[i], share > 0);
    }
}

TEST(the_widest_instructions_come_first_and_plain_c_last) {
    plaza_bvh *bvh = plaza_bvh_create(NULL, 1);
    char names[64] = "";
    const char *name, *expected = " scalar";
    for (uint32_t set = 0; (name = plaza_bvh_use_instructions(bvh, set)); set++) {
        snprintf(names + strlen(names), sizeof names - strlen(names), " %s", name);
    }
#if defined(__x86_64__) && !defined(PLAZA_NO_SIMD)
    expected = __builtin_cpu_supports("avx2") ? " AVX2 SSE2 scalar" : " SSE2 scalar";
#elif defined(__aarch64__) && !defined(PLAZA_NO_SIMD)
    expected = " NEON scalar";
#endif
    assert_string_equal(names, expected);
    plaza_bvh_destroy(bvh);
}

TEST(every_set_of_instructions_agrees_with_brute_force_through_random_changes) {
    enum { PROXIES = 600 };
    plaza_random random = {1};
    plaza_bvh *bvh = plaza_bvh_create(NULL, PROXIES);
    plaza_aabb boxes[PROXIES];
    bool present[PROXIES] = {0};
    uint32_t hits = 0;
    for (uint32_t change = 0; change < 20000; change++) {
        uint32_t proxy = plaza_random_below(&random, PROXIES), emptying = change / 2500 % 2;
        plaza_vec3 nudge = random_point(&random, 1);
        bool nudged = present[proxy] && change % 2;
        boxes[proxy] =
            nudged ? aabb_around(vec3_add(aabb_center(boxes[proxy]), nudge), vec3(1, 2, 1)) : random_box(&random);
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
        if (change % 3 == 0) delta.y = 0;
        for (uint32_t set = 0; plaza_bvh_use_instructions(bvh, set); set++) {
            hits += sweep(bvh, query, delta);
            assert_found(query, delta, boxes, present, PROXIES);
        }
    }
    assert_true(hits > 1000);
    plaza_bvh_destroy(bvh);
}

/* Clusters of two leave most lanes empty if the cost alone decides, and the tree has too few nodes for that. */
TEST(a_fixed_tree_of_any_size_finds_what_is_there_even_in_wasteful_clusters) {
    static plaza_aabb boxes[COUNT];
    plaza_random random = {3};
    for (uint32_t count = 0; count <= COUNT; count += 1 + count / 8) {
        for (uint32_t i = 0; i < count; i++) {
            uint32_t family = i / 9, pair = i % 9 / 2;
            plaza_vec3 center = vec3((float)family * 50, 0, 0.002F * powf(9, (float)pair));
            boxes[i] = count % 2 ? random_box(&random) : aabb_around(center, vec3_splat(0.001F));
        }
        plaza_bvh *bvh = plaza_bvh_create_fixed(NULL, boxes, count);
        for (uint32_t set = 0; plaza_bvh_use_instructions(bvh, set); set++) {
            assert_int_equal(sweep(bvh, aabb_around(vec3(0, 0, 0), vec3_splat(1e6F)), vec3(0, 0, 0)), count);
            plaza_aabb query = random_box(&random);
            sweep(bvh, query, vec3(300, 1, -2));
            assert_found(query, vec3(300, 1, -2), boxes, NULL, count);
        }
        plaza_bvh_destroy(bvh);
    }
}

TEST(a_proxy_takes_at_most_a_hundred_bytes) {
    counting_allocator counter;
    counting_allocator_init(&counter, 0);
    plaza_bvh *bvh = plaza_bvh_create(&counter.allocator, COUNT);
    int64_t calls = counter.calls;
    plaza_random random = {4};
    for (uint32_t i = 0; i < COUNT; i++) plaza_bvh_insert(bvh, i, random_box(&random));
    assert_int_equal(counter.calls, calls);
    assert_between((double)counter.bytes / COUNT, 24, 100);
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
        for (uint32_t set = 0; plaza_bvh_use_instructions(bvh, set); set++) {
            assert_int_equal(sweep(bvh, aabb_around(vec3(-1, 0, 0), vec3_splat(0.1F)), vec3(COUNT + 1, 0, 0)), COUNT);
            assert_int_equal(sweep(bvh, aabb_around(vec3(0, 0, 0), vec3_splat(COUNT)), vec3(0, 0, 0)), COUNT);
        }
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
    assert_between(kept / plaza_bvh_cost(bvh), 0.9, 1.2);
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
        cmocka_unit_test(the_widest_instructions_come_first_and_plain_c_last),
        cmocka_unit_test(every_set_of_instructions_agrees_with_brute_force_through_random_changes),
        cmocka_unit_test(a_fixed_tree_of_any_size_finds_what_is_there_even_in_wasteful_clusters),
        cmocka_unit_test(a_proxy_takes_at_most_a_hundred_bytes),
        cmocka_unit_test(sorted_identical_and_nested_boxes_are_all_found_in_a_low_tree),
        cmocka_unit_test(the_cost_stays_near_a_fresh_builds_while_everything_moves),
        cmocka_unit_test(a_query_that_is_not_finite_finds_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
