/* Rigs from JSON and from VRM. */
#include <plaza/rig_file.h>

#include "server/base/file.h"
#include "sim/secondary/rig.h"
#include "tests/support/puppet.h"
#include "tests/support/testing.h"

#define RIG(keys) "{'plaza_rig': 1, " keys "}"
#define GLTF(nodes, extensions) "{'asset': {'version': '2.0'}, 'nodes': [" nodes "], 'extensions': {" extensions "}}"
#define SPRINGS(keys) "'VRMC_springBone': {'specVersion': '1.0', " keys "}"
#define LINE "{'children': [1]}, {'children': [2], 'translation': [0, -0.1, 0]}, {'translation': [0, -0.1, 0]}"

static plaza_error error;

static plaza_status read_text(plaza_rig *rig, const char *text) {
    const char *converted = json(text);
    return plaza_rig_read(rig, converted, strlen(converted), &error);
}

static plaza_rig *rig_from(const char *text) {
    plaza_rig *rig = empty_rig();
    if (read_text(rig, text) != PLAZA_OK) testing_fail(__FILE__, __LINE__, "%s", error.message);
    return rig;
}

static plaza_status read_path(plaza_rig *rig, const char *path, size_t less) {
    plaza_text_file file;
    assert_ok(plaza_read_file(path, 1000000, &file, NULL));
    plaza_status status = plaza_rig_read(rig, file.text, file.size - less, &error);
    free(file.text);
    return status;
}

static plaza_status read_examples(plaza_rig *rig) {
    static const char *const names[] = {"body", "ponytail", "skirt", "cape", "necklace"};
    plaza_status status = PLAZA_OK;
    for (size_t i = 0; status == PLAZA_OK && i < PLAZA_COUNT(names); i++) {
        char path[512];
        snprintf(path, sizeof path, "%s/client-sdk/rigs/%s.json", PLAZA_SOURCE_DIR, names[i]);
        status = read_path(rig, path, 0);
    }
    return status;
}

TEST(the_examples_load_together_and_come_to_rest) {
    plaza_rig *rig = empty_rig();
    assert_ok(read_examples(rig));
    plaza_secondary *secondary = wearing(rig);
    advance(secondary, 8);
    assert_true(info_of(secondary, PUPPET).asleep);
    assert_between(tip_of(secondary, plaza_rig_find(rig, PLAZA_RIG_STRANDS, "Ponytail")).y, 1.25, 1.4);
    assert_between(tip_of(secondary, plaza_rig_find(rig, PLAZA_RIG_STRANDS, "Skirt.4")).x, 0.17, 0.29);
    assert_int_equal(plaza_secondary_get_broken_links(secondary, PUPPET, NULL, 0), 0);
}

TEST(each_allocation_of_a_rig_may_fail) {
    for (plaza_status status = PLAZA_ERR_MEMORY, fail_at = 1; status != PLAZA_OK; fail_at++) {
        counting_allocator counter;
        plaza_rig *rig = NULL;
        counting_allocator_init(&counter, fail_at);
        status = plaza_rig_create(&counter.allocator, &rig, NULL);
        if (status == PLAZA_OK) status = read_examples(rig);
        if (status == PLAZA_OK) {
            status = read_text(rig, RIG("'meshes': [{'name': 'M', 'columns': 2, 'weights': {'Head': 1}, 'vertices': "
                                        "[[0,0,0],[1,0,0],[0,1,0],[1,1,0]]}],"
                                        "'colliders': [{'name': 'F', 'shape': 'face', 'mesh': 'M'}],"
                                        "'bones': [{'name': 'Pin', 'attached_to': 'M'}],"
                                        "'chains': [{'name': 'C', 'parent': 'Pin', 'points': [[0,0,0],[0,-1,0]]}]"));
        }
        if (status == PLAZA_OK) status = plaza_rig_finish(rig, NULL);
        assert_true(status == PLAZA_OK ? counter.calls < fail_at : status == PLAZA_ERR_MEMORY);
        plaza_rig_release(rig);
        assert_int_equal(counter.live, 0);
    }
}

TEST(a_json_rig_may_put_rods_on_the_bones_of_a_gltf) {
    plaza_rig *rig =
        rig_from(GLTF("{'name': 'A', 'children': [1]}, {'name': 'B', 'translation': [0.2, 0, 0], 'children': [2]},"
                      "{'name': 'C', 'matrix': [0,2,0,0, -2,0,0,0, 0,0,2,0, 0.2,0,0,1]}",
                      ""));
    assert_ok(read_text(
        rig,
        RIG("'chains': [{'name': 'Rope', 'bones': ['B', 'C'], 'tip': [0, -0.1, 0], 'stiffness': 0, 'air_drag': 5}]")));
    plaza_secondary *secondary = wearing(rig);
    advance(secondary, 5);
    assert_at(tip_of(secondary, 0), vec3(0.2F, -0.4F, 0), 0.002);
}

TEST(a_json_rig_may_have_comments_and_a_byte_order_mark_but_not_be_utf_16) {
    assert_ok(read_text(empty_rig(), "\xEF\xBB\xBF// Hello\r\n{'plaza_rig': 1,}"));
    assert_status(plaza_rig_read(empty_rig(), "\xFF\xFE{\0}\0", 6, &error), PLAZA_ERR_FILE);
    assert_contains(error.message, "is UTF-16; save it as UTF-8");
}

#define SPRING "{'joints': [{'node': 0}, {'node': 1}, {'node': 2}], 'colliderGroups': [0]}"
#define BALL "{'node': 0, 'shape': {'sphere': {'radius': 0.01}}}"
#define GROUP(members) "'colliderGroups': [{'colliders': [" members "]}]"
#define OLD(keys) "'VRM': {'secondaryAnimation': {" keys "}}"

TEST(a_vrm_loads_without_its_bad_entry_and_lists_it) {
    static const struct {
        const char *extension, *skipped;
        uint32_t joints, meetings;
    } cases[] = {
        {SPRINGS("'colliders': [{'node': -1, 'shape': {'sphere': {}}}, " BALL
                 "], " GROUP("0, 1") ", 'springs': [" SPRING "]"),
         "VRMC_springBone.colliders[0].node: must be from 0", 2, 1},
        {SPRINGS("'colliders': [{'node': 0, 'shape': {}}, " BALL "], " GROUP("1") ", 'springs': [" SPRING "]"),
         "colliders[0].shape: must have a sphere", 2, 1},
        {SPRINGS("'colliders': [" BALL "], " GROUP("7, 0") ", 'springs': [" SPRING "]"),
         "colliderGroups[0].colliders[0]: index 7 is out of range", 2, 1},
        {SPRINGS("'springs': [" SPRING "]"), "springs[0].colliderGroups[0]: index 0 is out of range", 2, 0},
        {SPRINGS(GROUP("") ", 'springs': [{}, " SPRING "]"), "springs[0]: the key \"joints\" is missing", 2, 0},
        {SPRINGS("'springs': [{'joints': [{'node': 0}, {'node': 9}, {'node': 2}]}]"), "joints[1].node: index 9", 1, 0},
        {SPRINGS("'springs': [{'joints': [{'node': 2}, {'node': 0}, {'node': 1}]}]"), "is not its descendant", 1, 0},
        {SPRINGS("'springs': [{'center': 9, 'joints': [{'node': 0}, {'node': 1}]}]"), "center: index 9", 1, 0},
        {SPRINGS("'springs': [{'joints': [{'node': 0, 'hitRadius': null}, {'node': 1}]}]"), "hitRadius: must be", 1, 0},
        {OLD("'boneGroups': [{'bones': [9, 1]}]"), "boneGroups[0].bones[0]: index 9 is out of range", 2, 0},
        {OLD("'boneGroups': [{'bones': [1], 'colliderGroups': [3]}]"), "colliderGroups[0]: index 3", 2, 0},
        {OLD("'colliderGroups': [{'node': -1, 'colliders': [{}]}], 'boneGroups': [{'bones': [1], 'colliderGroups': "
             "[0]}]"),
         "colliderGroups[0]: its colliders have no node", 2, 0}};
    for (size_t i = 0; i < PLAZA_COUNT(cases); i++) {
        char text[1024];
        snprintf(text, sizeof text, GLTF(LINE, "%s"), cases[i].extension);
        plaza_rig *rig = rig_from(text);
        assert_ok(plaza_rig_finish(rig, NULL));
        assert_int_equal(plaza_rig_count(rig, PLAZA_RIG_SKIPPED), 1);
        assert_contains(plaza_rig_name(rig, PLAZA_RIG_SKIPPED, 0), cases[i].skipped);
        REQUIRE(rig->joints.count == cases[i].joints && rig->meetings.count == cases[i].meetings);
    }
}

TEST(a_gltf_may_repeat_a_key_and_escape_nul) {
    plaza_rig *rig = rig_from(GLTF("{'name': 'A', 'name': 'B', 'extras': {'\\u0000': '\\ud800'}}", ""));
    assert_string_equal(plaza_rig_name(rig, PLAZA_RIG_BONES, 0), "B");
}

/* ---- Mirrors */

static plaza_vec3 mirrored(plaza_vec3 point) {
    return vec3(-point.x, point.y, point.z);
}

static plaza_bone_pose sway(int frame, float handedness) {
    float t = (float)frame / 10;
    return (plaza_bone_pose){
        {handedness * 0.2F * (1 - cosf(t)), 0, 0.1F * sinf(t)}, quat_about(vec3(0, 1, 0), handedness * sinf(t / 2)), 1};
}

#define SLANTED(scale)                                                                                                 \
    GLTF("{'scale': " scale ", 'children': [1]}, {'translation': [0.1, 1, 0], 'children': [2]},"                       \
         "{'translation': [0.1, -0.1, 0.02], 'children': [3]}, {'translation': [0.1, -0.1, 0]}",                       \
         SPRINGS("'colliders': [{'node': 0, 'shape': {'sphere': {'offset': [0.15, 0.75, 0.01], 'radius': 0.08}}},"     \
                 "{'node': 0, 'shape': {'plane': {'offset': [0.3, 0, 0], 'normal': [-1, 0, 0]}}}], " GROUP(            \
                     "0, 1") ", 'springs': [{'colliderGroups': [0], 'joints': [{'node': 1, 'gravityPower': 0.5}, "     \
                             "{'node': 2}, {'node': 3}]}]"))

TEST(a_mirrored_node_moves_as_the_mirror_image) {
    plaza_secondary *both[] = {wearing(rig_from(SLANTED("[1, 1, 1]"))), wearing(rig_from(SLANTED("[-1, 1, 1]")))};
    for (int frame = 0; frame < 240; frame++) {
        for (int i = 0; i < 2; i++) {
            plaza_bone_pose place = sway(frame, i ? -1 : 1);
            assert_ok(plaza_secondary_place(both[i], PUPPET, &place, NULL, NULL));
            assert_ok(plaza_secondary_update(both[i], 1 / 60.0F, NULL));
        }
        assert_at(tip_of(both[1], 0), mirrored(tip_of(both[0], 0)), 1e-4);
    }
    assert_status(plaza_secondary_animate(both[1], PUPPET, NULL, &(plaza_bone_pose){.scale = 1}, 1, &error),
                  PLAZA_ERR_ARGUMENT);
    assert_contains(error.message, "bone 0 is mirrored against its rest pose");
}

/* The ground is at the knees, so that the skirt and the cape lie on it. That amplifies rounding, so it does not turn.
 */
TEST(a_mirrored_avatar_has_the_same_rods_and_cloth_in_its_own_space) {
    plaza_secondary *both[2];
    for (int i = 0; i < 2; i++) {
        plaza_rig *rig = empty_rig();
        assert_ok(read_examples(rig));
        both[i] = wearing(rig);
        plaza_secondary_set_world(both[i], NULL, 0, 0.7F);
        assert_ok(plaza_secondary_notify(both[i], PUPPET, PLAZA_CHARACTER_CUT, NULL));
    }
    for (int frame = 0; frame < 30; frame++) {
        plaza_bone_pose places[] = {{sway(frame, 1).position, .scale = 1},
                                    {sway(frame, -1).position, {1, 0, 0, 0}, -1}};
        for (int i = 0; i < 2; i++) {
            assert_ok(plaza_secondary_place(both[i], PUPPET, &places[i], NULL, NULL));
            assert_ok(plaza_secondary_update(both[i], 1 / 60.0F, NULL));
        }
    }
    uint32_t strand = 0;
    for (; plaza_secondary_get_points(both[0], PUPPET, strand, NULL, 0); strand++) {
        assert_at(tip_of(both[1], strand), tip_of(both[0], strand), 0.001);
    }
    assert_true(strand > 10);
}

TEST(a_broken_file_is_refused_with_its_place_and_cause_and_adds_nothing) {
    static const char *const cases[][2] = {
        {"", "the file is empty"},
        {"{'bones': []}", "must have \"plaza_rig\": 1"},
        {"{'plaza_rig': 2, 'wings': []}", "plaza_rig: version 2 needs a newer Plaza"},
        {RIG("'bones': [{'name': 'A', 'parent': 'B'}, {'name': 'B', 'parent': 'A'}]"),
         "bones[1].parent: the bone would be its own ancestor"},
        {RIG("'bones': [{'name': 'A', 'parent': 'Haed'}]"), "there is no bone \"Haed\"; did you mean \"Head\"?"},
        {RIG("'bones': [{'name': 'Head'}]"), "bones[0].name: there is a bone \"Head\" already"},
        {RIG("'bones': [{'name': 'A', 'position': [NaN, 0, 0]}]"), "line 1, column"},
        {RIG("'bones': [{'name': 'A', 'position': [1e30, 0, 0]}]"), "bones[0].position[0]: must be from"},
        {RIG("'colliders': [{'name': 'A', 'shape': 'cone'}]"), "colliders[0].shape: must be sphere, capsule"},
        {RIG("'colliders': [{'name': 'A', 'shape': 'sphere', 'radius': 1, 'size': [1,1,1]}]"),
         "colliders[0].size: unknown key"},
        {RIG("'chains': [{'name': 'A', 'points': [[0,0,0]]}]"), "chains[0].points: a chain has 1 to 256 joints"},
        {RIG("'chains': [{'name': 'A', 'points': [[0,0,0],[0,1,0]], 'stifness': 1}]"), "did you mean \"stiffness\"?"},
        {RIG("'chains': [{'name': 'A', 'points': [[0,0,0],[0,1,0]], 'collides': ['Skull']}]"),
         "collides[0]: there is no collider"},
        {RIG("'chains': [{'name': 'A', 'points': [[0,0,0],[0,1,0]]}], 'links': [{'from': ['A', 0], 'to': ['A', 2]}]"),
         "links[0]: strand 0 \"A\": there is no point 2"},
        {RIG("'meshes': [{'name': 'M', 'weights': {'Head': 1}, 'vertices': [[0,0,0]], 'triangles': [[0,0,1]]}]"),
         "triangles[0][2]: must be from 0 to 0"},
        {RIG("'meshes': [{'name': 'M', 'weights': [], 'vertices': [[0,0,0]], 'columns': 2}]"),
         "weights: has 0 entries, but there are 1 vertices"},
        {GLTF("{'children': [1]}, {'children': [0]}", ""), "the nodes form a cycle"},
        {GLTF("{'children': [5]}", ""), "nodes[0].children[0]: index 5 is out of range"},
        {RIG("'bones': [], 'bones': []"), "duplicate object key"},
        {GLTF(LINE, "'VRMC_springBone': {'specVersion': '2.0'}"), "version 2.0 is not supported"}};
    plaza_rig *rig = rig_from(RIG("'bones': [{'name': 'Head'}]"));
    for (size_t i = 0; i < PLAZA_COUNT(cases); i++) {
        assert_status(read_text(rig, cases[i][0]), PLAZA_ERR_CONFIG);
        assert_contains(error.message, cases[i][1]);
        assert_true(plaza_rig_count(rig, PLAZA_RIG_BONES) == 1 && plaza_rig_count(rig, PLAZA_RIG_STRANDS) == 0);
    }
    assert_status(read_path(rig, scratch_glb("cut.vrm", GLTF(LINE, ""), "", 0), 9), PLAZA_ERR_CONFIG);
    assert_contains(error.message, "truncated");
    assert_ok(plaza_rig_finish(rig, NULL));
}

TEST(in_vrm_0_every_descendant_is_a_joint_and_a_leaf_has_a_tail_of_7_cm) {
    plaza_rig *rig = empty_rig();
    const char *text =
        GLTF("{'children': [1]}, {'children': [2, 3], 'translation': [0, 1, 0]}, {'translation': [0, -0.2, 0]}, "
             "{'translation': [0.1, 0, 0]}",
             "'VRM': {'humanoid': {'humanBones': [{'bone': 'leftHand', 'node': 0}]}, 'secondaryAnimation': {"
             "'colliderGroups': [{'node': -1}, {'node': 0, 'colliders': [{'offset': {'y': 0.8, 'z': 0.01}, 'radius': "
             "0.05}]}],"
             "'boneGroups': [{'bones': [1, 2, -1], 'center': -1, 'stiffiness': 2, 'hitRadius': 0.01, 'colliderGroups': "
             "[0, 1]}]}}");
    assert_ok(read_path(rig, scratch_glb("old.vrm", text, "", 0), 0));
    plaza_secondary *secondary = wearing(rig);
    assert_int_equal(plaza_secondary_get_joints(secondary, PUPPET, NULL, 0), 3);
    assert_at(tip_of(secondary, 0), vec3(0, 0.73F, 0), 1e-6);
    assert_at(tip_of(secondary, 1), vec3(0.17F, 1, 0), 1e-6);
    advance(secondary, 1);
    assert_near(point_of(secondary, PUPPET, 0, 1).z, 0.05, 0.002); /* The sphere is at z = -0.01. */
    assert_int_equal(rig->shared.count, 1);
}

TEST(in_vrm_1_a_spring_may_skip_nodes_and_extended_colliders_replace_the_plain_ones) {
    plaza_secondary *secondary = wearing(rig_from(GLTF(
        "{'children': [1], 'scale': [0.5, 0.5, 0.5]}, {'children': [2]}, {'children': [3], 'translation': [0.2, 0, 0]},"
        "{'children': [4], 'translation': [0.2, 0, 0]}, {'translation': [0.2, 0, 0]}",
        SPRINGS("'colliders': [{'node': 0, 'shape': {'sphere': {'radius': 9}}, 'extensions': "
                "{'VRMC_springBone_extended_collider':"
                "{'specVersion': '1.0', 'shape': {'plane': {'offset': [0, -0.1, 0], 'normal': [0, 1, 0]}}}}}],"
                "'colliderGroups': [{'colliders': [0]}], 'springs': [{'colliderGroups': [0], 'joints': ["
                "{'node': 1, 'gravityPower': 1, 'hitRadius': 0.01}, {'node': 3, 'stiffness': 0, 'gravityPower': 0.1}, "
                "{'node': 4}]}]"))));
    assert_int_equal(plaza_secondary_get_joints(secondary, PUPPET, NULL, 0), 2);
    advance(secondary, 3);
    assert_at(tip_of(secondary, 0), vec3(0.196F, -0.04F, 0), 0.001);
    assert_at(point_of(secondary, PUPPET, 1, 0), tip_of(secondary, 0), 1e-6);
    assert_near(tip_of(secondary, 1).y, -0.05, 0.001);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        THEATRE_TEST(the_examples_load_together_and_come_to_rest),
        THEATRE_TEST(each_allocation_of_a_rig_may_fail),
        THEATRE_TEST(a_json_rig_may_put_rods_on_the_bones_of_a_gltf),
        THEATRE_TEST(a_json_rig_may_have_comments_and_a_byte_order_mark_but_not_be_utf_16),
        THEATRE_TEST(a_vrm_loads_without_its_bad_entry_and_lists_it),
        THEATRE_TEST(a_gltf_may_repeat_a_key_and_escape_nul),
        THEATRE_TEST(a_mirrored_node_moves_as_the_mirror_image),
        THEATRE_TEST(a_mirrored_avatar_has_the_same_rods_and_cloth_in_its_own_space),
        THEATRE_TEST(a_broken_file_is_refused_with_its_place_and_cause_and_adds_nothing),
        THEATRE_TEST(in_vrm_0_every_descendant_is_a_joint_and_a_leaf_has_a_tail_of_7_cm),
        THEATRE_TEST(in_vrm_1_a_spring_may_skip_nodes_and_extended_colliders_replace_the_plain_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
