#include "sim/collision/triggers.h"
#include "tests/support/testing.h"

static const plaza_capsule person = {0.3F, 1.8F};

static plaza_collider_id add(plaza_world *world, plaza_layer layer, float x, float width, uint32_t tag) {
    plaza_collider_id id = 0;
    assert_ok(plaza_world_add(world, layer, (plaza_box){{x, 2, 0}, {width, 4, 10}, 0}, tag, &id));
    return id;
}

/* As "+1 -1": the tags that were entered and exited, in order. */
static const char *spell(const plaza_trigger_events *events) {
    static char text[512];
    size_t length = 0;
    text[0] = '\0';
    for (uint32_t i = 0; i < events->count; i++) {
        length += (size_t)snprintf(text + length, sizeof text - length, "%s%c%u", i ? " " : "",
                                   events->list[i].entered ? '+' : '-', events->list[i].tag);
    }
    return text;
}

TEST(a_capsule_stops_at_a_face_an_edge_and_a_turned_box) {
    plaza_obb box = plaza_obb_from_box((plaza_box){{0, 1, 0}, {2, 2, 2}, 0});
    plaza_hit hit;
    REQUIRE(plaza_capsule_cast(person, vec3(-5, 0, 0), vec3(10, 0, 0), &box, &hit));
    assert_near(hit.fraction, 0.37, 1e-4);
    assert_at(hit.normal, vec3(-1, 0, 0), 1e-5);
    REQUIRE(plaza_capsule_cast(person, vec3(-5, 0, 1.18F), vec3(10, 0, 0), &box, &hit));
    assert_near(hit.fraction, 0.376, 1e-4); /* A 3-4-5 triangle with the radius. */
    assert_false(plaza_capsule_cast(person, vec3(-5, 0, 1.31F), vec3(10, 0, 0), &box, &hit));
    assert_false(plaza_capsule_cast(person, vec3(-5, 2.01F, 0), vec3(10, 0, 0), &box, &hit));

    /* A long box turned by 45 degrees toward +X. */
    box = plaza_obb_from_box((plaza_box){{0, 1, 0}, {0.2F, 2, 20}, PLAZA_PI / 4});
    REQUIRE(plaza_capsule_cast(person, vec3(-5, 0, 3), vec3(10, 0, 0), &box, &hit));
    assert_near(-5 + 10 * hit.fraction, 3 - 0.4 * M_SQRT2, 1e-3);
}

TEST(casts_agree_with_stepping_along_the_way) {
    plaza_random random = {3};
    int hits = 0;
    for (int trial = 0; trial < 3000; trial++) {
        plaza_vec3 normal, size = vec3_add(random_point(&random, 2), vec3(2.1F, 2.1F, 2.1F));
        plaza_obb box = plaza_obb_from_box((plaza_box){{0, 0, 0}, size, plaza_random_range(&random, -3, 3)});
        plaza_vec3 from = random_point(&random, 5), delta = vec3_sub(random_point(&random, 5), from);
        if (plaza_capsule_gap(person, from, &box, &normal) < 0.01F) continue;
        plaza_hit hit = {.fraction = 1};
        if (plaza_capsule_cast(person, from, delta, &box, &hit)) {
            hits++;
            assert_near(plaza_capsule_gap(person, vec3_add_scaled(from, delta, hit.fraction), &box, &normal), 0, 2e-4);
        }
        for (int step = 0; step <= 200; step++) {
            plaza_vec3 at = vec3_add_scaled(from, delta, hit.fraction * (float)step / 200);
            assert_between(plaza_capsule_gap(person, at, &box, &normal), -1e-3, 100);
        }
    }
    assert_true(hits > 300);
}

TEST(a_stale_id_cannot_touch_the_next_collider_in_its_slot) {
    plaza_world *world = plaza_world_create(NULL, 1);
    plaza_box elsewhere = {{50, 0, 0}, {1, 1, 1}, 0};
    plaza_collider_id old = add(world, PLAZA_LAYER_SOLID, 0, 1, 1), spare;
    assert_status(plaza_world_add(world, PLAZA_LAYER_SOLID, elsewhere, 0, &spare), PLAZA_ERR_LIMIT);
    assert_ok(plaza_world_remove(world, old));
    plaza_collider_id new = add(world, PLAZA_LAYER_SOLID, 0, 1, 2);

    assert_int_equal((uint32_t) new, (uint32_t)old);
    assert_null(plaza_world_find(world, old));
    assert_status(plaza_world_reshape(world, old, elsewhere), PLAZA_ERR_STALE_ID);
    assert_status(plaza_world_remove(world, old), PLAZA_ERR_STALE_ID);
    assert_int_equal(plaza_world_find(world, new)->revision, 1);
    plaza_world_destroy(world);
}

TEST(reshaping_moves_a_collider_and_counts_a_revision) {
    plaza_world *world = plaza_world_create(NULL, 1);
    plaza_collider_id door = add(world, PLAZA_LAYER_SOLID, 0, 1, 0);
    plaza_hit hit;
    assert_true(plaza_world_cast(world, person, vec3(-5, 0, 0), vec3(10, 0, 0), &hit));
    assert_status(plaza_world_reshape(world, door, (plaza_box){{NAN, 0, 0}, {1, 1, 1}, 0}), PLAZA_ERR_ARGUMENT);
    assert_ok(plaza_world_reshape(world, door, (plaza_box){{0, 9, 0}, {1, 1, 1}, 0}));
    assert_false(plaza_world_cast(world, person, vec3(-5, 0, 0), vec3(10, 0, 0), &hit));
    assert_int_equal(plaza_world_find(world, door)->revision, 2);
    plaza_world_destroy(world);
}

TEST(thin_gates_crossed_in_one_stretch_fire_in_order) {
    plaza_world *world = plaza_world_create(NULL, 4);
    add(world, PLAZA_LAYER_TRIGGER, 4, 0.1F, 2);
    add(world, PLAZA_LAYER_TRIGGER, 2, 0.1F, 1);
    add(world, PLAZA_LAYER_TRIGGER, 6, 5, 3);
    add(world, PLAZA_LAYER_SOLID, 1, 0.1F, 9);
    plaza_overlaps overlaps = {0};
    plaza_trigger_events events;
    plaza_triggers_sweep(&overlaps, world, person, vec3(0, 0, 0), vec3(6, 0, 0), &events);
    assert_string_equal(spell(&events), "+1 -1 +3 +2 -2");
    plaza_triggers_clear(&overlaps, &events);
    assert_string_equal(spell(&events), "-3");
    assert_int_equal(events.list[0].reason, PLAZA_TRIGGER_OCCUPANT_GONE);
    plaza_world_destroy(world);
}

TEST(a_teleport_fires_only_where_it_starts_and_ends) {
    plaza_world *world = plaza_world_create(NULL, 3);
    for (uint32_t i = 0; i < 3; i++) add(world, PLAZA_LAYER_TRIGGER, 20 - 10 * (float)i, 2, i);
    plaza_overlaps overlaps = {0};
    plaza_trigger_events events;
    plaza_triggers_place(&overlaps, world, person, vec3(0, 0, 0), &events);
    plaza_triggers_place(&overlaps, world, person, vec3(20, 0, 0), &events);
    assert_string_equal(spell(&events), "-2 +0");
    plaza_world_destroy(world);
}

TEST(a_trigger_whose_slot_is_reused_exits_as_itself) {
    plaza_world *world = plaza_world_create(NULL, 1);
    plaza_collider_id old = add(world, PLAZA_LAYER_TRIGGER, 0, 2, 1);
    plaza_overlaps overlaps = {0};
    plaza_trigger_events events;
    plaza_triggers_place(&overlaps, world, person, vec3(0, 0, 0), &events);
    assert_ok(plaza_world_remove(world, old));
    add(world, PLAZA_LAYER_TRIGGER, 0, 2, 2);
    plaza_triggers_sweep(&overlaps, world, person, vec3(0, 0, 0), vec3(0.1F, 0, 0), &events);
    assert_string_equal(spell(&events), "-1 +2");
    assert_int_equal(events.list[0].reason, PLAZA_TRIGGER_REMOVED);
    plaza_world_destroy(world);
}

TEST(events_stay_paired_among_more_triggers_than_can_be_held) {
    enum { TRIGGERS = 120 };
    plaza_random random = {4};
    plaza_world *world = plaza_world_create(NULL, TRIGGERS);
    for (uint32_t i = 0; i < TRIGGERS; i++) {
        float x = plaza_random_range(&random, -20, 20);
        add(world, PLAZA_LAYER_TRIGGER, x, plaza_random_range(&random, 0.1F, 12), i);
    }
    plaza_overlaps overlaps = {0};
    bool inside[TRIGGERS] = {0};
    plaza_vec3 at = vec3(-30, 0, 0);
    for (int move = 0; move <= 2000; move++) {
        plaza_trigger_events events;
        plaza_vec3 to = vec3(plaza_random_range(&random, -30, 30), 0, plaza_random_range(&random, -7, 7));
        plaza_triggers_sweep(&overlaps, world, person, at, move < 2000 ? to : vec3(100, 0, 0), &events);
        at = to;
        for (uint32_t i = 0; i < events.count; i++) {
            assert_int_not_equal(inside[events.list[i].tag], events.list[i].entered);
            inside[events.list[i].tag] = events.list[i].entered;
        }
    }
    assert_null(memchr(inside, true, sizeof inside));
    plaza_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_capsule_stops_at_a_face_an_edge_and_a_turned_box),
        cmocka_unit_test(casts_agree_with_stepping_along_the_way),
        cmocka_unit_test(a_stale_id_cannot_touch_the_next_collider_in_its_slot),
        cmocka_unit_test(reshaping_moves_a_collider_and_counts_a_revision),
        cmocka_unit_test(thin_gates_crossed_in_one_stretch_fire_in_order),
        cmocka_unit_test(a_teleport_fires_only_where_it_starts_and_ends),
        cmocka_unit_test(a_trigger_whose_slot_is_reused_exits_as_itself),
        cmocka_unit_test(events_stay_paired_among_more_triggers_than_can_be_held),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
