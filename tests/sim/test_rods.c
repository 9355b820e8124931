/* Rods against mechanics, and against volumes. */
#include "tests/support/puppet.h"

#define WEIGHT (0.1F * 9.81F) /* Of a metre of the usual joint. */

static plaza_rig_joint stiff(float about_side, float across, float twisting) {
    plaza_rig_joint joint = usual_joint;
    joint.rod_stiffness = vec3(about_side, across, twisting);
    return joint;
}

static float sag_of(plaza_rig_joint joint, plaza_vec3 side, uint32_t count, uint32_t hz) {
    plaza_rig *rig = new_rig();
    plaza_rig_strand strand = as_rods;
    strand.side = side;
    add_chain(rig, ROOT, vec3(0, 0, 0), vec3(0, 0, 0.5F / (float)count), count, strand, joint);
    plaza_secondary *secondary = wearing(rig);
    plaza_secondary_config config;
    plaza_secondary_config_defaults(&config, sizeof config);
    config.substep_hz = hz;
    assert_ok(plaza_secondary_configure(secondary, &config, NULL));
    advance(secondary, 4);
    return -tip_of(secondary, 0).y;
}

TEST(a_cantilever_sags_as_beam_theory_says_at_any_substep_and_any_number_of_joints) {
    const float stiffness = WEIGHT * 0.0625F / (8 * 0.025F);
    const plaza_rig_joint joint = stiff(stiffness, stiffness, stiffness);
    assert_near(sag_of(joint, vec3(1, 0, 0), 16, 200), 0.025, 0.0003);
    assert_near(sag_of(joint, vec3(1, 0, 0), 16, 300), 0.025, 0.0003);
    assert_near(sag_of(joint, vec3(1, 0, 0), 8, 240), 0.025, 0.0005);
    assert_near(sag_of(joint, vec3(1, 0, 0), 200, 240), 0.025, 0.0005);
}

TEST(a_rod_has_a_stiffness_of_its_own_about_each_bending_axis) {
    assert_near(sag_of(stiff(0.5F, 2, 1), vec3(1, 0, 0), 16, 240), WEIGHT * 0.0625 / (8 * 0.5), 0.0002);
    assert_near(sag_of(stiff(0.5F, 2, 1), vec3(0, 1, 0), 16, 240), WEIGHT * 0.0625 / (8 * 2), 0.0002);
}

TEST(a_bent_rod_twists_by_its_third_stiffness) {
    /* A shaft along Z of 0.4 m ends in a rigid arm of 0.1 m along X with 0.1 kg on it. */
    plaza_rig *rig = new_rig();
    plaza_rig_joint joints[21];
    for (uint32_t i = 0, parent = ROOT; i < 21; i++) {
        joints[i] = stiff(100, 100, i < 20 ? 0.5F : 100);
        joints[i].density = 1e-3F;
        joints[i].bone = parent = add_bone(rig, parent, vec3(0, 0, i ? 0.02F : 0));
    }
    joints[20].load = 0.1F;
    plaza_rig_strand strand = as_rods;
    strand.tip = vec3(0.1F, 0, 0);
    assert_ok(plaza_rig_add_chain(rig, NULL, &strand, sizeof strand, joints, 21, sizeof *joints, NULL));
    plaza_secondary *secondary = wearing(rig);
    advance(secondary, 4);
    const double expected = 0.1 * (0.1 * 9.81 * 0.1) * 0.39 / 0.5;
    assert_near(-tip_of(secondary, 0).y, expected, 0.05 * expected);
}

TEST(a_limp_rod_swings_with_a_pendulums_period) {
    plaza_rig *rig = new_rig();
    add_chain(rig, ROOT, vec3(0, 0, 0), vec3(0, -0.25F, 0), 1, (plaza_rig_strand){.solver = PLAZA_SOLVER_RODS},
              stiff(0, 0, 0));
    plaza_secondary *secondary = wearing(rig);
    advance(secondary, 0.1F);
    place(secondary, PUPPET, standing_at(vec3(0.02F, 0, 0)));
    int crossings = 0, frame = 0;
    for (float last = -1; crossings < 10 && frame < 1000; frame++) {
        advance(secondary, FRAME);
        crossings += tip_of(secondary, 0).x * last < 0;
        last = tip_of(secondary, 0).x;
    }
    assert_near(frame / 60.0, 4.75 * 2 * PLAZA_PI * sqrt(0.25 / 9.81), 0.04);
}

TEST(a_long_limp_rod_with_a_heavy_end_comes_to_rest_after_a_lashing) {
    plaza_rig *rig = new_rig();
    plaza_rig_joint joints[40];
    for (uint32_t i = 0, parent = ROOT; i < 40; i++) {
        joints[i] = stiff(1e-6F, 1e-6F, 1e-6F);
        joints[i].bone = parent = add_bone(rig, parent, vec3(0, i ? -0.01F : 0, 0));
    }
    joints[39].load = 1;
    plaza_rig_strand strand = as_rods;
    strand.tip = vec3(0, -0.01F, 0);
    assert_ok(plaza_rig_add_chain(rig, NULL, &strand, sizeof strand, joints, 40, sizeof *joints, NULL));
    plaza_secondary *secondary = wearing(rig);
    for (int frame = 0; frame < 120; frame++) {
        place(secondary, PUPPET, swaying(frame / 15.0));
        advance(secondary, FRAME);
    }
    advance(secondary, 8);
    assert_at(tip_of(secondary, 0), vec3(0, -0.4F, 0), 0.003);
}

/* A rod that sticks out along Z at the origin, after it has fallen onto this. */
static plaza_secondary *draped_on(plaza_volume volume, uint32_t count, float stiffness) {
    plaza_rig *rig = new_rig();
    add_volume(rig, ROOT, volume);
    add_chain(rig, ROOT, vec3(0, 0, 0), vec3(0, 0, 0.4F / (float)count), count, as_rods, stiff(stiffness, 0.1F, 0.1F));
    plaza_secondary *secondary = wearing(rig);
    advance(secondary, 3);
    return secondary;
}

TEST(a_rod_comes_to_lie_on_each_kind_of_volume) {
    const plaza_vec3 end = {0, -0.05F, 0.4F};
    assert_near(tip_of(draped_on((plaza_volume){PLAZA_VOLUME_PLANE, end, .extent = UP}, 8, 0.002F), 0).y, -0.04,
                0.0005);
    assert_near(
        tip_of(draped_on((plaza_volume){PLAZA_VOLUME_BOX, {0, -0.25F, 0}, .extent = {1, 0.2F, 1}}, 8, 0.002F), 0).y,
        -0.04, 0.0005);
    const plaza_vec3 below = {0, -2.05F, 0.4F}, above = {0, 1.95F, 0.4F};
    assert_near(
        vec3_distance(tip_of(draped_on((plaza_volume){PLAZA_VOLUME_SPHERE, below, .radius = 2}, 8, 0.002F), 0), below),
        2.01, 0.0005);
    assert_near(
        vec3_distance(tip_of(draped_on((plaza_volume){PLAZA_VOLUME_BEYOND_SPHERE, above, .radius = 2}, 8, 0.002F), 0),
                      above),
        1.99, 0.0005);
    const plaza_volume pipe = {PLAZA_VOLUME_BEYOND_CAPSULE, {0, 0, -1}, .extent = {0, 0, 2}, .radius = 0.1F};
    assert_near(tip_of(draped_on(pipe, 8, 0.002F), 0).y, -0.09, 0.0005);
}

TEST(a_segment_is_held_up_by_something_thin_between_its_particles) {
    const plaza_vec3 middle = {0, -0.03F, 0.3F};
    const plaza_volume props[] = {
        {PLAZA_VOLUME_SPHERE, middle, .radius = 0.02F},
        {PLAZA_VOLUME_CAPSULE, {-1, -0.03F, 0.3F}, .extent = {2, 0, 0}, .radius = 0.02F},
        {PLAZA_VOLUME_BOX, middle, quat_about(vec3(1, 0, 0), PLAZA_PI / 4), {1, 0.01414F, 0.01414F}, 0}};
    for (size_t i = 0; i < PLAZA_COUNT(props); i++) {
        const plaza_secondary *secondary = draped_on(props[i], 2, 0.1F);
        const plaza_vec3 head = point_of(secondary, PUPPET, 0, 1),
                         way = vec3_unit(vec3_sub(tip_of(secondary, 0), head));
        assert_near(vec3_cross(vec3_sub(middle, head), way).x, -0.03, 0.001);
    }
}

TEST(a_stiff_rod_that_is_pressed_onto_the_ground_does_not_stick_to_it) {
    plaza_rig *rig = new_rig();
    uint32_t floor = add_bone(rig, ROOT, vec3(0, -0.1F, 0));
    add_volume(rig, floor, (plaza_volume){PLAZA_VOLUME_PLANE, .extent = UP});
    add_chain(rig, ROOT, vec3(0, 0, 0), vec3(0, 0, 0.05F), 8, as_rods, stiff(0.1F, 0.1F, 0.1F));
    plaza_secondary *secondary = wearing(rig);
    advance(secondary, 2);
    const plaza_vec3 free = tip_of(secondary, 0);
    set_cue(secondary, 1, (plaza_cue){.kind = PLAZA_CUE_GRAVITY}, (plaza_cue_key){.value = 10});
    advance(secondary, 2);
    assert_near(tip_of(secondary, 0).y, -0.09, 0.0005);
    set_cue(secondary, 1, (plaza_cue){.kind = PLAZA_CUE_GRAVITY}, (plaza_cue_key){.value = 1});
    advance(secondary, 3);
    assert_at(tip_of(secondary, 0), free, 0.002);
}

TEST(a_fast_collider_is_interpolated_and_does_not_pass_through) {
    plaza_rig *rig = new_rig();
    uint32_t bat = add_bone(rig, ROOT, vec3(0, -0.25F, -0.3F));
    add_volume(rig, bat, (plaza_volume){PLAZA_VOLUME_CAPSULE, {-1, 0, 0}, .extent = {2, 0, 0}, .radius = 0.03F});
    add_chain(rig, ROOT, vec3(0, 0, 0), vec3(0, -0.05F, 0), 8, as_rods, usual_joint);
    plaza_secondary *secondary = wearing(rig);
    for (int frame = 1; frame <= 2; frame++) { /* From 10 cm before it to 10 cm behind it in one frame. */
        move_bone(secondary, bat, standing_at(vec3(0, -0.25F, -0.3F + 0.2F * (float)frame)));
        assert_ok(plaza_secondary_update(secondary, 1.0F / 30, NULL));
    }
    assert_between(point_of(secondary, PUPPET, 0, 5).z, 0.1, 0.2);
}

static plaza_secondary *necklace(float strength) {
    plaza_rig *rig = new_rig();
    const plaza_rig_tie tie = {INFINITY, INFINITY, strength};
    for (int side = -1; side < 2; side += 2) {
        add_chain(rig, ROOT, vec3(0.1F * (float)side, 0, 0), vec3(-0.02F * (float)side, -0.04F, 0), 5, as_rods,
                  stiff(0, 0, 0));
    }
    assert_ok(plaza_rig_add_link(rig, &(plaza_rig_link){{0, 1}, {5, 5}}, &tie, sizeof tie, NULL));
    return wearing(rig);
}

TEST(a_link_holds_until_it_is_pulled_beyond_its_strength_and_can_be_mended) {
    plaza_secondary *secondary = necklace(0.5F);
    plaza_rig_link broken;
    advance(secondary, 2);
    assert_at(tip_of(secondary, 0), tip_of(secondary, 1), 0.002);
    assert_int_equal(plaza_secondary_get_broken_links(secondary, PUPPET, &broken, 1), 0);

    set_cue(secondary, 1, (plaza_cue){.kind = PLAZA_CUE_GRAVITY}, (plaza_cue_key){.value = 30});
    advance(secondary, 4);
    assert_near(vec3_distance(tip_of(secondary, 0), tip_of(secondary, 1)), 0.2, 0.02);
    assert_int_equal(plaza_secondary_get_broken_links(secondary, PUPPET, &broken, 1), 1);
    assert_true(broken.strands[1] == 1 && broken.points[1] == 5);

    assert_ok(plaza_secondary_set_cue(secondary, 1, NULL, 0, NULL, 0, NULL));
    assert_ok(plaza_secondary_notify(secondary, PUPPET, PLAZA_CHARACTER_MENDED, NULL));
    advance(secondary, 2);
    assert_at(tip_of(secondary, 0), tip_of(secondary, 1), 0.002);
}

TEST(a_weave_keeps_a_leg_from_slipping_between_its_rods) {
    for (int woven = 0; woven < 2; woven++) {
        plaza_rig *rig = new_rig();
        uint32_t leg = add_bone(rig, ROOT, vec3(0, 0, -0.1F)), rods[2];
        add_volume(rig, leg,
                   (plaza_volume){PLAZA_VOLUME_CAPSULE, {0, -0.15F, 0}, .extent = {0, -0.5F, 0}, .radius = 0.04F});
        for (int i = 0; i < 2; i++) {
            rods[i] = add_chain(rig, ROOT, vec3(i ? 0.08F : -0.08F, 0, 0), vec3(0, -0.1F, 0), 4, as_rods,
                                stiff(0.001F, 0.1F, 0.1F));
        }
        if (woven) assert_ok(plaza_rig_weave(rig, rods, 2, 0, &rigid_tie, sizeof rigid_tie, NULL));
        plaza_secondary *secondary = wearing(rig);
        for (int frame = 1; frame <= 120; frame++) {
            move_bone(secondary, leg, standing_at(vec3(0, 0, fminf(-0.1F + 0.005F * (float)frame, 0.05F))));
            advance(secondary, FRAME);
        }
        assert_near(point_of(secondary, PUPPET, 0, 2).z, woven ? 0.1 : 0, 0.01);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        THEATRE_TEST(a_cantilever_sags_as_beam_theory_says_at_any_substep_and_any_number_of_joints),
        THEATRE_TEST(a_rod_has_a_stiffness_of_its_own_about_each_bending_axis),
        THEATRE_TEST(a_bent_rod_twists_by_its_third_stiffness),
        THEATRE_TEST(a_limp_rod_swings_with_a_pendulums_period),
        THEATRE_TEST(a_long_limp_rod_with_a_heavy_end_comes_to_rest_after_a_lashing),
        THEATRE_TEST(a_rod_comes_to_lie_on_each_kind_of_volume),
        THEATRE_TEST(a_segment_is_held_up_by_something_thin_between_its_particles),
        THEATRE_TEST(a_stiff_rod_that_is_pressed_onto_the_ground_does_not_stick_to_it),
        THEATRE_TEST(a_fast_collider_is_interpolated_and_does_not_pass_through),
        THEATRE_TEST(a_link_holds_until_it_is_pulled_beyond_its_strength_and_can_be_mended),
        THEATRE_TEST(a_weave_keeps_a_leg_from_slipping_between_its_rods),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
