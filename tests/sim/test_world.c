/* Shapes, colliders and queries, through the public functions. */
#include "sim/collision/world.h"
#include "tests/support/scene.h"

static float rolling(float x, float z) {
    return sinf(x) * cosf(z * 0.7F);
}

static float level(float x, float z) {
    return 0 * (x + z);
}

static plaza_hit ray(plaza_vec3 from, plaza_vec3 delta, const plaza_filter *filter) {
    plaza_probe probe = plaza_probe_point(from);
    plaza_hit hit = {.distance = -1};
    int32_t found = plaza_world_cast(world, &probe, delta, filter, &hit);
    assert_int_equal(found, plaza_world_cast_any(world, &probe, delta, filter));
    assert_int_equal(found, hit.collider != 0);
    return hit;
}

static float distance_from_east(float y, const plaza_filter *filter) {
    return ray(vec3(10, y, 0), vec3(-20, 0, 0), filter).distance;
}

TEST(each_shape_is_as_large_as_its_scale_makes_it) {
    plaza_shape *sphere = NULL, *cylinder = NULL, *compound = NULL, *box = box_shape(vec3(2, 2, 2));
    assert_ok(plaza_shape_sphere(0.5F, NULL, &sphere, NULL));
    assert_ok(plaza_shape_cylinder(1, 0, 2, NULL, &cylinder, NULL));
    const plaza_transform parts[] = {plaza_transform_at(vec3(0, 0, 0), 0), plaza_transform_at(vec3(2, 0, 0), 0)};
    assert_ok(plaza_shape_compound((plaza_shape *[]){box, sphere}, parts, 2, NULL, &compound, NULL));
    scene_open(8);
    add_solid(box, plaza_transform_make(vec3(0, 0, 0), turn_about(vec3(0, 1, 0), 45), vec3(2, 1, 2)));
    add_solid(sphere, plaza_transform_make(vec3(0, 10, 0), UPRIGHT, vec3(1, 1, 4)));
    add_solid(capsule_shape(0.5F, 3),
              plaza_transform_make(vec3(0, 20, 0), turn_about(vec3(0, 0, 1), 90), vec3(1, 2, 1)));
    add_solid(cylinder, plaza_transform_make(vec3(0, 30, 0), UPRIGHT, vec3(3, 1, 1)));
    add_solid(compound, plaza_transform_make(vec3(0, 40, 0), UPRIGHT, vec3(1, 3, 1)));
    add_solid(terrain_shape(2, level),
              plaza_transform_make(vec3(3, 49, -1), turn_about(vec3(0, 0, 1), -90), vec3(-1, 5, 1)));

    assert_near(distance_from_east(0, NULL), 10 - 2 * sqrt(2), 1e-4);
    assert_near(distance_from_east(10, NULL), 8, 1e-4);
    assert_near(distance_from_east(20, NULL), 7.5, 1e-4);
    assert_near(distance_from_east(30, NULL), 8.5, 1e-4);
    assert_near(distance_from_east(40, NULL), 6.5, 1e-4); /* Its sphere stays round. */
    assert_int_equal(ray(vec3(10, 40, 0), vec3(-20, 0, 0), NULL).piece, 1);
    assert_near(ray(vec3(2, 40, 10), vec3(0, 0, -20), NULL).distance, 8.5, 1e-4);
    assert_near(distance_from_east(50, NULL), 7, 1e-4);
    assert_at(ray(vec3(-10, 50, 0), vec3(20, 0, 0), NULL).normal, vec3(-1, 0, 0), 1e-5); /* From behind. */
}

TEST(no_ray_slips_between_the_triangles_of_a_mesh) {
    scene_open(1);
    add_solid(terrain_shape(16, rolling), plaza_transform_make(vec3(8000, 0, -8000), UPRIGHT, vec3(0.5F, 1, 0.5F)));
    for (int i = 1; i < 64; i++) {
        for (int j = 1; j < 64; j++) {
            assert_between(ray(vec3(8000 + (float)i / 8, 5, -8000 + (float)j / 8), vec3(0, -10, 0), NULL).distance, 4,
                           6);
        }
    }
}

TEST(results_go_in_the_callers_buffer_which_reports_overflow) {
    scene_open(10);
    plaza_collider_id ids[10], found[3];
    for (int i = 0; i < 10; i++) ids[i * 7 % 10] = add_box(vec3((float)(i * 7 % 10), 0, 0), vec3_splat(0.5F));
    plaza_hit hits[4] = {[3].user = 77};
    plaza_probe ball = plaza_probe_sphere(vec3(-5, 0, 0), 0.25F),
                all = plaza_probe_box(vec3(0, 0, 0), UPRIGHT, vec3(30, 1, 1));
    assert_int_equal(plaza_world_cast_all(world, &ball, vec3(20, 0, 0), NULL, hits, 3), 10);
    for (int i = 0; i < 3; i++) {
        assert_int_equal(hits[i].collider, ids[i]);
        assert_near(hits[i].distance, 4.5 + i, 1e-4);
        assert_at(hits[i].point, vec3((float)i - 0.25F, 0, 0), 1e-4);
    }
    assert_int_equal(hits[3].user, 77);
    assert_int_equal(plaza_world_overlap(world, &all, NULL, found, 3), 10);
    assert_int_equal(plaza_world_overlap(world, &all, NULL, NULL, 0), 10);
}

TEST(penetration_and_the_closest_point_say_how_far_and_which_way) {
    scene_open(2);
    plaza_collider_id wall = add_box(vec3(2, 0, 0), vec3(2, 10, 10)), floor = add_box(vec3(0, -1, 0), vec3(10, 2, 10));
    plaza_probe crate = plaza_probe_box(vec3(0.9F, 0.4F, 0), UPRIGHT, vec3(1, 1, 1));
    plaza_hit hits[2];
    assert_int_equal(plaza_world_penetration(world, &crate, NULL, hits, 2), 2);
    assert_true(hits[0].collider == wall && hits[1].collider == floor);
    assert_at(vec3_scale(hits[0].normal, hits[0].distance), vec3(-0.4F, 0, 0), 1e-5);
    assert_at(vec3_scale(hits[1].normal, hits[1].distance), vec3(0, 0.1F, 0), 1e-5);

    assert_true(plaza_world_closest_point(world, vec3(6, 9, 0), INFINITY, NULL, hits));
    assert_at(hits->point, vec3(3, 5, 0), 1e-5);
    assert_near(hits->distance, 5, 1e-5);
    assert_false(plaza_world_closest_point(world, vec3(6, 9, 0), 4.9F, NULL, hits));
    assert_true(plaza_world_closest_point(world, vec3(6, 9, 0), INFINITY, &(plaza_filter){.only = floor}, hits));
    assert_at(hits->point, vec3(5, 0, 0), 1e-5);
    assert_true(plaza_world_closest_point(world, vec3(1.2F, 3, 0), 0, NULL, hits));
    assert_at(hits->point, vec3(1.2F, 3, 0), 0);
    assert_at(hits->normal, vec3(-1, 0, 0), 1e-5);
}

TEST(a_cast_ignores_what_it_starts_in_unless_asked_and_can_always_leave) {
    scene_open(1);
    add_box(vec3(0, 0, 0), vec3(2, 2, 2));
    const plaza_filter inside = {.flags = PLAZA_FIND_START_OVERLAPS};
    assert_near(ray(vec3(0.9F, 0, 0), vec3(-1, 0, 0), NULL).distance, -1, 0);
    assert_near(ray(vec3(0.9F, 0, 0), vec3(-1, 0, 0), &inside).distance, 0, 0);
    assert_near(ray(vec3(0.9F, 0, 0), vec3(1, 0, 0), &inside).distance, -1, 0);
}

TEST(a_character_is_filtered_by_owner_part_layer_and_enabled_state) {
    enum { HEAD = 1, SHIELD = 2, GLASS = 5 };
    scene_open(8);
    plaza_collider_id knight = add_group(vec3(0, 0, 50)), ids[3];
    for (uint32_t part = 0; part < 3; part++) {
        plaza_transform place = plaza_transform_at(vec3((float)part, 0, 0), 0);
        ids[part] = add_collider(box_shape(vec3(1, 1, 1)), (plaza_collider){place, knight, .part = part});
    }
    add_collider(box_shape(vec3(1, 1, 1)), (plaza_collider){plaza_transform_at(vec3(-3, 0, 0), 0), .layer = GLASS});
    add_collider(box_shape(vec3(1, 1, 1)),
                 (plaza_collider){plaza_transform_at(vec3(6, 0, 0), 0), .flags = PLAZA_COLLIDER_TRIGGER});
    move_to(knight, vec3(0, 0, 0));

    assert_near(distance_from_east(0, NULL), 7.5, 1e-4);
    assert_near(distance_from_east(0, &(plaza_filter){.flags = PLAZA_FIND_TRIGGERS}), 3.5, 1e-4);
    assert_near(distance_from_east(0, &(plaza_filter){.parts = 1 << HEAD}), 8.5, 1e-4);
    assert_near(distance_from_east(0, &(plaza_filter){.except = ids[SHIELD]}), 8.5, 1e-4);
    assert_near(distance_from_east(0, &(plaza_filter){.only = ids[0]}), 9.5, 1e-4);
    assert_near(distance_from_east(0, &(plaza_filter){.except = knight}), 12.5, 1e-4);
    assert_near(distance_from_east(0, &(plaza_filter){.layers = 1 << GLASS}), 12.5, 1e-4);
    assert_near(distance_from_east(0, &(plaza_filter){.flags = PLAZA_SKIP_KINEMATIC}), 12.5, 1e-4);
    assert_near(distance_from_east(0, &(plaza_filter){.only = knight, .layers = 1 << GLASS}), -1, 0);
    assert_ok(plaza_world_set_enabled(world, ids[SHIELD], 0, NULL));
    assert_near(distance_from_east(0, NULL), 8.5, 1e-4);
    assert_ok(plaza_world_set_enabled(world, knight, 0, NULL));
    assert_near(distance_from_east(0, NULL), 12.5, 1e-4);
    assert_near(distance_from_east(0, &(plaza_filter){.only = ids[0]}), -1, 0);
    assert_ok(plaza_world_remove(world, knight, NULL));
    assert_status(plaza_world_remove(world, ids[HEAD], NULL), PLAZA_ERR_STALE_ID);
}

TEST(a_group_with_a_motion_is_wherever_the_querys_time_puts_it) {
    scene_open(2);
    plaza_collider_id arm = add_group(vec3(0, 0, 0));
    add_collider(box_shape(vec3(1, 1, 1)), (plaza_collider){plaza_transform_at(vec3(0, 0, 4), 0), .owner = arm});
    plaza_keyframe turn[] = {{0}, {4000, 0, {0, 0, 0}, 2 * PLAZA_PI}};
    assert_ok(plaza_world_set_motion(world, arm, vec3(0, 0, 0), turn, 2, NULL));
    const int64_t years_us = INT64_C(4000000) * 100000000;
    assert_near(distance_from_east(0, NULL), -1, 0);
    assert_near(distance_from_east(0, &(plaza_filter){.time_us = years_us + 1000000}), 5.5, 1e-4);
    assert_near(distance_from_east(0, &(plaza_filter){.time_us = -1000000}), 13.5, 1e-4);

    plaza_error error;
    turn[1].yaw = 3;
    assert_status(plaza_world_set_motion(world, arm, vec3(0, 0, 0), turn, 2, &error), PLAZA_ERR_ARGUMENT);
    assert_contains(error.message, "keyframe 1: the last must have the offset and the heading of the first");
}

TEST(a_stale_id_cannot_touch_the_next_collider_in_its_slot) {
    scene_open(1);
    plaza_collider collider = {.transform = transform_identity()};
    plaza_collider_id old = add_box(vec3(0, 0, 0), vec3(1, 1, 1));
    plaza_shape *shape = box_shape(vec3(4, 4, 4));
    assert_status(plaza_world_add(world, shape, &collider, sizeof collider, NULL, NULL), PLAZA_ERR_LIMIT);
    assert_ok(plaza_world_remove(world, old, NULL));
    plaza_collider_id next = add_box(vec3(0, 0, 0), vec3(1, 1, 1));

    assert_int_equal((uint32_t)next, (uint32_t)old);
    assert_false(plaza_world_get(world, old, &collider, sizeof collider));
    assert_status(plaza_world_move(world, old, &collider.transform, NULL), PLAZA_ERR_STALE_ID);
    assert_status(plaza_world_set_shape(world, old, shape, NULL), PLAZA_ERR_STALE_ID);
    assert_status(plaza_world_remove(world, old, NULL), PLAZA_ERR_STALE_ID);
    assert_ok(plaza_world_set_shape(world, next, shape, NULL));
    move_to(next, vec3(1, 0, 0));
    assert_true(plaza_world_get(world, next, &collider, sizeof collider));
    assert_int_equal(collider.revision, 3);
    assert_near(distance_from_east(0, NULL), 7, 1e-4);
    plaza_shape_release(shape);
}

TEST(what_is_not_finite_or_has_no_size_gives_an_error_or_nothing) {
    scene_open(2);
    plaza_collider_id box = add_box(vec3(0, 0, 0), vec3(2, 2, 2));
    const float faults[] = {NAN, INFINITY, -INFINITY, 3e38F};
    plaza_shape *shape = NULL;
    plaza_hit hit;
    for (size_t i = 0; i < PLAZA_COUNT(faults); i++) {
        plaza_vec3 bad = vec3(faults[i], 0, 0);
        plaza_transform transforms[] = {plaza_transform_at(bad, 0), transform_scaling(vec3(0, 0, 0), bad)};
        for (int j = 0; j < 2; j++) {
            assert_status(plaza_world_move(world, box, &transforms[j], NULL), PLAZA_ERR_ARGUMENT);
        }
        assert_status(plaza_shape_sphere(faults[i], NULL, &shape, NULL), PLAZA_ERR_ARGUMENT);
        assert_status(plaza_shape_hull(&bad, 1, NULL, &shape, NULL), PLAZA_ERR_ARGUMENT);
        plaza_probe probe = plaza_probe_sphere(vec3(0, 0, 0), faults[i]);
        assert_int_equal(plaza_world_overlap(world, &probe, NULL, NULL, 0), 0);
        assert_int_equal(plaza_world_penetration(world, &probe, NULL, NULL, 0), 0);
        assert_false(plaza_world_closest_point(world, bad, INFINITY, NULL, &hit));
        assert_near(ray(bad, vec3(-1, 0, 0), NULL).distance + ray(vec3(5, 0, 0), bad, NULL).distance, -2, 0);
    }
    assert_near(ray(vec3(1, 0, 0), vec3(0, 0, 0), NULL).distance, -1, 0);
    assert_near(ray(vec3(-5, 0, 0), vec3(3e38F, 0, 0), NULL).distance, 4, 1e-4);

    const plaza_vec3 line[] = {{5, -1, 0}, {5, 0, 0}, {5, 1, 0}};
    plaza_error error;
    assert_status(plaza_shape_mesh(line, 3, (uint32_t[]){0, 1, 3}, 1, NULL, &shape, &error), PLAZA_ERR_ARGUMENT);
    assert_contains(error.message, "triangle 0 uses vertex 3, of 3");
    assert_ok(plaza_shape_mesh(line, 3, (uint32_t[]){0, 1, 2, 1, 1, 1}, 2, NULL, &shape, NULL));
    add_solid(shape, transform_identity());
    plaza_probe ball = plaza_probe_sphere(vec3(10, 0, 0), 0.5F);
    assert_true(plaza_world_cast(world, &ball, vec3(-20, 0, 0), NULL, &hit));
    assert_near(hit.distance, 8.5, 1e-4);
}

/* ---- A world of everything, against going through every piece of it */

static plaza_transform random_transform(plaza_random *random, float reach) {
    plaza_vec3 position = random_point(random, reach), scale = vec3_add(random_point(random, 0.7F), vec3_splat(1));
    if (plaza_random_below(random, 4) == 0) scale.x = -scale.x;
    return plaza_transform_make(position, random_rotation(random), scale);
}

static plaza_shape *random_shape(plaza_random *random, int depth) {
    plaza_shape *shape = NULL, *children[3];
    plaza_transform transforms[3];
    switch (plaza_random_below(random, depth < 2 ? 6 : 5)) {
    case 0: assert_ok(plaza_shape_sphere(0.8F, NULL, &shape, NULL)); return shape;
    case 1: return capsule_shape(0.5F, 2.5F);
    case 2: return box_shape(vec3(1, 2, 3));
    case 3: assert_ok(plaza_shape_cylinder(1, 0.5F, 2, NULL, &shape, NULL)); return shape;
    case 4: return terrain_shape(3, rolling);
    default:
        for (int i = 0; i < 3; i++) children[i] = random_shape(random, depth + 1);
        for (int i = 0; i < 3; i++) transforms[i] = random_transform(random, 1.5F);
        assert_ok(plaza_shape_compound(children, transforms, 3, NULL, &shape, NULL));
        for (int i = 0; i < 3; i++) plaza_shape_release(children[i]);
        return shape;
    }
}

typedef struct answer {
    double gap, fraction; /* The least of any piece. */
} answer;

static void try_pieces(const plaza_shape *shape, const plaza_transform *transform, const plaza_sweep *cast,
                       answer *best) {
    for (uint32_t i = 0; i < PLAZA_MAX(shape->count, 1); i++) {
        plaza_convex piece;
        plaza_touch touch;
        if (shape->kind == PLAZA_COMPOUND) {
            plaza_transform inner = transform_compose(transform, &shape->transforms[i]);
            try_pieces(shape->children[i], &inner, cast, best);
            continue;
        }
        if (shape->kind == PLAZA_MESH) REQUIRE(plaza_shape_place_triangle(shape, i, transform, &piece));
        if (shape->kind != PLAZA_MESH) piece = plaza_shape_place(shape, transform);
        if (plaza_convex_gap(cast->shape, &piece, fmax(best->gap, 0), &touch)) best->gap = fmin(best->gap, touch.gap);
        double fraction = plaza_convex_cast(cast, &piece, 1, &touch);
        if (fraction >= 0) best->fraction = fmin(best->fraction, fraction);
    }
}

static const plaza_hit *hit_on(const plaza_hit *hits, uint32_t count, plaza_collider_id collider) {
    while (count && hits->collider != collider) hits++, count--;
    return count ? hits : NULL;
}

static uint32_t compare_queries(const plaza_probe *probe, plaza_vec3 delta, const plaza_filter *filter) {
    plaza_hit hits[128], depths[128], first = {.distance = INFINITY};
    plaza_convex shape;
    REQUIRE(plaza_convex_from_probe(probe, &shape));
    uint32_t hit_count = plaza_world_cast_all(world, probe, delta, filter, hits, 128), touching = 0;
    uint32_t depth_count = plaza_world_penetration(world, probe, filter, depths, 128);
    double nearest = INFINITY;
    for (const plaza_slot *slot = world->slots; slot < world->slots + world->used; slot++) {
        if (!slot->shape) continue;
        plaza_transform transform = plaza_world_transform(world, slot, filter->time_us);
        answer best = {INFINITY, INFINITY};
        try_pieces(slot->shape, &transform, &(plaza_sweep){&shape, dvec_from(delta), false}, &best);
        const plaza_hit *hit = hit_on(hits, hit_count, slot->id), *depth = hit_on(depths, depth_count, slot->id);
        assert_near(hit ? hit->distance : -1, isfinite(best.fraction) ? best.fraction * vec3_length(delta) : -1, 1e-3);
        assert_near(depth ? depth->distance : 0, fmax(-best.gap, 0), 1e-4);
        touching += best.gap <= 0;
        nearest = fmin(nearest, fmax(best.gap, 0));
    }
    assert_int_equal(plaza_world_overlap(world, probe, filter, NULL, 0), touching);
    assert_int_equal(plaza_world_cast(world, probe, delta, filter, &first), hit_count > 0);
    if (hit_count) assert_near(first.distance, hits->distance, 1e-4);
    if (shape.count == 0 && shape.radius == 0 && isfinite(nearest)) {
        assert_true(plaza_world_closest_point(world, probe->center, INFINITY, filter, &first));
        assert_near(first.distance, nearest, 1e-4);
    }
    return hit_count + touching;
}

static plaza_probe random_probe(plaza_random *random) {
    plaza_vec3 center = random_point(random, 14), offset = random_point(random, 2);
    switch (plaza_random_below(random, 4)) {
    case 0: return plaza_probe_point(center);
    case 1: return plaza_probe_sphere(center, 1);
    case 2: return plaza_probe_capsule(center, vec3_add(center, offset), 0.4F);
    default: return plaza_probe_box(center, random_rotation(random), vec3_abs(offset));
    }
}

TEST(every_query_agrees_with_brute_force_through_random_changes) {
    enum { COLLIDERS = 60, GROUPS = 3 };
    scene_open(COLLIDERS + GROUPS);
    plaza_random random = {1};
    plaza_collider_id ids[COLLIDERS] = {0}, groups[2 * GROUPS] = {0};
    for (int i = 0; i < GROUPS; i++) groups[i] = add_group(random_point(&random, 5));
    const plaza_keyframe path[] = {{0}, {1000, 1, {4, 2, 0}, 2}, {3000, 0, {0, 0, 0}, 0}};
    assert_ok(plaza_world_set_motion(world, groups[0], vec3(1, 0, 1), path, 3, NULL));
    uint32_t found = 0;
    for (uint32_t change = 0; change < 4000; change++) {
        plaza_collider_id *id = &ids[plaza_random_below(&random, COLLIDERS)];
        plaza_transform transform = random_transform(&random, 10);
        if (!*id) {
            plaza_collider_id owner = groups[plaza_random_below(&random, 2 * GROUPS)];
            *id = add_collider(random_shape(&random, 0), (plaza_collider){transform, .owner = owner});
        } else if (change % 4 == 0) {
            assert_ok(plaza_world_remove(world, *id, NULL));
            *id = 0;
        } else {
            assert_ok(plaza_world_move(world, change % 4 == 1 ? groups[change % GROUPS] : *id, &transform, NULL));
        }
        plaza_bvh *solids = world->trees[PLAZA_SOLID_TREE];
        if (!plaza_bvh_use_instructions(solids, change % 3)) plaza_bvh_use_instructions(solids, 0);
        plaza_probe probe = random_probe(&random);
        plaza_filter filter = {.time_us = plaza_random_below(&random, 6000000)};
        found += compare_queries(&probe, random_point(&random, 15), &filter);
    }
    assert_true(found > 1000);
}

TEST(each_allocation_may_fail_and_nothing_leaks) {
    const plaza_vec3 corners[] = {{0, 0, 0}, {1, 0, 0}, {0, 0, 1}};
    const plaza_transform places[] = {transform_identity(), transform_identity()};
    for (int64_t fail_at = 1;; fail_at++) {
        counting_allocator counter;
        counting_allocator_init(&counter, fail_at);
        const plaza_allocator *allocator = &counter.allocator;
        plaza_shape *shapes[3] = {0};
        plaza_collider member = {.transform = transform_identity()};
        plaza_status status = plaza_world_create(32, allocator, &world, NULL);
        if (!status) status = plaza_shape_mesh(corners, 3, (uint32_t[]){0, 1, 2}, 1, allocator, &shapes[0], NULL);
        if (!status) status = plaza_shape_hull(corners, 3, allocator, &shapes[1], NULL);
        if (!status) status = plaza_shape_compound(shapes, places, 2, allocator, &shapes[2], NULL);
        if (!status) status = plaza_world_add_group(world, places, &member.owner, NULL);
        for (int i = 0; !status && i < 20; i++) {
            status = plaza_world_add(world, shapes[2], &member, sizeof member, NULL, NULL);
        }
        assert_status(status, counter.calls < fail_at ? PLAZA_OK : PLAZA_ERR_MEMORY);
        for (int i = 0; i < 3; i++) plaza_shape_release(shapes[i]);
        scene_close(NULL);
        assert_int_equal(counter.live, 0);
        if (status == PLAZA_OK) break;
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENE_TEST(each_shape_is_as_large_as_its_scale_makes_it),
        SCENE_TEST(no_ray_slips_between_the_triangles_of_a_mesh),
        SCENE_TEST(results_go_in_the_callers_buffer_which_reports_overflow),
        SCENE_TEST(penetration_and_the_closest_point_say_how_far_and_which_way),
        SCENE_TEST(a_cast_ignores_what_it_starts_in_unless_asked_and_can_always_leave),
        SCENE_TEST(a_character_is_filtered_by_owner_part_layer_and_enabled_state),
        SCENE_TEST(a_group_with_a_motion_is_wherever_the_querys_time_puts_it),
        SCENE_TEST(a_stale_id_cannot_touch_the_next_collider_in_its_slot),
        SCENE_TEST(what_is_not_finite_or_has_no_size_gives_an_error_or_nothing),
        SCENE_TEST(every_query_agrees_with_brute_force_through_random_changes),
        SCENE_TEST(each_allocation_may_fail_and_nothing_leaks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
