/* Real avatars and recorded motion, from the folder that PLAZA_SHARED_DIR names. Skipped where there is none. */
#include <jansson.h>

#include <plaza/ragdoll.h>
#include <plaza/rig_file.h>

#include "loadtest/cloth/trials.h"
#include "server/base/file.h"
#include "tests/support/puppet.h"
#include "tests/support/testing.h"

/* Last, since its globals have the names of parameters in the others. */
#include "tests/support/bodies.h"

enum { MOST_BONES = 128 };

static plaza_rig *avatar(const char *name) {
    char path[128];
    snprintf(path, sizeof path, "rigs/%s.vrm", name);
    plaza_text_file file;
    plaza_rig *rig = empty_rig();
    assert_ok(plaza_read_file(shared_file(path), 10000000, &file, NULL));
    assert_ok(plaza_rig_read(rig, file.text, file.size, NULL));
    free(file.text);
    return rig;
}

static plaza_bone_pose golden_place(double t) {
    const double pi = acos(-1);
    return (plaza_bone_pose){
        {(float)(0.3 * sin(2 * pi * t)), (float)(0.08 * (1 - cos(4 * pi * t))), (float)(0.4 * (1 - cos(pi * t)))},
        quat_mul(quat_about(UP, (float)(1.2 * sin(1.5 * pi * t))),
                 quat_about(vec3(1, 0, 0), (float)(0.2 * sin(2 * pi * t)))),
        1};
}

static plaza_vec3 golden_point(const json_t *golden, const char *key, size_t frame, size_t joint) {
    const json_t *numbers = json_array_get(json_object_get(golden, key), frame);
    float metres[3];
    for (size_t i = 0; i < 3; i++) {
        metres[i] = (float)(json_number_value(json_array_get(numbers, 3 * joint + i)) * 1e-6);
    }
    return vec3(metres[0], metres[1], metres[2]);
}

static void compare_with_three_vrm(const char *name) {
    char path[128];
    snprintf(path, sizeof path, "rigs/golden/%s.json", name);
    json_t *golden = json_load_file(shared_file(path), 0, NULL), *joints = json_object_get(golden, "joints");
    plaza_rig *rig = avatar(name);
    plaza_secondary *secondary = wearing(rig);
    assert_int_equal(plaza_secondary_get_joints(secondary, PUPPET, NULL, 0), json_array_size(joints));
    float worst = 0;
    for (size_t frame = 0; frame < 120; frame++) {
        const plaza_bone_pose root = golden_place((double)(frame + 1) / 60);
        plaza_bone_pose bones[MOST_BONES], rest;
        place(secondary, PUPPET, root);
        advance(secondary, FRAME);
        REQUIRE(plaza_secondary_get_bones(secondary, PUPPET, bones, MOST_BONES) <= MOST_BONES);
        for (size_t i = 0; i < json_array_size(joints); i++) {
            json_int_t node = json_integer_value(json_object_get(json_array_get(joints, i), "node"));
            json_int_t child = json_integer_value(json_object_get(json_array_get(joints, i), "tailNode"));
            plaza_rig_get_bone(rig, (uint32_t)node, NULL, &rest);
            plaza_vec3 tail = child < 0 ? pose_point(&bones[node], vec3_scale(vec3_unit(rest.position), 0.07F))
                                        : bones[child].position;
            worst = fmaxf(worst, vec3_distance(pose_point(&root, tail), golden_point(golden, "tail", frame, i)));
            worst = fmaxf(
                worst, vec3_distance(pose_point(&root, bones[node].position), golden_point(golden, "head", frame, i)));
        }
    }
    json_decref(golden);
    print_message("%s is within %.4f mm\n", name, worst * 1000);
    assert_between(worst, 0, 5e-5);
}

TEST(vrm_0_matches_three_vrm) {
    compare_with_three_vrm("godette_vrm0");
}

TEST(vrm_1_matches_three_vrm) {
    compare_with_three_vrm("churro_derived_vrm1");
}

TEST(both_agree_within_5_mm_at_30_60_and_144_frames_a_second) {
    static const int rates[] = {60, 30, 144};
    for (int which = 0; which < 2; which++) {
        plaza_rig *rig = avatar(which ? "churro_derived_vrm1" : "godette_vrm0");
        plaza_secondary *all[] = {wearing(rig), wearing(rig), wearing(rig)};
        for (int turn = 0; turn < 12 * 3; turn++) {
            const int sixth = turn / 3, rate = rates[turn % 3];
            for (int frame = 1; frame <= rate / 6; frame++) {
                place(all[turn % 3], PUPPET, golden_place(sixth / 6.0 + (double)frame / rate));
                assert_ok(plaza_secondary_update(all[turn % 3], 1 / (float)rate, NULL));
            }
            const figure expected = figure_of(all[0], PUPPET), actual = figure_of(all[turn % 3], PUPPET);
            assert_between(figure_distance(&expected, &actual), 0, 0.005);
        }
    }
}

TEST(the_example_outfit_neither_stretches_nor_sinks_in_through_a_walk_and_a_dance) {
    static plaza_mocap mocap;
    for (int dance = 0; dance < 2; dance++) {
        plaza_wear_result result;
        assert_ok(plaza_mocap_read(
            &mocap, shared_file(dance ? "motion/cmu_05_06_dance.bvh" : "motion/cmu_02_01_walk.bvh"), NULL));
        assert_ok(plaza_trial_wear(&mocap, &result, NULL));
        plaza_mocap_release(&mocap);
        assert_between(result.rod_stretch, 0, 0.01);
        assert_between(result.sheet_stretch, 0, 0.03);
        assert_between(result.penetration_p99, 0, 0.002);
        assert_between(result.touching_p99, 1e-6, 0.005);
    }
}

static void knock_over(const char *name) {
    plaza_rig *rig = avatar(name);
    plaza_ragdoll *ragdoll;
    plaza_ragdoll_state doll;
    bodies_open_with_floor();
    assert_ok(plaza_ragdoll_create(dynamics, rig, NULL, NULL, &ragdoll, NULL));
    assert_ok(plaza_ragdoll_animate(ragdoll, &(plaza_bone_pose){{0, 0.1F, 0}, .scale = 1}, NULL, 0, 0, NULL));
    assert_ok(plaza_ragdoll_fall(ragdoll, NULL));
    plaza_ragdoll_get(ragdoll, &doll, sizeof doll);
    assert_near(doll.yaw, 0, 0.01);
    take_step();
    assert_int_equal(count_events(PLAZA_CONTACT_BEGAN, 0), 0); /* No two limbs overlap at rest. */
    float height = body_state(doll.bodies[PLAZA_HUMAN_HEAD]).position.y;
    assert_ok(plaza_body_set_velocity(dynamics, doll.bodies[PLAZA_HUMAN_CHEST], vec3(3, 0, 6), ORIGIN, NULL));
    run_for(8);
    for (uint32_t i = 1; i < PLAZA_LIMBS; i++) {
        assert_between(body_state(doll.bodies[i]).position.y, 0, 0.35 * height);
        assert_int_equal(body_state(doll.bodies[i]).flags, PLAZA_BODY_ASLEEP);
        assert_at(joint_state(doll.joints[i]).anchors[0], joint_state(doll.joints[i]).anchors[1], 0.001);
    }
    plaza_ragdoll_destroy(ragdoll);
    plaza_rig_release(rig);
}

TEST(real_avatars_make_ragdolls_that_fall_and_come_to_rest) {
    knock_over("godette_vrm0");
    knock_over("churro_vrm0");
    knock_over("churro_derived_vrm1");
}

int main(void) {
    if (!shared_file("rigs")) {
        puts("skipped: PLAZA_SHARED_DIR has no rigs");
        return 77;
    }
    const struct CMUnitTest tests[] = {
        THEATRE_TEST(vrm_0_matches_three_vrm),
        THEATRE_TEST(vrm_1_matches_three_vrm),
        THEATRE_TEST(both_agree_within_5_mm_at_30_60_and_144_frames_a_second),
        THEATRE_TEST(the_example_outfit_neither_stretches_nor_sinks_in_through_a_walk_and_a_dance),
        BODY_TEST(real_avatars_make_ragdolls_that_fall_and_come_to_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
