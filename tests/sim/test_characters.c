/* What hair and cloth feel of their wearer's motion, and what they must not. */
#include "tests/support/puppet.h"

static plaza_rig *wardrobe(int index) {
    if (index < 2) return pigtail(index ? as_rods : as_springs);
    plaza_rig *rig = new_rig();
    add_sheet(rig, (swatch){{0.15F, 1.5F, -0.1F}, {-0.06F, 0, 0}, {0, -0.06F, 0}, 6, ROOT, INFINITY}, as_sheet,
              rigid_tie);
    return rig;
}

#define FOR_EACH_SOLVER(rig) for (int solver = 0; solver < 3 && ((rig) = wardrobe(solver)); solver++)

static void step_to(plaza_secondary *secondary, plaza_bone_pose pose, float seconds) {
    place(secondary, PUPPET, pose);
    assert_ok(plaza_secondary_update(secondary, seconds, NULL));
}

static float distance_between(const plaza_secondary *a, const plaza_secondary *b) {
    const figure first = figure_of(a, PUPPET), second = figure_of(b, PUPPET);
    return figure_distance(&first, &second);
}

static float distance_from(const plaza_secondary *secondary, const figure *before) {
    const figure now = figure_of(secondary, PUPPET);
    return figure_distance(&now, before);
}

TEST(the_same_motion_at_30_60_and_144_frames_a_second_agrees_within_5_mm) {
    static const int rates[] = {60, 30, 144, 54};
    plaza_rig *rig;
    FOR_EACH_SOLVER(rig) {
        plaza_secondary *all[PLAZA_COUNT(rates)];
        for (size_t i = 0; i < PLAZA_COUNT(rates); i++) all[i] = wearing(rig);
        const figure start = figure_of(all[0], PUPPET);
        float swing = 0;
        for (int sixth = 0; sixth < 24; sixth++) {
            for (size_t i = 0; i < PLAZA_COUNT(rates); i++) {
                for (int frame = 1; frame <= rates[i] / 6; frame++) {
                    step_to(all[i], swaying(sixth / 6.0 + (double)frame / rates[i]), 1 / (float)rates[i]);
                }
                assert_between(distance_between(all[0], all[i]), 0, 0.005);
            }
            swing = fmaxf(swing, distance_from(all[0], &start));
        }
        assert_between(swing, 0.1, 1);
    }
}

TEST(frames_between_steps_show_smooth_motion_even_when_their_lengths_vary) {
    plaza_rig *rig;
    FOR_EACH_SOLVER(rig) {
        plaza_secondary *secondary = wearing(rig);
        plaza_random random = {1};
        plaza_vec3 last = tip_of(secondary, 0), velocity = {0};
        double time = 0;
        for (int frame = 0; frame < 600; frame++) {
            float seconds = plaza_random_range(&random, 0.003F, 0.007F);
            step_to(secondary, swaying(time += seconds), seconds);
            plaza_vec3 tip = tip_of(secondary, 0);
            assert_at(tip, vec3_add_scaled(last, velocity, seconds), 0.004);
            velocity = vec3_scale(vec3_sub(tip, last), 1 / seconds);
            last = tip;
        }
    }
}

TEST(a_runner_who_is_teleported_or_corrected_looks_like_one_who_is_not) {
    static const struct {
        float metres, radians;
        bool told;
    } jumps[] = {{0.2F, 0, true}, {3, 2, true}, {3, 0, false}, {300, 3, false}};
    plaza_rig *rig;
    FOR_EACH_SOLVER(rig) {
        for (size_t i = 0; i < PLAZA_COUNT(jumps); i++) {
            plaza_secondary *plain = wearing(rig), *jumper = wearing(rig);
            plaza_bone_pose shift = pose_identity();
            for (int frame = 1; frame < 240; frame++) {
                const plaza_bone_pose running = standing_at(vec3(0, 0, 4 * FRAME * (float)frame));
                if (frame == 180) {
                    shift = (plaza_bone_pose){{jumps[i].metres, 0, 0}, quat_about(UP, jumps[i].radians), 1};
                }
                if (frame == 180 && jumps[i].told) {
                    assert_ok(plaza_secondary_notify(jumper, PUPPET, PLAZA_CHARACTER_TELEPORTED, NULL));
                }
                step_to(plain, running, FRAME);
                step_to(jumper, pose_compose(&shift, &running), FRAME);
                assert_between(distance_between(plain, jumper), 0, 0.002);
            }
        }
    }
}

TEST(a_runner_who_is_teleported_to_a_standstill_does_not_feel_the_stop) {
    plaza_rig *rig = pigtail((plaza_rig_strand){.solver = PLAZA_SOLVER_RODS});
    plaza_secondary *secondary = wearing(rig);
    const figure hanging = figure_of(secondary, PUPPET);
    for (int frame = 1; frame < 120; frame++) {
        step_to(secondary, standing_at(frame < 60 ? vec3(5 * FRAME * (float)frame, 0, 0) : vec3(0, 0, 40)), FRAME);
        assert_between(distance_from(secondary, &hanging), 0, 0.002);
    }
}

TEST(far_from_the_origin_the_first_frame_gives_no_kick_and_motion_is_the_same) {
    plaza_rig *rig;
    FOR_EACH_SOLVER(rig) {
        const plaza_bone_pose far = {{8000, 30, -8000}, quat_about(UP, 2), 1};
        plaza_secondary *home = wearing(rig), *away = new_simulation();
        dress(away, PUPPET, rig);
        for (int frame = 0; frame < 10; frame++) {
            step_to(away, far, frame ? FRAME : 0.01F);
            assert_between(distance_between(home, away), 0, 0.001);
        }
        for (int frame = 1; frame < 120; frame++) {
            const plaza_bone_pose pose = swaying(frame / 60.0);
            step_to(home, pose, FRAME);
            step_to(away, pose_compose(&far, &pose), FRAME);
            assert_between(distance_between(home, away), 0, 0.01);
        }
    }
}

TEST(a_character_scaled_by_a_tenth_or_by_ten_moves_the_same_but_scaled) {
    plaza_rig *rig;
    FOR_EACH_SOLVER(rig) {
        for (int large = 0; large < 2; large++) {
            const plaza_bone_pose scaling = {.rotation.w = 1, .scale = large ? 10 : 0.1F};
            plaza_secondary *plain = wearing(rig), *scaled = new_simulation();
            dress(scaled, PUPPET, rig);
            step_to(scaled, scaling, 0);
            for (int frame = 1; frame < 120; frame++) {
                const plaza_bone_pose pose = swaying(frame / 60.0);
                step_to(plain, pose, FRAME);
                step_to(scaled, pose_compose(&scaling, &pose), FRAME);
                assert_between(distance_between(plain, scaled), 0, 0.001);
            }
        }
    }
}

TEST(a_chain_grows_with_the_bone_that_it_hangs_from) {
    plaza_secondary *secondary = wearing(pigtail(as_rods));
    move_bone(secondary, 1, (plaza_bone_pose){{0, 1.6F, 0}, .scale = 1.5F});
    advance(secondary, 3);
    assert_at(tip_of(secondary, 0), vec3(0, 1.6F - 0.45F, -0.15F), 0.005);
}

TEST(bones_of_no_length_and_particles_at_a_colliders_centre_stay_finite) {
    for (int of_rods = 0; of_rods < 2; of_rods++) {
        const plaza_rig_strand strand = of_rods ? as_rods : as_springs;
        plaza_rig *rig = new_rig();
        add_volume(rig, ROOT, (plaza_volume){PLAZA_VOLUME_SPHERE, {0, -0.1F, 0}, .radius = 0.05F});
        add_volume(rig, ROOT, (plaza_volume){PLAZA_VOLUME_CAPSULE, {1, -0.1F, 0}, .radius = 0.05F});
        add_volume(rig, ROOT, (plaza_volume){PLAZA_VOLUME_BOX, {2, -0.1F, 0}, .extent = {0.05F, 0.05F, 0.05F}});
        for (int x = 0; x < 3; x++) {
            add_chain(rig, ROOT, vec3((float)x, 0, 0), vec3(0, -0.1F, 0), 2, strand, usual_joint);
        }
        uint32_t stub = add_chain(rig, ROOT, vec3(0, -0.1F, 0), vec3(0, 0, 0), 3, strand, usual_joint);
        plaza_secondary *secondary = wearing(rig);
        advance(secondary, 2);
        assert_between(vec3_distance(point_of(secondary, PUPPET, 0, 1), vec3(0, -0.1F, 0)), 0.059, 0.2);
        assert_at(tip_of(secondary, stub), vec3(0, -0.1F, 0), 0);
        for (int frame = 1; frame < 60; frame++) step_to(secondary, swaying(frame / 60.0), FRAME);
        plaza_joint joints[9];
        assert_int_equal(plaza_secondary_get_joints(secondary, PUPPET, joints, 9), 9);
        for (int i = 0; i < 9; i++) assert_near(quat_dot(joints[i].rotation, joints[i].rotation), 1, 1e-5);
    }
}

TEST(a_frame_of_no_time_changes_nothing) {
    plaza_rig *rig = motley();
    plaza_secondary *plain = wearing(rig), *paused = wearing(rig);
    for (int frame = 1; frame < 30; frame++) {
        step_to(plain, swaying(frame / 50.0), 0.02F);
        step_to(paused, swaying(frame / 50.0), 0);
        step_to(paused, swaying(frame / 50.0), 0.02F);
        step_to(paused, swaying(7), 0);
        assert_between(distance_between(plain, paused), 0, 0);
    }
}

TEST(a_frame_of_ten_seconds_takes_bounded_work_and_leaves_a_settled_pose) {
    plaza_rig *rig;
    FOR_EACH_SOLVER(rig) {
        plaza_secondary *secondary = wearing(rig), *resting = wearing(rig);
        advance(resting, 5);
        for (int frame = 1; frame < 45; frame++) step_to(secondary, swaying(frame / 60.0), FRAME);
        uint32_t usual = info_of(secondary, PUPPET).work;
        assert_between(distance_between(secondary, resting), 0.05, 1);
        step_to(secondary, swaying(20), 10);
        assert_between(info_of(secondary, PUPPET).work, usual, 72 * usual);
        for (int frame = 0; frame < 30; frame++) {
            assert_between(distance_between(secondary, resting), 0, 0.01);
            advance(secondary, FRAME);
        }
    }
}

TEST(a_rider_can_feel_only_its_motion_relative_to_a_fast_platform) {
    plaza_rig *rig;
    FOR_EACH_SOLVER(rig) {
        plaza_secondary *ashore = wearing(rig), *rider = wearing(rig), *exposed = wearing(rig);
        for (int frame = -5; frame < 120; frame++) {
            const float t = fmaxf((float)frame * FRAME, 0);
            const plaza_bone_pose own = swaying(t), platform = {{5 * t * t, t * t, 0}, quat_about(UP, t * t), 1};
            const plaza_bone_pose pose = pose_compose(&platform, &own);
            step_to(ashore, own, FRAME);
            step_to(exposed, pose, FRAME);
            assert_ok(plaza_secondary_place(rider, PUPPET, &pose, &platform, NULL));
            advance(rider, FRAME);
            assert_between(distance_between(ashore, rider), 0, 0.001);
        }
        assert_between(distance_between(ashore, exposed), 0.05, 1);
    }
}

TEST(a_pose_that_is_not_a_number_harms_one_character_for_one_frame) {
    plaza_rig *rig;
    FOR_EACH_SOLVER(rig) {
        plaza_secondary *secondary = wearing(rig);
        dress(secondary, 2, rig);
        assert_ok(plaza_secondary_update(secondary, 0, NULL));
        for (int frame = 1; frame < 200; frame++) {
            plaza_bone_pose pose = standing_at(vec3(3 * FRAME * (float)frame, 0, 0));
            plaza_error error;
            place(secondary, 2, pose);
            if (frame == 180) pose.rotation.y = NAN;
            assert_status(plaza_secondary_place(secondary, PUPPET, &pose, NULL, &error),
                          frame == 180 ? PLAZA_ERR_ARGUMENT : PLAZA_OK);
            if (frame == 180) {
                assert_contains(error.message, "character 1: its place is not finite");
                assert_status(plaza_secondary_animate(secondary, PUPPET, NULL, &pose, 1, &error), PLAZA_ERR_ARGUMENT);
                assert_contains(error.message, "the pose of bone 0 is not finite");
            }
            advance(secondary, FRAME);
            const figure other = figure_of(secondary, 2);
            assert_between(distance_from(secondary, &other), 0, 0.001);
        }
    }
}

TEST(wild_but_finite_poses_leave_no_lasting_harm) {
    plaza_secondary *secondary = wearing(motley());
    const figure start = figure_of(secondary, PUPPET);
    plaza_random random = {5};
    for (int frame = 0; frame < 200; frame++) {
        float reach = powf(10, plaza_random_range(&random, -2, 6.5F));
        const plaza_bone_pose pose = {random_point(&random, reach), quat_of(random_point(&random, 1), 0.3F),
                                      powf(10, plaza_random_range(&random, -5, 5))};
        if (frame % 3) move_bone(secondary, plaza_random_below(&random, 4), pose);
        step_to(secondary, pose, powf(10, plaza_random_range(&random, -7, 0)));
        figure_of(secondary, PUPPET);
    }
    plaza_rig *fresh = motley();
    for (uint32_t bone = 0; bone < 4; bone++) {
        plaza_bone_pose rest;
        plaza_rig_get_bone(fresh, bone, NULL, &rest);
        move_bone(secondary, bone, rest);
    }
    place(secondary, PUPPET, pose_identity());
    advance(secondary, 4);
    assert_between(distance_from(secondary, &start), 0, 0.1);
}

/* A leg that points forward, under a chain that hangs in front of it. */
static plaza_rig *apron_over_leg(void) {
    plaza_rig *rig = new_rig();
    uint32_t leg = add_bone(rig, ROOT, vec3(0, 0.9F, 0)), strands[3];
    add_volume(rig, leg, (plaza_volume){PLAZA_VOLUME_CAPSULE, .extent = {0, -0.6F, 0}, .radius = 0.07F});
    plaza_rig_joint joint = usual_joint;
    joint.rod_stiffness = vec3(0.001F, 0.05F, 0.05F);
    for (int i = 0; i < 3; i++) {
        strands[i] =
            add_chain(rig, ROOT, vec3(0.08F * (float)(i - 1), 1.02F, 0.1F), vec3(0, -0.07F, 0), 5, as_rods, joint);
    }
    assert_ok(plaza_rig_weave(rig, strands, 3, 0, &rigid_tie, sizeof rigid_tie, NULL));
    return rig;
}

TEST(cloth_is_carried_through_a_sudden_change_of_pose_or_outfit_and_is_still_afterwards) {
    const plaza_bone_pose kicking = {{0, 0.9F, 0}, quat_about(vec3(1, 0, 0), -1.5F), 1};
    for (int redressed = 0; redressed < 2; redressed++) {
        plaza_secondary *secondary = wearing(redressed ? pigtail(as_springs) : apron_over_leg());
        advance(secondary, 0.5F);
        if (redressed) dress(secondary, PUPPET, apron_over_leg());
        move_bone(secondary, 1, kicking);
        advance(secondary, FRAME);
        const figure settled = figure_of(secondary, PUPPET);
        assert_between(tip_of(secondary, 1).y, 0.93, 1.02); /* On top of the leg. */
        advance(secondary, 0.2F);
        assert_between(distance_from(secondary, &settled), 0, 0.01);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        THEATRE_TEST(the_same_motion_at_30_60_and_144_frames_a_second_agrees_within_5_mm),
        THEATRE_TEST(frames_between_steps_show_smooth_motion_even_when_their_lengths_vary),
        THEATRE_TEST(a_runner_who_is_teleported_or_corrected_looks_like_one_who_is_not),
        THEATRE_TEST(a_runner_who_is_teleported_to_a_standstill_does_not_feel_the_stop),
        THEATRE_TEST(far_from_the_origin_the_first_frame_gives_no_kick_and_motion_is_the_same),
        THEATRE_TEST(a_character_scaled_by_a_tenth_or_by_ten_moves_the_same_but_scaled),
        THEATRE_TEST(a_chain_grows_with_the_bone_that_it_hangs_from),
        THEATRE_TEST(bones_of_no_length_and_particles_at_a_colliders_centre_stay_finite),
        THEATRE_TEST(a_frame_of_no_time_changes_nothing),
        THEATRE_TEST(a_frame_of_ten_seconds_takes_bounded_work_and_leaves_a_settled_pose),
        THEATRE_TEST(a_rider_can_feel_only_its_motion_relative_to_a_fast_platform),
        THEATRE_TEST(a_pose_that_is_not_a_number_harms_one_character_for_one_frame),
        THEATRE_TEST(wild_but_finite_poses_leave_no_lasting_harm),
        THEATRE_TEST(cloth_is_carried_through_a_sudden_change_of_pose_or_outfit_and_is_still_afterwards),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
