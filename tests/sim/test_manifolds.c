/* Hulls' faces and contact manifolds, against the exact tests of convex.h. */
#include "sim/collision/convex.h"
#include "sim/collision/shape.h"
#include "sim/dynamics/manifold/narrow_phase.h"
#include "tests/support/bodies.h"

static plaza_narrow_phase narrow_phase;

/* Every point is behind every face, and the faces close the surface. */
static void check_hull(const plaza_shape *hull, float size) {
    const plaza_polytope *polytope = hull->polytope;
    plaza_vec3 vector_area = ORIGIN;
    for (const plaza_face *face = polytope->faces; face < polytope->faces + polytope->face_count; face++) {
        const uint8_t *loop = &polytope->loops[face->first];
        plaza_vec3 first = hull->points[loop[0]], area = ORIGIN;
        for (uint32_t i = 0; i < hull->point_count; i++) {
            assert_between(vec3_dot(vec3_sub(hull->points[i], first), face->normal), -INFINITY, 5e-4 * size);
        }
        for (uint32_t i = 2; i < face->count; i++) {
            area = vec3_add(
                area, vec3_cross(vec3_sub(hull->points[loop[i - 1]], first), vec3_sub(hull->points[loop[i]], first)));
        }
        assert_between(vec3_dot(area, face->normal), -1e-6 * size * size, INFINITY);
        vector_area = vec3_add(vector_area, area);
    }
    assert_at(vector_area, ORIGIN, 2e-3 * size * size);
}

TEST(a_hull_is_closed_and_holds_its_points_however_they_are_placed) {
    plaza_random random = {1};
    for (int round = 0; round < 600; round++) {
        plaza_vec3 points[PLAZA_HULL_MAX_POINTS];
        uint32_t count = 8 + plaza_random_below(&random, PLAZA_HULL_MAX_POINTS - 7);
        plaza_quat turn = round % 2 ? random_rotation(&random) : UPRIGHT;
        for (uint32_t i = 0; i < count; i++) {
            plaza_vec3 point = random_point(&random, 1);
            if (round % 3 == 0) point = vec3_unit(point);
            if (round % 3 == 1) {
                point = vec3(roundf(2 * point.x), roundf(2 * point.y), roundf(2 * point.z)); /* Many in one plane. */
            }
            points[i] = quat_rotate(turn, point);
        }
        plaza_shape *hull = hull_shape(points, count);
        assert_between(hull->polytope->face_count, 4, PLAZA_POLYTOPE_MAX_FACES);
        check_hull(hull, vec3_length(aabb_size(hull->bounds)));
        plaza_shape_release(hull);
    }
}

TEST(triangles_in_one_plane_are_one_face) {
    plaza_shape *cylinder;
    assert_ok(plaza_shape_cylinder(0.3F, 0.4F, 1, NULL, &cylinder, NULL));
    assert_int_equal(cylinder->polytope->face_count, 34);
    assert_int_equal(cylinder->polytope->edge_count, 96);
    plaza_shape_release(cylinder);
    plaza_shape *square =
        hull_shape((const plaza_vec3[]){{0, 0, 0}, {1, 1, 0}, {0.5F, 0.5F, 0.5F}, {1, 1, 1}, {0, 0, 1}}, 5);
    assert_true(square->polytope->is_flat);
    assert_int_equal(square->polytope->face_count, 2);
    assert_int_equal(square->polytope->edge_count, 4);
    plaza_shape_release(square);
}

enum { SPHERE, CAPSULE, BOX, SHEARED_BOX, ROCK, CYLINDER, TRIANGLE, KINDS };

static plaza_shape *random_piece(plaza_random *random, int kind, plaza_convex *placed) {
    plaza_shape *shape = NULL;
    plaza_transform place = plaza_transform_make(ORIGIN, random_rotation(random), vec3_splat(1));
    float size = plaza_random_range(random, 0.2F, 0.6F);
    if (kind == SPHERE) shape = sphere_shape(size);
    if (kind == CAPSULE) shape = capsule_shape(size / 2, 1.5F);
    if (kind == BOX || kind == SHEARED_BOX) shape = box_shape(vec3(size, 0.7F, 1.3F));
    if (kind == SHEARED_BOX || kind == ROCK) {
        place.x = vec3_add_scaled(vec3_scale(place.x, size < 0.4F ? -1.2F : 1.2F), place.y, 0.4F);
    }
    if (kind == ROCK) shape = rock_shape(random, size + 0.2F);
    if (kind == CYLINDER) assert_ok(plaza_shape_cylinder(size, size, 1, NULL, &shape, NULL));
    if (kind != TRIANGLE) {
        *placed = plaza_shape_place(shape, &place);
        return shape;
    }
    assert_ok(plaza_shape_mesh((const plaza_vec3[]){{-1, 0, -size}, {1, 0, -size}, {0, 0, 1}}, 3,
                               (const uint32_t[]){0, 1, 2}, 1, NULL, &shape, NULL));
    REQUIRE(plaza_shape_place_triangle(shape, 0, &place, placed));
    return shape;
}

static double gap_between(const plaza_convex *a, const plaza_convex *b, plaza_touch *touch) {
    REQUIRE(plaza_convex_gap(a, b, INFINITY, touch));
    return touch->gap;
}

/* The two are first brought to within a few centimetres of touching, either way. */
static void check_pair(plaza_random *random, plaza_convex a, plaza_convex b) {
    plaza_touch touch;
    a.center = dvec_from(vec3_scale(vec3_unit(random_point(random, 1)), 4));
    double excess = gap_between(&a, &b, &touch) - plaza_random_range(random, -0.01F, 0.04F);
    a.center = dvec_add_scaled(a.center, touch.normal, -excess);
    double gap = gap_between(&a, &b, &touch);

    plaza_piece first = plaza_piece_from(&a, ORIGIN), second = plaza_piece_from(&b, ORIGIN);
    plaza_manifold manifold;
    plaza_narrow_phase_begin(&narrow_phase, &first);
    if (!plaza_narrow_phase_collide(&narrow_phase, &second, 0.02F, &manifold)) {
        assert_between(gap, -0.002, INFINITY);
        return;
    }
    assert_near(vec3_length(manifold.normal), 1, 1e-4);
    /* It may stop the two a little early, but it invents no overlap that would show, and it finds each real one. */
    assert_between(plaza_manifold_gap(&manifold), fmin(4 * gap, 0) - 0.004, gap < -0.002 ? 0 : 0.02);
    for (const plaza_manifold_point *point = manifold.points; point < manifold.points + manifold.count; point++) {
        plaza_convex on_a = {.center = dvec_from(point->at)},
                     on_b = {.center = dvec_from(vec3_add_scaled(point->at, manifold.normal, -point->gap))};
        assert_between(gap_between(&on_a, &a, &touch), -0.035, 0.035);
        assert_between(gap_between(&on_b, &b, &touch), -0.035, 0.035);
    }
}

TEST(a_manifold_agrees_with_the_exact_gap_for_every_kind_of_pair) {
    plaza_random random = {2};
    for (int round = 0; round < 500 * TRIANGLE * KINDS; round++) {
        plaza_convex a, b;
        plaza_shape *shapes[] = {random_piece(&random, round % TRIANGLE, &a),
                                 random_piece(&random, round / TRIANGLE % KINDS, &b)};
        check_pair(&random, a, b);
        for (int i = 0; i < 2; i++) plaza_shape_release(shapes[i]);
    }
}

TEST(sines_and_angles_are_within_a_float_of_the_true_ones) {
    plaza_random random = {3};
    for (int i = 0; i < 20000; i++) {
        float angle = plaza_random_range(&random, -1, 1) * (i % 2 ? 4.0F : 1e4F);
        plaza_vec3 point = random_point(&random, 5);
        assert_near(plaza_sincos(angle).sine, sin((double)angle), 4e-8);
        assert_near(plaza_sincos(angle).cosine, cos((double)angle), 4e-8);
        assert_near(plaza_atan2(point.y, point.x), atan2((double)point.y, (double)point.x), 1.3e-7);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        BODY_TEST(a_hull_is_closed_and_holds_its_points_however_they_are_placed),
        BODY_TEST(triangles_in_one_plane_are_one_face),
        BODY_TEST(a_manifold_agrees_with_the_exact_gap_for_every_kind_of_pair),
        BODY_TEST(sines_and_angles_are_within_a_float_of_the_true_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
