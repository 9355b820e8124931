/* The exact tests, against a reference that only lists corners: the gap between two convex shapes is the largest that
 * any direction shows between their shadows, and that holds for overlaps too. */
#include "sim/collision/shape.h"
#include "tests/support/scene.h"

typedef struct body {
    plaza_convex convex;
    plaza_vec3 points[24];
    dvec corners[24];
    uint32_t count;
} body;

/* On a coarse grid, faces are often parallel, flush or touching, which is where such algorithms break. */
static plaza_vec3 random_vector(plaza_random *random, float reach, bool on_grid) {
    plaza_vec3 v = random_point(random, reach);
    return on_grid ? vec3(roundf(v.x), roundf(v.y), roundf(v.z)) : v;
}

static void list_span(body *self) {
    uint32_t axes = self->convex.count;
    self->count = 1U << axes;
    for (uint32_t i = 0; i < self->count; i++) {
        plaza_vec3 signs = vec3(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1);
        self->points[i] = vec3(axes > 0 ? signs.x : 0, axes > 1 ? signs.y : 0, axes > 2 ? signs.z : 0);
    }
}

static void make_body(body *self, plaza_random *random, bool on_grid) {
    uint32_t kind = plaza_random_below(random, 6);
    plaza_convex *shape = &self->convex;
    *shape = (plaza_convex){.center = dvec_from(random_vector(random, 2.5F, on_grid)), .count = PLAZA_MIN(kind, 3)};
    plaza_transform axes =
        plaza_transform_make(vec3(0, 0, 0), on_grid ? UPRIGHT : random_rotation(random),
                             vec3_add(random_vector(random, 0.9F, on_grid), vec3_splat(on_grid ? 2 : 1)));
    const plaza_vec3 columns[] = {axes.x, axes.y, axes.z};
    for (int i = 0; i < 3; i++) shape->axes[i] = dvec_from(kind == 4 ? random_vector(random, 3, false) : columns[i]);
    if (kind < 3 && plaza_random_below(random, 3)) shape->radius = on_grid ? 1 : plaza_random_range(random, 0.1F, 1);

    list_span(self);
    if (kind == 4) {
        shape->kind = PLAZA_CORE_TRIANGLE;
        self->count = 3;
        memcpy(self->points, (plaza_vec3[]){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, 3 * sizeof *self->points);
    } else if (kind == 5) {
        shape->kind = PLAZA_CORE_POINTS;
        shape->points = self->points;
        shape->count = self->count = 1 + plaza_random_below(random, 24);
        for (uint32_t i = 0; i < self->count; i++) self->points[i] = random_vector(random, 1, on_grid);
    }
    for (uint32_t i = 0; i < self->count; i++) self->corners[i] = plaza_convex_corner(shape, self->points[i]);
}

static double extent(const body *self, dvec direction) {
    double farthest = -INFINITY;
    for (uint32_t i = 0; i < self->count; i++) farthest = fmax(farthest, dvec_dot(self->corners[i], direction));
    return farthest + self->convex.radius;
}

static double gap_along(const body *a, const body *b, dvec direction) {
    direction = dvec_scale(direction, 1 / dvec_length(direction));
    return -extent(a, dvec_scale(direction, -1)) - extent(b, direction);
}

TEST(no_direction_shows_a_larger_gap_or_a_shorter_way_out) {
    plaza_random random = {1};
    int overlapping = 0;
    for (int trial = 0; trial < 6000; trial++) {
        body a, b;
        make_body(&a, &random, trial % 2);
        make_body(&b, &random, trial % 2);
        plaza_touch touch;
        REQUIRE(plaza_convex_gap(&a.convex, &b.convex, INFINITY, &touch));
        assert_near(dvec_length(touch.normal), 1, 1e-9);
        assert_near(gap_along(&a, &b, touch.normal), touch.gap, 1e-5);
        plaza_touch on_surface;
        plaza_convex_gap(&(plaza_convex){.center = touch.point}, &b.convex, INFINITY, &on_surface);
        assert_near(on_surface.gap, 0, touch.gap > 1e-6 ? 1e-5 : 1e-3 - touch.gap);
        if (touch.gap > 1e-6) assert_near(dvec_dot(touch.point, touch.normal), extent(&b, touch.normal), 1e-5);
        for (int try = 0; try < 60; try++) {
            dvec other = dvec_add(touch.normal, dvec_from(random_point(&random, try % 2 ? 5 : 0.01F)));
            assert_between(gap_along(&a, &b, other), -100, touch.gap + 1e-5);
        }
        if (fabs(touch.gap) > 1e-6) assert_int_equal(plaza_convex_overlap(&a.convex, &b.convex), touch.gap < 0);
        overlapping += touch.gap < -0.01;
    }
    assert_between(overlapping, 1000, 5000);
}

static double gap_after(const plaza_sweep *cast, double fraction, const plaza_convex *target) {
    plaza_convex moved = *cast->shape;
    plaza_touch touch;
    moved.center = dvec_add_scaled(moved.center, cast->delta, fraction);
    plaza_convex_gap(&moved, target, INFINITY, &touch);
    return touch.gap;
}

TEST(a_cast_ends_where_stepping_along_it_first_touches) {
    plaza_random random = {2};
    int hits = 0;
    for (int trial = 0; trial < 3000; trial++) {
        body a, b;
        make_body(&a, &random, trial % 2);
        make_body(&b, &random, trial % 2);
        dvec away = dvec_from(random_vector(&random, 6, trial % 2));
        a.convex.center = dvec_add(a.convex.center, away);
        plaza_sweep cast = {&a.convex, dvec_scale(away, -1.5), false};
        if (gap_after(&cast, 0, &b.convex) < 0.01) continue;
        plaza_touch touch;
        double fraction = plaza_convex_cast(&cast, &b.convex, 1, &touch);
        if (fraction >= 0) {
            hits++;
            assert_near(gap_after(&cast, fraction, &b.convex), 0, 2e-5);
            assert_between(dvec_dot(touch.normal, cast.delta), -100, 1e-3);
        }
        for (int step = 0; step <= 40; step++) {
            assert_between(gap_after(&cast, (fraction < 0 ? 1 : fraction) * step / 40, &b.convex), -1e-6, 100);
        }
    }
    assert_between(hits, 500, 2500);
}

TEST(a_capsule_stops_at_a_face_and_at_an_edge) {
    plaza_convex person = plaza_convex_standing(vec3(-5, 0, 0), 0.3F, 1.8F);
    plaza_convex box = {.center = {0, 1, 0}, .axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, .count = 3};
    plaza_sweep cast = {&person, {10, 0, 0}, false};
    plaza_touch touch;
    assert_near(plaza_convex_cast(&cast, &box, 1, &touch), 0.37, 1e-5);
    assert_at(dvec_round(touch.normal), vec3(-1, 0, 0), 1e-6);
    person.center.z = 1.18; /* A 3-4-5 triangle with the radius. */
    assert_near(plaza_convex_cast(&cast, &box, 1, &touch), 0.376, 1e-5);
    person.center.z = 1.301;
    assert_true(plaza_convex_cast(&cast, &box, 1, &touch) < 0);
}

TEST(a_hull_of_many_points_keeps_its_true_corners) {
    static plaza_vec3 points[3000];
    plaza_vec3 kept[PLAZA_HULL_MAX_POINTS];
    plaza_random random = {3};
    for (size_t i = 0; i < PLAZA_COUNT(points); i++) points[i] = random_point(&random, 0.99F);
    for (size_t i = 0; i < 8; i++) points[300 * i] = vec3(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1);
    assert_int_equal(plaza_hull_reduce(points, PLAZA_COUNT(points), kept), 8);

    for (size_t i = 0; i < PLAZA_COUNT(points); i++) points[i] = vec3_unit(points[i]);
    plaza_convex ball = {.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, .points = kept, .kind = PLAZA_CORE_POINTS};
    ball.count = plaza_hull_reduce(points, PLAZA_COUNT(points), kept);
    for (size_t i = 0; i < PLAZA_COUNT(points); i++) {
        dvec out = dvec_from(points[i]);
        assert_between(dvec_dot(plaza_convex_support(&ball, out), out), 0.94, 1.001);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENE_TEST(no_direction_shows_a_larger_gap_or_a_shorter_way_out),
        SCENE_TEST(a_cast_ends_where_stepping_along_it_first_touches),
        SCENE_TEST(a_capsule_stops_at_a_face_and_at_an_edge),
        SCENE_TEST(a_hull_of_many_points_keeps_its_true_corners),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
