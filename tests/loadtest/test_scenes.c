/* What the benchmark of bodies asks of the default settings, apart from speed. */
#include "loadtest/bench/scenes.h"
#include "tests/support/checks.h"

static plaza_scene scene;
static plaza_own_scene *own;

static void open_scene(plaza_scene_kind kind, uint32_t percent, uint64_t seed) {
    REQUIRE(plaza_scene_init(&scene, kind, percent, seed));
    own = plaza_own_engine.create(&scene);
    REQUIRE(own);
}

static void close_scene(void) {
    plaza_own_engine.destroy(own);
    plaza_scene_release(&scene);
}

static plaza_vec3 place_of(uint32_t body) {
    return plaza_own_engine.locate(own, body).position;
}

TEST(a_pyramid_of_twenty_rows_neither_drifts_nor_sinks) {
    open_scene(PLAZA_PYRAMID, 100, 1);
    for (uint32_t step = 0; step < 10 * PLAZA_SCENE_HZ; step++) plaza_own_engine.step(own, step);
    for (uint32_t i = 1; i < scene.body_count; i++) {
        plaza_vec3 way = vec3_sub(place_of(i), scene.bodies[i].def.position);
        assert_between(vec3_length(vec3_flat(way)), 0, 0.02);
        assert_between(way.y, -0.03, 0);
    }
    close_scene();
}

TEST(nothing_escapes_from_any_scene) {
    for (plaza_scene_kind kind = 0; kind < PLAZA_PYRAMID; kind++) {
        open_scene(kind, 20, 2 + (uint64_t)kind);
        for (uint32_t step = 0; step < 4 * PLAZA_SCENE_HZ; step++) {
            plaza_own_engine.step(own, step);
            for (uint32_t i = 0; i < scene.body_count; i++) {
                assert_false(plaza_scene_has_escaped(&scene, i, place_of(i)));
            }
        }
        close_scene();
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pyramid_of_twenty_rows_neither_drifts_nor_sinks),
        cmocka_unit_test(nothing_escapes_from_any_scene),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
