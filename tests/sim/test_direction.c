/* What acts on hair and cloth from outside: cues, other characters and the world; and rewinding. */
#include "tests/support/puppet.h"

static const plaza_vec3 east = {1, 0, 0};

/* Chains 0 to 3 hang 30 cm from X = 0 to 3. Chain n is part n, and is in layer n / 2. */
static plaza_rig *chimes(plaza_rig_strand strand) {
    plaza_rig *rig = new_rig();
    for (uint32_t i = 0; i < 4; i++) {
        strand.part = i;
        strand.layer = i / 2;
        add_chain(rig, ROOT, vec3((float)i, 1, 0), vec3(0, -0.05F, 0), 6, strand, usual_joint);
    }
    return rig;
}

/* A bit for each chime that is over 2 cm off the vertical. */
static uint32_t moved_chimes(const plaza_secondary *secondary, plaza_character_id id) {
    uint32_t moved = 0;
    for (uint32_t i = 0; i < 4; i++) {
        moved |= (uint32_t)(vec3_distance(point_of(secondary, id, i, 6), vec3((float)i, 0.7F, 0)) > 0.02F) << i;
    }
    return moved;
}

TEST(wind_blows_a_limp_rod_to_the_angle_that_its_drag_gives) {
    plaza_rig *rig = new_rig();
    plaza_rig_joint limp = usual_joint;
    limp.rod_stiffness = vec3(0, 0, 0);
    add_chain(rig, ROOT, vec3(0, 0, 0), vec3(0, -0.1F, 0), 3, as_rods, limp);
    plaza_secondary *secondary = wearing(rig);
    place(secondary, PUPPET, (plaza_bone_pose){.rotation = quat_about(UP, PLAZA_PI / 2), .scale = 1});
    set_cue(secondary, 1, (plaza_cue){.kind = PLAZA_CUE_WIND}, (plaza_cue_key){.velocity = {3, 0, 0}});
    advance(secondary, 8);
    const plaza_vec3 tip = tip_of(secondary, 0); /* The world's X is its Z. */
    assert_near(tip.z / -tip.y, 3 * as_rods.air_drag / 9.81, 0.01);
}

TEST(a_cue_is_scoped_to_a_character_a_part_a_layer_or_a_zone) {
    static const struct {
        plaza_cue cue;
        plaza_volume zone;
        uint32_t first, second;
    } cases[] = {{.first = 15, .second = 15},
                 {{.character = 2}, .first = 0, .second = 15},
                 {{.parts = 5}, .first = 5, .second = 5},
                 {{.layers = 2}, .first = 12, .second = 12},
                 {{PUPPET, .parts = 6, .layers = 1}, .first = 2, .second = 0},
                 {.zone = {PLAZA_VOLUME_BOX, {2.5F, 1, 10}, .extent = {1, 1, 1}}, .first = 0, .second = 12},
                 {{.bone = 1 + ROOT}, {PLAZA_VOLUME_SPHERE, {1, 1, 0}, .radius = 0.5F}, 2, 2}};
    for (size_t i = 0; i < 2 * PLAZA_COUNT(cases); i++) {
        plaza_rig *rig = chimes(i % 2 ? as_rods : as_springs);
        plaza_secondary *secondary = wearing(rig);
        dress(secondary, 2, rig);
        place(secondary, 2, standing_at(vec3(0, 0, 10)));
        plaza_cue cue = cases[i / 2].cue;
        cue.kind = PLAZA_CUE_WIND;
        set_cue(secondary, 7, cue, (plaza_cue_key){.velocity = {0, 0, 3}, .volume = cases[i / 2].zone});
        advance(secondary, 3);
        assert_int_equal(moved_chimes(secondary, PUPPET), cases[i / 2].first);
        assert_int_equal(moved_chimes(secondary, 2), cases[i / 2].second);
    }
}

TEST(turbulence_varies_in_time_and_from_place_to_place_but_not_with_the_frame_rate) {
    plaza_rig *rig = chimes(as_rods);
    plaza_secondary *slow = wearing(rig), *fast = wearing(rig);
    for (int i = 0; i < 2; i++) {
        set_cue(i ? fast : slow, 1, (plaza_cue){.kind = PLAZA_CUE_WIND}, (plaza_cue_key){.value = 2});
    }
    float low = INFINITY, high = -INFINITY, difference = 0;
    for (int frame = 0; frame < 150; frame++) {
        assert_ok(plaza_secondary_update(slow, 1.0F / 30, NULL));
        for (int i = 0; i < 5; i++) assert_ok(plaza_secondary_update(fast, 1.0F / 150, NULL));
        assert_at(tip_of(slow, 0), tip_of(fast, 0), 0.001);
        low = fminf(low, tip_of(slow, 0).z);
        high = fmaxf(high, tip_of(slow, 0).z);
        difference = fmaxf(difference, vec3_distance(vec3_add(tip_of(slow, 0), east), tip_of(slow, 1)));
    }
    assert_between(high - low, 0.05, 0.6);
    assert_between(difference, 0.05, 0.6);
    assert_false(info_of(slow, PUPPET).asleep);
}

TEST(a_keyframed_collider_sweeps_chains_aside_in_turn_and_loops) {
    plaza_secondary *secondary = wearing(chimes(as_springs));
    const plaza_cue cue = {.kind = PLAZA_CUE_COLLIDER, .loops = 1};
    const plaza_cue_key keys[] = {{0, .volume = {PLAZA_VOLUME_SPHERE, {-1, 0.75F, 0.03F}, .radius = 0.1F}},
                                  {5, .volume = {PLAZA_VOLUME_SPHERE, {4, 0.75F, 0.03F}, .radius = 0.1F}}};
    assert_ok(plaza_secondary_set_cue(secondary, 1, &cue, sizeof cue, keys, 2, NULL));
    for (uint32_t second = 0; second < 10; second++) {
        advance(secondary, 1);
        assert_int_equal(moved_chimes(secondary, PUPPET), 1U << second % 5 & 15);
    }
}

static plaza_rig *diving_board(void) {
    plaza_rig *rig = new_rig();
    plaza_rig_joint joint = usual_joint;
    joint.rod_stiffness = vec3_splat(0.3F);
    add_chain(rig, ROOT, vec3(0, 0, 0), vec3(0, 0, 0.05F), 10, as_rods, joint);
    return rig;
}

TEST(factors_multiply_parameters_and_each_other_and_follow_their_keys) {
    plaza_secondary *secondary = wearing(diving_board());
    advance(secondary, 2);
    const float sag = tip_of(secondary, 0).y;
    set_cue(secondary, 1, (plaza_cue){.kind = PLAZA_CUE_STIFFNESS}, (plaza_cue_key){.value = 2});
    set_cue(secondary, 2, (plaza_cue){.kind = PLAZA_CUE_STIFFNESS}, (plaza_cue_key){.value = 2});
    advance(secondary, 2);
    assert_near(tip_of(secondary, 0).y, sag / 4, 2e-4);
    const plaza_cue_key keys[] = {{2, .value = 1}, {12, .value = 3}};
    assert_ok(plaza_secondary_set_cue(secondary, 2, &(plaza_cue){.kind = PLAZA_CUE_GRAVITY}, sizeof(plaza_cue), keys, 2,
                                      NULL));
    advance(secondary, 7);
    assert_near(tip_of(secondary, 0).y, sag, 5e-4);
    advance(secondary, 7);
    assert_near(tip_of(secondary, 0).y, 1.5 * sag, 5e-4);
}

TEST(a_weight_blends_from_physics_to_animation) {
    plaza_secondary *secondary = wearing(diving_board());
    advance(secondary, 2);
    const float sag = tip_of(secondary, 0).y;
    for (int quarters = 0; quarters <= 4; quarters++) {
        set_cue(secondary, 1, (plaza_cue){.kind = PLAZA_CUE_WEIGHT}, (plaza_cue_key){.value = (float)quarters / 4});
        advance(secondary, FRAME);
        assert_near(tip_of(secondary, 0).y, sag * (float)quarters / 4, 2e-4);
    }
}

TEST(with_no_weight_the_animation_still_collides) {
    const plaza_volume ball = {PLAZA_VOLUME_SPHERE, {0, -0.05F, 0.25F}, .radius = 0.08F};
    plaza_rig *rig = new_rig();
    add_volume(rig, ROOT, ball);
    add_chain(rig, ROOT, vec3(0, 0, 0), vec3(0, 0, 0.05F), 8, as_springs, usual_joint);
    add_chain(rig, ROOT, vec3(0, 0, 0), vec3(0, 0, 0.05F), 8, as_rods, usual_joint);
    add_sheet(rig, (swatch){{-0.15F, 0, 0}, {0.05F, 0, 0}, {0, 0, 0.05F}, 8, ROOT, INFINITY}, as_sheet, rigid_tie);
    plaza_secondary *secondary = wearing(rig);
    set_cue(secondary, 1, (plaza_cue){.kind = PLAZA_CUE_WEIGHT}, (plaza_cue_key){.value = 0});
    advance(secondary, 1);
    const figure all = figure_of(secondary, PUPPET);
    for (uint32_t i = 0; i < all.count; i++) {
        assert_between(vec3_distance(all.points[i], ball.position), 0.085, 1);
        assert_between(all.points[i].y, -1e-4, 0.07);
    }
    assert_at(tip_of(secondary, 2), vec3(0.2F, 0, 0.35F), 1e-6);
}

TEST(a_rigs_own_collider_can_be_resized_or_switched_off) {
    plaza_secondary *secondary = wearing(pigtail(as_springs));
    set_cue(secondary, 1, (plaza_cue){.kind = PLAZA_CUE_COLLIDER_SIZE}, (plaza_cue_key){.value = 1.5F});
    advance(secondary, 2);
    assert_near(vec3_distance(point_of(secondary, PUPPET, 0, 2), vec3(0, 1.45F, 0)), 0.13, 0.002);
    set_cue(secondary, 2, (plaza_cue){.kind = PLAZA_CUE_COLLIDER_SIZE, .parts = 1}, (plaza_cue_key){.value = 0});
    set_cue(secondary, 3, (plaza_cue){.kind = PLAZA_CUE_RADIUS}, (plaza_cue_key){.value = 20});
    advance(secondary, 2);
    assert_at(tip_of(secondary, 0), vec3(0, 1.3F, -0.1F), 0.002);
}

TEST(a_bad_cue_is_refused_and_leaves_the_old_one) {
    static const struct {
        plaza_cue cue;
        plaza_cue_key keys[2];
        const char *cause;
    } cases[] = {{{.kind = 40}, .cause = "40 is not a kind"},
                 {{.kind = PLAZA_CUE_WEIGHT}, {{.value = 2}}, "key 0: its value must be from 0 to 1"},
                 {{.kind = PLAZA_CUE_DRAG}, {{.time = 2}, {.time = 1}}, "key 1: its time"},
                 {{.kind = PLAZA_CUE_WIND}, {{.velocity.x = NAN}}, "its velocity"},
                 {{.kind = PLAZA_CUE_COLLIDER}, .cause = "a collider needs a shape"},
                 {{.kind = PLAZA_CUE_WIND}, {{.volume.shape = PLAZA_VOLUME_BOX}}, "key 1: its shape differs"}};
    plaza_secondary *secondary = wearing(chimes(as_springs));
    set_cue(secondary, 1, (plaza_cue){.kind = PLAZA_CUE_WIND}, (plaza_cue_key){.velocity = east});
    for (size_t i = 0; i < PLAZA_COUNT(cases); i++) {
        plaza_error error;
        assert_status(plaza_secondary_set_cue(secondary, 1, &cases[i].cue, sizeof(plaza_cue), cases[i].keys, 2, &error),
                      PLAZA_ERR_ARGUMENT);
        assert_contains(error.message, cases[i].cause);
    }
    advance(secondary, 1);
    assert_int_equal(moved_chimes(secondary, PUPPET), 15);
}

TEST(a_shared_collider_brushes_the_parts_of_others_that_allow_it) {
    plaza_rig *arm = new_rig();
    for (uint32_t shared = 0; shared < 2; shared++) {
        const plaza_rig_collider collider = {
            .volume = {PLAZA_VOLUME_CAPSULE, {shared ? 0.5F : -1, 0.75F, 0}, .extent = {4, 0, 0}, .radius = 0.05F},
            .shared = shared};
        assert_ok(plaza_rig_add_collider(arm, NULL, &collider, sizeof collider, NULL));
    }
    plaza_secondary *secondary = wearing(chimes(as_rods));
    dress(secondary, 2, arm);
    set_cue(secondary, 1, (plaza_cue){PUPPET, .parts = 4, .kind = PLAZA_CUE_TOUCH}, (plaza_cue_key){.value = 0});
    place(secondary, 2, standing_at(vec3(0, 0, -0.6F)));
    advance(secondary, 2);
    assert_true(info_of(secondary, PUPPET).asleep);
    for (int frame = 1; frame <= 60; frame++) {
        place(secondary, 2, standing_at(vec3(0, 0, -0.6F + 0.01F * (float)frame)));
        advance(secondary, FRAME);
    }
    assert_int_equal(moved_chimes(secondary, PUPPET), 2 | 8);
    plaza_secondary_remove(secondary, 2);
    advance(secondary, 4);
    assert_int_equal(moved_chimes(secondary, PUPPET), 0);
}

static void advance_in(plaza_secondary *secondary, const plaza_world *world, float ground, int64_t *time_us,
                       int frames) {
    while (frames--) {
        plaza_secondary_set_world(secondary, world, *time_us += 16667, ground);
        advance(secondary, FRAME);
    }
}

TEST(hair_lies_on_the_ground_and_is_pushed_by_a_door_of_the_world) {
    plaza_world *world;
    plaza_shape *shape;
    plaza_collider_id door, leaf;
    const plaza_transform origin = transform_identity();
    assert_ok(plaza_world_create(4, NULL, &world, NULL));
    assert_ok(plaza_shape_cylinder(0.4F, 0.4F, 0.1F, NULL, &shape, NULL));
    assert_ok(plaza_world_add_group(world, &origin, &door, NULL));
    assert_ok(plaza_world_add(world, shape,
                              &(plaza_collider){plaza_transform_at(vec3(101, 0.78F, -1), 0), .owner = door},
                              sizeof(plaza_collider), &leaf, NULL));
    const plaza_keyframe keys[] = {
        {0}, {.time_ms = 3000}, {4000, .offset.z = 0.65F}, {9000, .offset.z = 0.65F}, {.time_ms = 9500}};
    assert_ok(plaza_world_set_motion(world, door, vec3(0, 0, 0), keys, PLAZA_COUNT(keys), NULL));
    plaza_shape_release(shape);
    for (int of_rods = 0; of_rods < 2; of_rods++) {
        plaza_secondary *secondary = wearing(chimes(of_rods ? as_rods : as_springs));
        int64_t time_us = 0;
        place(secondary, PUPPET, standing_at(vec3(100, 0, 0)));
        advance_in(secondary, world, 0, &time_us, 150);
        assert_true(info_of(secondary, PUPPET).asleep);
        advance_in(secondary, world, 0, &time_us, 120);
        assert_int_equal(moved_chimes(secondary, PUPPET), 2);
        assert_between(point_of(secondary, PUPPET, 1, 5).z, 0.059, 0.12);
        set_cue(secondary, 1, (plaza_cue){.kind = PLAZA_CUE_WIND}, (plaza_cue_key){.velocity = {0, 0, 0.1F}});
        set_cue(secondary, 2, (plaza_cue){.parts = 8, .kind = PLAZA_CUE_WORLD}, (plaza_cue_key){.value = 0});
        advance_in(secondary, NULL, 0.8F, &time_us, 240);
        assert_between(tip_of(secondary, 0).y, 0.808, 0.83);
        assert_near(tip_of(secondary, 3).y, 0.7, 0.002);
    }
    plaza_world_destroy(world);
}

static plaza_secondary *busy_scene(plaza_rig *rig) {
    plaza_secondary *secondary = new_simulation();
    for (plaza_character_id id = 1; id <= 3; id++) dress(secondary, id, rig);
    set_cue(secondary, 1, (plaza_cue){.kind = PLAZA_CUE_WIND}, (plaza_cue_key){.value = 2});
    assert_ok(plaza_secondary_set_view(secondary, vec3(0, 1, -14.8F), vec3(0, 0, 1), 1, NULL));
    return secondary;
}

static void play(plaza_secondary *secondary, int from, int to) {
    for (int frame = from; frame < to; frame++) {
        for (plaza_character_id id = 1; id <= 3; id++) {
            plaza_bone_pose pose = swaying(frame / 70.0 + 0.1 * (double)id);
            if (id == 3) pose.position.z += 0.06F * (float)abs(frame - 40) - 0.5F;
            place(secondary, id, pose);
        }
        assert_ok(plaza_secondary_update(secondary, 1.0F / 70, NULL));
    }
}

TEST(a_restored_state_goes_on_exactly_as_the_saved_one_did_even_in_another_simulation) {
    plaza_secondary *first = busy_scene(motley()), *second = busy_scene(motley());
    play(first, 0, 41);
    const uint64_t size = plaza_secondary_save(first, NULL, 0);
    char *saved = test_malloc(size);
    assert_int_equal(plaza_secondary_save(first, saved, size), size);
    const figure then = figure_of(first, 3);
    play(first, 41, 100);
    const figure expected[] = {figure_of(first, 1), figure_of(first, 2), figure_of(first, 3)};
    for (int i = 0; i < 2; i++) {
        plaza_secondary *secondary = i ? second : first;
        assert_ok(plaza_secondary_restore(secondary, saved, size, NULL));
        figure now = figure_of(secondary, 3);
        assert_between(figure_distance(&now, &then), 0, 0);
        play(secondary, 41, 100);
        for (plaza_character_id id = 1; id <= 3; id++) {
            now = figure_of(secondary, id);
            assert_between(figure_distance(&now, &expected[id - 1]), 0, 0);
        }
    }

    plaza_error error;
    dress(first, 3, pigtail(as_rods));
    assert_status(plaza_secondary_restore(first, saved, size, &error), PLAZA_ERR_STATE);
    assert_contains(error.message, "character 3 was saved in another rig");
    const figure untouched = figure_of(first, 1);
    assert_between(figure_distance(&untouched, &expected[0]), 0, 0);
    assert_status(plaza_secondary_restore(second, saved, size - 1, NULL), PLAZA_ERR_ARGUMENT);
    assert_status(plaza_secondary_restore(second, saved, 3, NULL), PLAZA_ERR_ARGUMENT);
    saved[size / 2] ^= 1;
    assert_status(plaza_secondary_restore(second, saved, size, NULL), PLAZA_ERR_ARGUMENT);
    test_free(saved);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        THEATRE_TEST(wind_blows_a_limp_rod_to_the_angle_that_its_drag_gives),
        THEATRE_TEST(a_cue_is_scoped_to_a_character_a_part_a_layer_or_a_zone),
        THEATRE_TEST(turbulence_varies_in_time_and_from_place_to_place_but_not_with_the_frame_rate),
        THEATRE_TEST(a_keyframed_collider_sweeps_chains_aside_in_turn_and_loops),
        THEATRE_TEST(factors_multiply_parameters_and_each_other_and_follow_their_keys),
        THEATRE_TEST(a_weight_blends_from_physics_to_animation),
        THEATRE_TEST(with_no_weight_the_animation_still_collides),
        THEATRE_TEST(a_rigs_own_collider_can_be_resized_or_switched_off),
        THEATRE_TEST(a_bad_cue_is_refused_and_leaves_the_old_one),
        THEATRE_TEST(a_shared_collider_brushes_the_parts_of_others_that_allow_it),
        THEATRE_TEST(hair_lies_on_the_ground_and_is_pushed_by_a_door_of_the_world),
        THEATRE_TEST(a_restored_state_goes_on_exactly_as_the_saved_one_did_even_in_another_simulation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
