#include <plaza/ragdoll.h>
#include <plaza/secondary.h>

#include "tests/support/bodies.h"
#include "tests/support/humanoid.h"

#define ALL_LIMBS ((1U << PLAZA_LIMBS) - 1)
#define FRAME (1.0F / 60)

static plaza_rig *rig;
static plaza_ragdoll *ragdoll;
static plaza_bone_pose place, animation[HUMANOID_BONES], shown[HUMANOID_BONES];

static void open_ragdoll(float scale) {
    plaza_ragdoll_def def;
    plaza_ragdoll_def_defaults(&def, sizeof def);
    def.scale = scale;
    bodies_open_with_floor();
    rig = humanoid_rig(animation);
    assert_ok(plaza_ragdoll_create(dynamics, rig, &def, NULL, &ragdoll, NULL));
    place = (plaza_bone_pose){{100, 0, -50}, turn_about(vec3(0, 1, 0), 40), scale};
    assert_ok(plaza_ragdoll_animate(ragdoll, &place, animation, HUMANOID_BONES, 0, NULL));
}

static int close_ragdoll(void **state) {
    plaza_ragdoll_destroy(ragdoll);
    plaza_rig_release(rig);
    ragdoll = NULL;
    rig = NULL;
    return bodies_close(state);
}
#define RAGDOLL_TEST(name) cmocka_unit_test_teardown(name, close_ragdoll)

static uint32_t bone(const char *name) {
    return plaza_rig_find(rig, PLAZA_RIG_BONES, name);
}

static plaza_bone_pose in_world(const plaza_bone_pose *poses, uint32_t index) {
    uint32_t parent;
    if (!plaza_rig_get_bone(rig, index, &parent, NULL)) return place;
    plaza_bone_pose above = in_world(poses, parent);
    return pose_compose(&above, &poses[index]);
}

static plaza_ragdoll_state ragdoll_state(void) {
    plaza_ragdoll_state state;
    plaza_ragdoll_get(ragdoll, &state, sizeof state);
    return state;
}

static void play(float seconds) {
    for (long left = lroundf(seconds * 60); left > 0; left--) {
        assert_ok(plaza_ragdoll_animate(ragdoll, &place, animation, HUMANOID_BONES, FRAME, NULL));
        take_step();
    }
    assert_int_equal(plaza_ragdoll_get_pose(ragdoll, shown, HUMANOID_BONES), HUMANOID_BONES);
}

static float turn_of(const char *name) {
    return vec3_length(quat_angle(quat_mul(shown[bone(name)].rotation, quat_inverse(animation[bone(name)].rotation))));
}

static void knock_down(plaza_vec3 push) {
    assert_ok(plaza_ragdoll_fall(ragdoll, NULL));
    plaza_body_id chest = ragdoll_state().bodies[PLAZA_HUMAN_CHEST];
    assert_ok(plaza_body_apply_impulse(
        dynamics, chest, vec3_scale(quat_rotate(place.rotation, push), body_state(chest).mass), NULL, NULL));
}

TEST(it_takes_over_without_a_jump_and_with_the_animations_velocities) {
    open_ragdoll(1);
    place.position = vec3_add(place.position, vec3(3 * FRAME, 0, 0));
    animation[bone("leftUpperArm")].rotation = quat_about(vec3(0, 0, 1), 6 * FRAME);
    play(FRAME);
    assert_near(ragdoll_state().weight, 0, 0);
    assert_ok(plaza_ragdoll_fall(ragdoll, NULL));
    play(0);
    float mass = 0;
    for (uint32_t i = 0; i < HUMANOID_BONES; i++) {
        assert_at(in_world(shown, i).position, in_world(animation, i).position, 1e-4);
    }
    for (uint32_t i = 0; i < PLAZA_LIMBS; i++) mass += body_state(ragdoll_state().bodies[i]).mass;
    assert_near(mass, 70, 0.1);
    assert_at(body_state(ragdoll_state().bodies[PLAZA_HUMAN_HEAD]).velocity, vec3(3, 0, 0), 0.01);
    assert_at(body_state(ragdoll_state().bodies[PLAZA_HUMAN_LEFT_LOWER_ARM]).spin,
              quat_rotate(place.rotation, vec3(0, 0, 6)), 0.01);
}

TEST(it_follows_a_root_through_the_air_and_rests_there) {
    open_ragdoll(1);
    assert_ok(plaza_ragdoll_fall(ragdoll, NULL));
    plaza_vec3 root = vec3_add(place.position, vec3(0, 0.9F, 0)), velocity = {7, 4, 0};
    for (int step = 0; step < 600; step++) {
        velocity.y -= 9.81F * FRAME;
        if (root.y <= 0.2F) velocity = vec3(0, 0, 0);
        root = vec3_add_scaled(root, velocity, FRAME);
        assert_ok(plaza_ragdoll_follow(ragdoll, root, NULL));
        play(FRAME);
        assert_at(body_state(ragdoll_state().bodies[PLAZA_HUMAN_HIPS]).center, root, step < 120 ? 1 : 0.26);
    }
    assert_int_equal(body_state(ragdoll_state().bodies[0]).flags, PLAZA_BODY_ASLEEP);
    assert_status(plaza_ragdoll_follow(ragdoll, vec3(NAN, 0, 0), NULL), PLAZA_ERR_ARGUMENT);
}

TEST(at_any_size_it_falls_in_one_piece_within_its_limits_and_goes_to_sleep) {
    plaza_random random = {11};
    for (int round = 0; round < 12; round++) {
        const float scales[] = {1, 0.4F, 3};
        float scale = scales[round % 3];
        open_ragdoll(scale);
        knock_down(vec3_scale(random_point(&random, 15), sqrtf(scale)));
        for (int step = 0; step < 600; step++) {
            play(FRAME);
            for (uint32_t i = 1; i < PLAZA_LIMBS; i++) {
                plaza_joint_state joint = joint_state(ragdoll_state().joints[i]);
                assert_at(joint.anchors[0], joint.anchors[1], 0.02 * fmaxf(scale, 1));
            }
            assert_between(joint_state(ragdoll_state().joints[PLAZA_HUMAN_LEFT_LOWER_LEG]).coordinate, -0.1, 2.5);
        }
        for (uint32_t i = 0; i + 1 < HUMANOID_BONES; i++) {
            assert_between(in_world(shown, i).position.y, -0.002, 0.75 * scale);
            if (i > 0) assert_at(shown[i].position, animation[i].position, 0.025);
        }
        assert_int_equal(body_state(ragdoll_state().bodies[0]).flags, PLAZA_BODY_ASLEEP);
        close_ragdoll(NULL);
    }
}

/* It hangs by its hips, so that its legs need not hold it up. */
static void hang(void) {
    open_ragdoll(1);
    place.position.y = 2;
    assert_ok(plaza_ragdoll_animate(ragdoll, &place, NULL, 0, 0, NULL));
    assert_ok(plaza_ragdoll_fall(ragdoll, NULL));
    plaza_body_id hips = ragdoll_state().bodies[PLAZA_HUMAN_HIPS];
    add_joint(joint_between(PLAZA_JOINT_FIXED, 0, hips, body_state(hips).position, vec3(1, 0, 0)));
}

TEST(each_limb_follows_the_animation_as_far_as_its_own_strength_allows) {
    hang();
    assert_ok(plaza_ragdoll_set_strength(ragdoll, ALL_LIMBS & ~(1U << PLAZA_HUMAN_RIGHT_UPPER_ARM), 1, NULL));
    assert_ok(plaza_ragdoll_set_strength(ragdoll, 1U << PLAZA_HUMAN_RIGHT_UPPER_LEG, 0.03F, NULL));
    animation[bone("leftUpperArm")].rotation = turn_about(vec3(0, 0, 1), 40);
    animation[bone("leftLowerArm")].rotation = turn_about(vec3(0, 1, 0), -80);
    animation[bone("leftUpperLeg")].rotation = animation[bone("rightUpperLeg")].rotation =
        turn_about(vec3(1, 0, 0), -80);
    animation[bone("leftLowerLeg")].rotation = turn_about(vec3(1, 0, 0), 60);
    play(4);
    const char *const strong[] = {"spine", "head", "leftLowerArm", "leftUpperLeg", "leftLowerLeg"};
    for (size_t i = 0; i < sizeof strong / sizeof(char *); i++) assert_between(turn_of(strong[i]), 0, 0.08);
    assert_at(in_world(shown, bone("leftHand")).position, in_world(animation, bone("leftHand")).position, 0.06);
    assert_between(turn_of("rightUpperLeg"), 0.3, 1.2);
    assert_between(turn_of("rightUpperArm"), 1.1, 1.8);
}

TEST(bones_between_bodies_share_the_bend_and_those_beyond_keep_their_animation) {
    hang();
    assert_ok(plaza_ragdoll_set_strength(ragdoll, ALL_LIMBS & ~(1U << PLAZA_HUMAN_HEAD), 1, NULL));
    assert_ok(plaza_body_apply_impulse(dynamics, ragdoll_state().bodies[PLAZA_HUMAN_HEAD],
                                       quat_rotate(place.rotation, vec3(0, 0, 5)), NULL, NULL));
    animation[bone("leftHand")].rotation = turn_about(vec3(0, 0, 1), 50);
    play(3);
    assert_between(turn_of("neck"), 0.25, 0.6);
    assert_between(turn_of("head"), 0.25, 0.6);
    assert_near(turn_of("leftHand"), 0, 1e-6);
    assert_near(turn_of("upperChest"), 0, 1e-6);
}

TEST(it_says_how_it_lies_and_blends_smoothly_back_to_the_animation) {
    for (int side = -1; side <= 1; side += 2) {
        open_ragdoll(1);
        assert_ok(plaza_ragdoll_set_strength(ragdoll, ALL_LIMBS, 0.5F, NULL));
        knock_down(vec3(0, 0, 8 * (float)side));
        play(4);
        plaza_ragdoll_state lying = ragdoll_state();
        assert_int_equal(lying.face_up, side < 0);
        assert_near(lying.yaw, 40 * PLAZA_PI / 180, 0.2);
        assert_near(lying.position.y, 0, 0.005);
        plaza_vec3 head = in_world(shown, bone("head")).position;
        assert_ok(plaza_ragdoll_get_up(ragdoll, 1, NULL));
        place = (plaza_bone_pose){lying.position, quat_about(vec3(0, 1, 0), lying.yaw), 1};
        for (int step = 0; step < 61; step++) {
            play(FRAME);
            assert_at(in_world(shown, bone("head")).position, head, step ? 0.06 : 0.005);
            head = in_world(shown, bone("head")).position;
        }
        assert_at(head, vec3_add(lying.position, vec3(0, 1.56F, 0)), 1e-4);
        assert_int_equal(body_state(lying.bodies[0]).flags, PLAZA_BODY_DISABLED);
        close_ragdoll(NULL);
    }
}

TEST(hair_follows_it_down) {
    plaza_secondary *secondary;
    open_ragdoll(1);
    assert_ok(plaza_rig_add_bone(rig, "braid", bone("head"), &(plaza_bone_pose){{0, 0.1F, -0.12F}, UPRIGHT, 1}, NULL));
    const plaza_rig_strand strand = {.tip = {0, -0.2F, 0}};
    const plaza_rig_joint joint = {bone("braid"), .spring_drag = 0.3F, .spring_gravity = {0, -2, 0}};
    assert_ok(plaza_rig_add_chain(rig, "braid", &strand, sizeof strand, &joint, 1, sizeof joint, NULL));
    assert_ok(plaza_rig_finish(rig, NULL));
    assert_ok(plaza_secondary_create(NULL, NULL, &secondary, NULL));
    assert_ok(plaza_secondary_dress(secondary, 1, rig, NULL));
    knock_down(vec3(0, 0, 10));
    for (int step = 0; step < 240; step++) {
        play(FRAME);
        assert_ok(plaza_secondary_place(secondary, 1, &place, NULL, NULL));
        assert_ok(plaza_secondary_animate(secondary, 1, NULL, shown, HUMANOID_BONES, NULL));
        assert_ok(plaza_secondary_update(secondary, FRAME, NULL));
    }
    plaza_vec3 points[2];
    assert_int_equal(plaza_secondary_get_points(secondary, 1, 0, points, 2), 2);
    assert_at(pose_point(&place, points[0]), body_state(ragdoll_state().bodies[PLAZA_HUMAN_HEAD]).position, 0.13);
    assert_at(points[1], vec3_add(points[0], vec3(0, -0.2F, 0)), 0.02);
    plaza_secondary_destroy(secondary);
}

TEST(a_skeleton_that_is_no_humanoid_is_refused_by_the_bone_that_it_lacks) {
    plaza_error error;
    bodies_open();
    rig = humanoid_rig(animation);
    for (uint32_t human = 0; human < PLAZA_HUMAN_RIGHT_FOOT; human++) {
        plaza_rig *plain = humanoid_rig(animation);
        if (human != PLAZA_HUMAN_CHEST) {
            assert_ok(plaza_rig_set_human_bone(rig, human, plaza_rig_find_human_bone(plain, human), NULL));
        }
        plaza_rig_release(plain);
    }
    uint64_t hash = plaza_dynamics_hash(dynamics);
    assert_status(plaza_ragdoll_create(dynamics, rig, NULL, NULL, &ragdoll, &error), PLAZA_ERR_ARGUMENT);
    assert_contains(error.message, "no bone for rightFoot");
    assert_int_equal(plaza_dynamics_hash(dynamics), hash);
    assert_ok(plaza_rig_set_human_bone(rig, PLAZA_HUMAN_RIGHT_FOOT, bone("rightFoot"), NULL));
    assert_ok(plaza_ragdoll_create(dynamics, rig, NULL, NULL, &ragdoll, NULL)); /* It needs no chest. */
    assert_status(plaza_ragdoll_fall(ragdoll, NULL), PLAZA_ERR_STATE);
    animation[3].position.x = NAN;
    assert_status(plaza_ragdoll_animate(ragdoll, &(plaza_bone_pose){.scale = 1}, animation, HUMANOID_BONES, 0, &error),
                  PLAZA_ERR_ARGUMENT);
    assert_contains(error.message, "bone 3");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RAGDOLL_TEST(it_takes_over_without_a_jump_and_with_the_animations_velocities),
        RAGDOLL_TEST(it_follows_a_root_through_the_air_and_rests_there),
        RAGDOLL_TEST(at_any_size_it_falls_in_one_piece_within_its_limits_and_goes_to_sleep),
        RAGDOLL_TEST(each_limb_follows_the_animation_as_far_as_its_own_strength_allows),
        RAGDOLL_TEST(bones_between_bodies_share_the_bend_and_those_beyond_keep_their_animation),
        RAGDOLL_TEST(it_says_how_it_lies_and_blends_smoothly_back_to_the_animation),
        RAGDOLL_TEST(hair_follows_it_down),
        RAGDOLL_TEST(a_skeleton_that_is_no_humanoid_is_refused_by_the_bone_that_it_lacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
