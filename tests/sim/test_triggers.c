#include <plaza/triggers.h>

#include "sim/collision/crossings.h"
#include "tests/support/scene.h"

static plaza_triggers *triggers;
static plaza_trigger_event last;

static void open_triggers(uint32_t capacity) {
    plaza_triggers_destroy(triggers);
    triggers = NULL;
    scene_open(capacity);
    assert_ok(plaza_triggers_create(world, capacity, NULL, &triggers, NULL));
}

static plaza_collider_id add_gate(char name, float x, float width) {
    plaza_collider gate = {plaza_transform_at(vec3(x, 0, 0), 0), .user = (uint64_t)name,
                           .flags = PLAZA_COLLIDER_TRIGGER};
    return add_collider(box_shape(vec3(width, 4, 10)), gate);
}

static plaza_collider_id add_visitor(char name, float x) {
    plaza_collider body = {plaza_transform_at(vec3(x, 0, 0), 0), .user = (uint64_t)name};
    plaza_collider_id id = add_collider(capsule_shape(0.3F, 1.8F), body);
    assert_ok(plaza_triggers_watch(triggers, id, 0, NULL));
    return id;
}

/* One round, as "b+A b=C b-D": who entered, stayed in or exited what. */
static const char *round_with(int64_t time_us, void (*handler)(void)) {
    static char text[512];
    size_t length = 0;
    text[0] = '\0';
    plaza_triggers_step(triggers, time_us);
    while (plaza_triggers_poll(triggers, &last, sizeof last)) {
        length += (size_t)snprintf(text + length, sizeof text - length, "%s%c%c%c", length ? " " : "",
                                   (char)last.visitor_user, " +=-"[last.kind], (char)last.trigger_user);
        if (handler) handler();
    }
    return text;
}

#define assert_round(expected) assert_string_equal(round_with(0, NULL), expected)

TEST(a_visitor_enters_stays_and_exits) {
    open_triggers(2);
    add_gate('A', 0, 2);
    plaza_collider_id visitor = add_visitor('v', -3);
    assert_round("");
    move_to(visitor, vec3(-1, 0, 0));
    assert_round("v+A");
    assert_near(last.fraction, 0.85, 1e-4);
    assert_round("v=A");
    move_to(visitor, vec3(3, 0, 0));
    assert_round("v-A");
    assert_near(last.fraction, 0.575, 1e-4);
    assert_int_equal(last.reason, PLAZA_TRIGGER_MOVED);
}

TEST(thin_gates_crossed_at_twenty_metres_a_second_fire_once_and_in_order) {
    open_triggers(5);
    add_gate('B', 1.2F, 0.1F);
    add_gate('A', 0.4F, 0.1F);
    add_gate('C', 3, 3);
    add_box(vec3(1, 0, 0), vec3(0.1F, 4, 10));
    plaza_collider_id visitor = add_visitor('v', 0);
    assert_round("");
    move_to(visitor, vec3(2, 0, 0));
    assert_round("v+A v-A v+B v+C v-B");
}

TEST(a_fast_trigger_with_a_motion_notices_someone_who_stands_still) {
    open_triggers(3);
    plaza_collider_id train = add_group(vec3(0, 0, 0));
    add_collider(box_shape(vec3(0.1F, 4, 4)),
                 (plaza_collider){transform_identity(), train, 'T', .flags = PLAZA_COLLIDER_TRIGGER});
    const plaza_keyframe path[] = {{0}, {1000, 0, {20, 0, 0}, 0}, {2000, 0, {0, 0, 0}, 0}};
    assert_ok(plaza_world_set_motion(world, train, vec3(0, 0, 0), path, 3, NULL));
    add_visitor('v', 1);
    assert_string_equal(round_with(0, NULL), "");
    assert_string_equal(round_with(100000, NULL), "v+T v-T");
    assert_string_equal(round_with(200000, NULL), "");
}

TEST(a_teleport_fires_only_where_it_starts_and_ends) {
    open_triggers(4);
    for (int i = 0; i < 3; i++) add_gate((char)('A' + i), 10 * (float)i, 2);
    plaza_collider_id visitor = add_visitor('v', 0);
    assert_round("v+A");
    plaza_transform far = plaza_transform_at(vec3(20, 0, 0), 0);
    assert_ok(plaza_world_teleport(world, visitor, &far, NULL));
    assert_round("v-A v+C");
    assert_int_equal(last.reason, PLAZA_TRIGGER_PLACED);
}

TEST(a_compound_is_entered_and_exited_as_one) {
    open_triggers(2);
    plaza_shape *half = box_shape(vec3(2, 4, 4)), *both = NULL;
    const plaza_transform places[] = {plaza_transform_at(vec3(-1, 0, 0), 0), plaza_transform_at(vec3(1, 0, 0), 0)};
    assert_ok(plaza_shape_compound((plaza_shape *[]){half, half}, places, 2, NULL, &both, NULL));
    plaza_shape_release(half);
    add_collider(both, (plaza_collider){transform_identity(), .user = 'L', .flags = PLAZA_COLLIDER_TRIGGER});
    plaza_collider_id visitor = add_visitor('v', -1);
    assert_round("v+L");
    move_to(visitor, vec3(1, 0, 0));
    assert_round("v=L");
    move_to(visitor, vec3(-9, 0, 0));
    assert_round("v-L");
    move_to(visitor, vec3(9, 0, 0));
    assert_round("v+L v-L");
}

TEST(a_visitor_enters_only_its_layers_and_never_its_own_triggers) {
    open_triggers(5);
    plaza_collider_id hero = add_group(vec3(0, 0, 0));
    plaza_collider zone = {transform_identity(), .user = 'A', .flags = PLAZA_COLLIDER_TRIGGER};
    add_collider(box_shape(vec3(3, 3, 3)), zone);
    zone.layer = 4;
    zone.user = 'B';
    add_collider(box_shape(vec3(3, 3, 3)), zone);
    zone.owner = hero;
    zone.user = 'C';
    add_collider(box_shape(vec3(3, 3, 3)), zone);
    plaza_collider_id body =
        add_collider(capsule_shape(0.3F, 1.8F), (plaza_collider){transform_identity(), hero, .user = 'v'});
    assert_ok(plaza_triggers_watch(triggers, body, 1 << 4, NULL));
    assert_status(plaza_triggers_watch(triggers, body, 0, NULL), PLAZA_ERR_STATE);
    assert_status(plaza_triggers_watch(triggers, hero, 0, NULL), PLAZA_ERR_ARGUMENT);
    assert_round("v+B");
}

TEST(removing_or_disabling_either_side_gives_one_exit_with_that_reason) {
    const uint32_t reasons[] = {PLAZA_TRIGGER_REMOVED, PLAZA_TRIGGER_VISITOR_REMOVED, PLAZA_TRIGGER_DISABLED,
                                PLAZA_TRIGGER_VISITOR_DISABLED};
    for (int way = 0; way < 4; way++) {
        open_triggers(2);
        plaza_collider_id gate = add_gate('A', 0, 2), visitor = add_visitor('v', 0), id = way % 2 ? visitor : gate;
        assert_round("v+A");
        assert_ok(way < 2 ? plaza_world_remove(world, id, NULL) : plaza_world_set_enabled(world, id, 0, NULL));
        assert_round("v-A");
        assert_int_equal(last.reason, reasons[way]);
        assert_round("");
        if (plaza_world_set_enabled(world, id, 1, NULL) == PLAZA_OK) assert_round("v+A");
    }
}

static void remove_whoever_enters_a(void) {
    if (last.kind == PLAZA_TRIGGER_ENTER && last.trigger_user == 'A') {
        assert_ok(plaza_world_remove(world, last.visitor, NULL));
    }
}

TEST(one_who_is_removed_by_an_enter_handler_exits_everything_and_enters_nothing_more) {
    open_triggers(5);
    add_gate('A', 3, 1);
    add_gate('C', 0, 20);
    add_gate('D', 0, 20);
    add_gate('E', 3.5F, 1);
    plaza_collider_id visitor = add_visitor('b', 0);
    assert_round("b+C b+D");
    move_to(visitor, vec3(3.2F, 0, 0));
    assert_string_equal(round_with(0, remove_whoever_enters_a), "b+A b-C b-D b-A");
    assert_round("");
}

TEST(being_disabled_only_between_two_rounds_still_exits_and_sweeps_nothing) {
    open_triggers(3);
    plaza_collider_id gate = add_gate('A', 0, 2), visitor = add_visitor('v', 0);
    add_gate('B', 5, 2);
    assert_round("v+A");
    for (int enabled = 0; enabled < 2; enabled++) assert_ok(plaza_world_set_enabled(world, gate, enabled, NULL));
    assert_round("v-A v+A");
    for (int enabled = 0; enabled < 2; enabled++) assert_ok(plaza_world_set_enabled(world, visitor, enabled, NULL));
    move_to(visitor, vec3(10, 0, 0));
    assert_round("v-A");
    assert_int_equal(last.reason, PLAZA_TRIGGER_VISITOR_DISABLED);
}

static float level(float x, float z) {
    return 0 * (x + z);
}

TEST(a_visitor_that_is_given_a_mesh_exits) {
    open_triggers(2);
    add_gate('A', 0, 2);
    plaza_collider_id visitor = add_visitor('v', 0);
    assert_round("v+A");
    plaza_shape *mesh = terrain_shape(1, level);
    assert_ok(plaza_world_set_shape(world, visitor, mesh, NULL));
    plaza_shape_release(mesh);
    assert_round("v-A");
}

static void send_home(void) {
    plaza_transform home = plaza_transform_at(vec3(-20, 0, 0), 0);
    assert_ok(plaza_world_teleport(world, last.visitor, &home, NULL));
}

TEST(one_whom_a_portal_teleports_enters_nothing_behind_it) {
    open_triggers(3);
    add_gate('P', 1, 0.1F);
    add_gate('B', 3, 0.1F);
    plaza_collider_id visitor = add_visitor('v', 0);
    assert_round("");
    move_to(visitor, vec3(5, 0, 0));
    assert_string_equal(round_with(0, send_home), "v+P");
    assert_round("v-P");
}

TEST(when_a_slot_is_reused_within_a_round_the_old_id_exits_and_the_new_one_enters) {
    open_triggers(3);
    plaza_collider_id gate = add_gate('A', 0, 2), visitor = add_visitor('v', 0);
    assert_round("v+A");
    assert_ok(plaza_world_remove(world, gate, NULL));
    assert_int_equal((uint32_t)add_gate('B', 0, 2), (uint32_t)gate);
    assert_round("v-A v+B");
    assert_ok(plaza_world_remove(world, visitor, NULL));
    assert_int_equal((uint32_t)add_visitor('w', 0), (uint32_t)visitor);
    assert_round("v-B w+B");
    assert_status(plaza_triggers_watch(triggers, visitor, 0, NULL), PLAZA_ERR_STALE_ID);
}

enum { CROWD = 80, SERIALS = 1500 };

static struct {
    plaza_random random;
    plaza_collider_id ids[CROWD];
    uint64_t serials;
    bool inside[SERIALS][SERIALS];
} riot;

/* Half are triggers, so wide that a visitor is often in more than it can hold. */
static void do_anything(void) {
    uint32_t index = plaza_random_below(&riot.random, CROWD), deed = plaza_random_below(&riot.random, 20);
    plaza_collider_id *id = &riot.ids[index];
    plaza_vec3 place = vec3(plaza_random_range(&riot.random, -12, 12), 0, 0);
    if (!*id && riot.serials < SERIALS) {
        plaza_collider collider = {plaza_transform_at(place, 0), .user = riot.serials++, .flags = index % 2};
        *id = add_collider(box_shape(vec3(index % 2 ? 12 : 1, 1, 1)), collider);
        plaza_status status = index % 2 ? PLAZA_OK : plaza_triggers_watch(triggers, *id, 0, NULL);
        assert_true(status == PLAZA_OK || status == PLAZA_ERR_LIMIT);
    } else if (*id && deed == 0) {
        assert_ok(plaza_world_remove(world, *id, NULL));
        *id = 0;
    } else if (*id && deed < 8) {
        assert_ok(plaza_world_set_enabled(world, *id, deed > 1, NULL));
    } else if (*id) {
        move_to(*id, place);
    }
}

static uint32_t check_events(bool meddle) {
    uint32_t count = 0;
    for (plaza_triggers_step(triggers, 0); plaza_triggers_poll(triggers, &last, sizeof last); count++) {
        bool *inside = &riot.inside[last.visitor_user][last.trigger_user];
        plaza_collider collider;
        assert_int_equal(*inside, last.kind != PLAZA_TRIGGER_ENTER);
        *inside = last.kind != PLAZA_TRIGGER_EXIT;
        for (int side = 0; *inside && side < 2; side++) {
            assert_true(plaza_world_get(world, side ? last.visitor : last.trigger, &collider, sizeof collider));
            assert_false(collider.flags & PLAZA_COLLIDER_DISABLED);
        }
        if (meddle && count % 8 == 0) do_anything();
    }
    return count;
}

TEST(events_stay_paired_whatever_the_handlers_do) {
    open_triggers(CROWD);
    plaza_triggers_destroy(triggers);
    assert_ok(plaza_triggers_create(world, CROWD / 2, NULL, &triggers, NULL));
    uint32_t events = 0;
    for (int round = 0; round < 200; round++) {
        for (int i = 0; i < 10; i++) do_anything();
        events += check_events(true);
    }
    for (int i = 0; i < CROWD; i += 2) plaza_world_remove(world, riot.ids[i], NULL);
    check_events(false);
    assert_true(events > 20000);
    assert_null(memchr(riot.inside, true, sizeof riot.inside));
    plaza_triggers_destroy(triggers);
    triggers = NULL;
}

static uint32_t candidates;

static bool count_candidate(const void *context, uint64_t user) {
    (void)context;
    (void)user;
    candidates++;
    return true;
}

/* Walks along a row of gates, each of which overlaps two thirds of the others. Returns the most that one step tried. */
static uint32_t walk_among(uint32_t gates, bool grouped) {
    scene_open(gates + 1);
    plaza_transform origin = plaza_transform_at(vec3(0, 0, 0), 0);
    plaza_collider gate = {.flags = PLAZA_COLLIDER_TRIGGER};
    if (grouped) assert_ok(plaza_world_add_group(world, &origin, &gate.owner, NULL));
    for (uint32_t i = 0; i < gates; i++) {
        gate.transform = plaza_transform_at(vec3(30 * (float)i / (float)gates, 0, 0), 0);
        add_collider(box_shape(vec3(20, 4, 10)), gate);
    }
    const plaza_scope scope = {.world = world, .admits = count_candidate};
    plaza_overlaps overlaps = {0};
    uint32_t most = 0, exits = 0;
    for (int step = 0; step <= 120; step++) {
        float x = 0.25F * (float)step;
        plaza_convex avatar = plaza_convex_standing(vec3(x, 0, 0), 0.3F, 1.8F);
        plaza_crossings crossings;
        candidates = 0;
        plaza_find_crossings(&scope, &overlaps, &avatar, NULL, vec3(step ? 0.25F : 0, 0, 0), 100000, 0, &crossings);
        most = PLAZA_MAX(most, candidates);
        for (uint32_t i = 0; i < crossings.count; i++) {
            const plaza_crossing *crossing = &crossings.list[i];
            if (!plaza_overlaps_apply(&overlaps, crossing) || crossing->entered) continue;
            assert_between(x - plaza_world_find(world, crossing->overlap.trigger)->collider.transform.position.x, 10.29,
                           10.56);
            exits++;
        }
        for (uint32_t i = 0; i < overlaps.count; i++) {
            assert_near(plaza_world_find(world, overlaps.list[i].trigger)->collider.transform.position.x, x, 10.31);
        }
        /* A place that an exit has freed is taken again at once, or with the next step. */
        if (crossings.count == 0) assert_int_equal(overlaps.count, PLAZA_MAX_OVERLAPS);
    }
    REQUIRE(exits >= PLAZA_MAX_OVERLAPS);
    return most;
}

TEST(a_step_tries_no_more_triggers_however_many_overlap) {
    for (uint32_t gates = 300; gates <= 3000; gates *= 10) {
        assert_between(walk_among(gates, false), 1, 2 * PLAZA_MAX_CROSSINGS);
        assert_between(walk_among(gates, true), 1, 2 * PLAZA_MAX_CROSSINGS);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_visitor_enters_stays_and_exits),
        SCENE_TEST(thin_gates_crossed_at_twenty_metres_a_second_fire_once_and_in_order),
        SCENE_TEST(a_fast_trigger_with_a_motion_notices_someone_who_stands_still),
        SCENE_TEST(a_teleport_fires_only_where_it_starts_and_ends),
        SCENE_TEST(a_compound_is_entered_and_exited_as_one),
        SCENE_TEST(a_visitor_enters_only_its_layers_and_never_its_own_triggers),
        SCENE_TEST(removing_or_disabling_either_side_gives_one_exit_with_that_reason),
        SCENE_TEST(one_who_is_removed_by_an_enter_handler_exits_everything_and_enters_nothing_more),
        SCENE_TEST(being_disabled_only_between_two_rounds_still_exits_and_sweeps_nothing),
        SCENE_TEST(a_visitor_that_is_given_a_mesh_exits),
        SCENE_TEST(one_whom_a_portal_teleports_enters_nothing_behind_it),
        SCENE_TEST(when_a_slot_is_reused_within_a_round_the_old_id_exits_and_the_new_one_enters),
        SCENE_TEST(events_stay_paired_whatever_the_handlers_do),
        SCENE_TEST(a_step_tries_no_more_triggers_however_many_overlap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
