/* Hair on networked avatars. */
#include "tests/support/puppet.h"
#include "tests/support/stage.h"

static int close_both(void **state) {
    return stage_close(state) + theatre_close(state);
}
#define DRESSING_TEST(name) cmocka_unit_test_teardown(name, close_both)

typedef struct host {
    actor *self;
    plaza_secondary *secondary;
    plaza_rig *rig;
    uint32_t flags;
} host;

static host host_for(actor *self, uint32_t flags) {
    plaza_rig *rig = pigtail(as_rods);
    assert_ok(plaza_rig_finish(rig, NULL));
    return (host){self, new_simulation(), rig, flags};
}

static void draw_frame(const host *game) {
    stage_frame(game->self);
    assert_ok(plaza_client_drive(game->self->client, game->secondary, game->rig, game->flags, NULL));
    assert_ok(plaza_secondary_update(game->secondary, plaza_seconds(game->self->frame_us), NULL));
}

/* The furthest that an avatar's tip gets from hanging straight down. */
static float swing_of(const host *game, const actor *wearer, int frames) {
    float furthest = 0;
    while (frames--) {
        draw_frame(game);
        furthest = fmaxf(furthest, vec3_distance(point_of(game->secondary, wearer->id, 0, 6), vec3(0, 1.3F, -0.1F)));
    }
    return furthest;
}

static bool has(const host *game, plaza_character_id id) {
    plaza_character_info info;
    return plaza_secondary_get_info(game->secondary, id, &info, sizeof info);
}

TEST(characters_come_go_and_move_with_their_avatars_and_local_ones_are_left_alone) {
    stage_open(park_with("'solids': []"), stage_config());
    host game = host_for(stage_join("Ada", vec3(0, 0, 0)), 0);
    dress(game.secondary, PLAZA_CHARACTER_LOCAL + 1, game.rig);
    actor *ben = stage_join("Ben", vec3(3, 0, 0));
    for (int frame = 0; frame < 120; frame++) draw_frame(&game);
    assert_between(swing_of(&game, ben, 10), 0, 0.001);
    place(game.secondary, ben->id, (plaza_bone_pose){{3, 0, 0}, .scale = 0.8F});
    actor_follow(ben, circling);
    assert_between(swing_of(&game, ben, 120), 0.1, 0.6);
    assert_at(info_of(game.secondary, ben->id).place.position, actor_sees(game.self, ben).pose.position, 0);
    assert_near(info_of(game.secondary, ben->id).place.scale, 0.8F, 0);

    plaza_client_disconnect(ben->client);
    for (int frame = 0; frame < 240; frame++) draw_frame(&game);
    assert_true(!has(&game, ben->id) && has(&game, game.self->id));
    plaza_client_disconnect(game.self->client);
    for (int frame = 0; frame < 60; frame++) draw_frame(&game);
    assert_true(!has(&game, game.self->id) && has(&game, PLAZA_CHARACTER_LOCAL + 1));
}

TEST(a_short_teleport_whips_neither_ones_own_hair_nor_anothers) {
    stage_open(park_with("'solids': []"), stage_config());
    host game = host_for(stage_join("Ada", vec3(0, 0, 0)), 0);
    actor *ben = stage_join("Ben", vec3(3, 0, 0));
    for (int frame = 0; frame < 120; frame++) draw_frame(&game);
    stage_teleport(game.self, vec3(0.3F, 0, 0));
    assert_between(swing_of(&game, game.self, 60), 0, 0.001);
    stage_teleport(ben, vec3(3.3F, 0, 0));
    assert_between(swing_of(&game, ben, 120), 0, 0.001);
    assert_near(info_of(game.secondary, ben->id).place.position.x, 3.3, 0.02);
    assert_near(info_of(game.secondary, game.self->id).place.position.x, 0.3, 0.02);
}

TEST(a_rider_feels_a_fast_platform_only_if_the_host_asks_for_that) {
    for (uint32_t flags = 0; flags <= PLAZA_DRIVE_FEEL_PLATFORMS; flags++) {
        stage_open(park_with("'platforms': [{'name': 'Wheel', 'position': [0, 0, 0], 'solids': [{'center': [0, 0.1, "
                             "0], 'size': [12, 0.2, 12]}],"
                             "'path': [{'time_s': 0}, {'time_s': 6, 'yaw_degrees': 360}]}]"),
                   stage_config());
        host game = host_for(stage_join("Ada", vec3(4, 0.21F, 0)), flags);
        actor_walk(game.self, vec3(0, 0, 0));
        swing_of(&game, game.self, 300);
        assert_between(swing_of(&game, game.self, 60), flags ? 0.1 : 0, flags ? 0.6 : 0.003);
        stage_close(NULL);
    }
}

TEST(hair_meets_the_walls_of_the_park) {
    stage_open(park_with("'solids': [{'center': [0, 2, -1], 'size': [9, 4, 1]}]"), stage_config());
    host game = host_for(stage_join("Ada", vec3(0, 0, -0.15F)), 0);
    draw_frame(&game);
    set_cue(game.secondary, 1, (plaza_cue){.kind = PLAZA_CUE_WIND}, (plaza_cue_key){.velocity = {0, 0, -20}});
    swing_of(&game, game.self, 180);
    assert_near(point_of(game.secondary, game.self->id, 0, 6).z + actor_position(game.self).z, -0.49, 0.002);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DRESSING_TEST(characters_come_go_and_move_with_their_avatars_and_local_ones_are_left_alone),
        DRESSING_TEST(a_short_teleport_whips_neither_ones_own_hair_nor_anothers),
        DRESSING_TEST(a_rider_feels_a_fast_platform_only_if_the_host_asks_for_that),
        DRESSING_TEST(hair_meets_the_walls_of_the_park),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
