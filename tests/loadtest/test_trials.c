/* The trials of hair and cloth, and the motion files that they play. */
#include "loadtest/cloth/specimens.h"
#include "loadtest/cloth/trials.h"
#include "tests/support/puppet.h"
#include "tests/support/testing.h"

#define JOINT(name, offset) "JOINT " name "\n{ OFFSET " offset " CHANNELS 1 Xrotation\n"
#define END "End Site { OFFSET 0 0 0 } "
#define LEG(side, x)                                                                                                   \
    JOINT(side "UpLeg", x " 0 0") JOINT(side "Leg", "0 -45 0") JOINT(side "Foot", "0 -45 0") END "} } }\n"
#define SKELETON                                                                                                       \
    "HIERARCHY\nROOT rig:Hips\n{ OFFSET 0 0 0 CHANNELS 3 Yposition Zposition Yrotation\n" LEG("Left", "8")             \
        LEG("Right", "-8") JOINT("Spine", "0 10 0") JOINT("Spine1", "0 10 0") END "} } }\nMOTION\n"

static plaza_mocap mocap;

TEST(the_cantilever_sags_by_25_mm_at_any_substep) {
    float slow, fast;
    assert_ok(plaza_trial_sag(200, &slow, NULL));
    assert_ok(plaza_trial_sag(300, &fast, NULL));
    assert_near(slow, PLAZA_CANTILEVER_SAG, 0.0003);
    assert_near(fast / slow, 1, 0.005);
}

TEST(the_example_outfit_changes_its_detail_at_a_run_without_a_jump) {
    plaza_rig *rig;
    assert_ok(plaza_specimen_make(PLAZA_SPECIMEN_OUTFIT, &rig, NULL));
    plaza_secondary *secondary;
    assert_ok(plaza_secondary_create(NULL, NULL, &secondary, NULL));
    assert_ok(plaza_secondary_dress(secondary, PUPPET, rig, NULL));
    static figure last, now;
    for (uint32_t frame = 0; frame < 540; frame++) {
        assert_ok(plaza_secondary_limit_detail(secondary, PUPPET, PLAZA_DETAIL_SPRINGS + frame / 180 % 2, NULL));
        place(secondary, PUPPET, standing_at(vec3(0, 0, (float)frame / 20)));
        assert_ok(plaza_secondary_update(secondary, 1.0F / 60, NULL));
        now = figure_of(secondary, PUPPET);
        if (frame > 170) assert_between(figure_distance(&now, &last), 0, 0.05); /* The body's own pace. */
        last = now;
    }
    plaza_secondary_destroy(secondary);
    plaza_rig_release(rig);
}

TEST(three_tangled_layers_part_within_two_seconds) {
    plaza_tangle_result result;
    assert_ok(plaza_trial_tangle(&result, NULL));
    assert_between(result.crossed_at_start, 50, 500);
    assert_between(result.seconds, 0.03, 2);
}

TEST(the_example_outfit_is_worn_through_a_march_with_high_kicks) {
    static char text[40000] = SKELETON "Frames: 300\nFrame Time: 0.0166667\n";
    for (int frame = 0; frame < 300; frame++) {
        const double t = frame / 60.0, swing = 70 * sin(5 * t);
        snprintf(text + strlen(text), sizeof text - strlen(text), "%.2f %.2f %.2f %.2f 20 0 %.2f 20 0 %.2f 0\n",
                 92 + 4 * cos(10 * t), 120 * t, 40 * sin(2 * t), swing, -swing, swing / 8);
    }
    plaza_wear_result result;
    assert_ok(plaza_mocap_read(&mocap, scratch_text("march.bvh", text), NULL));
    assert_ok(plaza_trial_wear(&mocap, &result, NULL));
    plaza_mocap_release(&mocap);
    assert_between(result.rod_stretch, 0, 0.01);
    assert_between(result.penetration_p99, 0, 0.002);
    assert_between(result.touching_p99, 1e-6, 0.005);
}

TEST(a_broken_motion_is_refused_with_its_line) {
    static const char *const cases[][2] = {
        {"", "line 1: expected HIERARCHY, but found the end of the file"},
        {"HIERARCHY ROOT A { OFFSET 0 0 0\nCHANNELS 1 Wrotation }",
         "line 2: expected a channel such as Xrotation, but found Wrotation"},
        {"HIERARCHY ROOT A { OFFSET 0 nan 0", "expected a number, but found nan"},
        {SKELETON "Frames: 900000 Frame Time: 0.1\n1 2 3", "expected a number, but found the end of the file"},
        {SKELETON "Frames: 1 Frame Time: 0.1\n0 0 0 0 0 0 0 0 0 0 0 5",
         "expected the end after the last frame, but found 5"}};
    for (size_t i = 0; i < PLAZA_COUNT(cases); i++) {
        plaza_error error;
        assert_status(plaza_mocap_read(&mocap, scratch_text("broken.bvh", cases[i][0]), &error), PLAZA_ERR_CONFIG);
        assert_contains(error.message, cases[i][1]);
        plaza_mocap_release(&mocap);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cantilever_sags_by_25_mm_at_any_substep),
        cmocka_unit_test(the_example_outfit_changes_its_detail_at_a_run_without_a_jump),
        cmocka_unit_test(three_tangled_layers_part_within_two_seconds),
        cmocka_unit_test(the_example_outfit_is_worn_through_a_march_with_high_kicks),
        cmocka_unit_test(a_broken_motion_is_refused_with_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
