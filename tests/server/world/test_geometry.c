/* How a park reaches a client: whole, nearest first, beside the snapshots, and as it changes. */
#include <plaza/query.h>

#include "tests/support/levels.h"
#include "tests/support/stage.h"

static stage *scene;

static void assert_same_fixtures(const actor *self) {
    const plaza_park *copy = plaza_client_park(self->client), *park = scene->park;
    assert_memory_equal(&copy->info, &park->info, sizeof park->info);
    for (uint32_t i = 0; i < park->info.fixture_count; i++) {
        plaza_fixture theirs, ours;
        REQUIRE(plaza_park_get_fixture(copy, i, &theirs, sizeof theirs) &&
                plaza_park_get_fixture(park, i, &ours, sizeof ours));
        assert_int_equal(theirs.collider != 0, ours.collider != 0);
        theirs.collider = ours.collider;
        assert_memory_equal(&theirs, &ours, sizeof ours);
    }
}

static plaza_client_info info_of(const actor *self) {
    plaza_client_info info;
    plaza_client_get_info(self->client, &info, sizeof info);
    return info;
}

static void rejoin(actor *self) {
    plaza_client_disconnect(self->client);
    stage_run(1);
    actor_reconnect(self);
    actor_enter(self, NULL);
}

static void open_hills(uint32_t cells, uint64_t seed) {
    scratch_hills("hills.glb", cells);
    const char *text = "{'name': 'Hills', 'enter_anywhere': true, 'spawns': [{'position': [20, 0, 22]}], 'models': "
                       "[{'file': 'hills.glb'}]}";
    scene = stage_open_seeded(park_file(scratch_text("hills.json", json(text))), stage_config(), seed);
}

static uint64_t corrections(void) {
    return stage_counters().corrections;
}

TEST(the_client_gets_the_servers_park_and_fetches_it_only_once) {
    const char *const paths[] = {FESTIVAL, PLAYGROUND, scratch_hills("small.glb", 60)};
    for (size_t i = 0; i < PLAZA_COUNT(paths); i++) {
        scene = stage_open(park_file(paths[i]), stage_config());
        actor *ada = stage_connect("Ada");
        actor_enter(ada, NULL);
        stage_run(2);
        assert_same_fixtures(ada);
        assert_int_equal(count_events(ada, PLAZA_EVENT_PARK_COMPLETE), 1);
        plaza_avatar_id first = ada->id;
        uint64_t before = ada->link->bytes[PLAZA_DOWN];
        rejoin(ada);
        assert_true(ada->link->bytes[PLAZA_DOWN] - before < 3000 && ada->id != first);
        assert_same_fixtures(ada);
        stage_run(1);
        assert_int_equal(count_events(ada, PLAZA_EVENT_PLACED), 0);
        stage_close(NULL);
    }
}

TEST(forty_thousand_fixtures_reach_a_client_on_a_lossy_link) {
    plaza_park *park = NULL;
    assert_ok(plaza_park_create(NULL, &park, NULL));
    park->info.max = vec3(200, 20, 200);
    snprintf(park->info.name, sizeof park->info.name, "Warehouse");
    assert_ok(plaza_park_add_spawn(park, (plaza_spawn){.position = {1, 0, 1}}, NULL));
    for (uint32_t i = 0; i < 40000; i++) {
        plaza_transform place = plaza_transform_at(vec3(5 + (float)(i % 150), 1, 5 + (float)(i % 149)), 1);
        plaza_fixture_spec spec = {"A name of a realistic length", place, 1 + i % 2, PLAZA_UNIT_BOX,
                                   .venue = PLAZA_NO_VENUE};
        assert_ok(plaza_park_add_fixture(park, &spec, NULL));
    }
    assert_ok(plaza_park_finish(park, NULL));
    scene = stage_open(park, stage_config());
    actor *ada = stage_connect("Ada");
    ada->link->loss = 0.02;
    stage_run(6);
    assert_int_equal(count_events(ada, PLAZA_EVENT_READY), 1);
    assert_same_fixtures(ada);
}

static float nearest_missing(const actor *self) {
    plaza_fixture fixture;
    plaza_vec3 feet = actor_position(self);
    float nearest = INFINITY;
    for (uint32_t i = 0; plaza_park_get_fixture(plaza_client_park(self->client), i, &fixture, sizeof fixture); i++) {
        if (!fixture.collider) {
            nearest = fminf(nearest, vec3_distance(feet, vec3_clamp(feet, fixture.min, fixture.max)));
        }
    }
    return nearest;
}

static void stream_large_level(uint64_t seed, float loss, double longest_delay_ms) {
    print_message("seed %d, loss %g\n", (int)seed, loss);
    open_hills(300, seed); /* 180,000 triangles in 2 MB. */
    actor *ben = stage_connect("Ben"), *ada = stage_connect("Ada");
    ada->link->bytes_per_s = 60000;
    ada->link->loss = loss;
    actor_enter(ada, NULL);
    assert_between(plaza_network_now_us(), 0, 3000000);
    actor_enter(ben, NULL);
    actor_walk(ben, vec3(1, 0, 1));
    stage_run(2);

    float known = 0;
    uint64_t snapshots = info_of(ada).snapshots;
    int seconds = 0;
    for (; count_events(ada, PLAZA_EVENT_PARK_COMPLETE) == 0; seconds++) {
        assert_between(nearest_missing(ada), known, INFINITY);
        known = nearest_missing(ada);
        assert_between(known, 25 * sqrt(seconds + 1), INFINITY);
        if (seconds < 20) assert_between(stage_watch(ada, ben, 1).mean_delay_ms, 500, longest_delay_ms);
        if (seconds >= 20) stage_run(1);
    }
    assert_between(seconds, 20, 45);
    assert_between(info_of(ada).snapshots - snapshots, 1.85 * seconds, 2 * seconds + 1);
    assert_same_fixtures(ada);
    stage_close(NULL);
}

/* Playback waits for nine snapshots in ten. When more than one in ten is lost by chance, it waits for the repairs,
 * which come about half a snapshot interval later. A stream that filled the link's queue would add a whole second. */
TEST(a_large_level_streams_nearest_first_and_fills_the_link_without_holding_up_snapshots) {
    enum { DELAY_MS = 850, REPAIR_MS = 250 };
    stream_large_level(1, 0, DELAY_MS);
    for (uint64_t seed = 1; seed <= 8; seed++) stream_large_level(seed, 0.02F, DELAY_MS + REPAIR_MS);
}

TEST(loss_and_jitter_alone_do_not_choke_the_stream) {
    open_hills(300, 1);
    actor *ada = stage_connect("Ada");
    *ada->link = (plaza_link){.loss = 0.1, .latency_us = 150000, .jitter_us = 50000};
    stage_run(20);
    assert_int_equal(count_events(ada, PLAZA_EVENT_PARK_COMPLETE), 1);
}

TEST(one_who_outruns_the_stream_waits_at_its_edge_and_never_falls_through) {
    open_hills(200, 1);
    actor *ada = stage_connect("Ada");
    ada->link->bytes_per_s = 4000;
    ada->link->loss = 0.05;
    actor_enter(ada, NULL);
    actor_walk(ada, vec3(5, 0, 5));
    uint32_t held = 0;
    for (int frame = 0; frame < 60 * 40; frame++) {
        if (frame == 60 * 25) stage_teleport(ada, vec3(30, 3, 170));
        stage_frame(ada);
        plaza_vec3 feet = actor_position(ada);
        assert_between(feet.y - 2 * sinf(feet.x / 5) * sinf(feet.z / 7), -0.05, frame < 60 * 25 ? 0.3 : 5);
        held += info_of(ada).held;
    }
    assert_between(held, 100, 2000);
    assert_true(actor_position(ada).z > 171);
    assert_int_equal(corrections(), 0);
}

/* ---- Changes */

static uint32_t put(uint32_t index, uint32_t kind, const char *name, plaza_vec3 center, plaza_vec3 size) {
    plaza_fixture_spec spec = {"", transform_scaling(center, size), kind, PLAZA_UNIT_BOX, .venue = PLAZA_NO_VENUE};
    snprintf(spec.name, sizeof spec.name, "%s", name);
    assert_ok(plaza_level_set_fixture(stage_room()->world.level, index, &spec, NULL));
    return index;
}

static uint32_t add(uint32_t kind, const char *name, plaza_vec3 center, plaza_vec3 size) {
    return put(plaza_park_free_fixture(scene->park), kind, name, center, size);
}

TEST(a_wall_that_is_added_moved_and_removed_reaches_the_client_with_its_revisions) {
    scene = stage_open(park_with(""), stage_config());
    actor *ada = stage_join("Ada", vec3(0, 0, 0));
    uint32_t wall = add(PLAZA_FIXTURE_SOLID, "Wall", vec3(5, 2, 0), vec3(1, 4, 9));
    actor_walk(ada, vec3(4, 0, 0));
    stage_run(2);
    assert_near(actor_position(ada).x, 4.18, 0.002);
    put(wall, PLAZA_FIXTURE_SOLID, "Wall", vec3(9, 2, 0), vec3(1, 4, 9));
    stage_run(2);
    assert_near(actor_position(ada).x, 8.18, 0.002);
    put(wall, PLAZA_FIXTURE_REMOVED, "Wall", vec3(9, 2, 0), vec3(1, 4, 9));
    stage_run(1);
    assert_true(actor_position(ada).x > 11);

    plaza_fixture fixture;
    assert_int_equal(count_events(ada, PLAZA_EVENT_FIXTURE_CHANGED), 3);
    REQUIRE(plaza_park_get_fixture(plaza_client_park(ada->client), last_event(ada, PLAZA_EVENT_FIXTURE_CHANGED).fixture,
                                   &fixture, sizeof fixture));
    assert_true(fixture.kind == PLAZA_FIXTURE_REMOVED && fixture.revision == 3);
    assert_int_equal(corrections(), 0);
}

TEST(a_zone_that_comes_moves_or_goes_around_a_resting_avatar_gives_paired_events) {
    scene = stage_open(park_with(""), stage_config());
    actor *ada = stage_join("Ada", vec3(0, 0, 0));
    const struct {
        uint32_t kind;
        float x;
        size_t enters, exits;
    } steps[] = {{PLAZA_FIXTURE_ZONE, 0, 1, 0},
                 {PLAZA_FIXTURE_ZONE, 1, 1, 0},
                 {PLAZA_FIXTURE_ZONE, 9, 1, 1},
                 {PLAZA_FIXTURE_ZONE, 0, 2, 1},
                 {PLAZA_FIXTURE_REMOVED, 0, 2, 2}};
    for (size_t i = 0; i < PLAZA_COUNT(steps); i++) {
        put(0, steps[i].kind, "Puddle", vec3(steps[i].x, 1, 0), vec3(4, 4, 4));
        stage_run(0.3);
        assert_int_equal(count_events(ada, PLAZA_EVENT_ZONE_ENTERED), steps[i].enters);
        assert_int_equal(count_events(ada, PLAZA_EVENT_ZONE_EXITED), steps[i].exits);
    }
    assert_int_equal(last_event(ada, PLAZA_EVENT_ZONE_EXITED).reason, PLAZA_ZONE_REMOVED);
}

static void run_among_changing_solids(uint64_t seed) {
    enum { RUNNERS = 12, THINGS = 40 };
    print_message("seed %d\n", (int)seed);
    scene = stage_open_seeded(park_with(""), stage_config(), seed);
    actor *runners[RUNNERS];
    for (int i = 0; i < RUNNERS; i++) {
        runners[i] = stage_join("Runner", vec3((float)i, 0, 0));
        *runners[i]->link = (plaza_link){.loss = 0.1, .latency_us = 150000, .jitter_us = 50000};
    }
    plaza_random random = {1};
    float highest = 0;
    for (int turn = 0; turn < 900; turn++) {
        uint32_t index = turn < THINGS ? (uint32_t)turn : plaza_random_below(&random, THINGS),
                 kind = plaza_random_below(&random, 3);
        plaza_vec3 center = vec3_flat(random_point(&random, 8)),
                   size = vec3_add(random_point(&random, 2), vec3_splat(2.2F));
        put(index, kind, "Thing", center, size);
        for (int i = 0; i < RUNNERS; i++) {
            plaza_vec3 wish = vec3_sub(random_point(&random, 12), actor_position(runners[i]));
            plaza_input input = {wish, .jump = plaza_random_below(&random, 10) == 0};
            assert_ok(plaza_client_set_input(runners[i]->client, &input, sizeof input, NULL));
            highest = fmaxf(highest, actor_position(runners[i]).y);
            runners[i]->event_count = 0;
        }
        stage_run(0.1);
    }
    stage_run(5);
    assert_true(highest > 2.5F);
    assert_int_equal(corrections(), 0);
    for (int i = 0; i < RUNNERS; i++) assert_same_fixtures(runners[i]);
    stage_close(NULL);
}

TEST(runners_on_the_bad_link_are_never_corrected_while_solids_come_and_go_under_them) {
    /* In the last two, a runner lands on one solid while it is inside another that it has not heard of. */
    static const uint64_t seeds[] = {1, 2, 3, 4, 7, 10};
    for (size_t i = 0; i < PLAZA_COUNT(seeds); i++) run_among_changing_solids(seeds[i]);
}

TEST(a_latecomer_and_one_who_returns_get_all_that_has_changed_before_they_enter) {
    scene = stage_open(park_file(FESTIVAL), stage_config());
    actor *ada = stage_join("Ada", vec3(0, 0, 8));
    for (int i = 0; i < PLAZA_PARK_SPARE_FIXTURES; i++) {
        add(PLAZA_FIXTURE_SOLID, "Crate", vec3(90, (float)i / 64, 90), vec3(1, 1, 1));
    }
    plaza_fixture_spec spec = scene->park->fixtures[0].spec;
    assert_status(plaza_level_set_fixture(stage_room()->world.level, plaza_park_free_fixture(scene->park), &spec, NULL),
                  PLAZA_ERR_LIMIT);
    put(3, PLAZA_FIXTURE_REMOVED, "", vec3(0, 0, 0), vec3(1, 1, 1));
    assert_int_equal(add(PLAZA_FIXTURE_ZONE, "Reused", vec3(0, 0, 0), vec3(1, 1, 1)), 3);

    actor *late = stage_connect("Ben");
    actor_enter(late, NULL);
    assert_same_fixtures(late);
    assert_int_equal(count_events(late, PLAZA_EVENT_FIXTURE_CHANGED), 0);
    rejoin(ada);
    assert_same_fixtures(ada);
}

static plaza_diff_summary revise(const char *keys, const char *why) {
    plaza_park *version = park_with(keys);
    plaza_diff_summary summary = {0};
    plaza_error error = {0};
    assert_int_equal(revise_level(stage_room()->world.level, version, &summary, &error) == PLAZA_OK, !why);
    if (why) assert_contains(error.message, why);
    plaza_park_destroy(version);
    return summary;
}

#define CRATE(x) "{'center': [" #x ", 1, 9], 'size': [1, 1, 1]}"
#define HULL(name, y)                                                                                                  \
    "{'name': '" name "', 'shape': 'hull', 'center': [9, 0, 0], 'points': [[0, 0, 0], [1, 0, 0], [0, " #y ", 1]]}"

TEST(another_version_of_the_park_changes_only_what_differs) {
    scene =
        stage_open(park_with("'solids': [" CRATE(1) "," CRATE(2) "," CRATE(3) "," HULL("Rock", 1) "]"), stage_config());
    actor *ada = stage_join("Ada", vec3(0, 0, 0));
    revise("'solids': [" HULL("Rock", 2) "]",
           "a new mesh, hull or compound needs a restart, such as Rock at [9.5, 1, 0.5]");
    revise("'venues': [{'name': 'V', 'position': [0, 0, 0]}]", "a change to its venues needs a restart");
    assert_int_equal(scene->park->info.revision, 0);
    plaza_diff_summary summary =
        revise("'solids': [" HULL("Stone", 1) "," CRATE(3) "," CRATE(7) "," CRATE(1) "]", NULL);
    assert_true(summary.added == 1 && summary.changed == 1 && summary.removed == 1);
    assert_near(scene->park->fixtures[1].spec.transform.position.x, 7, 0);
    stage_run(1);
    assert_same_fixtures(ada);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(the_client_gets_the_servers_park_and_fetches_it_only_once),
        STAGE_TEST(forty_thousand_fixtures_reach_a_client_on_a_lossy_link),
        STAGE_TEST(a_large_level_streams_nearest_first_and_fills_the_link_without_holding_up_snapshots),
        STAGE_TEST(loss_and_jitter_alone_do_not_choke_the_stream),
        STAGE_TEST(one_who_outruns_the_stream_waits_at_its_edge_and_never_falls_through),
        STAGE_TEST(a_wall_that_is_added_moved_and_removed_reaches_the_client_with_its_revisions),
        STAGE_TEST(a_zone_that_comes_moves_or_goes_around_a_resting_avatar_gives_paired_events),
        STAGE_TEST(runners_on_the_bad_link_are_never_corrected_while_solids_come_and_go_under_them),
        STAGE_TEST(a_latecomer_and_one_who_returns_get_all_that_has_changed_before_they_enter),
        STAGE_TEST(another_version_of_the_park_changes_only_what_differs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
