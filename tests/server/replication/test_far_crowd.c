/* The far crowd, from the server's map to the SDK's figures. */
#include "tests/support/game.h"

enum { GROUP = 40, MOST_FIGURES = 100 };

static stage *scene;
static plaza_figure figures[MOST_FIGURES];

/* A viewer at the origin, and a group 80 m away that fills 8 x 5 m. */
static actor *open_with_group(void) {
    scene = stage_open(park_with(""), stage_config());
    for (int i = 0; i <= GROUP; i++) stage_connect("Extra");
    actor_enter(scene->actors[GROUP], &(plaza_vec3){0, 0, 0});
    for (int i = 0; i < GROUP; i++) {
        actor_enter(scene->actors[i], &(plaza_vec3){80.5F + (float)(i % 8), 0, 0.5F + floorf((float)i / 8)});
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
        assert_true(aabb_contains((plaza_aabb){{80, -0.05F, 0}, {88, 0.05F, 6}}, figures[i].position));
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
    assert_at(middle, vec3(84, 0, 2.5F + 9 * 1.5F), 1.5);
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
    assert_near(in_front, 0.4 * count, 1.5);
}

TEST(figures_stand_on_a_narrow_walkway_and_not_beside_it_and_npcs_are_none) {
    stage_open(park_with("'solids': [{'center': [81, 5.9, 0], 'size': [0.8, 0.2, 20]}]"), stage_config());
    actor *viewer = stage_join("Viewer", vec3(0, 0, 0));
    for (int i = 0; i < 6; i++) stage_join("Walker", vec3(81, 6, (float)i));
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
    stage_join("Hider", vec3(90, 0, 0));
    assert_ok(plaza_client_set_far_crowd(seeker->client, MOST_FIGURES, NULL));
    stage_run(3);
    assert_true(draw(seeker) == 0 && stage_counters().crowd_maps == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(figures_stand_where_people_do_and_only_for_a_client_that_asks),
        STAGE_TEST(figures_flow_where_people_do_and_never_jump),
        STAGE_TEST(a_crowd_beyond_the_capacity_is_thinned_evenly),
        STAGE_TEST(figures_stand_on_a_narrow_walkway_and_not_beside_it_and_npcs_are_none),
        STAGE_TEST(an_operator_can_keep_the_far_crowd_from_everyone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
