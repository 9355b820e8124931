/* The far crowd, from the server's map to the SDK's figures. */
#include "server/replication/far_crowd.h"
#include "tests/support/game.h"

enum { GROUP = 40, MOST_FIGURES = 100, MOST_PEOPLE = 20000 };

static stage *scene;
static plaza_figure figures[MOST_FIGURES];

/* A viewer at the origin, and a group 80 m away that fills 8 x 4 m, with five in each square of 2 m. */
static actor *open_with_group(void) {
    scene = stage_open(park_with(""), stage_config());
    for (int i = 0; i <= GROUP; i++) stage_connect("Extra");
    actor_enter(scene->actors[GROUP], &(plaza_vec3){0, 0, 0});
    for (int i = 0; i < GROUP; i++) {
        actor_enter(scene->actors[i], &(plaza_vec3){80.2F + 0.4F * (float)(i % 20), 0, i < 20 ? 1 : 3});
    }
    return scene->actors[GROUP];
}

static uint32_t draw(const actor *viewer) {
    return plaza_client_get_figures(viewer->client, figures, MOST_FIGURES, sizeof *figures);
}

TEST(figures_stand_where_people_do_and_only_for_a_client_that_asks) {
    actor *viewer = open_with_group();
    stage_join("Named", vec3(5, 0, 5));
    stage_run(2);
    assert_int_equal(draw(viewer), 0);
    assert_int_equal(stage_counters().crowd_maps, 0);

    assert_ok(plaza_client_set_far_crowd(viewer->client, MOST_FIGURES, NULL));
    stage_run(3);
    assert_int_equal(draw(viewer), GROUP);
    plaza_vec3 first = figures[0].position;
    for (int i = 0; i < GROUP; i++) {
        assert_true(aabb_contains((plaza_aabb){{80, -0.05F, 0}, {88, 0.05F, 4}}, figures[i].position));
        assert_true(figures[i].opacity == 1 && vec3_length(figures[i].velocity) == 0 && fabsf(figures[i].yaw) < 0.8F);
    }
    uint64_t maps = stage_counters().crowd_maps;
    stage_run(10);
    assert_between(stage_counters().crowd_maps - maps, 9, 10);
    assert_int_equal(draw(viewer), GROUP);
    assert_at(figures[0].position, first, 0);

    assert_ok(plaza_client_set_far_crowd(viewer->client, 0, NULL));
    assert_int_equal(draw(viewer), 0);
    stage_run(1);
    maps = stage_counters().crowd_maps;
    stage_run(2);
    assert_int_equal(stage_counters().crowd_maps, maps);
}

TEST(figures_flow_where_people_do_and_never_jump) {
    actor *viewer = open_with_group();
    assert_ok(plaza_client_set_far_crowd(viewer->client, MOST_FIGURES, NULL));
    for (int i = 0; i < GROUP; i++) {
        scene->actors[i]->velocity = vec3(0, 0, 1.5F);
        actor_follow(scene->actors[i], straight);
    }
    stage_run(4);
    plaza_figure before[MOST_FIGURES];
    uint32_t before_count = 0;
    plaza_vec3 flow = {0}, middle = {0};
    for (int frame = 0; frame < 300; frame++) {
        stage_frame(viewer);
        uint32_t count = draw(viewer);
        assert_between(count, 0.8 * GROUP, 1.4 * GROUP);
        middle = vec3(0, 0, 0);
        for (const plaza_figure *now = figures; now < figures + count; now++) {
            const plaza_figure *then = before;
            while (then < before + before_count && then->number != now->number) then++;
            if (then < before + before_count) assert_at(now->position, then->position, 0.17);
            if (frame && then == before + before_count) assert_between(now->opacity, 0, 0.1);
            flow = vec3_add_scaled(flow, now->velocity, 1.0F / 300 / (float)count);
            middle = vec3_add_scaled(middle, now->position, 1 / (float)count);
        }
        memcpy(before, figures, sizeof before);
        before_count = count;
    }
    assert_at(flow, vec3(0, 0, 1.5F), 0.4);
    assert_at(middle, vec3(84, 0, 2 + 9 * 1.5F), 1.5);
}

TEST(a_crowd_beyond_the_capacity_is_thinned_evenly) {
    actor *viewer = open_with_group();
    plaza_error error;
    assert_status(plaza_client_set_far_crowd(viewer->client, PLAZA_FIGURES_MAX + 1, &error), PLAZA_ERR_LIMIT);
    assert_ok(plaza_client_set_far_crowd(viewer->client, 20, NULL));
    stage_run(3);
    uint32_t count = draw(viewer), in_front = 0;
    assert_between(count, 16, 20);
    for (uint32_t i = 0; i < count; i++) in_front += figures[i].position.z < 2;
    assert_near(in_front, 0.5 * count, 1.5);
}

TEST(figures_stand_on_a_narrow_walkway_and_not_beside_it_and_npcs_are_none) {
    stage_open(park_with("'solids': [{'center': [81, 5.9, 0], 'size': [0.8, 0.2, 20]}]"), stage_config());
    actor *viewer = stage_join("Viewer", vec3(0, 0, 0));
    for (int i = 0; i < 6; i++) stage_join("Walker", vec3(81, 6, 0.2F + 0.3F * (float)i));
    assert_ok(command("npc", "{'name': 'Guide', 'route': [[-90, 0, 0]]}"));
    assert_ok(plaza_client_set_far_crowd(viewer->client, MOST_FIGURES, NULL));
    stage_run(3);
    assert_int_equal(draw(viewer), 6);
    for (int i = 0; i < 6; i++) assert_at(figures[i].position, vec3(81, 6, figures[i].position.z), 0.75);
}

TEST(an_operator_can_keep_the_far_crowd_from_everyone) {
    plaza_room_config config = stage_config();
    config.no_far_crowd = true;
    stage_open(park_with(""), config);
    actor *seeker = stage_join("Seeker", vec3(0, 0, 0));
    for (int i = 0; i < 5; i++) stage_join("Hider", vec3(91, 0, 1));
    assert_ok(plaza_client_set_far_crowd(seeker->client, MOST_FIGURES, NULL));
    stage_run(3);
    assert_true(draw(seeker) == 0 && stage_counters().crowd_maps == 0);
}

TEST(someone_alone_and_a_group_of_four_are_no_figures_until_a_fifth_joins) {
    stage_open(park_with(""), stage_config());
    actor *seeker = stage_join("Seeker", vec3(0, 0, 0)), *loner = stage_join("Loner", vec3(-81, 0, 1));
    for (int i = 0; i < 4; i++) stage_join("Friend", vec3(81, 0, 1));
    assert_ok(plaza_client_set_far_crowd(seeker->client, MOST_FIGURES, NULL));
    stage_run(3);
    assert_true(draw(seeker) == 0 && stage_counters().crowd_maps > 0);
    stage_teleport(loner, vec3(81, 0, 1));
    stage_run(3);
    assert_int_equal(draw(seeker), 5);
}

TEST(an_avatar_whose_square_is_not_sent_takes_no_figure_from_the_next_square) {
    actor *viewer = open_with_group(), *star = stage_join("Star", vec3(79, 0, 1));
    assert_ok(command("feature", "{'account': '%s'}", star->account));
    assert_ok(plaza_client_set_far_crowd(viewer->client, MOST_FIGURES, NULL));
    stage_run(4);
    assert_true(actor_can_see(viewer, star));
    assert_int_equal(draw(viewer), GROUP);
    stage_teleport(star, vec3(81, 0, 1));
    stage_run(4);
    assert_int_equal(draw(viewer), GROUP);
}

/* ---- The map alone, of more people than a stage holds */

static plaza_far_crowd crowd;
static plaza_entities entities;
static plaza_entity_record records[MOST_PEOPLE];
static struct plaza_entity_location locations[MOST_PEOPLE];
static struct plaza_entity_motion motions[MOST_PEOPLE];
static plaza_random dice;

static int empty_the_park(void **state) {
    (void)state;
    memset(&crowd, 0, sizeof crowd);
    entities.used = 0;
    dice = (plaza_random){1};
    return 0;
}
#define MAP_TEST(name) cmocka_unit_test_setup(name, empty_the_park)

/* Adds people at random over a square. One in ten is moving. */
static void scatter(uint32_t people, plaza_vec3 corner, float side) {
    for (uint32_t i = 0; i < people; i++) {
        uint32_t slot = entities.used++;
        float yaw = plaza_random_range(&dice, -PLAZA_PI, PLAZA_PI);
        records[slot] = (plaza_entity_record){.kind = PLAZA_ENTITY_AVATAR, .presence = PLAZA_INSIDE};
        locations[slot].center = corner;
        locations[slot].center.x += plaza_random_range(&dice, 0, side);
        locations[slot].center.z += plaza_random_range(&dice, 0, side);
        motions[slot] = (struct plaza_entity_motion){0};
        if (i % 10 == 0) motions[slot] = (struct plaza_entity_motion){vec3(sinf(yaw), 0, cosf(yaw)), yaw};
    }
}

typedef struct summary {
    uint32_t cell_m, people;
} summary;

/* Reads the next map as a client does, and checks that no cell has fewer than five. */
static summary next_map(void) {
    static plaza_crowd_cell cells[PLAZA_CROWD_MAX_CELLS];
    plaza_world_frame frame = {.entities = &entities,
                               .records = records,
                               .locations = locations,
                               .motions = motions,
                               .published_ms = crowd.due_ms};
    plaza_far_crowd_update(&crowd, &frame);
    Plaza__ServerMessage *message = plaza__server_message__unpack(NULL, crowd.size, crowd.message);
    REQUIRE(message && plaza_read_crowd_cells(message->crowd_map, cells));
    summary result = {.cell_m = message->crowd_map->cell_m};
    for (uint32_t i = 0; i < message->crowd_map->cell_count; i++) {
        assert_true(cells[i].count >= 5);
        result.people += cells[i].count;
    }
    plaza__server_message__free_unpacked(message, NULL);
    return result;
}

TEST(someone_alone_a_group_of_four_and_five_on_two_floors_are_in_no_map) {
    scatter(1, vec3(10, 0, 10), 1);
    scatter(4, vec3(50, 0, 10), 1);
    scatter(3, vec3(100, 0, 10), 1);
    scatter(2, vec3(100, 7, 10), 1);
    for (int i = 0; i < 12; i++) assert_int_equal(next_map().people, 0);
    scatter(5, vec3(150, 0, 10), 1);
    summary map = next_map();
    assert_true(map.people == 5 && map.cell_m == 2);
}

TEST(a_concert_keeps_small_squares) {
    for (int i = 0; i < 20; i++) {
        entities.used = 0;
        scatter(5000, vec3(75, 0, 75), 50);
        summary map = next_map();
        assert_int_equal(map.cell_m, 3);
        assert_between(map.people, 4950, 5000);
    }
}

TEST(a_sparse_crowd_is_shown_in_larger_squares_of_a_steady_size) {
    for (uint32_t people = 600; people <= 5000; people += 200) {
        uint32_t changes = 0, cell_m = 0;
        memset(&crowd, 0, sizeof crowd);
        for (int i = 0; i < 20; i++) {
            entities.used = 0;
            scatter(people, vec3(0, 0, 0), 200);
            summary map = next_map();
            assert_between(map.people, 0.85 * people, people);
            assert_between(map.cell_m, 8, 24);
            changes += i && map.cell_m != cell_m;
            cell_m = map.cell_m;
        }
        assert_between(changes, 0, 1);
    }
}

TEST(thousands_who_stand_alone_do_not_enlarge_the_squares_of_a_dense_crowd) {
    scatter(500, vec3(12, 0, 12), 12);
    scatter(MOST_PEOPLE - 500, vec3(100, 0, 100), 30000);
    summary map = next_map();
    assert_int_equal(map.cell_m, 2);
    assert_between(map.people, 475, 500);
}

TEST(squares_pass_24_m_only_to_make_the_map_fit_and_shrink_after_a_while) {
    scatter(1000, vec3(0, 0, 0), 1000);
    assert_between(next_map().cell_m, 2, 24);
    scatter(MOST_PEOPLE - 1000, vec3(0, 0, 0), 1000);
    summary spread = next_map();
    assert_true(spread.cell_m > 24 && spread.people > 0.95 * MOST_PEOPLE);
    entities.used = 0;
    scatter(500, vec3(12, 0, 12), 12);
    for (int i = 0; i < 3; i++) assert_int_equal(next_map().cell_m, spread.cell_m);
    next_map();
    assert_int_equal(next_map().cell_m, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(figures_stand_where_people_do_and_only_for_a_client_that_asks),
        STAGE_TEST(figures_flow_where_people_do_and_never_jump),
        STAGE_TEST(a_crowd_beyond_the_capacity_is_thinned_evenly),
        STAGE_TEST(figures_stand_on_a_narrow_walkway_and_not_beside_it_and_npcs_are_none),
        STAGE_TEST(an_operator_can_keep_the_far_crowd_from_everyone),
        STAGE_TEST(someone_alone_and_a_group_of_four_are_no_figures_until_a_fifth_joins),
        STAGE_TEST(an_avatar_whose_square_is_not_sent_takes_no_figure_from_the_next_square),
        MAP_TEST(someone_alone_a_group_of_four_and_five_on_two_floors_are_in_no_map),
        MAP_TEST(a_concert_keeps_small_squares),
        MAP_TEST(a_sparse_crowd_is_shown_in_larger_squares_of_a_steady_size),
        MAP_TEST(thousands_who_stand_alone_do_not_enlarge_the_squares_of_a_dense_crowd),
        MAP_TEST(squares_pass_24_m_only_to_make_the_map_fit_and_shrink_after_a_while),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
