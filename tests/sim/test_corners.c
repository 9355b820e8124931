/* The controller among walls, kerbs, banks, gullies and ceilings that are thrown together by lot. With SEED, it traces
 * one of them; with SEEDS, it tries that many. */
#include "sim/base/rigid.h"
#include "tests/support/testing.h"
#include "tests/support/walks.h"

enum { WALL, KERB, BANK, GULLY, CEILING, OBSTACLES };

static plaza_random lot;
static bool is_traced;

static float between(float low, float high) {
    return low + (high - low) * (float)plaza_random_below(&lot, 10001) / 10000;
}

/* As a box, a hull or a mesh. */
static uint32_t add_cuboid(plaza_park *park, plaza_vec3 size) {
    static const uint32_t faces[] = {0, 1, 3, 0, 3, 2, 4, 6, 7, 4, 7, 5, 0, 4, 5, 0, 5, 1,
                                     2, 3, 7, 2, 7, 6, 0, 2, 6, 0, 6, 4, 1, 5, 7, 1, 7, 3};
    plaza_vec3 corners[8];
    for (int i = 0; i < 8; i++) {
        corners[i] =
            vec3_scale(vec3(i & 4 ? size.x : -size.x, i & 2 ? size.y : -size.y, i & 1 ? size.z : -size.z), 0.5F);
    }
    plaza_shape *shape = NULL;
    uint32_t kind = plaza_random_below(&lot, 3);
    if (kind == 0) assert_ok(plaza_shape_box(size, NULL, &shape, NULL));
    if (kind == 1) assert_ok(plaza_shape_hull(corners, 8, NULL, &shape, NULL));
    if (kind == 2) assert_ok(plaza_shape_mesh(corners, 8, faces, 12, NULL, &shape, NULL));
    assert_ok(plaza_park_add_shape(park, shape, shape->bounds, NULL));
    return park->shape_count - 1;
}

/* Its top face goes through `point`, reaches `before` metres back from there, and rises by `degrees` toward `yaw`. */
static void add_slab(plaza_park *park, plaza_vec3 point, float yaw, float degrees, plaza_vec3 size, float before) {
    plaza_quat turn = quat_mul(quat_about(vec3(0, 1, 0), yaw), quat_about(vec3(1, 0, 0), -degrees * PLAZA_PI / 180));
    plaza_vec3 center = vec3_add(point, quat_rotate(turn, vec3(0, -size.y / 2, size.z / 2 - before)));
    const plaza_fixture_spec spec = {.transform = plaza_transform_make(center, turn, vec3(1, 1, 1)),
                                     PLAZA_FIXTURE_SOLID,
                                     add_cuboid(park, size),
                                     .venue = PLAZA_NO_VENUE};
    assert_ok(plaza_park_add_fixture(park, &spec, NULL));
    if (is_traced) {
        printf("slab at %.3f %.3f %.3f, yaw %.1f, rising by %.1f\n", point.x, point.y, point.z, yaw * 180 / PLAZA_PI,
               degrees);
    }
}

static void add_obstacle(plaza_park *park) {
    float yaw = between(-1.5F, 1.5F), thickness = plaza_random_below(&lot, 2) ? 0.002F : 0.5F;
    plaza_vec3 at = vec3_scale(vec3(sinf(yaw), 0, cosf(yaw)), between(0, 1)), size = vec3(12, thickness, 12);
    switch (plaza_random_below(&lot, OBSTACLES)) {
    case WALL: add_slab(park, at, yaw, plaza_random_below(&lot, 2) ? 90 : between(80, 115), size, 4); break;
    case KERB:
        at.y = between(0.02F, 0.45F);
        add_slab(park, at, yaw, plaza_random_below(&lot, 2) ? 0 : between(-10, 10), vec3(12, 1, between(0.1F, 3)), 0);
        break;
    case BANK: add_slab(park, at, yaw, between(10, 89), size, 4); break;
    case GULLY:
        at.y = between(-0.5F, 0.5F);
        yaw += PLAZA_PI / 2;
        add_slab(park, at, yaw, between(30, 89), size, 1);
        add_slab(park, at, yaw + PLAZA_PI + between(-0.5F, 0.5F), between(30, 89), size, 1);
        break;
    default:
        at.y = between(1.6F, 2.3F);
        add_slab(park, at, yaw + PLAZA_PI, 180 + between(0, 50), vec3(12, thickness, between(1, 8)), between(0, 1));
    }
}

static plaza_park *make_corner(void) {
    plaza_park *park;
    assert_ok(plaza_park_create(NULL, &park, NULL));
    strcpy(park->info.name, "Corner");
    park->info.min = vec3(plaza_random_below(&lot, 4) ? -20 : -1, -1, -20);
    park->info.max = vec3(20, 20, 20);
    add_slab(park, vec3(0, 0, 0), 0, 0, vec3(40, 1, 40), 20);
    for (uint32_t left = 2 + plaza_random_below(&lot, 3); left--;) add_obstacle(park);
    assert_ok(plaza_park_finish(park, NULL));
    return park;
}

static bool is_free(const plaza_park *park, plaza_vec3 feet) {
    plaza_convex avatar = plaza_walker_shape(&park->walker, feet);
    return plaza_scope_overlap(&park->walker.scope, &avatar, NULL, 0) == 0;
}

/* Returns whether there was a place to start. */
static bool try_seed(uint64_t seed, int *failures) {
    lot = (plaza_random){seed};
    plaza_park *park = make_corner();
    plaza_vec3 start;
    int tries = 0;
    do {
        start = vec3(between(-0.6F, 2), between(0.01F, 1 + (float)tries / 5), between(-3, 1));
    } while (!is_free(park, start) && ++tries < 20);
    steady_walk walk = random_walk(&lot, start, vec3(between(-1, 1), 0, between(0, 3)));
    walk.is_traced = is_traced;
    const char *fault = tries < 20 ? try_walk(park, walk) : NULL;
    if (fault) {
        printf("seed %d, %d Hz, velocity %.2f %.2f: %s\n", (int)seed, walk.rate, walk.velocity.x, walk.velocity.z,
               fault);
    }
    *failures += fault != NULL;
    plaza_park_destroy(park);
    return tries < 20;
}

TEST(steady_input_ends_at_rest_or_in_motion_in_any_corner) {
    const char *one = getenv("SEED"), *many = getenv("SEEDS");
    uint64_t first = one ? strtoull(one, NULL, 10) : 1, count = many ? strtoull(many, NULL, 10) : 1500, tried = 0;
    int failures = 0;
    is_traced = one != NULL;
    if (one) count = 1;
    for (uint64_t seed = first; seed < first + count; seed++) tried += try_seed(seed, &failures);
    try_seed(12689, &failures); /* A gentle slope just behind a thin, steep one is no ledge. */
    assert_int_equal(failures, 0);
    assert_true(tried > count / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(steady_input_ends_at_rest_or_in_motion_in_any_corner)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
